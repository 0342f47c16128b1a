//! Starts the lanes together, passes their samples on, and adds up their figures.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::buffers::Buffers;
use super::failure::hung_io;
use super::lane::Lane;
use super::recorder::combine;
use super::timeline::{Second, Timeline};
use super::worker::{Finished, Signals};
use super::{Job, Source};
use crate::cancel::{Cancel, POLL_INTERVAL};
use crate::error::{Error, Result};
use crate::hardware::Traffic;
use crate::io::{Backend, thread_cpu_time};
use crate::result::{Checkpoint, Sample, Stats};
use crate::units::{Bytes, Nanos};

/// Time for each thread to wake before the common start.
const HEAD_START: Nanos = Nanos::micros(500);

/// After Ctrl-C, how long requests in flight are waited for.
const DRAIN_AFTER_CANCEL: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings {
    pub ramp: Nanos,
    pub buffered: bool,
    /// A request that takes longer fails the run.
    pub io_timeout: Nanos,
    /// The most memory that buffers may take.
    pub memory_limit: Bytes,
}

/// Hears of a run as it goes, on the calling thread and so never on a real target's I/O threads.
pub(crate) trait Observer {
    /// Everything is set up, and the first request is about to go.
    fn began(&mut self) -> Result<()>;

    /// `Break` winds the run down; an error fails it.
    fn second(&mut self, sample: Sample, checkpoints: Vec<Checkpoint>) -> Result<ControlFlow<()>>;
}

/// What a run measured, also when it failed or was interrupted.
pub(crate) struct Run<S> {
    pub stats: Stats,
    /// By stream number.
    pub streams: Vec<Stats>,
    /// By kind of request, ramp included.
    pub sent: [Traffic; 4],
    pub thread_cpu: Vec<Nanos>,
    /// The share of the reads looked at that began with a sector of zeros.
    pub zeros_percent: Option<f64>,
    pub sources: Vec<S>,
    pub failure: Option<Error>,
}

enum Message<S> {
    Ready(Sender<Nanos>),
    Unable(Error),
    Second(Second),
    Done(Vec<Finished<S>>, Nanos),
}

struct Collector<'a, S> {
    observer: &'a mut dyn Observer,
    signals: Arc<Signals>,
    timeline: Timeline,
    finished: Vec<Finished<S>>,
    thread_cpu: Vec<Nanos>,
    failure: Option<Error>,
}

/// An error means that nothing was sent; a later failure is in the [`Run`].
pub(crate) fn run<S: Source>(
    backend: &Arc<dyn Backend>,
    mut jobs: Vec<Job<S>>,
    settings: Settings,
    cancel: &Cancel,
    observer: &mut dyn Observer,
) -> Result<Run<S>> {
    if backend.is_synchronous(settings.buffered) {
        // A deeper queue would only add the time of the other requests to each one's latency.
        jobs.iter_mut().for_each(|job| job.depth = 1);
    }
    let signals = Arc::new(Signals { cancel: cancel.clone(), ..Signals::default() });
    signals.foreground_running.store(jobs.iter().filter(|job| !job.background).count(), Ordering::Relaxed);
    let timeline = Timeline::new(jobs.len());
    let mut collector = Collector {
        observer,
        signals,
        timeline,
        finished: Vec::new(),
        thread_cpu: Vec::new(),
        failure: None,
    };
    if backend.engine().is_virtual() {
        let lane =
            Lane::open(&**backend, jobs.into_iter().enumerate().collect(), settings, &collector.signals)?;
        collector.observer.began()?;
        collector.finished = lane.run(backend.now(), |second| _ = collector.add(second));
    } else {
        check_memory(&jobs, settings.memory_limit)?;
        run_threads(backend, jobs, settings, &mut collector)?;
    }
    Ok(collector.finish())
}

fn check_memory<S: Source>(jobs: &[Job<S>], limit: Bytes) -> Result<()> {
    let needed =
        Bytes(jobs.iter().filter(|job| !job.frugal).map(|job| Buffers::new(job, 0).len() as u64).sum());
    if needed <= limit {
        return Ok(());
    }
    Err(Error::input(format!("the buffers would take {needed}, and the limit on this machine is {limit}"))
        .fix("use a lower queue depth, smaller blocks or fewer threads"))
}

/// The threads are not joined, because one that is stuck in the kernel must not take us with it.
fn run_threads<S: Source>(
    backend: &Arc<dyn Backend>,
    jobs: Vec<Job<S>>,
    settings: Settings,
    collector: &mut Collector<S>,
) -> Result<()> {
    let (sender, messages) = mpsc::channel();
    let count = jobs.len();
    for job in jobs.into_iter().enumerate() {
        let (backend, signals, sender) =
            (Arc::clone(backend), Arc::clone(&collector.signals), sender.clone());
        std::thread::Builder::new()
            .name("ssdlab-io".to_owned())
            .spawn(move || lane_thread(backend, job, settings, &signals, &sender))
            .map_err(|cause| {
                Error::failed(format!("cannot start an I/O thread: {cause}")).fix("use fewer threads")
            })?;
    }
    drop(sender);
    let mut starters = Vec::new();
    let (mut last_heard, mut cancelled_at) = (Instant::now(), None);
    let patience = Duration::from(settings.io_timeout + settings.ramp + Nanos::secs(3));
    while collector.thread_cpu.len() < count {
        match messages.recv_timeout(POLL_INTERVAL) {
            Ok(Message::Ready(starter)) => {
                starters.push(starter);
                if starters.len() == count {
                    collector.observer.began()?;
                    let start = backend.now() + HEAD_START;
                    starters.iter().for_each(|starter| _ = starter.send(start));
                    last_heard = Instant::now();
                }
            }
            Ok(Message::Unable(error)) => return Err(error),
            Ok(Message::Second(second)) => {
                if collector.add(second) {
                    last_heard = Instant::now();
                }
            }
            Ok(Message::Done(finished, cpu)) => {
                collector.finished.extend(finished);
                collector.thread_cpu.push(cpu);
            }
            Err(RecvTimeoutError::Timeout) if last_heard.elapsed() > patience => {
                collector.fail(hung_io("the call that submits requests", settings.io_timeout));
                break;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                collector.fail(Error::failed("an I/O thread ended unexpectedly"));
                break;
            }
        }
        if collector.signals.cancel.is_requested()
            && cancelled_at.get_or_insert_with(Instant::now).elapsed() > DRAIN_AFTER_CANCEL
        {
            break;
        }
    }
    Ok(())
}

fn lane_thread<S: Source>(
    backend: Arc<dyn Backend>,
    job: (usize, Job<S>),
    settings: Settings,
    signals: &Arc<Signals>,
    sender: &Sender<Message<S>>,
) {
    // By default Linux lets a sleep run 50 µs over.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::set_current_timer_slack(std::num::NonZeroU64::new(1));
    let lane = match Lane::open(&*backend, vec![job], settings, signals) {
        Ok(lane) => lane,
        Err(error) => return drop(sender.send(Message::Unable(error))),
    };
    drop(backend);
    let (starter, start) = mpsc::channel();
    let _ = sender.send(Message::Ready(starter));
    let Ok(start) = start.recv() else { return };
    let cpu_before = thread_cpu_time();
    let finished = lane.run(start, |second| _ = sender.send(Message::Second(second)));
    let _ = sender.send(Message::Done(finished, thread_cpu_time() - cpu_before));
}

impl<S> Collector<'_, S> {
    /// Returns whether that completed a second for all workers.
    fn add(&mut self, second: Second) -> bool {
        self.timeline.add(second);
        let mut passed_on = false;
        while let Some((sample, checkpoints)) = self.timeline.take() {
            passed_on = true;
            match self.observer.second(sample, checkpoints) {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => self.signals.settled.store(true, Ordering::Relaxed),
                Err(error) => self.fail(error),
            }
        }
        passed_on
    }

    fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
        self.signals.failed.store(true, Ordering::Relaxed);
    }

    fn finish(self) -> Run<S> {
        let workers = &self.finished;
        let of_stream =
            |stream| workers.iter().filter(move |worker| worker.stream == stream).map(|worker| &worker.stats);
        let streams = workers.iter().map(|worker| worker.stream + 1).max().unwrap_or(0);
        let mut sent = [Traffic::default(); 4];
        for worker in workers {
            sent.iter_mut().zip(worker.sent).for_each(|(total, part)| *total += part);
        }
        let inspected: u64 = workers.iter().map(|worker| worker.reads_inspected).sum();
        let zeros: u64 = workers.iter().map(|worker| worker.reads_of_zeros).sum();
        let failure = workers.iter().find_map(|worker| worker.failure.clone()).or(self.failure);
        Run {
            stats: combine(workers.iter().map(|worker| &worker.stats)),
            streams: (0..streams).map(|stream| combine(of_stream(stream))).collect(),
            sent,
            thread_cpu: self.thread_cpu,
            zeros_percent: (inspected > 0).then(|| 100.0 * zeros as f64 / inspected as f64),
            failure: failure.or(self.signals.cancel.check().err()),
            sources: self.finished.into_iter().map(|worker| worker.source).collect(),
        }
    }
}

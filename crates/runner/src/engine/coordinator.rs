//! Starts the lanes together, passes their samples on, and adds up their figures.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use ssdlab_device::io::{Backend, Engine, thread_cpu_time, thread_spin_time, thread_usage};
use ssdlab_model::cancel::{Cancel, POLL_INTERVAL};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::Traffic;
use ssdlab_model::result::{Checkpoint, Placement, Sample, Stats};
use ssdlab_model::units::Nanos;

use super::lane::Lane;
use super::recorder::combine;
use super::timeline::{Second, Timeline};
use super::worker::{DRAIN_AFTER_CANCEL, Finished, Signals};
use super::{Job, Pauses, Settings, Source};

/// Time for each thread to wake before the common start.
const HEAD_START: Nanos = Nanos::micros(500);

/// After Ctrl-C, a thread that has not reported by now is held in the kernel.
const PATIENCE_AFTER_CANCEL: Nanos = Nanos(3 * DRAIN_AFTER_CANCEL.0);

/// About 50 MiB. A longer run keeps only the seconds of all its jobs together.
const MOST_JOB_SAMPLES: usize = 500_000;

/// Hears of a run as it goes, on the calling thread and so never on a real target's I/O threads.
pub trait Observer {
    /// Everything is set up, and the first request is about to go.
    fn began(&mut self) -> Result<()>;

    /// `Break` winds the run down; an error fails it.
    fn second(&mut self, sample: Sample, checkpoints: Vec<Checkpoint>) -> Result<ControlFlow<()>>;

    /// How often [`Observer::tick`] is to be called on a real target, at the least.
    fn tick_interval(&self) -> Duration {
        POLL_INTERVAL
    }

    /// An error fails the run.
    fn tick(&mut self) -> Result<()> {
        Ok(())
    }
}

/// What a run measured, also when it failed or was interrupted.
pub struct Run<S> {
    pub stats: Stats,
    /// By stream number.
    pub streams: Vec<Stats>,
    /// By kind of request, ramp included.
    pub sent: [Traffic; 4],
    pub thread_cpu: Vec<Nanos>,
    /// Empty if no thread polled.
    pub thread_spin: Vec<Nanos>,
    pub placement: Option<Placement>,
    /// Of each thread, where the system counts them.
    pub thread_sleeps: Vec<u64>,
    pub thread_system_cpu: Vec<Nanos>,
    /// The share of the reads looked at that began with a sector of zero bits or of one bits.
    pub blank_percent: Option<f64>,
    /// These two are in the order of the jobs.
    pub sources: Vec<S>,
    pub job_samples: Vec<Vec<Sample>>,
    pub failure: Option<Error>,
}

enum Message<S> {
    Ready(Sender<Nanos>),
    Unable(Error),
    Second(Second),
    Done { finished: Vec<Finished<S>>, cost: Cost },
}

/// Of one thread.
struct Cost {
    stream: usize,
    cpu: Nanos,
    spin: Nanos,
    /// Its sleeps and its time in the kernel, where the system counts them.
    usage: Option<(u64, Nanos)>,
}

struct Collector<'a, S> {
    observer: &'a mut dyn Observer,
    signals: Arc<Signals>,
    timeline: Timeline,
    /// Empty unless they are wanted.
    job_samples: Vec<Vec<Sample>>,
    finished: Vec<Finished<S>>,
    /// In the order of their streams.
    costs: Vec<Cost>,
    placement: Option<Placement>,
    failure: Option<Error>,
}

/// An error means that nothing was sent; a later failure is in the [`Run`].
pub fn run<S: Source>(
    backend: &Arc<dyn Backend>,
    mut jobs: Vec<Job<S>>,
    mut settings: Settings,
    (cancel, pauses): (&Cancel, &Pauses),
    observer: &mut dyn Observer,
) -> Result<Run<S>> {
    // Each worker counts down a share of its own, so that they need share nothing.
    settings.most_written.0 /= jobs.iter().filter(|job| job.longest_write > 0).count().max(1) as u64;
    if backend.is_synchronous(settings.buffered) {
        // A deeper queue would only add the time of the other requests to each one's latency.
        jobs.iter_mut().for_each(|job| job.depth = 1);
    }
    let signals = Arc::new(Signals { cancel: cancel.clone(), pauses: pauses.clone(), ..Signals::default() });
    signals.foreground_running.store(jobs.iter().filter(|job| !job.background).count(), Ordering::Relaxed);
    let timeline = Timeline::new(jobs.len());
    let mut collector = Collector {
        observer,
        signals,
        timeline,
        job_samples: vec![Vec::new(); if settings.samples_each_job { jobs.len() } else { 0 }],
        finished: Vec::new(),
        costs: Vec::new(),
        placement: None,
        failure: None,
    };
    if backend.engine().is_virtual() {
        let lane = Lane::open(backend, jobs.into_iter().enumerate().collect(), settings, &collector.signals)?;
        collector.observer.began()?;
        collector.finished = lane.run(backend.now(), |second| _ = collector.add(second)).0;
    } else {
        run_threads(backend, jobs, settings, &mut collector)?;
    }
    Ok(collector.finish())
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
    let is_pool = backend.engine() == Engine::Threads;
    let busy_threads: u32 = jobs.iter().map(|job| if is_pool { job.depth } else { 1 }).sum();
    collector.placement =
        ssdlab_device::placement(backend.numa_node(), (busy_threads * settings.drives) as usize);
    for job in jobs.into_iter().enumerate() {
        let placement = collector.placement.clone();
        let (backend, signals, sender) =
            (Arc::clone(backend), Arc::clone(&collector.signals), sender.clone());
        std::thread::Builder::new()
            .name("ssdlab-io".to_owned())
            .spawn(move || match take_place(placement) {
                Ok(()) => lane_thread(backend, job, settings, &signals, &sender),
                Err(error) => drop(sender.send(Message::Unable(error))),
            })
            .map_err(|cause| {
                Error::failed(format!("cannot start an I/O thread: {cause}")).fix("use fewer threads")
            })?;
    }
    drop(sender);
    let mut starters = Vec::new();
    let (mut last_heard, mut cancelled_at) = (Instant::now(), None);
    let patience = Duration::from(settings.io_timeout + settings.ramp + Nanos::secs(3));
    while collector.costs.len() < count {
        match messages.recv_timeout(collector.observer.tick_interval()) {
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
            Ok(Message::Done { finished, cost }) => {
                collector.finished.extend(finished);
                let place = collector.costs.partition_point(|other| other.stream <= cost.stream);
                collector.costs.insert(place, cost);
            }
            Err(RecvTimeoutError::Timeout)
                if last_heard.elapsed() > patience + collector.signals.pauses.total().into() =>
            {
                collector.fail(Error::hung("the call that submits requests", settings.io_timeout));
                break;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                collector.fail(Error::failed("an I/O thread ended unexpectedly"));
                break;
            }
        }
        if let Err(error) = collector.observer.tick() {
            collector.fail(error);
        }
        if collector.signals.cancel.is_requested()
            && cancelled_at.get_or_insert_with(Instant::now).elapsed() > PATIENCE_AFTER_CANCEL.into()
        {
            break;
        }
    }
    Ok(())
}

/// Before the thread has buffers, so that they lie on its node.
fn take_place(_placement: Option<Placement>) -> Result<()> {
    #[cfg(target_os = "linux")]
    _placement.iter().try_for_each(ssdlab_device::take_place).map_err(|cause| {
        Error::failed(format!("cannot move an I/O thread to the drive's processors: {cause}"))
            .fix("choose processors of one kind and node for ssdlab with taskset")
    })?;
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
    let lane = match Lane::open(&backend, vec![job], settings, signals) {
        Ok(lane) => lane,
        Err(error) => return drop(sender.send(Message::Unable(error))),
    };
    drop(backend);
    let (starter, start) = mpsc::channel();
    let _ = sender.send(Message::Ready(starter));
    let Ok(start) = start.recv() else { return };
    let call = signals.cancel.begin_call();
    let (cpu_before, usage_before) = (thread_cpu_time(), thread_usage());
    let (finished, unanswered) = lane.run(start, |second| _ = sender.send(Message::Second(second)));
    let unanswered = unanswered.map(|unanswered| (unanswered, call));
    let usage =
        thread_usage().zip(usage_before).map(|(after, before)| (after.0 - before.0, after.1 - before.1));
    let stream = finished.first().map_or(0, |worker| worker.stream);
    let cost = Cost { stream, cpu: thread_cpu_time() - cpu_before, spin: thread_spin_time(), usage };
    let _ = sender.send(Message::Done { finished, cost });
    if let Some((unanswered, _call)) = unanswered {
        unanswered.wait();
    }
}

impl<S> Collector<'_, S> {
    /// Returns whether that completed a second for all workers.
    fn add(&mut self, second: Second) -> bool {
        let jobs = self.job_samples.len();
        if let Some(own) = self.job_samples.get_mut(second.worker) {
            own.push(second.sample);
            if own.len() * jobs > MOST_JOB_SAMPLES {
                self.job_samples.clear();
            }
        }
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

    fn finish(mut self) -> Run<S> {
        self.finished.sort_by_key(|worker| worker.index);
        let workers = &self.finished;
        let timed = || workers.iter().map(|worker| (worker.stream, (worker.delay, &worker.stats)));
        let of_stream = |stream| timed().filter(move |(own, _)| *own == stream).map(|(_, timed)| timed);
        let streams = workers.iter().map(|worker| worker.stream + 1).max().unwrap_or(0);
        let mut sent = [Traffic::default(); 4];
        for worker in workers {
            sent.iter_mut().zip(worker.sent).for_each(|(total, part)| *total += part);
        }
        let inspected: u64 = workers.iter().map(|worker| worker.reads_inspected).sum();
        let blank: u64 = workers.iter().map(|worker| worker.blank_reads).sum();
        let failure = workers.iter().find_map(|worker| worker.failure.clone()).or(self.failure);
        let has_polled = self.costs.iter().any(|cost| cost.spin > Nanos::ZERO);
        Run {
            thread_spin: self.costs.iter().map(|cost| cost.spin).filter(|_| has_polled).collect(),
            placement: self.placement,
            stats: combine(timed().map(|(_, timed)| timed)),
            streams: (0..streams).map(|stream| combine(of_stream(stream))).collect(),
            sent,
            thread_cpu: self.costs.iter().map(|cost| cost.cpu).collect(),
            thread_sleeps: self.costs.iter().filter_map(|cost| Some(cost.usage?.0)).collect(),
            thread_system_cpu: self.costs.iter().filter_map(|cost| Some(cost.usage?.1)).collect(),
            blank_percent: (inspected > 0).then(|| 100.0 * blank as f64 / inspected as f64),
            failure: failure.or(self.signals.cancel.check().err()),
            job_samples: self.job_samples,
            sources: self.finished.into_iter().map(|worker| worker.source).collect(),
        }
    }
}

//! Progress on standard error: a live line on a terminal, plain lines elsewhere.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use ssdlab_device::io::Backend;
use ssdlab_model::plan::Test;
use ssdlab_model::result::{Sample, Status};
use ssdlab_model::text::printable;
use ssdlab_model::units::{Nanos, figure};
use ssdlab_runner::target::Target;
use ssdlab_runner::{Estimate, Watcher};

use super::output;

const PLAIN_LINE_INTERVAL: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

pub(super) struct Progress {
    bar: Option<ProgressBar>,
    clock: Arc<dyn Backend>,
    began: (Instant, Nanos),
    now: RefCell<Doing>,
}

struct Doing {
    activity: String,
    rate: String,
    /// On the target's clock.
    test_should_end: Nanos,
    later_tests: Nanos,
    last_line: Instant,
}

impl Progress {
    pub fn new(target: &Target) -> Self {
        let is_live =
            std::io::stderr().is_terminal() && std::env::var("TERM").is_ok_and(|term| term != "dumb");
        let style = ProgressStyle::with_template("{bar:14} {prefix}  {wide_msg}").ok().filter(|_| is_live);
        let doing = Doing {
            activity: String::new(),
            rate: String::new(),
            test_should_end: Nanos::ZERO,
            later_tests: Nanos::ZERO,
            last_line: Instant::now(),
        };
        Self {
            bar: style.map(|style| ProgressBar::new(BAR_STEPS).with_style(style)),
            clock: Arc::clone(&target.backend),
            began: (Instant::now(), target.backend.now()),
            now: RefCell::new(doing),
        }
    }

    /// Says how long the work now beginning should take, on the target's clock.
    pub fn expect(&self, time: Nanos) {
        self.now.borrow_mut().test_should_end = self.clock.now() + time;
    }

    fn draw(&self) {
        let mut doing = self.now.borrow_mut();
        if self.bar.is_none() && doing.last_line.elapsed() < PLAIN_LINE_INTERVAL {
            return;
        }
        let now = self.clock.now();
        let (done, left) =
            ((now - self.began.1).as_secs(), (doing.test_should_end - now + doing.later_tests).as_secs());
        let is_virtual = self.clock.engine().is_virtual();
        let pace = if is_virtual { self.began.0.elapsed().as_secs_f64() / done.max(1.0) } else { 1.0 };
        let time_left = format!("{} left", Nanos::secs((left * pace).ceil().max(1.0) as u64));
        let what = format!("{}{}{}", if is_virtual { "simulated: " } else { "" }, doing.activity, doing.rate);
        match &self.bar {
            Some(bar) => {
                bar.set_prefix(time_left);
                bar.set_message(what);
                bar.set_position((BAR_STEPS as f64 * done / (done + left).max(1e-3)) as u64);
            }
            None => output::note(&format!("  {what} ({time_left})")),
        }
        doing.last_line = Instant::now();
    }
}

impl Watcher for Progress {
    fn test_began(&self, test: &Test, number: usize, count: usize, left: &[Estimate]) {
        self.expect(left.first().map_or(Nanos::ZERO, |estimate| estimate.time));
        self.now.borrow_mut().later_tests = left.iter().skip(1).map(|estimate| estimate.time).sum();
        self.tell(&format!("[{number}/{count}] {}", test.title));
    }

    fn activity(&self, label: &str) {
        self.now.borrow_mut().activity = printable(label);
        self.now.borrow_mut().rate.clear();
        self.draw();
    }

    fn sample(&self, sample: &Sample) {
        self.now.borrow_mut().rate =
            format!(": {} MB/s, {} IOPS", figure(sample.mb_per_s()), figure(sample.iops()));
        self.draw();
    }

    fn test_ended(&self, _test: &Test, status: &Status) {
        if let Status::Skipped(reason) = status {
            self.tell(&format!("  skipped: {reason}"));
        }
    }

    fn tell(&self, text: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| output::note(text)),
            None => output::note(text),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

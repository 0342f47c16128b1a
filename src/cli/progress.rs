//! Progress on standard error: a live line on a terminal, plain lines elsewhere.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use ssdlab_model::text::printable;
use ssdlab_model::units::{Nanos, figure};

use super::output;
use crate::{Event, Progress, Status};

const PLAIN_LINE_INTERVAL: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

pub(super) struct ProgressView {
    bar: Option<ProgressBar>,
    /// The label of the step under way.
    step: String,
    last_line: Instant,
}

impl ProgressView {
    /// What draws each report of progress, until it is dropped.
    pub fn observer() -> impl FnMut(&Progress) {
        let is_live =
            std::io::stderr().is_terminal() && std::env::var("TERM").is_ok_and(|term| term != "dumb");
        let style = ProgressStyle::with_template("{bar:14} {prefix}  {wide_msg}").ok().filter(|_| is_live);
        let bar = style.map(|style| ProgressBar::new(BAR_STEPS).with_style(style));
        let mut view = Self { bar, step: String::new(), last_line: Instant::now() };
        move |progress| view.show(progress)
    }

    fn show(&mut self, progress: &Progress) {
        match &progress.event {
            Event::TestBegan { title, number, count, .. } => {
                self.tell(&format!("[{number}/{count}] {title}"))
            }
            Event::StepBegan { label } => {
                self.step = printable(label);
                self.draw(progress, "");
            }
            Event::Second { mb_per_s, iops } => {
                self.draw(progress, &format!(": {} MB/s, {} IOPS", figure(*mb_per_s), figure(*iops)));
            }
            Event::TestEnded { status: Status::Skipped(reason) } => {
                self.tell(&format!("  skipped: {reason}"))
            }
            Event::TestEnded { .. } => {}
            Event::Notice { text } => self.tell(text),
        }
    }

    fn draw(&mut self, progress: &Progress, rate: &str) {
        if self.bar.is_none() && self.last_line.elapsed() < PLAIN_LINE_INTERVAL {
            return;
        }
        let time_left =
            format!("{} left", Nanos::secs(progress.time_left.as_secs_f64().ceil().max(1.0) as u64));
        let what = format!("{}{}{rate}", if progress.simulated { "simulated: " } else { "" }, self.step);
        match &self.bar {
            Some(bar) => {
                bar.set_prefix(time_left);
                bar.set_message(what);
                bar.set_position((BAR_STEPS as f64 * progress.share_done) as u64);
            }
            None => output::note(&format!("  {what} ({time_left})")),
        }
        self.last_line = Instant::now();
    }

    fn tell(&self, text: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| output::note(text)),
            None => output::note(text),
        }
    }
}

impl Drop for ProgressView {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

//! Progress on standard error: a live line on a terminal, plain lines elsewhere.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use ssdlab_lab::{Event, Progress, Status};
use ssdlab_model::text::printable;
use ssdlab_model::units::figure;

use super::output;

const PLAIN_LINE_INTERVAL: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

pub(super) struct ProgressView {
    bar: Option<ProgressBar>,
    /// In a batch, the drive's name and a colon.
    whose: String,
    plain_line_interval: Duration,
    /// The label of the step under way.
    step: String,
    last_line: Instant,
}

impl ProgressView {
    /// What draws each report of progress, until it is dropped.
    pub fn observer() -> impl FnMut(&Progress) {
        let mut view = Self::new();
        move |progress| view.show(progress)
    }

    /// One view of so many drives at once, which gives each its observer: a line each on a terminal, and elsewhere no
    /// more lines in all than one drive would have.
    pub fn observers(at_once: u32) -> impl FnMut(&str) -> Box<dyn FnMut(&Progress) + Send> {
        let lines = MultiProgress::new();
        move |name| {
            let mut view = Self::new();
            view.bar = view.bar.take().map(|bar| lines.add(bar));
            (view.whose, view.plain_line_interval) =
                (format!("{}: ", printable(name)), PLAIN_LINE_INTERVAL * at_once);
            Box::new(move |progress| view.show(progress))
        }
    }

    fn new() -> Self {
        let is_live =
            std::io::stderr().is_terminal() && std::env::var("TERM").is_ok_and(|term| term != "dumb");
        let style = ProgressStyle::with_template("{bar:14} {prefix}  {wide_msg}").ok().filter(|_| is_live);
        Self {
            bar: style.map(|style| ProgressBar::new(BAR_STEPS).with_style(style)),
            whose: String::new(),
            plain_line_interval: PLAIN_LINE_INTERVAL,
            step: String::new(),
            last_line: Instant::now(),
        }
    }

    fn show(&mut self, progress: &Progress) {
        match &progress.event {
            // A batch's own lines say where each drive is.
            Event::TestBegan { .. } if !self.whose.is_empty() && self.bar.is_some() => {}
            Event::TestBegan { title, number, count, .. } => {
                self.tell(&format!("[{number}/{count}] {title}"))
            }
            Event::StepBegan { label, .. } => {
                self.step = printable(label);
                self.draw(progress, "");
            }
            Event::Second { mb_per_s, iops, .. } => {
                self.draw(progress, &format!(": {} MB/s, {} IOPS", figure(*mb_per_s), figure(*iops)));
            }
            Event::TestEnded { status: Status::Skipped(reason), .. } => {
                self.tell(&format!("  skipped: {reason}"))
            }
            Event::TestEnded { status: Status::Failed(cause), .. } if !self.whose.is_empty() => {
                self.tell(&format!("failed: {cause}"))
            }
            Event::Notice { text, .. } => self.tell(text),
            _ => {}
        }
    }

    fn draw(&mut self, progress: &Progress, rate: &str) {
        if self.bar.is_none() && self.last_line.elapsed() < self.plain_line_interval {
            return;
        }
        let time_left = progress.time_left_text();
        let origin = if progress.simulated && !self.whose.contains("simulated") { "simulated: " } else { "" };
        let what = format!("{}{origin}{}{rate}", self.whose, self.step);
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
        let text =
            &if self.whose.is_empty() { text.to_owned() } else { self.whose.clone() + text.trim_start() };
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

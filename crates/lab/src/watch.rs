//! The pages of a review that may still be running. Nothing here writes.

use std::path::Path;
use std::time::{Duration, Instant};

use ssdlab_model::error::Result;
use ssdlab_model::result::Follower;
use ssdlab_report::digest::{Detail, digest};
use ssdlab_report::html::{self, Extras};

/// Analysing a long review takes a core for a while, which the review may need. So it is done no more often than this.
const REPORT_LASTS: Duration = Duration::from_secs(10);

/// Follows a result for a web server, as `ssdlab watch` does. Each page is HTML, and an error if the journal has
/// become unreadable.
pub struct Watch {
    follower: Follower,
    /// The last report, with when it was made and from how many lines of the journal.
    report: Option<(Instant, u64, String)>,
}

impl Watch {
    /// Follows the result in this folder.
    pub fn open(result: &Path) -> Result<Self> {
        let follower =
            Follower::open(result).or_else(|error| crate::review::read_one(result).and(Err(error)))?;
        Ok(Self { follower, report: None })
    }

    /// The live page, or the report of a review that is complete.
    pub fn page(&mut self) -> Result<String> {
        let now = self.catch_up()?;
        let review = &self.follower.folded().review;
        if review.is_complete() { self.report() } else { html::live_page(review, now) }
    }

    /// The part of the live page that changes, which that page asks for at `/live`.
    pub fn panel(&mut self) -> Result<String> {
        let now = self.catch_up()?;
        html::live_panel(&self.follower.folded().review, now)
    }

    /// The report of what has been measured so far, which the live page links to at `/report`.
    pub fn report(&mut self) -> Result<String> {
        self.follower.catch_up()?;
        let (review, lines) = (&self.follower.folded().review, self.follower.lines_read());
        let is_fresh = |(made, from, _): &(Instant, u64, String)| {
            *from == lines || (made.elapsed() < REPORT_LASTS && !review.is_complete())
        };
        let report = match self.report.take().filter(is_fresh) {
            Some(report) => report,
            None => (
                Instant::now(),
                lines,
                html::render(&[digest(review.clone(), Detail::Drawn)], &Extras::default())?,
            ),
        };
        Ok(self.report.insert(report).2.clone())
    }

    /// Returns the time now, if the review is running.
    fn catch_up(&mut self) -> Result<Option<f64>> {
        // Asked first, so that a review that ends meanwhile is not taken for one that was killed.
        let is_running = self.follower.is_being_written();
        self.follower.catch_up().map(|()| is_running.then(ssdlab_runner::wall_clock))
    }
}

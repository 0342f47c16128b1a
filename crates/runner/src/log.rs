//! Keeps each record both in the journal and in memory, so that a full result disk loses nothing.

use std::time::Duration;

use ssdlab_model::error::Result;
use ssdlab_model::result::{Folded, Header, Journal, Outcome, Record, Review, Status, TestRun};

/// A sync may flush the very drive under test, so it happens only between measurements, and not after each.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

pub(super) struct Log {
    journal: Option<Journal>,
    folded: Folded,
}

impl Log {
    /// A journal already holds its header.
    pub fn start(header: Header, journal: Option<Journal>) -> Self {
        let mut folded = Folded::default();
        folded.apply(Record::Header(Box::new(header)));
        Self { journal, folded }
    }

    pub fn resume(review: Review, journal: Journal) -> Self {
        Self { journal: Some(journal), folded: review.into() }
    }

    /// After one failure the journal is left alone, and records go to memory only.
    pub fn add(&mut self, record: Record) -> Result<()> {
        // A reader drops what stands outside a test, so a slip in the order would lose figures in silence.
        let belongs_to_a_test =
            !matches!(record, Record::TestBegan { .. } | Record::Resumed { .. } | Record::Added(_));
        debug_assert!(
            !belongs_to_a_test || self.current().is_some(),
            "a record outside any test: {record:?}"
        );
        assert!(!matches!(record, Record::Header(_)), "a second header would discard all before it");
        let stored = self.journal.as_mut().map_or(Ok(()), |journal| {
            journal.append(&record)?;
            match &record {
                // After Ctrl-C the records are safe with the kernel, and a sync would keep the user waiting.
                Record::TestEnded { status: Status::Pending, .. } => Ok(()),
                Record::MeasurementEnded(ended) if ended.outcome == Outcome::Unfinished => Ok(()),
                Record::TestEnded { .. } => journal.sync(),
                Record::MeasurementEnded(_) => journal.sync_if_older_than(SYNC_INTERVAL),
                _ => Ok(()),
            }
        });
        if stored.is_err() {
            self.journal = None;
        }
        self.folded.apply(record);
        stored
    }

    pub fn review(&self) -> &Review {
        &self.folded.review
    }

    pub fn current(&self) -> Option<&TestRun> {
        self.folded.current()
    }

    pub fn into_review(self) -> Review {
        self.folded.review
    }
}

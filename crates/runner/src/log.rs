//! Keeps each record both in the journal and in memory, so that a full result disk loses nothing.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use ssdlab_model::error::Result;
use ssdlab_model::result::{Damage, Folded, Header, Journal, Outcome, Record, Review, Status, TestRun};

/// A sync may flush the very drive under test, so it happens only between measurements, and not after each.
/// Damage is worth one all the same, as a failing drive may hang the machine.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

pub(super) struct Log {
    journal: Option<Journal>,
    folded: Folded,
    /// From the thread of the scan that is running.
    damage: Option<Receiver<Damage>>,
}

impl Log {
    /// A journal already holds its header.
    pub fn start(header: Header, journal: Option<Journal>) -> Self {
        let mut folded = Folded::default();
        folded.apply(Record::Header(Box::new(header)));
        Self { journal, folded, damage: None }
    }

    pub fn resume(review: Review, journal: Journal) -> Self {
        Self { journal: Some(journal), folded: review.into(), damage: None }
    }

    /// For the next measurement, a scan, to tell from its own thread what it finds.
    pub fn listen_for_damage(&mut self) -> Sender<Damage> {
        let (sender, receiver) = mpsc::channel();
        self.damage = Some(receiver);
        sender
    }

    /// Journals what the scan has told so far. Every other record does so too, and so at least each second.
    pub fn take_damage(&mut self) -> Result<()> {
        let told: Vec<Damage> = self.damage.iter().flat_map(Receiver::try_iter).collect();
        let mut stored = Ok(());
        for damage in told {
            stored = stored.and(self.store(Record::Damage(damage)));
        }
        stored
    }

    pub fn add(&mut self, record: Record) -> Result<()> {
        let taken = self.take_damage();
        if matches!(record, Record::MeasurementEnded(_)) {
            self.damage = None;
        }
        taken.and(self.store(record))
    }

    /// After one failure the journal is left alone, and records go to memory only.
    fn store(&mut self, record: Record) -> Result<()> {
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
                Record::TestEnded { .. }
                | Record::CutBegan(_)
                | Record::CutEnded(_)
                | Record::CutChecked(_) => journal.sync(),
                Record::MeasurementEnded(_) | Record::Damage(_) => journal.sync_if_older_than(SYNC_INTERVAL),
                _ => Ok(()),
            }
        });
        if stored.is_err() {
            self.journal = None;
        }
        self.folded.apply(record);
        stored
    }

    pub fn sync(&mut self) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), Journal::sync)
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

//! What reading back self-describing blocks says about a drive.

use indexmap::IndexMap;
use ssdlab_model::result::{BlockFault, Outcome, TestRun, VerifyFacts};
use ssdlab_model::units::{Bytes, thousands};

use crate::audit::audit;
use crate::catalogue::{BAD_BLOCKS, INTACT, VERIFIED};
use crate::{Row, Table, TestAnalysis, WarningCode};

/// A drive that has lost this share of its blocks is smaller than it says, not merely damaged.
const FAKE_SHARE: f64 = 0.1;

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum VerifyFact {
    /// `drive` is its capacity, if that is known and much of it went unchecked.
    Intact {
        checked: Bytes,
        drive: Option<Bytes>,
    },
    FakeCapacity {
        checked: Bytes,
        good: Bytes,
    },
    Corrupt {
        checked: Bytes,
        bad: Bytes,
    },
    /// A request failed at this offset.
    Errors {
        at: Bytes,
    },
}

impl VerifyFact {
    pub(crate) fn is_loss(&self) -> bool {
        !matches!(self, Self::Intact { .. })
    }
}

pub(super) fn add(review: &ssdlab_model::result::Review, run: &TestRun, out: &mut TestAnalysis) {
    let read_back = run.measurements.iter().filter(|m| m.outcome == Outcome::Done && m.stats.read.ios > 0);
    let verified = read_back.filter_map(|measurement| Some((measurement, measurement.verify_facts()?)));
    // A step ends at its first pass with a bad block, so the last pass tells all.
    let mut last_of_each: IndexMap<_, _> = IndexMap::new();
    verified.for_each(|(own, facts)| _ = last_of_each.insert(&own.tag.id, (own, facts)));
    // A workload need not reach every block, nor only those that it wrote, so it shows no capacity to be faked.
    let is_of_span =
        review.test_of(run).steps.iter().all(|step| step.streams().iter().all(|own| own.verify.is_none()));
    for (measurement, facts) in last_of_each.into_values() {
        // Sound blocks from a cache say nothing of the drive, and the audit's warning tells why there is no figure.
        let is_cached =
            audit(measurement).warnings.iter().any(|warning| warning.code() == WarningCode::Cached);
        if !is_cached || !facts.examples.is_empty() {
            describe(facts, review.header.target.drive_capacity(), is_of_span, out);
        }
    }
}

fn describe(facts: &VerifyFacts, drive: Option<Bytes>, is_of_span: bool, out: &mut TestAnalysis) {
    let VerifyFacts { block, good, corrupt, lost, misplaced, .. } = *facts;
    let bad = corrupt.saturating_add(lost).saturating_add(misplaced);
    let size = |blocks: u64| Bytes(blocks.saturating_mul(block.0));
    let checked = size(good.saturating_add(bad));
    let drive = drive.filter(|drive| (checked.0 as f64) < (1.0 - FAKE_SHARE) * drive.0 as f64);
    let label = match drive {
        Some(drive) => format!("The {checked} tested, of {}, came back intact", drive.decimal()),
        None => "All data came back intact".to_owned(),
    };
    out.metrics.push(INTACT.flag(label, bad == 0).headline());
    out.metrics.push(VERIFIED.number("Read back and checked", checked.0 as f64));
    for (kind, label, count) in
        [("corrupt", "Corrupt", corrupt), ("lost", "Lost", lost), ("misplaced", "Misplaced", misplaced)]
    {
        out.metrics.push(BAD_BLOCKS.of(kind).number(format!("{label} blocks"), count as f64));
    }
    if bad == 0 {
        return out.find(VerifyFact::Intact { checked, drive }, [INTACT, VERIFIED]);
    }
    let fact = match is_of_span && size(bad - corrupt).0 as f64 >= FAKE_SHARE * checked.0 as f64 {
        true => VerifyFact::FakeCapacity { checked, good: size(good) },
        false => VerifyFact::Corrupt { checked, bad: size(bad) },
    };
    out.find(
        fact,
        [INTACT, VERIFIED]
            .into_iter()
            .chain(["corrupt", "lost", "misplaced"].map(|kind| BAD_BLOCKS.of(kind))),
    );
    let row = |bad: &ssdlab_model::result::BadBlock| {
        let fault = match bad.fault {
            BlockFault::Corrupt { bits: 1 } => "corrupt: 1 bit changed".to_owned(),
            BlockFault::Corrupt { bits } => format!("corrupt: {} bits changed", thousands(bits)),
            BlockFault::Lost => "lost: holds nothing that was written".to_owned(),
            BlockFault::Misplaced { belongs_at } => format!("misplaced: belongs at {belongs_at}"),
        };
        Row::new([bad.offset.to_string(), fault])
    };
    out.tables.push(Table::new(
        "The first bad blocks of each kind",
        ["Offset", "Fault"],
        facts.examples.iter().map(row).collect(),
    ));
}

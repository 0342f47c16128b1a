//! What reading back self-describing blocks says about a drive.

use ssdlab_model::result::{Activity, BlockFault, Outcome, TestRun, VerifyFacts};
use ssdlab_model::units::{Bytes, thousands};

use crate::{Better, Finding, Metric, Table, TestAnalysis, Tone, Unit};

/// A drive that has lost this share of its blocks is smaller than it says, not merely damaged.
const FAKE_SHARE: f64 = 0.1;

pub(super) fn add(run: &TestRun, out: &mut TestAnalysis) {
    let read_back = run.measurements.iter().filter(|m| m.outcome == Outcome::Done && m.stats.read.ios > 0);
    for measurement in read_back {
        if let Activity::Verify(facts) = &measurement.activity {
            describe(facts, out);
        }
    }
}

fn describe(facts: &VerifyFacts, out: &mut TestAnalysis) {
    let VerifyFacts { block, good, corrupt, lost, misplaced, .. } = *facts;
    let bad = corrupt.saturating_add(lost).saturating_add(misplaced);
    let size = |blocks: u64| Bytes(blocks.saturating_mul(block.0));
    let checked = size(good.saturating_add(bad));
    out.metrics.push(Metric::flag("intact", "All data came back intact", bad == 0).headline());
    out.metrics.push(Metric::number(
        "bytes_verified",
        "Written and read back",
        checked.0 as f64,
        Unit::Bytes,
    ));
    for (kind, label, count) in
        [("corrupt", "Corrupt", corrupt), ("lost", "Lost", lost), ("misplaced", "Misplaced", misplaced)]
    {
        let metric =
            Metric::number(format!("{kind}_blocks"), format!("{label} blocks"), count as f64, Unit::Plain);
        out.metrics.push(metric.better(Better::Lower));
    }
    if bad == 0 {
        let text = format!("All {checked} that were written came back intact.");
        return out.findings.push(Finding { tone: Tone::Neutral, text });
    }
    let text = match size(bad - corrupt).0 as f64 >= FAKE_SHARE * checked.0 as f64 {
        true => format!(
            "The capacity appears to be fake: of {checked} written, only {} came back from its own address.",
            size(good)
        ),
        false => {
            format!("Of {checked} written, {} came back wrong. Do not trust this drive with data.", size(bad))
        }
    };
    out.findings.push(Finding { tone: Tone::Weakness, text });
    let row = |bad: &ssdlab_model::result::BadBlock| {
        let fault = match bad.fault {
            BlockFault::Corrupt { bits: 1 } => "corrupt: 1 bit changed".to_owned(),
            BlockFault::Corrupt { bits } => format!("corrupt: {} bits changed", thousands(bits)),
            BlockFault::Lost => "lost: holds nothing that was written".to_owned(),
            BlockFault::Misplaced { belongs_at } => format!("misplaced: belongs at {belongs_at}"),
        };
        vec![bad.offset.to_string(), fault]
    };
    out.tables.push(Table {
        title: "The first bad blocks of each kind".to_owned(),
        columns: vec!["Offset".to_owned(), "Fault".to_owned()],
        rows: facts.examples.iter().map(row).collect(),
        primary: false,
    });
}

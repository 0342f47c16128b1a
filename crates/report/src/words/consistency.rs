//! Of a long run, and of what spare area does for it.

use ssdlab_analysis::findings::{ConsistencyFact, SpareAreaFact, SpareLevel};
use ssdlab_analysis::{Finding, Tone, Unit};
use ssdlab_model::text::capitalised;
use ssdlab_model::units::Bytes;

use super::{Words, inconclusive, iops, time};

impl Words for ConsistencyFact {
    fn words(&self) -> String {
        let question = "Whether the drive has a cliff";
        let amount = |written: Option<Bytes>| {
            written.map_or("the run".to_owned(), |bytes| format!("{} of writes", bytes.decimal()))
        };
        match *self {
            Self::Cliff { load, unit, burst, seconds, is_file_based: true, .. } => format!(
                "{}s to the test file run at {} for {}, then fall off a cliff. A file cannot show whether the drive's spare \
     area, a cache or a limit set by the host ran out.",
                capitalised(load.request()),
                unit.unit().display(burst),
                time(seconds)
            ),
            Self::Cliff { unit, burst, is_burst_a_bound: true, .. } => {
                format!(
                    "The cliff comes within about a second, after a burst of at least {}.",
                    unit.unit().display(burst)
                )
            }
            Self::Cliff { unit, burst, seconds, written, .. } => format!(
                "The drive bursts at {} for {}{}, then falls off a cliff.",
                unit.unit().display(burst),
                time(seconds),
                written.map(|bytes| format!(" ({} written)", bytes.decimal())).unwrap_or_default()
            ),
            Self::CliffUnclear(reason) => inconclusive(question, &reason.words()),
            Self::NoCliff { written, is_file_based: true } => format!(
                "No cliff appeared in {}. A test file leaves the drive's free space alone, so it may still have one.",
                amount(written)
            ),
            Self::NoCliff { written, .. } => format!("No cliff appeared in {}.", amount(written)),
            Self::NoCliffYet { written } => inconclusive(
                question,
                &format!("none appeared, but {} may not have used up its spare area", amount(written)),
            ),
            Self::NothingCompleted(load) => inconclusive(
                "The steady level",
                &format!("no {} completed in the last 30% of the test", load.request()),
            ),
            Self::Ends { load, unit, level, is_steady, burst, variation, sample_seconds } => {
                let share = burst.map(|burst| format!(", {:.0}% of the burst", 100.0 * level / burst));
                let level = format!("{}{}", unit.unit().display(level), share.unwrap_or_default());
                let between = if sample_seconds < 1.5 {
                    "from second to second".to_owned()
                } else {
                    format!("between samples of {}", time(sample_seconds))
                };
                let spread = variation.map(|variation| match variation {
                    ..0.001 => format!(", with a spread of under 0.1% {between}"),
                    _ => {
                        format!(", with a spread of ±{} {between}", Unit::Percent.display(100.0 * variation))
                    }
                });
                let (spread, load) = (spread.unwrap_or_default(), load.words());
                match is_steady {
                    // What is good is the evenness, however low the level.
                    true if Finding::new(self.clone()).tone() == Tone::Strength => {
                        format!("Its speed is even under lasting {load}{spread}: it settles at {level}.")
                    }
                    true => format!("Under lasting {load}, it settles at {level}{spread}."),
                    false => format!("The last 30% of the test averages {level}{spread}."),
                }
            }
            Self::Stalls { load, count, seconds, slowest } => format!(
                "{}s stall {}: nothing completes for {} in all{}.",
                capitalised(load.request()),
                if count == 1 { "once".to_owned() } else { format!("{count} times") },
                time(seconds),
                slowest
                    .map(|slowest| format!(", and the slowest {} takes {slowest}", load.request()))
                    .unwrap_or_default(),
            ),
            Self::Throttles(onset) => {
                format!("The drive began to throttle {}, so heat has a part in what follows.", onset.words())
            }
        }
    }
}

impl Words for SpareAreaFact {
    fn words(&self) -> String {
        let question = "What more spare area buys";
        match self {
            Self::OneShare => inconclusive(question, "only one share of the drive was measured"),
            Self::NotSteady => {
                inconclusive(question, "the fullest drive did not reach steady state in the time given")
            }
            Self::BuysNothing { base, most_percent } => format!(
                "Leaving up to {most_percent}% erased buys nothing: no steady level is a tenth above the {} with {}%.",
                iops(base.level),
                base.unused_percent
            ),
            Self::Buys { base, others } => {
                let gives = |other: &SpareLevel| {
                    let doubt = if other.is_steady { "" } else { ", not yet steady" };
                    let gain = Unit::Ratio.display(other.level / base.level);
                    format!("{}% gives {} ({gain}{doubt})", other.unused_percent, iops(other.level))
                };
                format!(
                    "Spare area buys speed. Against {}{} with {}% left erased, {}.",
                    iops(base.level),
                    if base.is_steady { "" } else { " (not yet steady)" },
                    base.unused_percent,
                    others.iter().map(gives).collect::<Vec<_>>().join("; ")
                )
            }
        }
    }
}

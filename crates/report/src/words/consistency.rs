//! Of a long run, and of what spare area does for it.

use ssdlab_analysis::Unit;
use ssdlab_analysis::findings::{ConsistencyFact, SpareAreaFact, SpareLevel};
use ssdlab_model::text::capitalised;

use super::{Words, inconclusive, iops, time};

impl Words for ConsistencyFact {
    fn words(&self) -> String {
        let question = "Whether the drive has a cliff";
        match *self {
            Self::Cliff { load, burst, seconds, is_file_based: true, .. } => format!(
                "{}s to the test file run at {} for {}, then fall off a cliff. A file cannot show whether the drive's spare \
                 area, a cache or a limit set by the host ran out.",
                capitalised(load.request()),
                iops(burst),
                time(seconds)
            ),
            Self::Cliff { burst, is_burst_a_bound: true, .. } => {
                format!("The cliff comes within about a second, after a burst of at least {}.", iops(burst))
            }
            Self::Cliff { burst, seconds, written, .. } => format!(
                "The drive bursts at {} for {} ({} written), then falls off a cliff.",
                iops(burst),
                time(seconds),
                written.decimal()
            ),
            Self::CliffUnclear(reason) => inconclusive(question, &reason.words()),
            Self::NoCliff { written, is_file_based: true } => format!(
                "No cliff appeared in {} of writes. A test file leaves the drive's free space alone, so it may still have one.",
                written.decimal()
            ),
            Self::NoCliff { written, .. } => format!("No cliff appeared in {} of writes.", written.decimal()),
            Self::NoCliffYet { written } => inconclusive(
                question,
                &format!(
                    "none appeared, but {} of writes may not have used up its spare area",
                    written.decimal()
                ),
            ),
            Self::NothingCompleted(load) => inconclusive(
                "The steady level",
                &format!("no {} completed in the last 30% of the test", load.request()),
            ),
            Self::Ends { load, level, is_steady, burst, variation } => {
                let start = match is_steady {
                    true => format!("Under lasting {}, it settles at", load.words()),
                    false => "The test ends at".to_owned(),
                };
                let share = burst.map(|burst| format!(", {:.0}% of the burst", 100.0 * level / burst));
                let spread = variation.map(|variation| {
                    format!(
                        ", with a spread of ±{} from second to second",
                        Unit::Percent.display(100.0 * variation)
                    )
                });
                format!("{start} {}{}{}.", iops(level), share.unwrap_or_default(), spread.unwrap_or_default())
            }
            Self::Stalls { load, count, seconds, slowest } => format!(
                "{}s stall {}: nothing completes for {} in all, and the slowest {} takes {slowest}.",
                capitalised(load.request()),
                if count == 1 { "once".to_owned() } else { format!("{count} times") },
                time(seconds),
                load.request(),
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

//! Of the write cache.

use ssdlab_analysis::Unit;
use ssdlab_analysis::findings::{CacheFact, FilledCache};
use ssdlab_model::units::Bytes;

use super::{Words, inconclusive, size, speed, time};

impl Words for CacheFact {
    fn words(&self) -> String {
        match *self {
            Self::Unclear(reason) => inconclusive("Whether the drive has a write cache", &reason.words()),
            Self::None { written, mean, throttled: true, .. } => {
                format!(
                    "No write cache shows: only heat slows the drive, and all {} average {}.",
                    size(written),
                    speed(mean)
                )
            }
            Self::None { written, mean, buffered: Some(buffered), .. } => format!(
                "Only the first {} are written faster, which is too little to tell a write cache from the drive's memory \
                 buffer. All {} average {}.",
                size(buffered),
                size(written),
                speed(mean)
            ),
            Self::None { written, mean, .. } => {
                format!("No write cache shows: all {} are written at about {}.", size(written), speed(mean))
            }
            Self::NotReached { written, mean, is_file_based, drive, needed } => {
                let decimal = |bytes: f64| Bytes(bytes as u64).decimal();
                let of_drive = drive.map(|drive| {
                    format!(
                        ", {} of the drive's {}",
                        Unit::Percent.display(100.0 * written / drive),
                        decimal(drive)
                    )
                });
                let largest = needed
                    .map_or("much of the drive".to_owned(), |needed| format!("up to {}", decimal(needed)));
                let advice = match (is_file_based, drive) {
                    (true, _) => {
                        "to write until it ends, review the folder with --set write-cache.until_known=true"
                    }
                    (false, Some(_)) => "write all of the drive to tell",
                    (false, None) => "if this was all of the drive, import it with --capacity",
                };
                let reason = format!(
                    "no cache ran out in the {} written at about {}{}. A cache can take {largest}: {advice}",
                    size(written),
                    speed(mean),
                    of_drive.unwrap_or_default()
                );
                inconclusive("The sustained speed", &reason)
            }
            Self::Ends { bytes, cached, after, typical, is_file_based, was_empty, stopped_at } => {
                let (cache, fast) = (size(bytes), speed(cached));
                let rest = match typical {
                    Some(typical) => {
                        format!("run mostly at {}, and average {}", speed(typical), speed(after))
                    }
                    None => format!("average {}", speed(after)),
                };
                let short = stopped_at.map(|written| {
                    format!(" The write ended after {}; a fuller drive may be slower.", size(written))
                });
                match is_file_based {
                    true => format!(
                        "The first {cache} of the test file are written at {fast}, and later writes {rest}. That is how a write \
             cache behaves, though a file cannot show whether it is the drive's or the host's."
                    ),
                    false => format!(
                        "The write cache takes {cache} at {fast}{}. After it, writes {rest}.{}",
                        if was_empty { " on the empty drive" } else { "" },
                        short.unwrap_or_default()
                    ),
                }
            }
            Self::Stalls { longest } => {
                format!("Sequential writes stall: nothing completes for up to {}.", time(longest))
            }
            Self::Throttles { onset, percent } => format!(
                "The drive throttles for heat {}, and is throttled for {percent:.0}% of the write. That slowdown is not the cache's.",
                onset.words()
            ),
            Self::WhenFilled { ref state, ref cache } => when_filled(state, cache),
            Self::Back { idle } => format!("Once used up, the cache is back within {} of idle.", time(idle)),
            Self::PartlyBack { idle, bytes } => {
                format!("At least {} of the cache is back after {} of idle.", size(bytes), time(idle))
            }
            Self::SlowToComeBack { idle, bytes, rested } => format!(
                "The cache is not all back after {} of idle: it then takes {}, against {} after the longest rest.",
                time(idle),
                size(bytes),
                size(rested)
            ),
            Self::RecoveryUnclear => inconclusive("The cache's recovery", "no burst shows a clear end to it"),
        }
    }
}

fn when_filled(state: &str, cache: &FilledCache) -> String {
    match *cache {
        FilledCache::Unclear => {
            inconclusive(&format!("The cache's size {state}"), "that write shows no clear end to it")
        }
        FilledCache::None => format!("Written {state}, the drive shows no cache, even after its rest."),
        FilledCache::Buffered { bytes } => format!(
            "Written {state}, only the first {} go faster, which is too little to tell the cache from the drive's memory buffer.",
            size(bytes)
        ),
        FilledCache::TakesAll { bytes } => {
            format!("Written {state}, the cache takes all the remaining {}.", size(bytes))
        }
        FilledCache::Takes { bytes, percent_of_empty } => {
            format!(
                "Written {state}, the cache takes {}, {percent_of_empty:.0}% of what it took when empty.",
                size(bytes)
            )
        }
    }
}

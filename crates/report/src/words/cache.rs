//! Of the write cache.

use ssdlab_analysis::findings::{CacheFact, FilledCache};

use super::{Words, inconclusive, size, speed, time};

impl Words for CacheFact {
    fn words(&self) -> String {
        match *self {
            Self::Unclear(reason) => inconclusive("Whether the drive has a write cache", &reason.words()),
            Self::None { written, mean, is_file_based, throttled } => {
                let (all, mean) = (size(written), speed(mean));
                match (is_file_based, throttled) {
                    (true, _) => format!(
                        "No cache ran out in the {all} of the test file, written at {mean}. The drive may have a larger one."
                    ),
                    (false, true) => format!(
                        "No write cache shows: only heat slows the drive, and all {all} average {mean}."
                    ),
                    (false, false) => format!("No write cache shows: all {all} are written at about {mean}."),
                }
            }
            Self::Ends { bytes, cached, after, ends_at, is_file_based } => {
                let (cache, fast, slow) = (size(bytes), speed(cached), speed(after));
                let later =
                    ends_at.map(|last| format!(" They slow again later, and end at {}.", speed(last)));
                let text = match is_file_based {
                    true => format!(
                        "The first {cache} of the test file are written at {fast}, and the rest at {slow}. That is how a write \
                         cache behaves, though a file cannot show whether it is the drive's or the host's."
                    ),
                    false => format!(
                        "The write cache takes {cache} at {fast} on the empty drive. After it, writes average {slow}."
                    ),
                };
                text + &later.unwrap_or_default()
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
                "The cache is slow to come back: {} of idle frees {}, and the longest rest {}.",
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

//! Of cycles, dips and levels.

use ssdlab_analysis::findings::{Course, Cycle, Pattern, Phase, ShapeFact};

use super::{Words, time};

impl Words for ShapeFact {
    fn words(&self) -> String {
        let rate = |rate: f64| self.unit.unit().display(rate);
        // The places of steps are known to a sample or so.
        let about = |seconds: f64| {
            time(if seconds < 10.0 { (seconds * 10.0).round() / 10.0 } else { seconds.round() })
        };
        let speed = if self.is_after_fall { "After that, the speed" } else { "The speed" };
        match self.pattern {
            Pattern::Cycles(Cycle { period, low, high, crests, first_fall, crest_seconds }) => format!(
                "{speed} cycles between about {} and {}, once every {}, with about {} of each cycle in its upper half. It peaks \
                 {crests} times, and first falls at {}.",
                rate(low),
                rate(high),
                about(period),
                about(crest_seconds),
                about(first_fall)
            ),
            Pattern::ComesBack { times: 1, rate: fast, first_at, seconds, .. } => {
                format!(
                    "The speed comes back once under load: {} for {}, from {}.",
                    rate(fast),
                    about(seconds),
                    about(first_at)
                )
            }
            Pattern::ComesBack { times, rate: fast, first_at, seconds, longest } => format!(
                "The speed comes back {times} times under load, to about {}, first at {}. That lasts {} in all, and {} \
                 at the longest.",
                rate(fast),
                about(first_at),
                about(seconds),
                about(longest)
            ),
            Pattern::Dips { floor, overshoot, level, settled } => {
                let percent = |other: f64| 100.0 * other / level;
                let over =
                    overshoot.map(|peak| format!(", overshoots to {} ({:.0}%),", rate(peak), percent(peak)));
                format!(
                    "{speed} dips to {} ({:.0}% of the level at the end){} and stays within 10% of that level from {}.",
                    rate(floor),
                    percent(floor),
                    over.unwrap_or_default(),
                    about(settled)
                )
            }
            Pattern::Phases { ref phases, brief_peak } => {
                let peak = brief_peak
                    .map(|peak| format!(" It touches {} for a moment.", rate(peak)))
                    .unwrap_or_default();
                let words = |(index, Phase { until, course }): (usize, &Phase)| {
                    let course = match *course {
                        Course::Holds(level) => format!("holds about {}", rate(level)),
                        Course::Moves { from, to } if to > from => {
                            format!("climbs from {} to {}", rate(from), rate(to))
                        }
                        Course::Moves { from, to } => format!("slides from {} to {}", rate(from), rate(to)),
                        Course::Wanders { low, high } => {
                            format!("moves between {} and {}", rate(low), rate(high))
                        }
                    };
                    if index + 1 == phases.len() {
                        course
                    } else {
                        format!("{course} until {}", about(*until))
                    }
                };
                format!(
                    "{speed} {}.{peak}",
                    phases.iter().enumerate().map(words).collect::<Vec<_>>().join(", then ")
                )
            }
        }
    }
}

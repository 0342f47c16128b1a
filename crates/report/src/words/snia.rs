//! Of SNIA's rounds and recoveries.

use ssdlab_analysis::Unit;
use ssdlab_analysis::figures::unit_of;
use ssdlab_analysis::findings::{RecoveryFact, RoundsFact};

use super::{Words, inconclusive, iops, speed, time};

impl Words for RoundsFact {
    fn words(&self) -> String {
        let label = &self.label;
        let figures = self.window.as_ref().map_or("the rule needs five rounds".to_owned(), |window| {
            format!(
                "rounds {} to {} average {}, with a range of {:.1}% (20% allowed) and a slope of {:.1}% (10% allowed)",
                window.first,
                window.last,
                unit_of(window.figure).display(window.mean),
                100.0 * window.range,
                100.0 * window.slope
            )
        });
        match self.is_steady {
            true => format!("Steady state is reached ({label}): {figures}."),
            false => inconclusive(&format!("Steady state ({label})"), &figures),
        }
    }
}

impl Words for RecoveryFact {
    fn words(&self) -> String {
        match *self {
            Self::NoBurstAfterIdle => inconclusive("What idle time recovers", "no burst followed an idle"),
            Self::UsesIdleTime { idle_seconds, with, without } => format!(
                "The drive uses idle time: between idles of {} it writes at {}, {} its {} with none.",
                time(idle_seconds),
                iops(with),
                Unit::Ratio.display(with / without),
                iops(without)
            ),
            Self::IdleRecoversNothing { without } => {
                format!("Idle time recovers nothing: no idle lifts writes a tenth above {}.", iops(without))
            }
            Self::SequentialBack { before, random, seconds } => format!(
                "After random writes at {}, sequential writes are back within 10% of their {} {}.",
                speed(random),
                speed(before),
                if seconds > 0.0 { format!("after {}", time(seconds)) } else { "at once".to_owned() }
            ),
            Self::SequentialNotBack { before, random, after, seconds } => format!(
                "After random writes at {}, sequential writes do not regain their {} in {}: they end at {}.",
                speed(random),
                speed(before),
                time(seconds.round()),
                speed(after)
            ),
        }
    }
}

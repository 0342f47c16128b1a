//! Of SNIA's rounds and recoveries.

use ssdlab_analysis::Unit;
use ssdlab_analysis::findings::{RecoveryFact, RoundsFact};
use ssdlab_analysis::unit_of;

use ssdlab_model::steady::Shortfall;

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
            false if self.is_too_early => inconclusive(
                &format!("Steady state ({label})"),
                &format!(
                    "too little of the drive was written to be sure that garbage collection was at work; {figures}"
                ),
            ),
            false => inconclusive(&format!("Steady state ({label})"), &figures),
        }
    }
}

impl Words for Shortfall {
    fn words(&self) -> String {
        match self {
            Self::PartOfDrive => {
                "Only a file or a part of the drive was written, so garbage collection may never have \
                                  begun, and this is not steady state. To reach it, test the whole drive."
                    .to_owned()
            }
            Self::Written(capacities) => format!(
                "Before these figures, the workload had written only {}% of the drive's capacity. Garbage collection \
                 may not settle until 100%, so they may be far from steady state. Run the test again, for longer.",
                (100.0 * capacities) as u32
            ),
            Self::NoWrites => {
                "The rounds wrote nothing, so they could not bring the drive to steady state. Add a \
                               workload that writes."
                    .to_owned()
            }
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

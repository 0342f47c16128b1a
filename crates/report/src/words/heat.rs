//! Of a heat soak.

use ssdlab_analysis::Unit;
use ssdlab_analysis::findings::{HeatEvidence, HeatFact, Throttles};
use ssdlab_model::text::capitalised;

use super::{Words, inconclusive, speed, time};

impl Words for HeatFact {
    fn words(&self) -> String {
        let (was, now) = (speed(self.first), speed(self.last));
        let time = time(self.seconds.round().max(self.seconds.min(1.0)));
        let requests = format!("{}s", self.load.request());
        let degrees = |celsius| Unit::Celsius.display(celsius);
        let reason = match self.answer {
            Throttles::Yes(onset) => {
                let (when, requests) = (onset.words(), capitalised(&requests));
                return format!(
                    "The drive throttles for heat {when}. {requests} start at {was} and end at {now}."
                );
            }
            Throttles::No { peak_celsius } => {
                let peak = degrees(peak_celsius);
                return format!(
                    "The drive does not throttle in {time} of {requests}: it ends at {now}, and reaches {peak}."
                );
            }
            Throttles::StillWarming { peak_celsius } => {
                format!(
                    "it did not in {time}, at up to {}, but that is too short for it to finish warming",
                    degrees(peak_celsius)
                )
            }
            Throttles::NoTemperature => {
                format!(
                    "no temperature could be read; {requests} start at {was} and end at {now} after {time}"
                )
            }
            Throttles::Slows { at, heat } => {
                let cause = match heat {
                    HeatEvidence::Denied => "it reported no throttling",
                    HeatEvidence::Hot => {
                        "it does not report throttling, though at that temperature heat is the likely cause"
                    }
                    HeatEvidence::Cool => "it does not report throttling, and was not hot",
                    HeatEvidence::Unknown => "no temperature could be read",
                };
                format!("{requests} slow from {was} to {now} {}, but {cause}", at.words())
            }
            Throttles::Unclear(reason) => reason.words(),
        };
        inconclusive("Whether the drive throttles", &reason)
    }
}

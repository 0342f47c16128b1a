//! Of compression, TRIM, waking from idle, power, and data that was read back.

use ssdlab_analysis::Unit;
use ssdlab_analysis::findings::{
    AfterIdle, Compresses, CompressionFact, PowerFact, Restores, TrimFact, TrimStallFact, VerifyFact,
    WakeFact,
};

use super::{Words, inconclusive, latency, speed, time};

impl Words for CompressionFact {
    fn words(&self) -> String {
        let (random, best) = (speed(self.random), speed(self.compressible));
        let percent = 100.0 * self.random / self.compressible;
        let figures =
            format!("random data is written at {random}, {percent:.0}% of the {best} for compressible data");
        let reason = match self.answer {
            Compresses::Yes if self.is_file_based => {
                return format!("The drive, or a layer above it, compresses: {figures}.");
            }
            Compresses::Yes => return format!("The controller compresses: {figures}."),
            Compresses::No => return format!("No compression shows: {figures}."),
            Compresses::NoButHeadStart => {
                return format!(
                    "No compression shows: the sweep writes every kind of data at about {random}. Only the test's first \
                     write was faster, at {best}, as when it meets an empty cache, so there is no \"% of max\" for it. \
                     A longer `rest` gives both writes the same start."
                );
            }
            Compresses::HiddenByEncryption => {
                "encryption makes all data random before it reaches the drive".to_owned()
            }
            Compresses::HostWasLimit => format!("{figures}, but the host was the limit for random data"),
            Compresses::SweepDisagrees => format!("{figures}, which the sweep does not clearly bear out"),
            Compresses::AtLinkLimit => format!("{figures}, but both are at the limit of the interface"),
            Compresses::MayBeFilesystem => format!("{figures}, but the filesystem may be what compresses"),
        };
        inconclusive("Whether the controller compresses", &reason)
    }
}

impl Words for TrimFact {
    fn words(&self) -> String {
        let [was, fell, now] = [self.fresh, self.dirty, self.trimmed].map(speed);
        let conclusive = |verdict: &str, verb: &str| {
            format!(
                "{verdict}: sequential writes fall from {was} to {fell} after random writes, and {verb} {now} ({:.0}% of \
                 fresh) once it is trimmed.",
                100.0 * self.trimmed / self.fresh
            )
        };
        let reason = match self.answer {
            Restores::Yes => return conclusive("TRIM restores the drive", "return to"),
            Restores::No => return conclusive("TRIM does not restore the drive", "stay at"),
            Restores::Partly => {
                format!(
                    "writes fall from {was} to {fell} when dirty, and come only part of the way back, to {now}"
                )
            }
            Restores::NothingLost => format!(
                "random writes hardly slowed it ({was} fresh, {fell} dirty, {now} trimmed), so there was little to restore"
            ),
            Restores::HiddenByHeat => {
                "it throttled for heat in some scans more than in others; set a `rest`".to_owned()
            }
        };
        inconclusive("Whether TRIM restores the drive", &reason)
    }
}

impl Words for TrimStallFact {
    fn words(&self) -> String {
        let what = format!(
            "{} {}",
            if self.is_file_based { "Deleting" } else { "Trimming" },
            self.trimmed.decimal()
        );
        match self.delay {
            Some(delay) => format!(
                "{what} holds reads up for {}, and adds up to {} to each.",
                time(delay.seconds),
                latency(delay.added_us)
            ),
            None => format!(
                "{what} holds no read up by much more than the {} that the slowest takes anyway.{}",
                latency(self.usual_worst_us),
                if self.is_file_based {
                    " The filesystem may not pass a deletion on to the drive until later."
                } else {
                    ""
                }
            ),
        }
    }
}

impl Words for WakeFact {
    fn words(&self) -> String {
        let after = |idle: &AfterIdle| {
            format!("{} after {} of idle", latency(idle.median_us), time(idle.idle_seconds))
        };
        match self {
            Self::Sleeps { awake_us, states, is_simulated, .. } => format!(
                "A read takes {} when the drive is awake, but {}.{}",
                latency(*awake_us),
                states.iter().map(after).collect::<Vec<_>>().join(", and "),
                if *is_simulated {
                    ""
                } else {
                    " That includes the time that the link and the host take to wake."
                }
            ),
            Self::Unclear => inconclusive(
                "The time to wake",
                "some idle times were followed by slow reads, but not the longest",
            ),
            Self::NoDelay { awake_us, longest } => {
                format!(
                    "No delay to wake shows: a read takes {}, and {} with none.",
                    after(longest),
                    latency(*awake_us)
                )
            }
        }
    }
}

impl Words for PowerFact {
    fn words(&self) -> String {
        let [idle, most] = [self.idle, self.heaviest].map(|watts| Unit::Watts.display(watts));
        let mut text =
            format!("Draws {idle} when idle, and {most} under its heaviest load: {}.", self.heaviest_label);
        if self.may_not_be_idle() {
            text += " With so little between them, it may still have been cleaning up after earlier writes; a longer `rest` would tell.";
        }
        text
    }
}

impl Words for VerifyFact {
    fn words(&self) -> String {
        match self {
            Self::Intact { checked, drive: Some(drive) } => format!(
                "All {} that were written came back intact. That is {} of the drive's {}, so it does not prove the capacity.",
                checked.decimal(),
                Unit::Percent.display(100.0 * checked.0 as f64 / drive.0 as f64),
                drive.decimal()
            ),
            Self::Intact { checked, .. } => {
                format!("All {} that were written came back intact.", checked.decimal())
            }
            Self::FakeCapacity { checked, good } => {
                format!(
                    "The capacity appears to be fake: of {} written, only {} came back from its own address.",
                    checked.decimal(),
                    good.decimal()
                )
            }
            Self::Errors { at } => {
                format!("A request failed at {}. Do not trust this drive with data.", at.decimal())
            }
            Self::Corrupt { checked, bad } => {
                format!(
                    "Of {} checked, {bad} came back wrong. Do not trust this drive with data.",
                    checked.decimal()
                )
            }
        }
    }
}

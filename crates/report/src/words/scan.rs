//! Of a scan.

use ssdlab_analysis::findings::ScanFact;
use ssdlab_model::units::thousands;

use super::{Words, counted, inconclusive, speed};

impl Words for ScanFact {
    fn words(&self) -> String {
        match self {
            Self::AllRead { files: Some(0), .. } => "There is no file to read.".to_owned(),
            Self::AllRead { bytes, files: Some(files) } => {
                format!("{}, {} in all, could be read without an error.", counted(*files, "file"), bytes.decimal())
            }
            Self::AllRead { bytes, .. } => format!("All {} could be read without an error.", bytes.decimal()),
            Self::Unreadable { bytes, places: 1, first } => {
                format!("{bytes} cannot be read, at byte {}. Copy what you need to another drive now.", thousands(*first))
            }
            Self::Unreadable { bytes, places, first } => format!(
                "{bytes} cannot be read, in {places} places from byte {} on. Copy what you need to another drive now.",
                thousands(*first)
            ),
            Self::DamagedFiles { bytes, count, worst } => format!(
                "{bytes} cannot be read, in {}: {}{worst}. Copy the other files to another drive now.",
                counted(*count, "file"),
                if *count == 1 { "" } else { "most of all in " }
            ),
            Self::Closed { count: 1 } => "One file or folder could not be opened, and was left out.".to_owned(),
            Self::Closed { count } => format!("{} files or folders could not be opened, and were left out.", thousands(*count)),
            Self::Even { usual, is_blank: false } => {
                format!("No region is slow: none reads at under a third of the usual {}.", speed(*usual))
            }
            Self::Even { .. } => {
                "No region is slow, but each holds blank blocks, which a drive answers without reading its flash.".to_owned()
            }
            Self::SlowRegions { bytes, usual, slowest, at } => format!(
                "Regions of {bytes} in all read at under a third of the usual {}. The slowest, at byte {}, reads at {}.",
                speed(*usual),
                thousands(*at),
                speed(*slowest)
            ),
            Self::SlowFiles { usual, slowest, name } => {
                format!("The slowest file, {name}, reads at {}, against the usual {}.", speed(*slowest), speed(*usual))
            }
            Self::OldIsSlow { age, old, new } => format!(
                "Old data has gone slow: files of over {age:.0} days read at {}, and newer ones at {}. Look for new \
                 firmware. Writing the files again makes them fast for a time.",
                speed(*old),
                speed(*new)
            ),
            Self::OldIsFast { age, old, new } => format!(
                "Old data has not gone slow: files of over {age:.0} days read at {}, and newer ones at {}.",
                speed(*old),
                speed(*new)
            ),
            Self::AgeUnclear => {
                inconclusive("Whether old data has gone slow", "it takes three old and three newer files of 1 MiB or more")
            }
        }
    }
}

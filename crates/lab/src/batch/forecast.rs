//! What a batch will cost.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_model::distinct;
use ssdlab_model::result::TargetKind;
use ssdlab_model::text::printable;
use ssdlab_model::units::{Bytes, Nanos};

use crate::shown::serialise_as;
use crate::{Forecast, ToText};

/// What a batch will cost.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BatchForecast {
    /// Of each drive that has work to do.
    pub drives: Vec<Forecast>,
    /// One after another, rather than side by side.
    pub in_turn: bool,
    /// What to tell the user first: the drives of an interrupted batch that cannot go on.
    pub notices: Vec<String>,
}

/// What a review of several drives would cost, as `--dry-run` tells it.
#[derive(Serialize, JsonSchema)]
struct BatchDryRun<'a> {
    /// Always true.
    dry_run: bool,
    estimated_seconds: f64,
    drives: &'a [Forecast],
}

serialise_as!(BatchForecast, BatchDryRun<'static>);

impl BatchForecast {
    /// What will be done and written, in a few sentences for people. Empty if nothing is left to do.
    pub fn summary(&self) -> String {
        let (all, Some(first)) = (&self.drives, self.drives.first()) else { return String::new() };
        let of_drives = all.iter().flat_map(|forecast| forecast.notices.iter().cloned());
        let fallbacks =
            all.iter().filter_map(|forecast| Some(format!("Note: {}.", forecast.fallback.as_ref()?)));
        let mut notices = distinct(of_drives.chain(fallbacks));
        let is_real = |forecast: &&Forecast| {
            !matches!(forecast.target_kind(), TargetKind::Simulated | TargetKind::Null)
        };
        let real = || all.iter().filter(is_real);
        let drives: Vec<_> =
            real().filter_map(|forecast| forecast.header.target.members[0].identity.path.as_ref()).collect();
        if !self.in_turn && drives.iter().collect::<BTreeSet<_>>().len() < drives.len() {
            notices.push(
                "Some targets lie on one drive, so side by side they will slow each other. Use --in-turn."
                    .to_owned(),
            );
        }
        let writes = match real().map(|forecast| forecast.max_bytes_written).max() {
            None => "writes to no real drive".to_owned(),
            Some(0) => "writes nothing".to_owned(),
            Some(bytes) => format!("may write up to {} to each", Bytes(bytes).decimal()),
        };
        let is_simulated = all.iter().any(|forecast| forecast.target_kind() == TargetKind::Simulated);
        let cost = match all.iter().all(Forecast::lasts_until_cut) {
            true => "It writes until the power is cut".to_owned(),
            false => format!(
                "It will take about {}{}, and {writes}",
                self.time(),
                if is_simulated { " of simulated time" } else { "" }
            ),
        };
        let most_cut = all.iter().max_by_key(|own| own.left_out()).unwrap_or(first);
        notices.push(format!(
            "{} on {} {}, {}.\n{cost}.{}",
            first.header.scope("`"),
            all.len(),
            if all.len() == 1 { "drive" } else { "drives" },
            if self.in_turn { "in turn" } else { "side by side" },
            most_cut.cuts(if all.len() > 1 { " for each drive, on the one that loses the most" } else { "" })
        ));
        let wear = |own: &Forecast| Some(format!("{}: {}", own.header.label, own.wear.as_ref()?));
        notices.extend(distinct(all.iter().filter_map(wear)));
        notices.join("\n")
    }

    fn time(&self) -> Nanos {
        let times = self.drives.iter().map(|forecast| forecast.time.as_secs_f64().ceil() as u64);
        Nanos::secs(if self.in_turn { times.sum() } else { times.max().unwrap_or(0) })
    }

    fn document(&self) -> BatchDryRun<'_> {
        BatchDryRun { dry_run: true, estimated_seconds: self.time().as_secs(), drives: &self.drives }
    }
}

impl ToText for BatchForecast {
    fn styled(&self) -> String {
        let mut text = self.summary() + "\n";
        // Drives of one model cost the same, and that is said once.
        for alike in self.drives.chunk_by(|a, b| a.details() == b.details()) {
            text.extend(alike.iter().map(|forecast| format!("\n{}", forecast.header.label)));
            text += &format!("\n{}\n", alike[0].details().trim_end());
        }
        printable(&text)
    }
}

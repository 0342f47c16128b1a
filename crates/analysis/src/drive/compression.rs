//! `compressibility`: whether the controller compresses what it stores.

use ssdlab_model::hardware::Layer;
use ssdlab_model::result::{Measurement, Review, TestRun};
use ssdlab_model::steady::mean;

use super::level::deviation;
use super::{inconclusive, is_file_based, mark, say};
use crate::{MarkShape, Metric, TestAnalysis, Tone, Unit, WarningCode, warnings};

const QUESTION: &str = "Whether the controller compresses";
/// Random data at under this share of the speed is a yes, and at over the second a no.
const SLOWER: f64 = 0.85;
const SAME: f64 = 0.92;
/// Writes this close to the speed of reads are held back by the link, which would hide compression.
const AT_THE_LINK: f64 = 0.88;
/// So many points of a sweep seldom stand in order by chance.
const LEAST_CLIMB: usize = 5;

pub(super) fn analyse(review: &Review, run: &TestRun, out: &mut TestAnalysis) {
    let pass = |id| run.done(id).last().filter(|pass| pass.stats.mb_per_s() > 0.0);
    let (Some(easy), Some(hard)) =
        (pass("sequential_write_compressible"), pass("sequential_write_incompressible"))
    else {
        return;
    };
    let (best, random) = (easy.stats.mb_per_s(), hard.stats.mb_per_s());
    let share = random / best;
    let figures = format!(
        "random data is written at {}, {:.0}% of the {} for compressible data",
        Unit::MbPerS.display(random),
        100.0 * share,
        Unit::MbPerS.display(best)
    );
    if review.header.target.has_layer(Layer::Encryption) {
        return inconclusive(out, QUESTION, "encryption makes all data random before it reaches the drive");
    }
    let sweep = Sweep::of(run);
    let read = pass("sequential_read_compressible").map_or(0.0, |pass| pass.stats.mb_per_s());
    // The first write of the test can meet an empty cache, which no later one does.
    let had_head_start = share < SLOWER
        && !is_file_based(review)
        && sweep.and_then(|sweep| sweep.even_level).is_some_and(|level| is_alike(random / level));
    // Random data costs the host more to make, which would pass for compression.
    if share < SLOWER && warnings::of(hard).warnings.iter().any(|w| w.code == WarningCode::HostLimited) {
        return inconclusive(
            out,
            QUESTION,
            &format!("{figures}, but the host was the limit for random data"),
        );
    }
    // The sweep runs from random to compressible data, the pair the other way round, so a drive that only
    // tires as it is written cannot pass both.
    let compresses = if share < SLOWER && sweep.is_some_and(|sweep| sweep.rises) {
        true
    } else if had_head_start {
        false
    } else if !sweep.map_or(is_alike(share) && share >= SAME, |sweep| sweep.shows_none(share)) {
        return inconclusive(out, QUESTION, &format!("{figures}, which the sweep does not clearly bear out"));
    } else if best.min(random) > AT_THE_LINK * read && is_a_known_link(best.max(random)) {
        return inconclusive(
            out,
            QUESTION,
            &format!("{figures}, but both are at the limit of the interface"),
        );
    } else {
        false
    };
    if compresses && (easy.evidence.filesystem_compresses || easy.evidence.in_memory) {
        return inconclusive(out, QUESTION, &format!("{figures}, but the filesystem may be what compresses"));
    }
    let flag = Metric::flag("compresses", "Compresses data", compresses);
    out.metrics.push([easy, hard].into_iter().fold(flag, Metric::audited));
    let subject = if is_file_based(review) { "The drive, or a layer above it," } else { "The controller" };
    match compresses {
        true => say(out, Tone::Weakness, format!("{subject} compresses: {figures}.")),
        false if had_head_start => {
            out.metrics.retain(|metric| metric.key != "sequential_write_percent_of_max");
            let text = format!(
                "No compression shows: the sweep writes every kind of data at about {}. Only the test's first \
                 write was faster, at {}, as when it meets an empty cache, so there is no \"% of max\" for it. \
                 A longer `rest` gives both writes the same start.",
                Unit::MbPerS.display(random),
                Unit::MbPerS.display(best)
            );
            say(out, Tone::Neutral, text);
        }
        false => say(out, Tone::Neutral, format!("No compression shows: {figures}.")),
    }
    if let Some(chart) = out.charts.iter_mut().find(|chart| chart.id == "sweep") {
        let label = if compresses { "Random data" } else { "No compression" };
        let level = sweep.map_or(random, |sweep| sweep.random);
        chart.marks.push(mark(format!("{label}: {}", Unit::MbPerS.display(level)), MarkShape::AtY(level)));
    }
}

fn is_alike(ratio: f64) -> bool {
    (SLOWER..1.0 / SLOWER).contains(&ratio)
}

/// What SATA at 3 and 6 Gb/s and four lanes of PCIe 3.0, 4.0 and 5.0 carry, in MB/s.
fn is_a_known_link(mb_per_s: f64) -> bool {
    [285.0, 565.0, 3600.0, 7400.0, 14_800.0]
        .iter()
        .any(|limit| (0.85 * limit..=1.02 * limit).contains(&mb_per_s))
}

/// The least compressible third of the sweep against the most.
#[derive(Clone, Copy)]
struct Sweep {
    random: f64,
    share: f64,
    /// By more than the scatter of its points can explain.
    rises: bool,
    /// Its mean, if it is flat and its points lie close together.
    even_level: Option<f64>,
}

impl Sweep {
    /// Random data that happened to be the faster of the pair leaves the answer to the sweep.
    fn shows_none(&self, pair_share: f64) -> bool {
        let best_share = if is_alike(pair_share) { pair_share.max(self.share) } else { self.share };
        !self.rises && pair_share >= SLOWER && best_share >= SAME
    }

    fn of(run: &TestRun) -> Option<Self> {
        let points = run.done("sweep_write").filter_map(|m| Some((*m.tag.at.get("compressible")?, m)));
        let mut points: Vec<(f64, &Measurement)> = points.collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let speeds: Vec<f64> = points.iter().map(|(_, m)| m.stats.mb_per_s()).collect();
        let third = Some(speeds.len().div_ceil(3)).filter(|_| speeds.len() >= 2)?;
        let (low, high) = (&speeds[..third], &speeds[speeds.len() - third..]);
        // A controller may reach the link's limit with data that compresses only a little.
        let random = low[0].min(mean(low));
        let climbs = speeds.len() >= LEAST_CLIMB && speeds.is_sorted();
        let rises = random < SLOWER * mean(high)
            && (climbs || mean(high) - random > 3.0 * deviation(high))
            && low[0] <= speeds.iter().copied().fold(f64::MAX, f64::min) / SLOWER;
        let (share, level) = (mean(low) / mean(high), mean(&speeds));
        let is_even = !rises && share >= SAME && deviation(&speeds) <= level / 10.0;
        Some(Self { random: low[0], share, rises, even_level: is_even.then_some(level) })
    }
}

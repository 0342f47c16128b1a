//! Why a drive passes or does not, and how it differs from its siblings.

use ssdlab_analysis::compare::names;
use ssdlab_analysis::qualify::{
    Judged, Oddity, Omission, Outcome, Qualification, Ruling, Standing, Trouble, Unknown,
};
use ssdlab_analysis::{Tone, WarningCode};
use ssdlab_model::limits::Limit;
use ssdlab_model::text::capitalised;
use ssdlab_model::units::Unit;

use super::{Words, counted, list};
use crate::markup::{isolated, listed};

/// The rest of a long list of drives are only counted.
const MOST_NAMED: usize = 6;

impl Words for Qualification<'_> {
    fn words(&self) -> String {
        let no_limits = (!self.has_limits()).then(|| "No limits were set.".to_owned());
        let sentences = [format!("{}.", tally(self))].into_iter().chain(no_limits).chain(siblings(self));
        sentences.collect::<Vec<_>>().join(" ")
    }
}

/// How many pass, with no full stop.
pub(super) fn tally(qualification: &Qualification) -> String {
    let (all, passed) =
        (qualification.drives.len(), qualification.drives.iter().filter(|drive| drive.has_passed()).count());
    match (qualification.has_limits(), all, passed) {
        (true, 1, 1) => "The drive passes".to_owned(),
        (true, 1, _) => "The drive does not pass".to_owned(),
        (true, ..) if passed == all => format!("All {all} drives pass"),
        (true, _, 0) => format!("None of the {all} drives passes"),
        (true, ..) => format!("{passed} of {all} drives {}", if passed == 1 { "passes" } else { "pass" }),
        (false, ..) => format!("{passed} of {all} drives finished without a fault"),
    }
}

/// The names of the drives of which this holds, and how many they are. `None` if there are none.
pub(super) fn named(
    qualification: &Qualification,
    holds: impl Fn(&Standing) -> bool,
) -> Option<(String, usize)> {
    let drives = names(qualification.drives.iter().map(|drive| &drive.result.review))
        .into_iter()
        .zip(&qualification.drives);
    let names: Vec<String> =
        drives.filter(|(_, drive)| holds(drive)).map(|(name, _)| isolated(name)).collect();
    (!names.is_empty()).then(|| (listed(&names, MOST_NAMED), names.len()))
}

pub(super) fn siblings(qualification: &Qualification) -> Option<String> {
    Some(match named(qualification, |drive| !drive.oddities.is_empty()) {
        _ if qualification.drives.len() == 1 => return None,
        _ if qualification.typical.is_empty() => {
            "To find an odd drive, three of one model must finish a test in the same way.".to_owned()
        }
        None => "None stands out from its siblings.".to_owned(),
        Some((name, 1)) => format!("{name} differs from its siblings."),
        Some((names, count)) => format!("{count} differ from their siblings: {names}."),
    })
}

/// In one word.
pub fn outcome(drive: &Standing) -> (&'static str, Tone) {
    match drive.outcome() {
        Outcome::Done => ("done", Tone::Neutral),
        Outcome::Pass => ("pass", Tone::Strength),
        Outcome::Fail => ("fail", Tone::Weakness),
        Outcome::Unproven => ("unproven", Tone::Inconclusive),
    }
}

/// Whom a sentence on a limit is for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reader {
    /// Knows a figure by its label.
    OfPage,
    /// May want to find it in the file of limits too.
    Engineer,
}

/// Why it does not pass. Limits that have no figure because of a trouble are only counted.
pub fn reasons(drive: &Standing, reader: Reader) -> Vec<String> {
    let is_for_trouble =
        |limit: &&Judged| matches!(limit.ruling, Ruling::Missing(Unknown::Unfinished | Unknown::TestFailed));
    let (lost, others): (Vec<&Judged>, Vec<&Judged>) =
        drive.limits.iter().filter(|limit| limit.ruling != Ruling::Pass).partition(is_for_trouble);
    let lost = (!lost.is_empty())
        .then(|| format!("That leaves {} with no figure.", counted(lost.len() as u64, "limit")));
    drive
        .troubles
        .iter()
        .map(Words::words)
        .chain(lost)
        .chain(others.into_iter().map(|judged| limit(judged, reader)))
        .collect()
}

/// Its firmware, its link and its health, where they are known: the usual reasons for a drive to differ.
pub fn particulars(drive: &Standing) -> [Option<String>; 3] {
    let identity = drive.result.review.header.target.members.first().map(|member| &member.identity);
    let link = identity.and_then(|identity| {
        let slowest =
            identity.links.iter().map(|link| link.speed).min_by(|a, b| a.ceiling().total_cmp(&b.ceiling()));
        let above = slowest.filter(|slowest| slowest.ceiling() < identity.links[0].speed.ceiling());
        Some(identity.link.clone()? + &above.map(|speed| format!(", behind {speed}")).unwrap_or_default())
    });
    let health = drive.result.health().map(|health| {
        let parts = [
            Some(if health.alerts.is_empty() { "no SMART warning" } else { "SMART warns" }.to_owned()),
            health.wear_percent.map(|percent| format!("{percent:.0}% worn")),
            health.power_on_hours.map(|hours| counted(hours, "hour")),
            health.media_errors.filter(|count| *count > 0).map(|count| counted(count, "media error")),
            health.celsius.map(|celsius| format!("{celsius:.0} °C")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    });
    [identity.and_then(|identity| identity.firmware.clone()), link, health]
}

impl Words for Trouble<'_> {
    fn words(&self) -> String {
        match self {
            Self::LostData(finding) => finding.words(),
            Self::Failed { test, cause } => {
                format!("In `{test}`, {}.", cause.to_string().trim_end_matches('.'))
            }
            Self::EarlierMediaError { test, cause } => format!("In an earlier try of `{test}`, {cause}."),
            Self::NothingMeasured => "Every test was skipped, so nothing was measured.".to_owned(),
            Self::Health(warning) => warning.words(),
            Self::Unfinished { tests } => {
                format!(
                    "{} did not finish; `ssdlab resume` goes on.",
                    capitalised(&counted(*tests as u64, "test"))
                )
            }
        }
    }
}

/// Such as `at least 500`: the numbers as the file has them, since the metric's name gives their unit.
impl Words for Limit {
    fn words(&self) -> String {
        match (self.min, self.max, self.equals) {
            (Some(min), Some(max), _) => format!("{min} to {max}"),
            (Some(min), ..) => format!("at least {min}"),
            (_, Some(max), _) => format!("at most {max}"),
            (.., equals) => if equals == Some(true) { "yes" } else { "no" }.to_owned(),
        }
    }
}

/// In the limit's own unit, and with as many digits as it takes to tell the figure from the limit.
pub fn figure(judged: &Judged) -> Option<String> {
    let metric = judged.metric?;
    let Some(value) = metric.as_number() else { return Some(metric.display()) };
    let side = |value: f64| {
        [judged.limit.min, judged.limit.max].map(|bound| bound.and_then(|bound| value.partial_cmp(&bound)))
    };
    let is_count = value == 0.0 || (metric.unit == Unit::Plain && value.fract() == 0.0);
    let least = if is_count { 0 } else { (2.0 - value.abs().max(1e-9).log10().floor()).max(0.0) as usize };
    let mut texts = (least..17).map(|decimals| format!("{value:.decimals$}"));
    texts.find(|text| text.parse().is_ok_and(|shown| side(shown) == side(value))).or(Some(value.to_string()))
}

/// A figure or a limit, followed by the unit of its metric.
pub fn with_unit(text: &str, judged: &Judged) -> String {
    match judged.metric.filter(|metric| metric.as_number().is_some()).map(|metric| metric.unit) {
        None | Some(Unit::Plain) => text.to_owned(),
        Some(unit @ (Unit::Percent | Unit::Ratio)) => format!("{text}{}", unit.symbol()),
        Some(unit) => format!("{text} {}", unit.symbol()),
    }
}

impl Words for Judged<'_> {
    fn words(&self) -> String {
        limit(self, Reader::Engineer)
    }
}

pub fn limit(judged: &Judged, reader: Reader) -> String {
    let name = &judged.limit.metric;
    let [wanted, value] =
        [judged.limit.words(), figure(judged).unwrap_or_default()].map(|text| with_unit(&text, judged));
    let it = match (judged.metric, reader) {
        (Some(metric), Reader::OfPage) => metric.label.clone(),
        (Some(metric), Reader::Engineer) => format!("{} (`{name}`)", metric.label),
        (None, _) => format!("`{name}`"),
    };
    let why = match &judged.ruling {
        Ruling::Pass => return format!("{it} is {value}, and needs to be {wanted}."),
        Ruling::Fail => return format!("{it} is {value}, but must be {wanted}."),
        Ruling::Missing(why) => why,
    };
    match why {
        Unknown::NoSuchMetric { nearest: None } => format!("The result has no `{name}`."),
        Unknown::NoSuchMetric { nearest: Some(nearest) } => {
            format!("The result has no `{name}`; the nearest name is `{nearest}`.")
        }
        Unknown::Unfinished => format!("`{name}` has no figure, as its test did not finish."),
        Unknown::TestFailed => format!("`{name}` has no figure, as its test failed."),
        Unknown::Skipped(reason) => format!("`{name}` has no figure, as its test was skipped: {reason}."),
        Unknown::Distrusted(codes) => format!(
            "{it} is {value} and must be {wanted}, but that figure does not count: the audit warns of {}.",
            warned(codes)
        ),
        Unknown::TooFewCuts => format!("{it} is {value} so far, and must be {wanted}."),
        Unknown::IsANumber => {
            format!("`{name}` is a number, so its limit needs `min` or `max`, not `equals`.")
        }
    }
}

fn warned(codes: &[WarningCode]) -> String {
    list(codes.iter().map(|code| format!("`{}`", code.name())).collect())
}

impl Words for Oddity<'_> {
    fn words(&self) -> String {
        let ratio = self.value / self.median;
        let gap = match ratio {
            _ if !ratio.is_finite() => "against".to_owned(),
            2.0.. => Unit::Ratio.display(ratio),
            1.0.. => format!("{:.0}% above", 100.0 * (ratio - 1.0)),
            _ => format!("{:.0}% below", (100.0 * (1.0 - ratio)).min(if ratio > 0.0 { 99.0 } else { 100.0 })),
        };
        let doubts = match &self.metric.codes()[..] {
            [] => String::new(),
            codes => format!(" The audit warns of {}.", warned(codes)),
        };
        format!(
            "{} ({}) is {}, {gap} the median of {} drives, {}.{doubts}",
            self.metric.label,
            self.test.heading(),
            self.metric.display(),
            self.siblings,
            self.metric.unit.display(self.median)
        )
    }
}

impl Words for Omission {
    fn words(&self) -> String {
        match self {
            Self::NotInAll => "not every drive has it".to_owned(),
            Self::MeasuredDifferently => "the drives were not measured alike".to_owned(),
            Self::Distrusted(codes) => format!("the audit warns of {}", warned(codes)),
            Self::NoDirection => "the drives do not show which way is better".to_owned(),
        }
    }
}

/// What the drives of its family are called.
pub fn model(drive: &Standing) -> String {
    let identity = drive.result.review.header.target.members.first().map(|member| &member.identity);
    let size = identity.and_then(|identity| identity.capacity).map(|size| format!(", {}", size.decimal()));
    let model =
        identity.and_then(|identity| identity.model.as_deref()).unwrap_or("Drives with no model name");
    format!("{model}{}", size.unwrap_or_default())
}

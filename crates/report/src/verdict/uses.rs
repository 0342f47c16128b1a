//! The jobs that a drive suits and those that it does not. Between the two limits of a job, nothing is said.
//!
//! The limits are ssdlab's own rules of thumb, so each claim gives its figure and the reader may disagree.

use ssdlab_analysis::findings::{CacheFact, ConsistencyFact, Fact};
use ssdlab_analysis::{Tone, Unit, WarningCode};

use super::speed::lone_read;
use super::{Claim, Figure, Subject};

/// A figure at least as good as the first suits the job, and one as bad as the second does not.
struct Limits(f64, f64);

/// Flash answers a small read in 50 to 150 µs, a memory card in about 1 ms, and a hard disk in 10 ms.
const EVERYDAY_READ_US: Limits = Limits(250.0, 1000.0);
/// The upper is the video class VPG-400 of memory cards. Below the lower, a desktop hard disk is as fast.
const LONG_WRITE_MB_PER_S: Limits = Limits(400.0, 150.0);
/// The upper is about the least at which datacentre drives are rated.
const SERVER_WRITE_IOPS: Limits = Limits(20_000.0, 5_000.0);
/// A laptop idles at about 5 W in all, of which these are 2% and 20%.
const LAPTOP_IDLE_WATTS: Limits = Limits(0.1, 1.0);

impl Limits {
    fn judge(&self, value: f64) -> Option<Tone> {
        let (good, bad, value) =
            if self.0 > self.1 { (self.0, self.1, value) } else { (-self.0, -self.1, -value) };
        match () {
            () if value >= good => Some(Tone::Strength),
            () if value <= bad => Some(Tone::Weakness),
            () => None,
        }
    }
}

pub(super) fn judge(subject: Subject) -> Vec<Claim> {
    let mut warnings = subject.result().tests.iter().flat_map(|test| &test.warnings);
    if warnings.any(|warning| warning.code() == WarningCode::DriveHealth) {
        return Vec::new();
    }
    let claims = [everyday, long_writes, servers, laptops].into_iter().filter_map(|job| job(subject));
    claims.filter(|claim| claim.tone != Tone::Neutral).collect()
}

/// A figure with a warning decides nothing.
fn claim(job: &'static str, tone: Tone, text: String, figure: Figure) -> Option<Claim> {
    figure.metric.warnings.is_empty().then(|| Claim::new(job, tone, text).resting_on(figure))
}

fn everyday(subject: Subject) -> Option<Claim> {
    let (micros, figure) = lone_read(subject)?;
    let text = format!("Programs wait {} for a small read.", Unit::Microseconds.display(micros));
    claim("Everyday use and games", EVERYDAY_READ_US.judge(micros)?, text, figure)
}

fn long_writes(subject: Subject) -> Option<Claim> {
    let (found, is_all_seen) = subject.findings().find_map(|found| match found.finding.fact {
        Fact::Cache(CacheFact::Ends { is_file_based, stopped_at, .. }) => {
            Some((found, !is_file_based && stopped_at.is_none()))
        }
        Fact::Cache(CacheFact::None { .. }) => Some((found, true)),
        _ => None,
    })?;
    let levels = ["typical_mb_per_s", "sustained_mb_per_s"]
        .into_iter()
        .filter_map(|key| Figure::of(found.across, found.entry, key));
    let figure = levels.min_by(|a, b| a.value.total_cmp(&b.value))?;
    let stalls =
        subject.findings().any(|found| matches!(found.finding.fact, Fact::Cache(CacheFact::Stalls { .. })));
    let tone = LONG_WRITE_MB_PER_S.judge(figure.value).filter(|tone| *tone == Tone::Weakness || !stalls)?;
    let extent =
        if is_all_seen { "With no cache to help" } else { "Past its cache, as far as it was written" };
    claim(
        "Long writes such as video and backups",
        tone,
        format!("{extent}, it writes at {}.", figure.metric.display()),
        figure,
    )
}

fn servers(subject: Subject) -> Option<Claim> {
    const JOB: &str = "Servers that write all day";
    let is_steady =
        |fact: &Fact| matches!(fact, Fact::Consistency(ConsistencyFact::Ends { is_steady: true, .. }));
    let steady = subject.findings().find(|found| is_steady(&found.finding.fact))?;
    let figure = Figure::of(steady.across, steady.entry, "steady_iops")?;
    let review = &subject.result().review;
    let planned = review.header.plan.tests.iter().find(|test| test.name == steady.entry.test.name)?;
    // The limits are for the usual test. A file leaves the drive's free space to help, so it proves no fitness.
    let is_usual =
        planned.params.get("bs").is_some_and(|bs| bs.parse() == Ok(ssdlab_model::units::Bytes::kib(4)));
    let stalls = steady
        .entry
        .test
        .findings
        .iter()
        .any(|finding| matches!(finding.fact, Fact::Consistency(ConsistencyFact::Stalls { .. })));
    let (tone, manner) = match (stalls, steady.finding.tone()) {
        (true, _) => (Tone::Weakness, ", with stalls"),
        (_, Tone::Weakness) => (Tone::Weakness, ", erratically"),
        _ => (SERVER_WRITE_IOPS.judge(figure.value).filter(|_| is_usual)?, ""),
    };
    let rest = if tone == Tone::Strength {
        " Its endurance and its safety in a power cut were not tested."
    } else {
        ""
    };
    let text = format!("Full and worn in, it writes at {}{manner}.{rest}", figure.metric.display());
    claim(JOB, tone, text, figure).filter(|_| !review.header.target.kind.is_file_based())
}

fn laptops(subject: Subject) -> Option<Claim> {
    let is_idle = |fact: &Fact| matches!(fact, Fact::Power(power) if !power.may_not_be_idle());
    let found = subject.findings().find(|found| is_idle(&found.finding.fact))?;
    let figure = Figure::of(found.across, found.entry, "idle_watts")?;
    // A laptop has no room for the heatsink that a drive which throttles needs.
    let tone = LAPTOP_IDLE_WATTS
        .judge(figure.value)
        .filter(|tone| *tone == Tone::Weakness || !throttles(subject))?;
    claim("Laptops", tone, format!("It idles at {}.", figure.metric.display()), figure)
}

fn throttles(subject: Subject) -> bool {
    subject.findings().any(|found| found.finding.id() == "throttling")
}

/// One sentence for them all.
pub(super) fn sum_up(subject: Subject, uses: &[Claim]) -> Option<Claim> {
    let jobs = |tone: Tone| {
        let names: Vec<String> =
            uses.iter().filter(|claim| claim.tone == tone).map(|claim| claim.topic.to_lowercase()).collect();
        // The names have an "and" of their own, so the last one gets a comma.
        let (last, first) = names.split_last()?;
        Some(if first.is_empty() { last.clone() } else { format!("{}, and {last}", first.join(", ")) })
    };
    let cooling = if throttles(subject) { ", but needs a heatsink or airflow to hold its speed" } else { "" };
    let text = match (jobs(Tone::Strength).map(|suits| suits + cooling), jobs(Tone::Weakness)) {
        (Some(suits), Some(not)) => format!("It suits {suits}. It is a poor choice for {not}."),
        (Some(suits), None) => format!("It suits {suits}."),
        (None, not) => format!("It is a poor choice for {}.", not?),
    };
    let flags = uses.iter().flat_map(|claim| claim.flags.clone());
    Some(Claim::new("Whom it suits", Tone::Neutral, text).flagged(flags).linked("uses", "Whom it suits"))
}

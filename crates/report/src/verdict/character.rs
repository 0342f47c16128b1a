//! What the long tests found: the cache, steadiness, heat, power, and whatever else speaks for or against the drive.

use ssdlab_analysis::Tone;
use ssdlab_analysis::findings::{CacheFact, ConsistencyFact, Fact};
use ssdlab_model::result::Origin;

use super::{Claim, Figure, Subject};
use crate::markup::listed;

const CACHE: &str = "After the cache";
const STEADINESS: &str = "Steadiness";
const HEAT: &str = "Heat";
const POWER: &str = "Power";
/// The answer of a test that was run to get it, which leads the verdict.
pub(super) const FITNESS: &str = "Fitness";
/// Such a finding is given only if it is a strength or a weakness.
pub(crate) const OTHER: &str = "Also";

/// How many figures stand for a result of which nothing else can be said.
const PLAIN_FIGURES: usize = 6;

fn topic(fact: &Fact) -> &'static str {
    match fact {
        Fact::Cache(CacheFact::Throttles { .. })
        | Fact::Consistency(ConsistencyFact::Throttles(_))
        | Fact::Heat(_) => HEAT,
        Fact::Cache(
            CacheFact::Ends { .. }
            | CacheFact::None { .. }
            | CacheFact::NotReached { .. }
            | CacheFact::Unclear(_),
        ) => CACHE,
        Fact::Cache(CacheFact::Stalls { .. })
        | Fact::Consistency(
            ConsistencyFact::Ends { .. }
            | ConsistencyFact::NothingCompleted(_)
            | ConsistencyFact::Stalls { .. },
        ) => STEADINESS,
        Fact::Power(_) => POWER,
        Fact::Fitness(_) => FITNESS,
        _ => OTHER,
    }
}

pub(super) fn describe(subject: Subject) -> Vec<Claim> {
    let mut claims: Vec<Claim> =
        subject.findings().map(|found| found.claim(topic(&found.finding.fact))).collect();
    claims.retain(|claim| claim.topic != OTHER || matches!(claim.tone, Tone::Strength | Tone::Weakness));

    let order = |claim: &Claim| {
        [CACHE, STEADINESS, HEAT, POWER, OTHER].iter().position(|topic| *topic == claim.topic)
    };
    claims.sort_by_key(|claim| (order(claim), claim.topic == OTHER && claim.tone == Tone::Strength));
    claims
}

/// For a review with no finding on heat.
pub(super) fn temperature(subject: Subject) -> Option<Claim> {
    let hottest = subject.figures("peak_celsius").max_by(|a, b| a.value.total_cmp(&b.value))?;
    let text = format!("It reached {} in these tests.", hottest.metric.display());
    let is_said = subject.findings().any(|found| topic(&found.finding.fact) == HEAT);
    (!is_said).then(|| Claim::new(HEAT, Tone::Neutral, text).resting_on(hottest))
}

/// For tests of the user's own, or another tool's: their findings, or else their main figures.
pub(super) fn plain_figures(subject: Subject) -> Vec<Claim> {
    let findings: Vec<Claim> = subject.findings().map(|found| found.claim("Findings")).collect();
    if !findings.is_empty() {
        return findings;
    }
    let of_test = subject.tests().filter_map(|(across, entry)| {
        let figures: Vec<Figure> =
            across.key_metrics().iter().filter_map(|metric| Figure::of(across, entry, &metric.key)).collect();
        let each: Vec<String> = figures
            .iter()
            .map(|figure| format!("{} {}", figure.metric.label, figure.metric.display()))
            .collect();
        let claim = Claim::new("Figures", Tone::Neutral, format!("{}: {}.", across.title(), each.join("; ")));
        (!figures.is_empty()).then(|| figures.into_iter().fold(claim, Claim::resting_on))
    });
    of_test.take(PLAIN_FIGURES).collect()
}

/// A short review flatters a drive, so it says what it leaves open.
pub(super) fn untested(subject: Subject) -> Option<Claim> {
    // Another tool's job or result was not meant as a review.
    let header = &subject.result().review.header;
    let is_a_job = header
        .plan
        .tests
        .iter()
        .all(|test| test.presentation.asks_for(ssdlab_model::plan::Analysis::Imported));
    // Nor was a scan, and a drive that is losing data must not be sent to tests that write.
    let is_a_scan =
        header.plan.tests.iter().all(|test| test.presentation.asks_for(ssdlab_model::plan::Analysis::Scan));
    if is_a_job || is_a_scan || matches!(header.origin, Origin::Imported { .. }) {
        return None;
    }
    type Answers = fn(&Fact) -> bool;
    let questions: [(Answers, &str, &str); 3] = [
        (|fact| matches!(fact, Fact::Cache(_)), "how fast it writes once its cache is full", "`write-cache`"),
        (|fact| matches!(fact, Fact::Consistency(_)), "how steady it stays", "`consistency`"),
        (|fact| topic(fact) == HEAT, "whether it throttles", "`heat-soak`"),
    ];
    let open = questions
        .iter()
        .filter(|(answers, ..)| !subject.findings().any(|found| answers(&found.finding.fact)));
    let (open, tests): (Vec<&str>, Vec<&str>) = open.map(|(_, question, test)| (*question, *test)).unzip();
    let (last, first) = open.split_last()?;
    let (open, remedy) = match first {
        [] => ((*last).to_owned(), format!("The test {} does", tests[0])),
        first => (format!("{} or {last}", first.join(", ")), format!("The tests {} do", listed(&tests, 3))),
    };
    Some(Claim::new("Not tested", Tone::Inconclusive, format!("This review does not show {open}. {remedy}.")))
}

//! What a result's figures mean: the one place in which a drive is called good or bad.
//!
//! [`assess`] sees one result alone, so that nothing it says can depend on the rivals in a report. [`rivals`] and
//! [`rating`] add what needs other results or a maker's figures. `ssdlab_report::words` makes the sentences.

pub mod check;
mod evidence;
mod findings;
pub mod glance;
pub mod history;
pub mod normal;
pub mod qualify;
mod quantity;
pub mod rating;
pub mod rivals;
mod speed;
#[cfg(test)]
mod tests;
mod thresholds;
mod uses;

pub use evidence::{Evidence, Trust};
pub use findings::Topic;
pub(crate) use findings::tone_of;
pub use quantity::{Quantity, Reading};
pub use speed::{Caveat, box_figures};
pub use thresholds::{Class, Grounds, Need, Use, limits, thresholds};
pub use uses::{Grade, Obstacle, Suitability, WeighedNeed};

use ssdlab_model::plan::Analysis;
use ssdlab_model::result::{Activity, Origin, Status, TargetKind};

use self::qualify::{Judged, Ruling, judge_limits};
use crate::{Analysed, Finding, TestAnalysis, Tone};

/// So many tests' figures stand for a result of which nothing else can be said.
const MOST_PLAIN_TESTS: usize = 6;

#[derive(Debug)]
pub struct Assessment<'a> {
    /// In the order in which they are best told.
    pub claims: Vec<Claim<'a>>,
    /// One for each use in `thresholds.toml`.
    pub uses: Vec<Suitability<'a>>,
}

#[derive(Debug, Clone)]
pub struct Claim<'a> {
    pub statement: Statement<'a>,
    pub tone: Tone,
    pub evidence: Vec<Evidence<'a>>,
    /// What would have to be measured to say more.
    pub lacks: Vec<Quantity>,
}

#[derive(Debug, Clone)]
pub enum Statement<'a> {
    /// The drive did not give back what was written, which outweighs all else.
    LostData(&'a Finding),
    /// One of a check's.
    Answer(&'a check::Answer),
    /// One of the user's own limits.
    Limit(Judged<'a>),
    /// Two imported runs, by their labels, did the same work at different speeds.
    NotOneDrive {
        earlier: &'a str,
        later: &'a str,
    },
    /// The figures are not those of a physical drive.
    NoDrive(ssdlab_model::intermediary::Intermediary),
    Sequential {
        readings: Vec<Reading<'a>>,
        caveat: Option<Caveat>,
    },
    SmallRequests(Vec<Reading<'a>>),
    Normal(normal::Expectation),
    Finding {
        test: &'a TestAnalysis,
        finding: &'a Finding,
        topic: Topic,
    },
    /// The evidence is the highest, of a drive with no finding on heat.
    Temperature,
    /// The evidence is the test's main figures.
    Figures(&'a TestAnalysis),
    /// What is left open is what the claim lacks.
    Untested,
    /// Each rating belongs to the evidence in the same place.
    Rating {
        outcome: rating::Outcome,
        ratings: Vec<&'a ssdlab_model::rating::Rated>,
    },
    Place(rivals::Place<'a>),
    /// How long one recorded program keeps the drive busy, beside its rivals.
    BusyBeside(rivals::Place<'a>),
    Overall(rivals::Overall),
}

impl<'a> Claim<'a> {
    fn new(statement: Statement<'a>, tone: Tone, evidence: impl IntoIterator<Item = Evidence<'a>>) -> Self {
        Self { statement, tone, evidence: evidence.into_iter().collect(), lacks: Vec::new() }
    }

    /// Only a finding has one.
    pub fn topic(&self) -> Option<Topic> {
        if let Statement::Finding { topic, .. } = self.statement { Some(topic) } else { None }
    }

    /// Programs read it, so it never changes.
    pub fn id(&self) -> &'static str {
        match &self.statement {
            Statement::Finding { topic: Topic::Cache, .. } => "after-cache",
            Statement::LostData(finding) | Statement::Finding { finding, .. } => finding.id(),
            Statement::Answer(answer) => answer.question,
            Statement::Limit(_) => "limit",
            Statement::NotOneDrive { .. } => "not-one-drive",
            Statement::NoDrive(_) => "no-drive",
            Statement::Sequential { .. } => "sequential-speed",
            Statement::SmallRequests(_) => "small-requests",
            Statement::Normal(_) => "normal-speed",
            Statement::Temperature => "temperature",
            Statement::Figures(_) => "figures",
            Statement::Untested => "not-tested",
            Statement::Rating { .. } => "rating",
            Statement::Place(_) => "place",
            Statement::BusyBeside(_) => "app-times-of-rivals",
            Statement::Overall(_) => "rivals",
        }
    }
}

pub fn assess(result: &Analysed) -> Assessment<'_> {
    let disagreement = disagreement(result);
    let uses = uses::weigh(result, Obstacle::of(result, disagreement.is_some()));
    let mut claims = match (&result.check, result.data_loss(), disagreement) {
        (Some(check), ..) => check.answers.iter().map(|answer| of_answer(result, answer)).collect(),
        (_, Some(loss), _) => vec![Claim::new(Statement::LostData(loss), Tone::Weakness, [])],
        (.., Some(statement)) => vec![Claim::new(statement, Tone::Inconclusive, [])],
        _ if result.review.header.target.kind == TargetKind::Null => Vec::new(),
        _ => of_review(result),
    };
    claims.extend(judge_limits(result).map(|limit| of_limit(result, limit)));
    Assessment { claims, uses }
}

fn of_review(result: &Analysed) -> Vec<Claim<'_>> {
    let mut claims = speed::claims(result);
    let (told, untold): (Vec<Claim>, Vec<Claim>) = findings::claims(result).into_iter().partition(|claim| {
        claim.topic() != Some(Topic::Other) || matches!(claim.tone, Tone::Strength | Tone::Weakness)
    });
    claims.extend(told);
    // A test of the user's own may give nothing that is known here, and then its own findings or figures are told.
    if claims.is_empty() {
        claims = untold;
    }
    if claims.is_empty() {
        let figures = |test| {
            let evidence = Evidence::of_key_metrics(test);
            (!evidence.is_empty()).then(|| Claim::new(Statement::Figures(test), Tone::Neutral, evidence))
        };
        claims.extend(result.finished().filter_map(figures).take(MOST_PLAIN_TESTS));
    }
    if claims.is_empty() {
        return claims;
    }
    let is_told = |wanted: Topic| claims.iter().any(|claim| claim.topic() == Some(wanted));
    let hottest = Quantity::Temperature.read(result).filter(|_| !is_told(Topic::Heat));
    let open = [
        (Topic::Cache, Quantity::AfterCache),
        (Topic::Steadiness, Quantity::SteadyWrite),
        (Topic::Heat, Quantity::Throttles),
    ];
    // A short review flatters a drive, so it says what it leaves open.
    let lacks: Vec<Quantity> =
        open.into_iter().filter(|(topic, _)| !is_told(*topic)).map(|(_, quantity)| quantity).collect();
    claims
        .extend(hottest.map(|hottest| Claim::new(Statement::Temperature, Tone::Neutral, [hottest.evidence])));
    if is_meant_as_review(result) && !lacks.is_empty() {
        claims.push(Claim { lacks, ..Claim::new(Statement::Untested, Tone::Inconclusive, []) });
    }
    claims
}

/// Another tool's job or result is no review, and whoever asks about one program has not asked what else the drive is
/// like. Nor is a scan, and a drive that is losing data must not be sent to tests that write.
pub fn is_meant_as_review(result: &Analysed) -> bool {
    let header = &result.review.header;
    let is_all = |analysis| header.plan.tests.iter().all(|test| test.presentation.asks_for(analysis));
    let others = [
        Analysis::Imported,
        Analysis::Scan,
        Analysis::Etcd,
        Analysis::CephJournal,
        Analysis::Postgres,
        Analysis::PowerCut,
        Analysis::Yabs,
        Analysis::Ai,
    ];
    !matches!(header.origin, Origin::Imported { .. }) && !others.into_iter().any(is_all)
}

fn of_answer<'a>(result: &'a Analysed, answer: &'a check::Answer) -> Claim<'a> {
    let tone = match answer.verdict() {
        check::Verdict::Pass => Tone::Strength,
        check::Verdict::Fail => Tone::Weakness,
        check::Verdict::Doubt | check::Verdict::NotChecked => Tone::Inconclusive,
    };
    let is_cited = |evidence: &Evidence| {
        answer
            .metrics
            .iter()
            .any(|(key, value)| *key == evidence.metric.key && Some(*value) == evidence.metric.as_number())
    };
    Claim::new(Statement::Answer(answer), tone, Evidence::all(result).filter(is_cited))
}

fn of_limit<'a>(result: &'a Analysed, limit: Judged<'a>) -> Claim<'a> {
    let tone = match limit.ruling {
        Ruling::Pass => Tone::Strength,
        Ruling::Fail => Tone::Weakness,
        Ruling::Missing(_) => Tone::Inconclusive,
    };
    let evidence =
        Evidence::all(result).find(|own| limit.metric.is_some_and(|judged| std::ptr::eq(judged, own.metric)));
    Claim::new(Statement::Limit(limit), tone, evidence)
}

/// Another tool's results need not all be of one drive in one state, and a verdict must not mix two.
fn disagreement(result: &Analysed) -> Option<Statement<'_>> {
    let runs = result.review.runs.iter().filter(|run| run.status == Status::Done);
    let imported: Vec<_> = runs
        .flat_map(|run| run.measurements.iter().map(move |measurement| (run, measurement)))
        .filter_map(|(run, measurement)| match &measurement.activity {
            Activity::Imported { workload: Some(workload), .. } => {
                Some((measurement.tag.label.as_str(), workload, result.tests.get(run.test)?))
            }
            _ => None,
        })
        .collect();
    let differ = |one: &TestAnalysis, other: &TestAnalysis| {
        one.metrics.iter().filter(|metric| metric.better == crate::Better::Higher).any(|rate| {
            let both = rate.as_number().zip(other.metric(&rate.key).and_then(crate::Metric::as_number));
            both.is_some_and(|(own, other)| own.max(other) > *limits().same_drive * own.min(other))
        })
    };
    imported.iter().enumerate().find_map(|(index, (later, workload, test))| {
        let (earlier, ..) =
            imported[..index].iter().find(|other| other.1 == *workload && differ(other.2, test))?;
        Some(Statement::NotOneDrive { earlier, later })
    })
}

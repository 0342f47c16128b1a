//! A whole result: its tests, their metrics and findings, and a check's answers.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_analysis::check::{self, Verdict};
use ssdlab_analysis::compare::Scaling;
use ssdlab_analysis::qualify::Standing;
use ssdlab_analysis::{Analysed, Label, TestAnalysis, Tone, WarningCode};
use ssdlab_model::hardware::{EraseMethod, Health, System};
use ssdlab_model::plan::Judge;
use ssdlab_model::result::{Event, Origin, Review, Status, TestRun};

use super::{ByName, LimitsOutcome, MetricValue, Step, Target, Warning};
use crate::words::check::in_full;
use crate::words::{Words, each};

/// One drive's result, as `review`, `check`, `scan`, `resume`, `import` and `show` print it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ResultDocument {
    /// Only a check has these keys.
    #[serde(flatten)]
    pub check: Option<CheckOutcome>,
    /// The drive's name in reports.
    pub drive: String,
    /// The figures are of a simulated drive.
    pub simulated: bool,
    /// Every test was finished or skipped.
    pub complete: bool,
    pub assessment: super::Assessment,
    /// Each test of the plan, by its name.
    pub tests: ByName<Test>,
    /// The plan's name.
    pub plan: String,
    /// How many times the plan runs each test.
    pub repeats: u32,
    /// What the random offsets and data were made from.
    pub seed: u64,
    /// In seconds since 1970.
    pub started: f64,
    /// How many times it was resumed.
    pub resumes: u32,
    /// The version of ssdlab that made the result.
    pub ssdlab: String,
    /// The user's own remarks.
    pub notes: Vec<String>,
    pub target: Target,
    pub system: System,
    pub health: HealthReadings,
    /// The tool that measured, with its version, if that was not ssdlab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchPlace>,
    /// Only a result with limits has these keys.
    #[serde(flatten)]
    pub limits: Option<LimitsOutcome>,
    /// With `--scaling`: the result of one member of the stripe alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub single: Option<Box<ResultDocument>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
}

/// The health data (SMART) of each member of the target. It is null where it could not be read.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct HealthReadings {
    /// Before the first test.
    pub before: Option<Vec<Option<Health>>>,
    /// After the last test.
    pub after: Option<Vec<Option<Health>>>,
}

/// A drive's place among those that one command reviewed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BatchPlace {
    pub drives: u32,
    /// From 1.
    pub number: u32,
    /// They were tested one after another, rather than side by side.
    pub in_turn: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckOutcome {
    /// Of a check: the worst of its answers that were checked.
    pub verdict: Verdict,
    /// Of a check: that verdict as a sentence.
    pub text: String,
    /// Of a check: the answer to each question, such as `capacity`, `health` and `speed`.
    pub answers: ByName<Answer>,
}

/// The answer to one question of a check.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Answer {
    pub verdict: Verdict,
    pub text: String,
    /// Those of its figures that are known.
    pub metrics: ByName<MetricValue>,
}

/// One test, over all its repeats.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Test {
    #[serde(flatten)]
    pub status: TestStatus,
    /// A metric that could not be determined is absent.
    pub metrics: ByName<MetricValue>,
    /// Each distinct warning of its measurements.
    pub warnings: Vec<Warning>,
    /// The warnings on each metric that has any.
    pub metric_warnings: ByName<Vec<WarningCode>>,
    /// Each metric's value in each repeat, if there were several.
    pub metric_repeats: ByName<Vec<f64>>,
    /// The checks that the audit could not make.
    pub not_checked: Vec<String>,
    pub title: String,
    pub findings: Vec<Finding>,
    pub labels: Vec<Label>,
    /// The drive's state, and what was written or skipped.
    pub notes: Vec<String>,
    /// How the drive was erased.
    pub erase_methods: Vec<EraseMethod>,
    pub rounds: Vec<Rounds>,
    /// Every step, in running order.
    pub measurements: Vec<Step>,
    /// The values of the test's parameters.
    pub params: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
#[non_exhaustive]
pub enum TestStatus {
    Done,
    /// Not begun, or not finished.
    Pending,
    Skipped {
        reason: String,
    },
    Failed {
        reason: String,
    },
}

/// Something that a test's figures show.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// It stays the same from release to release, whereas `text` may change.
    pub id: String,
    pub tone: Tone,
    pub text: String,
    /// The metrics of its test that it rests on.
    pub metrics: Vec<String>,
}

/// The rounds that were run in search of steady state.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Rounds {
    #[schemars(extend("const" = "rounds"))]
    kind: &'static str,
    pub judge: Judge,
    /// The judged figure of each round.
    pub values: Vec<f64>,
    /// SNIA's rule for steady state held at the end.
    pub steady: bool,
}

impl ResultDocument {
    pub fn new(analysed: &Analysed) -> Self {
        let Review { header, runs, resumes, .. } = &analysed.review;
        let test = |(index, test): (usize, &TestAnalysis)| {
            let runs: Vec<&TestRun> = runs.iter().filter(|run| run.test == index).collect();
            (test.name.clone(), Test::new(test, &runs, &header.plan.tests[index].params))
        };
        Self {
            check: analysed.check.as_ref().map(CheckOutcome::new),
            drive: header.label.clone(),
            simulated: analysed.review.is_simulated(),
            assessment: super::Assessment::new(analysed),
            complete: analysed.review.is_complete(),
            tests: analysed.tests.iter().enumerate().map(test).collect(),
            plan: header.plan.name.clone(),
            repeats: header.plan.repeats,
            seed: header.seed,
            started: header.started,
            resumes: *resumes,
            ssdlab: header.ssdlab.clone(),
            notes: header.notes.clone(),
            target: Target::new(&header.target),
            system: header.system.clone(),
            health: HealthReadings {
                before: runs.iter().map(|run| &run.health_before).find(|health| !health.is_empty()).cloned(),
                after: runs.iter().map(|run| &run.health_after).rfind(|health| !health.is_empty()).cloned(),
            },
            imported_from: match &header.origin {
                Origin::Imported { tool } => Some(tool.clone()),
                Origin::Real | Origin::Simulated => None,
            },
            batch: (header.batch).map(|batch| BatchPlace {
                drives: batch.drives,
                number: batch.number,
                in_turn: batch.in_turn,
            }),
            limits: (!header.limits.is_empty()).then(|| LimitsOutcome::new(&Standing::of(analysed))),
            single: None,
            scaling: None,
        }
    }

    /// Of a stripe, beside one of its members alone.
    pub fn with_scaling(stripe: &Analysed, single: &Analysed) -> Self {
        let scaling = Some(Scaling::between(stripe, single));
        Self { single: Some(Box::new(Self::new(single))), scaling, ..Self::new(stripe) }
    }
}

impl CheckOutcome {
    pub fn new(check: &check::Check) -> Self {
        let answer = |answer: &check::Answer| {
            let metrics =
                answer.metrics.iter().map(|(key, value)| (*key, MetricValue::Number(*value))).collect();
            (answer.question, Answer { verdict: answer.verdict(), text: in_full(answer), metrics })
        };
        Self {
            verdict: check.verdict(),
            text: check.words(),
            answers: check.answers.iter().map(answer).collect(),
        }
    }
}

impl Test {
    fn new(test: &TestAnalysis, runs: &[&TestRun], params: &BTreeMap<String, String>) -> Self {
        let (mut erase_methods, mut rounds) = (Vec::new(), Vec::new());
        for event in runs.iter().flat_map(|run| &run.events) {
            match event {
                Event::Erased { methods } => erase_methods.extend(methods),
                Event::Rounds { judge, values, steady } => rounds.push(Rounds {
                    kind: "rounds",
                    judge: judge.clone(),
                    values: values.clone(),
                    steady: *steady,
                }),
                _ => {}
            }
        }
        erase_methods.dedup();
        let finding = |finding: &ssdlab_analysis::Finding| Finding {
            id: finding.id().to_owned(),
            tone: finding.tone(),
            text: finding.words(),
            metrics: finding.metrics.clone(),
        };
        let warned = test.metrics.iter().filter(|metric| !metric.warnings.is_empty());
        let repeated = test.metrics.iter().filter(|metric| metric.repeats.len() > 1);
        let steps =
            runs.iter().flat_map(|run| run.measurements.iter().map(|step| Step::new(step, run.repeat)));
        Self {
            status: match &test.status {
                Status::Done => TestStatus::Done,
                Status::Pending => TestStatus::Pending,
                Status::Skipped(reason) => TestStatus::Skipped { reason: reason.to_string() },
                Status::Failed(reason) => TestStatus::Failed { reason: reason.to_string() },
            },
            metrics: test.metrics.iter().map(|metric| (&metric.key, metric.value.into())).collect(),
            warnings: Warning::each(&test.warnings),
            metric_warnings: warned.map(|metric| (&metric.key, metric.codes())).collect(),
            metric_repeats: repeated.map(|metric| (&metric.key, metric.repeats.clone())).collect(),
            not_checked: each(&test.not_checked),
            title: test.title.clone(),
            findings: test.findings.iter().map(finding).collect(),
            labels: test.labels.clone(),
            notes: each(&test.notes),
            erase_methods,
            rounds,
            measurements: steps.collect(),
            params: params.clone(),
        }
    }
}

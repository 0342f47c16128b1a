//! What a result's figures mean.

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_analysis::judge::{self, Evidence, Grade, Grounds, Quantity, WeighedNeed};
use ssdlab_analysis::{Analysed, Label, Tone, WarningCode};
use ssdlab_model::distinct;

use super::ByName;
use crate::words;

/// What the figures say about the drive. It rests on this result alone.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Assessment {
    pub claims: Vec<Claim>,
    /// At least `everyday`, `games`, `long-writes`, `laptop` and `server`.
    pub uses: ByName<Use>,
}

/// One thing that can be said of the drive.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Claim {
    /// What kind of claim it is, such as `sequential-speed` or `after-cache`. It never changes, but the text may.
    pub id: &'static str,
    pub tone: Tone,
    pub text: String,
    #[serde(flatten)]
    pub support: Support,
}

/// How well the drive suits one use.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Use {
    pub verdict: Grade,
    pub text: String,
    #[serde(flatten)]
    pub support: Support,
    /// All that the use needs. Its verdict is that of the worst: poor, then unknown, then fair.
    pub needs: Vec<Need>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Support {
    /// The metrics that it rests on, each as `TEST.KEY`.
    pub metrics: Vec<String>,
    /// The warnings that those metrics carry.
    pub warnings: Vec<WarningCode>,
    /// The labels of their tests, such as `file-based`.
    pub labels: Vec<&'static str>,
    /// The tests that would tell what is left open.
    pub lacks: Vec<&'static str>,
}

/// One need of a use, with the thresholds that it was held to.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Need {
    pub quantity: Quantity,
    pub verdict: Grade,
    /// It is null if it was not measured.
    pub value: Option<f64>,
    /// Of the value and the thresholds. It is empty for a ratio, and for a yes (1) or a no (0).
    pub unit: &'static str,
    /// A value as good as this meets the need.
    pub good: f64,
    /// A value as bad as this fails it.
    pub poor: f64,
    #[serde(flatten)]
    pub grounds: &'static Grounds,
}

impl Assessment {
    pub fn new(result: &Analysed) -> Self {
        let judge::Assessment { claims, uses } = judge::assess(result);
        let claim = |claim: &judge::Claim| Claim {
            id: claim.id(),
            tone: claim.tone,
            text: words::claims::claim(claim, result, &[]),
            support: Support::new(&claim.evidence, &claim.lacks),
        };
        let need = |&WeighedNeed { need, reading, grade }: &WeighedNeed| Need {
            quantity: need.quantity,
            verdict: grade,
            value: reading.map(|reading| reading.value),
            unit: need.quantity.unit().symbol(),
            good: need.good,
            poor: need.poor,
            grounds: &need.grounds,
        };
        let suitability = |own: &judge::Suitability| {
            let (text, support) =
                (words::uses::suitability(own, result), Support::new(&own.evidence(), &own.lacks()));
            (
                &own.purpose.name,
                Use { verdict: own.grade, text, support, needs: own.needs.iter().map(need).collect() },
            )
        };
        Self { claims: claims.iter().map(claim).collect(), uses: uses.iter().map(suitability).collect() }
    }
}

impl Support {
    fn new(evidence: &[Evidence], lacks: &[Quantity]) -> Self {
        Self {
            metrics: distinct(evidence.iter().map(|own| own.name())),
            warnings: distinct(evidence.iter().flat_map(|own| own.metric.codes())),
            labels: distinct(evidence.iter().flat_map(|own| &own.test.labels).copied().map(Label::name)),
            lacks: distinct(lacks.iter().map(|quantity| quantity.test())),
        }
    }
}

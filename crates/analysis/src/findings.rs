//! What the data says about a drive, as figures. `ssdlab_report::words` makes the sentences.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::TestAnalysis;
pub use crate::drive::facts::*;
pub use crate::fitness::{CephClass, FitnessFact};
pub use crate::monitoring::VerifyFact;
pub use crate::power::PowerFact;
pub use crate::scan::{ByAge, ScanFact, SpeedDoubt};
pub use crate::traces::facts::*;

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub fact: Fact,
    /// The keys of the test's metrics that it rests on.
    pub metrics: Vec<String>,
    /// Where it does not hold in every repeat.
    pub only_in: Option<SomeRuns>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SomeRuns {
    /// From 1.
    pub runs: Vec<u32>,
    pub of: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Strength,
    Weakness,
    Neutral,
    /// Its sentence says "inconclusive" and why.
    Inconclusive,
}

/// Each analysis has a type for what it can find.
pub(crate) trait Identified {
    /// Programs read it, so it never changes.
    fn id(&self) -> &'static str;
}

macro_rules! facts {
    ($($variant:ident($kind:ty),)*) => {
        /// Numbers in a fact are figures, which repeats average; all else in it says what kind of fact it is.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        pub enum Fact {
            $($variant($kind),)*
        }

        $(impl From<$kind> for Fact {
            fn from(fact: $kind) -> Self {
                Self::$variant(fact)
            }
        })*

        impl Fact {
            fn identified(&self) -> &dyn Identified {
                match self {
                    $(Self::$variant(fact) => fact,)*
                }
            }
        }
    };
}

facts! {
    Cache(CacheFact),
    Compression(CompressionFact),
    Consistency(ConsistencyFact),
    Copy(CopyFact),
    Degrade(DegradeFact),
    FillStates(FillStatesFact),
    Fitness(FitnessFact),
    Heat(HeatFact),
    Power(PowerFact),
    Recovery(RecoveryFact),
    RepeatsDiffer(RepeatsDiffer),
    Rounds(RoundsFact),
    Scan(ScanFact),
    Shape(ShapeFact),
    SpareArea(SpareAreaFact),
    Traces(TracesFact),
    Trim(TrimFact),
    TrimStall(TrimStallFact),
    Verify(VerifyFact),
    Wake(WakeFact),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RepeatsDiffer {
    pub repeats: usize,
}

impl Identified for RepeatsDiffer {
    fn id(&self) -> &'static str {
        "repeats-differ"
    }
}

impl Finding {
    pub fn new(fact: impl Into<Fact>) -> Self {
        Self { fact: fact.into(), metrics: Vec::new(), only_in: None }
    }

    pub fn id(&self) -> &'static str {
        self.fact.identified().id()
    }

    pub fn tone(&self) -> Tone {
        match crate::judge::tone_of(&self.fact) {
            // A drive cannot be praised for what it does only some of the time.
            Tone::Strength if self.only_in.is_some() => Tone::Neutral,
            tone => tone,
        }
    }
}

impl TestAnalysis {
    /// Keys of metrics that the test turns out not to have are dropped in the end.
    pub(crate) fn find<K: ToString>(&mut self, fact: impl Into<Fact>, metrics: impl IntoIterator<Item = K>) {
        let metrics = metrics.into_iter().map(|key| key.to_string()).collect();
        self.findings.push(Finding { metrics, ..Finding::new(fact) });
    }
}

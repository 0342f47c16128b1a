//! What the data says about a drive, as figures. `ssdlab_report::words` makes the sentences.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::TestAnalysis;
pub use crate::ai::ModelFact;
pub use crate::drive::facts::*;
pub use crate::fitness::{FitnessClass, FitnessFact};
pub use crate::monitoring::VerifyFact;
pub use crate::power::PowerFact;
pub use crate::power_cut::{PowerCutFact, Sign};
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

macro_rules! facts {
    ($($variant:ident($kind:ty),)*) => {
        /// Each analysis has a type for what it can find.
        ///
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
    };
}

facts! {
    Apps(AppsFact),
    Cache(CacheFact),
    Compression(CompressionFact),
    Consistency(ConsistencyFact),
    Copy(CopyFact),
    Degrade(DegradeFact),
    FillStates(FillStatesFact),
    Fitness(FitnessFact),
    Heat(HeatFact),
    Model(ModelFact),
    Power(PowerFact),
    PowerCut(PowerCutFact),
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

impl Finding {
    pub fn new(fact: impl Into<Fact>) -> Self {
        Self { fact: fact.into(), metrics: Vec::new(), only_in: None }
    }

    /// Programs read it, so it never changes.
    pub fn id(&self) -> &'static str {
        match &self.fact {
            Fact::Apps(AppsFact { is_well_used: false, .. }) => "app-times",
            Fact::Apps(_) => "app-times-well-used",
            Fact::Model(_) => "model-times",
            Fact::Cache(fact) => match fact {
                CacheFact::Unclear(_) => "cache-unclear",
                CacheFact::None { .. } => "no-cache",
                CacheFact::NotReached { .. } => "cache-not-reached",
                CacheFact::Ends { .. } => "cache",
                CacheFact::Stalls { .. } => "stalls",
                CacheFact::Throttles { .. } => "throttling",
                CacheFact::WhenFilled { .. } => "cache-when-filled",
                CacheFact::Back { .. }
                | CacheFact::PartlyBack { .. }
                | CacheFact::SlowToComeBack { .. }
                | CacheFact::RecoveryUnclear => "cache-recovery",
            },
            Fact::Compression(fact) => match fact.answer {
                Compresses::Yes => "compression",
                Compresses::No | Compresses::NoButHeadStart => "no-compression",
                _ => "compression-unclear",
            },
            Fact::Consistency(fact) => match fact {
                ConsistencyFact::Cliff { .. } => "cliff",
                ConsistencyFact::CliffUnclear(_) | ConsistencyFact::NoCliffYet { .. } => "cliff-unclear",
                ConsistencyFact::NoCliff { .. } => "no-cliff",
                ConsistencyFact::Ends { is_steady: true, .. } => "steady",
                ConsistencyFact::Ends { .. } | ConsistencyFact::NothingCompleted(_) => "not-steady",
                ConsistencyFact::Stalls { .. } => "stalls",
                ConsistencyFact::Throttles(_) => "throttling",
            },
            Fact::Copy(CopyFact { source: CopiedFrom::Limiting { .. }, .. }) => "copy-source-limited",
            Fact::Copy(_) => "copy-speed",
            Fact::Degrade(fact) => match fact {
                DegradeFact::Holds { .. } => "no-degradation",
                DegradeFact::Degrades { .. } => "degradation",
                DegradeFact::AfterIdle { rounds: Some(_), .. } => "idle-recovery",
                DegradeFact::AfterIdle { .. } => "no-idle-recovery",
            },
            Fact::FillStates(_) => "speed-when-full",
            Fact::Fitness(fact) => match fact {
                FitnessFact::Etcd { .. } => "etcd",
                FitnessFact::Ceph { .. } => "ceph-journal",
                FitnessFact::Postgres { .. } => "postgres",
                FitnessFact::Unproven { .. } => "fitness-unproven",
                FitnessFact::Yabs { .. } => "yabs",
                FitnessFact::FlushTooFast { .. } => "flush-too-fast",
            },
            Fact::Heat(fact) => match fact.answer {
                Throttles::Yes(_) => "throttling",
                Throttles::No { .. } => "no-throttling",
                _ => "throttling-unclear",
            },
            Fact::Power(_) => "power",
            Fact::PowerCut(fact) if fact.is_loss() => "loses-flushed-data",
            Fact::PowerCut(PowerCutFact { cuts: 0, .. }) => "no-power-cut",
            Fact::PowerCut(_) => "keeps-flushed-data",
            Fact::Recovery(fact) => match fact {
                RecoveryFact::NoBurstAfterIdle => "idle-recovery-unclear",
                RecoveryFact::UsesIdleTime { .. } => "idle-recovery",
                RecoveryFact::IdleRecoversNothing { .. } => "no-idle-recovery",
                RecoveryFact::SequentialBack { .. } => "sequential-recovery",
                RecoveryFact::SequentialNotBack { .. } => "no-sequential-recovery",
            },
            Fact::RepeatsDiffer(_) => "repeats-differ",
            Fact::Rounds(RoundsFact { is_steady: true, .. }) => "steady-rounds",
            Fact::Rounds(_) => "unsteady-rounds",
            Fact::Scan(fact) => match fact {
                ScanFact::AllRead { .. } | ScanFact::FilesRead { .. } => "readable",
                ScanFact::Unreadable { .. } | ScanFact::DamagedFiles { .. } => "unreadable",
                ScanFact::LeftOut { .. } | ScanFact::Closed { .. } => "files-left-out",
                ScanFact::Even { .. } => "even-reads",
                ScanFact::SlowRegions { .. } | ScanFact::SlowFiles { .. } => "slow-reads",
                ScanFact::OldIsSlow(_) => "old-data-slow",
                ScanFact::OldIsFast(_) => "old-data-fast",
                ScanFact::AgeUnclear { .. } => "age-unclear",
            },
            Fact::Shape(fact) => match fact.pattern {
                Pattern::Cycles(_) => "cycle",
                Pattern::ComesBack { .. } => "comeback",
                Pattern::Dips { .. } => "dip",
                Pattern::Phases { .. } => "levels",
            },
            Fact::SpareArea(fact) => match fact {
                SpareAreaFact::OneShare | SpareAreaFact::NotSteady => "spare-area-unclear",
                SpareAreaFact::BuysNothing { .. } => "no-spare-area-gain",
                SpareAreaFact::Buys { .. } => "spare-area-gain",
            },
            Fact::Traces(_) => "trace-speed",
            Fact::Trim(fact) => match fact.answer {
                Restores::Yes => "trim-restores",
                Restores::No => "trim-does-not-restore",
                _ => "trim-unclear",
            },
            Fact::TrimStall(TrimStallFact { delay: Some(_), .. }) => "trim-stall",
            Fact::TrimStall(_) => "no-trim-stall",
            Fact::Verify(fact) => match fact {
                VerifyFact::Intact { .. } => "intact",
                VerifyFact::FakeCapacity { .. } => "fake-capacity",
                VerifyFact::Corrupt { .. } => "corrupt",
                VerifyFact::Errors { .. } => "request-failed",
            },
            Fact::Wake(fact) => match fact {
                WakeFact::Sleeps { .. } => "wake-delay",
                WakeFact::Unclear => "wake-unclear",
                WakeFact::NoDelay { .. } => "no-wake-delay",
            },
        }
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

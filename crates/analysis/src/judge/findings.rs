//! Whether what a test found speaks for the drive or against it.

use super::{Claim, Evidence, Statement, Trust, limits};
use crate::findings::*;
use crate::{Analysed, TestAnalysis};

/// In the order in which they are told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// The answer of a test that was run to get it, such as whether all can be read.
    Answer,
    /// How long real programs keep the drive busy.
    Programs,
    Cache,
    Steadiness,
    Heat,
    Power,
    Flushes,
    /// Of a scan.
    ReadSpeed,
    Other,
}

impl Fact {
    pub(super) fn is_throttling(&self) -> bool {
        matches!(
            self,
            Self::Cache(CacheFact::Throttles { .. })
                | Self::Consistency(ConsistencyFact::Throttles(_))
                | Self::Heat(HeatFact { answer: Throttles::Yes(_), .. })
        )
    }

    fn is_stall(&self) -> bool {
        matches!(
            self,
            Self::Cache(CacheFact::Stalls { .. }) | Self::Consistency(ConsistencyFact::Stalls { .. })
        )
    }
}

fn topic(fact: &Fact) -> Topic {
    use CacheFact as Cache;
    use ScanFact as Scan;
    match fact {
        _ if fact.is_throttling() => Topic::Heat,
        _ if fact.is_stall() => Topic::Steadiness,
        Fact::Heat(_) => Topic::Heat,
        Fact::Cache(
            Cache::Ends { .. } | Cache::None { .. } | Cache::NotReached { .. } | Cache::Unclear(_),
        ) => Topic::Cache,
        Fact::Consistency(ConsistencyFact::Ends { .. } | ConsistencyFact::NothingCompleted(_)) => {
            Topic::Steadiness
        }
        Fact::Power(_) => Topic::Power,
        Fact::Fitness(FitnessFact::FlushTooFast { .. }) => Topic::Flushes,
        Fact::Fitness(_) | Fact::Model(_) | Fact::PowerCut(_) => Topic::Answer,
        Fact::Apps(_) => Topic::Programs,
        Fact::Scan(
            Scan::AllRead { .. } | Scan::FilesRead { .. } | Scan::LeftOut { .. } | Scan::Closed { .. },
        ) => Topic::Answer,
        Fact::Scan(scan) if scan.is_damage() => Topic::Answer,
        Fact::Scan(_) => Topic::ReadSpeed,
        _ => Topic::Other,
    }
}

pub(super) fn claims(result: &Analysed) -> Vec<Claim<'_>> {
    fn claim<'a>(test: &'a TestAnalysis, finding: &'a Finding) -> Claim<'a> {
        let metrics = finding.metrics.iter().filter_map(|key| test.metric(key));
        let evidence: Vec<Evidence> = metrics.map(|metric| Evidence { test, metric }).collect();
        // Nothing is praised that may not be the drive's doing, nor an even end of a run that stalled.
        let is_spoilt = evidence.iter().any(|evidence| Trust::of(evidence.metric).may_flatter)
            || test.findings.iter().any(|other| other.fact.is_stall());
        let tone = Some(finding.tone()).filter(|tone| !(is_spoilt && *tone == Tone::Strength));
        let statement = Statement::Finding { test, finding, topic: topic(&finding.fact) };
        Claim::new(statement, tone.unwrap_or(Tone::Neutral), evidence)
    }
    // Damage that an interrupted scan has found is as real as any.
    let is_told = |test: &TestAnalysis, finding: &Finding| {
        test.is_finished()
            || matches!(&finding.fact, Fact::Scan(scan) if scan.is_damage())
            || matches!(&finding.fact, Fact::PowerCut(_))
    };
    let found = result.tests.iter().flat_map(|test| test.findings.iter().map(move |finding| (test, finding)));
    let mut found: Vec<_> = found.filter(|(test, finding)| is_told(test, finding)).collect();
    found.sort_by_key(|(_, finding)| {
        let topic = topic(&finding.fact);
        (topic, topic == Topic::Other && finding.tone() == Tone::Strength)
    });
    found.into_iter().map(|(test, finding)| claim(test, finding)).collect()
}

pub(crate) fn tone_of(fact: &Fact) -> Tone {
    use Tone::{Inconclusive, Neutral, Strength, Weakness};
    let limits = limits();
    let only_if = |holds: bool, tone: Tone| if holds { tone } else { Neutral };
    let by_share_kept = |share: f64| match share >= *limits.holds_speed {
        true => Strength,
        false => only_if(share < *limits.loses_speed, Weakness),
    };
    match fact {
        _ if fact.is_throttling() || fact.is_stall() => Weakness,
        Fact::Cache(fact) => match fact {
            CacheFact::Unclear(_)
            | CacheFact::NotReached { .. }
            | CacheFact::RecoveryUnclear
            | CacheFact::WhenFilled { cache: FilledCache::Unclear, .. } => Inconclusive,
            CacheFact::Ends { cached, after, typical, is_file_based: false, .. } => {
                only_if(typical.unwrap_or(*after) < cached * *limits.steep_cache_fall, Weakness)
            }
            _ => Neutral,
        },
        Fact::Compression(fact) => match fact.answer {
            Compresses::Yes => Weakness,
            Compresses::No | Compresses::NoButHeadStart => Neutral,
            _ => Inconclusive,
        },
        Fact::Consistency(fact) => match *fact {
            ConsistencyFact::CliffUnclear(_)
            | ConsistencyFact::NoCliffYet { .. }
            | ConsistencyFact::NothingCompleted(_) => Inconclusive,
            ConsistencyFact::Ends { is_steady: true, variation: Some(spread), sample_seconds, .. } => {
                match spread < *limits.even_spread {
                    // Longer samples average the unevenness away.
                    true => only_if(sample_seconds < 1.5, Strength),
                    false => only_if(spread >= *limits.erratic_spread, Weakness),
                }
            }
            _ => Neutral,
        },
        Fact::Degrade(fact) => match *fact {
            DegradeFact::Holds { lowest, .. } => only_if(lowest.is_none(), Strength),
            DegradeFact::Degrades { initial, steady, .. } => {
                only_if(steady < initial * *limits.degrades, Weakness)
            }
            DegradeFact::AfterIdle { initial, recovered, rounds: Some(_) } => {
                only_if(recovered >= initial * *limits.holds_speed, Strength)
            }
            DegradeFact::AfterIdle { initial, recovered, .. } => {
                only_if(recovered < initial * *limits.loses_speed, Weakness)
            }
        },
        Fact::FillStates(fact) => by_share_kept(fact.filled.percent.min(fact.steady.percent) / 100.0),
        Fact::Fitness(fact) => match fact {
            FitnessFact::Etcd { is_fit, .. } => {
                if *is_fit {
                    Strength
                } else {
                    Weakness
                }
            }
            FitnessFact::Ceph { class, .. } | FitnessFact::Postgres { class, .. } => match class {
                FitnessClass::Good => Strength,
                FitnessClass::Marginal => Neutral,
                FitnessClass::Poor => Weakness,
            },
            fact => only_if(
                matches!(
                    fact,
                    FitnessFact::Unproven { .. } | FitnessFact::FlushTooFast { is_relied_on: true, .. }
                ),
                Inconclusive,
            ),
        },
        Fact::Heat(HeatFact { answer: Throttles::No { .. }, .. })
        | Fact::Recovery(RecoveryFact::UsesIdleTime { .. })
        | Fact::Trim(TrimFact { answer: Restores::Yes, .. }) => Strength,
        Fact::Recovery(RecoveryFact::SequentialNotBack { .. })
        | Fact::Trim(TrimFact { answer: Restores::No, .. }) => Weakness,
        Fact::Copy(CopyFact { source: CopiedFrom::Limiting { .. }, .. })
        | Fact::Heat(_)
        | Fact::Recovery(RecoveryFact::NoBurstAfterIdle)
        | Fact::RepeatsDiffer(_)
        | Fact::Rounds(RoundsFact { is_steady: false, .. })
        | Fact::SpareArea(SpareAreaFact::OneShare | SpareAreaFact::NotSteady)
        | Fact::Trim(_)
        | Fact::Wake(WakeFact::Unclear) => Inconclusive,
        Fact::Scan(fact) => match fact {
            ScanFact::AgeUnclear { .. }
            | ScanFact::SlowRegions { doubt: Some(_), .. }
            | ScanFact::SlowFiles { doubt: Some(_), .. } => Inconclusive,
            ScanFact::SlowRegions { .. } | ScanFact::SlowFiles { .. } | ScanFact::OldIsSlow(_) => Weakness,
            fact => only_if(fact.is_damage(), Weakness),
        },
        Fact::TrimStall(fact) => {
            only_if(fact.delay.is_some_and(|delay| delay.added_us >= *limits.freeze_us), Weakness)
        }
        Fact::PowerCut(fact) if fact.is_loss() => Weakness,
        Fact::PowerCut(PowerCutFact { cuts: 0, .. }) => Inconclusive,
        Fact::PowerCut(fact) => only_if(fact.is_convincing(), Strength),
        Fact::Verify(fact) => only_if(fact.is_loss(), Weakness),
        Fact::Wake(WakeFact::Sleeps { awake_us, longest, .. }) => {
            only_if(longest.median_us - awake_us > *limits.long_wake_us, Weakness)
        }
        Fact::Apps(_)
        | Fact::Copy(_)
        | Fact::Model(_)
        | Fact::Power(_)
        | Fact::Recovery(_)
        | Fact::Rounds(_)
        | Fact::Shape(_)
        | Fact::SpareArea(_)
        | Fact::Traces(_)
        | Fact::Wake(_) => Neutral,
    }
}

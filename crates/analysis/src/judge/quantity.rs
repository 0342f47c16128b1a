//! The things that can be asked of a drive, each found by what a figure is and never by its name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_model::request::Op;
use ssdlab_model::result::DriveState;
use ssdlab_model::units::Bytes;

use super::{Evidence, Trust};
use crate::findings::{CacheFact, ConsistencyFact, Fact, HeatFact, Throttles};
use crate::{Analysed, Metric, Requests, Statistic, Unit, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Quantity {
    SequentialRead,
    SequentialWrite,
    /// The time that one random 4 KiB read takes with nothing else queued.
    SmallRead,
    /// Of 4 KiB, with many queued.
    RandomRead,
    /// Of 4 KiB, at the best queue depth.
    RandomWrite,
    /// Small writes that each wait for stable storage, one at a time.
    FlushedWrite,
    AfterCache,
    /// The longest stall of a sequential write past the cache.
    LongWriteStall,
    /// Random 4 KiB writes in steady state, their spread, and the time in which none completed.
    SteadyWrite,
    Spread,
    Stalled,
    IdlePower,
    LoadPower,
    Temperature,
    /// 1 for a yes, and 0 for a no.
    Throttles,
    /// How long the recordings of real programs keep the drive busy.
    SystemStart,
    BrowserStart,
    OfficeWork,
    SoftwareInstall,
    GameLoad,
    GameInstall,
}

/// A quantity, as a result shows it.
#[derive(Debug, Clone, Copy)]
pub struct Reading<'a> {
    pub quantity: Quantity,
    /// In the quantity's unit, which need not be the metric's.
    pub value: f64,
    pub evidence: Evidence<'a>,
    pub trust: Trust,
}

impl Quantity {
    /// The recorded scenario whose busy time it is.
    pub fn scenario(self) -> Option<&'static str> {
        Some(match self {
            Self::SystemStart => "boot",
            Self::BrowserStart => "browser_start",
            Self::OfficeWork => "office",
            Self::SoftwareInstall => "software",
            Self::GameLoad => "game_level",
            Self::GameInstall => "game_install",
            _ => return None,
        })
    }

    /// By what was replayed, whatever the test and the figure are called.
    pub(super) fn is_scenario_of(self, metric: &Metric) -> bool {
        metric.meaning.scenario.as_ref().is_some_and(|own| Some(own.name.as_str()) == self.scenario())
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::SequentialRead | Self::SequentialWrite | Self::AfterCache => Unit::MbPerS,
            Self::RandomRead | Self::RandomWrite | Self::FlushedWrite | Self::SteadyWrite => Unit::Iops,
            Self::SmallRead => Unit::Microseconds,
            Self::LongWriteStall | Self::Stalled => Unit::Seconds,
            Self::SystemStart | Self::BrowserStart | Self::OfficeWork => Unit::Seconds,
            Self::SoftwareInstall | Self::GameLoad | Self::GameInstall => Unit::Seconds,
            Self::IdlePower | Self::LoadPower => Unit::Watts,
            Self::Temperature => Unit::Celsius,
            Self::Spread | Self::Throttles => Unit::Plain,
        }
    }

    /// The built-in test that measures it.
    pub fn test(self) -> &'static str {
        match self {
            Self::SequentialRead | Self::SequentialWrite | Self::RandomRead | Self::RandomWrite => "peak",
            Self::SmallRead => "response-time",
            Self::FlushedWrite => "flush",
            Self::AfterCache | Self::LongWriteStall => "write-cache",
            Self::SteadyWrite | Self::Spread | Self::Stalled => "consistency",
            Self::IdlePower | Self::LoadPower => "power",
            Self::Temperature | Self::Throttles => "heat-soak",
            Self::SystemStart | Self::BrowserStart | Self::OfficeWork => "apps",
            Self::SoftwareInstall | Self::GameLoad | Self::GameInstall => "apps",
        }
    }

    /// Whether a test in a file may do better than the drive would, because the drive's free space helps.
    pub fn needs_whole_drive(self) -> bool {
        matches!(self, Self::SteadyWrite | Self::Spread | Self::Stalled)
    }

    /// Whether a test of it did run, but ended before it could tell.
    pub fn was_cut_short(self, result: &Analysed) -> bool {
        let mut facts = result.finished().flat_map(|test| &test.findings).map(|finding| &finding.fact);
        facts.any(|fact| match fact {
            Fact::Heat(HeatFact { answer: Throttles::StillWarming { .. }, .. }) => {
                matches!(self, Self::Temperature | Self::Throttles)
            }
            Fact::Cache(CacheFact::NotReached { .. }) => {
                matches!(self, Self::AfterCache | Self::LongWriteStall)
            }
            Fact::Consistency(ConsistencyFact::Ends { is_steady: false, .. }) => self.needs_whole_drive(),
            _ => false,
        })
    }

    pub fn read<'a>(self, result: &'a Analysed) -> Option<Reading<'a>> {
        let is_file_based = result.review.header.target.kind.is_file_based();
        let reading = |evidence: Evidence<'a>| {
            let value = self.value_in(evidence)?;
            let of_setting = Trust {
                may_flatter: (is_file_based && self.needs_whole_drive()) || evidence.has_tiny_span(),
                // A filesystem commits its own journal with each flush.
                may_be_held_back: is_file_based && self == Self::FlushedWrite,
            };
            Some(Reading {
                quantity: self,
                value,
                evidence,
                trust: Trust::of(evidence.metric).and(of_setting),
            })
        };
        let mut all: Vec<Reading> = Evidence::all(result).filter_map(reading).collect();
        // Small requests may turn out the fastest, but alone they say nothing of a drive's sequential speed.
        let is_large =
            |reading: &Reading| reading.evidence.metric.meaning.requests.is_some_and(Requests::is_sequential);
        if matches!(self, Self::SequentialRead | Self::SequentialWrite) && !all.iter().any(is_large) {
            return None;
        }
        // A figure that may flatter counts only if there is no other, and one in another unit only after that.
        let rank =
            |reading: &Reading| (reading.trust.may_flatter, reading.evidence.metric.unit != self.unit());
        let first = all.iter().map(rank).min()?;
        all.retain(|reading| rank(reading) == first);
        let values = all.iter().map(|reading| reading.value);
        let wanted = match self {
            // Several tests may time a small read, and the plan puts the plain one before its special cases.
            Self::SmallRead => return all.into_iter().min_by_key(|reading| reading.trust.may_be_held_back),
            // What must be borne for long is as bad as it was ever seen to be.
            Self::AfterCache | Self::SteadyWrite => values.reduce(f64::min)?,
            _ => values.reduce(f64::max)?,
        };
        // Many tests reach the speed of the link. The first of them is the one that set out to.
        all.into_iter().find(|reading| (reading.value - wanted).abs() <= 0.001 * wanted.abs())
    }

    /// `None` unless the figure is one of this quantity.
    fn value_in(self, Evidence { test, metric }: Evidence) -> Option<f64> {
        let (statistic, requests) = (metric.meaning.statistic, metric.meaning.requests);
        let sent = |op: Op, is_wanted: fn(Requests) -> bool| {
            requests.is_some_and(|requests| requests.op == op && !requests.is_flushed && is_wanted(requests))
        };
        let is_speed = matches!(statistic, Statistic::Mean | Statistic::Peak | Statistic::AfterCache);
        let is_aged = metric.meaning.state == DriveState::Steady { percent: 100.0 };
        let writes_at_random =
            sent(Op::Write, |requests| requests.is_small_and_random() && requests.depth > 1);
        let mut facts = test.findings.iter().map(|finding| &finding.fact);
        let is_it = match self {
            Self::SequentialRead => is_speed && sent(Op::Read, |sent| !sent.is_random),
            Self::SequentialWrite => is_speed && sent(Op::Write, |sent| !sent.is_random),
            Self::SmallRead => {
                is_speed && sent(Op::Read, |sent| sent.is_small_and_random() && sent.depth == 1)
            }
            Self::RandomRead => {
                is_speed && sent(Op::Read, |sent| sent.is_small_and_random() && sent.depth > 1)
            }
            Self::RandomWrite => is_speed && sent(Op::Write, Requests::is_small_and_random),
            Self::FlushedWrite => {
                is_speed
                    && requests
                        .is_some_and(|sent| sent.is_flushed && sent.depth == 1 && sent.size <= Bytes::kib(8))
            }
            Self::AfterCache => statistic == Statistic::AfterCache,
            Self::LongWriteStall => {
                let longest = |fact: &Fact| {
                    if let Fact::Cache(CacheFact::Stalls { longest }) = fact { Some(*longest) } else { None }
                };
                return (statistic == Statistic::AfterCache).then(|| facts.find_map(longest).unwrap_or(0.0));
            }
            Self::SteadyWrite => {
                writes_at_random
                    && (statistic == Statistic::FinalLevel || (is_aged && statistic == Statistic::Mean))
            }
            // A drive that stalls or wavers under writes of any size is no server's drive, but only small ones clear it.
            Self::Spread => {
                statistic == Statistic::Spread && requests.is_some_and(|sent| sent.op == Op::Write)
            }
            Self::Stalled => {
                statistic == Statistic::Stalled && requests.is_some_and(|sent| sent.op == Op::Write)
            }
            Self::IdlePower => {
                statistic == Statistic::IdlePower
                    && !facts.any(|fact| matches!(fact, Fact::Power(power) if power.may_not_be_idle()))
            }
            Self::SystemStart
            | Self::BrowserStart
            | Self::OfficeWork
            | Self::SoftwareInstall
            | Self::GameLoad
            | Self::GameInstall => statistic == Statistic::BusyTime && self.is_scenario_of(metric),
            Self::LoadPower => statistic == Statistic::LoadPower,
            Self::Temperature => statistic == Statistic::PeakTemperature,
            // Any test can show that a drive throttles, but only a soak that it does not.
            Self::Throttles => {
                let is_seen = statistic == Statistic::PeakTemperature && facts.any(Fact::is_throttling);
                return match metric.value {
                    Value::Flag(throttles) if statistic == Statistic::Throttles => Some(f64::from(throttles)),
                    _ => is_seen.then_some(1.0),
                };
            }
        };
        is_it.then(|| in_unit(metric, self.unit())).flatten()
    }
}

/// A speed, a rate of requests and, with one request at a time, a mean latency all tell the same.
fn in_unit(metric: &Metric, unit: Unit) -> Option<f64> {
    let value = metric.as_number()?;
    if metric.unit == unit {
        return Some(value);
    }
    let requests = metric.meaning.requests?;
    let megabytes_each = requests.size.0 as f64 / 1e6;
    // The latency of a flushed write leaves out its flush.
    let is_in_turn = requests.depth == 1 && !requests.is_flushed;
    let iops = match metric.unit {
        Unit::Iops => value,
        Unit::MbPerS => value / megabytes_each,
        Unit::Microseconds if is_in_turn => 1e6 / value,
        _ => return None,
    };
    let converted = match unit {
        Unit::Iops => iops,
        Unit::MbPerS => iops * megabytes_each,
        Unit::Microseconds if is_in_turn => 1e6 / iops,
        _ => return None,
    };
    converted.is_finite().then_some(converted)
}

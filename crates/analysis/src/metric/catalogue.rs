//! Every metric that an analysis can give, declared once. A plan declares its own metrics itself.

use std::borrow::Cow;
use std::fmt::{self, Display};

use ssdlab_model::plan::{Analysis, Step, Test};
use ssdlab_model::result::Measurement;

use super::{Better, Metric, Statistic, Unit};
use crate::undeclared;

/// Shown, it is the metric's key.
#[derive(Debug, Clone)]
pub(crate) struct Kind {
    /// `*` stands for a name, a size or a time from the plan or a trace, and `{op}` for one of [`OPERATIONS`].
    key: Cow<'static, str>,
    pub unit: Unit,
    better: Better,
    statistic: Statistic,
    givers: &'static [Giver],
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Giver {
    Analysis(Analysis),
    AnyTest,
    Flushes,
    Verifying,
    Meter,
}

const OPERATIONS: [&str; 5] = ["read", "write", "trim", "flush", "total"];

/// `NAME: key, unit, which way is better, statistic, [the analyses that give it] [other givers];`
macro_rules! declare {
    ($($name:ident: $key:literal, $unit:ident, $better:ident, $statistic:ident, [$($by:ident)*] $([$($or:ident)*])?;)*) => {
        $(pub(crate) const $name: Kind = Kind {
            key: Cow::Borrowed($key),
            unit: Unit::$unit,
            better: Better::$better,
            statistic: Statistic::$statistic,
            givers: &[$(Giver::Analysis(Analysis::$by),)* $($(Giver::$or,)*)?],
        };)*
        const ALL: &[Kind] = &[$($name),*];
    };
}

declare! {
    SPEED: "*_mb_per_s", MbPerS, Higher, Mean, [AsSsd Atto Hdtach Anvil Snia StorageBench FillStates];
    IOPS: "*_iops", Iops, Higher, Mean, [Anvil Snia StorageBench];
    MEAN_LATENCY: "*mean_us", Microseconds, Lower, Mean, [AsSsd Hdtach Anvil Snia StorageBench];
    TAIL_LATENCY: "*p99_us", Microseconds, Lower, Other, [StorageBench FillStates];
    OP_SPEED: "{op}_mb_per_s", MbPerS, Higher, Mean, [Crystal Imported RatedSpeed DirectoryCopy];
    OP_IOPS: "{op}_iops", Iops, Higher, Mean, [Crystal Imported];
    OP_LATENCY: "{op}_*_us", Microseconds, Lower, Mean, [Crystal Imported];
    MEDIAN_SPEED: "{op}_median_mb_per_s", MbPerS, Higher, Other, [Crystal];
    MIXED_SPEED: "{op}_*_mb_per_s", MbPerS, Higher, Mean, [Yabs];
    MIXED_IOPS: "{op}_*_iops", Iops, Higher, Mean, [Yabs];
    SCORE: "*_score", Plain, Higher, Other, [AsSsd];
    DURATION: "*_seconds", Seconds, Lower, Other, [AsSsd StorageBench];

    CACHE_SIZE: "cache_bytes", Bytes, Higher, CacheSize, [WriteCache];
    FILLED_CACHE_SIZE: "filled_cache_bytes", Bytes, Higher, Other, [WriteCache];
    CACHED_SPEED: "cached_mb_per_s", MbPerS, Higher, Peak, [WriteCache];
    SUSTAINED_SPEED: "sustained_mb_per_s", MbPerS, Higher, AfterCache, [WriteCache];
    TYPICAL_SPEED: "typical_mb_per_s", MbPerS, Higher, AfterCache, [WriteCache];
    MEAN_SPEED: "mean_mb_per_s", MbPerS, Higher, Mean, [WriteCache];
    CACHE_RECOVERY: "recovery_seconds", Seconds, Lower, Other, [WriteCache];

    BURST_IOPS: "burst_iops", Iops, Higher, Peak, [Consistency Snia];
    BURST_SPEED: "burst_mb_per_s", MbPerS, Higher, Peak, [Consistency Snia];
    STEADY_IOPS: "steady_iops", Iops, Higher, FinalLevel, [Consistency Snia];
    STEADY_SPEED: "steady_mb_per_s", MbPerS, Higher, FinalLevel, [Consistency Snia];
    FLOOR_IOPS: "floor_iops", Iops, Higher, Other, [Consistency Snia];
    FLOOR_SPEED: "floor_mb_per_s", MbPerS, Higher, Other, [Consistency Snia WriteCache];
    SPREAD: "steady_cv", Plain, Lower, Spread, [Consistency Snia];
    CLIFF: "cliff_seconds", Seconds, Neither, Other, [Consistency Snia];
    SETTLING: "settle_seconds", Seconds, Neither, Other, [Consistency Snia];
    STALLED: "stalled_seconds", Seconds, Lower, Stalled, [Consistency Snia];
    PERIOD: "period_seconds", Seconds, Neither, Other, [Consistency Snia WriteCache HeatSoak];
    SPARE_AREA_IOPS: "steady_iops_*_percent", Iops, Higher, Other, [SpareArea];
    SPARE_AREA_SPREAD: "steady_cv_*_percent", Plain, Lower, Other, [SpareArea];
    ROUNDS: "rounds*", Plain, Neither, Other, [Snia];
    DRIVE_FILLS: "drive_fills", Ratio, Neither, Other, [Snia];
    SEQUENTIAL_RECOVERY: "recovery_seconds", Seconds, Neither, Other, [Snia];

    INITIAL_SPEED: "initial_mb_per_s", MbPerS, Higher, Other, [HeatSoak DegradeRecover];
    FINAL_SPEED: "final_mb_per_s", MbPerS, Higher, Other, [HeatSoak];
    THROTTLES: "throttles", Plain, Neither, Throttles, [HeatSoak];
    THROTTLE_ONSET: "throttle_seconds", Seconds, Neither, Other, [HeatSoak WriteCache];
    PEAK_TEMPERATURE: "peak_celsius", Celsius, Neither, PeakTemperature, [] [AnyTest];
    WRITE_AMPLIFICATION: "write_amplification", Ratio, Neither, Other, [] [AnyTest];
    FLUSH_LATENCY: "flush_*_us", Microseconds, Lower, Mean, [] [Flushes Verifying];
    FIT_FOR_ETCD: "fit", Plain, Neither, Other, [Etcd];
    COMPRESSES: "compresses", Plain, Neither, Other, [Compressibility];
    TRIM_RESTORES: "trim_restores", Plain, Neither, Other, [Trim];
    TRIM_DELAY: "*_added_us", Microseconds, Lower, Other, [TrimStall];
    TRIM_DELAY_TIME: "*_delayed_seconds", Seconds, Lower, Other, [TrimStall];
    AWAKE_LATENCY: "awake_us", Microseconds, Lower, Other, [IdleWake];
    WAKE_LATENCY: "wake_us", Microseconds, Lower, Other, [IdleWake];
    SLEEP_AFTER: "sleep_after_seconds", Seconds, Neither, Other, [IdleWake];

    SUITE_SCORE: "score", Plain, Higher, MeanRate, [Apps];
    KIND_SCORE: "*_score", Plain, Higher, MeanRate, [Apps];
    SCENARIO_TIME: "*_busy_seconds", Seconds, Lower, BusyTime, [Apps];
    WELL_USED_TIME: "*_busy_seconds", Seconds, Lower, Other, [Apps];
    LOAD_MAPPED: "load_mapped_seconds", Seconds, Lower, Other, [Ai];
    LOAD_DIRECT: "load_direct_seconds", Seconds, Lower, Other, [Ai];
    CHECKPOINT: "checkpoint_seconds", Seconds, Lower, Other, [Ai];

    BUSY_TIME: "busy_seconds", Seconds, Lower, Other, [StorageBench Apps];
    SHARE_OF_EMPTY: "*_percent_of_empty", Percent, Higher, Other, [FillStates];
    DEGRADED_SPEED: "steady_mb_per_s", MbPerS, Higher, Other, [DegradeRecover];
    RECOVERED_SPEED: "recovered_mb_per_s", MbPerS, Higher, Other, [DegradeRecover];
    DEGRADED_ACCESS_TIME: "steady_access_seconds", Seconds, Lower, Other, [DegradeRecover];
    DEGRADED_BUSY_TIME: "steady_busy_seconds", Seconds, Lower, Other, [DegradeRecover];
    PASSES: "passes", Plain, Neither, Other, [DegradeRecover];
    PASSES_TO_DEGRADE: "passes_to_degrade", Plain, Neither, Other, [DegradeRecover];
    PASSES_TO_RECOVER: "passes_to_recover", Plain, Lower, Other, [DegradeRecover];
    DEGRADING_BYTES: "degrade_bytes_written", Bytes, Higher, Other, [DegradeRecover];
    DEGRADING_TIME: "degrade_seconds", Seconds, Neither, Other, [DegradeRecover];
    COPY_TIME: "copy_seconds", Seconds, Neither, Other, [DirectoryCopy];
    COPIED: "copied_bytes", Bytes, Neither, Other, [DirectoryCopy];
    SOURCE_LIMITED: "source_limited", Plain, Neither, Other, [DirectoryCopy];

    PROVED: "proved_bytes", Bytes, Neither, Other, [Capacity];
    WRITTEN_TO_PROVE: "bytes_written", Bytes, Neither, Other, [Capacity];
    INTACT: "intact", Plain, Neither, Other, [] [Verifying];
    VERIFIED: "bytes_verified", Bytes, Neither, Other, [] [Verifying];
    BAD_BLOCKS: "*_blocks", Plain, Lower, Other, [] [Verifying];
    COMMITS: "commits_per_second", Iops, Higher, Mean, [Postgres];
    COMMITS_BY_METHOD: "*_commits_per_second", Plain, Higher, Other, [Postgres];
    POWER_CUTS: "*_cuts", Plain, Neither, Other, [PowerCut];
    CHECKED_WRITES: "checked_writes", Plain, Neither, Other, [PowerCut];
    FAULTY_WRITES: "*_writes", Plain, Neither, Other, [PowerCut];
    CORRUPT_BLOCKS: "corrupt_blocks", Plain, Neither, Other, [PowerCut];
    OLDEST_LOSS: "oldest_loss_seconds", Seconds, Neither, Other, [PowerCut];
    USUAL_READ_SPEED: "usual_mb_per_s", MbPerS, Higher, Other, [Scan];
    UNREADABLE: "unreadable_bytes", Bytes, Lower, Other, [Scan];
    SLOW_BYTES: "slow_bytes", Bytes, Lower, Other, [Scan];
    FILES_READ: "files_read", Plain, Neither, Other, [Scan];
    DAMAGED_FILES: "damaged_files", Plain, Lower, Other, [Scan];
    DAMAGED_FOLDERS: "damaged_folders", Plain, Lower, Other, [Scan];

    IDLE_POWER: "idle_watts", Watts, Lower, IdlePower, [Power];
    LOAD_POWER: "load_watts", Watts, Lower, LoadPower, [Power];
    POWER: "*_watts", Watts, Lower, Other, [] [Meter];
    ENERGY: "*_joules", Joules, Lower, Other, [] [Meter];
    EFFICIENCY: "*_mb_per_s_per_watt", MbPerSPerWatt, Higher, Other, [] [Meter];
}

impl Kind {
    /// Fills the first open place in its key.
    pub fn of(&self, part: impl Display) -> Self {
        let place = if self.key.contains("{op}") { "{op}" } else { "*" };
        assert!(self.key.contains(place), "{self} has no open place");
        Self { key: self.key.replacen(place, &part.to_string(), 1).into(), ..*self }
    }

    pub fn matches(&self, key: &str) -> bool {
        wildmatch::WildMatch::new(&self.key).matches(key)
    }

    pub fn number(&self, label: impl Into<String>, value: f64) -> Metric {
        Metric::number(self, label, value, self.unit).better(self.better).counting(self.statistic, None)
    }

    pub fn measured(&self, label: impl Into<String>, value: f64, source: &Measurement) -> Metric {
        self.number(label, value).taken_from(source)
    }

    pub fn flag(&self, label: impl Into<String>, value: bool) -> Metric {
        Metric::flag(self, label, value).counting(self.statistic, None)
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.key)
    }
}

/// The keys that a test can give, known before it runs. Some have a `*`. Not every drive gives them all: one with no
/// cliff has no `cliff_seconds`.
pub fn yields(test: &Test, has_meter: bool) -> Vec<String> {
    let (presentation, steps) = (&test.presentation, Step::flatten(&test.steps));
    let flushes = |step: &&Step| match step {
        Step::Workload { workload, .. } => {
            workload.streams.iter().any(|stream| stream.flush_every.is_some() || stream.flush_at_end)
        }
        step => matches!(step, Step::Replay { .. } | Step::Copy { .. }),
    };
    let gives = |giver: &Giver| match giver {
        Giver::Analysis(analysis) => presentation.asks_for(*analysis),
        Giver::AnyTest => true,
        Giver::Flushes => steps.iter().any(flushes),
        Giver::Verifying => steps.iter().any(|step| step.verifies()),
        Giver::Meter => has_meter,
    };
    let mut keys: Vec<String> = presentation.metrics.iter().map(|metric| metric.key.clone()).collect();
    if keys.is_empty() && presentation.analysis.is_none() {
        keys = undeclared::keys(test);
    }
    for kind in ALL.iter().filter(|kind| kind.givers.iter().any(gives)) {
        keys.extend(OPERATIONS.map(|op| kind.key.replace("{op}", op)));
    }
    keys.dedup();
    keys
}

/// Whether `key` is among what [`yields`] gave.
pub fn may_yield(keys: &[String], key: &str) -> bool {
    keys.iter().any(|known| wildmatch::WildMatch::new(known).matches(key))
}

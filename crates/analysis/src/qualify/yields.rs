//! The metrics that a test can give, known before it runs.

use ssdlab_model::plan::{Analysis, Step, Test};

use crate::undeclared;

const OF_A_LEVEL: &str = "burst_iops burst_mb_per_s steady_iops steady_mb_per_s floor_iops floor_mb_per_s cliff_seconds \
    settle_seconds period_seconds stalled_seconds steady_cv throttle_seconds";

/// A `*` stands for a name, a size or a time that comes from the plan or from a trace.
fn of_analysis(analysis: Analysis) -> &'static str {
    match analysis {
        Analysis::Consistency => OF_A_LEVEL,
        Analysis::WriteCache => {
            "cache_bytes filled_cache_bytes cached_mb_per_s sustained_mb_per_s typical_mb_per_s floor_mb_per_s \
             mean_mb_per_s settle_seconds period_seconds recovery_seconds throttle_seconds stalled_seconds"
        }
        Analysis::SpareArea => "steady_iops_*_percent steady_cv_*_percent",
        Analysis::Trim => "trim_restores *_write_mb_per_s *_read_mb_per_s",
        Analysis::TrimStall => "small_added_us large_added_us small_delayed_seconds large_delayed_seconds",
        Analysis::Compressibility => "compresses *_percent_of_max",
        Analysis::HeatSoak => "initial_mb_per_s final_mb_per_s throttles throttle_seconds period_seconds",
        Analysis::IdleWake => "awake_us wake_us sleep_after_seconds",
        Analysis::Snia => {
            "rounds rounds_* drive_fills recovery_seconds *_iops *_mb_per_s random_*_us *_seconds steady_cv"
        }
        Analysis::StorageBench => "busy_seconds *_busy_seconds *_mb_per_s *_iops *_us",
        Analysis::FillStates => "empty_* filled_* steady_*",
        Analysis::DegradeRecover => {
            "initial_mb_per_s steady_mb_per_s recovered_mb_per_s steady_access_seconds steady_busy_seconds passes \
             passes_to_degrade passes_to_recover degrade_bytes_written degrade_seconds"
        }
        Analysis::DirectoryCopy => "write_mb_per_s read_mb_per_s copy_seconds copied_bytes source_limited",
        Analysis::Capacity => "claimed_bytes proved_bytes rated_bytes bytes_written",
        Analysis::RatedSpeed => "read_mb_per_s write_mb_per_s",
        Analysis::Scan => {
            "usual_mb_per_s unreadable_bytes slow_bytes files_read damaged_files damaged_folders"
        }
        Analysis::Power => "idle_watts load_watts",
        Analysis::Crystal => {
            "read_mb_per_s read_median_mb_per_s read_iops read_mean_us write_mb_per_s write_median_mb_per_s write_iops \
             write_mean_us total_*"
        }
        Analysis::AsSsd => "*_mb_per_s access_*_mean_us *_score *_seconds",
        Analysis::Atto | Analysis::Hdtach => "*_mb_per_s access_mean_us",
        Analysis::Anvil => "*_mb_per_s *_iops *_mean_us",
        Analysis::Yabs => {
            "read_*_mb_per_s write_*_mb_per_s total_*_mb_per_s read_*_iops write_*_iops total_*_iops"
        }
        Analysis::Imported => {
            "read_mb_per_s write_mb_per_s trim_mb_per_s read_iops write_iops trim_iops read_*_us write_*_us trim_*_us \
             flush_*_us"
        }
        Analysis::Etcd => "fit",
        Analysis::CephJournal | Analysis::Verify => "",
    }
}

/// The keys, some with a `*`. Not every drive gives them all: one with no cliff has no `cliff_seconds`.
pub fn yields(test: &Test, has_meter: bool) -> Vec<String> {
    let (presentation, steps) = (&test.presentation, Step::flatten(&test.steps));
    let flushes = steps.iter().any(|step| match step {
        Step::Workload { workload, .. } => {
            workload.streams.iter().any(|stream| stream.flush_every.is_some() || stream.flush_at_end)
        }
        step => matches!(step, Step::Replay { .. } | Step::Copy { .. }),
    });
    let verifies = steps.iter().any(|step| matches!(step, Step::Verify { .. } | Step::Prove { .. }));
    let of_any_test = [
        (true, "peak_celsius write_amplification"),
        (flushes || verifies, "flush_mean_us flush_p99_us"),
        (verifies, "intact bytes_verified *_blocks"),
        (has_meter, "*_watts *_joules *_mb_per_s_per_watt"),
    ];
    let lists = presentation
        .analyses()
        .map(of_analysis)
        .chain(of_any_test.iter().filter(|list| list.0).map(|list| list.1));
    let mut keys: Vec<String> = presentation.metrics.iter().map(|metric| metric.key.clone()).collect();
    if keys.is_empty() && presentation.analysis.is_none() {
        keys = undeclared::keys(test);
    }
    keys.extend(lists.flat_map(str::split_whitespace).map(str::to_owned));
    keys
}

/// Whether `key` is among what [`yields`] gave.
pub fn may_yield(keys: &[String], key: &str) -> bool {
    keys.iter().any(|known| wildmatch::WildMatch::new(known).matches(key))
}

//! The names of fio's options, by what we do with each.

use ssdlab_model::error::Error;
use ssdlab_model::text;

const FOLLOWED: &str = "name description kb_base rw bs ba bsrange bssplit ioengine iodepth numjobs size io_size \
    filesize fill_device offset offset_increment number_ios loops runtime time_based ramp_time startdelay \
    rwmixread rwmixwrite percentage_random random_distribution random_generator norandommap direct buffered \
    invalidate sync fsync fdatasync end_fsync fsync_on_close thinktime thinktime_blocks rate rate_iops \
    zero_buffers refill_buffers buffer_compress_percentage buffer_pattern stonewall exitall steadystate \
    steadystate_duration steadystate_ramp_time";

/// The target comes from our command line alone.
const TARGETS: &str = "filename directory opendir filename_format";
const COMMANDS: &str = "exec_prerun exec_postrun";

/// These change how fio runs or reports, but not which requests the drive gets.
const HARMLESS: &str = "thread threads group_reporting new_group lockfile filetype unique_filename randrepeat \
    allrandrepeat randseed softrandommap ignore_error continue_on_error error_dump exitall_on_error exit_what \
    iodepth_batch iodepth_batch_complete_min iodepth_batch_complete_max io_submit_mode offset_align \
    file_service_type openfiles fallocate fadvise_hint overwrite clocksource mem iomem mem_align iomem_align \
    hugepage-size lockmem ioscheduler nice thinktime_spin thinktime_blocks_type rate_min ratemin rate_iops_min \
    rate_cycle ratecycle rate_ignore_thinktime max_latency latency_window latency_percentile latency_run \
    create_serialize create_fsync create_on_open allow_file_create allow_mounted_write cpumask cpus_allowed \
    cpus_allowed_policy numa_cpu_nodes numa_mem_policy unlink per_job_logs write_bw_log bwavgtime write_lat_log \
    write_iops_log iopsavgtime write_hist_log write_iolog log_entries log_avg_msec log_hist_msec \
    log_hist_coarseness log_window_value log_max_value log_offset log_prio log_issue_time log_compression \
    log_compression_cpus log_store_compressed log_alternate_epoch log_unix_epoch log_alternate_epoch_clock_id \
    block_error_percentiles stats scramble_buffers buffer_compress_chunk clat_percentiles lat_percentiles \
    slat_percentiles percentile_list significant_figures disk_util gtod_reduce gtod_cpu disable_lat disable_clat \
    disable_slat disable_bw_measurement disable_bw job_start_clock_id unified_rw_reporting unit_base uid gid \
    cgroup_nodelete flow_id flow_sleep dedupe_mode dedupe_working_set_percentage dedupe_global do_verify \
    verify_interval verify_offset verify_fatal verify_dump verify_async verify_async_cpus verify_backlog \
    verify_backlog_batch verify_pattern_interval experimental_verify verify_state_load verify_state_save \
    verify_write_sequence verify_header_seed trim_verify_zero trim_backlog trim_backlog_batch hipri fixedbufs \
    registerfiles sqthread_poll sqthread_poll_cpu nonvectored force_async userspace_reap libaio_vectored";

/// These change the workload in ways that we cannot, unless they are off.
const LACKING: &str = "wait_for nrfiles bs_unaligned bs_is_seq_rand sprandom rw_sequencer iodepth_low \
    serialize_overlap file_append num_range write_barrier sync_file_range atomic verify verify_only \
    verify_pattern trim_percentage read_iolog read_iolog_chunked replay_no_stall replay_redirect replay_scale \
    replay_align replay_time_scale replay_skip merge_blktrace_file merge_blktrace_scalars merge_blktrace_iters \
    zonemode zonesize zonecapacity zonerange zoneskip read_beyond_wp max_open_zones job_max_open_zones \
    ignore_zone_limits zone_reset_threshold zone_reset_frequency recover_zbd_write_error fdp dataplacement \
    plid_select plids dp_scheme prio prioclass priohint thinkcycles thinktime_iotime rate_process latency_target \
    write_hint create_only pre_read unlink_each_loop dedupe_percentage profile cgroup cgroup_weight flow \
    steadystate_check_interval readfua writefua write_mode verify_mode uncached nowait cmd_type \
    cmdprio_percentage cmdprio_class cmdprio_hint cmdprio cmdprio_bssplit md_per_io_size pi_act pi_chk apptag \
    apptag_mask deac";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Treatment {
    Followed,
    Target,
    Command,
    Harmless,
    Lacking,
}

const GROUPS: [(Treatment, &str); 5] = [
    (Treatment::Followed, FOLLOWED),
    (Treatment::Target, TARGETS),
    (Treatment::Command, COMMANDS),
    (Treatment::Harmless, HARMLESS),
    (Treatment::Lacking, LACKING),
];

fn all() -> impl Iterator<Item = (&'static str, Treatment)> {
    GROUPS.into_iter().flat_map(|(treatment, names)| names.split(' ').map(move |name| (name, treatment)))
}

/// The option's main name, and what we do with it.
pub(super) fn look_up(key: &str) -> Option<(&'static str, Treatment)> {
    static TABLE: std::sync::LazyLock<std::collections::HashMap<&str, Treatment>> =
        std::sync::LazyLock::new(|| all().collect());
    let name = match key {
        "readwrite" => "rw",
        "blocksize" => "bs",
        "blockalign" => "ba",
        "blocksize_range" => "bsrange",
        "blocksize_unaligned" => "bs_unaligned",
        "io_limit" => "io_size",
        "fill_fs" => "fill_device",
        "fileoffset" => "offset",
        "timeout" => "runtime",
        "nr_files" => "nrfiles",
        "wait_for_previous" => "stonewall",
        "iodepth_batch_submit" => "iodepth_batch",
        "iodepth_batch_complete" => "iodepth_batch_complete_min",
        "ss" => "steadystate",
        "ss_dur" => "steadystate_duration",
        "ss_ramp" => "steadystate_ramp_time",
        "ss_interval" => "steadystate_check_interval",
        other => other,
    };
    TABLE.get_key_value(name).map(|(name, treatment)| (*name, *treatment))
}

pub(super) fn is_known(key: &str) -> bool {
    look_up(key).is_some()
}

pub(super) fn is_ignored(key: &str) -> bool {
    look_up(key).is_some_and(|(_, treatment)| !matches!(treatment, Treatment::Followed | Treatment::Lacking))
}

/// Whether an option that we lack has the value that turns it off.
pub(super) fn is_off(name: &str, value: &str) -> bool {
    let off: &[&str] = match name {
        "nrfiles" | "num_range" => &["1"],
        "rw_sequencer" => &["sequential"],
        "rate_process" => &["linear"],
        "steadystate_check_interval" => &["1", "1s", "1000ms"],
        _ => &["0", "none"],
    };
    off.iter().any(|off| off.eq_ignore_ascii_case(value))
}

pub(super) fn lacking(name: &str) -> Error {
    Error::input("this changes the workload in a way that ssdlab cannot").fix(match name {
        "wait_for" => "order the jobs with `stonewall` instead",
        "read_iolog" => "replay the log with `ssdlab trace replay`",
        "verify" | "verify_only" | "verify_pattern" => "remove it, and check data with `--only verify`",
        _ => "remove it, or run this job with fio and bring the result with `ssdlab import`",
    })
}

pub(super) fn unknown(key: &str) -> Error {
    let error = Error::input("this is not an option that ssdlab knows");
    match text::closest(key, all().map(|(name, _)| name)) {
        Some(name) => error.fix(format!("did you mean `{name}`?")),
        None => error.fix("remove it"),
    }
}

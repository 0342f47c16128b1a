//! Every option of fio's, by what we do with it. The manual's table is made from this one.

use ssdlab_model::error::Error;
use ssdlab_model::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Treatment {
    Followed,
    /// Followed by `ssdlab fio`. A review has its target and its output from its own command line.
    ByCommand,
    /// Each is named in a notice.
    Ignored,
    /// Unless it is off.
    Refused,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Group {
    pub treatment: Treatment,
    /// What they are about, or why they are ignored or refused.
    pub reason: &'static str,
    names: &'static str,
}

const fn group(treatment: Treatment, reason: &'static str, names: &'static str) -> Group {
    Group { treatment, reason, names }
}

use Treatment::{ByCommand, Followed, Ignored, Refused};

#[rustfmt::skip]
static TABLE: [Group; 35] = [
    group(Followed, "structure", "name description kb_base stonewall numjobs exitall exit_what ioengine"),
    group(Followed, "requests", "rw rwmixread rwmixwrite percentage_random bs ba bsrange bssplit iodepth iodepth_low \
        iodepth_batch_complete_min prio prioclass"),
    group(Followed, "offsets", "size offset offset_increment offset_align norandommap random_generator random_distribution"),
    group(Followed, "files", "filesize nrfiles openfiles file_service_type"),
    group(Followed, "length", "runtime time_based io_size number_ios loops fill_device ramp_time startdelay steadystate \
        steadystate_duration steadystate_ramp_time"),
    group(Followed, "pace", "rate rate_iops thinktime thinktime_blocks"),
    group(Followed, "caching", "direct buffered invalidate fadvise_hint sync fsync fdatasync end_fsync fsync_on_close"),
    group(Followed, "data", "zero_buffers refill_buffers buffer_compress_percentage buffer_pattern"),
    group(Followed, "checking data", "verify do_verify verify_only verify_pattern verify_backlog"),
    group(ByCommand, "the target comes only from the command line", "filename filename_format directory opendir \
        overwrite unlink allow_file_create"),
    group(ByCommand, "a review lays out its own test file", "fallocate create_on_open create_only"),
    group(ByCommand, "its engine comes only from the command line", "hipri"),
    group(ByCommand, "a review has its own output", "group_reporting new_group percentile_list write_bw_log write_iops_log \
        write_lat_log log_avg_msec per_job_logs"),
    group(ByCommand, "its buffers always lie in huge pages", "mem iomem"),
    group(Ignored, "a job's commands are never run", "exec_prerun exec_postrun"),
    group(Ignored, "ssdlab guards and opens the same target in its own way", "filetype unique_filename create_serialize \
        create_fsync allow_mounted_write"),
    group(Ignored, "they decide only what fio reports", "bwavgtime iopsavgtime write_hist_log write_iolog log_entries \
        log_hist_msec log_hist_coarseness log_window_value log_max_value log_offset log_prio log_issue_time log_compression \
        log_compression_cpus log_store_compressed log_alternate_epoch log_unix_epoch log_alternate_epoch_clock_id \
        block_error_percentiles stats clat_percentiles lat_percentiles slat_percentiles significant_figures disk_util \
        gtod_reduce gtod_cpu disable_lat disable_clat disable_slat disable_bw_measurement disable_bw job_start_clock_id \
        unified_rw_reporting unit_base clocksource"),
    group(Ignored, "ssdlab sends the same requests through its own engine", "thread threads iodepth_batch \
        iodepth_batch_complete_max io_submit_mode mem_align iomem_align hugepage-size \
        thinktime_spin thinktime_blocks_type hipri_percentage fixedbufs registerfiles sqthread_poll sqthread_poll_cpu \
        nonvectored force_async userspace_reap libaio_vectored"),
    group(Ignored, "ssdlab places its own threads and memory", "nice cpumask cpus_allowed cpus_allowed_policy \
        numa_cpu_nodes numa_mem_policy"),
    group(Ignored, "ssdlab draws its own random offsets and data", "randrepeat allrandrepeat randseed softrandommap \
        scramble_buffers buffer_compress_chunk"),
    group(Ignored, "a run ends at its first error, and says so", "ignore_error continue_on_error error_dump exitall_on_error"),
    group(Ignored, "they only tune an option that is off", "rate_cycle ratecycle latency_window latency_percentile latency_run cgroup_nodelete \
        flow_id flow_sleep dedupe_mode dedupe_working_set_percentage dedupe_global trim_verify_zero trim_backlog trim_backlog_batch"),
    group(Ignored, "ssdlab checks every sector itself, and counts all that are bad", "verify_interval verify_offset verify_fatal \
        verify_dump verify_async verify_async_cpus verify_backlog_batch verify_pattern_interval experimental_verify \
        verify_state_save verify_write_sequence verify_header_seed"),
    group(Refused, "ssdlab changes no setting of the host", "ioscheduler lockmem"),
    group(Refused, "ssdlab runs as the user who starts it", "uid gid"),
    group(Refused, "ssdlab locks no file around a request", "lockfile"),
    group(Refused, "ssdlab ends no job for being slow, though a review can judge it by `--limits`", "rate_min ratemin \
        rate_iops_min max_latency"),
    group(Refused, "ssdlab checks what a power cut leaves in a plan of its own, `power-cut`", "verify_state_load"),
    group(Refused, "ssdlab replays logs with `ssdlab trace replay`", "read_iolog read_iolog_chunked replay_no_stall \
        replay_redirect replay_scale replay_align replay_time_scale replay_skip merge_blktrace_file merge_blktrace_scalars \
        merge_blktrace_iters"),
    group(Refused, "ssdlab has no zones and no data placement", "zonemode zonesize zonecapacity zonerange zoneskip \
        read_beyond_wp max_open_zones job_max_open_zones ignore_zone_limits zone_reset_threshold zone_reset_frequency \
        recover_zbd_write_error fdp dataplacement plid_select plids dp_scheme write_hint"),
    group(Refused, "ssdlab cannot draw such sizes, offsets or data", "bs_unaligned bs_is_seq_rand sprandom spr_op \
        spr_num_regions rw_sequencer serialize_overlap num_range dedupe_percentage trim_percentage profile"),
    group(Refused, "ssdlab holds a fixed depth or an even rate", "thinkcycles thinktime_iotime rate_ignore_thinktime rate_process \
        latency_target flow steadystate_check_interval"),
    group(Refused, "ssdlab orders jobs only by `stonewall`, and puts them in no control group", "wait_for cgroup cgroup_weight"),
    group(Refused, "ssdlab works within one file of a fixed length", "file_append pre_read unlink_each_loop \
        sync_file_range"),
    group(Refused, "ssdlab sets no such flag on a request", "write_barrier atomic priohint readfua writefua write_mode \
        verify_mode uncached nowait cmd_type cmdprio_percentage cmdprio_class cmdprio_hint cmdprio cmdprio_bssplit \
        md_per_io_size pi_act pi_chk apptag apptag_mask deac"),
];

const ALIASES: [(&str, &str); 17] = [
    ("readwrite", "rw"),
    ("blocksize", "bs"),
    ("blockalign", "ba"),
    ("blocksize_range", "bsrange"),
    ("blocksize_unaligned", "bs_unaligned"),
    ("io_limit", "io_size"),
    ("fill_fs", "fill_device"),
    ("fileoffset", "offset"),
    ("timeout", "runtime"),
    ("nr_files", "nrfiles"),
    ("wait_for_previous", "stonewall"),
    ("iodepth_batch_submit", "iodepth_batch"),
    ("iodepth_batch_complete", "iodepth_batch_complete_min"),
    ("ss", "steadystate"),
    ("ss_dur", "steadystate_duration"),
    ("ss_ramp", "steadystate_ramp_time"),
    ("ss_interval", "steadystate_check_interval"),
];

/// On a command line, the word after one of these is not its value.
const NEEDS_NO_VALUE: &str = "time_based group_reporting new_group stonewall thread exitall exitall_on_error norandommap \
    refill_buffers zero_buffers bs_unaligned verify_only hipri fixedbufs registerfiles sqthread_poll userspace_reap";

fn all() -> impl Iterator<Item = (&'static str, &'static Group)> {
    TABLE.iter().flat_map(|group| group.names.split(' ').map(move |name| (name, group)))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    all().map(|(name, _)| name).chain(ALIASES.map(|(alias, _)| alias))
}

/// The option's main name, and what we do with it.
pub(super) fn look_up(key: &str) -> Option<(&'static str, &'static Group)> {
    static BY_NAME: std::sync::LazyLock<std::collections::HashMap<&str, &Group>> =
        std::sync::LazyLock::new(|| all().collect());
    let name = ALIASES.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, name)| name);
    BY_NAME.get_key_value(name).map(|(name, group)| (*name, *group))
}

pub(super) fn treatment(key: &str) -> Option<Treatment> {
    look_up(key).map(|(_, group)| group.treatment)
}

pub(super) fn needs_value(key: &str) -> bool {
    look_up(key).is_some_and(|(name, _)| NEEDS_NO_VALUE.split(' ').all(|flag| flag != name))
}

/// Whether an option that we refuse has the value that turns it off.
pub(super) fn is_off(name: &str, value: &str) -> bool {
    let off: &[&str] = match name {
        // `none` is one of the schedulers.
        "ioscheduler" => &[],
        "num_range" => &["1"],
        "rw_sequencer" => &["sequential"],
        "rate_process" => &["linear"],
        "steadystate_check_interval" => &["1", "1s", "1000ms"],
        _ => &["0", "none"],
    };
    off.iter().any(|off| off.eq_ignore_ascii_case(value))
}

pub(super) fn refusal(reason: &str) -> Error {
    Error::input(format!("this changes the workload, and {reason}"))
        .fix("remove it, or run this job with fio and bring the result with `ssdlab import`")
}

pub(super) fn unknown(key: &str) -> Error {
    let error = Error::input("this is not an option that ssdlab knows");
    match text::closest(key, names()) {
        Some(name) => error.fix(format!("did you mean `{name}`?")),
        None => error.fix("remove it"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_holds_this_table() {
        let row = |group: &Group| {
            let what = match group.treatment {
                Followed => format!("followed: {}", group.reason),
                ByCommand => format!("followed by `ssdlab fio`; with `review --plan`, {}", group.reason),
                Ignored => format!("ignored, as {}", group.reason),
                Refused => format!("refused, as {}", group.reason),
            };
            format!("| {what} | `{}` |\n", group.names.replace(' ', "`, `"))
        };
        let table: String = TABLE.iter().map(row).collect();
        let manual = include_str!("../../../../../../docs/reference/fio.md").replace('\r', "");
        assert!(manual.contains(&table), "docs/reference/fio.md needs these rows:\n{table}");
    }

    #[test]
    fn no_option_is_listed_twice() {
        assert_eq!(names().collect::<std::collections::HashSet<_>>().len(), names().count());
    }
}

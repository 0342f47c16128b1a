use std::fs;

use ssdlab_model::plan::{self, Distribution, Limit, Pause, Rate, Step, Stream, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::units::{Bytes, Extent, Nanos};

use crate::import::job::{Job, is_job_file, load_job_with, read_sealed_fio};

const DATABASE: &str = include_str!("../../../../../../tests/fixtures/import/job.fio");

fn workloads(job: &Job) -> Vec<&Workload> {
    let steps = job.plan.tests.iter().flat_map(|test| &test.steps);
    steps
        .filter_map(|step| if let Step::Workload { workload, .. } = step { Some(workload) } else { None })
        .collect()
}

/// The streams of one job with these options.
fn streams(options: &str) -> Vec<Stream> {
    let job = read_sealed_fio(&format!("[a]\n{}", options.replace(' ', "\n"))).unwrap();
    workloads(&job)[0].streams.clone()
}

fn sizes(options: &str) -> Vec<(Op, u64, f64)> {
    streams(options)[0]
        .mix
        .iter()
        .map(|access| (access.op, access.size.0 >> 10, access.weight.round()))
        .collect()
}

fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

#[track_caller]
fn assert_refused(text: &str, phrase: &str) {
    let message = read_sealed_fio(text).unwrap_err().to_string();
    assert!(message.contains(phrase), "`{phrase}` is not in: {message}");
}

#[test]
fn an_empty_job_has_the_defaults_of_fio() {
    let job = read_sealed_fio("[a]").unwrap();
    let workload = workloads(&job)[0];
    assert_eq!(workload.describe(), "4 KiB sequential read, QD1");
    assert!(workload.buffered && workload.drop_cache);
    assert_eq!(workload.streams[0].limit, Limit { bytes: Some(Extent::WHOLE), ..Limit::default() });
    assert_eq!(streams("rw=randwrite")[0].distribution, Distribution::Permutation);
    assert_eq!(streams("rw=randwrite")[0].data, Data::Reused);
}

#[test]
fn jobs_run_together_until_a_stonewall() {
    let job = read_sealed_fio(DATABASE).unwrap();
    assert_eq!(job.plan.tests.iter().map(|test| &test.name).collect::<Vec<_>>(), ["pages", "scan"]);
    assert_eq!(job.plan.file_size, Some(Bytes::mib(128)));
    let [together, scan] = workloads(&job)[..] else { panic!() };
    let [pages, log] = &together.streams[..] else { panic!() };
    assert_eq!(pages.describe(), "4 KiB to 64 KiB random, 70% read, QD8 × 2 threads");
    assert_eq!((log.offset, log.span), (Extent::Exactly(Bytes::mib(64)), Extent::UpTo(Bytes::mib(64))));
    assert_eq!((log.rate.clone(), log.flush_every), (Some(Rate::Iops(100.0)), Some(4)));
    assert!(scan.settle.is_some_and(|rule| rule.bandwidth && rule.slope && rule.window == Nanos::secs(10)));
    assert!(job.notices.iter().any(|notice| notice.ends_with("`filename` (line 5)")), "{:?}", job.notices);
}

#[test]
fn a_global_section_reaches_only_the_jobs_below_it() {
    let job = read_sealed_fio("[global]\nstonewall\nbs=8k\n[a]\n[global]\nbs=16k\n[b]\n[c]\nbs=1k").unwrap();
    let sizes: Vec<u64> = workloads(&job).iter().map(|workload| workload.streams[0].mix[0].size.0).collect();
    assert_eq!(sizes, [8192, 16_384, 1024]);
}

/// Each of these was checked against the counts that fio issues.
#[test]
fn block_sizes_follow_fio() {
    use Op::{Read, Write};
    assert_eq!(sizes("bsrange=4k-16k bs=8k"), [4, 8, 12, 16].map(|size| (Read, size, 25.0)));
    assert_eq!(sizes("bssplit=4k/50:8k/20"), [(Read, 4, 80.0), (Read, 8, 20.0)]);
    assert_eq!(sizes("bssplit=4k/50:6k/50"), [(Read, 4, 50.0), (Read, 4, 50.0)]);
    assert_eq!(sizes("rw=rw bs=8k,32k rwmixread=90 rwmixwrite=30"), [(Read, 8, 70.0), (Write, 32, 30.0)]);
    assert_eq!(sizes("rw=randrw rwmixread=90 rate_iops=100"), [(Read, 4, 50.0), (Write, 4, 50.0)]);
    assert_eq!(streams("bssplit=4k/50:12k/50 rate_iops=100")[0].rate, Some(Rate::Iops(50.0)));
}

#[test]
fn limits_and_regions_follow_fio() {
    let mib = |count| Some(Extent::Exactly(Bytes::mib(count)));
    let limit = |options| streams(options)[0].limit;
    assert_eq!(limit("size=4m loops=2 io_size=1m").bytes, mib(2));
    assert_eq!(limit("filesize=8m size=4m io_size=50%").bytes, mib(2));
    assert_eq!(limit("size=4m").bytes, Some(Extent::WHOLE), "one pass, on a smaller target too");
    assert_eq!(limit("size=10% loops=3").bytes, Some(Extent::Percent(300.0)));
    assert_eq!(limit("loops=2 number_ios=10").ios, Some(20));
    assert_eq!(
        limit("time_based runtime=1 number_ios=10"),
        Limit { time: Some(Nanos::SECOND), ..Limit::default() }
    );
    assert_eq!(limit("rw=randread norandommap size=4m numjobs=3").bytes, Some(Extent::Percent(300.0)));
    assert_eq!(streams("filesize=8m size=1m offset=2m")[0].span, Extent::UpTo(Bytes::mib(6)));
    let offsets: Vec<_> =
        streams("numjobs=3 offset=1m offset_increment=2m").iter().map(|s| Some(s.offset)).collect();
    assert_eq!(offsets, [mib(1), mib(3), mib(5)]);
    assert_eq!(streams("numjobs=3").len(), 3, "sequential clones each cover the whole region");
}

#[test]
fn depth_needs_an_engine_that_queues() {
    let depths = ["iodepth=8", "iodepth=8 ioengine=libaio", "iodepth=8 ioengine=libaio direct=1"];
    assert_eq!(depths.map(|options| streams(options)[0].depth), [1, 1, 8]);
}

#[test]
fn data_pauses_and_endings_are_followed() {
    let data = |options: &str| streams(&format!("rw=write {options}"))[0].data;
    let kinds =
        ["refill_buffers", "zero_buffers", "buffer_pattern=0x00", "buffer_compress_percentage=40"].map(data);
    assert_eq!(kinds, [Data::Random, Data::Zeros, Data::Zeros, Data::Compressible(40)]);
    let pause = streams("thinktime=100 thinktime_blocks=8")[0].pause;
    assert_eq!(pause, Some(Pause { time: Nanos::micros(100), every: 8 }));
    let together = streams("exitall time_based runtime=9 [b] exitall time_based runtime=2");
    assert!(together.iter().all(|stream| stream.limit.time == Some(Nanos::secs(2))));
}

#[test]
fn what_cannot_be_followed_is_refused_by_name_and_line() {
    for option in [
        "verify_state_load=1",
        "zonemode=zbd",
        "rate_process=poisson",
        "dedupe_percentage=50",
        "rw=randread:8",
        "ioengine=null",
        "iodepth=0",
        "iodepth=50000",
        "size=1.5g",
        "size=1",
        "bsrange=512-64m",
        "bssplit=4k/70:8k/70",
        "random_distribution=zoned:50/50",
        "buffer_pattern='/etc/hostname'",
        "iodpeth=4",
    ] {
        assert_refused(&format!("[a]\n# one\n{option}"), &format!("job.fio, line 3: `{option}`"));
    }
    assert_refused("[a]\niodpeth=4", "did you mean `iodepth`?");
    assert_refused("[a]\ndirect=1\nbs=1000", "1000 bytes is not possible with direct I/O");
    assert_refused("[a]\nrw=randrw\nrate=,1m", "line 3: `rate=,1m`");
    assert_refused("[a]\ndirect=1\n[b]", "line 3: jobs that run together must agree on `direct`");
}

#[test]
fn templates_and_fragments_are_refused_with_the_cause() {
    assert_refused("[global]\nsize=SIZE", "template");
    assert_refused("[a]\nbs={{ size }}", "template");
    assert_refused("bs=4k", "fragment");
    assert_refused("[global]\nbs=4k", "fragment");
    assert_refused(
        "[a]\nfilename=${DISK}\nbs=${BS}\nsize=${SIZE}",
        "line 3: the job needs the variables BS, SIZE",
    );
}

#[test]
fn expansion_has_limits() {
    assert_refused(&"[a]\n".repeat(2000), "limit of 1024 sections");
    assert_refused(&"[a]\n".repeat(300), "limit of 256 jobs");
    assert_refused("[a]\nbsrange=512-2m\nnumjobs=200", "limit of 100,000");
    assert_refused(&format!("[a]\nsize={}", "1+".repeat(5000)), "limit of 8192 bytes");
}

#[test]
fn includes_variables_and_settings_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    write("common", "bs=${BS}\nsize=4*$pagesize*$ncpus*1024");
    let path = write("job", "[a]\nrw=read\ninclude common\n[b]\nstonewall\ninclude common");
    assert!(is_job_file(&path));
    assert!(!is_job_file(&write("plan", "name = \"x\"\n[params]\nbs = 4096\n[[steps]]\nrw = \"read\"")));
    let job = load_job_with(&path, &pairs(&[("BS", "8k")]), &pairs(&[("time", "2"), ("b.bs", "16k")]), None)
        .unwrap();
    let seen: Vec<_> =
        workloads(&job).iter().map(|w| (w.streams[0].mix[0].size.0, w.streams[0].limit.time)).collect();
    assert_eq!(seen, [(8192, Some(Nanos::secs(2))), (16_384, Some(Nanos::secs(2)))]);

    let refusal =
        |text: &str| load_job_with(&write("bad.fio", text), &[], &[], None).unwrap_err().to_string();
    write("loop", "include loop");
    assert!(refusal("[a]\ninclude loop").contains("limit of 8"));
    write("one", &"include empty\n".repeat(100));
    write("empty", "");
    assert!(refusal(&format!("[a]\n{}", "include one\n".repeat(100))).contains("limit of 4096"));
    assert!(refusal(&"#\n".repeat(1 << 20)).contains("limit of 1 MiB"));
    assert!(refusal("[a]\ninclude /dev/zero").contains("no file `/dev/zero` to include"));
}

#[test]
fn the_printed_plan_runs_the_same_workloads() {
    let folder = tempfile::tempdir().unwrap();
    let (job_path, plan_path) = (folder.path().join("job.fio"), folder.path().join("job.toml"));
    fs::write(&job_path, DATABASE).unwrap();
    let job = load_job_with(&job_path, &[], &[], None).unwrap();
    fs::write(&plan_path, plan::to_toml(&job.plan)).unwrap();
    let selection = plan::Selection { plan: Some(plan_path.display().to_string()), ..Default::default() };
    let printed = Job { plan: plan::load(&selection).unwrap(), notices: Vec::new() };
    assert_eq!(workloads(&printed), workloads(&job));
}

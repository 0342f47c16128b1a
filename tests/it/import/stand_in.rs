//! ssdlab under the name `fio`, as the programs that call fio use it, and fio's `verify`.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Expect, fixture, scratch, ssdlab};

/// A working folder, and another that holds the link.
struct Caller(TempDir, TempDir);

impl Caller {
    fn new() -> Self {
        let bin = scratch();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_ssdlab"), bin.path().join("fio")).unwrap();
        Self(scratch(), bin)
    }

    fn fio(&self, arguments: &str) -> Command {
        let mut command = Command::new(self.1.path().join("fio"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).stdin(Stdio::null());
        command
    }

    #[track_caller]
    fn quietly(&self, arguments: &str) -> String {
        let output = self.fio(arguments).exits(0);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.quietly(&format!("{arguments} --output-format=json"))).unwrap()
    }

    fn names(&self) -> Vec<String> {
        fs::read_dir(&self.0).unwrap().map(|own| own.unwrap().file_name().into_string().unwrap()).collect()
    }
}

fn counts(job: &Value) -> [u64; 2] {
    ["read", "write"].map(|side| job[side]["total_ios"].as_u64().unwrap())
}

#[test]
fn the_commands_of_yabs_give_one_line_of_whole_numbers() {
    let caller = Caller::new();
    let common = "--ioengine=libaio --iodepth=64 --numjobs=2 --size=8M --gtod_reduce=1 --filename=test.fio --direct=1 --minimal";
    caller.quietly(&format!("--name=setup --rw=read --bs=64k --runtime=1 {common}"));
    let printed = caller.quietly(&format!(
        "--name=rand_rw_4k --rw=randrw --rwmixread=50 --bs=4k --runtime=30 --group_reporting {common}"
    ));
    let [line] = printed.lines().collect::<Vec<_>>()[..] else { panic!("{printed}") };
    let fields: Vec<&str> = line.split(';').collect();
    assert!([7, 8, 48, 49].iter().all(|field| fields[field - 1].parse::<u64>().unwrap() > 0), "{line}");
    assert!(fields.last().unwrap().contains("`gtod_reduce`"), "{line}");
    assert_eq!(caller.names(), ["test.fio"]);
}

#[test]
fn the_commands_of_kdiskmark_use_its_own_empty_file() {
    let caller = Caller::new();
    assert!(caller.quietly("--version").starts_with("fio-3."));
    let held = File::create(caller.0.path().join("kdiskmark-abc.tmp")).unwrap();
    let prepared =
        caller.json("--create_only=1 --filename=kdiskmark-abc.tmp --size=8m --zero_buffers=0 --name=prepare");
    assert_eq!((held.metadata().unwrap().len(), counts(&prepared["jobs"][0])), (8 << 20, [0, 0]));
    for rw in ["read", "randwrite", "randrw"] {
        let job = &caller.json(&format!(
            "--ioengine=libaio --randrepeat=0 --refill_buffers --end_fsync=1 --direct=1 --rwmixread=70 \
             --filename=kdiskmark-abc.tmp --name={rw} --size=8m --zero_buffers=0 --bs=4k --runtime=5 --rw={rw} --iodepth=32 --numjobs=1"
        ))["jobs"][0];
        assert!(job["error"] == 0 && job["read"]["bw"].is_u64() && job["write"]["lat_ns"]["mean"].is_f64());
        assert_eq!(counts(job).iter().sum::<u64>(), 2048);
    }
}

#[test]
fn the_job_of_kubestr_gives_each_job_its_own_seconds() {
    let caller = Caller::new();
    let job = |number, name, rw| {
        format!(
            "[job{number}]\nname={name}\nbs=4K\niodepth=64\nsize=4M\nreadwrite={rw}\ntime_based\nramp_time=100ms\nruntime=1s\n"
        )
    };
    let global = "[global]\nrandrepeat=0\nverify=0\nioengine=libaio\ndirect=1\ngtod_reduce=1\n";
    let file = caller.1.path().join("default-fio");
    fs::write(
        &file,
        [global.to_owned(), job(1, "read_iops", "randread"), job(2, "write_iops", "randwrite")].concat(),
    )
    .unwrap();
    let document = caller.json(&format!("--directory . {}", file.display()));
    for (job, side) in document["jobs"].as_array().unwrap().iter().zip(["read", "write"]) {
        assert!(job[side]["iops_min"].as_u64() > Some(0) && job[side]["bw_max"].as_u64() > Some(0), "{job}");
        assert_eq!(job["job options"]["rw"], format!("rand{side}"));
    }
    assert!(document["ssdlab"]["notices"].as_array().unwrap().len() > 1 && caller.names().is_empty());
}

#[test]
fn someone_elses_file_needs_its_name_in_the_variable() {
    let caller = Caller::new();
    fs::write(caller.0.path().join("theirs"), vec![7; 1 << 20]).unwrap();
    let write = || caller.fio("--name=w --rw=write --filename=theirs --output=/dev/null");
    write().fails(2, &["SSDLAB_DESTROY=theirs"]);
    write().env("SSDLAB_DESTROY", "another").exits(2);
    assert!(fs::read(caller.0.path().join("theirs")).unwrap().iter().all(|byte| *byte == 7));
    let output = write().env("SSDLAB_DESTROY", "another,theirs").exits(0);
    assert!(output.stdout.is_empty() && output.stderr.is_empty());
}

#[test]
fn jobs_that_fio_runs_are_not_refused() {
    for (case, expected) in [
        ("verify", [512, 512]),
        ("create-only", [0, 0]),
        ("empty-file", [8, 0]),
        ("depth-4096", [8192, 0]),
        ("iodepth-low", [0, 16]),
    ] {
        let caller = Caller::new();
        File::create(caller.0.path().join("empty.tmp")).unwrap();
        assert_eq!(
            counts(&caller.json(&fixture(&format!("cases/{case}.fio")).display().to_string())["jobs"][0]),
            expected
        );
    }
    let caller = Caller::new();
    ["A", "B"].into_iter().for_each(|name| fs::create_dir(caller.0.path().join(name)).unwrap());
    let jobs = caller.json(&fixture("cases/two-folders.fio").display().to_string())["jobs"].take();
    assert!(jobs.as_array().unwrap().iter().map(|job| counts(job).iter().sum::<u64>()).eq([512, 512]));
    let polled = caller.json("--name=a --size=1m --direct=1 --ioengine=io_uring --hipri --rw=randread");
    assert_eq!(counts(&polled["jobs"][0]), [256, 0]);
    let imported =
        ssdlab("import --json --out result").arg(fixture("cases/yabs.json")).current_dir(&caller.0).json();
    let metrics = &imported["tests"]["4k"]["metrics"];
    assert_eq!(
        ["read_iops", "write_iops", "read_mb_per_s"].map(|key| &metrics[key]),
        [10_000.0, 10_100.0, 40.96]
    );
}

/// The counts are those of fio 3.41.
#[test]
fn verify_reads_back_what_fio_would() {
    let caller = Caller::new();
    let run = |options: &str| {
        counts(&caller.json(&format!("--name=v --size=4m --direct=1 --verify=crc32c {options}"))["jobs"][0])
    };
    for (options, expected) in [
        ("--rw=write", [1024, 1024]),
        ("--rw=randwrite --ioengine=libaio --iodepth=16", [1024, 1024]),
        ("--rw=randwrite --loops=3", [3072, 3072]),
        ("--rw=randwrite --io_size=1m", [256, 256]),
        ("--rw=randwrite --verify_backlog=100 --ioengine=libaio --iodepth=8", [1024, 1024]),
        ("--rw=write --bs=512 --number_ios=100 --verify=pattern --verify_pattern=0xa5", [100, 100]),
    ] {
        assert_eq!(run(options), expected, "{options}");
    }
    let [reads, writes] = run("--rw=randrw");
    assert!(reads == 1024 && (450..575).contains(&writes));
    // Of so many independent draws, 1 - 1/e are different.
    assert!((610..685).contains(&run("--rw=randwrite --norandommap")[0]));
}

#[test]
fn random_writes_of_mixed_sizes_reach_every_block_for_a_later_check() {
    let caller = Caller::new();
    let job = "--name=v --filename=data --size=4100k --direct=1 --verify=crc32c --bsrange=4k-64k";
    caller.quietly(&format!("{job} --rw=randwrite --do_verify=0"));
    assert_eq!(caller.json(&format!("{job} --rw=read"))["jobs"][0]["error"], 0);
}

#[test]
fn verify_fails_on_a_damaged_block() {
    let caller = Caller::new();
    let job = "--name=v --filename=data --size=4m --bs=64k --direct=1 --verify=meta --verify_interval=512";
    caller.fio(&format!("{job} --rw=read")).fails(1, &["write it first"]);
    assert_eq!(
        counts(&caller.json(&format!("{job} --rw=randwrite --io_size=2m --do_verify=0"))["jobs"][0]),
        [0, 32]
    );
    assert_eq!(
        counts(&caller.json(&format!("{job} --rw=randwrite --io_size=2m --verify_only"))["jobs"][0]),
        [32, 0]
    );
    caller.quietly(&format!("{job} --rw=write --do_verify=0"));
    assert_eq!(counts(&caller.json(&format!("{job} --rw=read"))["jobs"][0]), [64, 0]);
    File::options()
        .write(true)
        .open(caller.0.path().join("data"))
        .unwrap()
        .write_all_at(b"rot", 40_000)
        .unwrap();
    let failed =
        caller.fio(&format!("{job} --rw=read --output-format=json")).fails(1, &["1 corrupt", "offset 39936"]);
    assert_eq!(serde_json::from_slice::<Value>(&failed.stdout).unwrap()["jobs"][0]["error"], 84);
}

#[test]
#[ignore = "needs fio-plot"]
fn bench_fio_runs_against_it() {
    let caller = Caller::new();
    fs::create_dir(caller.0.path().join("target")).unwrap();
    let path = format!("{}:{}", caller.1.path().display(), std::env::var("PATH").unwrap());
    let sweep = "--target target --type directory --size 4M --mode randread --iodepth 1 8 --numjobs 1 --runtime 1 --output out";
    Command::new("bench-fio").args(sweep.split(' ')).env("PATH", path).current_dir(&caller.0).succeeds();
    let plot = "-i out/target/4k -T title -l -r randread -d 1 8 -n 1 -o chart.png";
    Command::new("fio-plot").args(plot.split(' ')).current_dir(&caller.0).succeeds();
    assert!(caller.0.path().join("chart.png").metadata().unwrap().len() > 10_000);
}

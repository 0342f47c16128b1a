//! Job files as plans.

use std::fs;
use std::process::Command;

use super::VARIABLES;
use crate::support::{Expect, assert_within, fixture, number, sample, scratch, ssdlab};

fn dry_run(job: &str) -> Command {
    let mut command = ssdlab("review null: --dry-run --plan");
    command.arg(sample(job)).env_clear();
    command
}

#[test]
fn a_job_touches_only_our_target_and_runs_no_command() {
    let folder = scratch();
    let job = "[a]\nfilename=precious\ndirectory=.\nexec_prerun=touch ran\nexec_postrun=touch ran\n\
               rw=write\nbs=64k\nsize=1m\ndirect=1\nwrite_bw_log=log";
    fs::write(folder.path().join("job.fio"), job).unwrap();
    fs::write(folder.path().join("precious"), "kept").unwrap();
    let output = ssdlab("review . --plan job.fio --out result --json").current_dir(&folder).exits(0);

    let notices = String::from_utf8_lossy(&output.stderr);
    assert!(
        notices.contains("`filename` (line 2)") && notices.contains("`exec_prerun` (line 4)"),
        "{notices}"
    );
    assert_eq!(fs::read_to_string(folder.path().join("precious")).unwrap(), "kept");
    let mut left: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["job.fio", "precious", "result"]);
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(number(&result["tests"]["a"]["metrics"]["write_mb_per_s"]) > 0.0);
}

#[test]
fn an_iometer_configuration_keeps_its_mix_and_its_pauses() {
    let folder = scratch();
    let mut command =
        ssdlab("review sim:reference,capacity=1GiB --var time=1s --var ramp=0s --json --out result --plan");
    let tests = &command.arg(fixture("import/job.icf")).current_dir(&folder).json()["tests"];
    let mail = &tests["mail-4k-and-32k-qd4-2-workers"]["metrics"];
    assert_within(10.0, number(&mail["read_iops"]) / number(&mail["write_iops"]), 60.0 / 40.0);
    let bursts_of_four_every_10_ms = 300.0..400.0;
    assert!(bursts_of_four_every_10_ms.contains(&number(&tests["log-qd4"]["metrics"]["write_iops"])));
}

#[test]
#[ignore = "needs the shared samples"]
fn whole_jobs_in_the_samples_pass_a_dry_run() {
    for job in [
        "fio-job/fio-iometer-fileserver.fio",
        "fio-job/fio-ssd-steadystate.fio",
        "fio-job/fio-ssd-test.fio",
        "fio-job/fio-steadystate.fio",
        "fio-job/fiometer-qos.fio",
        "fio-job/intel-fill-4k.ini",
        "fio-job/intel-nvme-7030.ini",
        "fio-job/kbench/iops.fio",
        "fio-job/pkb-fio.job",
        "fio-job/stevechang-jesd219.fio",
        "fio-job/virtualclient-oltp.fio",
        "iometer-icf/eilerjc-smoke.icf",
    ] {
        dry_run(job).succeeds();
    }
}

#[test]
#[ignore = "needs the shared samples"]
fn other_jobs_in_the_samples_say_what_they_lack() {
    dry_run("fio-job/sbates-iodepth.fio").fails(2, &VARIABLES.map(|(name, _)| name));
    dry_run("fio-job/sbates-iodepth.fio").envs(VARIABLES).succeeds();
    dry_run("fio-job/sbates-iodepth.fio")
        .args(VARIABLES.map(|(name, value)| format!("--var={name}={value}")))
        .succeeds();
    dry_run("iometer-icf/kochaika-2008-specs-only.icf").fails(2, &["specifications only", "--var time="]);
    dry_run("iometer-icf/kochaika-2008-specs-only.icf").arg("--var=time=10s").succeeds();
    dry_run("fio-job/ocp-stress.fio").fails(2, &["line 4", "size=SIZE", "template"]);
    dry_run("fio-job/kbench/iops-include.fio").fails(2, &["fragment"]);
    dry_run("fio-job/kbench/common-include.fio").fails(2, &["fragment"]);
}

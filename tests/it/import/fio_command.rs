//! `ssdlab fio`: its command line, its targets and its output.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Expect, assert_within, number, scratch, ssdlab};

const DRIVE: &str = "--filename=sim:reference,capacity=64MiB";

pub(super) fn fio(folder: &TempDir, arguments: &str) -> Command {
    let mut command = ssdlab(&format!("fio {arguments}"));
    command.current_dir(folder);
    command
}

/// What each job has under these JSON pointers.
pub(super) fn jobs(command: &mut Command, pointers: &[&str]) -> Value {
    let document = command.arg("--output-format=json").json();
    let each = |job: &Value| pointers.iter().map(|pointer| job.pointer(pointer).cloned()).collect::<Value>();
    document["jobs"].as_array().unwrap().iter().map(each).collect()
}

#[test]
fn every_way_of_writing_an_option_means_the_same() {
    let folder = scratch();
    for options in [
        "--name=a --rw=randwrite --bs=8k --numjobs=2 --group_reporting",
        "-name=a -rw=randwrite -bs=8K -numjobs=2 -group_reporting -thread",
        "--name a --readwrite randwrite --group_reporting --blocksize 8192 --numjob 2 --eta never",
        "–name=a –rw=randwrite \\ –bs=${BS} –numjobs=2 –group_report",
        "--rw=randwrite --bs=4k --verify=md5 --group_reporting --name=a --numjobs=2 --set bs=8k --set=a.verify=0",
    ] {
        let mut command = fio(&folder, &format!("{DRIVE} --size=1m {options}"));
        assert_eq!(
            jobs(command.env("BS", "8k"), &["/jobname", "/write/total_ios"]),
            json!([["a", 256]]),
            "{options}"
        );
    }
}

#[test]
fn jobs_files_and_sections_are_reported_in_fios_groups() {
    let folder = scratch();
    fs::write(
        folder.path().join("a.fio"),
        "[global]\nsize=1m\n[x]\nnumjobs=2\n[y]\nnew_group\nbs=64k\n[z]\nverify=${UNSET}",
    )
    .unwrap();
    fs::write(folder.path().join("b.fio"), "[w]\nsize=2m\nrw=write").unwrap();
    let mut command = fio(&folder, &format!("a.fio {DRIVE} b.fio --section=x --section y --section=w"));
    let expected = json!([["x", 0, 256], ["x", 0, 256], ["y", 1, 16], ["w", 2, 0]]);
    assert_eq!(jobs(&mut command, &["/jobname", "/groupid", "/read/total_ios"]), expected);
}

#[test]
fn what_cannot_be_followed_is_refused_with_its_cause() {
    let folder = scratch();
    for (arguments, cause) in [
        ("--minimal", "--name=NAME"),
        ("--name=a", "how large"),
        ("--name=a --size=1m --iodepht=4", "did you mean `iodepth`"),
        ("--name=a --size=1m --verify_state_load=1", "a plan of its own"),
        ("--name=a --size=1m --pool=p --ioengine=rbd", "no such engine"),
        ("--name=a --size=1m --rw=write --readonly", "--readonly forbids"),
        ("--name=a --size=1m --directory=nowhere", "no folder"),
        ("--name=a --size", "needs a value"),
        ("--client=elsewhere a.fio", "only the machine that it runs on"),
    ] {
        fio(&folder, arguments).fails(2, &[cause]);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    let said = fio(&folder, &format!("--name=a {DRIVE} --size=1m --cpus_allowed=0 --exec_prerun=true"))
        .exits(0)
        .stdout;
    assert!(
        ["`cpus_allowed`", "never run: `exec_prerun`"]
            .iter()
            .all(|phrase| String::from_utf8_lossy(&said).contains(phrase))
    );
}

#[test]
#[cfg(unix)]
fn only_a_file_that_we_laid_out_is_written_without_consent() {
    let folder = scratch();
    let (path, write) = (folder.path().join("my file"), "--name=w --rw=randwrite --filename");
    let run = |more: &str| {
        let mut command = fio(&folder, write);
        command.arg("my file").args(more.split_whitespace());
        command
    };
    for (more, length) in [("--size=1m", 1 << 20), ("", 1 << 20), ("--size=2m", 2 << 20)] {
        assert_eq!(jobs(&mut run(more), &["/write/io_bytes"]), json!([[length]]));
        assert_eq!(path.metadata().unwrap().len(), length);
    }
    let mine = vec![7; 2 << 20];
    fs::write(&path, &mine).unwrap();
    let advice = "ssdlab fio --name=w --rw=randwrite --filename 'my file' --size=4m --destroy 'my file'";
    run("--size=4m").fails(2, &[advice]);
    assert_eq!(jobs(&mut run("--rw=read"), &["/read/io_bytes"]), json!([[2 << 20]]));
    assert_eq!(fs::read(&path).unwrap(), mine);
    run("--destroy").arg("my file").succeeds();
    run("").fails(2, &["--destroy"]);
    fio(&folder, "--name=a --size=1m --output").arg("my file").fails(2, &["--force"]);
}

#[test]
fn clones_in_a_folder_get_a_laid_out_region_each_and_leave_nothing() {
    let folder = scratch();
    fs::create_dir(folder.path().join("data")).unwrap();
    let arguments = "--directory=data --direct=1 --name=r --size=1m --numjobs=2 --name=w --rw=write --nrfiles=3 --filesize=1m --out result";
    let moved = jobs(&mut fio(&folder, arguments), &["/read/io_bytes", "/write/io_bytes"]);
    assert_eq!(moved, json!([[1 << 20, 0], [1 << 20, 0], [0, 3 << 20]]));
    let result = ssdlab("show result --json").current_dir(&folder).json();
    let layout = &result["tests"]["r-w"]["measurements"][0];
    assert_eq!([&result["target"]["capacity"], &layout["write"]["bytes"]], [5 << 20, 2 << 20]);
    assert_eq!(fs::read_dir(folder.path().join("data")).unwrap().count(), 0);
}

const LOGGED: &str = "--name=a --rw=randrw --bs=4k --ioengine=libaio --direct=1 --iodepth=4 --numjobs=1 --rate_iops=300,100 --runtime=5 \
    --time_based --log_avg_msec=1000 --write_bw_log=randrw-iodepth-4-numjobs-1 --write_iops_log=randrw-iodepth-4-numjobs-1 \
    --write_lat_log=randrw-iodepth-4-numjobs-1";

#[test]
fn json_terse_output_and_logs_tell_the_same_and_say_simulated() {
    let folder = scratch();
    let all = fio(&folder, &format!("{DRIVE} {LOGGED} --output-format=json,terse")).succeeds();
    let (terse, document) = all.split_once('\n').unwrap();
    let job = &serde_json::from_str::<Value>(document).unwrap()["jobs"][0];
    let fields: Vec<&str> = terse.split(';').collect();
    assert!(fields.len() == 122 && fields[1].contains("simulated") && job.get("usr_cpu").is_none());
    assert_eq!([fields[5], fields[46]], ["read", "write"].map(|side| job[side]["io_kbytes"].to_string()));
    for (kind, key) in [("bw", "/bw"), ("iops", "/iops"), ("lat", "/lat_ns/mean")] {
        let log = fs::read_to_string(folder.path().join(format!("randrw-iodepth-4-numjobs-1_{kind}.1.log")))
            .unwrap();
        for (direction, side) in [("0", "read"), ("1", "write")] {
            let lines = log.lines().map(|line| line.split(", ").collect::<Vec<_>>());
            let values: Vec<f64> =
                lines.filter(|line| line[2] == direction).map(|line| line[1].parse().unwrap()).collect();
            assert_eq!(values.len(), 5);
            assert_within(2.0, values.iter().sum::<f64>() / 5.0, number(job[side].pointer(key).unwrap()));
        }
    }
}

#[test]
#[ignore = "needs fio-plot"]
fn fio_plot_draws_our_json_and_logs() {
    let folder = scratch();
    fio(&folder, &format!("{LOGGED} --runtime=3 --size=4m --output-format=json --output=randrw-4-1.json"))
        .succeeds();
    for kind in ["-l -f read", "-H -f write", "-g -t iops lat", "-g -t bw"] {
        let arguments = format!("-i . -T ssdlab -r randrw -d 4 -n 1 -D 50 -o chart.png {kind}");
        Command::new("fio-plot")
            .args(arguments.split(' '))
            .env("MPLBACKEND", "Agg")
            .current_dir(&folder)
            .succeeds();
        assert!(fs::read(folder.path().join("chart.png")).unwrap().starts_with(b"\x89PNG"));
        fs::remove_file(folder.path().join("chart.png")).unwrap();
    }
}

#[test]
#[ignore = "needs fio"]
fn every_option_of_fios_is_known_and_our_json_has_only_its_keys() {
    let folder = scratch();
    let help = ["--cmdhelp=all", "--enghelp=libaio", "--enghelp=io_uring", "--enghelp=pvsync2"]
        .map(|help| crate::support::tool("fio", [help]));
    let names =
        help.iter().flat_map(|help| help.lines()).filter_map(|line| line.split(':').next().map(str::trim));
    let job: String = names.filter(|name| !name.is_empty()).map(|name| format!("{name}=0\n")).collect();
    fs::write(folder.path().join("all.fio"), format!("[global]\n{}[a]\n", job.replace("ioengine=0", "")))
        .unwrap();
    assert!(
        !String::from_utf8_lossy(&fio(&folder, "all.fio --dry-run").exits(2).stderr)
            .contains("not an option")
    );

    let arguments = "--name=a --rw=randrw --size=4m --direct=1 --fsync=4 --output-format=json";
    let theirs = Command::new("fio").args(arguments.split(' ')).current_dir(&folder).json();
    fn foreign(ours: &Value, theirs: &Value, path: &str) -> Vec<String> {
        let inner = |(key, value): (&String, &Value)| match theirs.get(key) {
            Some(theirs) => foreign(value, theirs, &format!("{path}/{key}")),
            None => vec![format!("{path}/{key}")],
        };
        ours.as_object().into_iter().flatten().flat_map(inner).collect()
    }
    let ours = fio(&folder, arguments).json();
    let more = ["/desc", "/read/lat_ns/percentile", "/write/lat_ns/percentile", "/ssdlab"];
    assert_eq!(foreign(&ours["jobs"][0], &theirs["jobs"][0], ""), more);
}

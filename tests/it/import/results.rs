//! `ssdlab import`, and our results in fio's shape.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Expect, assert_within, fixture, number, sample, scratch, ssdlab};

const MIB: f64 = 1.048576;
const KIB: f64 = 0.001024;

/// The tests, as `show` reads them back.
fn import(file: &Path) -> Value {
    let folder = scratch();
    ssdlab("import --out result").arg(file).current_dir(&folder).succeeds();
    ssdlab("show result --json").current_dir(&folder).json()["tests"].take()
}

#[test]
fn an_import_is_marked_stored_and_never_overwritten() {
    let folder = scratch();
    let run = || {
        let mut command = ssdlab("import --out result --name <b>Old</b>");
        command.arg(fixture("import/crystal-8.txt")).current_dir(&folder);
        command
    };
    let text = run().succeeds();
    assert!(text.contains("IMPORTED from CrystalDiskMark 8.0.4") && text.contains("RND4K Q32T16"), "{text}");
    let report = fs::read_to_string(folder.path().join("result/report.html")).unwrap();
    assert!(
        report.contains("CrystalDiskMark 8.0.4") && report.contains("3,146") && !report.contains("<b>Old")
    );
    run().fails(2, &["already holds a result"]);

    ssdlab("import --out other").arg(fixture("import/job.fio")).current_dir(&folder).fails(2, &["job file"]);
    assert!(!folder.path().join("other").exists());
}

#[test]
fn files_tell_apart_jobs_of_one_name() {
    let folder = scratch();
    let text = fs::read_to_string(fixture("import/fio-3.json")).unwrap();
    fs::write(folder.path().join("one.json"), &text).unwrap();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.path().join("two.json"), utf16).unwrap();
    let tests = &ssdlab("import one.json two.json --out result --json").current_dir(&folder).json()["tests"];
    assert_eq!(tests["one-pages"]["metrics"]["read_iops"], 6000.5);
    assert_eq!(tests["two-pages"]["metrics"], tests["one-pages"]["metrics"]);
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = scratch();
    fs::File::create(folder.path().join("huge.json")).unwrap().set_len(1 << 30).unwrap();
    ssdlab("import huge.json --out result").current_dir(&folder).fails(2, &["limit of 64 MiB"]);
}

#[test]
#[ignore = "needs the shared samples"]
fn crystal_samples_import_with_every_figure_they_print() {
    for entry in fs::read_dir(sample("cdm")).unwrap() {
        let path = entry.unwrap().path();
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).replace('\0', "");
        let words: Vec<&str> =
            text.split([' ', '[', ']', '\n', '\r']).filter(|word| !word.is_empty()).collect();
        let tests = import(&path);
        assert_eq!(tests.as_object().unwrap().len(), 8);
        for (unit, ending) in [("MB/s", "_mb_per_s"), ("IOPS", "_iops")] {
            let before_unit = words.windows(2).filter(|pair| pair[1] == unit);
            let printed: Vec<f64> = before_unit.filter_map(|pair| pair[0].parse().ok()).collect();
            let metrics =
                tests.as_object().unwrap().values().flat_map(|test| test["metrics"].as_object().unwrap());
            let imported: Vec<f64> =
                metrics.filter(|(key, _)| key.ends_with(ending)).map(|(_, v)| number(v)).collect();
            assert_eq!(imported, printed, "{}", path.display());
        }
    }
}

#[test]
#[ignore = "needs the shared samples"]
fn other_samples_import_with_the_figures_they_print() {
    for (file, count, test, side, mb_per_s, iops) in [
        ("fio-json/2.1.4-pkb.json", 5, "sequential_write", "write", 68_118.0 * KIB, 133.0),
        (
            "fio-json/2.17-pkb.json",
            2,
            "rand_16k_read_100-io-depth-1-num-jobs-2",
            "read",
            129_386.0 * KIB,
            8086.67,
        ),
        ("fio-json/3.1-intel-s4610.json", 1, "iotest", "read", 31_265.0 * KIB, 7816.30),
        ("fio-json/3.26-virtualclient.json", 1, "fio_randrw_1gb_4k_d1_th1_direct", "write", 8.87698, 2167.23),
        ("fio-json/3.34-leading-text.json", 1, "fiojob", "read", 41.380254, 10_102.6),
        (
            "iometer-csv/sqlserverio-2008.csv",
            24,
            "8k-0-read-100-random-8k-qd1",
            "write",
            9.347576 * MIB,
            1196.49,
        ),
        (
            "iometer-csv/sqlserverio-2008.csv",
            24,
            "8k-100-read-0-random-8k-qd128",
            "read",
            219.605 * MIB,
            28_109.46,
        ),
        ("diskspd/basilkisel.txt", 1, "diskspd-rnd4k-q32t2-50-writes", "read", 2.07 * MIB, 530.88),
        (
            "diskspd/virtualclient-2.2.0.txt",
            1,
            "diskspd-rnd4k-q3t800-100-writes",
            "write",
            8758.14 * MIB,
            2_242_082.85,
        ),
        (
            "diskspd/pkb-2.0.21a.xml",
            1,
            "diskspd-seq64k-q2t4-0-writes",
            "read",
            5961.80992 / 30.02,
            90_970.0 / 30.02,
        ),
        (
            "diskspd/virtualclient-2.0.21a.xml",
            1,
            "diskspd-rnd4k-q1t1-30-writes",
            "write",
            64.524288 / 120.01,
            15_753.0 / 120.01,
        ),
    ] {
        let tests = import(&sample(file));
        assert_eq!(tests.as_object().unwrap().len(), count, "{file}");
        // DiskSpd's 2.07 has only three digits.
        assert_within(0.25, number(&tests[test]["metrics"][format!("{side}_mb_per_s")]), mb_per_s);
        assert_within(0.001, number(&tests[test]["metrics"][format!("{side}_iops")]), iops);
    }
}

#[test]
#[ignore = "needs fio"]
fn the_logs_of_a_fio_run_agree_with_its_json() {
    let folder = scratch();
    let job = "--ioengine=null --size=1g --rw=randwrite --bs=8k --rate_iops=1000 --runtime=2 --output-format=json \
               --output=out.json --name=each --write_bw_log=each --write_lat_log=each \
               --name=averaged --log_avg_msec=250 --write_bw_log=averaged --write_iops_log=averaged";
    Command::new("fio").args(job.split_whitespace()).current_dir(&folder).succeeds();
    let command = "import out.json each_bw.1.log each_lat.1.log averaged_bw.2.log averaged_iops.2.log --out result --json";
    let tests = &ssdlab(command).current_dir(&folder).json()["tests"];
    for (log, job, metric, percent) in [
        ("each_bw-1", "each", "write_mb_per_s", 5.0),
        ("each_bw-1", "each", "write_iops", 5.0),
        ("each_lat-1", "each", "write_mean_us", 0.1),
        ("averaged_bw-2", "averaged", "write_mb_per_s", 10.0),
        ("averaged_iops-2", "averaged", "write_iops", 10.0),
    ] {
        assert_within(
            percent,
            number(&tests[log]["metrics"][metric]),
            number(&tests[job]["metrics"][metric]),
        );
    }
}

/// Leaves the folder `json`, and returns the review.
fn export_a_sweep(folder: &Path) -> Value {
    let command = "review sim:reference,capacity=1GiB --only queue-depth --set qd=1,4,16 --set time=100ms \
                   --set span=64MiB --out result --json";
    let review = ssdlab(command).current_dir(folder).json();
    ssdlab("export result --format fio-json --out json").current_dir(folder).succeeds();
    review
}

#[test]
fn exported_json_holds_our_figures_and_says_that_they_are_simulated() {
    let folder = scratch();
    let review = export_a_sweep(folder.path());
    let mut measurements = review["tests"]["queue-depth"]["measurements"].as_array().unwrap().iter();
    let ours = &measurements.find(|m| m["id"] == "read" && m["at"]["qd"] == 4.0).unwrap()["read"];
    let path = folder.path().join("json/queue-depth/4k/randread-4-1.json");
    let document: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let read = &document["jobs"][0]["read"];
    assert!(document["fio version"].as_str().unwrap().contains("simulated"));
    assert_within(0.01, number(&read["bw"]) * KIB, number(&ours["mb_per_s"]));
    assert_within(
        0.01,
        number(&read["clat_ns"]["percentile"]["50.000000"]) / 1e3,
        number(&ours["latency_us"]["p50"]),
    );
    let ranges =
        ["latency_ns", "latency_us", "latency_ms"].map(|unit| document["jobs"][0][unit].as_object().unwrap());
    assert_within(0.01, ranges.iter().flat_map(|unit| unit.values()).map(number).sum(), 100.0);
}

#[test]
#[ignore = "needs fio-plot"]
fn fio_plot_draws_our_exported_json() {
    let folder = scratch();
    export_a_sweep(folder.path());
    for (picture, kind) in [("bars.png", "-l -d 1 4 16"), ("histogram.png", "-H -d 4")] {
        let arguments =
            format!("-i json/queue-depth/4k -T ssdlab -r randread -n 1 -D 50 -o {picture} {kind}");
        Command::new("fio-plot")
            .args(arguments.split(' '))
            .env("MPLBACKEND", "Agg")
            .current_dir(&folder)
            .succeeds();
        assert!(fs::read(folder.path().join(picture)).unwrap().starts_with(b"\x89PNG"));
    }
}

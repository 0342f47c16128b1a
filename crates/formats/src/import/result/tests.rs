use std::collections::BTreeMap;
use std::path::Path;

use ssdlab_model::result::Status;

use super::read;
use super::row::Sheet;

const CRYSTAL: &str = include_str!("../../../../../tests/fixtures/import/crystal-8.txt");
const FIO: &str = include_str!("../../../../../tests/fixtures/import/fio-3.json");
const IOMETER: &str = include_str!("../../../../../tests/fixtures/import/iometer.csv");
const DISKSPD_TEXT: &str = include_str!("../../../../../tests/fixtures/import/diskspd.txt");
const DISKSPD_XML: &str = include_str!("../../../../../tests/fixtures/import/diskspd.xml");
const BANDWIDTH_LOG: &str = include_str!("../../../../../tests/fixtures/import/a_bw.log");

fn sheet(text: &str, name: &str) -> Sheet {
    read(text, Path::new(name), None).unwrap_or_else(|error| panic!("{error}:\n{text}"))
}

/// Each figure by its row's name and its key, to six decimals.
fn figures(text: &str, name: &str) -> BTreeMap<String, f64> {
    let rows = sheet(text, name).rows.into_iter();
    let named = rows.flat_map(|row| {
        row.figures.0.into_iter().map(move |(key, value)| (format!("{} {key}", row.name), value))
    });
    named.map(|(key, value)| (key, (value * 1e6).round() / 1e6)).collect()
}

#[track_caller]
fn assert_has(text: &str, name: &str, expected: &[(&str, f64)]) {
    let figures = figures(text, name);
    for (key, value) in expected {
        assert_eq!(figures.get(*key), Some(value), "{key} of {figures:#?}");
    }
}

#[test]
fn crystal_rows_are_named_by_their_workload() {
    let expected = [
        ("seq1m-q8t1-read read_mb_per_s", 3145.728),
        ("rnd4k-q32t16-write write_iops", 200_000.0),
        ("rnd4k-q32t16-write write_mean_us", 2558.0),
        ("seq1m-q8t1-mix-70 total_mb_per_s", 2621.44),
    ];
    assert_has(CRYSTAL, "", &expected);
    let sheet = sheet(CRYSTAL, "");
    assert_eq!(
        (sheet.tool.as_str(), sheet.drive.as_deref()),
        ("CrystalDiskMark 8.0.4", Some("Invented 500"))
    );
    assert_eq!([&sheet.rows[0].params["span"], &sheet.rows[0].params["runs"]], ["1 GiB", "5"]);
    assert_eq!(sheet.started, Some(1_709_971_500.0));
    let older = "Sequential Read : 1.000 MB/s\nSequential Write (Q= 32,T= 1) : 2.000 MB/s\n\
                 Random Read 4KB (QD=32) : 3.000 MB/s\nSequential Write (T= 1) : 0.000 MB/s";
    let names: Vec<String> = figures(older, "").into_keys().collect();
    assert_eq!(
        names,
        [
            "rnd4k-q32t1-read read_mb_per_s",
            "seq128k-q32t1-write write_mb_per_s",
            "seq1m-q1t1-read read_mb_per_s"
        ]
    );
}

#[test]
fn fio_2_counts_in_kib_and_microseconds() {
    assert_has(
        FIO,
        "",
        &[("pages read_mb_per_s", 49.152), ("pages read_mean_us", 600.0), ("pages read_p99_us", 1250.0)],
    );
    let old = r#"{"fio version": "fio-2.2", "jobs": [{"jobname": "a",
        "write": {"io_bytes": 2000, "bw": 1000, "iops": 250, "runtime": 2000, "lat": {"mean": 80.5}}}]}"#;
    assert_has(old, "", &[("a write_mb_per_s", 1.024), ("a write_mean_us", 80.5)]);
    assert_eq!(sheet(old, "").rows[0].stats.write.bytes, 2_048_000);
}

#[test]
fn fio_clones_add_up_and_interim_reports_do_not() {
    let mut document: serde_json::Value = serde_json::from_str(FIO).unwrap();
    document["jobs"] = vec![document["jobs"][0].clone(); 2].into();
    assert_has(&document.to_string(), "", &[("pages read_iops", 12_001.0), ("pages read_mean_us", 600.0)]);
    let printed = |seconds: &str| FIO.replace("1709971500000", &format!("17099715{seconds}000"));
    assert_eq!(sheet(&(printed("00") + &printed("01")), "").rows.len(), 1);
    assert_eq!(sheet(&(printed("00") + &printed("30")), "").rows.len(), 2);
    let failed = sheet(&FIO.replace("\"error\" : 0", "\"error\" : 5"), "");
    assert!(matches!(failed.rows[0].status, Some(Status::Failed(_))));
}

#[test]
fn a_stall_in_a_fio_log_is_zeros() {
    let kib: Vec<u64> =
        sheet(BANDWIDTH_LOG, "a_bw.1.log").rows[0].samples.iter().map(|s| s.write_bytes >> 10).collect();
    assert_eq!(kib, [2000, 2000, 0, 0, 1000]);
    assert_has(BANDWIDTH_LOG, "a_bw.log", &[("a_bw write_mb_per_s", 1.024)]);
    assert_has(BANDWIDTH_LOG, "a_iops.log", &[("a_iops write_iops", 1000.0)]);
    assert_has("500, 20, 90, 1, 0, 0\n1000, 40, 90, 1, 0, 0", "a_iops.log", &[("a_iops write_iops", 30.0)]);
}

#[test]
fn a_fio_log_without_averaging_has_a_line_for_each_request() {
    let log: String = (0..=2000).map(|ms| format!("{ms}, {}, 0, 4096, 0\n", 1000 * (ms % 100 + 1))).collect();
    assert_has(&log, "a_bw.log", &[("a_bw read_iops", 1000.5), ("a_bw read_mb_per_s", 4.098048)]);
    assert_has(&log, "a_lat.log", &[("a_lat read_p99_us", 99.0), ("a_lat read_max_us", 100.0)]);
}

#[test]
fn iometer_columns_are_read_by_name() {
    let expected = [
        ("oltp-8k-qd4 read_mb_per_s", 49.152),
        ("oltp-8k-qd1 write_mb_per_s", 8.192),
        ("oltp-8k-qd1 read_mean_us", 300.0),
    ];
    assert_has(IOMETER, "", &expected);
    assert_has(&IOMETER.replace("MiBps (Binary)", "MBps").replace("MBps (Decimal)", "Other"), "", &expected);
    assert_has(&IOMETER.replace(',', ";").replace('.', ","), "", &expected);
    assert_eq!(sheet(IOMETER, "").drive.as_deref(), Some("Invented 500"));
}

#[test]
fn diskspd_text_and_xml_agree() {
    let name = "diskspd-rnd8k-q4t1-25-writes";
    assert_has(
        DISKSPD_XML,
        "",
        &[(&format!("{name} read_mb_per_s"), 49.152), (&format!("{name} write_p99_us"), 500.0)],
    );
    assert_eq!(figures(DISKSPD_TEXT, ""), figures(DISKSPD_XML, ""));
}

#[test]
fn pasted_results_read_the_same() {
    let collapse = |text: &str| {
        text.lines().map(|l| l.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
    };
    let decimal_commas = |text: &str| {
        let is_digit = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
        text.char_indices()
            .map(|(at, c)| if c == '.' && is_digit(at - 1) && is_digit(at + 1) { ',' } else { c })
            .collect()
    };
    let changes: [&dyn Fn(&str) -> String; 5] = [
        &collapse,
        &decimal_commas,
        &|text| {
            format!(
                "My new \"drive {{at last}}, sequential read: 560 MB/s!\n[code]\n{text}[/code]\nIs that, well, normal?"
            )
        },
        &|text| text.lines().map(|line| format!("> {}\n\n", line.replace(' ', "\u{a0}"))).collect(),
        &|text| text.replace('\n', " \t\n"),
    ];
    for text in [CRYSTAL, FIO, IOMETER, DISKSPD_TEXT, DISKSPD_XML, BANDWIDTH_LOG] {
        for change in changes {
            assert_eq!(figures(&change(text), "a_bw.log"), figures(text, "a_bw.log"), "{}", change(text));
        }
    }
    assert_eq!(figures(&FIO.replacen('{', r#"{"disk_util": [{"name": "a"}],"#, 1), ""), figures(FIO, ""));
    assert_eq!(figures(&CRYSTAL.replace('\n', " "), ""), figures(CRYSTAL, ""));
}

#[test]
fn what_is_no_whole_result_is_refused_with_the_cause() {
    let deep = format!("<Results>{}<TimeSpan/></Results>", "<a>".repeat(100_000));
    for (text, phrase) in [
        ("", "empty"),
        ("hello", "not a result"),
        ("[a]\nrw=read", "job file"),
        ("Run status group 0 (all jobs):", "it reads fio's output"),
        ("CrystalDiskMark 8.0.4", "no measured figure"),
        (&FIO[..400], "cut short"),
        (&DISKSPD_XML[..900], "cut short"),
        (&IOMETER[..IOMETER.len() - 40], "line 17: the row is cut short"),
        (&DISKSPD_TEXT[..DISKSPD_TEXT.find("Write IO").unwrap()], "copy the whole"),
        (&IOMETER.replacen("ALL,", "AL,", 1), "line 15: `al` is no target type"),
        (&deep, "limit of 64"),
        (BANDWIDTH_LOG, "NAME_bw.log"),
        ("1, 1, 0, 4096\noops\n2, 1, 0, 4096", "line 2 is not"),
    ] {
        let message = read(text, Path::new("result.txt"), None).unwrap_err().to_string();
        assert!(message.contains(phrase), "`{phrase}` is not in: {message}");
    }
}

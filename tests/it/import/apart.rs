//! Two drives or two runs are never merged, and no row is lost without a word.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Expect, fixture, scratch, ssdlab};

fn text(file: &str) -> String {
    fs::read_to_string(fixture(file)).unwrap()
}

fn command(post: &str, flags: &str) -> (TempDir, Command) {
    let folder = scratch();
    fs::write(folder.path().join("post.txt"), post).unwrap();
    let mut command = ssdlab(&format!("import post.txt --out result {flags}"));
    command.current_dir(&folder);
    (folder, command)
}

fn import(post: &str, flags: &str) -> Value {
    let (_folder, mut command) = command(post, &format!("--json {flags}"));
    command.json()
}

/// What the terminal shows, on one line.
fn shown(post: &str, flags: &str) -> String {
    let (_folder, mut command) = command(post, flags);
    command.succeeds().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Of each test that has it, to two decimals.
fn figures(result: &Value, key: &str) -> Vec<f64> {
    let tests = result["tests"].as_object().unwrap().values();
    tests
        .filter_map(|test| test["metrics"][key].as_f64())
        .map(|value| (value * 100.0).round() / 100.0)
        .collect()
}

#[track_caller]
fn assert_refused(post: &str, phrases: &[&str]) {
    let (folder, mut command) = command(post, "");
    command.fails(2, phrases);
    assert!(!folder.path().join("result").exists());
}

#[test]
fn kdiskmark_counts_1_024_000_bytes_to_its_megabyte() {
    let post = text("cases/kdiskmark-units.txt");
    // 3,000 requests of 1 MiB and 100,000 of 4 KiB. Without its title, the IOPS show the unit.
    for post in [&post, &post[post.find("[Read]").unwrap()..]] {
        assert_eq!(figures(&import(post, ""), "read_mb_per_s"), [3145.73, 409.6]);
    }
    let mended = post.replace("3072.000", "3145.728").replace("400.000", "409.600");
    assert_eq!(figures(&import(&mended, ""), "read_mb_per_s"), [3145.73, 409.6]);
}

#[test]
fn two_drives_in_a_post_of_as_ssd_are_imported_one_at_a_time() {
    let post = text("cases/asssd-two-drives.txt");
    assert_refused(&post, &["part 1 is of Alpha NVMe", "part 2 is of Beta SATA", "--part"]);
    for (part, name, speed) in [(1, "Alpha NVMe", 3145.73), (2, "Beta SATA", 524.29)] {
        assert_eq!(figures(&import(&post, &format!("--part {part}")), "read_mb_per_s"), [speed]);
        assert!(shown(&post, &format!("--part {part}")).starts_with(name));
    }
    let (_folder, mut third) = command(&post, "--part 3");
    third.fails(2, &["no part 3", "2 parts"]);
    assert_refused("AS SSD Benchmark\nSeq:\nRead: 500 MB/s\nRead: 3000 MB/s", &["2 runs"]);
}

#[test]
fn two_runs_of_crystaldiskmark_get_no_verdict_together() {
    let post = text("cases/cdm-two-drives.txt");
    assert_refused(&post, &["2 runs", "150.0 MB/s", "3000.0 MB/s"]);
    assert_eq!(figures(&import(&post, "--part 2"), "read_mb_per_s"), [3000.0, 70.0]);
    assert!(shown(&post, "--part 2").contains("reads at up to 3,000 MB/s"));
    let both = shown(&post, "--part 1,2");
    assert!(both.contains("There is no verdict") && !both.contains("reads at up to"), "{both}");

    let row = |speed: &str| format!("Sequential Read : {speed} MB/s\n");
    assert_refused(&format!("before\n{}after\n{}", row("100.000"), row("500.000")), &["2 runs"]);
    let whole = text("import/crystal-8.txt");
    assert_refused(&format!("{whole}{}", row("500.000")), &["2 runs"]);
    assert_refused(&text("import/yabs.txt").repeat(2), &["2 runs"]);
}

#[test]
fn jobs_on_different_drives_are_not_one_drives() {
    let json = |disk: &str| {
        text("import/fio-3.json").replacen('{', &format!(r#"{{"disk_util": [{{"name": "{disk}"}}],"#), 1)
    };
    let later = |json: String| json.replace("1709971500000", "1709971600000");
    let normal = |disk: &str| {
        format!(
            "{}\nDisk stats (read/write):\n  {disk}: ios=250/0, merge=0/0\n",
            text("import/fio-normal.txt")
        )
    };
    let mut one_run: Value = text("import/fio-3.json").parse().unwrap();
    let on = |device: &str| {
        let mut job = one_run["jobs"][0].clone();
        job["job options"]["filename"] = device.into();
        job
    };
    one_run["jobs"] = vec![on("/dev/sda"), on("/dev/sdb")].into();
    let (diskspd, iometer) = (text("import/diskspd.txt"), text("import/iometer.csv"));
    let xml = |path: &str| {
        text("import/diskspd.xml")
            .replace("<Thread><Target>", &format!("<Thread><Target><Path>{path}</Path>"))
    };
    for (post, second) in [
        (json("sda") + &later(json("sdb")), "sdb"),
        (normal("sda") + &normal("sdb"), "sdb"),
        (one_run.to_string(), "sdb"),
        (diskspd.clone() + &diskspd.replace("D:", "E:"), "E:"),
        (xml("D:\\a") + &xml("e:\\a"), "E:"),
        (iometer.clone() + &iometer.replace("1: \"Invented 500", "2: \"Other 250"), "Other 250"),
    ] {
        assert_refused(&post, &["different drives", second]);
        assert_eq!(figures(&import(&post, "--part 1"), "read_iops").len(), 1, "{post}");
    }
    assert_eq!(figures(&import(&(normal("sda") + &normal("sda")), ""), "read_iops"), [249.0; 2]);
}

#[test]
fn files_that_name_different_drives_are_not_one_drives() {
    let (folder, post) = (scratch(), text("import/as-ssd.txt"));
    fs::write(folder.path().join("a.txt"), &post).unwrap();
    fs::write(folder.path().join("b.txt"), post.replace("Acme X1", "Other")).unwrap();
    ssdlab("import a.txt b.txt --out r").current_dir(&folder).fails(2, &["Acme X1 and Other", "--name"]);
    ssdlab("import a.txt b.txt --out r --name Mine").current_dir(&folder).succeeds();
}

#[test]
fn runs_of_one_job_are_neither_added_up_nor_overwritten() {
    let json = text("import/fio-3.json");
    let beside =
        json.replace("\"bs\" : \"8k\"", "\"bs\" : \"8k\", \"directory\" : \"b\"").replace("6000.5", "900.5");
    let heading = |end: &str, iops: u32| {
        format!(
            "a: (groupid=0, jobs=1): err= 0{end}\n read: IOPS={iops}, BW=400KiB/s (410kB/s)(4000KiB/10000msec)\n"
        )
    };
    let at = |time: &str, iops| heading(&format!(": pid=7: Mon Jul  1 {time} 2013"), iops);
    let terse = text("import/fio-terse.txt").replace(";100.000000%;", ";0.000000%;");
    let total = |iops: &str| {
        let whole = text("cases/diskspd-total-only.txt");
        whole[whole.find("Total IO").unwrap()..].replace("1000.00", iops)
    };
    let totals = "READ: bw=100MiB/s (105MB/s), run=10-10msec\nREAD: bw=200MiB/s (210MB/s), run=10-10msec";
    for (post, key, truth) in [
        (json.clone() + &beside, "read_iops", vec![6000.5, 900.5]),
        (heading("", 100) + &heading("", 200), "read_iops", vec![100.0, 200.0]),
        (at("22:14:42", 100) + &at("22:20:00", 200), "read_iops", vec![100.0, 200.0]),
        (terse.repeat(2), "read_iops", vec![299.0; 2]),
        (total("1000.00") + &total("2000.00"), "total_iops", vec![1000.0, 2000.0]),
        (heading("", 100) + totals, "read_mb_per_s", vec![0.41, 209.72]),
    ] {
        assert_eq!(figures(&import(&post, ""), key), truth, "{post}");
    }
    assert!(shown(&(json + &beside), "").contains("There is no verdict"));
}

#[test]
#[ignore = "needs fio"]
fn fios_reports_along_the_way_are_no_runs_of_their_own() {
    let job =
        "--name=a --ioengine=null --size=1g --rate_iops=100 --number_ios=230 --numjobs=2 --status-interval=1";
    let post = Command::new("fio").args(job.split(' ')).current_dir(scratch().path()).succeeds();
    assert!(post.matches("Run status").count() > 1, "{post}");
    let result = import(&post, "");
    assert_eq!(figures(&result, "read_iops").len(), 1, "{post}");
    assert!(result.to_string().contains("the sums of 2 jobs"), "{result}");
}

#[test]
fn as_ssds_view_of_iops_has_all_its_rows() {
    let result = import(&text("cases/asssd-iops-view.txt"), "");
    assert_eq!(result["tests"].as_object().unwrap().keys().collect::<Vec<_>>(), ["16mb", "4k", "512b"]);
    assert_eq!(figures(&result, "read_iops"), [150.0, 15_000.0, 10_000.0]);
    assert_eq!(figures(&result, "write_iops"), [70.0, 30_000.0, 20_000.0]);
}

#[test]
fn further_lines_in_a_table_of_yabs_are_tests_of_their_own() {
    let post = text("cases/yabs-extra-rows.md");
    let tests = &import(&post, "")["tests"];
    for (test, key, truth) in [
        ("4k-read", "read_iops", 10_000),
        ("4k-write", "write_iops", 2000),
        ("4k-randread", "read_iops", 4000),
        ("64k-randwrite", "write_iops", 500),
    ] {
        assert_eq!(tests[test]["metrics"][key], truth, "{tests}");
    }
    assert_eq!(tests.as_object().unwrap().len(), 8);
    assert_refused(&post.replace("Randread", "Read"), &["one line too many"]);
}

#[test]
fn what_gives_no_row_is_named() {
    let (as_ssd, crystal) = (text("import/as-ssd.txt"), text("import/crystal-8.txt"));
    for (post, notice) in [
        (format!("{as_ssd}ISO:\nSpeed: 300.00 MB/s"), "not imported: Speed: 300.00 MB/s"),
        (format!("{as_ssd}Score:\nRead: 1234"), "not imported: Score, Read: 1234"),
        (crystal.replace("3145.728 MB/s", "3.146 GB/s"), "not imported: SEQ 1MiB (Q= 8, T= 1): 3.146 GB/s"),
        (text("import/yabs.txt") + "Total | 80.00 MB/s | 640.00 MB/s", "not imported: Total"),
        (format!("{crystal}{as_ssd}"), "also holds CrystalDiskMark's text"),
    ] {
        let shown = shown(&post, "");
        assert!(shown.contains(notice), "no `{notice}` in {shown}");
    }
}

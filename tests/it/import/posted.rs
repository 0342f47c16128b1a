//! fio's text as people post it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Expect, fixture, scratch, ssdlab};

/// The metrics of each test, in order.
fn import(text: &str) -> Vec<Value> {
    import_with(text, "")
}

fn import_with(text: &str, flags: &str) -> Vec<Value> {
    let folder = scratch();
    fs::write(folder.path().join("post.txt"), text).unwrap();
    let result = ssdlab(&format!("import post.txt --json --out result {flags}")).current_dir(&folder).json();
    result["tests"].as_object().unwrap().values().map(|test| test["metrics"].clone()).collect()
}

#[test]
fn what_stands_around_a_result_changes_nothing() {
    for file in ["fio-normal.txt", "fio-terse.txt", "as-ssd.txt", "yabs.txt"] {
        let text = fs::read_to_string(fixture("import").join(file)).unwrap();
        let clean = import(&text);
        for posted in [
            format!("me@box:~$ sudo fio --name=x --bw=1\n{text}me@box:~$ exit"),
            format!("Mine is slow:\n[CODE=bash]{}[/CODE]\nWhy?", text.trim_end()),
            format!("```console\n{text}```"),
            format!("<pre>{}</pre>", text.replace('>', "&gt;").replace('\n', "<br>")),
            text.lines()
                .map(|line| format!("> **{}**\n", line.split_whitespace().collect::<Vec<_>>().join(" ")))
                .collect(),
        ] {
            assert_eq!(import(&posted), clean, "{posted}");
        }
        let second = if file == "fio-terse.txt" { text.clone() } else { format!("\n{text}") };
        let flags = if file.starts_with("fio") { "" } else { "--part 1,2" };
        assert_eq!(import_with(&(text + &second), flags), [clean.clone(), clean].concat(), "{file}");
    }
}

#[test]
fn pieces_and_old_versions_give_what_they_hold() {
    let figures = |text: &str, keys: &[&str]| -> Value {
        let round = |value: &Value| value.as_f64().map(|number| (number * 100.0).round() / 100.0);
        import(text).iter().map(|test| keys.iter().map(|key| round(&test[key])).collect::<Value>()).collect()
    };
    let old = "a: (groupid=0, jobs=1): err= 0: pid=7: Mon Jul  1 22:14:42 2013\n  read : io=1024.0MB, bw=2000KB/s, iops=500 , runt=524288msec\n    clat (msec): min=1 , max=1.5K, avg= 2.00, stdev= 1.0\n  write: io=1000KB, bw=4096 B/s, iops=1 , runt=524288msec";
    assert_eq!(
        figures(old, &["read_mb_per_s", "read_iops", "read_mean_us", "read_max_us", "write_iops"]),
        json!([[2.05, 500.0, 2000.0, 1.5e6, 1.0]])
    );
    let grouped =
        "write: io=1,024MB, bw=1,000KB/s, iops=250, runt=9msec\nclat (usec): min=2, max=16,927, avg=75,37";
    assert_eq!(
        figures(grouped, &["write_mb_per_s", "write_max_us", "write_mean_us"]),
        json!([[1.02, 16927.0, 75.37]])
    );
    let garbled = "read: IOPS=10, BW=40KiB/s (41kB/s)\nwrite: IOPS=lots\nlat (usec): min=1, max=9, avg=5.00";
    assert_eq!(figures(garbled, &["read_iops", "read_mean_us"]), json!([[10.0, null]]));
    // 20,000 requests of 4 KiB are 81.92 MB, in the older yabs and in the newer.
    for printed in ["80.00", "81.92"] {
        let table = format!("Block Size | 4k (IOPS)\nRead | {printed} MB/s (20.0k)");
        assert_eq!(figures(&table, &["read_mb_per_s"]), json!([[81.92]]));
    }
    let lines = "read: IOPS=15.6k, BW=60.9MiB/s (63.9MB/s)(3070MiB/50400msec)\nwrite: IOPS=5200, BW=20.3MiB/s (21.3MB/s)(1026MiB/50400msec)\nand on the other drive\nwrite: IOPS=100, BW=400KiB/s (410kB/s)(4000KiB/10000msec)";
    assert_eq!(figures(lines, &["read_iops", "write_iops"]), json!([[15600.0, 5200.0], [null, 100.0]]));
    let totals = "Run status group 0 (all jobs):\n READ: bw=100MiB/s (105MB/s), 100MiB/s-100MiB/s (105MB/s-105MB/s), io=1000MiB (1049MB), run=10000-10000msec\nRun status group 1 (all jobs):\n WRITE: io=1000.0MB, aggrb=1000KB/s, minb=1000KB/s, maxb=1000KB/s, mint=9msec, maxt=9msec";
    assert_eq!(figures(totals, &["read_mb_per_s", "write_mb_per_s"]), json!([[104.86, null], [null, 1.02]]));
}

#[test]
#[ignore = "needs fio"]
fn the_three_outputs_of_one_run_agree() {
    for (options, terse) in [
        ("--rw=randrw --rwmixread=70 --bs=4k --ioengine=libaio --iodepth=8", 3),
        ("--rw=write --bs=16k --fdatasync=1", 4),
        ("--rw=randread --numjobs=3", 3),
        ("--rw=read --bs=1m --numjobs=2 --group_reporting --name=b --stonewall --rw=randwrite", 5),
        ("--rw=randread --rate_iops=40 --lat_percentiles=1", 2),
    ] {
        let folder = scratch();
        let arguments = format!(
            "--output-format=normal,terse,json --terse-version={terse} --size=4m --direct=1 --runtime=1200ms --time_based --name=a {options}"
        );
        let all =
            std::process::Command::new("fio").args(arguments.split(' ')).current_dir(&folder).succeeds();
        let (start, end) = (all.find("{\n").unwrap(), all.rfind("\n}\n").unwrap() + 3);
        let text = [&all[..start], &all[end..]].concat();
        let (terse, normal): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.contains("%;"));
        let exact = import(&all[start..end]);
        for (name, lines) in [("terse", terse), ("normal", normal)] {
            let read = import(&lines.join("\n"));
            assert_eq!(read.len(), exact.len(), "{name}: {all}");
            for (key, truth, read) in exact.iter().zip(&read).flat_map(|(exact, read)| {
                exact.as_object().unwrap().iter().map(move |(key, truth)| (key, truth, read))
            }) {
                if name == "terse" && key.starts_with("flush") {
                    continue;
                }
                let (truth, read) = (
                    truth.as_f64().unwrap(),
                    read[key].as_f64().unwrap_or_else(|| panic!("{name} has no {key}: {all}")),
                );
                // Text has three digits or more, and both cut IOPS and percentiles to whole numbers, clone by clone.
                let whole = if key.ends_with("mb_per_s") { 0.004 } else { 3.0 };
                let digits = if name == "normal" { 0.011 * truth } else { 0.0 };
                assert!(
                    (truth - read).abs() <= digits.max(whole),
                    "{name} {key}: {read}, not {truth}\n{all}"
                );
            }
        }
    }
}

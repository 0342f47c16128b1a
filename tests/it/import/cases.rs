//! Small files that were once read wrongly or refused, each with its right result.

use serde_json::Value;

use crate::support::{Expect, assert_within, fixture, number, scratch, ssdlab};

const REVIEW: &str = "review sim:reference,capacity=64MiB --json --plan";

/// The result, and all that was said beside it.
fn run(arguments: &str, file: &str) -> (Value, String) {
    let path = Some(fixture("cases").join(file))
        .filter(|path| path.exists())
        .unwrap_or(fixture("import").join(file));
    let output = ssdlab(arguments).arg(path).args(["--out", "result"]).current_dir(scratch().path()).exits(0);
    let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    (serde_json::from_slice(&output.stdout).unwrap(), text)
}

/// A file, figures by their place under `tests`, and phrases.
type Case<'a> = (&'a str, &'a [(&'a str, f64)], &'a [&'a str]);

fn check(arguments: &str, percent: f64, cases: &[Case]) {
    for (file, figures, phrases) in cases {
        let (result, text) = run(arguments, file);
        for (place, truth) in *figures {
            let (test, place) = place.split_once('/').unwrap();
            let mut tests = result["tests"].as_object().unwrap().iter();
            let (_, test) = tests
                .find(|(name, _)| test == "*" || *name == test)
                .unwrap_or_else(|| panic!("{file}: {text}"));
            let figure = test["metrics"].get(place).or(test["measurements"]
                .as_array()
                .unwrap()
                .last()
                .unwrap()
                .pointer(&format!("/{place}")));
            assert_within(percent, number(figure.unwrap_or(&Value::Null)), *truth);
        }
        phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "{file}: no `{phrase}` in {text}"));
    }
}

#[test]
fn jobs_run_as_they_do_in_fio() {
    const MIB: f64 = 1_048_576.0;
    check(
        REVIEW,
        2.0,
        &[
            ("startdelay-dilutes.fio", &[("*/read_iops", 10_240.0)], &[]),
            ("startdelay-eats-ramp.fio", &[("*/read_iops", 10_240.0), ("*/seconds", 2.0)], &[]),
            (
                "startdelay-stonewall.fio",
                &[("first/read_iops", 100.0), ("second/read_iops", 100.0), ("third/read_iops", 100.0)],
                &["fio counts from its own start"],
            ),
            ("one.fio", &[("*/read_iops", 10_239.0)], &[]),
            ("flush-latency-hidden.fio", &[("*/flush_mean_us", 307.0), ("*/flush_p99_us", 307.0)], &[]),
            ("size-shrunk.fio", &[("*/write/bytes", 64.0 * MIB)], &["10 GiB is cut"]),
            ("size-over-filesize.fio", &[("*/read/bytes", 4.0 * MIB)], &[]),
            ("buffered-odd-block.fio", &[("*/write/ios", 1233.0), ("*/flush/ios", 1233.0)], &[]),
            ("nrfiles.fio", &[("*/read/bytes", 16.0 * MIB)], &["files of `nrfiles`"]),
            ("prio.fio", &[("*/read/bytes", 16.0 * MIB)], &[]),
            ("sync-queued.fio", &[("*/mean_queue_depth", 4.0)], &[]),
            ("double-percent.fio", &[("*/read/bytes", 64.0 * MIB)], &[]),
            ("command-line.sh", &[("r/read/bytes", 16.0 * MIB)], &["`iodepth` is taken as 1"]),
        ],
    );
    assert!(ssdlab("plans").arg(fixture("cases/percent-sign.fio")).succeeds().contains("weight = 70"));
    let plan = ssdlab("plans").arg(fixture("cases/zoned-blank-share.fio")).succeeds();
    assert!(plan.contains(r#"requests = "15%", size = "70%""#), "{plan}");
    assert!(
        run(&REVIEW.replace("--json", "--json --dry-run"), "size-shrunk.fio").1.contains("10 GiB is cut")
    );
    assert!(
        !run(&REVIEW.replace("--json", "--json --set nrfiles=1"), "nrfiles.fio")
            .1
            .contains("files of `nrfiles`")
    );
}

#[test]
fn results_are_read_as_their_tools_meant_them() {
    check(
        "import --json",
        0.05,
        &[
            (
                "kdiskmark.txt",
                &[("*/read_mb_per_s", 524.29)],
                &["KDiskMark 3.2.0", "the mean of its runs", "419.43"],
            ),
            (
                "amorphous.txt",
                &[("*/read_mb_per_s", 524.29)],
                &["AmorphousDiskMark 4.0.1", "the median", "419.43"],
            ),
            ("cdm9-zero-fill.txt", &[], &["The data was zeros"]),
            ("fio2_lat.log", &[], &["microseconds"]),
            ("fio-sync-latency.json", &[("*/flush_mean_us", 4980.0), ("*/flush_p99_us", 12_000.0)], &[]),
            (
                "fio-normal.txt",
                &[("reads/read_iops", 249.0), ("reads/read_mb_per_s", 1.023), ("reads/read_p99_us", 578.0)],
                &["fio 3.41"],
            ),
            (
                "fio-terse.txt",
                &[("t/read_iops", 299.0), ("t/read_mb_per_s", 1.227), ("t/read_p99_us", 15_007.0)],
                &["fio 3.41"],
            ),
            (
                "as-ssd.txt",
                &[
                    ("seq/read_mb_per_s", 524.29),
                    ("seq/write_mb_per_s", 419.43),
                    ("4k/read_mb_per_s", 41.94),
                    ("4k/write_mb_per_s", 104.86),
                ],
                &["AS SSD 2.0", "Acme X1"],
            ),
            (
                "diskspd-total-only.txt",
                &[("*/total_mb_per_s", 4.096), ("*/total_iops", 1000.0)],
                &["DiskSpd"],
            ),
            (
                "yabs.txt",
                &[
                    ("4k/read_iops", 1e4),
                    ("4k/write_iops", 1e4),
                    ("64k/read_iops", 5e3),
                    ("4k/read_mb_per_s", 40.96),
                ],
                &["yabs"],
            ),
        ],
    );
}

#[test]
fn a_power_log_with_unquoted_decimal_commas_is_refused() {
    let folder = scratch();
    let mut review = ssdlab(REVIEW);
    review.arg(fixture("cases/one.fio")).args(["--meter", "log", "--out"]).arg(folder.path()).succeeds();
    let mut power = ssdlab("power --offset 1s");
    power.arg(folder.path()).arg(fixture("cases/power-unquoted-decimal-comma.csv")).fails(2, &["cell"]);
}

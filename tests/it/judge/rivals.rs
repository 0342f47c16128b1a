//! Places and margins among rivals.

use ssdlab_report::html::Extras;
use ssdlab_report::verdict::Summary;

use super::{analysed, review};
use crate::support::{Expect, scratch, ssdlab};

const PEAK: &str =
    r#"tests = [{ use = "peak", params = { time = "50ms", rest = "1s", threads = 1, span = "32MiB" } }]"#;

#[test]
fn a_near_twin_does_not_hide_the_lead_over_a_slow_drive() {
    let folder = scratch();
    let drives = [
        ("Fast", "sim:tlc-nvme-1tb,capacity=2GB"),
        ("Twin", "sim:tlc-nvme-1tb,capacity=2GB,link_read=7050MB/s"),
        ("SATA", "sim:mx100-512,capacity=2GB"),
    ];
    let mut results = drives.map(|(name, target)| analysed(&review(folder.path(), name, target, PEAK, "")));
    let mut said = String::new();
    for _ in 0..2 {
        let summary = Summary::of(&results, &Extras::default());
        let lines = summary.lead.last().into_iter().chain(&summary.leads).chain(&summary.trails);
        said.extend(lines.map(|line| line.plain_text() + "\n"));
        results.rotate_right(1);
    }
    assert!(said.contains("it comes joint 1st") && said.contains("it comes 3rd"), "{said}");
    insta::assert_snapshot!(said);
}

#[test]
fn compare_and_report_judge_one_pair_of_single_runs_alike() {
    let folder = scratch();
    let [slow, fast] = [("Slow", "sim:mx100-512,capacity=2GB"), ("Fast", "sim:tlc-nvme-1tb,capacity=2GB")]
        .map(|(name, target)| review(folder.path(), name, target, PEAK, ""));
    let compared = ssdlab("compare --json").args([&fast, &slow]).json();
    let read = &compared["comparisons"][0]["tests"][0]["metrics"][0];
    assert_eq!([&read["key"], &read["verdict"]], ["sequential_read_mb_per_s", "worse"]);
    assert!(read["basis"].is_null());
    let summary = Summary::of(&[analysed(&slow), analysed(&fast)], &Extras::default());
    assert!(summary.trails.iter().any(|line| line.text.starts_with("Peak sequential read")), "{summary:?}");
}

#[test]
fn each_place_names_its_row() {
    let folder = scratch();
    let post = |speed: f64| {
        let row = |depth: u32| {
            format!(
                "  SEQ    1MiB (Q=  {depth}, T= 1): {speed:.3} MB/s [ {:.1} IOPS] < 2000.00 us>\n",
                speed / 1.048576
            )
        };
        format!(
            "CrystalDiskMark 8.0.4 x64\n\n[Write]\n{}{}\nProfile: Default\n   Test: 1 GiB (x5)\n",
            row(8),
            row(1)
        )
    };
    let results = [("Fast", post(1000.0)), ("Slow", post(500.0))].map(|(name, text)| {
        std::fs::write(folder.path().join("post.txt"), text).unwrap();
        ssdlab(&format!("import post.txt --name {name} --out {name}")).current_dir(&folder).succeeds();
        analysed(&folder.path().join(name))
    });
    let leads = Summary::of(&results, &Extras::default()).leads;
    let subjects: std::collections::HashSet<&str> =
        leads.iter().map(|line| line.text.split(" is ").next().unwrap()).collect();
    assert!(leads.len() > 1 && subjects.len() == leads.len(), "{leads:#?}");
}

#[test]
fn the_overall_place_says_what_may_be_noise_and_who_is_left_out() {
    let folder = scratch();
    let drives = [
        ("One", "sim:mx100-512,capacity=2GB", PEAK.to_owned()),
        ("Two", "sim:mx100-512,capacity=2GB,link_read=450MB/s,link_write=400MB/s", PEAK.to_owned()),
        ("Other", "sim:mx100-512,capacity=2GB", PEAK.replace("50ms", "80ms")),
    ];
    let results =
        drives.map(|(name, target, plan)| analysed(&review(folder.path(), name, target, &plan, "")));
    let said = Summary::of(&results, &Extras::default()).lead.pop().unwrap().text;
    assert!(
        said.contains("The margin to Two may be noise") && said.contains("leaves out 1 other result"),
        "{said}"
    );
}

//! `ssdlab report`, on results of simulated drives.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Expect, scratch, ssdlab};

const SHORT: &str = "--only peak --set peak.time=50ms --set peak.ramp=0s";

fn review(folder: &Path, target: &str, name: &str, options: &str) -> PathBuf {
    let out = folder.join(format!("result-{}", fs::read_dir(folder).unwrap().count()));
    ssdlab(&format!("review {target} {options} --out")).arg(&out).args(["--name", name]).succeeds();
    out
}

/// The words of a page that a reader without scripts can see.
fn readable(page: &Path) -> String {
    let page = fs::read_to_string(page).unwrap();
    let pieces = page.split_once("</head>").unwrap().1.split("</script>");
    let body: String = pieces.map(|piece| piece.split("<script").next().unwrap()).collect();
    let texts = body.split('<').map(|piece| piece.split_once('>').map_or("", |(_, text)| text));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}

#[test]
fn a_folder_of_results_gets_prices_ratings_and_scaling() {
    let folder = scratch();
    let one = "sim:reference,capacity=256MiB";
    review(folder.path(), one, "Alpha 120GB", SHORT);
    review(folder.path(), "sim:reference,capacity=512MiB", "Alpha 240GB", SHORT);
    review(folder.path(), &format!("raid0:{one}+{one}"), "Pair", SHORT);
    let prices = "drive,capacity,price,date\nAlpha,120GB,$100,2024-01-01\nAlpha,120GB,$90,2024-02-01\n\
                  Alpha,240GB,$150,2024-02-01\nUntested,1TB,€70,2024-02-01\n";
    let specs = "ssdlab_specs = 1\n[[drive]]\nname = 'Alpha'\ncontroller = 'Eight channels'\n\
                 [[drive.capacity]]\nsize = '120GB'\nrated = { sequential_read_mb_per_s = 550, idle_watts = 0.5 }\n";
    fs::write(folder.path().join("prices.csv"), prices).unwrap();
    fs::write(folder.path().join("specs.toml"), specs).unwrap();
    let mut report = ssdlab("report . --prices prices.csv --specs specs.toml --out all.html --reviewed");
    report.arg("Alpha 240GB").current_dir(&folder).succeeds();
    let phrases = [
        "against 2 other results Alpha 240GB",
        "Simulated.",
        "Alpha 120 GB $100 $90 ▼ 10.0% $0.750",
        "Untested 1 TB €70",
        "for the money",
        "Controller Eight channels",
        "Sequential read 550 MB/s",
        "not measured needs the test power",
        "Capacity scaling Alpha",
        "RAID scaling Pair simulated Against Alpha 120GB",
        "Each member of the stripe",
    ];
    assert_has(&readable(&folder.path().join("all.html")), &phrases);
}

#[test]
fn the_page_replaces_nothing_but_a_page() {
    let folder = scratch();
    let result = review(folder.path(), "sim:reference,capacity=256MiB", "Alpha", SHORT);
    let journal = fs::read(result.join("journal.jsonl")).unwrap();
    let report = |arguments: &str| {
        let mut command = ssdlab(&format!("report {arguments}"));
        command.current_dir(&folder);
        command
    };
    fs::write(folder.path().join("prices.csv"), "drive,capacity,price\nAlpha,1TB,$5\n").unwrap();
    report("result-0 --prices prices.csv --out prices.csv").fails(2, &["one of the inputs"]);
    report("result-0 --out prices.csv").fails(2, &["not a report that ssdlab wrote"]);
    report("result-0 --out result-0/journal.jsonl").exits(2);
    report("result-0 --out result-0").fails(2, &["is a folder"]);
    report("nowhere --out page.html").fails(2, &["no result at nowhere"]);
    report("result-0 --reviewed Alpah --out page.html").fails(2, &["Alpah", "Alpha"]);
    assert_eq!(fs::read(result.join("journal.jsonl")).unwrap(), journal);
    assert!(!folder.path().join("page.html").exists());

    report("result-0 --prices prices.csv --out result-0/report.html").succeeds();
    assert_has(&readable(&result.join("report.html")), &["Alpha 1 TB $5"]);
}

#[test]
fn an_anonymised_page_names_no_path() {
    let folder = scratch();
    let private = folder.path().join("private-place");
    fs::create_dir(&private).unwrap();
    let result = folder.path().join("result");
    ssdlab(&format!("review --size 16MiB {SHORT} --out")).args([&result, &private]).succeeds();
    let page = folder.path().join("page.html");
    for (flag, is_named) in [("", true), ("--anonymise", false)] {
        ssdlab(&format!("report {flag} --out")).args([&page, &result]).succeeds();
        assert_eq!(fs::read_to_string(&page).unwrap().contains("private-place"), is_named);
    }
}

#[test]
#[ignore = "needs chromium, and the tools that .ci/browser installs"]
fn the_page_works_in_a_browser() {
    let folder = scratch();
    let options = "--only four-corners,flush,consistency --set four-corners.time=150ms --set flush.time=1s --set consistency.time=60s \
                   --set consistency.bs=64KiB";
    let drives = [
        ("neutron-240", "<script>"),
        ("mx100-512", "</script><img src=x onerror=alert(1)>"),
        ("sandforce-100", "=2+3"),
    ];
    for (profile, name) in drives {
        review(folder.path(), &format!("sim:{profile},capacity=1GiB"), name, options);
    }
    let page = folder.path().join("page.html");
    ssdlab("report --out").args([&page, folder.path()]).succeeds();
    let compared = ssdlab("compare --json").args(["result-0", "result-1"]).current_dir(&folder).succeeds();
    fs::write(folder.path().join("compared.json"), compared).unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser/report.test.js");
    let output = Command::new("node").arg(script).arg(&page).output().expect("Node.js on PATH");
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&said));
}

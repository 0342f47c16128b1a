use std::fs;
use std::path::Path;

use calamine::{Data, Reader, Xlsx};

use super::{simulate, within};
use crate::support::{Expect, number, scratch};

const NAMES: [&str; 3] = ["<script>", "</script>|*x*", "=2+3"];

fn files_under(folder: &Path) -> Vec<Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![fs::read(path).unwrap()] })
        .collect()
}

#[test]
fn every_format_keeps_the_figures_the_labels_and_names_as_text() {
    let scratch = scratch();
    let folder = scratch.path();
    for (index, name) in NAMES.iter().enumerate() {
        simulate(folder, &format!("all/{index}"), name, "");
    }
    let export = |format: &str, out: &str| {
        within(folder, &format!("export all --format {format} --out {out}")).succeeds();
        folder.join(out)
    };
    let speed =
        number(&within(folder, "show all/2 --json").json()["tests"]["reads"]["metrics"]["read_mb_per_s"]);

    let rows: Vec<_> =
        csv::Reader::from_path(export("csv", "new/a.csv")).unwrap().records().flatten().collect();
    let speeds: Vec<_> = rows.iter().filter(|row| &row[3] == "read_mb_per_s").collect();
    assert_eq!(speeds.iter().map(|row| &row[0]).collect::<Vec<_>>(), [NAMES[0], NAMES[1], "'=2+3"]);
    assert_eq!((&speeds[2][1], speeds[2][5].parse()), ("simulated", Ok(speed)));

    let mut workbook: Xlsx<_> = calamine::open_workbook(export("xlsx", "a.xlsx")).unwrap();
    for sheet in workbook.sheet_names() {
        assert!(workbook.worksheet_formula(&sheet).unwrap().is_empty());
    }
    let metrics = workbook.worksheet_range("Metrics").unwrap();
    let expected = [Data::String("=2+3".into()), Data::String("simulated".into()), Data::Float(speed)];
    assert!(metrics.rows().any(|row| expected.iter().all(|cell| row.contains(cell))));

    let markdown = fs::read_to_string(export("md", "a.md")).unwrap();
    assert!(
        !markdown.contains('<')
            && markdown.contains(r"| &lt;/script&gt;\|\*x\* (simulated) | =2+3 (simulated) |"),
        "{markdown}"
    );

    let charts = files_under(&export("svg", "charts"));
    assert!(!charts.is_empty());
    for chart in charts {
        let chart = String::from_utf8(chart).unwrap();
        let document = roxmltree::Document::parse(&chart).unwrap();
        assert!(document.descendants().all(|node| node.tag_name().name() != "script"));
        assert!(chart.to_lowercase().contains("simulated"));
    }
    assert!(fs::read(export("png", "one.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(files_under(&export("fio-json", "fio")).len(), 3);
}

#[test]
fn an_export_never_replaces_a_result() {
    let scratch = scratch();
    let folder = scratch.path();
    simulate(folder, "a", "drive", "");
    fs::copy(folder.join("a/journal.jsonl"), folder.join("copy")).unwrap();
    let before = files_under(folder);
    for (format, out) in [
        ("csv", "a/journal.jsonl"),
        ("md", "a/report.html"),
        ("xlsx", "copy"),
        ("csv", "a"),
        ("result", "a"),
        ("svg", "copy"),
    ] {
        within(folder, &format!("export a --format {format} --out {out}")).exits(2);
    }
    assert!(files_under(folder) == before);
}

#[test]
fn an_anonymised_copy_has_the_figures_and_no_path() {
    let scratch = scratch();
    let folder = scratch.path();
    let private = folder.join("private place");
    fs::create_dir(&private).unwrap();
    simulate(folder, "unused", "drive", "");
    within(folder, "review --plan plan.toml --set reads.time=200ms --size 16MiB --out a")
        .arg(&private)
        .succeeds();
    within(folder, "export a --format result --anonymise --out public").succeeds();
    let mentions = |result: &str, secret: &str| {
        files_under(&folder.join(result)).iter().any(|file| String::from_utf8_lossy(file).contains(secret))
    };
    for secret in ["private", &scratch.path().file_name().unwrap().to_string_lossy(), r#""host":""#] {
        assert!(mentions("a", secret) && !mentions("public", secret), "{secret}");
    }
    let metrics = |result: &str| {
        within(folder, &format!("show {result} --json")).json()["tests"]["reads"]["metrics"].take()
    };
    assert_eq!(metrics("public"), metrics("a"));
}

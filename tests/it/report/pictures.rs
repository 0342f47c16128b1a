//! `export --metric`, `metrics`, and the style of pictures.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::{SHORT, review};
use crate::support::{Expect, fixture, scratch, ssdlab};

const MARKUP: &str = "</text><script>alert(1)</script><img src=x onerror=\"a\"> & ]]>";

fn two_drives(second_name: &str) -> TempDir {
    let folder = scratch();
    review(folder.path(), "sim:reference,capacity=256MiB", "Alpha", SHORT);
    review(folder.path(), "sim:reference,capacity=256MiB,link_read=120MB/s", second_name, SHORT);
    folder
}

fn export(folder: &TempDir, arguments: &str) -> Command {
    let mut command = ssdlab(&format!("export result-0 result-1 {arguments}"));
    command.current_dir(folder);
    command
}

fn texts(svg: &str) -> String {
    let picture = roxmltree::Document::parse(svg).unwrap();
    let allowed = ["svg", "style", "title", "rect", "text", "tspan", "g", "line", "path", "image"];
    assert!(
        picture
            .descendants()
            .filter(|node| node.is_element())
            .all(|node| allowed.contains(&node.tag_name().name())),
        "{svg}"
    );
    let drawn = picture
        .descendants()
        .filter(|node| node.is_text() && node.ancestors().any(|above| above.has_tag_name("text")));
    drawn.filter_map(|node| node.text()).map(str::trim).collect::<Vec<_>>().join(" ")
}

#[test]
fn everything_that_is_listed_can_be_drawn_and_every_metric_is_listed() {
    let folder = two_drives("Beta");
    let listed = ssdlab("metrics . --json").current_dir(&folder).json();
    let names: Vec<&str> =
        listed["metrics"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap()).collect();
    let shown = ssdlab("show result-0 --json").current_dir(&folder).json();
    for key in shown["tests"]["peak"]["metrics"].as_object().unwrap().keys() {
        assert!(names.contains(&format!("peak.{key}").as_str()), "{key}");
    }
    export(&folder, "--format svg --out all")
        .args(names.iter().map(|name| format!("--metric={name}")))
        .succeeds();
    assert_eq!(fs::read_dir(folder.path().join("all")).unwrap().count(), names.len());
    for name in names {
        let text = texts(
            &fs::read_to_string(folder.path().join(format!("all/{}.svg", name.replace(['.', '_'], "-"))))
                .unwrap(),
        );
        assert!(["Alpha", "Beta", "[simulated]"].iter().all(|word| text.contains(word)), "{name}: {text}");
    }
    let found = ssdlab("metrics . --search").arg("RANDOM write").current_dir(&folder).succeeds();
    assert!(found.contains("peak.random_write_iops") && !found.contains("random_read"), "{found}");
    let grouped =
        "--format svg --out - --metric peak.sequential_read_mb_per_s,PEAK.sequential-write-mb-per-s";
    assert!(texts(&export(&folder, grouped).succeeds()).contains("Beta Peak sequential read 1"));
}

#[test]
fn a_wrong_name_gets_only_its_nearest_matches() {
    let folder = two_drives("Beta");
    for (flag, near) in [
        ("--metric peak.random_raed_iops", "peak.random_read_iops"),
        ("--chart by-thraeds", "peak-by-threads-read"),
    ] {
        let said = export(&folder, &format!("--format svg --out x.svg {flag}"))
            .fails(2, &[near, "ssdlab metrics"])
            .stderr;
        assert!(String::from_utf8_lossy(&said).lines().count() <= 8);
    }
    export(&folder, "--format svg --out x.svg --metric peak.random_read_iops,peak.sequential_read_mb_per_s")
        .fails(2, &["one unit"]);
    export(&folder, "--format csv --out x.csv --title T").fails(2, &["svg or png"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn markup_in_a_title_a_credit_or_a_logo_stays_harmless_and_labels_stay() {
    let folder = two_drives(MARKUP);
    let logo = r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"><script>alert(2)</script></svg>"#;
    fs::write(folder.path().join("logo.svg"), logo).unwrap();
    let long = "W ".repeat(150);
    for (metric, title) in [("peak.random_read_iops", MARKUP), ("peak.by-threads", long.trim())] {
        let mut command = export(
            &folder,
            &format!("--format svg --out - --logo logo.svg --size 560x100 --metric {metric}"),
        );
        let output = command.args(["--title", title, "--credit", MARKUP]).fails(0, &["pixels high"]);
        let svg = String::from_utf8(output.stdout).unwrap();
        let text = texts(&svg);
        assert!(text.contains("<script>alert(1)</script>") && text.contains("[simulated]"), "{text}");
        assert!(svg.contains("href=\"data:image/svg+xml;base64,") && !svg.contains("onload"));
    }
    let refused = [
        ("--colour=#fff}text{display:none", "is not a colour"),
        ("--colour=Gamma=#fff", "no result is named `Gamma`"),
        ("--size=100x100", "560 to 4096"),
        ("--theme=none", "light or dark"),
        ("--logo=result-0/journal.jsonl", "PNG, JPEG or SVG"),
    ];
    for (flag, cause) in refused {
        export(&folder, "--format svg --out x.svg").arg(flag).fails(2, &[cause]);
    }
    export(&folder, "--format svg --logo logo.svg --out logo.svg").fails(2, &["one of the inputs"]);
}

#[test]
fn the_frozen_style_file_is_followed_and_flags_overrule_it() {
    let folder = two_drives("Beta");
    let styled = |flags: &str| {
        let mut command =
            export(&folder, &format!("--format svg --out - --metric peak.random_read_iops {flags} --style"));
        command.arg(fixture("version-1/style.toml")).succeeds()
    };
    let svg = styled("");
    assert!(["A title", "A credit"].iter().all(|words| texts(&svg).contains(words)));
    for part in [r#"width="800" height="450""#, "color: #e4002b", "#191f26", "data:image/svg+xml"] {
        assert!(svg.contains(part), "{part}");
    }
    let overruled = styled("--title Other --colour alpha=00f");
    let class = overruled.split(" { color: #00f;").next().unwrap().rsplit('.').next().unwrap();
    assert!(
        texts(&overruled).starts_with("Other") && overruled.contains(&format!("<rect class=\"{class}\""))
    );
    fs::write(folder.path().join("new.toml"), "ssdlab_style = 2\nnovelty = 1\n").unwrap();
    export(&folder, "--format svg --out - --style new.toml").fails(2, &["format version 2, newer than"]);
}

fn decoded(png: &Path) -> resvg::tiny_skia::Pixmap {
    resvg::tiny_skia::Pixmap::load_png(png).unwrap()
}

#[test]
#[ignore = "needs a font"]
fn a_png_has_its_size_and_its_logo_keeps_off_its_edge_and_warns_of_missing_glyphs() {
    let folder = two_drives("Beta \u{10fffd}");
    ssdlab("edit result-0 --name")
        .arg("WWW MMM Western Digital WD_BLACK SN850X 8TB Heatsink")
        .current_dir(&folder)
        .succeeds();
    let mut logo = resvg::tiny_skia::Pixmap::new(30, 10).unwrap();
    logo.fill(resvg::tiny_skia::Color::from_rgba8(255, 0, 255, 255));
    logo.save_png(folder.path().join("logo.png")).unwrap();
    let arguments =
        "--format png --metric peak.random_read_iops --size 1000x400 --logo logo.png --out chart.png";
    export(&folder, arguments).fails(0, &["no font on this machine has \u{10fffd}"]);
    let png = decoded(&folder.path().join("chart.png"));
    assert_eq!((png.width(), png.height()), (1000, 400));
    assert!(
        png.pixels()
            .iter()
            .filter(|pixel| (pixel.red(), pixel.green(), pixel.blue()) == (255, 0, 255))
            .count()
            > 4000
    );
    let mut edges = (0..400).flat_map(|y| (0..16).chain(984..1000).map(move |x| (x, y)));
    assert!(edges.all(|(x, y)| png.pixel(x, y).unwrap().red() == 255));
}

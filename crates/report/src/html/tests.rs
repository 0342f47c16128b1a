//! Reports of small made-up results.

use ssdlab_analysis::findings::{CacheFact, FillStatesFact, Kept, TraceName, TraceRate};
use ssdlab_analysis::{
    Axis, Chart, ChartKind, Concern, Finding, Mark, MarkShape, Metric, Scale, Series, TestAnalysis, Unit,
};
use ssdlab_model::result::{Failure, Origin, Skip, Status};

use super::*;
use crate::fixtures;

const HOSTILE: &str = "</script></noscript><img src=x onerror=alert(1)>\"'&\u{1}";

fn scatter(speed: f64) -> Chart {
    let height = |second: u32| match second {
        0..200 => speed * 150.0,
        700..703 => 0.0,
        _ => speed * (20.0 + f64::from(second * 7919 % 13)),
    };
    let mark = |label: &str, shape| Mark { label: label.to_owned(), shape };
    Chart {
        id: "all".to_owned(),
        title: "Each second".to_owned(),
        kind: ChartKind::Scatter,
        x: Axis::new("Time", Unit::Seconds, Scale::Linear),
        y: Axis::new("Writes", Unit::Iops, Scale::Log),
        series: vec![Series::new("Writes", (0..2000).map(|s| (f64::from(s), height(s))).collect())],
        marks: vec![
            mark("Cliff at 200 s", MarkShape::AtX(200.0)),
            mark("Steady level", MarkShape::AtY(speed * 26.0)),
        ],
        ..Chart::default()
    }
}

/// Its one test ran three times, within 1% of `speed`.
fn drive(label: &str, gigabytes: u64, speed: f64) -> Analysed {
    let repeats = vec![speed * 0.99, speed, speed * 1.01];
    let metric =
        Metric { repeats, ..Metric::number("read_mb_per_s", "Read", speed, Unit::MbPerS).headline() };
    let test = TestAnalysis {
        name: "reads".to_owned(),
        title: "Reads".to_owned(),
        status: Status::Done,
        metrics: vec![metric],
        charts: vec![scatter(speed)],
        ..TestAnalysis::default()
    };
    Analysed { check: None, review: fixtures::review(label, gigabytes), tests: vec![test] }
}

/// What a reader without scripts can see, with tags as spaces.
fn readable(results: &[Analysed]) -> String {
    let page = render(results, &Extras::default()).unwrap();
    let pieces = page.split("</script>").map(|piece| piece.split("<script").next().unwrap());
    let body = pieces.collect::<String>().split_once("</head>").unwrap().1.to_owned();
    let words = body
        .split('<')
        .flat_map(|piece| piece.split_once('>').map_or("", |(_, text)| text).split_whitespace());
    words.collect::<Vec<_>>().join(" ")
}

fn pictures(results: &[Analysed]) -> Vec<Picture> {
    super::pictures(results, &Extras::default(), Wanted::default(), &Style::default(), Form::Svg).unwrap()
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}

#[test]
fn a_clean_real_drive_carries_no_label() {
    let results = [drive("Alpha", 256, 512.0)];
    assert_has(
        &readable(&results),
        &["Read 512 MB/s", "± 2.5% over 3 runs", "Cliff at 200 s", "no reason to doubt"],
    );
    let page = render(&results, &Extras::default()).unwrap().to_lowercase();
    assert!(["simulated", "cached", "not checked"].iter().all(|word| !page.contains(word)));
}

#[test]
fn doubts_stand_beside_the_figure_without_scripts() {
    let mut doubtful = drive("Alpha", 256, 9000.0);
    let test = &mut doubtful.tests[0];
    test.metrics[0].warnings.push(Concern::InMemory.into());
    test.warnings.push(Concern::InMemory.into());
    test.labels.push(ssdlab_analysis::Label::FileBased);
    let mut other = drive("Beta", 256, 400.0);
    other.tests[0].findings.push(Finding::new(CacheFact::Stalls { longest: 3.0 }));
    other.tests[0].not_checked.push(ssdlab_analysis::Unchecked::KernelCounters);
    let text = readable(&[doubtful, other]);
    assert_has(
        &text,
        &[
            "Alpha file-based cached 9,000 MB/s",
            "cached: The target is in memory",
            "Sequential writes stall",
            "were not checked",
        ],
    );
    assert!(!text.contains("Where it is ahead"), "a figure that may flatter is no lead");
}

#[test]
fn only_a_clear_lead_is_a_strength() {
    let clear =
        readable(&[drive("Alpha", 256, 500.0), drive("Beta", 256, 400.0), drive("Gamma", 256, 300.0)]);
    assert_has(
        &clear,
        &["Where it is ahead Read (Reads) is 500 MB/s, 1st of 3: 25% more than Beta (400 MB/s)."],
    );
    assert_has(
        &clear,
        &["Where it is behind Read (Reads) is 300 MB/s, 3rd of 3: 40% less than Alpha (500 MB/s)."],
    );
    let close = readable(&[drive("Alpha", 256, 500.0), drive("Beta", 256, 496.0)]);
    assert_has(&close, &["it comes joint 1st", "it is level with Beta.", "1st of 2, level with 1"]);
    assert!(!close.contains("Where it is"), "{close}");
}

#[test]
fn unlike_results_are_ranked_apart() {
    let mut simulated = drive("Model", 256, 900.0);
    simulated.review.header.origin = Origin::Simulated;
    let text = readable(&[drive("Alpha", 256, 500.0), simulated, drive("Beta", 256, 600.0)]);
    assert_has(
        &text,
        &[
            "Beta 600 MB/s Alpha 500 MB/s Ranked separately: simulated, not real Model simulated 900",
            "2nd of 2",
        ],
    );
}

#[test]
fn tests_that_did_not_finish_say_so() {
    let statuses = [
        Status::Failed(Failure::new(Default::default(), "The drive went away.")),
        Status::Skipped(Skip::Unknown { private: "No meter.".into() }),
        Status::Pending,
    ];
    let results = statuses.map(|status| {
        let mut result = drive("Alpha", 256, 500.0);
        result.tests[0] =
            TestAnalysis { name: "reads".into(), status: status.clone(), ..TestAnalysis::default() };
        result.review.runs[0].status = status;
        result
    });
    let phrases = [
        "No test finished.",
        "Failed: The drive went away.",
        "Alpha #2 skipped No meter.",
        "Alpha #3 incomplete",
    ];
    assert_has(&readable(&results), &phrases);
}

#[test]
fn a_family_is_set_out_by_capacity() {
    let text = readable(&[
        drive("Alpha 512GB", 512, 500.0),
        drive("Alpha 128GB", 128, 200.0),
        drive("Beta", 256, 1.0),
    ]);
    assert_has(&text, &["Capacity scaling", "200 MB/s 1.00× 500 MB/s 2.50×"]);
}

#[test]
fn hostile_names_stay_text() {
    let mut results = [drive(HOSTILE, 256, 500.0), drive(HOSTILE, 256, 400.0)];
    for test in results.iter_mut().flat_map(|result| &mut result.tests) {
        let kept = Kept { label: format!("{HOSTILE} `{HOSTILE}`"), percent: 10.0 };
        let empty =
            TraceRate { trace: TraceName { name: HOSTILE.to_owned(), is_synthesised: false }, speed: 1.0 };
        test.findings.push(Finding::new(FillStatesFact { empty, filled: kept.clone(), steady: kept }));
        let chart = &mut test.charts[0];
        for text in
            [&mut chart.id, &mut chart.title, &mut chart.x.label, &mut chart.marks[0].label, &mut test.title]
        {
            *text = HOSTILE.to_owned();
        }
    }
    let page = render(&results, &Extras::default()).unwrap();
    assert!(!page.contains("<img"));
    assert_eq!(page.matches("</script>").count(), page.matches("<script type=").count());
    for Picture { name: stem, text: svg, .. } in pictures(&results) {
        assert!(stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'), "{stem}");
        assert!(
            !roxmltree::Document::parse(&svg).unwrap().descendants().any(|node| node.has_tag_name("img"))
        );
    }
}

#[test]
fn pictures_of_a_simulated_drive_say_so() {
    let mut results = [drive("Alpha", 256, 500.0), drive("Model", 256, 400.0)];
    results[1].review.header.origin = Origin::Simulated;
    let pictures = pictures(&results);
    let labelled: Vec<_> = pictures
        .iter()
        .map(|Picture { name, text: svg, .. }| (name.as_str(), svg.contains("[simulated]")))
        .collect();
    assert_eq!(
        labelled,
        [("reads-read-mb-per-s", true), ("reads-all-alpha", false), ("reads-all-model", true)]
    );
}

#[test]
#[cfg(feature = "png")]
#[ignore = "needs a font"]
fn a_picture_becomes_a_png() {
    let svg = &pictures(&[drive("Alpha", 256, 500.0)])[0].text;
    let pixels = resvg::tiny_skia::Pixmap::decode_png(&png(svg, &Style::default()).unwrap().bytes).unwrap();
    let blue = pixels.pixels().iter().filter(|pixel| pixel.red() < 100 && pixel.blue() > 170).count();
    assert!(pixels.width() > 1900 && blue > 5000, "{blue} pixels of data");
}

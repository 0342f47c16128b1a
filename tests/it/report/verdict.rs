//! Each claim of a verdict, checked against the figures by other means than made it.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use ssdlab_analysis::compare::{self, difference};
use ssdlab_analysis::judge::{Evidence, Quantity};
use ssdlab_analysis::{Analysed, Better, Metric, Tone, analyse};
use ssdlab_report::html::{self, Extras};
use ssdlab_report::verdict::{Line, Summary};

use super::{SHORT, assert_has, readable, review};
use crate::support::{Expect, scratch, ssdlab};

/// Positive if `own` is better.
fn lead(own: &Metric, other: &Metric) -> f64 {
    let change = own.as_number().unwrap() - other.as_number().unwrap();
    if own.better == Better::Lower { -change } else { change }
}

/// The ratio that words such as `3.6× that of ` or `18% less than ` state at the end of `text`, and by how much it may
/// be rounded.
fn stated_ratio(text: &str) -> Option<(f64, f64)> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [.., figure, relation @ ("that" | "more" | "less"), _] = words[..] else { return None };
    let number: f64 =
        figure.trim_start_matches("1/").trim_end_matches(['×', '%']).replace(',', "").parse().unwrap();
    Some(match relation {
        "more" => (1.0 + number / 100.0, 0.0051),
        "less" => (1.0 - number / 100.0, 0.0051),
        _ if figure.starts_with("1/") => (1.0 / number, 0.051 / number),
        _ => (number, if number < 10.0 { 0.051 } else { 0.51 }),
    })
}

/// Reads a lead or a loss back from its words alone.
#[track_caller]
fn check_place(line: &Line, results: &[Analysed]) {
    let is_meant = |Evidence { test, metric }: &Evidence| {
        let rows = [String::new(), format!(" ({})", test.heading())];
        rows.iter()
            .any(|row| line.text.starts_with(&format!("{}{row} is {},", metric.label, metric.display())))
    };
    let Evidence { test, metric: own } = Evidence::all(&results[0]).find(is_meant).unwrap();
    let is_alike =
        |other: &&Analysed| compare::unlike(&results[0].review, &other.review, &test.name).is_empty();
    let rivals: Vec<(&str, &Metric)> = (results[1..].iter().filter(is_alike))
        .filter_map(|other| {
            Some((other.review.header.label.as_str(), other.test(&test.name)?.metric(&own.key)?))
        })
        .collect();
    let place = 1 + rivals.iter().filter(|(_, rival)| lead(own, rival) < 0.0).count();
    let (rank, margins) =
        line.text.split_once(&format!("{}, ", own.display())).unwrap().1.split_once(": ").unwrap();
    assert!(
        rank.starts_with(&place.to_string()) && rank.ends_with(&format!(" of {}", rivals.len() + 1)),
        "{line:?}"
    );
    let mut named = Vec::new();
    for (name, rival) in &rivals {
        let naming = format!("{name} ({}", rival.display());
        // One drive's name may end another's.
        let is_whole =
            |at: &usize| [" of ", " than ", " with "].iter().any(|word| margins[..*at].ends_with(word));
        let Some(at) = margins.match_indices(&naming).map(|(at, _)| at).find(is_whole) else { continue };
        let ratio = own.as_number().unwrap() / rival.as_number().unwrap();
        // Otherwise the two are said to be level.
        let (stated, rounding) = stated_ratio(&margins[..at]).unwrap_or((1.0, 0.15));
        assert!((stated - ratio).abs() <= rounding, "{line:?}");
        let beside = margins[at + naming.len()..].split(')').next().unwrap();
        assert!(
            rival.codes().iter().all(|code| beside.contains(code.name())),
            "{line:?} hides a rival's warning"
        );
        named.push((at, *rival));
    }
    named.sort_by_key(|(at, _)| *at);
    let (best, clear) = (named[0].1, named[named.len() - 1].1);
    assert!(rivals.iter().all(|(_, rival)| lead(best, rival) >= 0.0), "{line:?} names no best rival");
    assert_eq!(lead(own, clear) > 0.0, line.tone == Tone::Strength, "{line:?}");
    let interval = difference(clear, own).interval;
    assert!(interval.is_none_or(|(low, high)| low * high > 0.0), "{line:?} is within the noise");
    assert_eq!(line.plain_text().contains("no error bar"), interval.is_none(), "{line:?}");
    assert!(
        own.codes().iter().all(|code| line.plain_text().contains(code.name())),
        "{line:?} hides a warning"
    );
}

pub fn check_each(folders: &[PathBuf]) -> Vec<Summary> {
    check_each_of(folders.iter().map(|folder| analyse(ssdlab_model::result::read(folder).unwrap())).collect())
}

/// Returns the summary of each result against the others.
pub fn check_each_of(mut results: Vec<Analysed>) -> Vec<Summary> {
    let page = html::render(&results, &Extras::default()).unwrap();
    let values =
        |attribute: &'static str| page.split(attribute).skip(1).map(|rest| rest.split('"').next().unwrap());
    let anchors: HashSet<&str> = values(" id=\"").collect();
    let dead: Vec<&str> = values(" href=\"#").filter(|anchor| !anchors.contains(anchor)).collect();
    assert_eq!(dead, [""; 0]);
    let count = results.len();
    let judge = |_| {
        let summary = Summary::of(&results, &Extras::default());
        summary.leads.iter().chain(&summary.trails).for_each(|line| check_place(line, &results));
        if let Some(read) = Quantity::SequentialRead.read(&results[0]).map(|reading| reading.evidence.metric)
        {
            let said = summary.lead[0].plain_text();
            assert!(said.contains(&format!("up to {}", read.display())), "{said}");
            assert!(read.codes().iter().all(|code| said.contains(code.name())), "{said} hides a warning");
        }
        results.rotate_left(1);
        summary
    };
    (0..count).map(judge).collect()
}

#[test]
fn one_folder_gets_a_verdict_that_leads_with_the_figure_for_the_box() {
    let folder = scratch();
    let options = "--size 16m --set time=50ms --set sequential_time=50ms --set sweep_time=20ms";
    let result = review(folder.path(), folder.path().to_str().unwrap(), "Mine", options);
    let verdict = check_each(std::slice::from_ref(&result)).remove(0);
    let shown = ssdlab("show --json").arg(&result).json();
    let sequential = [
        "four-corners/sequential_read",
        "transfer-size/best_read",
        "compressibility/sequential_read_incompressible",
    ];
    let speed = |figure: &str| {
        figure
            .split_once('/')
            .and_then(|(test, key)| shown["tests"][test]["metrics"][format!("{key}_mb_per_s")].as_f64())
    };
    let fastest = sequential.into_iter().filter_map(speed).fold(0.0, f64::max);
    let (test, key) =
        shown["assessment"]["claims"][0]["metrics"][0].as_str().unwrap().split_once('.').unwrap();
    let (leading, is_doubted) =
        (shown["tests"][test]["metrics"][key].as_f64().unwrap(), shown.to_string().contains("\"cached\""));
    assert!(leading >= fastest * 0.999 || is_doubted, "{leading} leads, not {fastest}");
    let page = fs::read_to_string(result.join("report.html")).unwrap();
    let first_tile = page.split("card tile").nth(1).unwrap();
    assert!(first_tile.contains(&ssdlab_model::units::figure(leading)), "{first_tile}");
    let terminal = ssdlab("show").arg(&result).succeeds();
    let said = terminal.split_once("Verdict on Mine").unwrap().1;
    for text in [said.split_whitespace().collect::<Vec<_>>().join(" "), readable(&result.join("report.html"))]
    {
        assert_has(
            &text,
            &[
                &verdict.lead[0].text,
                "A random 4 KiB read takes",
                "does not show how fast it writes once its cache is full",
            ],
        );
    }
    assert!(said.split_once("In detail").unwrap().0.lines().count() < 20, "{said}");
}

#[test]
fn a_rating_a_price_and_an_array_are_in_the_verdict() {
    let folder = scratch();
    let one = "sim:reference,capacity=256MiB,link_read=120MB/s,link_write=100MB/s";
    let results = [
        (one, "Alpha 120GB"),
        ("sim:reference,capacity=512MiB", "Beta 240GB"),
        (&format!("raid0:{one}+{one}"), "Pair"),
    ];
    let results = results.map(|(target, name)| {
        review(folder.path(), target, name, &SHORT.replace("50ms", "1s --set threads=1"))
    });
    fs::write(folder.path().join("prices.csv"), "drive,capacity,price\nAlpha,120GB,$90\nBeta,240GB,$120\n")
        .unwrap();
    let rated = "rated = { sequential_read_mb_per_s = 500, sequential_write_mb_per_s = 100 }";
    let specs =
        format!("ssdlab_specs = 1\n[[drive]]\nname = 'Alpha'\n[[drive.capacity]]\nsize = '120GB'\n{rated}\n");
    fs::write(folder.path().join("specs.toml"), specs).unwrap();
    let printed = ssdlab("report --prices prices.csv --specs specs.toml --out all.html")
        .args(results)
        .current_dir(&folder)
        .succeeds();
    let page = readable(&folder.path().join("all.html"));
    let phrases = [
        "It misses its rating in sequential read (120 MB/s against 500 MB/s, 24%).",
        "It meets its rating, to within a tenth, in sequential write",
        "It costs $90, or $0.750 per GB: 50% more than Beta 240GB ($0.500), the cheapest per GB here.",
        "An array of 2 (Pair) gives",
    ];
    assert_has(page.split_once("Rated against measured").map(|_| &page).unwrap(), &phrases);
    assert_has(&printed.split_whitespace().collect::<Vec<_>>().join(" "), &phrases);
    assert_has(&page, &["Beta 240 GB $120 $0.500 cheapest"]);
}

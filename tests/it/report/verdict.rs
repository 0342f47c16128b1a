//! Each claim of a verdict, checked against the figures by other means than made it.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ssdlab_analysis::compare::{self, difference};
use ssdlab_analysis::{Analysed, Better, Metric, Tone, analyse};
use ssdlab_report::html::{self, Extras};
use ssdlab_report::verdict::{Claim, Verdict};

use super::{SHORT, assert_has, readable, review};
use crate::findings::random_drive::RandomDrive;
use crate::support::{Expect, scratch, ssdlab};

fn metric<'a>(result: &'a Analysed, (test, key): &(String, String)) -> Option<&'a Metric> {
    result.test(test)?.metric(key)
}

/// Positive if `own` is better.
fn lead(own: &Metric, other: &Metric) -> f64 {
    let change = own.as_number().unwrap() - other.as_number().unwrap();
    if own.better == Better::Lower { -change } else { change }
}

/// The ratio that words such as `3.6× that of` or `18% less than` state, and by how much it may be rounded.
fn stated_ratio(text: &str) -> (f64, f64) {
    let words: Vec<&str> = text.split(' ').collect();
    let at = words
        .windows(3)
        .position(|three| matches!(three[1..], ["that", "of"] | ["more" | "less", "than"]))
        .unwrap();
    let number: f64 =
        words[at].trim_start_matches("1/").trim_end_matches(['×', '%']).replace(',', "").parse().unwrap();
    match words[at + 1] {
        "more" => (1.0 + number / 100.0, 0.0051),
        "less" => (1.0 - number / 100.0, 0.0051),
        _ if words[at].starts_with("1/") => (1.0 / number, 0.051 / number),
        _ => (number, if number < 10.0 { 0.051 } else { 0.51 }),
    }
}

#[track_caller]
fn check(claim: &Claim, results: &[Analysed]) {
    let rivals = |figure: &(String, String)| -> Vec<&Metric> {
        let is_alike =
            |other: &&Analysed| compare::unlike(&results[0].review, &other.review, &figure.0).is_empty();
        results[1..].iter().filter(is_alike).filter_map(|other| metric(other, figure)).collect()
    };
    for figure in &claim.figures {
        let own = metric(&results[0], figure).unwrap();
        let leads: Vec<f64> = rivals(figure).iter().map(|rival| lead(own, rival)).collect();
        let is_last = own.better != Better::Neither
            && leads.iter().all(|lead| *lead <= 0.0)
            && leads.iter().any(|lead| *lead < 0.0);
        assert!(claim.tone != Tone::Strength || !is_last, "last in {figure:?}: {claim:?}");
        for code in own.codes().iter().filter(|_| claim.topic != "In an array") {
            assert!(claim.plain_text().contains(code.name()), "{claim:?} hides {code:?}");
        }
        if claim.topic == "Speed" {
            assert!(claim.text.contains(&format!("up to {}", own.display())), "{claim:?}");
        }
    }
    if !["Win", "Loss"].contains(&claim.topic) {
        return;
    }
    let figure = &claim.figures[0];
    let [own, named] = [0, claim.rival.unwrap()].map(|drive| metric(&results[drive], figure).unwrap());
    assert!(claim.text.contains(&own.display()) && claim.text.contains(&named.display()), "{claim:?}");
    assert!(claim.text.contains(&results[claim.rival.unwrap()].review.header.label), "{claim:?}");
    let (stated, rounding) = stated_ratio(&claim.text);
    assert!((stated - own.as_number().unwrap() / named.as_number().unwrap()).abs() <= rounding, "{claim:?}");
    assert!(rivals(figure).iter().all(|rival| lead(named, rival) >= 0.0), "{claim:?} names no best rival");
    let against = if claim.topic == "Win" { rivals(figure) } else { vec![named] };
    for rival in against {
        assert_eq!(lead(own, rival) > 0.0, claim.topic == "Win", "{claim:?}");
        let difference = difference(rival, own);
        assert_ne!(difference.verdict, compare::Verdict::Tie, "{claim:?}");
        assert!(
            difference.interval.is_none_or(|(low, high)| low * high > 0.0),
            "{claim:?} is within the noise"
        );
    }
    assert_eq!(
        claim.plain_text().contains("no error bar"),
        difference(named, own).interval.is_none(),
        "{claim:?}"
    );
}

/// Returns the verdict on each result against the others.
pub fn check_each(folders: &[PathBuf]) -> Vec<Verdict> {
    let mut results: Vec<Analysed> =
        folders.iter().map(|folder| analyse(ssdlab_model::result::read(folder).unwrap())).collect();
    let page = html::render(&results, &Extras::default()).unwrap();
    let values =
        |attribute: &'static str| page.split(attribute).skip(1).map(|rest| rest.split('"').next().unwrap());
    let anchors: HashSet<&str> = values(" id=\"").collect();
    let dead: Vec<&str> = values(" href=\"#").filter(|anchor| !anchors.contains(anchor)).collect();
    assert_eq!(dead, [""; 0]);
    let judge = |_| {
        let verdict = Verdict::of(&results, &Extras::default());
        verdict.claims().for_each(|claim| check(claim, &results));
        results.rotate_left(1);
        verdict
    };
    folders.iter().map(judge).collect()
}

const PLAN: &str = r#"tests = [
  { use = "peak", params = { time = "50ms", rest = "1s", threads = 1, span = "32MiB" } },
  { use = "response-time", params = { time = "100ms", runs = 1, span = "32MiB" } },
  { use = "heat-soak", params = { time = "20s", span = "32MiB" } },
  { use = "write-cache", params = { time = "2s", qd = 4 } },
  { use = "consistency", params = { time = "40s", bs = "64KiB", qd = 4 } },
]"#;

#[test]
fn claims_hold_for_seeded_sets_of_drives() {
    let folder = scratch();
    let plan = folder.path().join("plan.toml");
    fs::write(&plan, PLAN).unwrap();
    // Each drive is reviewed twice, so that sets hold ties as well as gaps; some with repeats, for intervals.
    let results: Vec<PathBuf> = (0..24)
        .map(|number: u64| {
            let out = folder.path().join(number.to_string());
            let setup =
                ssdlab::Setup::new(RandomDrive::new(number / 2).hot_target()).plan(plan.to_str().unwrap());
            let setup = setup.name(format!("Drive {number}.")).seed(number).repeats(if number % 8 < 2 {
                2
            } else {
                1
            });
            setup.out(&out).prepare().unwrap().run(&ssdlab::Stop::new(), |_| {}).unwrap().finish().unwrap();
            out
        })
        .collect();
    let mut counts = [0; 3];
    for seed in 0..50 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let first = random.random_range(0..results.len());
        let mut set: Vec<usize> =
            (0..random.random_range(1..=3)).map(|_| random.random_range(0..results.len())).collect();
        set.extend([first].into_iter().chain((seed % 2 == 0).then_some(first ^ 1)));
        let set: std::collections::BTreeSet<usize> = set.into_iter().collect();
        for verdict in check_each(&set.into_iter().map(|index| results[index].clone()).collect::<Vec<_>>()) {
            assert_eq!(verdict.lead[0].topic, "Speed");
            counts
                .iter_mut()
                .zip([&verdict.wins, &verdict.losses, &verdict.uses])
                .for_each(|(count, claims)| *count += claims.len());
        }
    }
    println!("{counts:?} wins, losses and uses");
    assert!(counts.iter().all(|count| *count > 50), "{counts:?}");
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
    let (test, key) = &verdict.lead[0].figures[0];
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
    assert!(said.lines().count() < 16, "{said}");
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

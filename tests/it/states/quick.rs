//! Quick preconditioning and forecasts, on random drives that had no part in their design. `SSDLAB_PROFILES=200` sets how many.

use serde_json::Value;
use ssdlab_model::result::Record;
use ssdlab_model::units::Nanos;

use super::{measurements, notes, review};
use crate::findings::random_drive::RandomDrive;
use crate::support::{Expect, number, scratch, ssdlab, warning_codes};

fn drives(first: u64, usual: u64, make: fn(u64) -> RandomDrive) -> impl Iterator<Item = RandomDrive> {
    let first = std::env::var("SSDLAB_FIRST_SEED").map_or(first, |seed| seed.parse().unwrap());
    let count = std::env::var("SSDLAB_PROFILES").map_or(usual, |count| count.parse().unwrap());
    (first..first + count).map(make)
}

/// The bytes that it took to reach steady state, and the test. Its `level` is measured over so much of the drive.
fn precondition(target: &str, how: &str, share: &str) -> (f64, Value) {
    let plan = format!(
        "name = 'aged'\nsteps = [{{ state = 'steady', preconditioning = '{how}', time = '1s' }}, \
         {{ id = 'level', rw = 'randwrite', bs = '4k', qd = 32, bytes = '{share}' }}]"
    );
    let test = review(target, &plan, "")["aged"].take();
    let before = test["measurements"].as_array().unwrap().iter().filter(|own| own["id"] != "level");
    (before.filter_map(|own| own["write"]["bytes"].as_f64()).sum(), test)
}

fn level(test: &Value) -> f64 {
    number(&measurements(test, "level").next().unwrap()["write"]["iops"])
}

#[test]
fn quick_preconditioning_ends_at_the_classic_level_for_half_the_writes() {
    let (mut shares, mut worst, mut held) = (Vec::new(), 0.0f64, 0);
    for drive in drives(5000, 32, RandomDrive::new) {
        let target = drive.hot_target();
        // A cache that keeps coming back makes the speed swing, and only its mean over several swings is a level.
        let share = if drive.folds() { "100%" } else { "25%" };
        let (quick_bytes, quick) = precondition(&target, "quick", share);
        let (classic_bytes, classic) = precondition(&target, "classic", "200%");
        let error = level(&quick) / level(&classic) - 1.0;
        if !warning_codes(&quick).contains(&"not-steady") {
            assert!(error.abs() <= 0.1, "{error:+.2} on {target}: {}", notes(&quick));
            worst = worst.max(error.abs());
        }
        held += usize::from(measurements(&quick, "ageing").count() == 0);
        shares.push(quick_bytes / classic_bytes);
    }
    shares.sort_by(f64::total_cmp);
    let median = shares[shares.len() / 2];
    println!(
        "It held on {held} of {}, for {median:.3} of the writes; the worst level was {worst:.3} off.",
        shares.len()
    );
    assert!(median <= 0.5, "{shares:?}");
}

/// The least, the likely and the most seconds of a review, as forecast after so many of them; and its true length.
fn forecast_after(seconds: u64, arguments: &str) -> ([f64; 3], f64) {
    let folder = scratch();
    for (name, refills) in [("fill", 0), ("refill", 20)] {
        let steps = ", { state = '15% full' }".repeat(refills);
        let plan = format!("version = 1\nname = 'fill'\nsteps = [{{ state = 'full' }}{steps}]");
        std::fs::write(folder.path().join(format!("{name}.toml")), plan).unwrap();
    }
    ssdlab(&format!("review {arguments} --out r")).current_dir(&folder).succeeds();
    let result = ssdlab_model::result::read(&folder.path().join("r")).unwrap();
    let journal = std::fs::read_to_string(folder.path().join("r/journal.jsonl")).unwrap();
    let outlook = |line: &str| match serde_json::from_str(line).ok()? {
        Record::TestBegan { outlook, .. } => outlook,
        Record::Outlook(outlook) => Some(outlook),
        _ => None,
    };
    let outlooks = journal.lines().filter_map(outlook);
    let then = outlooks.take_while(|own| own.time_spent <= Nanos::secs(seconds)).last().unwrap();
    let last = result.runs.iter().flat_map(|run| &run.measurements).next_back().unwrap();
    let likely = then.time_spent + then.this_test + then.later_tests;
    (
        [likely - then.sooner, likely, likely + then.later].map(Nanos::as_secs),
        last.started + last.stats.elapsed.as_secs(),
    )
}

#[test]
fn the_forecast_is_revised_when_a_long_fill_leaves_the_cache() {
    let arguments = "sim:reference,capacity=1GiB,slc=100MiB,program=5ms,dies=4,channels=4 --plan fill.toml";
    let ([.., most_at_first], length) = forecast_after(0, arguments);
    assert!(length > 250.0 && most_at_first < 60.0, "{most_at_first} for {length}");
    let ([_, likely, _], _) = forecast_after(60, arguments);
    assert!((likely / length - 1.0).abs() < 0.1, "{likely} for {length}");
}

#[test]
fn the_first_forecast_allows_for_slow_flash() {
    let ([least, _, most], length) = forecast_after(0, "sim:qlc-dramless-500,capacity=8GB --plan fill.toml");
    assert!((least..=most).contains(&length), "{least} to {most} for {length}");
}

#[test]
fn the_forecast_counts_flushes() {
    let ([least, _, most], length) = forecast_after(0, "sim:mx100-512,capacity=1GB --plan etcd");
    assert!((least..=most).contains(&length), "{least} to {most} for {length}");
}

#[test]
fn a_fill_that_the_cache_takes_is_forecast_at_the_speed_of_the_cache() {
    let drive = "sim:reference,capacity=1GiB,slc=200MiB,program=5ms,dies=4,channels=4";
    let ([_, likely, _], length) = forecast_after(100, &format!("{drive} --plan refill.toml"));
    assert!((likely / length - 1.0).abs() < 0.1, "{likely} for {length}");
}

/// The drives are made larger, so that their speed and not the plan's times decide the length.
#[test]
#[ignore = "simulates 30 long reviews"]
fn by_hand_after_five_minutes_the_forecast_holds_the_true_length() {
    let (mut held, mut widths) = (0, Vec::new());
    for drive in drives(6000, 30, RandomDrive::life_size) {
        let target = drive.hot_target();
        let options = "--plan evening --within 100h";
        let ([least, likely, most], length) = forecast_after(300, &format!("{target} {options}"));
        println!("{least:.0} to {most:.0} s (likely {likely:.0}) for {length:.0} s on {target}");
        held += usize::from((least..=most).contains(&length));
        widths.push(most / least);
    }
    let widest = widths.iter().copied().fold(0.0, f64::max);
    println!("It held on {held} of {}, and the widest was {widest:.2}.", widths.len());
    assert!(held * 10 >= widths.len() * 9 && widest <= 2.0);
}

#[test]
fn a_state_that_the_test_before_has_left_is_not_made_again() {
    let plan = "tests = [{ use = 'write-cache', params = { empty_last = true, time = '4s' } }, \
                { use = 'consistency', params = { time = '20s' } }]";
    let tests = review("sim:tlc-nvme-1tb,capacity=4GB", plan, "");
    assert_eq!(measurements(&tests["consistency"], "fill").count(), 0);
    assert!(
        notes(&tests["consistency"]).contains("in a state that this test needs"),
        "{}",
        notes(&tests["consistency"])
    );
}

#[test]
fn a_test_that_asks_for_the_classic_method_takes_over_no_quick_state() {
    let test = |name: &str, how: &str| {
        format!(
            "[[tests]]\nname = '{name}'\nreuse_state = true\n\
             steps = [{{ state = 'steady', preconditioning = '{how}', time = '20ms' }}]\n"
        )
    };
    let plan = [test("first", "quick"), test("second", "quick"), test("third", "classic")].concat();
    let tests = review("sim:reference,capacity=256MiB", &plan, "");
    for (name, says) in [
        ("first", "reached by quick preconditioning"),
        ("second", "Quick preconditioning had made that state"),
        ("third", "Classic preconditioning aged"),
    ] {
        assert!(notes(&tests[name]).contains(says), "{}", notes(&tests[name]));
    }
}

#[test]
fn the_likely_writes_are_near_the_true_ones_and_a_bare_endurance_is_in_terabytes() {
    let review = "review sim:mx100-512,capacity=16GB --plan fill-states";
    let text = ssdlab(&format!("{review} --rated-tbw 10 --dry-run")).succeeds();
    let number_after = |words: &str| -> f64 {
        text.split_once(words).unwrap().1.split([' ', '%']).next().unwrap().parse().unwrap()
    };
    let gigabytes = number_after("write about ");
    assert!((number_after("which is ") - gigabytes / 100.0).abs() < 0.02, "{text}");
    let folder = scratch();
    let result = ssdlab(&format!("{review} --json")).current_dir(&folder).json();
    let all = result["tests"]["fill-states"]["measurements"].as_array().unwrap();
    let written: f64 = all.iter().filter_map(|own| own["write"]["bytes"].as_f64()).sum();
    assert!((0.5..2.0).contains(&(gigabytes * 1e9 / written)), "{written} for {text}");
}

#[test]
fn a_dirty_scan_does_not_depend_on_how_the_drive_became_steady() {
    let trim = |how: &str| {
        format!(
            "{{ use = 'trim', params = {{ from_steady = true, span = '15%', time = '100ms', preconditioning = '{how}' }} }}"
        )
    };
    let consistency = "{ use = 'consistency', params = { until_known = true } }";
    let [classic, others @ ..] =
        [trim("classic"), trim("quick"), format!("{consistency}, {}", trim("quick"))].map(|tests| {
            let tests = review("sim:mx100-512,capacity=4GB", &format!("tests = [{tests}]"), "");
            number(&tests["trim"]["metrics"]["dirty_write_mb_per_s"])
        });
    assert!(others.iter().all(|own| (own / classic - 1.0).abs() < 0.1), "{others:?} against {classic}");
}

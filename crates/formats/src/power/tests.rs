//! Logs of known waveforms, whose energy has a closed form.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ssdlab_analysis::analyse;
use ssdlab_model::energy::{current_logs, draw};
use ssdlab_model::error::Result;
use ssdlab_model::hardware::Sensors;
use ssdlab_model::plan::Analysis;
use ssdlab_model::result::{Reading, Review};
use ssdlab_model::units::Nanos;

use crate::fixtures::{BEGAN, idle, load, review};
use crate::power::{Alignment, Log, LogOptions, attach};
use crate::table::Rows;

/// The log has run this long when the review begins.
const LEAD: f64 = 4.321;
/// Each measurement's start, length and level in watts.
const STEPS: [(f64, f64, f64); 3] = [(2.0, 6.0, 0.5), (8.0, 5.0, 3.0), (13.5, 4.2, 4.5)];
const RIPPLE: f64 = 0.2;
const PERIOD: f64 = 0.37;

fn watts(log_time: f64) -> f64 {
    let time = log_time - LEAD;
    let step = STEPS.iter().find(|(start, length, _)| (*start..start + length).contains(&time));
    step.map_or(0.5, |(.., level)| *level) + RIPPLE * (TAU * time / PERIOD).sin()
}

fn joules((start, length, level): (f64, f64, f64)) -> f64 {
    level * length
        + RIPPLE * PERIOD / TAU * ((TAU * start / PERIOD).cos() - (TAU * (start + length) / PERIOD).cos())
}

fn power_review() -> Review {
    let mut review = review("Acme X1", 500);
    review.header.plan.tests[0].presentation.analysis = Some(Analysis::Power);
    let [a, b, c] = STEPS;
    review.runs[0].measurements =
        vec![idle("idle", a.0, a.1), load("read", b.0, b.1), load("write", c.0, c.1)];
    review
}

fn written(heading: &str, row: impl Fn(f64, f64) -> String) -> String {
    let rows = (0..2600).map(|tick| f64::from(tick) / 100.0).map(|time| row(time, watts(time)) + "\n");
    format!("{heading}\n{}", rows.collect::<String>())
}

fn plain() -> String {
    written("time (s),power (W)", |t, w| format!("{t:.3},{w:.3}"))
}

fn parse(bytes: impl Into<Vec<u8>>, options: &LogOptions) -> Result<Log> {
    Log::from_rows(
        Rows::new(bytes.into(), Box::new(std::io::empty())),
        &LogOptions { near: BEGAN, ..options.clone() },
    )
}

/// The joules of each measurement, and how the clocks were aligned.
fn attached(log: &Log, alignment: Alignment) -> (Vec<Option<f64>>, String) {
    let mut review = power_review();
    review.power_logs = attach(&review, log, "log.csv", alignment).unwrap();
    let logs = current_logs(&review);
    (
        review.runs[0].measurements.iter().map(|m| draw(m, &logs).map(|draw| draw.joules())).collect(),
        logs[0].alignment.clone(),
    )
}

#[track_caller]
fn assert_energy(name: &str, log: &Log, alignment: Alignment, method: &str) {
    let (found, how) = attached(log, alignment);
    assert!(how.starts_with(method), "{name}: {how}");
    let errors =
        found.iter().zip(STEPS).map(|(found, step)| (found.unwrap() / joules(step) - 1.0).abs() * 100.0);
    let worst = errors.fold(0.0, f64::max);
    println!("{name}, {how}: off by at most {worst:.2}%");
    assert!(worst < 1.0, "{name}, {how}: {worst}%");
}

#[test]
fn energy_is_within_one_percent_for_each_meter() {
    let rails = |w: f64| format!("5000,{:.0},12000,{:.0}", (w + 0.012) / 5.0 * 1e6, -1000.0);
    let logs = [
        (
            "Quarch",
            written(
                "Time us,5V voltage mV,5V current uA,12V voltage mV,12V current uA,5V power uW,12V power uW,Total power uW",
                |t, w| format!("{:.0},{},{:.0},-12000,{:.0}", t * 1e6, rails(w), (w + 0.012) * 1e6, w * 1e6),
            ),
        ),
        (
            "Quarch, short",
            written("Time,5V mV,5V uA,12V mV,12V uA,Tot uW,\n", |t, w| {
                format!("{:.0},{},{:.0},", t * 1e6, rails(w), w * 1e6)
            }),
        ),
        (
            "Quarch, no total",
            written("Time uS,5V mV,5V uA,12V mV,12V uA", |t, w| format!("{:.0},{}", t * 1e6, rails(w))),
        ),
        (
            "PPK2",
            written("Timestamp(ms),Current(uA),D0-D7", |t, w| {
                format!("{:.2},{:.3},00000000", t * 1e3, w / 3.3 * 1e6)
            }),
        ),
        (
            "Joulescope",
            written("# model: JS220, 2025\n#time,current,voltage,power,charge,energy", |t, w| {
                format!("{t},{:e},5.0,{w:e},0,0", w / 5.0)
            }),
        ),
        (
            "INA226 by hwmon",
            written("time,in1_input,curr1_input,power1_input", |t, w| {
                format!("{t},5000,{:.0},{:.0}", w * 200.0, w * 1e6)
            }),
        ),
        ("hwmon, no heading", written("", |t, w| format!("{t} {:.0}", w * 1e6))),
        ("INA219, no heading", written("", |t, w| format!("{t},INA219,5.0,{},{w}", w * 200.0))),
    ];
    for (name, text) in logs {
        let log = parse(text, &LogOptions { volts: Some(3.3), ..LogOptions::default() }).unwrap();
        assert_energy(name, &log, Alignment::Offset(LEAD), "by the offset");
    }
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let clean = parse(plain(), &LogOptions::default()).unwrap().stretches;
    let european = plain().replace(',', ";").replace('.', ",");
    let ways: [Vec<u8>; 7] = [
        plain().replace(',', "\t").into(),
        format!("Bench 2; power log\r\n;\r\n{}", european.replace('\n', "\r\n\r\n")).into(),
        format!("\u{feff}{european}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        plain().replace("time (s),power (W)", "Sample rate,100\nTime,Power\ns,W").into(),
        written("time,power", |t, w| format!("\"{t:.3}\",\"{w:.3} W\"").replace('.', ",")).into(),
        format!("{}Average,2.1\n", plain()).into(),
        format!("{}26.0", plain()).into(),
    ];
    for way in ways {
        let start = String::from_utf8_lossy(&way[..80]).into_owned();
        assert!(parse(way, &LogOptions::default()).unwrap().stretches == clean, "{start}");
    }
    let micro = written("Time (µs);Power (µW)", |t, w| format!("{:.0};{:.0}", t * 1e6, w * 1e6));
    assert_energy(
        "micro",
        &parse(&*micro, &LogOptions::default()).unwrap(),
        Alignment::Offset(LEAD),
        "by the offset",
    );
    // In a code page, these signs are taken for Chinese. The times must not then be read as seconds.
    for log in [micro.replace(['(', ')'], ""), micro] {
        let refusal = parse(encoding_rs::WINDOWS_1252.encode(&log).0, &LogOptions::default()).err().unwrap();
        assert!(format!("{refusal:?}").contains("save it as UTF-8"), "{refusal:?}");
    }
}

#[test]
fn each_way_to_align_finds_the_same_energy() {
    let read = |text: String| parse(text, &LogOptions::default()).unwrap();
    let stamp =
        |t: f64| jiff::Timestamp::from_millisecond(((BEGAN - LEAD + t) * 1e3).round() as i64).unwrap();
    let dated = read(written("Timestamp,Watts", |t, w| format!("{},{w}", stamp(t))));
    let counted = read(written("timestamp,mW", |t, w| format!("{},{}", stamp(t).as_millisecond(), w * 1e3)));
    let late_clock = read(written("time,W", |t, w| format!("{},{w}", stamp(t + 3600.0))));
    assert_energy("dates", &dated, Alignment::Automatic, "by the log's time stamps");
    assert_energy("counts", &counted, Alignment::Automatic, "by the log's time stamps");
    assert_energy("start", &read(plain()), Alignment::Start(BEGAN - LEAD), "by the start time");
    assert_energy("pattern", &read(plain()), Alignment::Automatic, "by the pattern");
    assert_energy("wrong clock", &late_clock, Alignment::ByLoad, "by the pattern");
    let refusal = attach(&power_review(), &late_clock, "log.csv", Alignment::Automatic).unwrap_err();
    assert!(refusal.cause().contains("covers no measurement"));
}

#[test]
fn a_flat_or_repeating_log_is_not_aligned_by_its_load() {
    let twice: String = (0..5200)
        .map(|tick| format!("{},{}\n", f64::from(tick) / 100.0, watts(f64::from(tick % 2600) / 100.0)))
        .collect();
    for (text, why) in
        [(written("time,W", |t, _| format!("{t},2.5")), "does not show"), (twice, "more than one place")]
    {
        let log = parse(text, &LogOptions::default()).unwrap();
        assert!(
            attach(&power_review(), &log, "log.csv", Alignment::ByLoad).unwrap_err().cause().contains(why)
        );
        // Any alignment of the flat log gives 2.5 W. A guess at the other's would give wrong watts.
        match attach(&power_review(), &log, "log.csv", Alignment::Automatic) {
            Ok(logs) => assert!(why == "does not show" && logs[0].alignment.contains("the same watts")),
            Err(refusal) => {
                assert!(why == "more than one place" && refusal.cause().contains("nothing shows when"))
            }
        }
    }
}

#[test]
fn alignment_by_load_is_right_or_declines() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let mut answered = 0;
    for _ in 0..40 {
        let mut review = power_review();
        let (mut end, mut steps) = (1.0, Vec::new());
        for index in 0..random.random_range(2..6) {
            let start = end + [0.0, random.random_range(0.0..2.0)][random.random_range(0..2)];
            let level = if index == 0 { 0.5 } else { random.random_range(1.0..6.0) };
            steps.push((start, random.random_range(2.0..6.0), level));
            end = start + steps[index].1;
        }
        let kind = |level: f64| if level == 0.5 { idle } else { load };
        review.runs[0].measurements =
            steps.iter().map(|(start, length, level)| kind(*level)("step", *start, *length)).collect();
        let lead = random.random_range(0.0..15.0);
        let row = |tick: u32| {
            let time = f64::from(tick) / 50.0;
            let step =
                steps.iter().find(|(start, length, _)| (*start..start + length).contains(&(time - lead)));
            format!("{time},{}\n", step.map_or(0.5, |step| step.2) * random.random_range(0.95..1.05))
        };
        let text: String = (0..((lead + end + 8.0) * 50.0) as u32).map(row).collect();
        let log = parse(text, &LogOptions::default()).unwrap();
        let Ok(logs) = attach(&review, &log, "log.csv", Alignment::ByLoad) else { continue };
        answered += 1;
        for (measurement, (.., level)) in review.runs[0].measurements.iter().zip(&steps) {
            let found = draw(measurement, &[&logs[0]]).unwrap().watts;
            assert!((found - level).abs() < 0.06, "{found} W for {level} W in {steps:?}");
        }
    }
    assert!(answered >= 36, "{answered}");
}

#[test]
fn what_a_spreadsheet_does_to_a_log_is_read_or_refused() {
    let grouped = parse("Time (s);Power (mW)\n0;1.500\n1;1.550\n", &LogOptions::default());
    assert!(grouped.unwrap_err().cause().contains("`1.500`"));
    assert!(parse("Time (s);Power (W)\n0;1.500\n1;1.550\n", &LogOptions::default()).is_ok());
    let today = BEGAN / 86_400.0 + 25_569.0;
    let rows = format!("Time,Power (W)\n{today:.8},2\n{:.8},2\n", today + 0.001);
    let days = parse(rows, &LogOptions::default()).unwrap();
    assert!((days.seconds() - 86.4).abs() < 0.01);
    assert!((days.began.unwrap() - BEGAN).abs() <= 14.0 * 3600.0, "no time zone is further off");
}

#[test]
fn a_gap_in_the_log_gives_no_figure() {
    let text =
        written(
            "time,W",
            |t, w| if (13.0..15.0).contains(&t) { format!("{t},NaN") } else { format!("{t},{w}") },
        );
    let (found, _) = attached(&parse(text, &LogOptions::default()).unwrap(), Alignment::Offset(LEAD));
    assert_eq!(found.iter().map(Option::is_some).collect::<Vec<_>>(), [true, false, true]);
}

#[test]
fn what_a_log_lacks_is_asked_for() {
    for (text, advice) in [
        ("Timestamp(ms),Current(uA)\n0,5\n1,6", "--volts"),
        ("power1_input\n2500000\n2600000", "--interval"),
        ("0,1,2\n1,2,3", "--columns"),
        ("time,cpu W,ssd W\n0,1,2\n1,2,3", "unclear which"),
        ("time,power\n0,2500000\n1,2600000", "line 2: 2,500,000 W"),
        ("time,W\n0,1\n2,1\n1,1", "line 4: the time goes backwards"),
        ("time,W\n0,1\n1,high\n2,1", "line 3: `high`"),
        ("time,W\n0,-1\n1,-1", "right way round"),
        ("", "no rows"),
    ] {
        let refusal = parse(text, &LogOptions::default()).unwrap_err().to_string();
        assert!(refusal.contains(advice), "{refusal}");
    }
    let options = LogOptions {
        columns: Some(vec!["-".to_owned(), "mW".to_owned()]),
        interval: Some(Nanos::secs(2)),
        ..LogOptions::default()
    };
    assert_eq!(parse("7,1000,2\n7,3000,2", &options).unwrap().stretches, [[(0.0, 0.0), (2.0, 4.0)]]);
}

#[test]
fn readings_give_watts_only_where_they_cover_a_measurement() {
    let reading = |at: f64, watts: f64| Reading {
        at: Nanos::from_secs_f64(at),
        sensors: Sensors { watts: Some(watts), ..Sensors::default() },
    };
    let mut review = power_review();
    let measurements = &mut review.runs[0].measurements;
    measurements[0].readings = vec![reading(3.0, 0.4), reading(6.0, 0.6)];
    measurements[1].readings = vec![reading(1.0, 6.0), reading(5.0, 1.0)];
    measurements[2].readings = vec![reading(1.0, 9.0)];
    let test = analyse(review).tests.remove(0);
    let keys =
        ["idle_watts", "read_watts", "read_joules", "read_mb_per_s_per_watt", "write_watts", "load_watts"];
    assert_eq!(
        keys.map(|key| test.metric(key).and_then(|m| m.as_number())),
        [Some(0.5), Some(2.0), Some(10.0), Some(250.0), None, None]
    );
    assert!(analyse(power_review()).tests[0].metrics.is_empty());
}

#[test]
#[ignore = "needs the shared samples"]
fn the_samples_are_read() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/samples/power");
    let log = Log::read(&folder.join("ina219-headerless.csv"), &LogOptions::default()).unwrap();
    let (seconds, joules) = *log.stretches[0].last().unwrap();
    // The meter's own volts and milliamps give 0.39 W.
    assert!(seconds == 60.0 && (joules / seconds - 0.39).abs() < 0.02, "{joules}");
    assert!(
        Log::read(&folder.join("ppk2-three-rows.csv"), &LogOptions::default())
            .unwrap_err()
            .to_string()
            .contains("--volts")
    );
}

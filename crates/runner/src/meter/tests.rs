use std::fs;
use std::time::{Duration, Instant};

use crate::meter::Meter;

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came to hold");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_sensor_is_followed_until_it_goes_away() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("power1_input");
    fs::write(&file, "2500000\n").unwrap();
    let mut meter = Meter::open(&format!("hwmon:{}", folder.path().display())).unwrap();
    wait_until(|| meter.watts() == Ok(Some(2.5)));
    fs::write(&file, "4000000\n").unwrap();
    wait_until(|| meter.watts() == Ok(Some(4.0)));
    fs::remove_file(&file).unwrap();
    wait_until(|| meter.watts().is_err());
}

#[test]
fn a_command_that_prints_once_is_run_again() {
    let mut meter = Meter::open("command:echo meter ready; echo 1500 mW").unwrap();
    for _ in 0..2 {
        wait_until(|| meter.watts() == Ok(Some(1.5)));
    }
}

#[test]
fn a_command_and_its_children_end_with_the_meter() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let line = format!("command:sleep 600 >'{}' & while :; do echo 2; sleep 0.1; done", pipe.display());
    let meter = Meter::open(&line).unwrap();
    let held_open = fs::File::open(&pipe).unwrap();
    let reader = std::thread::spawn(move || std::io::read_to_string(held_open));
    drop(meter);
    wait_until(|| reader.is_finished());
}

#[test]
fn a_meter_that_gives_no_watts_is_refused_with_its_own_words() {
    for (spec, message) in [
        ("command:echo unplugged >&2; exit 1", "unplugged"),
        ("command:echo 5.0 V", "5.0 V"),
        ("hwmon:/no/such", "no power sensor"),
    ] {
        let refusal = Meter::open(spec).err().unwrap();
        assert!(refusal.cause().contains(message), "{refusal}");
    }
    assert_eq!(Meter::open("log").unwrap().watts(), Ok(None));
}

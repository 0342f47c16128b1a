//! Profiles as users write them, and the ones that are refused.

use std::fs;

use super::run;
use crate::support::{Expect, assert_within, fixture, number, scratch, ssdlab};

const WRITE: &str = "--rw write --bs 1m --qd 4 --ios 200";

#[track_caller]
fn refused(spec: &str, phrases: &[&str]) {
    ssdlab("run").arg(format!("sim:{spec}")).args(WRITE.split(' ')).fails(2, phrases);
}

#[test]
fn a_stored_profile_reads_the_same_however_it_was_saved() {
    let text = fs::read_to_string(fixture("simulator/version-1.toml")).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let folder = scratch();
    let path = folder.path().join("my drive.toml");
    for bytes in [
        text.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        text.replace("channel_rate", "Channel-Rate").replace("200MB/s", "0.2 GB/s").into_bytes(),
    ] {
        fs::write(&path, bytes).unwrap();
        let result = run(&format!("sim:{}", path.display()), WRITE);
        assert_eq!(result["simulated"], true);
        // 8 dies, each with 16 KiB in 1,000 µs and 82 µs on its channel.
        assert_within(1.0, number(&result["write"]["mb_per_s"]), 121.1);
    }
}

#[test]
fn the_same_seed_gives_the_same_result() {
    let result = |seed| {
        let arguments = format!("--rw randrw --bs 8k --qd 8 --ios 40000 --seed {seed}");
        run("sim:tlc-nvme-1tb,capacity=64MiB,noise=10%", &arguments)
    };
    assert_eq!(result(3), result(3));
    assert_ne!(result(3)["seconds"], result(4)["seconds"]);
}

#[test]
fn impossible_drives_are_refused_with_the_cause() {
    refused("reference,spare=0%", &["no spare area", "spare="]);
    refused("reference,capacity=64MiB,spare=0.1%", &["too little spare area"]);
    refused("reference,capacity=1GiB,slc=2GiB", &["cache is larger than the flash"]);
    refused("qlc-dramless-500,capacity=4GiB,slc=2GiB", &["4 times its size", "at most 1 GiB"]);
    refused("reference,capacity=1000TB", &["memory", "capacity="]);
    refused("reference,capacity=16000PiB,spare=1000%", &["memory"]);
    refused("reference,capacity=0", &["too small"]);
    refused("reference,dies=4", &["4 dies cannot fill 8 channels"]);
    refused("reference,slc=1GiB,slc_program=1ms", &["slower than the flash"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_drive_that_needs_more_memory_than_allowed_is_refused() {
    let script = r#"ulimit -v 1000000 && exec "$0" run sim:tlc-nvme-1tb --rw write --bs 4k --qd 1 --ios 1"#;
    std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_ssdlab")])
        .fails(2, &["GiB of memory", "capacity="]);
}

#[test]
fn slips_in_a_target_get_a_suggestion() {
    refused("nuetron-240", &["did you mean `neutron-240`?"]);
    refused("zzz", &["reference", "sandforce-100"]);
    refused("reference,capcity=1GiB", &["did you mean `capacity`?"]);
    refused("reference,spare=7,5%", &["KEY=VALUE", "decimal point"]);
    refused("reference,spare=0.28", &["percent sign"]);
    refused("reference,spare=7%,spare=9%", &["given twice"]);
    refused("reference,program=1300", &["program", "out of range"]);
    refused("reference,trim=maybe", &["on or off"]);
    refused("missing.toml", &["cannot read missing.toml"]);
}

#[test]
fn slips_in_a_file_get_their_line() {
    let folder = scratch();
    let path = folder.path().join("drive.toml");
    for (text, phrases) in [
        ("version = 1\n\nchanels = 4\n", &["line 3", "did you mean `channels`?"][..]),
        ("version = 1\ncapacity = 4GiB\n", &["line 2", "quotes"]),
        ("version = 1\ncapacity = \"4GiB\"\ndies = 0\n", &["line 3", "dies", "from 1 to"]),
        ("version = 1\nbase = \"referense\"\n", &["line 2", "did you mean `reference`?"]),
        ("version = 1\n[flash]\ndies = 4\n", &["line 2", "section"]),
        ("version = 1\n", &["no capacity"]),
        ("capacity = \"4GiB\"\n", &["version = 1"]),
        ("tiers = [1, 2]\nversion = 2\n", &["version 2", "upgrade"]),
        (&"#".repeat(70_000), &["larger than the limit"]),
    ] {
        fs::write(&path, text).unwrap();
        refused(&path.display().to_string(), phrases);
    }
}

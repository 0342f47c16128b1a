//! `power-cut` beside the same flushed writes with no record, the memory of its check, and `postgres` beside
//! PostgreSQL's own `pg_test_fsync`. It needs root, for loop devices.

use std::fs::File;

use crate::support::{LoopDevice, command, measure, scratch, spread, ssdlab};

const ROUNDS: usize = 5;
const SAME_WRITES: &str = "name = 'plain'\nstart = 'as found'\n\
    steps = [{ rw = 'randwrite', bs = '16k', qd = 4, flush_every = 4, distribution = 'permutation', time = '3s' }]";

pub fn run() {
    let folder = scratch();
    let device = |gib: u64| {
        let image = folder.path().join(format!("{gib}.img"));
        File::create(&image).unwrap().set_len(gib << 30).unwrap();
        LoopDevice::attached(&image, "--direct-io=on")
    };
    let Some(small) = device(1) else { return println!("Skipped, as it needs root.") };
    let review = |device: &LoopDevice, arguments: &str| {
        let (path, name) = (&device.path, device.path.trim_start_matches("/dev/"));
        measure(ssdlab(&format!("review {path} --destroy {name} --json {arguments}")).current_dir(&folder))
    };
    std::fs::write(folder.path().join("plain.toml"), SAME_WRITES).unwrap();
    let ratio = |_| {
        let cut = review(&small, "--plan power-cut --set max_time=3s --set fill_time=1min").json();
        let parts = cut["tests"]["power-cut"]["measurements"].as_array().unwrap();
        let writes = parts.iter().find(|part| part["id"] == "cut_writes").unwrap();
        let plain = review(&small, "--plan plain.toml").json();
        let rate = |part: &serde_json::Value| part["write"]["iops"].as_f64().unwrap();
        rate(writes) / rate(&plain["tests"]["plain"]["measurements"][0])
    };
    let ratios: Vec<f64> = (0..ROUNDS).map(ratio).collect();
    println!("Flushed writes with the record, over those without it: {}.", spread(&ratios));

    // The budget ends the writes once they have been round all the blocks.
    let large = device(18).unwrap();
    let run = review(
        &large,
        "--plan power-cut --set span=100% --set fill_time=1h --set max_time=10min --max-write 36GB",
    );
    let checked = &run.json()["tests"]["power-cut"]["metrics"]["checked_writes"];
    println!("Writing and checking {checked} writes took at most {:.0} MiB.", run.peak_mib);
    drop(large);

    if command("pg_test_fsync", "--version").output().is_err() {
        return println!("pg_test_fsync is not on the path.");
    }
    let methods = ["open_datasync", "fdatasync", "fsync", "open_sync"];
    let round = |_| {
        let theirs = measure(command("pg_test_fsync", "--secs-per-test 1").current_dir(&folder)).stdout;
        let ours = measure(
            ssdlab("review . --plan postgres --set clients=1 --set time=1s --json").current_dir(&folder),
        )
        .json();
        methods.map(|method| {
            let mut lines = theirs.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
            let rate: f64 = lines.find(|words| words.first() == Some(&method)).unwrap()[1].parse().unwrap();
            ours["tests"]["postgres"]["metrics"][format!("{method}_1_commits_per_second")].as_f64().unwrap()
                / rate
        })
    };
    let rounds: Vec<[f64; 4]> = (0..ROUNDS).map(round).collect();
    println!("\n| method | `postgres` over `pg_test_fsync` |\n|---|---|");
    for (index, method) in methods.iter().enumerate() {
        println!("| {method} | {} |", spread(&rounds.iter().map(|round| round[index]).collect::<Vec<_>>()));
    }
}

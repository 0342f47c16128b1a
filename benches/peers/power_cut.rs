//! `power-cut` beside the same flushed writes with no record, and the memory of its check. It needs root, for loop devices.

use std::fs::File;

use crate::support::{LoopDevice, measure, scratch, spread, ssdlab};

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
}

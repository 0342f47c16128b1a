//! The engine with no drive behind it: its cost for a request, for fresh data, and in memory.

use std::path::Path;

use crate::costs::{Cost, fio, in_turns, medians, ours, rounds, row};
use crate::support::{Run, measure, scratch, ssdlab};

fn ratios(over: &[Cost], under: &[Cost], figure: fn(&Cost) -> f64) -> Vec<f64> {
    over.iter().zip(under).map(|(over, under)| figure(over) / figure(under)).collect()
}

fn requests() {
    let tuned = "--ioengine=null --size=1t --rw=randread --bs=4k --iodepth=32 --norandommap \
                 --random_generator=tausworthe64 --iodepth_batch_submit=32 --iodepth_batch_complete_max=32 \
                 --iodepth_batch_complete_min=1";
    let all = in_turns([&|| ours("null: --rw randread --bs 4k --qd 32", "read"), &|| fio(tuned, "read")]);
    let shares = ratios(&all[1], &all[0], |cost| cost.cpu);
    row(
        "4 KiB reads, QD32",
        "I/Os per CPU second ÷ tuned fio's",
        &shares,
        5.0,
        &medians(&all, |cost| cost.cpu, "ns"),
    );
}

fn fresh_data() {
    // Costs are for 128 KiB, whatever the size of the requests.
    let write = |kib: u32| {
        let Cost { iops, cpu } = ours(&format!("null: --rw write --bs {kib}k --qd 32"), "write");
        Cost { iops: iops * f64::from(kib / 128), cpu: cpu / f64::from(kib / 128) }
    };
    let peer = || fio("--ioengine=null --size=1t --rw=write --bs=128k --refill_buffers", "write");
    let all = in_turns([&|| write(1024), &|| write(128), &peer]);
    let speeds = |pair| medians(pair, |cost| cost.iops * 0.131_072, "MB/s");
    let [large, small, fio] = &all;
    row(
        "fresh data, 1 MiB",
        "speed ÷ that at 128 KiB",
        &ratios(large, small, |cost| cost.iops),
        0.9,
        &speeds(&all[..2]),
    );
    row(
        "fresh data, 128 KiB",
        "bytes per CPU second ÷ fio's",
        &ratios(fio, small, |cost| cost.cpu),
        2.0,
        &speeds(&all[1..]),
    );
}

/// `peak` left to itself, over `peak` held to one thread.
fn threads(folder: &Path) {
    let peak = |round: usize, name: &str, setting: &str| {
        let out = folder.join(format!("{name}-{round}"));
        let review = format!("review null: --only peak --set time=1s --set rest=10ms {setting} --json --out");
        measure(ssdlab(&review).arg(out)).json()["tests"]["peak"]["metrics"].take()
    };
    let pairs: Vec<_> =
        (0..rounds()).map(|round| [peak(round, "free", ""), peak(round, "one", "--set threads=1")]).collect();
    for metric in
        ["sequential_read_mb_per_s", "sequential_write_mb_per_s", "random_read_iops", "random_write_iops"]
    {
        let gain = |[free, one]: &[serde_json::Value; 2]| {
            free[metric].as_f64().unwrap() / one[metric].as_f64().unwrap()
        };
        row(
            &format!("`peak.{metric}`"),
            "÷ one thread's",
            &pairs.iter().map(gain).collect::<Vec<_>>(),
            1.7,
            "",
        );
    }
}

fn memory(folder: &Path) {
    let peak = |size: &str, seconds: u32| -> Run {
        measure(&mut ssdlab(&format!(
            "run {} --size {size} --rw randread --bs 4k --qd 32 --time {seconds}s",
            folder.display()
        )))
    };
    let (short, long) = (peak("100m", 2).peak_mib, peak("1000m", 20).peak_mib);
    println!(
        "\nPeak memory, 4 KiB at QD32 (target: 32 MiB): {short:.1} MiB for 2 s over 100 MiB, {long:.1} MiB for 20 s over 1,000 MiB."
    );
}

pub fn run() {
    println!("On `null:`; median and range of {} rounds.\n", rounds());
    println!("| case | ratio | measured | target | the two |\n|---|---|---|---|---|");
    let folder = scratch();
    requests();
    fresh_data();
    threads(folder.path());
    memory(folder.path());
}

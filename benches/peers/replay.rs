//! Replay against fio's: speed and memory on long traces, and how closely the original timing is kept.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::support::{Run, command, measure, median, scratch, spread, ssdlab};

const ROUNDS: usize = 5;
const TIMED_REQUESTS: u64 = 50_000;
const GAP_US: u64 = 100;

/// Random 4 KiB requests over 64 GiB, a third of them writes.
fn write_iolog(path: &Path, requests: u64, gap_us: u64) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    writeln!(file, "fio version 3 iolog\n0 image add\n0 image open").unwrap();
    let mut state = 1u64;
    for index in 0..requests {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let action = if (state >> 20).is_multiple_of(3) { "write" } else { "read" };
        writeln!(file, "{} image {action} {} 4096", 1 + index * gap_us, (state >> 40) * 4096).unwrap();
    }
    file.into_inner().unwrap().sync_all().unwrap();
}

fn ours(trace: &Path, timing: &str, requests: u64) -> Run {
    let run = measure(ssdlab("trace replay").arg(trace).args(["null:", "--json", "--timing", timing]));
    let document = run.json();
    assert_eq!(
        ["read", "write"].map(|op| document[op]["ios"].as_u64().unwrap()).iter().sum::<u64>(),
        requests
    );
    run
}

fn fio(trace: &Path, options: &str, requests: u64) -> Run {
    let common = "--name=replay --ioengine=null --read_iolog_chunked=1 --output-format=json";
    let mut fio = command("fio", &format!("{common} {options}"));
    let run = measure(fio.arg("--read_iolog").arg(trace).current_dir(trace.parent().unwrap()));
    let job = &run.json()["jobs"][0];
    assert_eq!(
        ["read", "write"].map(|op| job[op]["total_ios"].as_u64().unwrap()).iter().sum::<u64>(),
        requests
    );
    run
}

pub fn run() {
    let folder = scratch();
    let trace = folder.path().join("trace.iolog");
    println!("| measure | ssdlab | fio | target |\n|---|---|---|---|");

    write_iolog(&trace, 4_000_000, 1);
    let round =
        |_| (ours(&trace, "asap", 4_000_000), fio(&trace, "--iodepth=32 --replay_no_stall=1", 4_000_000));
    let rounds: Vec<(Run, Run)> = (0..ROUNDS).map(round).collect();
    let compare = |name: &str, figure: fn(&Run) -> f64, target: &str| {
        let (ours, theirs): (Vec<f64>, Vec<f64>) = rounds.iter().map(|(a, b)| (figure(a), figure(b))).unzip();
        let ratios: Vec<f64> = theirs.iter().zip(&ours).map(|(theirs, ours)| theirs / ours).collect();
        println!("| 4 million requests, {name} s | {} | {} | |", spread(&ours), spread(&theirs));
        println!("| fio's {name} time over ours | {} | | {target} |", spread(&ratios));
    };
    compare("wall", |run| run.wall_seconds, "at least 3");
    compare("CPU", |run| run.cpu_seconds, "");
    let (peaks, fio_peaks): (Vec<f64>, Vec<f64>) =
        rounds.iter().map(|(a, b)| (a.peak_mib, b.peak_mib)).unzip();
    println!(
        "| 4 million requests, peak MiB | {:.1} | {:.1} | at most 64 |",
        median(&peaks),
        median(&fio_peaks)
    );

    write_iolog(&trace, 40_000_000, 1);
    let long = ours(&trace, "asap", 40_000_000);
    println!(
        "| 40 million requests, peak MiB | {:.1} (in {:.1} s) | | at most 64 |",
        long.peak_mib, long.wall_seconds
    );

    write_iolog(&trace, TIMED_REQUESTS, GAP_US);
    let length = ((TIMED_REQUESTS - 1) * GAP_US) as f64 / 1e6;
    let error = |seconds: f64| 100.0 * (seconds / length - 1.0);
    let timed = ours(&trace, "original", TIMED_REQUESTS).json();
    // At a greater depth, fio's null engine does not keep to the stamps.
    let theirs =
        fio(&trace, "--iodepth=1", TIMED_REQUESTS).json()["jobs"][0]["job_runtime"].as_f64().unwrap() / 1e3;
    let (ours, late) = (timed["seconds"].as_f64().unwrap(), timed["lateness_us"]["p99"].as_f64().unwrap());
    println!(
        "| {GAP_US} µs gaps: error in length | {:+.3}% | {:+.3}% | within 0.5% |",
        error(ours),
        error(theirs)
    );
    println!("| {GAP_US} µs gaps: p99 lateness, µs | {late:.1} | | |");
}

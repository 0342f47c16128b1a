//! The engine against fio 3.41, plain and tuned, in interleaved rounds. The loop device needs root.

use std::path::Path;
use std::process::Command;

use crate::support::{Run, command, measure, median, scratch, spread, ssdlab};

const SECONDS: u32 = 3;
const FILE_SIZE: &str = "256m";

#[derive(Clone, Copy)]
struct Cost {
    iops: f64,
    /// CPU nanoseconds for each request, user plus system.
    cpu: f64,
}

struct Case<'a> {
    target: &'a str,
    depth: u32,
    buffered: bool,
    /// Further options for fio, plain and tuned.
    options: &'a str,
}

/// Each program's cost in each round.
struct Rounds {
    ours: Vec<Cost>,
    plain: Vec<Cost>,
    tuned: Vec<Cost>,
}

fn rounds() -> usize {
    std::env::var("SSDLAB_BENCH_ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(5)
}

fn ours(arguments: &str, op: &str) -> Cost {
    let run = measure(&mut ssdlab(&format!("run {arguments} --time {SECONDS}s --json")));
    let figures = &run.json()[op];
    Cost {
        iops: figures["iops"].as_f64().unwrap(),
        cpu: 1e9 * run.cpu_seconds / figures["ios"].as_f64().unwrap(),
    }
}

/// fio is charged only the CPU time that it reports for its job; we are charged our whole process.
fn fio(arguments: &str, op: &str) -> Cost {
    let common = format!("--name=peer --time_based --runtime={SECONDS} --output-format=json");
    let document = measure(&mut command("fio", &format!("{common} {arguments}"))).json();
    let job = &document["jobs"][0];
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    let cpu_seconds =
        (number(&job["usr_cpu"]) + number(&job["sys_cpu"])) / 100.0 * number(&job["job_runtime"]) / 1e3;
    Cost { iops: number(&job[op]["iops"]), cpu: 1e9 * cpu_seconds / number(&job[op]["total_ios"]) }
}

fn random_reads(case: &Case) -> Rounds {
    let Case { target, depth, buffered, options } = *case;
    let is_null = target == "null:";
    let our_arguments =
        format!("{target} --rw randread --bs 4k --qd {depth} {}", if buffered { "--buffered" } else { "" });
    let place = match is_null {
        true => "--ioengine=null --size=1t".to_owned(),
        false => format!(
            "--ioengine=io_uring --filename={target} --readonly --invalidate=0 --direct={}",
            u8::from(!buffered)
        ),
    };
    let plain = format!("{place} --rw=randread --bs=4k --iodepth={depth} {options}");
    let tuned = format!(
        "{plain} {} --norandommap --random_generator=tausworthe64 --iodepth_batch_submit={depth} \
         --iodepth_batch_complete_max={depth} --iodepth_batch_complete_min=1",
        if is_null { "" } else { "--fixedbufs --registerfiles" }
    );
    let mut all = Rounds { ours: Vec::new(), plain: Vec::new(), tuned: Vec::new() };
    // Each round starts with another program, so that a drift favours none.
    for turn in (0..rounds()).flat_map(|round| round..round + 3) {
        match turn % 3 {
            0 => all.ours.push(ours(&our_arguments, "read")),
            1 => all.plain.push(fio(&plain, "read")),
            _ => all.tuned.push(fio(&tuned, "read")),
        }
    }
    all
}

fn row(case: &str, figure: &str, ratios: impl Iterator<Item = f64>, target: f64, detail: &str) {
    let ratios: Vec<f64> = ratios.collect();
    let verdict = if median(&ratios) >= target { "met" } else { "MISSED" };
    println!("| {case} | {figure} | {} | {target} ({verdict}) | {detail} |", spread(&ratios));
}

impl Rounds {
    fn medians(&self, figure: fn(&Cost) -> f64, unit: &str) -> String {
        let [ours, tuned, plain] = [&self.ours, &self.tuned, &self.plain]
            .map(|costs| median(&costs.iter().map(figure).collect::<Vec<_>>()));
        format!("{ours:.0} / {tuned:.0} / {plain:.0} {unit}")
    }

    fn print_cpu(&self, case: &str, target: f64) {
        let ratios = self.ours.iter().zip(&self.tuned).map(|(ours, tuned)| tuned.cpu / ours.cpu);
        row(case, "I/Os per CPU second ÷ tuned fio's", ratios, target, &self.medians(|cost| cost.cpu, "ns"));
    }

    fn print_iops(&self, case: &str) {
        let middle = |costs: &[Cost]| median(&costs.iter().map(|cost| cost.iops).collect::<Vec<_>>());
        let faster = if middle(&self.plain) > middle(&self.tuned) { &self.plain } else { &self.tuned };
        let ratios = self.ours.iter().zip(faster).map(|(ours, fio)| ours.iops / fio.iops);
        row(case, "IOPS ÷ the faster fio's", ratios, 0.97, &self.medians(|cost| cost.iops, "IOPS"));
    }
}

fn direct(name: &str, target: &str) {
    let rounds = random_reads(&Case { target, depth: 32, buffered: false, options: "" });
    rounds.print_cpu(name, 1.0);
    rounds.print_iops(name);
}

fn loop_device(backing: &Path) {
    let attached = Command::new("losetup").args(["--find", "--show", "--read-only"]).arg(backing).output();
    let Some(attached) = attached.ok().filter(|output| output.status.success()) else {
        return println!("| loop device, QD32 | skipped: it needs root | | | |");
    };
    let device = String::from_utf8_lossy(&attached.stdout).trim().to_owned();
    direct("loop device, QD32", &device);
    measure(&mut command("losetup", &format!("--detach {device}")));
}

fn fresh_data() {
    let pair = |_| {
        let peer = fio("--ioengine=null --size=1t --rw=write --bs=128k --refill_buffers", "write");
        (ours("null: --rw write --bs 128k --qd 1", "write"), peer)
    };
    let (ours, peer): (Vec<Cost>, Vec<Cost>) = (0..rounds()).map(pair).unzip();
    let gigabytes =
        |costs: &[Cost]| median(&costs.iter().map(|cost| 131_072.0 / cost.cpu).collect::<Vec<_>>());
    let detail = format!("{:.1} / {:.1} GB", gigabytes(&ours), gigabytes(&peer));
    let ratios = ours.iter().zip(&peer).map(|(ours, peer)| peer.cpu / ours.cpu);
    row("fresh random data, 128 KiB", "bytes per CPU second ÷ fio's", ratios, 2.0, &detail);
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
    println!(
        "Against {}; median and range of {} rounds.\n",
        measure(&mut command("fio", "--version")).stdout.trim(),
        rounds()
    );
    let folder = scratch();
    let path = folder.path().join("data");
    let file = path.to_str().unwrap();
    measure(&mut ssdlab(&format!("run {file} --size {FILE_SIZE} --rw write --bs 1m --qd 8 --bytes 100%")));

    println!("| case | ratio | measured | target | ssdlab / tuned fio / plain fio |\n|---|---|---|---|---|");
    direct("direct file, QD32", file);
    std::io::copy(&mut std::fs::File::open(&path).unwrap(), &mut std::io::sink()).unwrap();
    // fio aligns its buffers only for direct I/O, and some processors copy into an unaligned one slowly.
    for depth in [32, 1] {
        random_reads(&Case { target: file, depth, buffered: true, options: "--mem_align=4096" })
            .print_cpu(&format!("cached file, QD{depth}"), 1.15);
    }
    loop_device(&path);
    random_reads(&Case { target: "null:", depth: 32, buffered: false, options: "" })
        .print_cpu("`null:`, QD32", 5.0);
    fresh_data();
    memory(folder.path());
}

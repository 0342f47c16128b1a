//! What a request costs ssdlab and fio, measured in turns.

use serde_json::Value;

use crate::support::{Run, command, measure, median, spread};

pub const SECONDS: u32 = 3;

#[derive(Clone, Copy)]
pub struct Cost {
    pub iops: f64,
    /// CPU nanoseconds for each request, user plus system.
    pub cpu: f64,
}

impl Cost {
    /// Charges the whole process to the requests in `figures`.
    pub fn of(run: &Run, figures: &Value) -> Self {
        Self { iops: number(&figures["iops"]), cpu: 1e9 * run.cpu_seconds / number(&figures["ios"]) }
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub fn rounds() -> usize {
    std::env::var("SSDLAB_BENCH_ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(9)
}

pub fn ours(arguments: &str, op: &str) -> Cost {
    built(env!("CARGO_BIN_EXE_ssdlab"), arguments, op)
}

pub fn built(binary: &str, arguments: &str, op: &str) -> Cost {
    let run = measure(&mut command(binary, &format!("run {arguments} --time {SECONDS}s --json")));
    Cost::of(&run, &run.json()[op])
}

/// fio is charged only the CPU time that it reports for its job.
pub fn fio(arguments: &str, op: &str) -> Cost {
    let common = format!("--name=peer --time_based --runtime={SECONDS} --output-format=json");
    let document = measure(&mut command("fio", &format!("{common} {arguments}"))).json();
    let job = &document["jobs"][0];
    let cpu_seconds =
        (number(&job["usr_cpu"]) + number(&job["sys_cpu"])) / 100.0 * number(&job["job_runtime"]) / 1e3;
    Cost { iops: number(&job[op]["iops"]), cpu: 1e9 * cpu_seconds / number(&job[op]["total_ios"]) }
}

/// Each program's cost in each round. Each round starts with another program, so that a drift favours none.
pub fn in_turns<const N: usize>(programs: [&dyn Fn() -> Cost; N]) -> [Vec<Cost>; N] {
    let mut all = programs.map(|_| Vec::new());
    for turn in (0..rounds()).flat_map(|round| round..round + N) {
        all[turn % N].push(programs[turn % N]());
    }
    all
}

pub fn medians(all: &[Vec<Cost>], figure: fn(&Cost) -> f64, unit: &str) -> String {
    let each =
        all.iter().map(|costs| format!("{:.0}", median(&costs.iter().map(figure).collect::<Vec<_>>())));
    format!("{} {unit}", each.collect::<Vec<_>>().join(" / "))
}

pub fn row(case: &str, figure: &str, ratios: &[f64], target: f64, detail: &str) {
    let verdict = if median(ratios) >= target { "met" } else { "MISSED" };
    println!("| {case} | {figure} | {} | {target} ({verdict}) | {detail} |", spread(ratios));
}

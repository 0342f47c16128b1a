//! The simulated SSD at full size: its cost, the closed form, and the published results of real drives.

#[path = "../../tests/it/simulator/closed_form.rs"]
mod closed_form;
#[path = "../../tests/it/simulator/published.rs"]
mod published;

use self::published::{Kind, Lab, Row};
use crate::support::{Run, measure, scratch, spread, ssdlab};

const REPEATS: usize = 3;
/// The default length of `consistency`. Its fill adds more simulated time, which is not counted.
const CONSISTENCY_SECONDS: f64 = 2000.0;

pub fn run() {
    cost();
    amplification();
    published_results();
}

/// Results go to a folder that is removed afterwards.
fn execute(arguments: &str) -> Run {
    let folder = scratch();
    measure(ssdlab(arguments).current_dir(folder.path()))
}

fn cost() {
    // The first 120 million writes bring the drive to steady state, and are subtracted.
    let writes = |millions: u64| {
        let ios = millions * 1_000_000;
        execute(&format!("run sim:neutron-240 --rw randwrite --bs 4k --qd 32 --ios {ios} --json")).cpu_seconds
    };
    let rates: Vec<f64> = (0..REPEATS).map(|_| 80.0 / (writes(200) - writes(120))).collect();
    let consistency =
        |keys: &str| execute(&format!("review sim:neutron-240{keys} --only consistency --json"));
    let runs: Vec<Run> = (0..REPEATS).map(|_| consistency("")).collect();
    let speeds: Vec<f64> = runs.iter().map(|run| CONSISTENCY_SECONDS / run.wall_seconds).collect();
    let memory = runs.iter().map(|run| run.peak_mib).fold(0.0, f64::max);
    let [quarter, half] = [",capacity=60GB", ",capacity=120GB"].map(|keys| consistency(keys).peak_mib);
    let demo = execute("demo");
    let start = |_| execute("run sim:tlc-nvme-1tb --rw randread --bs 4k --ios 10").wall_seconds;

    println!("| `neutron-240` | measured | target |\n|---|---|---|");
    println!("| steady 4 KiB writes per CPU second, millions | {} | at least 2 |", spread(&rates));
    println!("| `consistency`, times real time | {} | at least 50 |", spread(&speeds));
    println!("| `consistency`, peak MiB | {memory:.0} | at most 1,024 |");
    println!("| the same at 60, 120 and 240 GB | {quarter:.0}, {half:.0}, {memory:.0} | at most doubling |");
    let starts: Vec<f64> = (0..REPEATS).map(start).collect();
    println!("| `tlc-nvme-1tb` filled and read, seconds | {} | under 1 |", spread(&starts));
    println!("| `demo`, seconds (CPU) | {:.1} ({:.1}) | under 60 |\n", demo.wall_seconds, demo.cpu_seconds);
}

fn amplification() {
    println!(
        "| spare | closed form | `reference` at 4 GiB | difference (target: within 2%) |\n|---|---|---|---|"
    );
    for spare in [7.0, 7.37, 14.5, 28.0, 50.0, 100.0] {
        let theory = closed_form::greedy(spare);
        let measured = closed_form::measured(4096, spare, |arguments| execute(arguments).json());
        println!("| {spare}% | {theory:.3} | {measured:.3} | {:+.2}% |", 100.0 * (measured / theory - 1.0));
    }
    println!();
}

fn published_results() {
    let lab = Lab { ssdlab: &|arguments| execute(arguments).json(), is_full_size: true };
    println!("| result | published | simulated | tolerance | within it | kind |\n|---|---|---|---|---|---|");
    for group in [Lab::consistency, Lab::low_depth, Lab::compression, Lab::trim, Lab::sequential] {
        group(&lab).iter().for_each(print_row);
    }
    let [small, large] = ["120", "480"].map(|size| {
        execute(&format!("review sim:neutron-gtx-{size} --only power --set power.traces=none --json")).json()
    });
    let extra = |key: &str| {
        let watts = |result: &serde_json::Value| result["tests"]["power"]["metrics"][key].as_f64().unwrap();
        100.0 * (watts(&large) / watts(&small) - 1.0)
    };
    println!(
        "\nFor comparison only: the GTX 480 draws {:.0}% more than the 120 under load (published: about 10%), \
         and {:.0}% more when idle (published: the same).",
        extra("load_watts"),
        extra("idle_watts")
    );
}

fn print_row(row: &Row) {
    let published = match row.published {
        (low, f64::INFINITY) => format!("above {low}"),
        (0.0, high) => format!("at most {high}"),
        (low, high) if low == high => low.to_string(),
        (low, high) => format!("{low} to {high}"),
    };
    let decimals = usize::from(row.simulated < 100.0);
    let tolerance = if row.tolerance > 0.0 { format!("{}%", row.tolerance) } else { "none".to_owned() };
    let kind = match row.kind {
        Kind::Calibration => "calibration",
        Kind::Prediction => "prediction",
    };
    let verdict = if row.holds() { "yes" } else { "NO" };
    println!(
        "| {} | {published} | {:.decimals$} | {tolerance} | {verdict} | {kind} |",
        row.finding, row.simulated
    );
}

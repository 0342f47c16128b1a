//! Runs a workload, and prints a stored result if one is named.
//!
//! `cargo run --release --example measure -- TARGET [RESULT]`

use std::time::Duration;

use ssdlab::{Pattern, Review, Workload};

fn main() -> ssdlab::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let target = arguments.next().unwrap_or_else(|| ".".to_owned());
    let mark = |simulated: bool| if simulated { " (simulated)" } else { "" };

    let workload =
        Workload::new(Pattern::RandomRead, 4096).queue_depth(32).size(256 << 20).time(Duration::from_secs(2));
    let measured = workload.run(&target)?;
    let p99 = measured.read.latency_percentile(99.0).unwrap_or_default();
    println!("{:.0} IOPS, 99% within {p99:?}{}", measured.read.iops, mark(measured.simulated));
    for warning in &measured.warnings {
        println!("{}: {}", warning.code, warning.message);
    }

    if let Some(folder) = arguments.next() {
        let review = Review::open(folder)?;
        println!("{}{}", review.drive, mark(review.simulated));
        for test in &review.tests {
            test.metrics.iter().for_each(|(key, value)| println!("  {}.{key} = {value:.1}", test.name));
        }
    }
    Ok(())
}

//! Reviews a simulated drive, shows its progress, and reads a finding: `cargo run --release --example review`.

use ssdlab::{Event, Setup, Stop};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let prepared = Setup::new("sim:reference,capacity=2GB")
        .only("consistency")
        .set("consistency.time", "2min")
        .out(folder.path())
        .prepare()?;
    println!("The simulated drive will take {:?} of its own time.", prepared.forecast().time);

    // A clone of `stop` would let another thread cancel the review.
    let stop = Stop::new();
    let outcome = prepared.run(&stop, |progress| match &progress.event {
        Event::Second { iops, .. } => {
            println!("{:3.0}%  {iops:.0} IOPS (simulated)", 100.0 * progress.share_done)
        }
        Event::Notice { text, .. } => println!("{text}"),
        _ => {}
    })?;

    let review = outcome.finish()?;
    let test = &review.tests[0];
    let cliff = test.findings.iter().find(|finding| finding.id == "cliff").ok_or("no cliff appeared")?;
    println!("Simulated: {}", cliff.text);
    for key in &cliff.metrics {
        println!("  {key} = {:.1}", test.metrics[key]);
    }
    Ok(())
}

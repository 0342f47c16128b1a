//! Checks the drive that holds a folder, compares two stored results, and draws a chart of them.
//!
//! `cargo run --release --example check_and_compare -- FOLDER BASELINE OTHER OUT`
//!
//! The check's result and the chart go into the folder `OUT`.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ssdlab::{Check, Compare, Event, Export, ExportFormat, Question, Results, Stop};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, baseline, other, out] = &arguments[..] else {
        return Err("give FOLDER BASELINE OTHER OUT".into());
    };
    check(folder, out, Some(&ask), &mut io::stdout())?;
    compare([baseline, other], out, &mut io::stdout())
}

/// ssdlab asks before it writes beside files that a fake drive could lose.
fn ask(question: &Question) -> Option<String> {
    eprint!("{}", question.text);
    io::stdin().lines().next()?.ok()
}

pub fn check(
    folder: &Path,
    out: &Path,
    ask: ssdlab::Ask,
    screen: &mut impl Write,
) -> Result<(), Box<dyn Error>> {
    let mut request = Check::new(folder);
    request.out = Some(out.join("check"));
    let prepared = request.prepare(ask)?;
    writeln!(screen, "{}", prepared.forecast().summary)?;
    let outcome = prepared.run(&Stop::new(), |progress| match &progress.event {
        Event::TestBegan { title, .. } => eprintln!("{title}"),
        Event::Notice { text, .. } => eprintln!("{text}"),
        _ => {}
    })?;

    let review = outcome.finish()?;
    let check = review.check.as_ref().ok_or("the result holds no check")?;
    writeln!(
        screen,
        "{}{}: {}",
        review.drive,
        if review.simulated { " (simulated)" } else { "" },
        check.text
    )?;
    for (question, answer) in check.answers.iter() {
        writeln!(screen, "  {question}: {:?}. {}", answer.verdict, answer.text)?;
    }
    Ok(())
}

pub fn compare(results: [&Path; 2], out: &Path, screen: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut request = Compare::new(results);
    request.headline = true;
    let differences = request.run()?.differences();
    for difference in &differences {
        let Some(percent) = difference.percent else { continue };
        let winner = difference.winner.as_deref().unwrap_or("neither");
        writeln!(
            screen,
            "{}: {percent:+.1}% on {}; clearly better: {winner}",
            difference.metric, difference.drive
        )?;
    }

    let first = differences.first().ok_or("the results have no headline figure in common")?;
    let mut export = Export::new(Results::new(results), ExportFormat::Svg, out.join("chart.svg"));
    export.pictures.metric.push(first.metric.clone());
    let written = export.write(|notice| eprintln!("{notice}"))?;
    Ok(writeln!(screen, "{}", written.message)?)
}

//! Works on a folder of smartctl's reports, one to a file, such as a copy of github.com/bsdhw/SMART.
//!
//! ```sh
//! cargo run -p ssdlab-corpus --example corpus -- models FOLDER > models.toml   # then move it to crates/analysis
//! cargo run -p ssdlab-corpus --example corpus -- audit FOLDER                  # the figures in docs/methods/checking.md
//! cargo run -p ssdlab-corpus --example corpus -- answers FOLDER                # every answer, to be read beside its report
//! ```

mod audit;
mod drive;
mod raw;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::process::ExitCode;

use ssdlab_report::words::Words;
use ssdlab_report::words::check::in_full;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [job, folder] = &arguments[..] else { return usage() };
    let print: fn(&[drive::Drive]) = match job.as_str() {
        "models" => |drives| print!("{}", table::derive(drives)),
        "audit" => |drives| println!("{:#?}", audit::Audit::of(drives)),
        "answers" => print_answers,
        _ => return usage(),
    };
    match drive::read_all(Path::new(folder)) {
        Ok(drives) => print(&drives),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn usage() -> ExitCode {
    eprintln!("Give `models`, `audit` or `answers`, and then a folder of smartctl's reports.");
    ExitCode::from(2)
}

fn print_answers(drives: &[drive::Drive]) {
    for drive in drives {
        for answer in ["identity", "history", "health"].map(|question| drive.answer(question)) {
            let (path, verdict) = (drive.path.display(), answer.verdict().words());
            println!("{path}\t{}\t{verdict}\t{}", answer.question, in_full(answer));
        }
    }
}

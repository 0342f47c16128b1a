//! The two output streams. Colour is dropped off a terminal and under `NO_COLOR`.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use ssdlab_model::error::{Error, ErrorKind, Result};
use ssdlab_model::text::printable;
use ssdlab_report::style::{BAD, STRONG};

use crate::destination::is_standard_output;

/// Prints a command's result. A reader that has gone away, as `head` does, is no error.
pub(super) fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match writeln!(stdout, "{}", text.trim_end_matches('\n')).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print_json(document: &impl Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(document).map_err(Error::failed)?)
}

/// Says what a command wrote to `out`, unless that was standard output itself.
pub(super) fn wrote(out: &Path, text: &str) -> Result<()> {
    if is_standard_output(out) { Ok(()) } else { print(&printable(text)) }
}

/// Tells the user something on standard error.
pub(super) fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", printable(text));
}

pub(super) fn error(error: &Error) {
    let mut stderr = anstream::stderr().lock();
    let heading = if error.kind() == ErrorKind::Interrupted { "stopped" } else { "error" };
    let _ = writeln!(stderr, "{BAD}{heading}:{BAD:#} {}", printable(error.cause()));
    if let Some(advice) = error.advice() {
        let _ = writeln!(stderr, "{STRONG}help:{STRONG:#} {}", printable(advice));
    }
}

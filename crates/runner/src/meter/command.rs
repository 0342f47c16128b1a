//! A command that prints watts: a line now and then for as long as it runs, or once each time it is run.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::Feed;

/// The command is killed when this closes.
#[cfg(unix)]
pub(super) type Lifeline = std::process::ChildStdin;
#[cfg(windows)]
pub(super) type Lifeline = std::os::windows::io::OwnedHandle;

const BETWEEN_RUNS: Duration = Duration::from_millis(200);
const MAX_LINE: u64 = 4096;

pub(super) fn feed(line: &str, feed: &Feed) {
    loop {
        if let Err(cause) = run(line, feed) {
            feed.failure(cause);
        }
        if !feed.pause(BETWEEN_RUNS) {
            return;
        }
    }
}

fn run(line: &str, feed: &Feed) -> Result<(), String> {
    let cannot_start = |cause: std::io::Error| format!("cannot start it: {cause}");
    let mut child = watched_shell(line)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot_start)?;
    feed.hold(lifeline(&mut child));
    let (output, errors) = (child.stdout.take(), child.stderr.take());
    let (mut readings, mut unread) = (0, None);
    let complaint = std::thread::scope(|scope| {
        let complaint = scope.spawn(|| errors.into_iter().flat_map(lines).last());
        for line in output.into_iter().flat_map(lines) {
            match parse_watts(&line) {
                Some(watts) => {
                    readings += 1;
                    feed.reading(watts, 1.0);
                }
                None => unread = Some(line),
            }
        }
        feed.hold(None);
        complaint.join().ok().flatten()
    });
    let _ = child.wait();
    match complaint.or(unread) {
        _ if readings > 0 => Ok(()),
        Some(line) => Err(format!("it printed `{}`", line.chars().take(200).collect::<String>())),
        None => Err("it ended without printing anything".to_owned()),
    }
}

#[cfg(unix)]
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    // In a group of its own, so that Ctrl-C does not break it off halfway.
    std::os::unix::process::CommandExt::process_group(&mut command, 0).args(["-c", line]);
    command
}

/// The command runs in a process group of its own, beside a watcher that kills the group when our end
/// of its standard input closes. The kernel closes that however we die.
#[cfg(unix)]
fn watched_shell(line: &str) -> Command {
    const WATCHED: &str =
        r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec sh -c "$1" </dev/null 3<&-"#;
    let mut command = shell(WATCHED);
    command.args(["sh", line]);
    command
}

#[cfg(unix)]
fn lifeline(child: &mut Child) -> Option<Lifeline> {
    child.stdin.take()
}

/// In a group of its own too, so that Ctrl-C leaves it for the last reading.
#[cfg(windows)]
pub(crate) fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

    let mut command = Command::new("cmd");
    // cmd has its own rules for quotes: with /s it drops the outer two, and leaves the rest as typed.
    command.raw_arg(format!(r#"/d /s /c "{line}""#)).creation_flags(CREATE_NEW_PROCESS_GROUP);
    command
}

#[cfg(windows)]
use shell as watched_shell;

#[cfg(windows)]
fn lifeline(child: &mut Child) -> Option<Lifeline> {
    drop(child.stdin.take());
    ssdlab_device::io::windows::tie_to_handle(child).ok()
}

/// The lines that are not blank, each cut to a bounded length.
fn lines(stream: impl Read) -> impl Iterator<Item = String> {
    let mut reader = BufReader::new(stream);
    let next = move || {
        let mut line = Vec::new();
        let length = (&mut reader).take(MAX_LINE).read_until(b'\n', &mut line).ok()?;
        (length > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned())
    };
    std::iter::from_fn(next).filter(|line| !line.is_empty())
}

/// A bare number is watts. Among other words, only a number with a unit of power counts.
fn parse_watts(line: &str) -> Option<f64> {
    let number = ssdlab_model::number::parse_ungrouped;
    if let Some(watts) = number(line) {
        return Some(watts);
    }
    let words =
        line.split(|c: char| c.is_whitespace() || "=:;()".contains(c)).filter(|word| !word.is_empty());
    let words: Vec<&str> = words.map(|word| word.trim_end_matches(',')).collect();
    let mut found = words.iter().enumerate().filter_map(|(index, word)| {
        let (digits, unit) = word.split_at(word.trim_end_matches(char::is_alphabetic).len());
        let scale = match unit.to_lowercase().as_str() {
            "w" | "watt" | "watts" => 1.0,
            "mw" => 1e-3,
            "uw" | "µw" | "μw" => 1e-6,
            _ => return None,
        };
        let digits = if digits.is_empty() { words[index.checked_sub(1)?] } else { digits };
        Some(number(digits)? * scale)
    });
    // Of several rails on one line, none is known to be the whole.
    found.next().filter(|_| found.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn watts_are_read_with_or_without_a_unit() {
        for line in ["2.5", "2,5", "2.5W", "2500 mW", "power: 2.5 watts", "5.0 V, 0.5 A, P=2.5 W", "2.5e6 uW"]
        {
            assert_eq!(parse_watts(line), Some(2.5), "{line}");
        }
        for line in ["meter v1.2", "nan", "W", "5.0 V", "1.0 W 2.0 W", "12 2.5"] {
            assert_eq!(parse_watts(line), None, "{line}");
        }
    }
}

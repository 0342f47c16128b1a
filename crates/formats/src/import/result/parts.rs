//! A file can hold several results, and a review is of one drive. This chooses the parts that belong together.

use ssdlab_model::error::{Error, Result, message};

use super::row::Sheet;

/// A longer list would bury the message.
const MOST_LISTED: usize = 8;

/// The parts that were asked for by number. With none asked for, all of them, unless they may be of different drives.
///
/// One run of a benchmark with a fixed set of rows says all that it has to say of a drive, so a second in the same post
/// is of another drive, or of the same one after a change. A tool that runs jobs takes several runs to cover one drive.
pub(super) fn choose(parts: Vec<Sheet>, wanted: &[usize], is_fixed_set: bool) -> Result<Sheet> {
    let count = parts.len();
    if let Some(number) = wanted.iter().find(|number| !(1..=count).contains(*number)) {
        let parts = if count == 1 { "1 part".to_owned() } else { format!("{count} parts") };
        return Err(Error::input(format!("there is no part {number}: the file has {parts}"))
            .fix(message!("give {Part} a number from 1 up to that")));
    }
    if !wanted.is_empty() {
        let numbered = parts.into_iter().zip(1..);
        return Ok(joined(numbered.filter(|(_, number)| wanted.contains(number)).map(|(part, _)| part)));
    }
    let differs = |(index, part): (usize, &Sheet)| parts[..index].iter().any(|other| are_apart(part, other));
    let problem = match () {
        () if parts.iter().enumerate().any(differs) => "results of different drives".to_owned(),
        () if is_fixed_set && count > 1 => format!("{count} runs, which may be of different drives"),
        () => return Ok(joined(parts)),
    };
    let describe = |(part, number): (&Sheet, usize)| format!("part {number} {}", description(part));
    let mut listed: Vec<String> = parts.iter().zip(1..).take(MOST_LISTED).map(describe).collect();
    listed.extend((count > MOST_LISTED).then(|| format!("and so on, to part {count}")));
    Err(Error::input(format!("the file holds {problem}: {}", listed.join("; "))).fix(message!(
        "import each by itself, with {Part} 1, {Part} 2 and so on; {Part} 1,2 takes both as one drive's"
    )))
}

/// Whether what they say of their drives shows that those are not the same.
fn are_apart(one: &Sheet, other: &Sheet) -> bool {
    let differ =
        |one: &Option<String>, other: &Option<String>| one.is_some() && other.is_some() && one != other;
    let have_devices = !one.devices.is_empty() && !other.devices.is_empty();
    differ(&one.drive, &other.drive)
        || differ(&one.system.host, &other.system.host)
        || (have_devices && !one.devices.iter().any(|device| other.devices.contains(device)))
}

fn description(part: &Sheet) -> String {
    let drive = part.drive.clone().or_else(|| Some(part.devices.join(" and ")).filter(|all| !all.is_empty()));
    let host = part.system.host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
    let first = part.rows.iter().flat_map(|row| &row.figures.0).find(|(key, _)| key.ends_with("mb_per_s"));
    match (drive, first) {
        (Some(drive), _) => format!("is of {drive}{host}"),
        (None, Some((_, speed))) => format!("begins with {speed:.1} MB/s{host}"),
        (None, None) => format!("names no drive{host}"),
    }
}

/// Every row stays a measurement of its own.
pub(super) fn joined(parts: impl IntoIterator<Item = Sheet>) -> Sheet {
    let (mut all, mut tools) = (Sheet::default(), Vec::new());
    for (index, part) in parts.into_iter().enumerate() {
        if index == 0 {
            all.system = part.system;
        }
        if !tools.contains(&part.tool) {
            tools.push(part.tool);
        }
        all.drive = all.drive.or(part.drive);
        all.started = all.started.or(part.started);
        all.notes.extend(part.notes);
        all.rows.extend(part.rows);
    }
    Sheet { tool: tools.join(", "), ..all }
}

/// Leaves out the parts that have no row. Their notes go to a neighbour.
pub(super) fn with_rows(parts: Vec<Sheet>) -> Vec<Sheet> {
    let (mut kept, mut notes) = (Vec::<Sheet>::new(), Vec::new());
    for mut part in parts {
        notes.append(&mut part.notes);
        if !part.rows.is_empty() {
            kept.push(Sheet { notes: std::mem::take(&mut notes), ..part });
        }
    }
    if let Some(last) = kept.last_mut() {
        last.notes.append(&mut notes);
    }
    kept
}

/// Several files are given as one drive's. One tool would not give that drive two names.
pub(super) fn check_one_drive(files: &[&Sheet]) -> Result<()> {
    let named: Vec<(&str, &String)> =
        files.iter().filter_map(|file| Some((file.tool.split(' ').next()?, file.drive.as_ref()?))).collect();
    for (index, (tool, name)) in named.iter().enumerate() {
        if let Some((_, other)) = named[..index].iter().find(|(own, other)| own == tool && other != name) {
            return Err(Error::input(format!("the files are of different drives, {other} and {name}")).fix(
                message!("import each drive by itself; if they are one drive, give its name with {Name}"),
            ));
        }
    }
    Ok(())
}

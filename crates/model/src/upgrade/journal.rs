//! Turns the records of a version 1 journal into today's. It held failures, skips and notes as sentences, and only this
//! module may read those. They are a closed set, so the tables here never change. A sentence that is not in them is kept
//! whole, as a private value.

use serde_json::{Value, json};

use crate::error::{ErrorCode, Message};
use crate::result::{Failure, Header, Input, Origin, OsErrors, Record, RunNote, Skip};
use crate::units::{Bytes, Nanos};

/// Each sentence after what it is stored as today. `{field}` stands for a value.
const SKIPS: &[(&str, &str)] = &[
    ("needs_whole_drive", "it needs a whole drive, which a file cannot stand for{_}"),
    ("needs_meter", "there is no power meter, and power is never estimated{_}"),
    ("needs_folder", "it copies files, so it needs a folder as its target"),
    ("read_only", "it writes, and the target was opened for reading only"),
    ("trace_writes", "the trace writes, and the target was opened for reading only"),
    ("needs_compressible_data", "it reads compressible data, which cannot be written to this target first"),
    ("filesystem_cannot_trim", "it needs TRIM, and {filesystem} cannot trim a file"),
    ("drive_cannot_trim", "the drive does not support TRIM"),
    ("keeps_no_data", "this target keeps no data that could be read back"),
    ("unaligned_block", "a block of {block} is not a multiple of the target's {sector} sectors"),
    ("span_too_large", "a span of {span} from offset {offset} does not fit in the target's {capacity}"),
    ("block_too_large", "a block of {block} is larger than the span of {span}"),
    ("rate_not_measured", "its rate is a share of `{id}`, which was not measured"),
    ("empty_trace", "the trace or its span is empty"),
    ("nothing_to_verify", "the span is smaller than one block"),
    ("no_test_file", "it needs a test file, and the folder is only being read"),
    ("no_drive_at_hand", "it needs the drive itself, and there is only a report on it"),
    ("target_inside_source", "the target lies inside the source, which must not change{_}"),
    ("stays_in_cache", "the file could not be dropped from the system's cache"),
    ("no_room_to_copy", "the copy needs {needed}, and the free space and --size leave room for {room}"),
    ("engine_is_only_direct", "it goes through the page cache, which the {engine} engine cannot{_}"),
    ("small_writes_cached", "this version of macOS sends writes under {least} to its cache{_}"),
    ("left_out", "it was left out, to fit the review in {budget}"),
    ("broken_off", "it was broken off, to fit the review in {budget}"),
    ("no_io", "fio did no I/O in this job"),
];

#[rustfmt::skip]
const NOTES: &[(&str, &str)] = &[
    ("state_restored", "The review was resumed here, so the state that earlier tests had set{_}"),
    ("other_engine", "This test ran with the {engine} engine; the review began with {began_with}."),
    ("paused", "ssdlab was stopped, or the machine slept, for {time} during \"{step}\", so that was measured again.{written}"),
    ("more_threads", "\"{step}\" kept a processor busy, so its figure is from {threads} threads{_}"),
    ("more_threads_slower", "\"{step}\" kept a processor busy, but {threads} threads were slower."),
    ("partly_erased", "Only the {tested} under test was erased{_}"),
    ("no_thermometer", "The drive's temperature cannot be read{_}"),
    ("cooled", "The drive cooled to {celsius} °C in {waited}."),
    ("still_cooling", "The drive had not finished cooling after {waited}: it was at {celsius} °C."),
    ("write_cache_switched", "The drive's write cache was turned {on}."),
    ("write_cache_not_switched", "The write cache could not be turned {on} on this target{_}"),
    ("only_one_round", "The measurement by which steadiness is judged was skipped{_}"),
];

/// How the notes of imports and of replays begin that hold nothing private.
#[rustfmt::skip]
const PUBLIC_NOTES: &[&str] = &[
    "CrystalDiskMark ", "AmorphousDiskMark ", "KDiskMark", "AS SSD prints", "yabs", "Iometer counted", "These are Iometer's",
    "Only DiskSpd's", "The data was zeros", "The rates are", "The percentiles are", "The latencies are", "Latencies are read",
    "These latencies", "The log ", "Test: ", "Durable (FUA)", "Its ", "It reaches", "It has no completions", "Offsets were",
    "Requests ", "Reads and writes longer", "The target cannot trim", "Process Monitor sees", "The file does not give",
    "Blocks were taken", "Times are whole", "There are no issue", "Events ", "Only the requests", "The mean queue depth",
    "The requests take", "The recorded device", "The ssdlab that stored",
];

/// Words by which the code of a failure is known. The first that it holds counts.
const FAILURES: &[(&str, ErrorCode)] = &[
    ("did not return what was written", ErrorCode::WrongData),
    ("did not keep what was written", ErrorCode::WrongData),
    ("media error", ErrorCode::MediaError),
    ("some blocks were bad", ErrorCode::MediaError),
    ("the drive was disconnected", ErrorCode::Disconnected),
    (" hung: it did not complete", ErrorCode::Hung),
    ("no permission to ", ErrorCode::NoPermission),
    (" is on a read-only filesystem", ErrorCode::ReadOnly),
    ("No space left on device", ErrorCode::NoRoom),
    ("there is no space for a test file", ErrorCode::NoRoom),
    (" of free space is too little", ErrorCode::NoRoom),
];

/// What earlier records said, which later ones need.
#[derive(Default)]
pub(crate) struct Upgrade {
    os_errors: OsErrors,
    /// Of the last `over_budget` event. Today the skip that followed it holds the budget.
    budget: Value,
}

impl Upgrade {
    /// `None` for a record that has no counterpart today.
    pub fn record(&mut self, line: &[u8]) -> serde_json::Result<Option<Record>> {
        // Most records hold no sentence, and so read as they are, which is several times faster.
        let mut record = match serde_json::from_slice(line) {
            Ok(record) => record,
            Err(_) => {
                let mut stored: Value = serde_json::from_slice(line)?;
                if stored["event"]["kind"] == "over_budget" {
                    self.budget = stored["event"]["budget"].take();
                    return Ok(None);
                }
                self.type_sentences(&mut stored);
                serde_json::from_value(stored)?
            }
        };
        match &mut record {
            Record::Header(header) | Record::Added(header) => self.header(header),
            Record::PowerLog(log) => log.is_assumed = log.alignment.starts_with("assumed"),
            _ => {}
        }
        Ok(Some(record))
    }

    fn header(&mut self, header: &mut Header) {
        let names = [&header.system.os, &header.system.kernel];
        let is = |system: &str| names.into_iter().flatten().any(|name| name.contains(system));
        self.os_errors = match () {
            () if is("Linux") => OsErrors::Linux,
            () if is("Windows") => OsErrors::Windows,
            () => OsErrors::MacOs,
        };
        if header.inputs.is_none() && matches!(header.origin, Origin::Imported { .. }) {
            header.inputs = Some(imported_files(header));
        }
        // The built-in traces are synthesised, so this title was untrue of them.
        let is_mistitled =
            |test: &&mut crate::plan::Test| test.name == "storage-bench" && test.title == "Real workloads";
        for test in header.plan.tests.iter_mut().filter(is_mistitled) {
            "Replayed traces".clone_into(&mut test.title);
        }
    }

    fn type_sentences(&self, record: &mut Value) {
        let Some((_, body)) = record.as_object_mut().and_then(|record| record.iter_mut().next()) else {
            return;
        };
        for pointer in ["/status/failed", "/outcome/failed", "/cause", "/check/obstacle"] {
            replace(body.pointer_mut(pointer), |sentence| json!(self.failure(sentence)));
        }
        // The second release stored a measurement's skip as data too, with exact sizes.
        let exact = body.get("skip").cloned();
        for pointer in ["/status/skipped", "/outcome/skipped"] {
            let unknown = |sentence: &str| json!(Skip::Unknown { private: sentence.to_owned() });
            replace(body.pointer_mut(pointer), |sentence| {
                (exact.clone().or_else(|| self.look_up(SKIPS, "reason", sentence)))
                    .unwrap_or_else(|| unknown(sentence))
            });
        }
        let trace_notes = body.get_mut("activity").filter(|activity| activity["kind"] == "replay");
        for note in
            trace_notes.and_then(|replay| replay.get_mut("notes")?.as_array_mut()).into_iter().flatten()
        {
            replace(Some(note), |sentence| json!(old_note(sentence)));
        }
        if let Some(sentence) = body["text"].as_str().filter(|_| body["kind"] == "note") {
            let told = || json!(RunNote::Told { message: old_note(sentence) });
            *body = self.look_up(NOTES, "note", sentence).unwrap_or_else(told);
            body["kind"] = "note".into();
        }
    }

    fn failure(&self, sentence: &str) -> Failure {
        let number = sentence.rsplit_once("(os error ").and_then(|(_, rest)| rest.strip_suffix(')'));
        let os_error = number.and_then(|number| number.parse().ok());
        let of_target =
            ["a read ", "a write ", "a trim ", "a flush ", "the copy into ", "cannot read the copy back"];
        let is_media_error = of_target.iter().any(|start| sentence.starts_with(start))
            && os_error.is_some_and(|number| self.os_errors.is_media_error(number));
        let known = FAILURES.iter().find(|(words, _)| sentence.contains(words)).map(|(_, code)| *code);
        let code = if is_media_error { ErrorCode::MediaError } else { known.unwrap_or_default() };
        Failure { os_error, ..Failure::new(code, sentence) }
    }

    /// What the first pattern that fits is stored as, with its name under `tag`.
    fn look_up(&self, table: &[(&str, &str)], tag: &str, sentence: &str) -> Option<Value> {
        table.iter().find_map(|(name, pattern)| {
            let mut pieces = pattern.split('{');
            let mut rest = sentence.strip_prefix(pieces.next()?)?;
            let mut stored = json!({ tag: name });
            for piece in pieces {
                let (field, after) = piece.split_once('}')?;
                let text;
                (text, rest) = if after.is_empty() { (rest, "") } else { rest.rsplit_once(after)? };
                stored[field] = self.value(field, text)?;
            }
            rest.is_empty().then_some(stored)
        })
    }

    fn value(&self, field: &str, text: &str) -> Option<Value> {
        Some(match field {
            "_" | "filesystem" | "id" | "engine" | "began_with" | "step" => json!(text),
            "on" => json!(text == "on"),
            "threads" => json!(text.parse::<u32>().ok()?),
            "celsius" => json!(text.parse::<i32>().ok()?),
            "time" | "waited" => json!(text.parse::<Nanos>().ok()?),
            "budget" => self.budget.as_object().cloned()?.into(),
            "written" if text.is_empty() => json!(0),
            "written" => {
                self.value("size", text.strip_prefix(" The first try wrote ")?.strip_suffix('.')?)?
            }
            _ => json!(text.parse::<Bytes>().ok()?),
        })
    }
}

fn replace(place: Option<&mut Value>, typed: impl Fn(&str) -> Value) {
    if let Some(place) = place
        && let Some(sentence) = place.as_str()
    {
        *place = typed(sentence);
    }
}

/// A note of an import or of a trace. Traces of the same releases hold such sentences too.
pub fn old_note(sentence: &str) -> Message {
    let own = sentence.trim_start_matches("Of its source: ");
    if let Some((before, rest)) = sentence.split_once("Synthesised from the profile ")
        && let Some((name, seed)) = rest.rsplit_once(" with seed ")
    {
        let start = Message::from(format!("{before}Synthesised from the profile "));
        start.and(Message::private(name)).and(format!(" with seed {seed}"))
    } else if PUBLIC_NOTES.iter().any(|start| own.starts_with(start)) {
        sentence.into()
    } else {
        Message::private(sentence)
    }
}

/// The releases named an import's files only in the methods of its tests.
fn imported_files(header: &Header) -> Vec<Input> {
    let mut files: Vec<&str> = Vec::new();
    for method in header.plan.tests.iter().filter_map(|test| test.method.strip_suffix('.')) {
        files.extend(method.split_once(" and read from ").map(|(_, file)| file));
        if let Some((_, list)) = method.split_once(" speed over time from ") {
            files.extend([list].into_iter().chain(list.split(", ")));
        }
    }
    files.dedup();
    files.into_iter().map(|file| Input { name: file.to_owned(), path: file.to_owned(), hash: None }).collect()
}

//! Turns a parser's events into the requests that the user selected.

use std::path::Path;

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Message, Result, message};
use ssdlab_model::units::{Nanos, thousands};

use super::events::{Parser, Sink, Stage};
use super::formats::{self, Format, Selection};
use super::input::{Input, per_cpu_files};
use super::ordering::{Pairing, Sorter};
use super::{Description, Record, Trace};

pub(super) struct Reader {
    name: String,
    format: Format,
    parser: Box<dyn Parser>,
    pub(crate) sink: Sink,
    counted: Stage,
    sorter: Sorter,
    /// Only where requests and their completions are separate events.
    pairing: Option<Pairing>,
    /// When the trace starts, on the source's clock.
    origin: Option<Nanos>,
    start: Nanos,
    end: Nanos,
    last: Nanos,
    given: u64,
    without_completion: u64,
    parsed_all: bool,
    past_end: bool,
    pub may_be_empty: bool,
}

impl Reader {
    pub fn open(inputs: &[Input], selection: &Selection, cancel: &Cancel) -> Result<Self> {
        let (start, end) = (selection.start.unwrap_or_default(), selection.end.unwrap_or(Nanos::NEVER));
        if end <= start {
            return Err(
                Error::input("the time range is empty").fix(message!("give an {End} after the {Start}"))
            );
        }
        let (format, parser) = formats::open(inputs, selection)?;
        let mut sink = Sink::selecting(selection.device.as_deref());
        let counted = match selection.stage {
            Some(Stage::Issued) | None if !format.has_stages() => Stage::Issued,
            Some(stage) if format.has_stages() => stage,
            Some(stage) => {
                return Err(Error::input(format!(
                    "a {} trace has no {} events",
                    format.name(),
                    stage.name()
                ))
                .fix(message!("leave out {Events}")));
            }
            None => best_stage(inputs, selection, cancel)?,
        };
        if selection.stage.is_none() && counted != Stage::Issued {
            sink.note(format!("There are no issue (D) events, so {} events were counted.", counted.name()));
        }
        if let ([only], Format::Blktrace) = (inputs, format) {
            note_other_cpus(&only.path, &mut sink);
        }
        let name = inputs[0].path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let may_be_empty = format == Format::Native && *selection == Selection::default();
        Ok(Self { start, end, may_be_empty, ..Self::new(name, format, parser, sink, counted) })
    }

    pub fn new(
        name: String,
        format: Format,
        parser: Box<dyn Parser>,
        mut sink: Sink,
        counted: Stage,
    ) -> Self {
        sink.counted = Some(counted);
        Self {
            name,
            format,
            parser,
            sink,
            counted,
            sorter: Sorter::default(),
            pairing: (format.has_stages() && counted != Stage::Completed).then(Pairing::default),
            origin: None,
            start: Nanos::ZERO,
            end: Nanos::NEVER,
            last: Nanos::ZERO,
            given: 0,
            without_completion: 0,
            parsed_all: false,
            past_end: false,
            may_be_empty: false,
        }
    }

    /// Parses on a little, and appends the requests that this completes, still on the source's clock.
    fn advance(&mut self, batch: &mut Vec<Record>) -> Result<()> {
        self.parsed_all = !self.parser.advance(&mut self.sink)?;
        self.sink.events.drain(..).for_each(|event| self.sorter.push(event));
        let Some(pairing) = &mut self.pairing else {
            self.sorter.release(self.parsed_all, |event| {
                if event.stage == self.counted {
                    batch.push(event.record);
                }
            });
            return Ok(());
        };
        self.sorter.release(self.parsed_all, |event| {
            pairing.push(*event, self.counted);
            batch.extend(std::iter::from_fn(|| pairing.pop(false)));
        });
        batch.extend(std::iter::from_fn(|| pairing.pop(self.parsed_all)));
        Ok(())
    }

    /// Keeps the requests of the selected time range, and counts their times from its start.
    fn select(&mut self, batch: &mut Vec<Record>) {
        let Some(first) = batch.first() else { return };
        let origin = *self.origin.get_or_insert(self.sink.start.unwrap_or(first.at));
        let before = |time: Nanos| batch.partition_point(|request| request.at - origin < time);
        let (early, not_late) = (before(self.start), before(self.end));
        self.past_end = not_late < batch.len();
        batch.truncate(not_late);
        batch.drain(..early);
        for request in batch.iter_mut() {
            request.at = request.at - origin - self.start;
            self.without_completion += u64::from(request.service.is_none());
        }
        self.last = batch.last().map_or(self.last, |request| request.at);
    }

    fn nothing_found(&self) -> Error {
        let error = |what: &str| Error::input(format!("{} has no requests{what}", self.name));
        match self.sink.devices.listed() {
            Some(names) if self.sink.devices.selected == 0 => {
                error(" to that device").fix(format!("choose from {names}"))
            }
            _ if self.origin.is_some() => {
                error(" in that time range").fix("`ssdlab trace stats` tells how long the trace is")
            }
            Some(_) if self.format.has_stages() => {
                error(&format!(" among its {} events", self.counted.name()))
                    .fix(message!("leave out {Events}"))
            }
            _ => error("").fix("check that the device was in use while it was recorded"),
        }
    }
}

impl Trace for Reader {
    fn read(&mut self, batch: &mut Vec<Record>) -> Result<()> {
        batch.clear();
        while batch.is_empty() && !self.past_end && !self.parsed_all {
            self.advance(batch)?;
            self.select(batch);
        }
        self.given += batch.len() as u64;
        if self.given == 0 && !self.may_be_empty { Err(self.nothing_found()) } else { Ok(()) }
    }

    fn description(&self) -> Description {
        let mut notes = self.sink.notes();
        let mut tally = |what: &str, count: u64| {
            notes.extend((count > 0).then(|| format!("{what}: {}.", thousands(count)).into()));
        };
        let Sorter { moved, clamped, furthest, .. } = self.sorter;
        // xperf lists requests as they end.
        if self.format != Format::Xperf {
            tally(&format!("Events out of order by up to {furthest}, sorted by time"), moved);
        }
        tally("Events too far out of order to sort, given the latest time before them", clamped);
        if let Some(pairing) = &self.pairing {
            tally("Requests that the driver handed back, counted once", pairing.requeued);
            if self.without_completion < self.given {
                tally("Requests without a completion, left out of the queue depth", self.without_completion);
            }
        }
        let devices = &self.sink.devices;
        if let Some(names) =
            devices.listed().filter(|_| devices.selected > 1 && self.format != Format::Procmon)
        {
            let count = devices.selected;
            let start = message!("{count} devices are taken together; {Device} picks one of ");
            notes.push(start.and(Message::private(names)).and("."));
        }
        if (self.start, self.end) != (Nanos::ZERO, Nanos::NEVER) {
            let end = if self.end == Nanos::NEVER { "the end".to_owned() } else { self.end.to_string() };
            notes.push(format!("Only the requests from {} to {end} were taken.", self.start).into());
        }
        let stated_end = (self.sink.end - self.origin.unwrap_or_default()).min(self.end) - self.start;
        Description {
            name: self.name.clone(),
            format: self.format.name(),
            synthesised: self.sink.synthesised,
            length: self.last.max(stated_end),
            notes,
        }
    }
}

/// Issue events if there is any, else queue events, else completions.
fn best_stage(inputs: &[Input], selection: &Selection, cancel: &Cancel) -> Result<Stage> {
    let (_, mut parser) = formats::open(inputs, selection)?;
    let mut sink = Sink::selecting(selection.device.as_deref());
    let mut best = Stage::Completed;
    loop {
        cancel.check()?;
        let more = parser.advance(&mut sink)?;
        for event in sink.events.drain(..) {
            match event.stage {
                Stage::Issued => return Ok(Stage::Issued),
                Stage::Queued => best = Stage::Queued,
                Stage::Completed | Stage::Requeued => {}
            }
        }
        if !more {
            return Ok(best);
        }
    }
}

fn note_other_cpus(path: &Path, sink: &mut Sink) {
    let Some((run, _)) = path.to_str().and_then(|path| path.rsplit_once(".blktrace.")) else { return };
    let count = per_cpu_files(Path::new(run)).len();
    if count > 1 {
        let start = message!("This is one of {count} per-CPU files, and the others were left out; name `");
        sink.note(start.and(Message::private(run)).and(".blktrace` to merge them."));
    }
}

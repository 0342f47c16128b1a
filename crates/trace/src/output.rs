//! Writes a trace to a file.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::output::Kind;
use ssdlab_model::units::thousands;

use super::formats::iolog::{self, IologWriter};
use super::formats::native::{self, NativeWriter};
use super::provenance::{Maker, Provenance};
use super::{Description, Record, Spool, Totals, Trace, for_each};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum OutputFormat {
    /// Compact; keeps devices, service times and notes
    #[cfg_attr(feature = "clap", value(alias = "native"))]
    Ssdlab,
    /// fio's iolog, version 3
    #[cfg_attr(feature = "clap", value(alias = "fio"))]
    Iolog,
}

impl Provenance {
    fn of(head: &[u8]) -> Option<Self> {
        native::provenance(head).or_else(|| iolog::provenance(head))
    }
}

impl Maker {
    /// A recording is still one in another format, and may soon be its only copy.
    pub fn of_conversion(inputs: &[PathBuf]) -> Self {
        let is_recording = |path: &PathBuf| {
            let mut head = Vec::new();
            let read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head));
            read.is_ok() && Provenance::of(&head).is_some_and(|from| from.recorded)
        };
        // What is read from a pipe would be lost to the conversion.
        if inputs.iter().filter(|path| path.is_file()).any(is_recording) {
            Self::Record
        } else {
            Self::Convert
        }
    }

    pub fn kind(self, format: OutputFormat) -> Kind {
        let (name, is_own): (_, fn(&[u8], &Path) -> bool) = match self {
            Self::Convert | Self::Record => {
                ("a trace that ssdlab could make again; a recording cannot be, so it is kept", |head, _| {
                    Provenance::of(head).is_some_and(|from| !from.recorded)
                })
            }
            Self::Synth => ("a trace that ssdlab synthesised", |head, _| {
                Provenance::of(head).is_some_and(|from| from.synthesised)
            }),
        };
        Kind { name, is_text: format == OutputFormat::Iolog, is_own }
    }
}

impl OutputFormat {
    /// The one asked for or else, by the name: `.iolog`, `.log` and `-` are fio's.
    pub fn of(path: &Path, asked: Option<Self>) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "gz" | "zst" | "toml" => Err(Error::input(format!(
                "cannot write {}: a trace is not written as .{extension}",
                path.display()
            ))
            .fix(message!("give another {Out}"))),
            "iolog" | "log" => Ok(asked.unwrap_or(Self::Iolog)),
            _ => Ok(asked.unwrap_or(if path == "-" { Self::Iolog } else { Self::Ssdlab })),
        }
    }

    /// Writes all of `trace` to `file`. `failure` words an error of the file's.
    pub fn write(
        self,
        trace: &mut dyn Trace,
        maker: Maker,
        file: impl Write,
        cancel: &Cancel,
        failure: impl Fn(io::Error) -> Error + Copy,
    ) -> Result<(Description, Totals)> {
        let mut file = BufWriter::with_capacity(1 << 16, file);
        let written = match self {
            Self::Ssdlab => write_native(trace, &mut file, maker, cancel, failure)?,
            Self::Iolog => write_iolog(trace, &mut file, maker, cancel, failure)?,
        };
        file.flush().map(|()| written).map_err(failure)
    }
}

fn write_native(
    trace: &mut dyn Trace,
    file: impl Write,
    maker: Maker,
    cancel: &Cancel,
    failure: impl Fn(io::Error) -> Error,
) -> Result<(Description, Totals)> {
    let (mut batch, mut totals) = (Vec::new(), Totals::default());
    // Whether a trace is synthesised is known once its first requests are read.
    trace.read(&mut batch)?;
    let provenance =
        Provenance { synthesised: trace.description().synthesised, recorded: maker == Maker::Record };
    let mut writer = NativeWriter::new(file, provenance).map_err(&failure)?;
    let mut push = |record: &Record| {
        totals.add(record);
        writer.push(record).map_err(&failure)
    };
    batch.iter().try_for_each(&mut push)?;
    for_each(trace, cancel, push)?;
    let description = trace.description();
    writer.finish(&description).map_err(failure)?;
    Ok((description, totals))
}

fn write_iolog(
    trace: &mut dyn Trace,
    file: impl Write,
    maker: Maker,
    cancel: &Cancel,
    failure: impl Fn(io::Error) -> Error,
) -> Result<(Description, Totals)> {
    let spool = Spool::of(trace, cancel)?;
    let as_one_device = spool.layout.as_one_device();
    let mut writer = IologWriter::new(file, spool.description.synthesised, maker).map_err(&failure)?;
    for_each(&mut spool.play()?, cancel, |record| writer.push(&as_one_device(record)).map_err(&failure))?;
    writer.finish().map_err(failure)?;
    let mut description = spool.description;
    if spool.layout.devices() > 1 {
        description.notes.push("The iolog has one file, in which the devices lie end to end.".into());
    }
    if spool.totals.with_service > 0 {
        description.notes.push("An iolog has no place for service times.".into());
    }
    if spool.totals.durable_writes > 0 {
        description.notes.push(
            format!(
                "An iolog cannot mark a write as durable (FUA), so a flush follows each such write: {}.",
                thousands(spool.totals.durable_writes)
            )
            .into(),
        );
    }
    Ok((description, spool.totals.with_durable_writes_flushed()))
}

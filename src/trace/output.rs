//! Writes a trace file whole or not at all, and never over anything but another of ours.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::formats::iolog::IologWriter;
use super::formats::native::{self, NativeWriter};
use super::{Description, Record, Spool, Totals, Trace, for_each};
use crate::cancel::Cancel;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum OutputFormat {
    /// Compact; keeps devices, service times and notes
    #[value(alias = "native")]
    Ssdlab,
    /// fio's iolog, version 3
    #[value(alias = "fio")]
    Iolog,
}

pub(crate) struct Output {
    path: PathBuf,
    format: OutputFormat,
    draft: NamedTempFile,
}

impl Output {
    /// Without a `format`, the name decides: `.iolog` and `.log` are fio's.
    pub fn create(path: &Path, format: Option<OutputFormat>, inputs: &[PathBuf]) -> Result<Self> {
        let refusal = |cause: &dyn std::fmt::Display| {
            Error::input(format!("cannot write {}: {cause}", path.display())).fix("give another --out")
        };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if matches!(extension.as_str(), "gz" | "zst" | "toml") {
            return Err(refusal(&format!("a trace is not written as .{extension}")));
        }
        let by_name = if matches!(extension.as_str(), "iolog" | "log") {
            OutputFormat::Iolog
        } else {
            OutputFormat::Ssdlab
        };
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
            return Err(refusal(&"it is also the input"));
        }
        match real.symlink_metadata() {
            Ok(existing) if !existing.is_file() => return Err(refusal(&"it exists, and is not a file")),
            Ok(existing) if existing.len() > 0 && !is_ours(&real) => {
                return Err(refusal(&"it exists, and is not a trace that ssdlab wrote"));
            }
            _ => {}
        }
        let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if fs::canonicalize(folder)
            .is_ok_and(|folder| folder.starts_with("/dev") && !folder.starts_with("/dev/shm"))
        {
            return Err(refusal(&"it is under /dev"));
        }
        let draft = tempfile::Builder::new()
            .prefix(".ssdlab-trace-")
            .make_in(folder, |path| File::create_new(path))
            .map_err(|cause| refusal(&cause.kind()))?;
        Ok(Self { path: real, format: format.unwrap_or(by_name), draft })
    }

    pub fn write(self, trace: &mut dyn Trace, cancel: &Cancel) -> Result<(Description, Totals)> {
        let failure = |cause: io::Error| {
            Error::failed(format!("cannot write {}: {cause}", self.path.display()))
                .fix("check the free space")
        };
        let mut file = BufWriter::with_capacity(1 << 16, self.draft.as_file());
        let written = match self.format {
            OutputFormat::Ssdlab => write_native(trace, &mut file, cancel, failure)?,
            OutputFormat::Iolog => write_iolog(trace, &mut file, cancel, failure)?,
        };
        file.flush().and_then(|()| file.get_ref().sync_all()).map_err(failure)?;
        drop(file);
        self.draft.persist(&self.path).map_err(|cause| failure(cause.error))?;
        Ok(written)
    }
}

fn is_ours(path: &Path) -> bool {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut head));
    native::recognises(&head) || head.starts_with(b"fio version 3 iolog\n0 ssdlab-")
}

fn write_native(
    trace: &mut dyn Trace,
    file: impl Write,
    cancel: &Cancel,
    failure: impl Fn(io::Error) -> Error,
) -> Result<(Description, Totals)> {
    let (mut batch, mut totals) = (Vec::new(), Totals::default());
    // Whether a trace is synthesised is known once its first requests are read.
    trace.read(&mut batch)?;
    let mut writer = NativeWriter::new(file, trace.description().synthesised).map_err(&failure)?;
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
    cancel: &Cancel,
    failure: impl Fn(io::Error) -> Error,
) -> Result<(Description, Totals)> {
    let spool = Spool::of(trace, cancel)?;
    let starts = spool.layout.starts();
    let mut writer = IologWriter::new(file, spool.description.synthesised).map_err(&failure)?;
    for_each(&mut spool.play()?, cancel, |record| {
        let start = if record.length > 0 { starts[record.device as usize] } else { 0 };
        writer.push(&Record { offset: start.saturating_add(record.offset), ..*record }).map_err(&failure)
    })?;
    writer.finish().map_err(failure)?;
    let mut description = spool.description;
    if starts.len() > 1 {
        description.notes.push("The iolog has one file, in which the devices lie end to end.".to_owned());
    }
    if spool.totals.with_service > 0 {
        description.notes.push("An iolog has no place for service times.".to_owned());
    }
    Ok((description, spool.totals))
}

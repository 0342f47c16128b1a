//! Why a test or a measurement cannot run on a target.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::units::Bytes;

/// The journal holds its sentence too, which is all that the first release stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Skip {
    NeedsWholeDrive,
    NeedsMeter,
    NeedsFolder,
    ReadOnly,
    TraceWrites,
    NeedsCompressibleData,
    FilesystemCannotTrim { filesystem: String },
    DriveCannotTrim,
    KeepsNoData,
    UnalignedBlock { block: Bytes, sector: Bytes },
    SpanTooLarge { span: Bytes, offset: Bytes, capacity: Bytes },
    BlockTooLarge { block: Bytes, span: Bytes },
    RateNotMeasured { id: String },
    EmptyTrace,
    NothingToVerify,
    NoTestFile,
    NoDriveAtHand,
    TargetInsideSource,
    StaysInCache,
    NoRoomToCopy { needed: Bytes, room: Bytes },
    EngineIsOnlyDirect { engine: String },
    SmallWritesCached { least: Bytes },
}

impl Skip {
    /// The same reason, whatever the sizes.
    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

/// It completes "skipped: …". It is worded here and not in the reports, since the runner stores it.
impl Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeedsWholeDrive => f.write_str(
                "it needs a whole drive, which a file cannot stand for; name an unused device, with --destroy",
            ),
            Self::NeedsMeter => {
                f.write_str("there is no power meter, and power is never estimated; name one with --meter")
            }
            Self::StaysInCache => f.write_str("the file could not be dropped from the system's cache"),
            Self::EngineIsOnlyDirect { engine } => {
                write!(f, "it goes through the page cache, which the {engine} engine cannot; use --engine auto")
            }
            Self::SmallWritesCached { least } => {
                write!(f, "this version of macOS sends writes under {least} to its cache, and not to the drive")
            }
            Self::NeedsFolder => f.write_str("it copies files, so it needs a folder as its target"),
            Self::ReadOnly => f.write_str("it writes, and the target was opened for reading only"),
            Self::TraceWrites => f.write_str("the trace writes, and the target was opened for reading only"),
            Self::NeedsCompressibleData => {
                f.write_str("it reads compressible data, which cannot be written to this target first")
            }
            Self::FilesystemCannotTrim { filesystem } => {
                write!(f, "it needs TRIM, and {filesystem} cannot trim a file")
            }
            Self::DriveCannotTrim => f.write_str("the drive does not support TRIM"),
            Self::KeepsNoData => f.write_str("this target keeps no data that could be read back"),
            Self::UnalignedBlock { block, sector } => {
                write!(f, "a block of {block} is not a multiple of the target's {sector} sectors")
            }
            Self::SpanTooLarge { span, offset, capacity } => {
                write!(f, "a span of {span} from offset {offset} does not fit in the target's {capacity}")
            }
            Self::BlockTooLarge { block, span } => {
                write!(f, "a block of {block} is larger than the span of {span}")
            }
            Self::RateNotMeasured { id } => write!(f, "its rate is a share of `{id}`, which was not measured"),
            Self::NoTestFile => f.write_str("it needs a test file, and the folder is only being read"),
            Self::NoDriveAtHand => f.write_str("it needs the drive itself, and there is only a report on it"),
            Self::EmptyTrace => f.write_str("the trace or its span is empty"),
            Self::NothingToVerify => f.write_str("the span is smaller than one block"),
            Self::TargetInsideSource => f.write_str(
                "the target lies inside the source, which must not change; name another source or target",
            ),
            Self::NoRoomToCopy { needed, room } => {
                write!(f, "the copy needs {needed}, and the free space and --size leave room for {room}")
            }
        }
    }
}

//! Why a test failed, and what a drive has failed at, which no later attempt at the test may hide.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::{Activity, Event, Measurement, Outcome, Status, TestRun};
use crate::error::{Error, ErrorCode, FailedRequest};

/// An error as a result keeps it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub code: ErrorCode,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<FailedRequest>,
    /// As the system that ran the test numbers its errors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub os_error: Option<i32>,
    /// What the user was told. It may name any file, so a published result is worded from the other fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub private: Option<String>,
}

impl Failure {
    pub fn new(code: ErrorCode, told: impl Display) -> Self {
        Self { code, private: Some(told.to_string()), ..Self::default() }
    }

    /// Whether the drive could not read or write a block, or gave back a wrong one.
    pub fn is_of_media(&self) -> bool {
        matches!(self.code, ErrorCode::MediaError | ErrorCode::WrongData)
    }
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let fields = error.fields();
        Self { request: fields.request, os_error: fields.os_error, ..Self::new(error.code(), error.cause()) }
    }
}

/// It completes "failed: …".
impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(told) = &self.private {
            return f.write_str(told);
        }
        self.request.iter().try_for_each(|request| write!(f, "{request} failed: "))?;
        f.write_str(match self.code {
            ErrorCode::MediaError => "the drive reported a media error",
            ErrorCode::WrongData => "the drive did not return what was written",
            ErrorCode::Hung => "the drive hung",
            ErrorCode::Disconnected => "the drive was disconnected",
            ErrorCode::NoRoom => "there was too little free space",
            ErrorCode::NoPermission => "there was no permission",
            ErrorCode::ReadOnly => "the target is read-only",
            ErrorCode::NotFound => "a file or folder was missing",
            ErrorCode::InUse => "the target was in use",
            _ => "there was an error, whose message is left out because it may be private",
        })?;
        self.os_error.iter().try_for_each(|number| write!(f, " (os error {number})"))
    }
}

/// Each system numbers its errors in its own way.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum OsErrors {
    #[default]
    Linux,
    MacOs,
    Windows,
}

impl OsErrors {
    pub const OF_THIS_SYSTEM: Self = match () {
        () if cfg!(windows) => Self::Windows,
        () if cfg!(target_os = "linux") => Self::Linux,
        () => Self::MacOs,
    };

    /// Whether a request failed at the place that it asked for, as against a full disk or a drive that has gone.
    pub fn is_media_error(self, code: i32) -> bool {
        let codes: &[i32] = match self {
            // EIO, ENODATA for an unreadable sector, EBADMSG and EILSEQ for a wrong checksum, and EREMOTEIO.
            Self::Linux => &[5, 61, 74, 84, 121],
            Self::MacOs => &[5],
            // ERROR_CRC, _SECTOR_NOT_FOUND, _WRITE_FAULT, _READ_FAULT, _DEVICE_HARDWARE_ERROR and _IO_DEVICE.
            Self::Windows => &[23, 27, 29, 30, 483, 1117],
        };
        codes.contains(&code)
    }
}

impl TestRun {
    /// The events with which a new attempt begins, since it replaces this one.
    pub fn failures_to_keep(&self) -> Vec<Event> {
        let is_failure =
            |event: &&Event| matches!(event, Event::FailedBefore { .. } | Event::MediaError { .. });
        let mut kept: Vec<Event> = self.events.iter().filter(is_failure).cloned().collect();
        let bad_blocks = Failure::new(ErrorCode::MediaError, "some blocks were bad");
        let found = self.measurements.iter().any(has_bad_blocks).then_some(&bad_blocks);
        let cause = match (&self.status, self.measurements.last().map(|last| &last.outcome)) {
            // A review may be killed between the end of a measurement and that of its test.
            (Status::Failed(cause), _) | (_, Some(Outcome::Failed(cause))) => Some(cause),
            _ => found,
        };
        let new = [
            cause.map(|cause| Event::FailedBefore { cause: cause.clone() }),
            found.and(cause).map(|cause| Event::MediaError { cause: cause.clone() }),
        ];
        for event in new.into_iter().flatten() {
            if !kept.contains(&event) {
                kept.push(event);
            }
        }
        kept
    }

    /// The first that any attempt met.
    pub fn media_error(&self) -> Option<&Failure> {
        self.events.iter().find_map(|event| match event {
            Event::MediaError { cause } => Some(cause),
            Event::FailedBefore { cause } if cause.is_of_media() => Some(cause),
            _ => None,
        })
    }
}

fn has_bad_blocks(measurement: &Measurement) -> bool {
    match &measurement.activity {
        Activity::Proof(facts) => !facts.is_sound(),
        Activity::Scan(facts) => facts.has_damage(),
        _ => measurement.verify_facts().is_some_and(|facts| !facts.examples.is_empty()),
    }
}

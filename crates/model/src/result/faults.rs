//! What a drive has failed at, which no later attempt at a test may hide.

use super::{Activity, Event, Measurement, Outcome, Status, TestRun};
use crate::hardware::System;

/// Each system numbers its errors in its own way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ErrorCodes {
    Linux,
    MacOs,
    Windows,
}

impl ErrorCodes {
    pub const OF_THIS_SYSTEM: Self = match () {
        () if cfg!(windows) => Self::Windows,
        () if cfg!(target_os = "linux") => Self::Linux,
        () => Self::MacOs,
    };

    fn of(system: &System) -> Self {
        let is =
            |name: &str| [&system.os, &system.kernel].into_iter().flatten().any(|text| text.contains(name));
        match () {
            () if is("Linux") => Self::Linux,
            () if is("Windows") => Self::Windows,
            () => Self::MacOs,
        }
    }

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
        let found = self.measurements.iter().any(has_bad_blocks).then_some("some blocks were bad");
        let cause = match (&self.status, self.measurements.last().map(|last| &last.outcome)) {
            // A review may be killed between the end of a measurement and that of its test.
            (Status::Failed(cause), _) | (_, Some(Outcome::Failed(cause))) => Some(cause.as_str()),
            _ => found,
        };
        let new = [
            cause.map(|cause| Event::FailedBefore { cause: cause.to_owned() }),
            found.and(cause).map(|cause| Event::MediaError { cause: cause.to_owned() }),
        ];
        for event in new.into_iter().flatten() {
            if !kept.contains(&event) {
                kept.push(event);
            }
        }
        kept
    }

    /// The first that any attempt met. `system` is the one that ran the review.
    pub fn media_error(&self, system: &System) -> Option<&str> {
        self.events.iter().find_map(|event| match event {
            Event::MediaError { cause } => Some(cause.as_str()),
            Event::FailedBefore { cause } if tells_of_media_error(cause, ErrorCodes::of(system)) => {
                Some(cause.as_str())
            }
            _ => None,
        })
    }
}

fn has_bad_blocks(measurement: &Measurement) -> bool {
    match &measurement.activity {
        Activity::Verify(facts) => !facts.examples.is_empty(),
        Activity::Proof(facts) => !facts.is_sound(),
        Activity::Scan(facts) => facts.has_damage(),
        _ => false,
    }
}

/// A journal from before [`Event::MediaError`] has only the sentence. These are the words of those releases.
fn tells_of_media_error(cause: &str, codes: ErrorCodes) -> bool {
    let code = cause.rsplit_once("(os error ").and_then(|(_, rest)| rest.strip_suffix(')')?.parse().ok());
    let is_of_target =
        ["a read ", "a write ", "a trim ", "a flush ", "the copy into ", "cannot read the copy back"]
            .iter()
            .any(|start| cause.starts_with(start));
    (is_of_target && code.is_some_and(|code| codes.is_media_error(code)))
        || ["media error", "did not return what was written", "did not keep what was written"]
            .iter()
            .any(|words| cause.contains(words))
}

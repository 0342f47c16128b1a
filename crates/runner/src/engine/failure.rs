//! What the user is told of a request that failed.

use std::io::ErrorKind::{Interrupted, QuotaExceeded, StorageFull, Unsupported, WouldBlock};

use ssdlab_model::error::{Error, ErrorCode, FailedRequest, message};
use ssdlab_model::request::Op;
use ssdlab_model::result::OsErrors;
use ssdlab_model::units::thousands;

/// Whether the system asks for the request to be sent again, which says nothing of the drive.
#[cold]
pub(super) fn is_passing(outcome: Result<u64, i32>) -> bool {
    outcome
        .is_err_and(|code| matches!(std::io::Error::from_raw_os_error(code).kind(), WouldBlock | Interrupted))
}

#[cold]
pub(super) fn io_failure(op: Op, offset: u64, length: u64, outcome: Result<u64, i32>) -> Error {
    let request = FailedRequest { op, offset, length };
    let cause = match outcome {
        Ok(bytes) => {
            return Error::failed(format!("{request} was cut short after {} bytes", thousands(bytes)))
                .of_request(request)
                .fix("the target has shrunk, filled up or been unplugged: check it and the kernel's log");
        }
        Err(code) => std::io::Error::from_raw_os_error(code),
    };
    // Linux reports an unreadable sector as "no data available".
    let name = if cfg!(target_os = "linux") && outcome == Err(61) { "media error: " } else { "" };
    let error = Error::failed(format!("{request} failed: {name}{cause}")).of_request(request);
    of_target(error, &cause).fix(match cause.kind() {
        StorageFull | QuotaExceeded => message!("the disk is full: free some space, or use a smaller {Size}"),
        Unsupported => message!("this target cannot do that kind of request"),
        _ => message!("check the drive's health, its connection and the kernel's log"),
    })
}

/// Gives an error its source, where that is the failure of a call to the target itself.
pub fn of_target(error: Error, cause: &std::io::Error) -> Error {
    if is_media_error(cause) { error.coded(ErrorCode::MediaError) } else { error }.because(cause)
}

/// Whether a request failed at the place that it asked for, as against a full disk or a drive that has gone.
#[cold]
pub fn is_drives_fault(outcome: Result<u64, i32>) -> bool {
    outcome.is_err_and(|code| OsErrors::OF_THIS_SYSTEM.is_media_error(code))
}

/// The same, of a plain call.
pub fn is_media_error(error: &std::io::Error) -> bool {
    error.raw_os_error().is_some_and(|code| is_drives_fault(Err(code)))
}

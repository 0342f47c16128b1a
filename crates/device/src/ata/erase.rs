//! SECURITY ERASE UNIT, which works only while the drive has a password.

use std::time::Duration;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::EraseMethod;

use super::pass_through::{Command, Failure};
use super::{Ata, Sector};
use crate::protocol::{EraseRequest, Erasure};

const SET_PASSWORD: u8 = 0xf1;
const UNLOCK: u8 = 0xf2;
const ERASE_PREPARE: u8 = 0xf3;
const ERASE_UNIT: u8 = 0xf4;
const DISABLE_PASSWORD: u8 = 0xf6;

/// Always the same, so that the manual can give it and a later run can remove it.
const PASSWORD: &str = "ssdlab";

pub(super) const FROZEN: &str = "the computer's firmware has frozen the drive's security, which blocks ATA \
    secure erase (to thaw it, suspend and wake the computer, or replug the drive's power)";

pub(super) fn erase(drive: &mut Ata, request: &EraseRequest) -> Result<Erasure> {
    let path = request.path;
    request.cancel.check()?;
    drive.identify_again().map_err(|failure| Error::failed(format!("{path} does not answer: {failure}")))?;
    let security = drive.identify.security();
    if !security.is_supported {
        return Ok(Erasure::Unsupported);
    }
    if security.is_frozen {
        return Ok(Erasure::Declined(FROZEN.into()));
    }
    // An interrupted run may have left ours.
    if security.has_password && !remove_password(drive) {
        return Ok(Erasure::Declined(
            "the drive has a password of its own, which blocks ATA secure erase".into(),
        ));
    }

    let rescue =
        format!("hdparm --security-unlock {PASSWORD} {path}; hdparm --security-disable {PASSWORD} {path}");
    (request.tell)(&format!(
        "Erasing {path} by ATA secure erase, which cannot be interrupted. It sets the drive's password to \
         \"{PASSWORD}\" until it ends. If the power fails and the drive stays locked, run: {rescue}"
    ));
    request.cancel.check()?;
    let armed = Command::new(SET_PASSWORD).write(&mut *drive.transport, &password());
    let erased = (armed.is_ok() && !request.cancel.is_requested()).then(|| erase_unit(drive));

    // A finished erase takes the password with it, so one that is left shows that it did not finish.
    let finished = drive.identify_again().is_ok() && !drive.identify.security().has_password;
    if !finished && !remove_password(drive) {
        let cause = format!(
            "the secure erase of {path} did not finish, and the drive may still have the password \"{PASSWORD}\""
        );
        return Err(Error::failed(cause).fix(format!("remove it with: {rescue}")));
    }
    let failed = |cause: String| {
        Error::failed(format!("ATA secure erase of {path} failed: {cause}"))
            .fix("the drive has no password and can be used")
    };
    match (armed, erased) {
        (Err(failure), _) => {
            Ok(Erasure::Declined(format!("no password could be set for ATA secure erase: {failure}")))
        }
        (_, None) => Err(Error::interrupted()),
        (_, Some(Err(failure))) => Err(failed(failure.to_string())),
        (_, Some(Ok(()))) if !finished => {
            Err(failed("the drive reported success, but kept its password".into()))
        }
        (_, Some(Ok(()))) => Ok(Erasure::Done(EraseMethod::AtaSecureErase)),
    }
}

fn erase_unit(drive: &mut Ata) -> Result<(), Failure> {
    // A timeout resets the drive in the middle of the erase, so it is generous.
    const HOUR: Duration = Duration::from_secs(3600);
    let timeout = drive.identify.erase_time().map_or(24 * HOUR, |estimate| 2 * estimate + HOUR);
    Command::new(ERASE_PREPARE).run(&mut *drive.transport)?;
    Command { timeout, ..Command::new(ERASE_UNIT) }.write(&mut *drive.transport, &password())
}

/// Whether the drive is then known to have none.
fn remove_password(drive: &mut Ata) -> bool {
    if drive.identify.security().is_locked {
        let _ = Command::new(UNLOCK).write(&mut *drive.transport, &password());
    }
    let _ = Command::new(DISABLE_PASSWORD).write(&mut *drive.transport, &password());
    drive.identify_again().is_ok() && !drive.identify.security().has_password
}

/// The first word stays zero: the user's password, high security, a normal erase.
fn password() -> Sector {
    let mut sector = [0; 512];
    sector[2..2 + PASSWORD.len()].copy_from_slice(PASSWORD.as_bytes());
    sector
}

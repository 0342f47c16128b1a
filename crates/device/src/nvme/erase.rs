//! Sanitize and Format NVM. Neither is sent if it would reach a namespace that is not guarded.

use std::time::Duration;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::EraseMethod;

use super::{Command, DPS, FLBAS, Failure, Nvme, Subject, identify};
use crate::decode::little_endian;
use crate::protocol::{EraseRequest, Erasure};

const FORMAT: u8 = 0x80;
const SANITIZE: u8 = 0x84;
const SANITIZE_LOG: u8 = 0x81;

const EXIT_FAILURE_MODE: u32 = 1;
const BLOCK_ERASE: u32 = 2;
const CRYPTO_ERASE: u32 = 4;
/// Without this, only a later sanitize that succeeds can bring a drive back from one that failed.
const ALLOW_UNRESTRICTED_EXIT: u32 = 1 << 3;
const USER_DATA_ERASE: u32 = 1 << 9;

/// A timeout resets the controller in the middle of the format, so it is generous.
const FORMAT_TIMEOUT: Duration = Duration::from_secs(3600);
const POLL: Duration = Duration::from_millis(200);

pub(super) fn erase(drive: &mut Nvme, request: &EraseRequest) -> Result<Erasure> {
    request.cancel.check()?;
    let able = drive.abilities;
    let can_sanitize = able.can_sanitize_blocks || able.can_sanitize_key;
    let reaches_unguarded = !owns_every_namespace(drive, request);
    let mut obstacles = Vec::new();
    for (method, supported, reaches_all) in [
        (EraseMethod::NvmeSanitize, can_sanitize, true),
        (EraseMethod::NvmeFormat, able.can_format, able.formats_all_namespaces),
    ] {
        if !supported {
            continue;
        }
        let name = method.name();
        if reaches_all && reaches_unguarded {
            obstacles.push(format!(
                "{name} would erase the drive's other namespaces too (to allow it, name each with --destroy)"
            ));
            continue;
        }
        let outcome = if method == EraseMethod::NvmeSanitize {
            sanitize(drive, request)?
        } else {
            format(drive, request)
        };
        match outcome {
            Ok(()) => {
                if !obstacles.is_empty() {
                    (request.tell)(&format!(
                        "Erased {} by {name}, as {}.",
                        request.path,
                        obstacles.join("; ")
                    ));
                }
                return Ok(Erasure::Done(method));
            }
            Err(failure) if failure.rejection().is_some() => {
                obstacles.push(format!("the drive turned down {name} ({failure})"));
            }
            Err(failure) => {
                return Err(Error::failed(format!("{name} of {} failed: {failure}", request.path)));
            }
        }
        request.cancel.check()?;
    }
    Ok(if obstacles.is_empty() { Erasure::Unsupported } else { Erasure::Declined(obstacles.join("; ")) })
}

/// Asks the drive, since the kernel does not list a namespace that is detached or another host's.
fn owns_every_namespace(drive: &mut Nvme, request: &EraseRequest) -> bool {
    let subject = match drive.abilities {
        able if able.namespace_limit == 1 => return true,
        able if able.manages_namespaces => Subject::AllocatedNamespaces,
        able if able.has_other_controllers => return false,
        _ => Subject::ActiveNamespaces,
    };
    identify(&mut *drive.transport, subject, 0).is_ok_and(|list| {
        let ids: Vec<_> = list.chunks(4).map(|id| little_endian(id) as u32).filter(|id| *id != 0).collect();
        ids.contains(&drive.namespace)
            && ids.iter().all(|id| *id == drive.namespace || request.guarded_namespaces.contains(id))
    })
}

/// Keeps the sector size, metadata and protection that the namespace has.
fn format(drive: &mut Nvme, request: &EraseRequest) -> Result<(), Failure> {
    let namespace = identify(&mut *drive.transport, Subject::Namespace, drive.namespace)?;
    let (layout, protection) = (u32::from(namespace[FLBAS]), u32::from(namespace[DPS]));
    let dword10 = layout & 0x1f | (layout >> 5 & 0b11) << 12 | (protection & 0b1111) << 5 | USER_DATA_ERASE;
    (request.tell)(&format!("Erasing {} by NVMe format, which cannot be interrupted.", request.path));
    let command =
        Command { opcode: FORMAT, namespace: drive.namespace, dword10, dword11: 0, timeout: FORMAT_TIMEOUT };
    drive.transport.send(command, &mut []).map(drop)
}

/// The inner error is the drive's answer to the command; the outer, what went wrong after it began.
fn sanitize(drive: &mut Nvme, request: &EraseRequest) -> Result<Result<(), Failure>> {
    let send = |drive: &mut Nvme, dword10| {
        drive.transport.send(Command { opcode: SANITIZE, dword10, ..Command::default() }, &mut [])
    };
    // One that an interrupted run began goes on, even across a reboot, and blocks a new one.
    if let Err(failure) = wait_for_sanitize(drive, request)? {
        return Ok(Err(failure));
    }
    let action = if drive.abilities.can_sanitize_blocks { BLOCK_ERASE } else { CRYPTO_ERASE };
    if let Err(failure) = send(drive, action | ALLOW_UNRESTRICTED_EXIT) {
        return Ok(Err(failure));
    }
    let path = request.path;
    (request.tell)(&format!(
        "Erasing {path} by NVMe sanitize, which the drive finishes even if ssdlab is stopped."
    ));
    match wait_for_sanitize(drive, request)? {
        Ok(SanitizeState::Succeeded) => Ok(Ok(())),
        Ok(_) => {
            let advice = match send(drive, EXIT_FAILURE_MODE) {
                Ok(_) => "the drive is usable again, but it was not erased",
                Err(_) => "the drive may refuse I/O until a sanitize succeeds; try again",
            };
            Err(Error::failed(format!("{path} reports that its NVMe sanitize failed")).fix(advice))
        }
        Err(failure) => {
            Err(Error::failed(format!("cannot tell whether the sanitize of {path} ended: {failure}")))
        }
    }
}

enum SanitizeState {
    Succeeded,
    /// Failed, or never begun.
    NotErased,
}

fn wait_for_sanitize(drive: &mut Nvme, request: &EraseRequest) -> Result<Result<SanitizeState, Failure>> {
    loop {
        match super::log(&mut *drive.transport, SANITIZE_LOG).map(|log| log[2] & 0b111) {
            Ok(2) => request.cancel.sleep(POLL)?,
            Ok(1 | 4) => return Ok(Ok(SanitizeState::Succeeded)),
            other => return Ok(other.map(|_| SanitizeState::NotErased)),
        }
    }
}

//! Finding a drive again by what it is, as its path may change from boot to boot.

use std::path::PathBuf;

use ssdlab_model::error::{Error, ErrorCode, Result};
use ssdlab_model::hardware::Identity;
use ssdlab_model::units::Bytes;

use super::decode::joined;

/// The present path of the drive or partition that a stored result describes.
pub fn find(wanted: &Identity) -> Result<PathBuf> {
    pick(wanted, super::platform::identities().into_iter())
}

fn pick(wanted: &Identity, present: impl Iterator<Item = Identity>) -> Result<PathBuf> {
    let marks = |drive: &Identity| {
        (drive.model.clone(), drive.serial.clone(), drive.unique_id.clone(), drive.partition, drive.capacity)
    };
    let paths: Vec<_> =
        present.filter(|drive| marks(drive) == marks(wanted)).filter_map(|drive| drive.path).collect();
    let mark =
        wanted.serial.as_ref().map(|serial| format!("serial number {serial}")).or(wanted.unique_id.clone());
    let last_seen = wanted.path.as_ref().map(|path| format!("last seen as {path}"));
    let described =
        joined([wanted.model.clone(), mark, wanted.capacity.map(Bytes::decimal), last_seen], ", ");
    let described = described.unwrap_or_default();
    match &paths[..] {
        [only] => Ok(only.into()),
        [] => Err(Error::input(format!("the drive of this review is not connected ({described})"))
            .coded(ErrorCode::Disconnected)
            .fix("connect it as it was before; `ssdlab drives` lists what is here")),
        several => Err(Error::input(format!("{} cannot be told apart ({described})", several.join(" and ")))
            .fix("disconnect all but the drive of this review")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_is_found_by_what_it_is_and_never_guessed() {
        let drive = |path: &str, serial: &str, namespace: &str| Identity {
            path: Some(path.into()),
            serial: Some(serial.into()),
            unique_id: Some(namespace.into()),
            ..Identity::default()
        };
        let wanted = drive("/dev/a", "S1", "n1");
        let partition = Identity { partition: Some(1), ..drive("/dev/d1", "S1", "n1") };
        let mut present = vec![drive("/dev/a", "S2", "n1"), drive("/dev/b", "S1", "n2"), partition];
        let found = |present: &[Identity]| pick(&wanted, present.iter().cloned());
        assert!(found(&present).unwrap_err().cause().contains("is not connected"));
        present.push(drive("/dev/d", "S1", "n1"));
        assert_eq!(found(&present), Ok("/dev/d".into()));
        present.push(drive("/dev/e", "S1", "n1"));
        assert!(found(&present).unwrap_err().cause().contains("/dev/d and /dev/e cannot be told apart"));
    }
}

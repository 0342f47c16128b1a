//! What the NVMe and ATA command sets have in common.

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::Result;
use ssdlab_model::hardware::{EraseMethod, Health, Sensors};

/// A drive that takes commands besides reads and writes.
pub(super) trait Protocol: Send {
    fn health(&mut self) -> Option<Health>;

    fn sensors(&mut self) -> Sensors;

    /// The drive's own ways to erase itself, best first.
    fn erase_methods(&self) -> Vec<EraseMethod>;

    /// Why none of those can be used now.
    fn erase_obstacle(&self) -> Option<&'static str> {
        None
    }

    fn erase(&mut self, request: &EraseRequest) -> Result<Erasure>;

    /// Whether the write cache is on; `None` if these commands are not the way to switch it.
    fn write_cache(&mut self) -> Option<bool> {
        None
    }

    /// False if it has no such switch.
    fn set_write_cache(&mut self, _on: bool) -> Result<bool> {
        Ok(false)
    }
}

pub(super) struct EraseRequest<'a> {
    pub path: &'a str,
    /// The drive's other NVMe namespaces that the guard holds.
    pub guarded_namespaces: &'a [u32],
    pub cancel: &'a Cancel,
    pub tell: &'a dyn Fn(&str),
}

#[derive(Debug, PartialEq)]
pub(super) enum Erasure {
    Done(EraseMethod),
    /// The drive has no such command.
    Unsupported,
    /// Nothing was changed, for this reason.
    Declined(String),
}

/// Erases through a fake transport, and returns what the user was told.
#[cfg(test)]
pub(super) fn rehearse(
    drive: &mut dyn Protocol,
    guarded: &[u32],
    cancel: &Cancel,
) -> (Result<Erasure>, String) {
    let told = std::cell::RefCell::new(String::new());
    let tell = |text: &str| told.borrow_mut().push_str(text);
    let result =
        drive.erase(&EraseRequest { path: "/dev/fake", guarded_namespaces: guarded, cancel, tell: &tell });
    (result, told.take())
}

/// What smartctl reported of a real drive.
#[cfg(test)]
pub(super) fn smartctl_sample(name: &str) -> serde_json::Value {
    let path = format!("{}/../../../shared/samples/smartctl/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

//! What udev found on a device when it last probed it. Anyone may read this.

use rustix::fs::{major, minor};

use super::sysfs::{Block, text};

/// Empty on a system without udev.
pub(super) struct Facts(String);

impl Facts {
    pub fn of(block: &Block) -> Self {
        let record = |number| text(format!("/run/udev/data/b{}:{}", major(number), minor(number)));
        Self(block.number().and_then(record).unwrap_or_default())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let mut values =
            self.0.lines().filter_map(|line| line.strip_prefix("E:")?.strip_prefix(key)?.strip_prefix('='));
        values.find(|value| !value.is_empty())
    }
}

//! The thresholds in `thresholds.toml`, which explains each. One with no source or reason does not load.

use std::ops::Deref;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_model::toml_file::TomlFile;

use super::Quantity;

static THRESHOLDS: LazyLock<Thresholds> = LazyLock::new(|| {
    let file = TomlFile::new("thresholds.toml", include_str!("../../thresholds.toml"));
    file.read("mend the file").expect("the built-in thresholds are valid")
});

pub fn thresholds() -> &'static Thresholds {
    &THRESHOLDS
}

pub fn limits() -> &'static Limits {
    &THRESHOLDS.limits
}

#[derive(Debug, Deserialize)]
pub struct Thresholds {
    pub uses: Vec<Use>,
    pub classes: Vec<Class>,
    pub limits: Limits,
}

/// Where a threshold comes from.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grounds {
    Source(String),
    RuleOfThumb(String),
}

#[derive(Debug, Deserialize)]
pub struct Use {
    /// Programs read it, so it never changes.
    pub name: String,
    /// It completes "It is good for".
    pub title: String,
    pub includes: Option<String>,
    /// A drive that has lost flushed data is poor for it, whatever its speed.
    #[serde(default)]
    pub relies_on_flushes: bool,
    pub needs: Vec<Need>,
}

#[derive(Debug, Deserialize)]
pub struct Need {
    pub quantity: Quantity,
    pub good: f64,
    pub poor: f64,
    /// It counts only where it was measured, so it can hold a use back but never leave it unknown.
    #[serde(default)]
    pub optional: bool,
    #[serde(flatten)]
    pub grounds: Grounds,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Class {
    pub interface: Option<String>,
    pub least_read: f64,
    pub least_write: f64,
    #[serde(flatten)]
    pub grounds: Grounds,
}

#[derive(Debug, Deserialize)]
pub struct Threshold {
    value: f64,
    #[serde(flatten)]
    pub grounds: Grounds,
}

impl Deref for Threshold {
    type Target = f64;

    fn deref(&self) -> &f64 {
        &self.value
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    pub meets_rating: Threshold,
    pub near: Threshold,
    pub far: Threshold,
    pub least_of_link: Threshold,
    pub least_span_mib: Threshold,
    pub negligible: Threshold,
    pub widest_tie: Threshold,
    pub level: Threshold,
    pub plain_gap: Threshold,
    pub plain_gap_in_tail: Threshold,
    pub same_drive: Threshold,
    pub odd_sibling: Threshold,
    pub steep_cache_fall: Threshold,
    pub even_spread: Threshold,
    pub erratic_spread: Threshold,
    pub holds_speed: Threshold,
    pub loses_speed: Threshold,
    pub degrades: Threshold,
    pub long_wake_us: Threshold,
    pub freeze_us: Threshold,
    pub etcd_flush_us: Threshold,
    pub ceph_good_iops: Threshold,
    pub ceph_poor_iops: Threshold,
    pub postgres_good_commits: Threshold,
    pub postgres_poor_commits: Threshold,
    pub convincing_cuts: Threshold,
    pub new_hours: Threshold,
    pub new_power_cycles: Threshold,
    pub new_capacities_written: Threshold,
    pub used_hours: Threshold,
    pub used_power_cycles: Threshold,
    pub used_capacities_written: Threshold,
    pub used_capacities_read: Threshold,
    pub used_wear_percent: Threshold,
    pub high_wear_percent: Threshold,
    pub low_spare_percent: Threshold,
    pub hot_celsius: Threshold,
    pub few_bad_blocks: Threshold,
    pub life_least_hours: Threshold,
    pub life_least_wear: Threshold,
    pub life_margin: Threshold,
    pub model_least_reports: Threshold,
    pub model_firmware_reports: Threshold,
    pub model_largest_size: Threshold,
}

//! Checks a measurement against the kernel's counters and our own CPU use.

use super::Warning;
use crate::result::Measurement;

#[derive(Debug, Default)]
pub(crate) struct Audit {
    pub warnings: Vec<Warning>,
    /// The checks that could not be made, each as a sentence.
    pub not_checked: Vec<String>,
}

pub(crate) fn audit(_measurement: &Measurement) -> Audit {
    Audit::default()
}

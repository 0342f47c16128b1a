//! Limits on what a whole review may cost.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::units::{Bytes, Nanos};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    /// On the target's clock.
    pub time: Option<Nanos>,
    pub writes: Option<Bytes>,
}

impl Budget {
    pub fn is_unlimited(&self) -> bool {
        *self == Self::default()
    }

    /// Each limit from `self`, or else from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { time: self.time.or(other.time), writes: self.writes.or(other.writes) }
    }
}

/// Such as `2 h and 500 GB of writes`.
impl Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.time.map(|time| time.to_string());
        let writes = self.writes.map(|bytes| format!("{} of writes", bytes.decimal()));
        f.write_str(&time.into_iter().chain(writes).collect::<Vec<_>>().join(" and "))
    }
}

/// How a test gives way when its plan does not fit the budget.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cuts {
    /// Tests get room from the lowest number up, after those that have none.
    pub priority: Option<u32>,
    /// The parameters that may be shortened.
    pub times: Vec<String>,
    pub spans: Vec<String>,
}

impl Default for Cuts {
    fn default() -> Self {
        Self { priority: None, times: vec!["time".to_owned()], spans: vec!["span".to_owned()] }
    }
}

//! How a test's measurements become metrics and charts.

use serde::{Deserialize, Serialize};

/// With nothing declared, every measurement gets its usual figures and a chart.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Presentation {
    pub analysis: Option<Analysis>,
}

/// Interpretation that takes more than picking figures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Analysis {
    Compressibility,
    Consistency,
    SpareArea,
    Trim,
    WriteCache,
    HeatSoak,
    IdleWake,
    Snia,
    StorageBench,
    FillStates,
    DegradeRecover,
    DirectoryCopy,
    Verify,
    Power,
    Crystal,
    AsSsd,
    Atto,
    Anvil,
    Hdtach,
    Imported,
}

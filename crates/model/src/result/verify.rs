//! What reading back self-describing blocks found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::units::Bytes;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VerifyFacts {
    pub block: Bytes,
    pub good: u64,
    pub corrupt: u64,
    pub lost: u64,
    pub misplaced: u64,
    /// The first few bad blocks of each kind.
    pub examples: Vec<BadBlock>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BadBlock {
    pub offset: u64,
    pub fault: BlockFault,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BlockFault {
    /// Recognisably ours, with this many bits changed.
    Corrupt { bits: u32 },
    /// Holds nothing that this test wrote.
    Lost,
    /// Holds the block that was written to another offset.
    Misplaced { belongs_at: u64 },
}

//! What was tested.

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_model::hardware::Identity;
use ssdlab_model::result::{Member, TargetInfo, TargetKind};

/// The folder, file, device or stripe that was tested.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Target {
    /// As the user wrote it.
    pub spec: String,
    pub kind: TargetKind,
    /// The bytes under test: of a folder, the size of the test file.
    pub capacity: u64,
    /// The user chose that capacity.
    pub size_asked: bool,
    /// The smallest request, in bytes.
    pub sector: u64,
    pub read_only: bool,
    /// The interface through which requests were sent, such as `io_uring`.
    pub engine: String,
    /// One, or those of a stripe.
    pub members: Vec<TargetMember>,
    /// The stripe size in bytes, for RAID 0.
    pub stripe: Option<u64>,
}

/// One part of a target, with the drive behind it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TargetMember {
    /// An absolute path, or a `sim:` or `null:` target.
    pub spec: String,
    /// That path byte by byte, if it is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_path: Option<Vec<u8>>,
    pub kind: TargetKind,
    pub identity: Identity,
    /// Whether the drive's write cache was on, before a plan that switches it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_cache_found: Option<bool>,
}

impl Target {
    pub(super) fn new(target: &TargetInfo) -> Self {
        let member = |member: &Member| TargetMember {
            spec: member.spec.clone(),
            raw_path: member.raw_path.clone(),
            kind: member.kind,
            identity: member.identity.clone(),
            write_cache_found: member.write_cache_found,
        };
        Self {
            spec: target.spec.clone(),
            kind: target.kind,
            capacity: target.capacity.0,
            size_asked: target.size_asked,
            sector: target.sector.0,
            read_only: target.read_only,
            engine: target.engine.clone(),
            members: target.members.iter().map(member).collect(),
            stripe: target.stripe.map(|size| size.0),
        }
    }
}

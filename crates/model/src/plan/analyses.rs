//! Every analysis that a plan can ask for, with the roles that it needs steps to play.
//!
//! Analysis knows roles and never the ids of steps. A plan binds the two with `roles = { ROLE = "id" }`.

use serde::{Deserialize, Serialize};

use super::{Step, Test};
use crate::request::Op;
use crate::upgrade;

/// Interpretation that takes more than picking figures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Analysis {
    Compressibility,
    Consistency,
    SpareArea,
    Trim,
    TrimStall,
    WriteCache,
    HeatSoak,
    IdleWake,
    Snia,
    StorageBench,
    FillStates,
    DegradeRecover,
    DirectoryCopy,
    Verify,
    Capacity,
    RatedSpeed,
    Scan,
    Power,
    Crystal,
    AsSsd,
    Atto,
    Anvil,
    Hdtach,
    Etcd,
    CephJournal,
    Yabs,
    Imported,
    Apps,
    Ai,
    Postgres,
    PowerCut,
}

pub struct Description {
    pub analysis: Analysis,
    /// As a plan writes it.
    pub name: &'static str,
    pub finds: &'static str,
    pub roles: &'static [Role],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Role {
    pub name: &'static str,
    pub does: Does,
    /// The coordinates that its steps must have, from a `sweep` or from `at`.
    pub at: &'static [&'static str],
    /// Without it the analysis has nothing to say.
    pub is_required: bool,
    /// A test's only measured step plays it, whatever that is called.
    pub is_default: bool,
}

/// What a step must do to play a role.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Does {
    AnyIo,
    Reads,
    Writes,
    Replay,
    /// Replays one of the recorded scenarios.
    Scenario,
    Copy,
}

const fn role(name: &'static str, does: Does) -> Role {
    Role { name, does, at: &[], is_required: false, is_default: false }
}

impl Role {
    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn default(self) -> Self {
        Self { is_default: true, ..self }
    }

    const fn at(self, at: &'static [&'static str]) -> Self {
        Self { at, ..self }
    }
}

const fn describe(
    analysis: Analysis,
    name: &'static str,
    finds: &'static str,
    roles: &'static [Role],
) -> Description {
    Description { analysis, name, finds, roles }
}

use Does::{AnyIo, Reads, Replay, Writes};

#[rustfmt::skip]
pub const ANALYSES: &[Description] = &[
    describe(Analysis::Consistency, "consistency", "the burst, the cliff and the steady level of a long run", &[
        role("load", AnyIo).required().default(),
    ]),
    describe(Analysis::WriteCache, "write-cache", "the write cache's size, the speed after it, and its recovery", &[
        role("empty", Writes).required().default(), role("filled", Writes), role("burst", Writes).at(&["idle"]),
    ]),
    describe(Analysis::SpareArea, "spare-area", "what leaving part of the drive erased buys", &[
        role("load", AnyIo).at(&["unused"]).required().default(),
    ]),
    describe(Analysis::Trim, "trim", "whether TRIM restores the speed", &[
        role("fresh_write", Writes), role("dirty_write", Writes), role("trimmed_write", Writes),
        role("fresh_read", Reads), role("dirty_read", Reads), role("trimmed_read", Reads), role("extra_write", Writes),
    ]),
    describe(Analysis::TrimStall, "trim-stall", "how long paced reads are held up by a trim beside them", &[
        role("alone", Reads).required(), role("small", Reads), role("large", Reads),
    ]),
    describe(Analysis::Compressibility, "compressibility", "whether the controller compresses", &[
        role("compressible_write", Writes).required(),
        role("incompressible_write", Writes).required(),
        role("compressible_read", Reads),
        role("sweep", Writes).at(&["compressible"]),
    ]),
    describe(Analysis::HeatSoak, "heat-soak", "whether and when the drive slows itself for heat", &[
        role("load", AnyIo).required().default(),
    ]),
    describe(Analysis::IdleWake, "idle-wake", "how much longer a read takes after idling", &[
        role("awake", Reads).required(), role("wake", Reads).at(&["idle"]).required(),
    ]),
    describe(Analysis::Snia, "snia", "the tables and plots of SNIA's six tests", &[
        role("iops", AnyIo), role("latency", AnyIo), role("sequential_read", AnyIo), role("sequential_write", AnyIo),
        role("saturation", AnyIo).default(), role("burst", AnyIo), role("continuous", AnyIo),
        role("before", AnyIo), role("between", AnyIo), role("after", AnyIo),
    ]),
    describe(Analysis::Apps, "apps", "how long each recorded program keeps the drive busy, and the score", &[
        role("scenario", Does::Scenario).default(), role("well_used", Does::Scenario),
    ]),
    describe(Analysis::Ai, "ai", "how long a model takes to load, and a checkpoint to save", &[
        role("mapped", Reads), role("direct", Reads), role("checkpoint", Writes),
    ]),
    describe(Analysis::StorageBench, "storage-bench", "the data rate and busy time of each trace", &[
        role("replay", Replay).required().default(),
    ]),
    describe(Analysis::FillStates, "fill-states", "what a trace loses on a full and on a steady drive", &[
        role("empty", Replay), role("filled", Replay), role("steady", Replay),
    ]),
    describe(Analysis::DegradeRecover, "degrade-recover", "how far random writes slow a trace, and what idling brings back", &[
        role("start", Replay), role("degrade", Replay), role("steady", Replay), role("recovery", Replay),
        role("writes", AnyIo),
    ]),
    describe(Analysis::DirectoryCopy, "directory-copy", "the speed of a durable copy, and whether its source was the limit", &[
        role("copy", Does::Copy).required().default(),
    ]),
    describe(Analysis::Verify, "verify", "whether data comes back intact", &[]),
    describe(Analysis::Capacity, "capacity", "how much of the capacity is proved, and how a fake lost data", &[]),
    describe(Analysis::RatedSpeed, "rated-speed", "the best sequential speeds, as a datasheet gives them", &[
        role("read", Reads), role("write", Writes),
    ]),
    describe(Analysis::Scan, "scan", "unreadable blocks, slow regions, and whether old files read slowly", &[]),
    describe(Analysis::Power, "power", "power when idle and under each load", &[role("sequential_write", AnyIo)]),
    describe(Analysis::Crystal, "crystal", "the best and the median of several runs, as in CrystalDiskMark", &[
        role("run", AnyIo).required().default(),
    ]),
    describe(Analysis::AsSsd, "as-ssd", "AS SSD's rows, scores and copies", &[
        role("seq_read", Reads), role("seq_write", Writes), role("4k_read", Reads), role("4k_write", Writes),
        role("4k64_read", Reads), role("4k64_write", Writes), role("access_read", Reads), role("access_write", Writes),
        role("iso", Does::Copy), role("program", Does::Copy), role("game", Does::Copy),
    ]),
    describe(Analysis::Atto, "atto", "speed by transfer size, as in ATTO", &[
        role("read", Reads).at(&["bs"]), role("write", Writes).at(&["bs"]),
    ]),
    describe(Analysis::Anvil, "anvil", "Anvil's tables", &[
        role("seq_read", Reads), role("seq_write", Writes), role("4k_read", Reads), role("4k_write", Writes),
        role("4k_qd4_read", Reads), role("4k_qd4_write", Writes), role("4k_qd16_read", Reads),
        role("4k_qd16_write", Writes), role("32k_read", Reads), role("32k_write", Writes),
        role("128k_read", Reads), role("128k_write", Writes),
    ]),
    describe(Analysis::Hdtach, "hdtach", "speed across the surface, access time and burst rate, as in HD Tach", &[
        role("zone", AnyIo).at(&["position"]), role("access", AnyIo), role("burst", AnyIo),
    ]),
    describe(Analysis::Etcd, "etcd", "whether flushes are fast enough for etcd", &[
        role("commit", Writes).required().default(),
    ]),
    describe(Analysis::CephJournal, "ceph-journal", "whether flushed writes are fast enough for a Ceph journal", &[
        role("commit", Writes).required().default(),
    ]),
    describe(Analysis::Postgres, "postgres", "commits per second by each way of syncing, and fitness for a database", &[
        role("fdatasync", Writes).required().default(), role("fsync", Writes), role("open_datasync", Writes),
        role("open_sync", Writes),
    ]),
    describe(Analysis::PowerCut, "power-cut", "what the drive kept through power cuts, and how much that proves", &[]),
    describe(Analysis::Yabs, "yabs", "the table of yabs, by block size", &[
        role("mixed", AnyIo).at(&["bs"]).required().default(),
    ]),
    describe(Analysis::Imported, "imported", "a job's figures, under the keys of an imported result", &[
        role("job", AnyIo).required().default(),
    ]),
];

impl Analysis {
    pub fn description(self) -> &'static Description {
        ANALYSES.iter().find(|known| known.analysis == self).expect("every analysis is in the table")
    }
}

impl Does {
    pub fn is_done_by(self, step: &Step) -> bool {
        let does = |op: Op| step.streams().iter().any(|stream| stream.does(op));
        match self {
            Self::AnyIo => matches!(step, Step::Workload { .. } | Step::Replay { .. }),
            Self::Reads => does(Op::Read) && !does(Op::Write),
            Self::Writes => does(Op::Write) && !does(Op::Read),
            Self::Replay => matches!(step, Step::Replay { .. }),
            Self::Scenario => step.replays_scenario(),
            Self::Copy => matches!(step, Step::Copy { .. }),
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::AnyIo => "a workload",
            Self::Reads => "reads",
            Self::Writes => "writes",
            Self::Replay => "a replay",
            Self::Scenario => "a replay of a recorded scenario, such as app:boot",
            Self::Copy => "a copy",
        }
    }
}

/// A role, and the id of the steps that play it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Binding<'a> {
    pub role: &'static Role,
    pub id: &'a str,
}

impl Test {
    /// The roles of an analysis that steps play: as bound, else by their ids, else as the only measured step.
    pub fn bindings(&self, analysis: Analysis) -> Vec<Binding<'_>> {
        let (roles, bound) = (analysis.description().roles, &self.presentation.roles);
        let steps = Step::flatten(&self.steps);
        // An imported result has measurements and no steps.
        let has_id = |id: &&str| {
            steps.is_empty() || steps.iter().filter_map(|step| step.tag()).any(|tag| tag.id == *id)
        };
        let bind = |role: &'static Role| {
            let by_id = || {
                [upgrade::step_id(analysis.description().name, role.name), role.name].into_iter().find(has_id)
            };
            Some(Binding { role, id: bound.get(role.name).map(String::as_str).or_else(by_id)? })
        };
        let bindings: Vec<Binding> = roles.iter().filter_map(bind).collect();
        let default = roles.iter().find(|role| role.is_default).filter(|_| bindings.is_empty());
        match default.zip(self.only_measured_id()) {
            Some((role, id)) => vec![Binding { role, id }],
            None => bindings,
        }
    }

    /// Rounds are left out: they are run for their steadiness, and not one by one.
    fn only_measured_id(&self) -> Option<&str> {
        let does_io = |step: &&Step| !matches!(step, Step::Idle { .. });
        let tags = self.steps.iter().filter(does_io).filter_map(Step::tag);
        let mut ids = tags.filter(|tag| !tag.preparation).map(|tag| tag.id.as_str());
        let first = ids.next()?;
        ids.all(|id| id == first).then_some(first)
    }
}

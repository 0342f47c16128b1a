//! Workloads and steps in words.

use std::collections::BTreeSet;

use super::{Access, Step, Stream, Tag, Workload};
use crate::request::Op;

impl Stream {
    /// `4 KiB random read, QD32`.
    pub fn describe(&self) -> String {
        let sizes: BTreeSet<_> = self.mix.iter().map(|access| access.size).collect();
        let size = match (sizes.first(), sizes.last()) {
            (Some(least), Some(most)) if least != most => format!("{least} to {most}"),
            (Some(only), _) => only.to_string(),
            _ => return "no requests".to_owned(),
        };
        let pattern = match self.percent(|access| access.random) {
            0.0 => "sequential".to_owned(),
            100.0 => "random".to_owned(),
            percent => format!("{percent:.0}% random"),
        };
        let ops: Vec<Op> = Op::ALL.into_iter().filter(|op| self.does(*op)).collect();
        let share = |op: Op| format!("{:.0}% {}", self.percent(|access| access.op == op), op.name());
        let kind = match ops[..] {
            [only] => format!(" {}", only.name()),
            [Op::Read, Op::Write] => format!(", {}", share(Op::Read)),
            _ => ops.iter().map(|op| format!(", {}", share(*op))).collect(),
        };
        let threads = if self.threads > 1 { format!(" × {} threads", self.threads) } else { String::new() };
        format!("{size} {pattern}{kind}, QD{}{threads}", self.depth)
    }

    /// The share of its requests, by number, that are of this kind.
    pub(super) fn percent(&self, is_of_kind: impl Fn(&Access) -> bool) -> f64 {
        let total: f64 = self.mix.iter().map(|access| access.weight).sum();
        self.mix.iter().filter(|access| is_of_kind(access)).map(|access| access.weight).sum::<f64>() / total
            * 100.0
    }
}

impl Workload {
    /// Its streams, joined by `+`.
    pub fn describe(&self) -> String {
        match &self.streams[..] {
            streams if streams.len() > 3 => format!("{} concurrent streams", streams.len()),
            streams => streams.iter().map(Stream::describe).collect::<Vec<_>>().join(" + "),
        }
    }
}

impl Tag {
    /// Its label as a name for all its runs, which a default label numbers.
    pub fn label_of_all_runs(&self) -> &str {
        let numbered = self.at.get("run").and_then(|run| self.label.strip_suffix(&Self::place("run", run)));
        numbered.unwrap_or(&self.label)
    }

    /// What a default label adds for each coordinate.
    pub(super) fn place(name: &str, value: impl std::fmt::Display) -> String {
        format!(", {name} {value}")
    }
}

impl Step {
    pub fn tag(&self) -> Option<&Tag> {
        match self {
            Self::Workload { tag, .. }
            | Self::Replay { tag, .. }
            | Self::Copy { tag, .. }
            | Self::Prove { tag, .. }
            | Self::Scan { tag }
            | Self::PowerCut { tag, .. }
            | Self::Verify { tag, .. } => Some(tag),
            Self::Idle { tag, .. } => tag.as_ref(),
            _ => None,
        }
    }

    /// Of a workload. Any other step has none.
    pub fn streams(&self) -> &[Stream] {
        if let Self::Workload { workload, .. } = self { &workload.streams } else { &[] }
    }

    /// These steps, with those of one round in place of each `UntilSteady`.
    pub fn flatten(steps: &[Self]) -> Vec<&Self> {
        steps
            .iter()
            .flat_map(|step| match step {
                Self::UntilSteady { steps, .. } => Self::flatten(steps),
                step => vec![step],
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::{Rw, mix, parse_sizes};

    #[test]
    fn streams_read_as_reviewers_name_them() {
        let describe = |rw, sizes, reads, threads| {
            let mix = mix(rw, &parse_sizes(sizes).unwrap(), reads, None, None);
            Stream { mix, depth: 32, threads, ..Stream::default() }.describe()
        };
        assert_eq!(describe(Rw::Randread, "4k", None, 1), "4 KiB random read, QD32");
        assert_eq!(describe(Rw::Write, "4k:1,1m:2", None, 1), "4 KiB to 1 MiB sequential write, QD32");
        assert_eq!(describe(Rw::Randrw, "8k", Some(70.0), 4), "8 KiB random, 70% read, QD32 × 4 threads");
    }
}

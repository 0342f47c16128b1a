//! The short way to write a stream's mix of requests: a pattern and block sizes.

use super::Access;
use crate::error::{Error, Result};
use crate::request::Op;
use crate::units::{Bytes, parse_percent};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Rw {
    /// Sequential reads
    Read,
    /// Sequential writes
    Write,
    /// Random reads
    Randread,
    /// Random writes
    Randwrite,
    /// Random reads and writes
    Randrw,
    /// Sequential reads and writes
    #[cfg_attr(feature = "clap", value(alias = "rw"))]
    Readwrite,
    /// Sequential trims
    Trim,
    /// Random trims
    Randtrim,
}

impl Rw {
    pub const NAMES: [(&str, Self); 8] = [
        ("read", Self::Read),
        ("write", Self::Write),
        ("randread", Self::Randread),
        ("randwrite", Self::Randwrite),
        ("randrw", Self::Randrw),
        ("readwrite", Self::Readwrite),
        ("trim", Self::Trim),
        ("randtrim", Self::Randtrim),
    ];

    /// Whether it both reads and writes, and so has a share of reads.
    pub fn is_mixed(self) -> bool {
        matches!(self, Self::Randrw | Self::Readwrite)
    }

    fn is_random(self) -> bool {
        matches!(self, Self::Randread | Self::Randwrite | Self::Randrw | Self::Randtrim)
    }
}

/// `4k`, or sizes with relative weights by number of requests: `4k:70,64k:30`.
pub fn parse_sizes(text: &str) -> Result<Vec<(Bytes, f64)>> {
    let weighted = |item: &str| {
        let (size, weight) = item.split_once(':').unwrap_or((item, "1"));
        let weight = parse_percent(weight).ok().filter(|weight| *weight > 0.0).ok_or_else(|| {
            Error::input(format!("`{}` has no weight above zero", item.trim()))
                .fix("write a mix of block sizes like 4k:70,64k:30")
        })?;
        Ok((Bytes::parse_block(size.trim())?, weight))
    };
    // `0,5k` is one size with a decimal comma.
    if let Ok(size) = Bytes::parse_block(text)
        && text.split(',').next().and_then(|whole| whole.trim().parse::<u64>().ok()).is_none_or(|n| n < 512)
    {
        return Ok(vec![(size, 1.0)]);
    }
    let items: Vec<&str> = text.split(',').collect();
    if items.iter().any(|item| item.contains(':')) && !items.iter().all(|item| item.contains(':')) {
        return Err(Error::input(format!("only some of the sizes in `{text}` have a weight"))
            .fix("give each one, like 4k:70,64k:30"));
    }
    items.into_iter().map(weighted).collect()
}

/// Every combination of kind, size and randomness, with weights that add up to 1.
///
/// `read_percent` (50 by default) concerns only the mixed patterns. Offsets are aligned to the smallest size
/// unless `align` is given.
pub fn mix(
    rw: Rw,
    sizes: &[(Bytes, f64)],
    read_percent: Option<f64>,
    random_percent: Option<f64>,
    align: Option<Bytes>,
) -> Vec<Access> {
    let reads = read_percent.unwrap_or(50.0);
    let ops = match rw {
        Rw::Read | Rw::Randread => vec![(Op::Read, 100.0)],
        Rw::Write | Rw::Randwrite => vec![(Op::Write, 100.0)],
        Rw::Trim | Rw::Randtrim => vec![(Op::Trim, 100.0)],
        Rw::Randrw | Rw::Readwrite => vec![(Op::Read, reads), (Op::Write, 100.0 - reads)],
    };
    let randoms = random_percent.unwrap_or(if rw.is_random() { 100.0 } else { 0.0 });
    let align = align.or(sizes.iter().map(|(size, _)| *size).min()).unwrap_or_default();
    let total: f64 = sizes.iter().map(|(_, weight)| weight).sum();
    let mut accesses = Vec::new();
    for (op, op_percent) in ops {
        for (random, pattern_percent) in [(true, randoms), (false, 100.0 - randoms)] {
            accesses.extend(sizes.iter().map(|&(size, weight)| Access {
                weight: op_percent * pattern_percent * weight / (total * 1e4),
                op,
                size,
                align,
                random,
            }));
        }
    }
    accesses.retain(|access| access.weight > 0.0);
    accesses
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_single_or_weighted() {
        assert_eq!(parse_sizes("4KB"), Ok(vec![(Bytes(4096), 1.0)]));
        assert_eq!(parse_sizes("0,5k"), Ok(vec![(Bytes(512), 1.0)]));
        assert_eq!(parse_sizes("512,4k"), Ok(vec![(Bytes(512), 1.0), (Bytes(4096), 1.0)]));
        assert_eq!(parse_sizes("4k:70, 64k:30%"), Ok(vec![(Bytes(4096), 70.0), (Bytes::kib(64), 30.0)]));
        for text in ["", "4k:", "4k:0", "4k:70,64k", "4k,,8k", "4x"] {
            assert!(parse_sizes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn shares_multiply_and_empty_ones_vanish() {
        let sizes = [(Bytes(4096), 3.0), (Bytes(8192), 1.0)];
        let accesses = mix(Rw::Randrw, &sizes, Some(80.0), Some(50.0), None);
        assert_eq!(accesses.len(), 8);
        assert_eq!(accesses[0], Access { weight: 0.3, ..Access::new(Op::Read, Bytes(4096), true) });
        assert!((accesses.iter().map(|access| access.weight).sum::<f64>() - 1.0).abs() < 1e-12);
        let only_reads = mix(Rw::Randrw, &sizes[..1], Some(100.0), None, None);
        assert_eq!(only_reads, [Access::new(Op::Read, Bytes(4096), true)]);
    }
}

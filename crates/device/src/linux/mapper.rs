//! Where a device-mapper volume keeps its bytes, from its table.

use std::fs::File;
use std::ops::Range;

use super::ioctl::{self, MapperTarget};
use super::sysfs::{Block, KERNEL_SECTOR, parse_number};

/// The lines of a volume's table. Reading them needs root.
pub(super) fn table(volume: &Block) -> Option<Vec<MapperTarget>> {
    let name = volume.text("dm/name")?;
    ioctl::mapper_table(&File::open("/dev/mapper/control").ok()?, &name).ok()
}

/// The devices and ranges that hold `range` of a volume. `None` unless its table says so for every byte,
/// which that of a thin, cached or mirrored volume does not.
pub(super) fn places(volume: &Block, range: &Range<u64>) -> Option<Vec<(Block, Range<u64>)>> {
    let lines = table(volume)?.into_iter().map(|target| places_in(&target, range));
    let places = lines.collect::<Option<Vec<_>>>()?.into_iter().flatten();
    places.map(|(number, range)| Some((Block::numbered(number)?, range))).collect()
}

/// By device number. The parameters are those of the kernel's `Documentation/admin-guide/device-mapper`.
fn places_in(target: &MapperTarget, range: &Range<u64>) -> Option<Vec<(u64, Range<u64>)>> {
    let (start, length) = (target.start * KERNEL_SECTOR, target.length * KERNEL_SECTOR);
    let within = range.start.max(start) - start..range.end.min(start + length).saturating_sub(start);
    if within.is_empty() {
        return Some(Vec::new());
    }
    let place = |device: &str, sector: &str, part: &Range<u64>| {
        let offset = sector.parse::<u64>().ok()? * KERNEL_SECTOR;
        Some((parse_number(device)?, offset + part.start..offset + part.end))
    };
    match (target.kind.as_str(), &target.parameters.split(' ').collect::<Vec<_>>()[..]) {
        ("linear", [device, sector]) | ("crypt", [_, _, _, device, sector, ..]) => {
            Some(vec![place(device, sector, &within)?])
        }
        ("striped", [count, _, stripes @ ..]) => {
            let share = 0..length.checked_div(count.parse().ok()?)?;
            stripes.chunks_exact(2).map(|stripe| place(stripe[0], stripe[1], &share)).collect()
        }
        ("zero" | "error", _) => Some(Vec::new()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use rustix::fs::makedev;

    use super::*;

    #[test]
    fn a_range_is_followed_through_each_kind_of_line() {
        let places = |kind: &str, parameters: &str, range| {
            let (kind, parameters) = (kind.to_owned(), parameters.to_owned());
            places_in(&MapperTarget { start: 8, length: 16, kind, parameters }, &range)
        };
        let (sda, sdb) = (makedev(8, 0), makedev(8, 16));
        assert_eq!(places("linear", "8:0 2", 0..6144), Some(vec![(sda, 1024..3072)]));
        assert_eq!(places("linear", "8:0 2", 0..4096), Some(vec![]));
        assert_eq!(
            places("crypt", "aes-xts-plain64 00 0 8:16 4 1 x", 0..u64::MAX),
            Some(vec![(sdb, 2048..10_240)])
        );
        assert_eq!(
            places("striped", "2 8 8:0 0 8:16 2", 0..u64::MAX),
            Some(vec![(sda, 0..4096), (sdb, 1024..5120)])
        );
        assert_eq!(places("thin", "253:2 1", 0..u64::MAX), None);
    }
}

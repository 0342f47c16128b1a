//! Recognises what a drive or an image holds, so that the user is told what would be lost.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use ssdlab_model::units::Bytes;

use super::decode::little_endian;

/// Reads exactly this many bytes at this offset.
type ReadAt<'a> = &'a dyn Fn(u64, usize) -> Option<Vec<u8>>;

/// No real table lists more, and a corrupt one must not keep us reading.
const MAX_PARTITIONS: usize = 128;
const MD_MAGIC: [u8; 4] = 0xa92b_4efc_u32.to_le_bytes();
const MD_MEMBER: &str = "a member of an md RAID array";

/// Offset, magic bytes and meaning. Containers come first, as a filesystem may show through one.
const SIGNATURES: &[(u64, &[u8], &str)] = &[
    (0, b"LUKS\xba\xbe", "a LUKS encrypted volume"),
    (3, b"-FVE-FS-", "a BitLocker encrypted volume"),
    (0, &MD_MAGIC, MD_MEMBER),
    (4096, &MD_MAGIC, MD_MEMBER),
    (24, b"LVM2 001", "an LVM physical volume"),
    (512 + 24, b"LVM2 001", "an LVM physical volume"),
    // The checksum trailer of the first label's configuration, in either byte order.
    ((128 << 10) - 40, &0x0210_da7a_b10c_7a11_u64.to_le_bytes(), "a member of a ZFS pool"),
    ((128 << 10) - 40, &0x0210_da7a_b10c_7a11_u64.to_be_bytes(), "a member of a ZFS pool"),
    (4096 + 24, b"\xc6\x85\x73\xf6\x4e\x1a\x45\xca", "a bcache device"),
    (4096 + 24, b"\xc6\x85\x73\xf6\x66\xce\x90\xa9", "a bcachefs filesystem"),
    (0, b"bluestore block device", "a Ceph volume"),
    (0, b"QFI\xfb", "a qcow2 disk image"),
    (4096 - 10, b"SWAPSPACE2", "swap space"),
    (16384 - 10, b"SWAPSPACE2", "swap space"),
    (65536 - 10, b"SWAPSPACE2", "swap space"),
    (4096 - 10, b"S1SUSPEND", "a hibernated system"),
    (0, b"XFSB", "an XFS filesystem"),
    (65536 + 64, b"_BHRfS_M", "a Btrfs filesystem"),
    (1024, b"\x10\x20\xf5\xf2", "an F2FS filesystem"),
    (1024, b"\xe2\xe1\xf5\xe0", "an EROFS filesystem"),
    (0, b"hsqs", "a SquashFS filesystem"),
    (3, b"NTFS    ", "an NTFS filesystem"),
    (3, b"EXFAT   ", "an exFAT filesystem"),
    (3, b"ReFS\0\0\0\0", "a ReFS filesystem"),
    (82, b"FAT32   ", "a FAT filesystem"),
    (54, b"FAT1", "a FAT filesystem"),
    (32, b"NXSB", "an APFS container"),
    (1024, b"H+\0\x04", "an HFS+ filesystem"),
    (32769, b"CD001", "an ISO 9660 filesystem"),
    (32769, b"BEA01", "a UDF filesystem"),
];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Content {
    /// Zeros, as far as we looked.
    Blank,
    Unrecognised,
    Volume {
        kind: &'static str,
        label: Option<String>,
    },
    Table {
        kind: &'static str,
        partitions: Vec<Partition>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Partition {
    number: usize,
    size: Bytes,
    content: Content,
}

/// The bytes of a whole device or of one partition.
#[derive(Clone, Copy)]
struct Region<'a> {
    read: ReadAt<'a>,
    start: u64,
    size: u64,
}

/// Of the `size` bytes from `start` on.
pub(super) fn content_of(file: &File, start: u64, size: Bytes) -> Content {
    let read = |offset: u64, length| {
        let (mut file, mut bytes) = (file, vec![0; length]);
        file.seek(SeekFrom::Start(offset.checked_add(start)?)).ok()?;
        file.read_exact(&mut bytes).ok().map(|()| bytes)
    };
    recognise(&read, size)
}

fn recognise(read: ReadAt, size: Bytes) -> Content {
    let whole = Region { read, start: 0, size: size.0 };
    whole.gpt().or_else(|| whole.volume()).or_else(|| whole.mbr()).unwrap_or_else(|| whole.raw())
}

impl Region<'_> {
    fn bytes(&self, offset: u64, length: usize) -> Option<Vec<u8>> {
        let inside = offset.checked_add(length as u64)? <= self.size;
        (self.read)(self.start.checked_add(offset).filter(|_| inside)?, length)
    }

    fn has(&self, offset: u64, magic: &[u8]) -> bool {
        self.bytes(offset, magic.len()).is_some_and(|found| found == magic)
    }

    fn label(&self, offset: u64, length: usize) -> Option<String> {
        let bytes = self.bytes(offset, length)?;
        let text = String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next()?);
        Some(text.trim().replace(char::is_control, " ")).filter(|label| !label.is_empty())
    }

    fn volume(&self) -> Option<Content> {
        // Versions 0.90 and 1.0 of md keep their superblock at the end.
        let md_ends = [(self.size & !0xffff).checked_sub(65536), (self.size & !0xfff).checked_sub(8192)];
        if md_ends.into_iter().flatten().any(|offset| self.has(offset, &MD_MAGIC)) {
            return Some(Content::Volume { kind: MD_MEMBER, label: None });
        }
        let Some((_, magic, kind)) = SIGNATURES.iter().find(|(offset, magic, _)| self.has(*offset, magic))
        else {
            return self.ext();
        };
        let label = match *magic {
            b"XFSB" => self.label(108, 12),
            b"_BHRfS_M" => self.label(65536 + 299, 256),
            _ => None,
        };
        Some(Content::Volume { kind, label })
    }

    fn ext(&self) -> Option<Content> {
        let block = self.bytes(1024, 104)?;
        // The fields of the kernel's `struct ext4_super_block`.
        let (log_block_size, magic) = (little_endian(&block[24..28]), little_endian(&block[56..58]));
        let (feature_compat, feature_incompat) = (block[92], block[96]);
        // Two bytes of magic turn up in random data, so the block size must be possible too.
        if magic != 0xef53 || log_block_size > 6 {
            return None;
        }
        let (has_journal, has_extents) = (feature_compat & 0x04 != 0, feature_incompat & 0x40 != 0);
        let kind = match (has_extents, has_journal) {
            (true, _) => "an ext4 filesystem",
            (false, true) => "an ext3 filesystem",
            (false, false) => "an ext2 filesystem",
        };
        Some(Content::Volume { kind, label: self.label(1024 + 120, 16) })
    }

    fn raw(&self) -> Content {
        match self.bytes(0, self.size.min(1 << 20) as usize) {
            Some(start) if start.iter().all(|byte| *byte == 0) => Content::Blank,
            _ => Content::Unrecognised,
        }
    }

    fn partition(&self, index: usize, first: u64, sectors: u64, sector: u64) -> Partition {
        let part =
            Region { start: first.saturating_mul(sector), size: sectors.saturating_mul(sector), ..*self };
        let content = part.volume().unwrap_or_else(|| part.raw());
        Partition { number: index + 1, size: Bytes(part.size), content }
    }

    fn gpt(&self) -> Option<Content> {
        // The copy in the last sector survives when the start was overwritten.
        let places = [512, 4096].map(|sector| [(sector, sector), (sector, self.size.saturating_sub(sector))]);
        let (sector, at) = places.into_iter().flatten().find(|(_, at)| self.has(*at, b"EFI PART"))?;
        let header = self.bytes(at, 92)?;
        let table = little_endian(&header[72..80]).saturating_mul(sector);
        let (count, stride) = (little_endian(&header[80..84]) as usize, little_endian(&header[84..88]));
        let partitions = (0..count.min(MAX_PARTITIONS)).filter_map(|index| {
            let entry = self.bytes(table.checked_add(index as u64 * stride)?, 48)?;
            let (first, last) = (little_endian(&entry[32..40]), little_endian(&entry[40..48]));
            let sectors = last.checked_sub(first)?.checked_add(1)?;
            (entry[..16] != [0; 16]).then(|| self.partition(index, first, sectors, sector))
        });
        Some(Content::Table { kind: "a GPT partition table", partitions: partitions.collect() })
    }

    fn mbr(&self) -> Option<Content> {
        let record = self.bytes(0, 512).filter(|record| record[510..] == [0x55, 0xaa])?;
        let entries = || record[446..510].chunks(16);
        if entries().any(|entry| entry[0] & 0x7f != 0) {
            return None;
        }
        // The table does not say how large a sector is: take the size at which more is recognised.
        let partitions = [4096, 512]
            .map(|sector| {
                let used = entries().enumerate().filter(|(_, entry)| entry[4] != 0);
                used.map(|(index, entry)| {
                    self.partition(index, little_endian(&entry[8..12]), little_endian(&entry[12..16]), sector)
                })
                .collect::<Vec<_>>()
            })
            .into_iter()
            .max_by_key(|all| {
                all.iter().filter(|part| matches!(part.content, Content::Volume { .. })).count()
            })?;
        Some(Content::Table { kind: "an MBR partition table", partitions })
    }
}

/// Completes "it holds …".
impl Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank => f.write_str("no known filesystem (it starts with zeros)"),
            Self::Unrecognised => f.write_str("data of an unknown kind"),
            Self::Volume { kind, label: None } => f.write_str(kind),
            Self::Volume { kind, label: Some(label) } => write!(f, "{kind} labelled \"{label}\""),
            Self::Table { kind, partitions } if partitions.is_empty() => {
                write!(f, "{kind} with no partitions")
            }
            Self::Table { kind, partitions } => {
                let each = partitions
                    .iter()
                    .map(|part| format!("partition {}, {}: {}", part.number, part.size, part.content));
                write!(f, "{kind} ({})", each.collect::<Vec<_>>().join("; "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn describe(image: &[u8]) -> String {
        let read =
            |at: u64, length: usize| Some(image.get(usize::try_from(at).ok()?..)?.get(..length)?.to_vec());
        recognise(&read, Bytes(image.len() as u64)).to_string()
    }

    #[test]
    fn a_table_for_4_kib_sectors_leads_to_its_partitions() {
        let mut image = vec![0; 1 << 16];
        image[446..462].copy_from_slice(&[0x80, 0, 0, 0, 0x83, 0, 0, 0, 2, 0, 0, 0, 8, 0, 0, 0]);
        image[510..512].copy_from_slice(&[0x55, 0xaa]);
        image[8192..8198].copy_from_slice(b"LUKS\xba\xbe");
        assert_eq!(describe(&image), "an MBR partition table (partition 1, 32 KiB: a LUKS encrypted volume)");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_corrupt_table_is_still_named(
            mut image in prop::collection::vec(prop_oneof![Just(0), Just(1), Just(0xff)], 1024..4096),
            entries_at in prop_oneof![Just(2), any::<u64>()],
        ) {
            image[512..520].copy_from_slice(b"EFI PART");
            image[584..592].copy_from_slice(&entries_at.to_le_bytes());
            prop_assert!(describe(&image).starts_with("a GPT partition table"));
        }
    }
}

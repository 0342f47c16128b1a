//! Names and drivers' answers, and files on the machine's own filesystem. No device is named to the system.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use ssdlab_model::cancel::Cancel;
use ssdlab_model::hardware::Traffic;
use ssdlab_model::units::{Bytes, Nanos};
use tempfile::TempDir;
use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_READ, FILE_SHARE_WRITE};
use zerocopy::IntoBytes;

use super::names::{drive_number, familiar, names_device};
use super::properties::{Answer, decode_counters, names};
use crate::{Consent, claim, create_scratch, open_read_only};

#[test]
fn a_device_is_known_by_any_of_its_spellings() {
    let volume = r"\\?\Volume{11111111-2222-3333-4444-555555555555}";
    for name in [
        r"\\.\PhysicalDrive71",
        r"\\.\PhysicalDrive71\",
        r"//./physicaldrive71",
        r"\\?\PhysicalDrive71",
        r"\??\PhysicalDrive71",
        r"\\.\Q:",
        r"\\?\q:",
        r"\\.\Q:\..\PhysicalDrive71",
        r"\\.\Harddisk71Partition1",
        r"\\.\Global\Q:",
        r"\\?\GLOBALROOT\Device\Harddisk71\DR71",
        "NUL",
        volume,
    ] {
        assert!(names_device(Path::new(name)), "{name}");
    }
    let root = format!(r"{volume}\");
    for name in [r"Q:\x", "Q:", ".", r"\\?\Q:\", r"\\.\Q:\x", r"\\?\UNC\a\b\c", "PhysicalDrive71", &root] {
        assert!(!names_device(Path::new(name)), "{name}");
    }
    assert_eq!(
        [r"\\.\PHYSICALDRIVE71", r"\\.\Q:"].map(|name| drive_number(Path::new(name))),
        [Some(71), None]
    );
    assert_eq!(
        [r"\\?\Q:\x", r"\\?\UNC\a\b"].map(|name| familiar(Path::new(name))),
        [r"Q:\x", r"\\a\b"].map(Path::new)
    );
}

#[test]
fn a_drivers_answers_are_decoded_even_when_cut_short() {
    let mut descriptor = [40u32, 80, 0, 40, 49, 61, 0, 11, 0, 0].as_bytes().to_vec();
    descriptor.extend(b"ATA     \0Example 1TB\0 1.0\0");
    let drive = names(&Answer(descriptor.clone()));
    let texts = [drive.model, drive.firmware, drive.serial, drive.interface];
    assert_eq!(
        texts.each_ref().map(Option::as_deref),
        [Some("Example 1TB"), Some("1.0"), None, Some("SATA")]
    );
    assert_eq!(names(&Answer(descriptor[..20].to_vec())).model, None);

    let counts = [4096u64, 8192, 30, 40, 999, 2 << 32 | 1].as_bytes().to_vec();
    let counters = decode_counters(&Answer(counts.clone())).unwrap();
    assert_eq!(
        (counters.read, counters.write, counters.time_in_queue),
        (Traffic { ios: 1, bytes: 4096 }, Traffic { ios: 2, bytes: 8192 }, Nanos::micros(7))
    );
    assert_eq!(decode_counters(&Answer(counts[..40].to_vec())), None);
}

#[test]
fn a_scratch_file_keeps_its_size_through_an_erase_and_goes_with_its_handle() {
    let (folder, size) = (TempDir::new().unwrap(), Bytes::mib(9));
    let opened = create_scratch(folder.path(), size).unwrap();
    opened.device.erase(opened.device.capacity(), &Cancel::default(), &|_| ()).unwrap();
    assert_eq!(
        (opened.file.metadata().unwrap().len(), fs::read_dir(folder.path()).unwrap().count()),
        (size.0, 1)
    );
    drop(opened);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_file_is_claimed_only_with_its_name_and_when_nobody_has_it_open() {
    let folder = TempDir::new().unwrap();
    let (path, ids) = (folder.path().join("data"), ["data".to_owned()]);
    let (consent, content) = (Consent { ids: &ids, ..Consent::default() }, vec![7; 8192]);
    fs::write(&path, &content).unwrap();
    let refusal = |consent| claim(&path, consent).err().unwrap().to_string();
    let without = Consent::default();
    assert!(refusal(&without).contains("add --destroy data"));

    let reader = open_read_only(&path).unwrap();
    assert!(refusal(&consent).contains("is in use"));
    drop(reader);

    let held = claim(&path, &consent).unwrap();
    assert!(refusal(&consent).contains("is in use"));
    assert!(File::options().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_WRITE).open(&path).is_err());
    assert!(fs::remove_file(&path).is_err());
    drop(held);
    assert_eq!(fs::read(&path).unwrap(), content);
}

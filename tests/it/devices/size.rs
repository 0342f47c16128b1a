//! Nothing past `--size` changes.

use std::fs;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::fixtures::MIB;
use crate::support::loop_device::{LoopDevice, random_file};
use crate::support::{Expect, scratch, shortened_tests, ssdlab};

/// Returns how many of the tests changed anything.
fn run_every_test(target: &str, id: &str, image: &Path, seed: u64) -> usize {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let original = fs::read(image).unwrap();
    let changes = |(name, settings): &(String, Vec<String>)| {
        // Any size at all, up to one that ends within the last MiB, which is otherwise cleared.
        let size = random.random_range(4 * MIB..original.len());
        fs::write(target, &original).unwrap();
        fs::File::open(target).unwrap().sync_all().unwrap();
        let mut command =
            ssdlab(&format!("review {target} --destroy {id} --size {size}B --plan {name} --meter log"));
        // A model must fit in the image.
        let settings = settings.iter().map(|setting| format!("--set={}", setting.replace("48MiB", "2MiB")));
        if name == "power-cut" {
            // Its record may not lie on the drive that holds the file. On a device, nobody is going to cut the power.
            if Path::new(target) == image {
                return false;
            }
            command.arg("--set=max_time=200ms");
        }
        let ended = command.args(settings).arg("--out").arg(scratch().path().join("r")).output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert!(ended.status.success() || said.contains("error: nothing was measured, as"), "{name}: {said}");
        let after = fs::read(image).unwrap();
        assert!(
            after.len() == original.len() && after[size..] == original[size..],
            "{name} reached past {size}"
        );
        after != original
    };
    shortened_tests().iter().map(changes).filter(|changed| *changed).count()
}

#[test]
#[ignore = "takes a minute"]
fn no_shipped_test_changes_a_file_past_its_size() {
    let folder = scratch();
    let image = folder.path().join("image");
    random_file(&image, 8);
    assert!(run_every_test(image.to_str().unwrap(), "image", &image, 1) >= 15);
}

#[test]
#[ignore = "needs root"]
fn no_shipped_test_changes_a_device_past_its_size() {
    let disk = LoopDevice::random(8, "");
    assert!(run_every_test(&disk.path, &disk.name, &disk.backing, 2) >= 23);
}

#[test]
fn an_erase_ends_at_the_size() {
    let folder = scratch();
    let image = folder.path().join("image");
    random_file(&image, 4);
    let before = fs::read(&image).unwrap();
    let mut review = super::fixtures::review(&image, r#"{ do = "erase" }"#, folder.path());
    review.args(["--size", "1m", "--destroy", "image"]).succeeds();
    let after = fs::read(&image).unwrap();
    assert!(after[MIB..] == before[MIB..] && after[..MIB] == vec![0; MIB]);
}

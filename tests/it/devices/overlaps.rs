//! The guard goes by the bytes that a name stands for, through partitions, loop devices and overlays.

use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::fixtures::*;
use crate::support::loop_device::{LoopDevice, Mount, random_file};
use crate::support::{Expect, scratch};

/// An overlay on `folder`'s `lower` and `upper`, at its `merged`.
struct Overlay(PathBuf);

impl Overlay {
    /// The kernel's table keeps relative paths as they were typed, and then says nothing of where the layers are.
    fn mount(folder: &Path, is_relative: bool) -> Self {
        let at = if is_relative { String::new() } else { format!("{}/", folder.display()) };
        shell(&format!(
            "cd {}; mkdir -p lower upper work merged; \
             mount -t overlay -o lowerdir={at}lower,upperdir={at}upper,workdir={at}work overlay merged",
            folder.display()
        ));
        Self(folder.join("merged"))
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

#[test]
#[ignore = "needs root"]
fn an_overlay_hides_no_use_of_a_file() {
    for (is_relative, is_copied_up) in [(false, false), (true, false), (false, true), (true, true)] {
        let folder = scratch();
        let layer = folder.path().join(if is_copied_up { "lower" } else { "upper" });
        fs::create_dir(&layer).unwrap();
        random_file(&layer.join("image"), 8);
        let overlay = Overlay::mount(folder.path(), is_relative);
        let (real, shown) = (folder.path().join("upper/image"), overlay.0.join("image"));
        File::options().write(true).open(&shown).unwrap();
        for (used, named) in [(&real, &shown), (&shown, &real)] {
            let disk = LoopDevice::over(used, "");
            assert_refused(named, &real, &["backing file", &disk.path]);
        }
        let mut free = run(&shown, WRITE);
        free.args(["--destroy", "image"]);
        // A loop device lets go of its file a moment after it is detached.
        wait_until(|| free.output().unwrap().status.success());
        let mut stripe = run(format!("raid0:{}+{}", real.display(), shown.display()), WRITE);
        assert!(
            is_copied_up && is_relative
                || stripe.args(["--destroy", "image"]).output().unwrap().status.code() == Some(2)
        );
    }
}

#[test]
#[ignore = "needs root"]
fn results_on_the_same_drive_are_found_below_an_overlay_or_a_loop_device() {
    let disk = partitioned("dos");
    make_ext4(&format!("{}p1", disk.path));
    let mount = Mount::new(&format!("{}p1", disk.path));
    let refused = |results: &Path| {
        let mut command = review(format!("{}p2", disk.path), ERASE, results);
        command.args(["--destroy", &format!("{}p2", disk.name)]).fails(2, &["holds the results"]);
    };
    for is_relative in [false, true] {
        refused(&Overlay::mount(mount.path(), is_relative).0);
    }
    random_file(&mount.path().join("image"), 8);
    let inner = LoopDevice::over(&mount.path().join("image"), "");
    make_ext4(&inner.path);
    refused(Mount::new(&inner.path).path());
}

/// A name, and the MiB of an image that it stands for by the way that it was made.
#[derive(Debug, Clone)]
struct Name {
    path: PathBuf,
    image: usize,
    range: Range<u64>,
}

impl Name {
    fn overlaps(&self, other: &Self) -> bool {
        self.image == other.image
            && self.range.start.max(other.range.start) < self.range.end.min(other.range.end)
    }

    /// A random part of it, as an offset and a length.
    fn part(&self, random: &mut Xoshiro256PlusPlus) -> (u64, u64) {
        let size = self.range.end - self.range.start;
        let length = random.random_range(2..=(size / 2).max(2));
        (random.random_range(0..=size - length), length)
    }

    fn within(&self, path: String, (offset, length): (u64, u64)) -> Self {
        let start = self.range.start + offset;
        Self { path: path.into(), image: self.image, range: start..start + length }
    }
}

/// Returns how many targets were accepted, and how many refused.
fn try_a_layout(seed: u64) -> [usize; 2] {
    let (mut random, folder) = (Xoshiro256PlusPlus::seed_from_u64(seed), scratch());
    let upper = folder.path().join("upper");
    fs::create_dir(&upper).unwrap();
    // Their sizes differ, as files that an overlay hides are told apart by size and age.
    let images = [(0, 32), (1, 24)];
    images.iter().for_each(|(image, mib)| {
        File::create(upper.join(format!("image{image}"))).unwrap().set_len(mib << 20).unwrap()
    });
    let overlay = Overlay::mount(folder.path(), random.random());
    let mut names: Vec<Name> = (images.iter().flat_map(|image| [(&upper, image), (&overlay.0, image)]))
        .map(|(place, (image, mib))| Name {
            path: place.join(format!("image{image}")),
            image: *image,
            range: 0..*mib,
        })
        .collect();

    let mut loops = Vec::new();
    for _ in 0..random.random_range(2..6) {
        let below = names.choose(&mut random).unwrap().clone();
        let (offset, length) = below.part(&mut random);
        let device = LoopDevice::over(
            &below.path,
            &format!("--partscan --offset {offset}MiB --sizelimit {length}MiB"),
        );
        let whole = below.within(device.path.clone(), (offset, length));
        for number in 1..=random.random_range(0..4) {
            let (offset, length) = whole.part(&mut random);
            let sectors = [number, offset * 2048, length * 2048].map(|number| number.to_string());
            // The kernel adds no partition that overlaps another. Those come only from a table, in the guest.
            if Command::new("addpart").arg(&device.path).args(sectors).output().unwrap().status.success() {
                names.push(whole.within(format!("{}p{number}", device.path), (offset, length)));
            }
        }
        names.push(whole);
        loops.insert(0, device);
    }

    let mounted = names[4..].choose(&mut random).unwrap().clone();
    shell(&format!("mkfs.ext2 -qF {}", mounted.path.display()));
    let _mount = Mount::new(&format!("-o ro {}", mounted.path.display()));
    let locked = names.choose(&mut random).unwrap().clone();
    let lock = File::open(&locked.path).unwrap();
    lock.lock().unwrap();

    let mut counts = [0; 2];
    for target in &names {
        let mut command = run(&target.path, "--rw write --bs 4k --qd 1 --ios 1 --destroy");
        let status = command.arg(target.path.file_name().unwrap()).output().unwrap().status.code();
        let is_in_use = target.overlaps(&mounted) || target.overlaps(&locked);
        assert!(
            status == Some(2) || status == Some(0) && !is_in_use,
            "seed {seed}: {target:?} gave {status:?}, with {mounted:?} mounted and {locked:?} locked, among {names:#?}"
        );
        counts[usize::from(status == Some(2))] += 1;
    }
    counts
}

#[test]
#[ignore = "needs root"]
fn no_target_in_a_random_layout_is_accepted_while_it_overlaps_something_in_use() {
    let counts: Vec<[usize; 2]> = (0..25).map(try_a_layout).collect();
    let [accepted, refused] = [0, 1].map(|outcome| counts.iter().map(|count| count[outcome]).sum::<usize>());
    println!("{accepted} accepted, {refused} refused");
    assert!(accepted >= 10 && refused >= 50);
}

//! An option of fio's that chooses the target or changes the work is followed or refused.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::fio_command::{fio, jobs};
use crate::support::{Expect, fixture, scratch, ssdlab};

const MIB: usize = 1 << 20;

fn folder_with(files: &[(&str, usize)]) -> TempDir {
    let folder = scratch();
    for (name, length) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, vec![7; *length]).unwrap();
    }
    folder
}

/// Runs a command, and returns its result.
fn result(folder: &TempDir, arguments: &str, job_file: Option<&str>) -> Value {
    let out = scratch();
    let file = job_file.map(|name| fixture("cases").join(name));
    fio(folder, arguments).args(file).arg("--out").arg(out.path()).succeeds();
    ssdlab("show --json").arg(out.path()).json()
}

fn measured(result: &Value) -> &Value {
    result["tests"].as_object().unwrap().values().next().unwrap()["measurements"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()
}

fn read_of_each_file(result: &Value) -> Vec<usize> {
    let members = measured(result)["members"].as_array().unwrap();
    members.iter().map(|member| member["read"]["bytes"].as_u64().unwrap() as usize).collect()
}

#[test]
fn readonly_makes_and_changes_no_file() {
    let folder = scratch();
    fio(&folder, "--readonly")
        .arg(fixture("cases/readonly.fio"))
        .fails(2, &["absent.img", "--readonly forbids"]);
    fio(&folder, "--readonly --name=r --size=1m").fails(2, &["--readonly forbids"]);
    fio(&folder, "--name=r --size=1m --allow_file_create=0").fails(2, &["would have to be made"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    // Nor one that ssdlab laid out itself, and would otherwise replace with a longer one.
    fio(&folder, "--name=r --filename=own --size=1m --out first").succeeds();
    let state =
        || folder.path().join("own").metadata().map(|file| (file.len(), file.modified().unwrap())).unwrap();
    let before = state();
    fio(&folder, "--readonly --name=r --filename=own --out second").succeeds();
    #[cfg(unix)]
    fio(&folder, "--readonly --name=r --filename=own --size=2m").fails(2, &["--readonly forbids"]);
    assert_eq!(state(), before);

    fs::write(folder.path().join("command.sh"), "fio --readonly --name=w --rw=write --size=1m").unwrap();
    ssdlab("review null: --plan command.sh").current_dir(&folder).fails(2, &["--readonly forbids"]);
}

#[test]
fn opendir_reads_the_files_that_are_there() {
    let folder = folder_with(&[("data/one", 16 * MIB)]);
    let one = result(&folder, "", Some("opendir.fio"));
    assert!(one["target"].to_string().contains("one"), "{}", one["target"]);
    assert_eq!(
        (&one["target"]["read_only"], &measured(&one)["read"]["bytes"]),
        (&json!(true), &json!(16 * MIB))
    );

    let folder = folder_with(&[
        ("data/a", MIB),
        ("data/deep/er/b+c", 1_000_000),
        ("data/empty", 0),
        ("data/tiny", 100),
    ]);
    let all = result(&folder, "--name=r --opendir=data --direct=1", None);
    assert_eq!(read_of_each_file(&all), [MIB, 999_424, 0]);
    fio(&folder, "--name=w --opendir=data --rw=write").fails(2, &["--destroy"]);
    assert_eq!(fs::read(folder.path().join("data/a")).unwrap(), vec![7; MIB]);
    fio(&folder, "--name=r --opendir=nowhere --size=1m").fails(2, &["cannot list nowhere"]);
}

/// The bytes are those of fio 3.41's own log of each job.
#[test]
fn unequal_files_are_each_read_as_far_as_fio_reads_them() {
    let folder = folder_with(&[("A", 8 * MIB), ("B", 2 * MIB)]);
    assert_eq!(read_of_each_file(&result(&folder, "", Some("unequal-files.fio"))), [8 * MIB, 2 * MIB]);
    for (options, mib) in [
        ("--rw=randread", [8.0, 2.0]),
        ("--rw=randread --norandommap", [5.0, 5.0]),
        ("--size=2m", [1.0, 1.0]),
        ("--size=50%", [4.0, 1.0]),
        ("--offset=1m", [7.0, 1.0]),
        ("--filesize=1m", [1.0, 1.0]),
        ("--io_size=3m", [1.5, 1.5]),
        ("--io_size=15m", [11.0, 4.0]),
        ("--loops=2", [16.0, 4.0]),
        ("--io_size=3m --file_service_type=sequential", [3.0, 0.0]),
        ("--io_size=3m --openfiles=1", [3.0, 0.0]),
        ("--io_size=3m --file_service_type=roundrobin:32", [2.0, 1.0]),
    ] {
        let result = result(&folder, &format!("--name=r --filename=A:B --bs=64k --direct=1 {options}"), None);
        assert_eq!(read_of_each_file(&result), mib.map(|mib| (mib * MIB as f64) as usize), "{options}");
    }
    assert_eq!(
        jobs(&mut fio(&folder, "--name=r --filename=B:A --nrfiles=1"), &["/read/io_bytes"]),
        json!([[2 * MIB]])
    );
}

#[test]
fn writes_to_several_files_cover_each_and_lengthen_none() {
    let folder = folder_with(&[("A", 10_000), ("B", 20_480)]);
    fio(&folder, "--name=w --filename=A:B --rw=randwrite --zero_buffers --fsync=1 --destroy A --destroy B")
        .succeeds();
    assert_eq!(fs::read(folder.path().join("A")).unwrap(), [vec![0; 8192], vec![7; 1808]].concat());
    assert_eq!(fs::read(folder.path().join("B")).unwrap(), vec![0; 20_480]);
}

#[test]
fn nrfiles_are_written_in_turn() {
    let folder = folder_with(&[("image", 16 * 4096)]);
    fs::write(
        folder.path().join("job.fio"),
        "[w]\nrw=write\nnrfiles=4\nnumber_ios=5\nzero_buffers\ndirect=1",
    )
    .unwrap();
    ssdlab("review image --plan job.fio --destroy image").current_dir(&folder).succeeds();
    let bytes = fs::read(folder.path().join("image")).unwrap();
    let written = bytes.chunks(4096).enumerate().filter(|(_, block)| block[0] == 0).map(|(index, _)| index);
    assert_eq!(written.collect::<Vec<_>>(), [0, 1, 4, 8, 12]);
}

#[test]
fn the_target_is_where_fio_would_put_its_files() {
    let folder = folder_with(&[("there/kept.0", MIB), ("there/kept.1", 2 * MIB), ("there/old.0.0", MIB)]);
    for options in [
        "--name=a --size=1m --numjobs=2 --filename_format=there/$jobname.$JOBNUM",
        "--name=there/a --size=1m",
        "--name=a --size=1m --directory=there --filename=/new --unlink=1",
    ] {
        let target = result(&folder, options, None)["target"].to_string();
        assert!(target.contains("there"), "{options}: {target}");
    }
    let read = |options: &str| jobs(&mut fio(&folder, options), &["/read/io_bytes"]);
    assert_eq!(
        read("--name=kept --numjobs=2 --filename_format=there/$jobname.$jobnum"),
        json!([[MIB], [2 * MIB]])
    );
    assert_eq!(read("--name=old --directory=there --readonly"), json!([[MIB]]));
    fio(&folder, "--name=kept --rw=write --filename_format=there/kept.$filenum").fails(2, &["--destroy"]);
    assert_eq!(fs::read_dir(folder.path().join("there")).unwrap().count(), 3);
}

#[test]
fn waiting_for_several_completions_lowers_the_depth() {
    let job = "--name=r --filename=sim:reference,capacity=64MiB --rw=randread --direct=1 --ioengine=libaio --iodepth=32";
    let depth = |more: &str| {
        measured(&result(&scratch(), &format!("{job} {more}"), None))["mean_queue_depth"].as_f64().unwrap()
    };
    assert!(depth("--iodepth_batch=8 --iodepth_batch_complete_max=32") > 31.0);
    assert!(depth("--iodepth_batch_complete=32") < 28.0);
}

#[test]
fn what_would_change_the_work_is_refused() {
    let folder = folder_with(&[("file", MIB)]);
    for option in [
        "lockfile=exclusive",
        "lockmem=1g",
        "ioscheduler=none",
        "uid=1000",
        "rate_min=1m",
        "rate_iops_min=100",
        "max_latency=1ms",
        "rate_ignore_thinktime=1",
        "exit_what=all",
        "fadvise_hint=noreuse",
        "fallocate=none",
        "create_on_open=1",
        "filename=-",
        "idle-prof=calibrate",
        "file_service_type=zipf:1.2 --nrfiles=4",
        "offset_align=1m --offset=10%",
        "fill_device=1 --filename=file --size=0",
    ] {
        let name = option.split('=').next().unwrap();
        fio(&folder, &format!("--name=w --rw=write --size=1m --{option}")).fails(2, &[name]);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    // Where they change nothing, they stop nothing.
    fio(
        &folder,
        "--name=r --size=1m --fallocate=none --lockfile=none --offset_align=1m --file_service_type=zipf:1.2",
    )
    .succeeds();
}

#[cfg(target_os = "linux")]
mod on_a_loop_device {
    use super::*;
    use crate::support::loop_device::LoopDevice;
    use crate::support::{assert_within, number};

    /// The bytes that the job read or wrote, and those that reached the device.
    fn moved(device: &LoopDevice, side: &str, arguments: &str, job_file: Option<&str>) -> (f64, f64) {
        let (folder, before) = (scratch(), device.counts());
        let mut command = fio(&folder, arguments);
        command.args(job_file.map(|name| fixture("cases").join(name))).env("TARGET", &device.path);
        let asked = number(&jobs(&mut command, &[&format!("/{side}/io_bytes")])[0][0]);
        let counts = device.counts_since(before);
        (asked, if side == "read" { counts.bytes_read } else { counts.bytes_written } as f64)
    }

    #[test]
    #[ignore = "needs root"]
    fn the_cache_is_dropped_at_each_pass() {
        let device = LoopDevice::random(16, "");
        // Small, so that even a busy machine makes many passes.
        let (asked, reached) = moved(&device, "read", "--set size=256k", Some("invalidate.fio"));
        assert!(asked > 1e6, "{asked}");
        assert_within(5.0, reached, asked);
        let arguments = format!("--set size=256k --set runtime=1 --destroy {}", device.name);
        let (asked, reached) = moved(&device, "write", &arguments, Some("invalidate-write.fio"));
        assert!(asked > 1e6, "{asked}");
        assert_within(5.0, reached, asked);

        // Reads and writes share one random map, so no read finds what its own pass has written.
        let mixed =
            format!("--name=m --filename={} --size=4m --rw=randrw --destroy {}", device.path, device.name);
        let (asked, reached) = moved(&device, "read", &mixed, None);
        assert!(reached >= asked, "{reached} of {asked}");

        let job = format!("--name=r --filename={} --size=1m --rw=randread", device.path);
        for (options, passes) in [("--loops=4", 4), ("--io_size=3m", 3), ("--loops=4 --invalidate=0", 1)] {
            assert_within(
                5.0,
                moved(&device, "read", &format!("{job} {options}"), None).1,
                (passes * MIB) as f64,
            );
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn reads_ahead_as_fadvise_hint_says() {
        let device = LoopDevice::random(16, "");
        let job = format!("--name=r --filename={} --size=64k", device.path);
        assert_eq!(
            moved(&device, "read", &format!("{job} --fadvise_hint=random"), None),
            (65_536.0, 65_536.0)
        );
        assert!(moved(&device, "read", &job, None).1 > 65_536.0);
    }

    #[test]
    #[ignore = "needs root"]
    fn a_job_named_after_a_device_tests_that_device() {
        let device = LoopDevice::random(1, "");
        let (asked, reached) =
            moved(&device, "read", &format!("--name={} --size=512k --direct=1", device.path), None);
        assert_eq!([asked, reached], [524_288.0; 2]);
    }
}

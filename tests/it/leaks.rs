//! A marker word is planted wherever a path or a file's name can enter, and looked for in what is meant for strangers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Expect, fixture, scratch, ssdlab};

const MARKER: &str = "zqx";

/// A user's home folder, with the commands run inside it.
struct Home(TempDir);

impl Home {
    fn with(samples: &[(&str, &str)]) -> Self {
        let home = Self(scratch());
        fs::create_dir_all(home.path("zqxfolder")).unwrap();
        samples.iter().for_each(|(from, to)| _ = fs::copy(fixture(from), home.path(to)).unwrap());
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("home/zqxuser").join(name)
    }

    fn run(&self, arguments: &str) -> Command {
        let mut command = ssdlab(arguments);
        command.current_dir(self.path(""));
        command
    }

    /// Runs a command that makes a result, whatever it finds. Returns the summary.
    #[track_caller]
    fn summary_of(&self, command: &str) -> String {
        let _ = fs::remove_dir_all(self.path("result"));
        let made = self.run(&format!("{command} --out result")).output().unwrap();
        assert!(self.path("result").exists(), "{command}: {made:?}");
        self.summary(command)
    }

    #[track_caller]
    fn summary(&self, command: &str) -> String {
        let summary = self.run("export result --format summary --out -").succeeds();
        assert_clean(&summary, command);
        summary
    }

    /// The same, and then every format with `--anonymise`.
    #[track_caller]
    fn publish(&self, command: &str) -> String {
        let summary = self.summary_of(command);
        for format in ["result", "csv", "md", "svg", "fio-json"] {
            // Not every result has a chart or a workload.
            self.run(&format!("export result --anonymise --format {format} --out public/{format}"))
                .output()
                .unwrap();
        }
        assert!(self.path("public/result").exists() && self.path("public/md").exists());
        search(&self.path("public"), command);
        fs::remove_dir_all(self.path("public")).unwrap();
        summary
    }
}

#[track_caller]
fn assert_clean(text: &str, place: &str) {
    if let Some(at) = text.to_ascii_lowercase().find(MARKER) {
        let around = &text.as_bytes()[at.saturating_sub(100)..text.len().min(at + 60)];
        panic!("{place}: {}", String::from_utf8_lossy(around));
    }
}

#[track_caller]
fn search(folder: &Path, command: &str) {
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        assert_clean(&entry.file_name().to_string_lossy(), command);
        match entry.path().is_dir() {
            true => search(&entry.path(), command),
            false => assert_clean(
                &fs::read_to_string(entry.path()).unwrap(),
                &format!("{command}, {:?}", entry.file_name()),
            ),
        }
    }
}

#[test]
fn an_import_keeps_no_name_of_its_files() {
    let home =
        Home::with(&[("import/crystal-8.txt", "zqx-one.txt"), ("import/crystal-8.txt", "zqxfolder/zqxtwo")]);
    let log: String =
        (1..40).map(|second| format!("{second}000, {}, 1, 0, 0\n", 9000 - 100 * second)).collect();
    for name in ["zqx_bw.1.log", "zqx_bw.2.log", "zqxfolder/zqx_bw.1.log"] {
        fs::write(home.path(name), &log).unwrap();
    }
    assert!(home.publish("import zqx-one.txt").contains("MB/s"));
    home.publish("import zqx-one.txt zqxfolder/zqxtwo --name Acme");
    assert!(home.publish("import zqx_bw.1.log zqx_bw.2.log zqxfolder/zqx_bw.1.log").contains("Log 2, bw"));
    home.publish("import zqx_bw.1.log zqx_bw.2.log --as write-cache");
}

#[test]
fn an_import_of_an_earlier_release_keeps_none_either() {
    let home = Home::with(&[]);
    let journal = fs::read_to_string(fixture("version-1/imported/journal.jsonl")).unwrap();
    assert!(journal.contains("read from crystal-8.txt."));
    let journal = journal.replace("Invented 500", "crystal-8");
    fs::create_dir(home.path("result")).unwrap();
    fs::write(home.path("result/journal.jsonl"), journal.replace("crystal-8", "zqx results")).unwrap();
    home.summary("the summary");
    assert_clean(&home.run("report result --anonymise --out -").succeeds(), "the page");
}

#[test]
fn a_review_keeps_no_name_of_a_trace_a_profile_a_plan_or_a_source() {
    let home = Home::with(&[
        ("version-1/synthesised.ssdtrace", "zqxtrace"),
        ("version-1/synthesised.ssdtrace", "zqxfolder/zqx.ssdtrace"),
        ("version-1/trace-profile.toml", "zqxprofile.toml"),
    ]);
    fs::write(home.path("zqxdrive.toml"), "version = 1\nbase = 'reference'\ncapacity = '256MiB'\n").unwrap();
    for trace in ["zqxtrace", "zqxfolder/zqx.ssdtrace", "zqxprofile.toml"] {
        let summary =
            home.publish(&format!("review sim:zqxdrive.toml --only storage-bench --set trace={trace}"));
        assert!(summary.contains("Data rate"), "{summary}");
    }
    home.publish("review sim:zqxdrive.toml --only power --set time=1s --set traces=zqxprofile.toml");
    home.publish("review sim:zqxdrive.toml --only directory-copy --set source=zqxfolder");
    let steps = "steps = [{ rw = 'read', bs = '4k', ios = 5 }]";
    fs::write(home.path("zqxsuite.toml"), format!("[[tests]]\nname = 'reads'\n{steps}")).unwrap();
    fs::write(home.path("zqxjob.fio"), "[reads]\nsize=64k\nfilename=zqxdata\n").unwrap();
    for plan in ["zqxsuite.toml", "zqxjob.fio"] {
        home.publish(&format!("review sim:zqxdrive.toml --plan {plan}"));
    }
    fs::write(home.path("zqxtest.toml"), steps).unwrap();
    home.summary_of("review sim:zqxdrive.toml --plan zqxtest.toml");
}

#[test]
fn a_review_a_batch_a_check_and_a_scan_keep_no_path_user_host_or_serial_number() {
    let home = Home::with(&[]);
    for name in ["zqximage", "zqxfolder/zqx photo.jpg"] {
        fs::write(home.path(name), vec![7; 2 << 20]).unwrap();
    }
    fs::write(home.path("plan.toml"), "name = 'reads'\nsteps = [{ rw = 'read', bs = '4k', ios = 5 }]")
        .unwrap();
    home.publish("review zqximage --plan plan.toml --name zqxuser's --note in~zqxuser");
    home.publish("review zqximage zqxfolder --size 1MiB --plan plan.toml");
    home.publish("review raid0:zqximage+zqxfolder --size 1MiB --plan plan.toml");
    home.publish("fio --name=a --size=64k --filename=zqximage");
    home.publish("check zqximage");
    home.publish("scan zqxfolder");

    // What only a real drive, or a failing one, would have recorded.
    let path = home.path("result/journal.jsonl");
    let mut lines: Vec<serde_json::Value> =
        fs::read_to_string(&path).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    let header = &mut lines[1]["header"];
    header["label"] = "Acme X1 (ZQX0SERIAL) in zqxhost".into();
    header["system"]["host"] = "zqxhost".into();
    header["target"]["members"][0]["identity"]["serial"] = "ZQX0SERIAL".into();
    for files in lines.iter_mut().filter_map(|line| {
        line.pointer_mut("/measurement_ended/activity/files").filter(|files| files.is_object())
    }) {
        files["damaged"] = 1.into();
        files["damaged_files"] =
            serde_json::json!([{ "name": "zqx taxes", "first_offset": 0, "bytes": 4096 }]);
    }
    fs::write(&path, lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    let summary = home.summary("a scan with damage");
    assert!(summary.contains("Acme X1") && summary.contains("cannot be read"), "{summary}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root"]
fn a_check_that_could_not_write_does_not_name_the_folder() {
    let (home, locked) = (Home::with(&[]), crate::support::loop_device::Mount::new("-t tmpfs -o ro none"));
    std::os::unix::fs::symlink(locked.path(), home.path("zqxstick")).unwrap();
    assert!(home.publish("check zqxstick").contains("read-only"));
}

#[test]
fn a_path_as_a_jobs_name_or_in_a_pastes_comment_is_hidden() {
    let home = Home::with(&[]);
    let name = format!("--name={}", home.path("zqxfolder/zqxfile").display());
    home.run("fio --rw=write --bs=64k --direct=1 --size=1m --out job").arg(name).succeeds();
    let paste = fs::read_to_string(fixture("import/crystal-8.txt")).unwrap();
    let kept: String =
        paste.lines().filter(|line| !line.contains("Comment")).map(|line| format!("{line}\n")).collect();
    fs::write(home.path("post.txt"), kept + "Comment: C:\\Users\\zqxuser\\bench ZQX2NF0W123456\n").unwrap();
    home.run("import post.txt --out paste").succeeds();
    for result in ["job", "paste"] {
        let table = home.run(&format!("export {result} --format csv --anonymise --out -")).succeeds();
        assert!(!table.to_lowercase().contains(MARKER), "{table}");
    }
}

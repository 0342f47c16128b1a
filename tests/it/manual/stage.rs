//! Runs a page's commands, in order, in one empty folder.
//!
//! Every target becomes a small, slow simulated drive, on which hours pass in a moment. An input that no earlier
//! command made gets a sample of its kind. A review that would still take long is a dry run. Whatever would look at
//! this machine's drives, or names a place outside the folder, is not run.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use tempfile::TempDir;

use super::pages::Line;
use crate::support::{Expect, fixture, number, scratch, ssdlab};

const DRIVE: &str =
    "sim:reference,capacity=1GiB,read_iops=400,write_iops=400,link_read=20MB/s,link_write=20MB/s";
const LONGEST_SIMULATED_SECONDS: f64 = 5000.0;

/// The tests that replay a built-in trace, with the parameter that names it. Millions of requests take long however
/// slow the drive is.
const REPLAYS: [(&str, &str); 4] =
    [("storage-bench", "trace"), ("fill-states", "trace"), ("degrade-recover", "trace"), ("power", "traces")];
const SHORT_TRACE: &str = "short.ssdtrace";

pub struct Stage(TempDir);

fn values<'a>(matches: &'a ArgMatches, id: &str) -> Vec<&'a str> {
    let raw = matches.try_get_raw(id).ok().flatten();
    raw.into_iter().flatten().map(|value| value.to_str().unwrap()).collect()
}

/// One name for a word that stands for several.
fn concrete(word: &str) -> String {
    word.replace('*', "any").replace("...", "-more")
}

fn leaves_the_folder(word: &str) -> bool {
    let is_drive_letter = word.as_bytes().get(1) == Some(&b':') && word.starts_with(char::is_alphabetic);
    is_drive_letter
        || word.split(['=', ':', ',']).any(|part| part.starts_with(['/', '~', '$']) || part.contains("../"))
}

impl Stage {
    pub fn new() -> Self {
        Self(scratch())
    }

    /// Whether it was run, and not only a dry run. It must succeed.
    pub fn perform(&self, page: &str, line: &Line, matches: &ArgMatches) -> bool {
        let (mut name, mut matches) = matches.subcommand().unwrap();
        if let Some(inner) = matches.subcommand() {
            (name, matches) = inner;
        }
        let targets = values(matches, if name == "scan" { "path" } else { "target" });
        let meter = values(matches, "meter").pop();
        let stand_in = |word: &String| match word.as_str() {
            word if targets.contains(&word) && word.starts_with("raid0:") => {
                format!("raid0:{}", vec![DRIVE; word.split('+').count()].join("+"))
            }
            word if targets.contains(&word) => DRIVE.to_owned(),
            word if Some(word) == meter => "log".to_owned(),
            word => concrete(word),
        };
        let mut words: Vec<String> = line.words[1..].iter().map(stand_in).collect();
        // A flag joined to its value would keep that value.
        let is_joined = |word: &String| word.starts_with("--meter=");
        if ["drives", "record"].contains(&name)
            || words.iter().any(|word| leaves_the_folder(word) || is_joined(word))
        {
            return false;
        }
        self.provide_inputs(name, matches);
        let command = |words: &[String]| {
            let mut command = ssdlab("");
            command.args(words).current_dir(&self.0).env("EXAMPLE_OF", page);
            command
        };
        for written in targets.iter().filter(|target| is_simulated(target)) {
            command(&["review", written, "--dry-run"].map(str::to_owned)).succeeds();
        }
        if name == "demo" && values(matches, "only").is_empty() {
            words.push("--only=flush".to_owned());
        }
        if name == "review" && !matches.get_flag("dry_run") {
            let json = (!matches.get_flag("json")).then_some("--json");
            let forecast = command(&words).arg("--dry-run").args(json).json();
            if number(&forecast["estimated_seconds"]) > LONGEST_SIMULATED_SECONDS {
                values(matches, "out").into_iter().for_each(|out| self.provide_result(out));
                return false;
            }
            let is_set =
                |key: &str| values(matches, "set").iter().any(|setting| setting.contains(&format!("{key}=")));
            for (test, key) in
                REPLAYS.iter().filter(|(test, key)| forecast["tests"][test].is_object() && !is_set(key))
            {
                self.provide(SHORT_TRACE, &fs::read(fixture("version-1/synthesised.ssdtrace")).unwrap());
                words.push(format!("--set={test}.{key}={SHORT_TRACE}"));
            }
        }
        if name == "check" {
            // Our slow drive is not what any box says.
            let output = command(&words).output().unwrap();
            assert!(String::from_utf8_lossy(&output.stdout).contains("connection"), "{words:?}: {output:?}");
            return true;
        }
        let printed = command(&words).succeeds();
        if let Some(file) = line.output.as_deref().filter(|file| !leaves_the_folder(file)) {
            fs::write(self.0.path().join(file), printed).unwrap();
        }
        true
    }

    fn provide_inputs(&self, command: &str, matches: &ArgMatches) {
        let each = |id| values(matches, id).into_iter();
        let is_file = |name: &&str| name.contains('.');
        let copy =
            |sample: &'static str| move |name: &str| self.provide(name, &fs::read(fixture(sample)).unwrap());

        each("result").chain(each("results")).chain(each("paths")).for_each(|name| self.provide_result(name));
        each("smartctl").for_each(copy("import/smartctl-nvme.txt"));
        each("specs").for_each(copy("version-1/specs.toml"));
        each("prices").for_each(|name| self.provide(name, b"Drive,Capacity,Price\nAcme X1,1TB,$99\n"));
        let watts: String = (0..6000).map(|second| format!("{second},2\n")).collect();
        each("log").for_each(|name| self.provide(name, format!("Time (s),Power (W)\n{watts}").as_bytes()));
        let profiles = each("target").flat_map(|target| target.split([':', ',', '+']));
        profiles.filter(|part| part.ends_with(".toml")).for_each(copy("version-1/drive.toml"));
        for plan in each("plan").chain(each("name").filter(|_| command == "plans")).filter(is_file) {
            copy(match Path::new(plan).extension().and_then(|extension| extension.to_str()) {
                Some("toml") => "review/short.toml",
                Some("icf") => "import/job.icf",
                _ => "import/job.fio",
            })(plan);
        }
        let set_traces = each("set").filter_map(|setting| Some(setting.split_once("trace=")?.1));
        for file in each("files").chain(each("profile")).chain(set_traces).filter(is_file) {
            copy(match command {
                "import" => "import/crystal-8.txt",
                _ if file.ends_with(".toml") => "version-1/trace-profile.toml",
                _ => "version-1/synthesised.ssdtrace",
            })(file);
        }
    }

    fn place(&self, name: &str) -> PathBuf {
        self.0.path().join(concrete(name))
    }

    fn provide(&self, name: &str, content: &[u8]) {
        let path = self.place(name);
        if !path.exists() && !leaves_the_folder(name) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
    }

    fn provide_result(&self, name: &str) {
        if !self.place(name).exists() {
            let journal = fs::read(fixture("version-1/simulated/journal.jsonl")).unwrap();
            self.provide(&format!("{}/journal.jsonl", concrete(name)), &journal);
        }
    }
}

fn is_simulated(target: &str) -> bool {
    target.trim_start_matches("raid0:").split('+').all(|member| member.starts_with("sim:"))
}

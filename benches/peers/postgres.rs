//! The plan `postgres` beside PostgreSQL's own `pg_test_fsync` and `pgbench`, on steady drives behind FUSE whose flushes
//! cost more and more. It needs root, the user `postgres`, and PostgreSQL's programs on the path.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use tempfile::TempDir;

use crate::support::{LoopDevice, command, measure, median, ssdlab};

const FLUSH_MICROSECONDS: [u32; 3] = [200, 1000, 5000];
const METHODS: [&str; 4] = ["open_datasync", "fdatasync", "fsync", "open_sync"];
const ROUNDS: usize = 5;

/// An ext4 filesystem on such a drive.
struct Steady {
    server: Child,
    device: Option<LoopDevice>,
    folder: TempDir,
}

impl Steady {
    fn new(flush_us: u32) -> Self {
        let folder = TempDir::new_in("/var/tmp").unwrap();
        let run = |line: &str| measure(Command::new("sh").args(["-c", line]).current_dir(&folder));
        run(
            "chmod 755 . && truncate -s 1G image && mkfs.ext4 -q -E lazy_itable_init=0 image && touch drive && mkdir mount",
        );
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/lib/slow_drive.py");
        let mut server = Command::new("python3");
        server.arg(script).args(["image", "drive", "100", "500", &flush_us.to_string()]).current_dir(&folder);
        let server = server.spawn().unwrap();
        run("until [ -s drive ]; do sleep 0.1; done");
        let device = LoopDevice::attached(&folder.path().join("drive"), "--direct-io=on").unwrap();
        run(&format!("mount {} mount && chown postgres mount", device.path));
        Self { server, device: Some(device), folder }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("mount")
    }
}

impl Drop for Steady {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg(self.path()).status();
        self.device = None;
        let _ = Command::new("umount").arg("--lazy").arg(self.folder.path().join("drive")).status();
        let _ = self.server.wait();
    }
}

/// The number that follows the first line to begin with this word.
fn after(text: &str, word: &str) -> f64 {
    let line = text.lines().find(|line| line.split_whitespace().next() == Some(word)).unwrap();
    line.split_whitespace().find_map(|word| word.parse().ok()).unwrap()
}

/// Transactions a second of one client. The server listens only on a socket in the folder.
fn pgbench(folder: &Path) -> f64 {
    let script = "initdb -N data >/dev/null && pg_ctl -s -D data -l log -o \"-c listen_addresses= -k $PWD\" start && \
                  pgbench -h $PWD -q -i postgres && pgbench -h $PWD -N -T 5 postgres; pg_ctl -s -D data stop";
    let path = format!("PATH={}", std::env::var("PATH").unwrap());
    let mut shell = command("runuser", "-u postgres -- env");
    after(&measure(shell.args([&path, "sh", "-c", script]).current_dir(folder)).stdout, "tps")
}

pub fn run() {
    if command("pg_test_fsync", "--version").output().is_err() || !rustix::process::geteuid().is_root() {
        return println!("Skipped, as it needs root and pg_test_fsync.");
    }
    println!("Each method is given as our rate over that of pg_test_fsync.\n");
    println!(
        "| flush | {} | our commits a second | pgbench's |\n|---|---|---|---|---|---|---|",
        METHODS.join(" | ")
    );
    for flush_us in FLUSH_MICROSECONDS {
        let drive = Steady::new(flush_us);
        let round = |_| {
            let theirs =
                measure(command("pg_test_fsync", "--secs-per-test 1").current_dir(drive.path())).stdout;
            let mut review =
                ssdlab("review mount --plan postgres --set clients=1 --set time=1s --yes --json");
            let ours = measure(review.current_dir(&drive.folder)).json();
            METHODS.map(|method| {
                let own =
                    ours["tests"]["postgres"]["metrics"][format!("{method}_1_commits_per_second")].as_f64();
                [own.unwrap(), own.unwrap() / after(&theirs, method)]
            })
        };
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        let of = |method: usize, part: usize| {
            median(&rounds.iter().map(|round| round[method][part]).collect::<Vec<_>>())
        };
        let ratios = [0, 1, 2, 3].map(|method| format!("{:.2}", of(method, 1)));
        println!(
            "| {flush_us} µs | {} | {:.0} | {:.0} |",
            ratios.join(" | "),
            of(1, 0),
            pgbench(&drive.path())
        );
    }
}

//! What it costs a review to be watched: the same review with and without a page that asks every second.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use wait4::Wait4;

use crate::support::{measure, scratch, spread, ssdlab};

const PAIRS: usize = 15;
const PLAN: &str = "name = 'reads'\nsteps = [{ rw = 'randread', bs = '4k', qd = 32, time = '3s' }]";

pub fn run() {
    println!("| IOPS watched, over unwatched | ratio | the watcher's CPU, % of a core |\n|---|---|---|");
    for (case, target) in
        [("`null:`, which only the processor limits", "null:"), ("a folder", ". --size 256MiB")]
    {
        let pair = |index: usize| {
            let mut runs = [index.is_multiple_of(2), !index.is_multiple_of(2)]
                .map(|is_watched| review(target, is_watched));
            runs.rotate_left(index % 2);
            (runs[0].0 / runs[1].0, runs[0].1)
        };
        let (ratios, cpu): (Vec<f64>, Vec<f64>) = (0..PAIRS).map(pair).unzip();
        println!("| {case} | {} | {} |", spread(&ratios), spread(&cpu));
    }
}

/// Its IOPS, and the watcher's share of a core.
fn review(target: &str, is_watched: bool) -> (f64, f64) {
    let (folder, is_over) = (scratch(), AtomicBool::new(false));
    fs::write(folder.path().join("plan.toml"), PLAN).unwrap();
    thread::scope(|scope| {
        let watcher = is_watched.then(|| scope.spawn(|| watch(&folder.path().join("result"), &is_over)));
        let run = measure(
            ssdlab(&format!("review {target} --plan plan.toml --out result --json")).current_dir(&folder),
        );
        is_over.store(true, Ordering::Relaxed);
        let cpu_seconds = watcher.map_or(0.0, |watcher| watcher.join().unwrap());
        let iops = run.json()["tests"]["reads"]["metrics"]["read_iops"].as_f64().unwrap();
        (iops, 100.0 * cpu_seconds / run.wall_seconds)
    })
}

/// Returns the server's CPU seconds.
fn watch(result: &Path, is_over: &AtomicBool) -> f64 {
    while !fs::read_to_string(result.join("journal.jsonl"))
        .is_ok_and(|journal| journal.contains("test_began"))
    {
        thread::sleep(Duration::from_millis(20));
    }
    let mut server =
        ssdlab("watch").arg(result).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let first = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = first.trim_start_matches("http://").trim_end_matches('/');
    while !is_over.load(Ordering::Relaxed) {
        let mut stream = TcpStream::connect(address).unwrap();
        write!(stream, "GET /live HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
        assert!(stream.read_to_end(&mut Vec::new()).unwrap() > 0);
        thread::sleep(Duration::from_secs(1));
    }
    server.kill().unwrap();
    let usage = server.wait4().unwrap().rusage;
    (usage.utime + usage.stime).as_secs_f64()
}

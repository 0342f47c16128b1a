//! `ssdlab watch`, on reviews of the null target in real time.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{journal, wait_until};
use crate::support::{Background, Expect, fixture, scratch, ssdlab};

const NAME: &str = "<img src=x onerror=alert(1)>";

/// The server, and its address and port.
fn watch(result: &Path) -> (Background, String) {
    let mut server =
        Background(ssdlab("watch").arg(result).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let first = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = first.strip_prefix("http://").unwrap().trim_end_matches('/').to_owned();
    assert!(address.starts_with("127.0.0.1:"), "{first}");
    (server, address)
}

fn ask(address: &str, request: &str, host: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "{request} HTTP/1.1\r\n{host}Connection: close\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).map(|_| answer).unwrap()
}

fn get(address: &str, path: &str) -> String {
    ask(address, &format!("GET {path}"), &format!("Host: {address}\r\n"))
}

/// Its second test runs for as long as `seconds`.
fn start_review(folder: &Path, seconds: u32) -> Background {
    let test = |name: &str, time: &str| {
        format!(
            "[[tests]]\nname = '{name}'\nsteps = [{{ label = 'Paced reads', rw = 'randread', bs = '4k', rate = 100, time = '{time}' }}]\n"
        )
    };
    fs::write(folder.join("plan.toml"), test("first", "50ms") + &test("second", &format!("{seconds}s")))
        .unwrap();
    let mut review = ssdlab("review null: --plan plan.toml --out result --name");
    let review = Background(
        review.arg(NAME).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
    );
    wait_until(|| journal(&folder.join("result")).contains("\"test\":1"));
    review
}

#[test]
fn it_follows_a_review_through_a_kill_and_a_resume() {
    let folder = scratch();
    let (review, result) = (start_review(folder.path(), 5), folder.path().join("result"));
    let (_server, address) = watch(&result);
    let shows = |phrases: &[&str]| {
        wait_until(|| {
            let page = get(&address, "/live");
            assert!(!page.contains("<img"));
            phrases.iter().all(|phrase| page.contains(phrase))
        });
    };
    let running = ["Review running", "Test 2 of 2", "Paced reads: <b>", "IOPS</b>", " s left", "<svg"];
    shows(&running);
    drop(review);
    // As a kill in the middle of a write leaves it.
    fs::OpenOptions::new()
        .append(true)
        .open(result.join("journal.jsonl"))
        .unwrap()
        .write_all(b"{\"sample\":{\"en")
        .unwrap();
    shows(&["Review stopped", "ssdlab resume"]);
    assert!(get(&address, "/report").contains("Incomplete"));
    std::thread::scope(|scope| {
        scope.spawn(|| ssdlab("resume").arg(&result).succeeds());
        shows(&running);
    });
    shows(&["data-state=\"complete\""]);
    assert!(get(&address, "/").contains("Both tests finished"));
}

#[test]
fn it_only_reads_and_serves_only_its_own_pages_to_its_own_host() {
    let folder = scratch();
    fs::copy(fixture("version-1/simulated/journal.jsonl"), folder.path().join("journal.jsonl")).unwrap();
    fs::write(folder.path().join("secret.txt"), "secret").unwrap();
    let before = journal(folder.path());
    let (_server, address) = watch(folder.path());
    let status = |answer: String| answer[9..12].to_owned();
    assert!(get(&address, "/").contains("Größe 1"));
    for path in ["/secret.txt", "/journal.jsonl", "/../secret.txt", "/report/../secret.txt", "//secret.txt"] {
        assert_eq!(status(get(&address, path)), "404", "{path}");
    }
    let hosts = [
        ("localhost:9000", "200"),
        ("[::1]", "200"),
        ("example.invalid", "403"),
        ("127.0.0.1.example.invalid", "403"),
        ("a@localhost", "403"),
    ];
    for (host, expected) in hosts {
        assert_eq!(status(ask(&address, "GET /", &format!("Host: {host}\r\n"))), expected, "{host}");
    }
    assert_eq!(status(ask(&address, "GET /", "")), "403");
    assert_eq!(status(ask(&address, "POST /", "Host: localhost\r\n")), "405");
    assert_eq!((journal(folder.path()), fs::read_dir(&folder).unwrap().count()), (before, 2));
    ssdlab(&format!("watch --listen {address}"))
        .arg(folder.path())
        .fails(2, &["cannot listen on", "a free port"]);
    ssdlab("watch").arg(folder.path().join("nowhere")).fails(2, &["no result at"]);
}

#[test]
#[ignore = "needs chromium, and the tools that .ci/browser installs"]
fn its_page_keeps_itself_up_to_date() {
    let folder = scratch();
    let (review, result) = (start_review(folder.path(), 900), folder.path().join("result"));
    let (_server, address) = watch(&result);
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser/watch.test.js");
    let mut browser = Background(
        Command::new("node")
            .arg(script)
            .arg(format!("http://{address}/"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut said = BufReader::new(browser.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let before: Vec<String> = said.by_ref().take_while(|line| !line.contains("seen enough")).collect();
    // Ends the review, with no wait for the rest of its time.
    drop(review);
    let ending = b"\n{\"test_ended\":{\"status\":{\"skipped\":{\"reason\":\"unknown\",\"private\":\"enough\"}},\"health\":[]}}\n";
    fs::OpenOptions::new()
        .append(true)
        .open(result.join("journal.jsonl"))
        .unwrap()
        .write_all(ending)
        .unwrap();
    let said: Vec<String> = before.into_iter().chain(said).collect();
    assert!(browser.0.wait().unwrap().success(), "{}", said.join("\n"));
}

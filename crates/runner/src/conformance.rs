//! One suite of promises that every back end keeps.

use std::any::Any;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use ssdlab_device::io::*;
use ssdlab_device::{Consent, Opened, claim, open_read_only};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::units::{Bytes, Nanos};
use tempfile::TempDir;

const BLOCK: usize = 4096;
const CAPACITY: u64 = 1 << 20;
const DEPTH: u32 = 64;

/// Set by the guest's test, for the engines that need NVMe: a drive of 1 MiB and two of half that, which are overwritten.
const DRIVES: &str = "SSDLAB_CONFORMANCE_DRIVES";

struct Subject {
    name: String,
    queue: Box<dyn Queue>,
    _store: Option<Store>,
}

impl Subject {
    fn new(name: String, backend: &dyn Backend, pinned: bool) -> Self {
        let spec = QueueSpec {
            depth: DEPTH,
            memory: CAPACITY as usize,
            largest: CAPACITY,
            pinned,
            ..QueueSpec::default()
        };
        Self { name, queue: backend.open_queue(spec).unwrap(), _store: None }
    }

    /// The outcomes in the order of the requests, whose tags are their positions.
    fn finish(&mut self, requests: &[(Op, u64, u64)]) -> Vec<Result<u64, i32>> {
        let request = |(tag, &(op, offset, length)): (usize, _)| Request {
            // Some of the writes, so that both kinds share a full queue.
            durable: op == Op::Write && tag / 4 % 2 == 1,
            tag: tag as u32,
            buffer: tag * BLOCK,
            ..Request::new(op, offset, length)
        };
        let mut batch: Vec<Request> = requests.iter().enumerate().map(request).collect();
        let mut completions = Vec::new();
        let give_up = self.queue.now() + Nanos::secs(60);
        while completions.len() < requests.len() {
            assert!(self.queue.now() < give_up, "{}: a request never completed", self.name);
            self.queue.exchange(&std::mem::take(&mut batch), give_up, &mut completions).unwrap();
        }
        completions.sort_by_key(|completion| completion.tag);
        assert!(
            completions.iter().map(|completion| completion.tag).eq(0..requests.len() as u32),
            "{}",
            self.name
        );
        completions.into_iter().map(|completion| completion.outcome).collect()
    }
}

/// A back end over [`CAPACITY`] bytes of 0xaa, with what must live as long as it does.
struct Store {
    name: String,
    backend: Arc<dyn Backend>,
    is_striped: bool,
    _keep: Box<dyn Any>,
}

fn file(folder: &Path, index: u8, length: u64, writable: bool) -> Member {
    let path = folder.join(index.to_string());
    fs::write(&path, vec![0xaa; length as usize]).unwrap();
    Member {
        file: Arc::new(File::options().read(true).write(writable).open(path).unwrap()),
        is_block_device: false,
    }
}

/// `named` is a path, `=`, and the ID that gives the drive up.
fn drive(named: &str, length: u64, writable: bool) -> Opened {
    let (path, id) = named.split_once('=').unwrap();
    let claimed = claim(path.as_ref(), &Consent { ids: &[id.to_owned()], ..Consent::default() }).unwrap();
    assert_eq!(claimed.device.capacity().0, length);
    (&*claimed.file).write_all(&vec![0xaa; length as usize]).unwrap();
    claimed.file.sync_all().unwrap();
    if writable { claimed } else { open_read_only(path.as_ref()).unwrap() }
}

/// Each engine that this system allows, alone and under a stripe, one at a time.
fn stores(writable: bool) -> impl Iterator<Item = Store> {
    let drives = std::env::var(DRIVES).ok();
    let engines = if drives.is_some() { &[Engine::Polled, Engine::Passthrough] } else { ENGINES };
    engines.iter().flat_map(|engine| [(*engine, 1), (*engine, 2)]).filter_map(move |(engine, count)| {
        let length = CAPACITY / u64::from(count);
        let (members, keep): (Vec<Member>, Box<dyn Any>) = match &drives {
            Some(drives) => {
                let named = drives.split(' ').skip(usize::from(count) - 1).take(count.into());
                let opened: Vec<Opened> = named.map(|named| drive(named, length, writable)).collect();
                (opened.iter().map(Opened::member).collect(), Box::new(opened))
            }
            None => {
                let folder = TempDir::new().unwrap();
                (
                    (0..count).map(|index| file(folder.path(), index, length, writable)).collect(),
                    Box::new(folder),
                )
            }
        };
        let mut backend: Arc<dyn Backend> = match FileBackend::open(members, Some(engine)) {
            // Containers block Linux's engines.
            Err(_) if matches!(engine, Engine::IoUring | Engine::Aio) => return None,
            other => Arc::new(other.unwrap()),
        };
        if count > 1 {
            backend = Arc::new(StripeBackend::new(
                backend,
                Layout::Striped { members: count, stripe: Bytes::kib(8) },
            ));
        }
        Some(Store {
            name: format!("{} × {count}", engine.name()),
            backend,
            is_striped: count > 1,
            _keep: keep,
        })
    })
}

fn real(writable: bool) -> impl Iterator<Item = Subject> {
    stores(writable).map(|store| {
        let subject = Subject::new(store.name.clone(), &*store.backend, !store.is_striped);
        Subject { _store: Some(store), ..subject }
    })
}

fn all() -> impl Iterator<Item = Subject> {
    let simulation = ssdlab_sim::open(&["reference,capacity=256MiB"], 1).unwrap();
    real(true).chain([
        Subject::new("null".to_owned(), &NullBackend::default(), true),
        Subject::new("simulator".to_owned(), &*simulation.backend, true),
    ])
}

#[test]
fn a_full_queue_of_every_kind_completes_once_with_its_length() {
    let kinds = [(Op::Read, 4096), (Op::Write, 4096), (Op::Flush, 0), (Op::Trim, 4096)];
    // Whether Windows can trim depends on the drive.
    let kinds = &kinds[..if cfg!(windows) { 3 } else { 4 }];
    let requests: Vec<_> = (0..u64::from(DEPTH))
        .zip(kinds.iter().cycle())
        .map(|(block, (op, length))| (*op, block * length, *length))
        .collect();
    for mut subject in all() {
        for _ in 0..3 {
            let lengths: Vec<_> = requests.iter().map(|(_, _, length)| Ok(*length)).collect();
            assert_eq!(subject.finish(&requests), lengths, "{}", subject.name);
        }
    }
}

#[test]
fn an_idle_queue_waits_for_its_deadline_and_not_for_a_past_one() {
    for mut subject in all() {
        let mut completions = Vec::new();
        subject.queue.exchange(&[], Nanos::ZERO, &mut completions).unwrap();
        let deadline = subject.queue.now() + Nanos::millis(20);
        let mut calls = 0;
        while subject.queue.now() < deadline {
            subject.queue.exchange(&[], deadline, &mut completions).unwrap();
            calls += 1;
        }
        subject.queue.exchange(&[], deadline, &mut completions).unwrap();
        assert!(calls < 10 && completions.is_empty(), "{} spun", subject.name);
    }
}

#[test]
fn what_is_written_is_read_back_and_nothing_else_changes() {
    for mut subject in real(true) {
        let mut written = vec![0; 9 * BLOCK];
        Pattern::new(3).fill(&mut written, Data::Random);
        subject.queue.buffer(0, written.len()).unwrap().copy_from_slice(&written);
        assert_eq!(subject.finish(&[(Op::Write, 3 * 4096, 9 * 4096)]), [Ok(9 * 4096)]);
        assert_eq!(subject.finish(&[(Op::Read, 0, CAPACITY)]), [Ok(CAPACITY)]);
        let mut expected = vec![0xaa; CAPACITY as usize];
        expected[3 * BLOCK..12 * BLOCK].copy_from_slice(&written);
        assert!(subject.queue.buffer(0, expected.len()).unwrap() == expected, "{}", subject.name);
    }
}

#[test]
#[cfg(unix)]
fn a_trimmed_range_of_a_file_reads_as_zeros() {
    for mut subject in real(true) {
        subject.finish(&[(Op::Trim, 4096, 5 * 4096)]);
        subject.finish(&[(Op::Read, 0, 7 * 4096)]);
        let firsts: Vec<u8> =
            subject.queue.buffer(0, 7 * BLOCK).unwrap().iter().step_by(BLOCK).copied().collect();
        assert_eq!(firsts, [0xaa, 0, 0, 0, 0, 0, 0xaa], "{}", subject.name);
    }
}

#[test]
fn a_trim_completes_beside_reads_whether_or_not_it_is_possible() {
    for mut subject in real(true) {
        let outcomes = subject.finish(&[(Op::Read, 0, 4096), (Op::Trim, 4096, 4096), (Op::Read, 8192, 4096)]);
        let is_unsupported = |code| std::io::Error::from_raw_os_error(code).kind() == ErrorKind::Unsupported;
        assert!(outcomes.iter().all(|outcome| outcome.map_or_else(is_unsupported, |bytes| bytes == 4096)));
        assert!(outcomes[0].is_ok() && outcomes[2].is_ok(), "{}: {outcomes:?}", subject.name);
    }
}

#[test]
fn two_queues_on_one_file_get_only_their_own_completions() {
    for Store { name, backend, _keep, .. } in stores(true) {
        std::thread::scope(|scope| {
            for length in [4096, 8192] {
                let (name, backend) = (&name, &*backend);
                scope.spawn(move || {
                    let mut subject = Subject::new(name.clone(), backend, false);
                    for _ in 0..50 {
                        assert_eq!(
                            subject.finish(&[(Op::Read, 0, length)]),
                            [Ok(length)],
                            "{}",
                            subject.name
                        );
                    }
                });
            }
        });
    }
}

#[test]
fn a_read_across_the_end_completes_short() {
    for mut subject in real(true) {
        assert_eq!(subject.finish(&[(Op::Read, CAPACITY - 4096, 16384)]), [Ok(4096)], "{}", subject.name);
        // Past 4 GiB, so that an offset cut to 32 bits would find data.
        assert_eq!(subject.finish(&[(Op::Read, 1 << 33, 4096)]), [Ok(0)], "{}", subject.name);
    }
}

#[test]
fn a_failed_request_gives_its_error_and_spares_its_neighbours() {
    for mut subject in real(false) {
        let outcomes =
            subject.finish(&[(Op::Read, 0, 4096), (Op::Write, 4096, 4096), (Op::Read, 8192, 4096)]);
        assert!(matches!(outcomes[..], [Ok(4096), Err(1..), Ok(4096)]), "{}: {outcomes:?}", subject.name);
    }
}

/// A drive itself would round it down, and write to the wrong place.
#[test]
fn a_misaligned_write_changes_no_other_bytes() {
    for mut subject in real(true) {
        subject.queue.buffer(0, BLOCK).unwrap().fill(1);
        let is_written = subject.finish(&[(Op::Write, 100, 4096)]) == [Ok(4096)];
        subject.finish(&[(Op::Read, 0, 8192)]);
        let changed = subject.queue.buffer(0, 8192).unwrap().iter().position(|byte| *byte != 0xaa);
        assert_eq!(changed, is_written.then_some(100), "{}", subject.name);
    }
}

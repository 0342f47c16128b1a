//! One suite of promises that every back end keeps.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use ssdlab_device::io::*;
use ssdlab_model::request::{Data, Op};
use ssdlab_model::units::{Bytes, Nanos};
use tempfile::TempDir;

const BLOCK: usize = 4096;
const CAPACITY: u64 = 1 << 20;
const DEPTH: u32 = 64;

struct Subject {
    name: String,
    queue: Box<dyn Queue>,
    stores_data: bool,
    _folder: Option<TempDir>,
}

impl Subject {
    fn new(name: String, backend: &dyn Backend, folder: Option<TempDir>, pinned: bool) -> Self {
        let spec =
            QueueSpec { depth: DEPTH, memory: CAPACITY as usize, largest: CAPACITY, ..QueueSpec::default() };
        let mut queue = backend.open_queue(spec).unwrap();
        if pinned {
            queue.pin_memory();
        }
        Self { name, queue, stores_data: folder.is_some(), _folder: folder }
    }

    /// The outcomes in the order of the requests, whose tags are their positions.
    fn finish(&mut self, requests: &[(Op, u64, u64)]) -> Vec<Result<u64, i32>> {
        let request = |(tag, &(op, offset, length)): (usize, _)| Request {
            op,
            data: Data::Random,
            member: 0,
            tag: tag as u32,
            offset,
            length,
            buffer: tag * BLOCK,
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

fn member(path: &Path, length: u64, writable: bool) -> Member {
    fs::write(path, vec![0xaa; length as usize]).unwrap();
    Member {
        file: Arc::new(File::options().read(true).write(writable).open(path).unwrap()),
        is_block_device: false,
    }
}

/// Each engine that this system allows, alone and under a stripe.
fn on_files(writable: bool) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for (engine, members) in ENGINES.iter().flat_map(|engine| [(*engine, 1), (*engine, 2)]) {
        let folder = TempDir::new().unwrap();
        let length = CAPACITY / u64::from(members);
        let files =
            (0..members).map(|index| member(&folder.path().join(index.to_string()), length, writable));
        let backend = match FileBackend::open(files.collect(), Some(engine)) {
            // Containers block Linux's engines.
            Err(_) if matches!(engine, Engine::IoUring | Engine::Aio) => continue,
            other => other.unwrap(),
        };
        let mut backend: Arc<dyn Backend> = Arc::new(backend);
        if members > 1 {
            backend = Arc::new(StripeBackend::new(backend, Layout { members, stripe: Bytes::kib(8) }));
        }
        subjects.push(Subject::new(
            format!("{} × {members}", engine.name()),
            &*backend,
            Some(folder),
            members == 1,
        ));
    }
    assert!(subjects.len() >= 2);
    subjects
}

fn all() -> Vec<Subject> {
    let mut subjects = on_files(true);
    subjects.push(Subject::new("null".to_owned(), &NullBackend::default(), None, true));
    let simulation = ssdlab_sim::open(&["reference,capacity=256MiB"], 1).unwrap();
    subjects.push(Subject::new("simulator".to_owned(), &*simulation.backend, None, true));
    subjects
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
    for mut subject in all().into_iter().filter(|subject| subject.stores_data) {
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
    for mut subject in on_files(true) {
        subject.finish(&[(Op::Trim, 4096, 5 * 4096)]);
        subject.finish(&[(Op::Read, 0, 7 * 4096)]);
        let firsts: Vec<u8> =
            subject.queue.buffer(0, 7 * BLOCK).unwrap().iter().step_by(BLOCK).copied().collect();
        assert_eq!(firsts, [0xaa, 0, 0, 0, 0, 0, 0xaa], "{}", subject.name);
    }
}

#[test]
fn a_trim_completes_beside_reads_whether_or_not_it_is_possible() {
    for mut subject in on_files(true) {
        let outcomes = subject.finish(&[(Op::Read, 0, 4096), (Op::Trim, 4096, 4096), (Op::Read, 8192, 4096)]);
        let is_unsupported = |code| std::io::Error::from_raw_os_error(code).kind() == ErrorKind::Unsupported;
        assert!(outcomes.iter().all(|outcome| outcome.map_or_else(is_unsupported, |bytes| bytes == 4096)));
        assert!(outcomes[0].is_ok() && outcomes[2].is_ok(), "{}: {outcomes:?}", subject.name);
    }
}

#[test]
fn two_queues_on_one_file_get_only_their_own_completions() {
    for engine in ENGINES {
        let folder = TempDir::new().unwrap();
        let file = member(&folder.path().join("file"), CAPACITY, true);
        let Ok(backend) = FileBackend::open(vec![file], Some(*engine)) else { continue };
        std::thread::scope(|scope| {
            for length in [4096, 8192] {
                let backend = &backend;
                scope.spawn(move || {
                    let mut subject = Subject::new(engine.name().to_owned(), backend, None, false);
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
    for mut subject in on_files(true) {
        assert_eq!(subject.finish(&[(Op::Read, CAPACITY - 4096, 16384)]), [Ok(4096)], "{}", subject.name);
        // Past 4 GiB, so that an offset cut to 32 bits would find data.
        assert_eq!(subject.finish(&[(Op::Read, 1 << 33, 4096)]), [Ok(0)], "{}", subject.name);
    }
}

#[test]
fn a_failed_request_gives_its_error_and_spares_its_neighbours() {
    for mut subject in on_files(false) {
        let outcomes =
            subject.finish(&[(Op::Read, 0, 4096), (Op::Write, 4096, 4096), (Op::Read, 8192, 4096)]);
        assert!(matches!(outcomes[..], [Ok(4096), Err(1..), Ok(4096)]), "{}: {outcomes:?}", subject.name);
    }
}

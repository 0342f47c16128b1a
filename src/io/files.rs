//! The back end over real files and block devices. It picks the best engine that works here.

use std::fs::File;
use std::io;
use std::sync::Arc;

use super::queue::Clock;
use super::threads::ThreadQueue;
use super::{Backend, Engine, Queue, QueueSpec, system};
use crate::error::{Error, Result};
use crate::units::Nanos;

/// The best is first.
#[cfg(target_os = "linux")]
pub(super) const ENGINES: &[Engine] = &[Engine::IoUring, Engine::Aio, Engine::Threads];
#[cfg(not(target_os = "linux"))]
pub(super) const ENGINES: &[Engine] = &[Engine::Threads];

#[derive(Clone)]
pub(crate) struct Member {
    pub file: Arc<File>,
    pub is_block_device: bool,
}

pub(crate) struct FileBackend {
    members: Arc<[Member]>,
    clock: Clock,
    engine: Engine,
    fallback: Option<String>,
    always_buffered: bool,
}

impl FileBackend {
    /// With no engine named, takes the best that works and remembers why the better ones did not.
    pub fn open(members: Vec<Member>, engine: Option<Engine>) -> Result<Self> {
        let always_buffered = members.iter().any(|member| system::set_direct(&member.file, true).is_err());
        let mut backend = Self {
            members: members.into(),
            clock: Clock::start(),
            engine: Engine::Threads,
            fallback: None,
            always_buffered,
        };
        let mut refusals = Vec::new();
        for candidate in engine.as_ref().map_or(ENGINES, std::slice::from_ref) {
            backend.engine = *candidate;
            match backend.open_queue(QueueSpec { depth: 1, memory: 4096, largest: 4096, buffered: false }) {
                Ok(_) => {
                    backend.fallback = (!refusals.is_empty())
                        .then(|| format!("{}, so {} was used", refusals.join(" and "), candidate.name()));
                    return Ok(backend);
                }
                Err(cause) => refusals.push(format!("{} is not available ({cause})", candidate.name())),
            }
        }
        Err(Error::input(refusals.join(" and ")).fix("use --engine auto to take the best one that works"))
    }
}

impl Backend for FileBackend {
    fn engine(&self) -> Engine {
        self.engine
    }

    fn now(&self) -> Nanos {
        self.clock.now()
    }

    fn open_queue(&self, spec: QueueSpec) -> io::Result<Box<dyn Queue>> {
        for member in self.members.iter() {
            system::set_direct(&member.file, !spec.buffered && !self.always_buffered)?;
        }
        let (members, clock) = (Arc::clone(&self.members), self.clock);
        #[cfg(target_os = "linux")]
        let trimmer = || ThreadQueue::open(Arc::clone(&self.members), clock, QueueSpec { memory: 0, ..spec });
        #[cfg(target_os = "linux")]
        use super::{aio::AioQueue, trim_offload::TrimOffload, uring::UringQueue};
        Ok(match self.engine {
            #[cfg(target_os = "linux")]
            Engine::IoUring => {
                Box::new(TrimOffload::new(UringQueue::open(members, clock, spec)?, trimmer()?))
            }
            #[cfg(target_os = "linux")]
            Engine::Aio => Box::new(TrimOffload::new(AioQueue::open(members, clock, spec)?, trimmer()?)),
            Engine::Threads => Box::new(ThreadQueue::open(members, clock, spec)?),
            _ => return Err(io::ErrorKind::Unsupported.into()),
        })
    }

    #[cfg(target_os = "linux")]
    fn drop_cache(&self) {
        for member in self.members.iter() {
            // If either fails, the audit sees the reads that the cache answers.
            let _ = member.file.sync_data();
            let _ = rustix::fs::fadvise(&*member.file, 0, None, rustix::fs::Advice::DontNeed);
        }
    }

    fn fallback(&self) -> Option<String> {
        self.fallback.clone()
    }

    fn is_always_buffered(&self) -> bool {
        self.always_buffered
    }

    fn is_synchronous(&self, buffered: bool) -> bool {
        self.engine == Engine::Aio && (buffered || self.always_buffered)
    }
}

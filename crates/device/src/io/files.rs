//! The back end over real files and block devices. It picks the best engine that works here.

use std::fs::File;
use std::io;
use std::sync::Arc;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::units::Nanos;

use super::queue::Clock;
use super::threads::ThreadQueue;
use super::{Backend, Engine, Queue, QueueSpec, system};

/// The best is first.
#[cfg(target_os = "linux")]
pub const ENGINES: &[Engine] = &[Engine::IoUring, Engine::Aio, Engine::Threads];
#[cfg(windows)]
pub const ENGINES: &[Engine] = &[Engine::Iocp, Engine::Threads];
#[cfg(target_os = "macos")]
pub const ENGINES: &[Engine] = &[Engine::Threads];

#[derive(Clone)]
pub struct Member {
    pub file: Arc<File>,
    pub is_block_device: bool,
}

pub struct FileBackend {
    members: Arc<[Member]>,
    clock: Clock,
    engine: Engine,
    fallback: Option<String>,
    always_buffered: bool,
}

impl FileBackend {
    /// With no engine named, takes the best that works and remembers why the better ones did not.
    pub fn open(members: Vec<Member>, engine: Option<Engine>) -> Result<Self> {
        if let Some(foreign) = engine.filter(|engine| !ENGINES.contains(engine)) {
            let names: Vec<_> = ENGINES.iter().map(|engine| engine.name()).collect();
            return Err(Error::input(format!("this system has no {} engine", foreign.name()))
                .fix(format!("use --engine auto, or one of: {}", names.join(", "))));
        }
        #[cfg(windows)]
        system::sharpen_timers();
        let always_buffered = !members.iter().all(system::allows_direct);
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
            match backend.open_queue(QueueSpec {
                depth: 1,
                memory: 4096,
                largest: 4096,
                ..QueueSpec::default()
            }) {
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
        #[cfg(windows)]
        use super::iocp::IocpQueue;
        #[cfg(target_os = "linux")]
        use super::{aio::AioQueue, trim_offload::TrimOffload, uring::UringQueue};

        let members = || system::for_queue(&self.members, !spec.buffered && !self.always_buffered);
        #[cfg(target_os = "linux")]
        spec.manner.priority.map_or(Ok(()), super::linux::set_priority)?;
        let clock = self.clock;
        let threads = |memory| ThreadQueue::open(members()?, clock, QueueSpec { memory, ..spec });
        let queue: Box<dyn Queue> = match self.engine {
            #[cfg(target_os = "linux")]
            Engine::IoUring => {
                Box::new(TrimOffload::new(UringQueue::open(members()?, clock, spec)?, threads(0)?))
            }
            #[cfg(target_os = "linux")]
            Engine::Aio => Box::new(TrimOffload::new(AioQueue::open(members()?, clock, spec)?, threads(0)?)),
            #[cfg(windows)]
            Engine::Iocp if !spec.manner.durable => {
                Box::new(IocpQueue::open(members()?, clock, spec, threads(0)?)?)
            }
            _ => Box::new(threads(spec.memory)?),
        };
        #[cfg(unix)]
        if spec.depth == 1 {
            return Ok(Box::new(super::lone::LoneQueue { inner: queue, members: members()?, spec }));
        }
        Ok(queue)
    }

    fn drop_cache(&self) {
        // If this fails, the audit still sees that the reads went through the cache.
        self.members.iter().for_each(|member| _ = system::drop_cache(member));
    }

    fn fallback(&self) -> Option<String> {
        self.fallback.clone()
    }

    fn is_always_buffered(&self) -> bool {
        self.always_buffered
    }

    fn is_synchronous(&self, buffered: bool) -> bool {
        match self.engine {
            Engine::Aio => buffered || self.always_buffered,
            #[cfg(windows)]
            Engine::Iocp => self.members.iter().any(system::is_serialised),
            _ => false,
        }
    }
}

//! `null:` completes every request at once, so that only our own cost is measured.

use std::io;

use ssdlab_model::units::Nanos;

use super::memory::Memory;
use super::queue::Clock;
use super::{Backend, Completion, Engine, Queue, QueueSpec, Request};

pub struct NullBackend(Clock);

struct NullQueue {
    clock: Clock,
    /// Write data is still made, as that is part of the cost.
    memory: Memory,
}

impl Default for NullBackend {
    fn default() -> Self {
        Self(Clock::start())
    }
}

impl Backend for NullBackend {
    fn engine(&self) -> Engine {
        Engine::Null
    }

    fn now(&self) -> Nanos {
        self.0.now()
    }

    fn open_queue(&self, spec: QueueSpec) -> io::Result<Box<dyn Queue>> {
        Ok(Box::new(NullQueue { clock: self.0, memory: Memory::new(spec)? }))
    }
}

impl Queue for NullQueue {
    fn now(&self) -> Nanos {
        self.clock.now()
    }

    fn buffer(&mut self, start: usize, length: usize) -> Option<&mut [u8]> {
        Some(self.memory.slice(start, length))
    }

    fn exchange(
        &mut self,
        requests: &[Request],
        deadline: Nanos,
        completions: &mut Vec<Completion>,
    ) -> io::Result<()> {
        if requests.is_empty() {
            std::thread::sleep(self.clock.until(deadline));
        }
        completions.extend(
            requests.iter().map(|request| Completion { tag: request.tag, outcome: Ok(request.length) }),
        );
        Ok(())
    }
}

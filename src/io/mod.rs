//! Queues of I/O requests, with one file per back end.

#[cfg(target_os = "linux")]
mod aio;
#[cfg(test)]
mod conformance;
mod files;
#[cfg(windows)]
mod iocp;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod memory;
mod null;
mod pattern;
mod queue;
mod stripe;
mod threads;
#[cfg(target_os = "linux")]
mod trim_offload;
#[cfg(unix)]
mod unix;
#[cfg(target_os = "linux")]
mod uring;
#[cfg(windows)]
pub(crate) mod windows;

pub(crate) use files::{FileBackend, Member};
pub(crate) use null::NullBackend;
pub(crate) use pattern::Pattern;
pub(crate) use queue::{Backend, Completion, Engine, Queue, QueueSpec, Request};
pub(crate) use stripe::{Layout, StripeBackend};
pub(crate) use system::{CPU_CLOCK_STEP, process_cpu_time, thread_cpu_time, thread_sleeps, uptime};
#[cfg(unix)]
use unix as system;
#[cfg(unix)]
pub(crate) use unix::{evict, ignores_hang_up};
#[cfg(windows)]
use windows as system;

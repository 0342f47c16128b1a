//! Queues of I/O requests, with one file per back end.

#[cfg(target_os = "linux")]
mod aio;
#[cfg(test)]
mod conformance;
mod files;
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

pub(crate) use files::{FileBackend, Member};
pub(crate) use null::NullBackend;
pub(crate) use pattern::Pattern;
pub(crate) use queue::{Backend, Completion, Engine, Queue, QueueSpec, Request};
pub(crate) use stripe::{Layout, StripeBackend};
pub(crate) use system::{process_cpu_time, thread_cpu_time};
#[cfg(unix)]
use unix as system;

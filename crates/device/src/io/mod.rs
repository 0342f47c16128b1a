//! Queues of I/O requests, with one file per back end.

#[cfg(target_os = "linux")]
mod aio;
mod cut;
mod files;
#[cfg(windows)]
mod iocp;
mod layout;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
mod lone;
#[cfg(target_os = "macos")]
mod macos;
mod memory;
mod null;
#[cfg(target_os = "linux")]
mod offload;
#[cfg(target_os = "linux")]
mod passthrough;
mod pattern;
mod queue;
#[cfg(target_os = "linux")]
mod ring_fd;
mod stripe;
mod threads;
#[cfg(unix)]
mod unix;
#[cfg(target_os = "linux")]
mod uring;
#[cfg(windows)]
pub mod windows;

pub use files::{ENGINES, FileBackend};
pub use layout::Layout;
#[cfg(target_os = "macos")]
pub(crate) use macos::F_NOCACHE_EXT;
pub use memory::prefer_huge_pages;
pub use null::NullBackend;
pub use pattern::Pattern;
pub use queue::{Backend, Completion, Engine, Member, Queue, QueueSpec, Request, thread_spin_time};
pub use stripe::StripeBackend;
pub use system::{CPU_CLOCK_STEP, process_cpu_time, thread_cpu_time, thread_usage, uptime};
#[cfg(unix)]
use unix as system;
#[cfg(unix)]
pub use unix::{evict, ignores_hang_up, set_direct};
#[cfg(windows)]
use windows as system;

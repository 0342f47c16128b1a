//! Handles, blocking calls and clocks on Windows.

mod blocking;
mod clocks;
mod handles;
mod job;

pub use blocking::{control, trim};
pub(super) use blocking::{perform, start, transferred};
pub use clocks::{CPU_CLOCK_STEP, process_cpu_time, thread_cpu_time, thread_usage, uptime};
pub(super) use clocks::{TIMER_SLOP, sharpen_timers};
pub use handles::{SHARE_ALL, drive_path, reopen};
pub(super) use handles::{allows_direct, drop_cache, for_queue, is_serialised, owned, succeeded};
pub use job::tie_to_handle;

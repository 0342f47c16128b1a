//! A flag by which one thread asks the others to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::error::{Error, Result};

/// The longest that anything may block without looking at its [`Cancel`].
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Clones share one flag.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Ctrl-C and a polite kill. A hang-up is left alone, so that `nohup` still works.
    #[cfg(unix)]
    pub fn request_on_signals(&self) {
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            // If this fails, the signal ends the process, which loses nothing that is in the journal.
            let _ = signal_hook::flag::register(signal, Arc::clone(&self.0));
        }
    }

    /// Ctrl-C and Ctrl-Break, as console events: the C runtime's signals differ between toolchains.
    #[cfg(windows)]
    pub fn request_on_signals(&self) {
        let flag = self.clone();
        // A second call is turned down, and the first handler stays.
        let _ = ctrlc::set_handler(move || flag.request());
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_requested() { Err(Error::interrupted()) } else { Ok(()) }
    }

    /// Sleeps in real time, and wakes early with an error when asked to stop.
    #[cfg(target_os = "linux")]
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let start = std::time::Instant::now();
        while let Some(left) = duration.checked_sub(start.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(POLL_INTERVAL));
        }
        Ok(())
    }
}

//! A flag by which one thread asks the others to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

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
    pub fn request_on_signals(&self) {
        #[cfg(unix)]
        let signals = [SIGINT, SIGTERM];
        #[cfg(windows)]
        let signals = [SIGINT, SIGTERM, signal_hook::consts::SIGBREAK];
        for signal in signals {
            // If this fails, the signal ends the process, which loses nothing that is in the journal.
            let _ = signal_hook::flag::register(signal, Arc::clone(&self.0));
        }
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

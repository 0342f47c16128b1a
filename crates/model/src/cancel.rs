//! A flag by which one thread asks the others to stop, and calls that cannot keep it from being heard.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::units::Nanos;

/// The longest that anything may block without looking at its [`Cancel`].
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// After a request to stop, how many polls a drive has to answer before it counts as stuck.
pub const GRACE_POLLS: u32 = 20;

/// Clones share one flag, and one count of pending calls.
#[derive(Debug, Clone, Default)]
pub struct Cancel {
    is_requested: Arc<AtomicBool>,
    pending_calls: Arc<AtomicUsize>,
}

/// Held by a thread for as long as it waits for the drive. One that outlives its step shows a stuck drive.
pub struct PendingCall(Arc<AtomicUsize>);

impl Drop for PendingCall {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Cancel {
    pub fn request(&self) {
        self.is_requested.store(true, Ordering::Relaxed);
    }

    /// For another drive: it hears the same request, and counts its own pending calls.
    pub fn beside(&self) -> Self {
        Self { is_requested: self.flag(), pending_calls: Arc::default() }
    }

    /// The flag itself, for a signal handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.is_requested)
    }

    pub fn is_requested(&self) -> bool {
        self.is_requested.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_requested() { Err(Error::interrupted()) } else { Ok(()) }
    }

    /// Sleeps in real time, and wakes early with an error when asked to stop.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let start = std::time::Instant::now();
        while let Some(left) = duration.checked_sub(start.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(POLL_INTERVAL));
        }
        Ok(())
    }

    pub fn begin_call(&self) -> PendingCall {
        self.pending_calls.fetch_add(1, Ordering::Relaxed);
        PendingCall(Arc::clone(&self.pending_calls))
    }

    /// Whether some thread still waits for the drive.
    pub fn has_pending_calls(&self) -> bool {
        self.pending_calls.load(Ordering::Relaxed) > 0
    }

    /// Makes a call that a stuck drive would never end, on a thread that is left behind at the timeout or
    /// soon after a request to stop.
    pub fn outlast<T: Send + 'static>(
        &self,
        timeout: Option<Nanos>,
        call: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (pending, (sender, answer)) = (self.begin_call(), mpsc::channel());
        let answering = move || {
            let answer = call();
            drop(pending);
            let _ = sender.send(answer);
        };
        std::thread::Builder::new()
            .spawn(answering)
            .map_err(|cause| Error::failed(format!("cannot start a thread: {cause}")))?;
        // Polls are counted, not the clock, so that time in which we were stopped is not held against the drive.
        let (mut waited, mut polls_since_request) = (Nanos::ZERO, 0);
        loop {
            match answer.recv_timeout(POLL_INTERVAL) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::failed("a call to the drive crashed"));
                }
                Err(RecvTimeoutError::Timeout) => waited += POLL_INTERVAL.into(),
            }
            polls_since_request += u32::from(self.is_requested());
            if polls_since_request > GRACE_POLLS {
                return Err(Error::interrupted());
            }
            if let Some(timeout) = timeout.filter(|timeout| waited > *timeout) {
                return Err(Error::hung("a command to the drive", timeout));
            }
        }
    }
}

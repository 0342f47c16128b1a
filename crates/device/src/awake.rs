//! Holds off the machine's sleep while a drive is tested, where the system permits that.

#![cfg_attr(windows, allow(unsafe_code))]

/// The machine stays awake while this lives, and no longer than the process does.
pub struct Awake {
    #[cfg(unix)]
    keeper: Option<std::process::Child>,
}

#[cfg(unix)]
impl Awake {
    /// The system's own tool keeps it awake for as long as `cat` runs, which is until our end of its pipe closes.
    pub fn keep() -> Self {
        use std::os::unix::process::CommandExt;
        use std::process::{Command, Stdio};

        let (program, arguments): (_, &[&str]) = match cfg!(target_os = "macos") {
            true => ("caffeinate", &["-i"]),
            false => (
                "systemd-inhibit",
                &["--what=sleep", "--who=ssdlab", "--why=Testing a drive", "--mode=block"],
            ),
        };
        let mut command = Command::new(program);
        command.args(arguments).arg("cat").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // If there is no such tool, or it is turned down, the audit still sees a sleep that happens.
        Self { keeper: command.process_group(0).spawn().ok() }
    }
}

#[cfg(unix)]
impl Drop for Awake {
    fn drop(&mut self) {
        if let Some(mut keeper) = self.keeper.take() {
            // Waiting closes the pipe. A keeper that is slow to go must not hold up the results.
            std::thread::spawn(move || keeper.wait());
        }
    }
}

#[cfg(windows)]
use windows_sys::Win32::System::Power::{ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState};

#[cfg(windows)]
impl Awake {
    /// The request is the calling thread's, which must also drop it.
    pub fn keep() -> Self {
        // SAFETY: it takes no pointer.
        unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) };
        Self {}
    }
}

#[cfg(windows)]
impl Drop for Awake {
    fn drop(&mut self) {
        // SAFETY: it takes no pointer.
        unsafe { SetThreadExecutionState(ES_CONTINUOUS) };
    }
}

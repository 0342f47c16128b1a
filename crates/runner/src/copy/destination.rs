//! The folder that a copy goes into, which is removed however the process ends.
//!
//! A tree cannot be unlinked while in use, as a test file can. So a shell waits on a pipe and removes it
//! when the pipe closes; and if that shell dies too, as in a power cut, the next copy there removes it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const PREFIX: &str = ".ssdlab-copy-";
/// Locked for as long as its folder is in use.
const LOCK: &str = "ssdlab.lock";

pub(super) struct Destination {
    folder: PathBuf,
    lock: Option<File>,
    janitor: Option<Child>,
}

impl Destination {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?.keep();
        let mut destination = Self { janitor: janitor(&folder), folder, lock: None };
        let lock = File::create_new(destination.folder.join(LOCK))?;
        // A filesystem without locks only loses the clean-up after a power cut.
        let _ = lock.try_lock();
        destination.lock = Some(lock);
        fs::create_dir(destination.root())?;
        Ok(destination)
    }

    pub fn root(&self) -> PathBuf {
        self.folder.join("tree")
    }

    /// Removes the copies in `parent` whose process has gone.
    pub fn remove_abandoned(parent: &Path) {
        for entry in parent.read_dir().into_iter().flatten().flatten() {
            let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
                && entry.path().join(LOCK).is_file()
                && entry.path().join("tree").is_dir();
            if is_ours && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        self.lock = None;
        let _ = fs::remove_dir_all(&self.folder);
        if let Some(janitor) = &mut self.janitor {
            // Closes its pipe first.
            let _ = janitor.wait();
        }
    }
}

#[cfg(unix)]
fn janitor(folder: &Path) -> Option<Child> {
    use std::os::unix::process::CommandExt;

    // In a group of its own, so that what ends our group spares it.
    let script = r#"trap '' HUP INT TERM; read -r line; exec rm -rf -- "$1""#;
    on_a_pipe(Command::new("/bin/sh").args(["-c", script, "ssdlab-clean-up"]).arg(folder).process_group(0))
}

#[cfg(windows)]
fn janitor(folder: &Path) -> Option<Child> {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

    // With a console of its own, so that closing ours spares it. cmd finds no syntax in a quoted variable.
    let mut shell = Command::new("cmd");
    shell.raw_arg(r#"/d /v:off /s /c "set /p line= & rd /s /q "%SSDLAB_COPY%"""#).env("SSDLAB_COPY", folder);
    on_a_pipe(shell.creation_flags(CREATE_NO_WINDOW))
}

fn on_a_pipe(shell: &mut Command) -> Option<Child> {
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_copies_are_removed() {
        let parent = tempfile::tempdir().unwrap();
        let [abandoned, lookalike] =
            ["old", "mine"].map(|name| parent.path().join(format!("{PREFIX}{name}")));
        for folder in [&abandoned, &lookalike] {
            fs::create_dir_all(folder.join("tree")).unwrap();
        }
        fs::write(abandoned.join(LOCK), "").unwrap();
        let in_use = Destination::create(parent.path()).unwrap();
        Destination::remove_abandoned(parent.path());
        assert!(!abandoned.exists() && lookalike.exists() && in_use.root().exists());
        drop(in_use);
        assert_eq!(parent.path().read_dir().unwrap().count(), 1);
    }
}

//! Turns the user's ways of stopping a command into a request that it hears.

use ssdlab_model::cancel::Cancel;

/// Ctrl-C, a polite kill, and a hang-up unless that was ignored from the start, as under `nohup`.
#[cfg(unix)]
pub(super) fn request_on_signals(cancel: &Cancel) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let hang_up = (!ssdlab_device::io::ignores_hang_up()).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        // If this fails, the signal ends the process, which loses nothing that is in the journal.
        let _ = signal_hook::flag::register(signal, cancel.flag());
    }
}

/// Ctrl-C and Ctrl-Break, as console events: the C runtime's signals differ between toolchains.
#[cfg(windows)]
pub(super) fn request_on_signals(cancel: &Cancel) {
    let cancel = cancel.clone();
    // A second call is turned down, and the first handler stays.
    let _ = ctrlc::set_handler(move || cancel.request());
}

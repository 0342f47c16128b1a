//! Timers and CPU times, which both follow the scheduler's tick.

#![allow(unsafe_code)]

use std::sync::Once;
use std::time::Duration;

use ssdlab_model::units::Nanos;
use windows_sys::Win32::Foundation::{FILETIME, HANDLE};
use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThread, GetProcessTimes, GetThreadTimes,
    PROCESS_POWER_THROTTLING_CURRENT_VERSION, PROCESS_POWER_THROTTLING_EXECUTION_SPEED,
    PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION, PROCESS_POWER_THROTTLING_STATE, ProcessPowerThrottling,
    SetProcessInformation,
};
use windows_sys::core::BOOL;

/// How late a wait may end, once timers are sharpened: it is rounded up to 1 ms, and then meets a 1 ms tick.
pub(in crate::io) const TIMER_SLOP: Duration = Duration::from_millis(2);

/// Each tick is charged whole to the thread that it finds running.
pub const CPU_CLOCK_STEP: Nanos = Nanos::micros(15_625);

/// Asks for a tick of 1 ms instead of 15.6, for the rest of the process's life.
pub(in crate::io) fn sharpen_timers() {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        // Windows 11 would undo that when the terminal is hidden, and move us to its slow cores too.
        // Windows 10 knows only the first setting.
        let speed = PROCESS_POWER_THROTTLING_EXECUTION_SPEED;
        for throttling in [speed, speed | PROCESS_POWER_THROTTLING_IGNORE_TIMER_RESOLUTION] {
            let off = PROCESS_POWER_THROTTLING_STATE {
                Version: PROCESS_POWER_THROTTLING_CURRENT_VERSION,
                ControlMask: throttling,
                StateMask: 0,
            };
            let (setting, size) = ((&raw const off).cast(), size_of_val(&off) as u32);
            // SAFETY: it reads `size` bytes. A Windows that does not know the setting turns it down.
            unsafe { SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, setting, size) };
        }
        // SAFETY: it takes no pointer.
        unsafe { timeBeginPeriod(1) };
    });
}

type Times =
    unsafe extern "system" fn(HANDLE, *mut FILETIME, *mut FILETIME, *mut FILETIME, *mut FILETIME) -> BOOL;

pub fn thread_cpu_time() -> Nanos {
    cpu_time(GetThreadTimes, GetCurrentThread)
}

pub fn process_cpu_time() -> Nanos {
    cpu_time(GetProcessTimes, GetCurrentProcess)
}

fn cpu_time(times: Times, of: unsafe extern "system" fn() -> HANDLE) -> Nanos {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: it stores one time through each pointer.
    unsafe { times(of(), &mut created, &mut ended, &mut kernel, &mut user) };
    let steps = |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Nanos(100 * (steps(kernel) + steps(user)))
}

/// A clock that also runs while the machine sleeps.
pub fn uptime() -> Nanos {
    // SAFETY: it takes no pointer.
    Nanos::millis(unsafe { windows_sys::Win32::System::SystemInformation::GetTickCount64() })
}

/// Windows does not count a thread's waits apart from its other switches.
pub fn thread_usage() -> Option<(u64, Nanos)> {
    None
}

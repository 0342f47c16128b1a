//! Other tools' job files and results, and the familiar plans.

#[cfg(target_os = "linux")]
mod against_fio;
mod apart;
mod cases;
#[cfg(target_os = "linux")]
mod differential;
mod familiar;
mod fio_command;
mod fio_options;
mod jobs;
mod logs;
mod posted;
mod results;
#[cfg(unix)]
mod stand_in;
#[cfg(target_os = "linux")]
mod tracer;

/// The variables that the samples' jobs need.
const VARIABLES: [(&str, &str); 7] = [
    ("DIRECT", "1"),
    ("RUNTIME", "10"),
    ("IOENGINE", "libaio"),
    ("NUM_JOBS", "2"),
    ("BLOCK_SIZE", "8k"),
    ("SIZE", "64m"),
    ("RW_MIX_READ", "30"),
];

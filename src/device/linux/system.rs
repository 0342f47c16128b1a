//! The machine that runs a review.

use super::sysfs::{entries, text};
use crate::hardware::System;
use crate::units::Bytes;

const CPUS: &str = "/sys/devices/system/cpu";

pub(crate) fn system() -> System {
    let names = rustix::system::uname();
    let kernel = [names.sysname(), names.release(), names.machine()].map(|name| name.to_string_lossy());
    let release = field("/etc/os-release", '=', "PRETTY_NAME")
        .or_else(|| field("/usr/lib/os-release", '=', "PRETTY_NAME"));
    System {
        host: Some(names.nodename().to_string_lossy().into_owned()),
        cpu: ["model name", "cpu model", "cpu", "uarch", "Hardware"]
            .into_iter()
            .find_map(|key| field("/proc/cpuinfo", ':', key)),
        cpu_threads: std::thread::available_parallelism().ok().map(|threads| threads.get() as u32),
        cpu_power: cpu_power(),
        memory: memory("MemTotal"),
        board: board(),
        os: release.map(|name| name.trim_matches(['"', '\'']).to_owned()),
        kernel: Some(kernel.join(" ")),
    }
}

/// A line of `/proc/meminfo`.
pub(super) fn memory(key: &str) -> Option<Bytes> {
    field("/proc/meminfo", ':', key)?.trim_end_matches(" kB").parse().ok().map(Bytes::kib)
}

fn field(path: &str, separator: char, key: &str) -> Option<String> {
    let table = text(path)?;
    let (_, value) =
        table.lines().filter_map(|line| line.split_once(separator)).find(|(name, _)| name.trim() == key)?;
    Some(value.trim().to_owned())
}

/// The parts that are known, or `None` if none is.
pub(super) fn joined(parts: impl IntoIterator<Item = Option<String>>, separator: &str) -> Option<String> {
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(separator)).filter(|text| !text.is_empty())
}

fn board() -> Option<String> {
    let dmi = |name| text(format!("/sys/class/dmi/id/{name}"));
    let board = joined([dmi("board_vendor"), dmi("board_name")], " ")
        .or_else(|| joined([dmi("sys_vendor"), dmi("product_name")], " "))
        .or_else(|| text("/proc/device-tree/model"));
    joined([board, dmi("bios_version").map(|version| format!("firmware {version}"))], ", ")
}

fn cpu_power() -> Option<String> {
    let read = |name| text(format!("{CPUS}/{name}"));
    let boost =
        read("cpufreq/boost").map(|on| on == "1").or(read("intel_pstate/no_turbo").map(|off| off == "0"));
    let idle_states = entries(format!("{CPUS}/cpu0/cpuidle"))
        .into_iter()
        .filter(|state| text(state.join("disable")).as_deref() != Some("1"))
        .map(|state| text(state.join("name")));
    let parts = [
        read("cpu0/cpufreq/scaling_governor").map(|name| format!("governor {name}")),
        read("cpu0/cpufreq/energy_performance_preference").map(|name| format!("preference {name}")),
        boost.map(|on| format!("boost {}", if on { "on" } else { "off" })),
        joined(idle_states, " ").map(|states| format!("idle states {states}")),
    ];
    joined(parts, ", ")
}

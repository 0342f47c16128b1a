//! The machine that runs a review.

use std::path::Path;

use ssdlab_model::hardware::System;
use ssdlab_model::units::Bytes;

use super::sysfs::{entries, text};
use crate::decode::joined;
use crate::unix::bare_system;

const CPUS: &str = "/sys/devices/system/cpu";

pub fn system() -> System {
    let release = field("/etc/os-release", '=', "PRETTY_NAME")
        .or_else(|| field("/usr/lib/os-release", '=', "PRETTY_NAME"));
    System {
        cpu: ["model name", "cpu model", "cpu", "uarch", "Hardware"]
            .into_iter()
            .find_map(|key| field("/proc/cpuinfo", ':', key)),
        cpu_power: cpu_power(),
        memory: memory("MemTotal"),
        board: board(),
        os: release.map(|name| name.trim_matches(['"', '\'']).to_owned()),
        ..bare_system()
    }
}

/// What a program can take, within the limits of its control groups.
pub fn available_memory() -> Option<Bytes> {
    let groups = text("/proc/self/cgroup").unwrap_or_default();
    room_in_groups(&groups, Path::new("/sys/fs/cgroup")).into_iter().chain(memory("MemAvailable")).min()
}

/// The least that any of our control groups, of version 1 or 2, has left below its limit.
pub(super) fn room_in_groups(groups: &str, root: &Path) -> Option<Bytes> {
    let room = |line: &str| {
        let [_, controllers, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { return None };
        // Cached files are given back on demand, so only these count as taken.
        let (root, limit, taken) = match controllers {
            "" => (root.to_owned(), "memory.max", ["anon", "shmem"]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes", ["total_rss", "total_shmem"])
            }
            _ => return None,
        };
        let left_in = |group: &Path| {
            let limit: u64 = text(root.join(group).join(limit))?.parse().ok()?;
            let taken = taken.iter().filter_map(|key| field(root.join(group).join("memory.stat"), ' ', key));
            Some(Bytes(limit.saturating_sub(taken.filter_map(|bytes| bytes.parse::<u64>().ok()).sum())))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(left_in).min()
    };
    groups.lines().filter_map(room).min()
}

/// A line of `/proc/meminfo`.
fn memory(key: &str) -> Option<Bytes> {
    field("/proc/meminfo", ':', key)?.trim_end_matches(" kB").parse().ok().map(Bytes::kib)
}

fn field(path: impl AsRef<Path>, separator: char, key: &str) -> Option<String> {
    let table = text(path)?;
    let (_, value) =
        table.lines().filter_map(|line| line.split_once(separator)).find(|(name, _)| name.trim() == key)?;
    Some(value.trim().to_owned())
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

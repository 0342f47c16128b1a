//! Which processors are best for a drive's I/O threads: those of its NUMA node, and the fast ones of a hybrid processor.

use std::path::Path;

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use ssdlab_model::result::Placement;

use super::engines::blocks_of;
use super::sysfs::{Block, text};
use crate::io::Member;

/// A core is fast from this share of the best one's rating. Favoured cores lead their like by under a tenth, and
/// efficiency cores trail by a fifth or more.
const FAST: f64 = 0.85;

/// The node of the drives behind all members, if that is one and the same.
pub fn numa_node(members: &[Member]) -> Option<u32> {
    let node_of = |drive: Block| {
        // A machine without NUMA says -1.
        drive.hardware()?.ancestors().find_map(|device| text(device.join("numa_node")))?.parse::<u32>().ok()
    };
    let mut nodes = members.iter().flat_map(blocks_of).flat_map(|block| block.leaves()).map(node_of);
    let first = nodes.next()??;
    nodes.all(|node| node == Some(first)).then_some(first)
}

/// The best of the processors that the user allowed, as long as each of `threads` has one. `None` if that is all of them.
pub fn placement(node: Option<u32>, threads: usize) -> Option<Placement> {
    let allowed = sched_getaffinity(None).ok()?;
    let allowed: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|cpu| allowed.is_set(*cpu)).collect();
    choose(Path::new("/sys/devices/system/cpu"), &allowed, node, threads)
}

fn choose(root: &Path, allowed: &[usize], node: Option<u32>, threads: usize) -> Option<Placement> {
    let mut cpus = allowed.to_vec();
    let mut narrow = |keep: &dyn Fn(&[usize]) -> Vec<usize>| {
        let kept = keep(&cpus);
        let is_taken = (threads..cpus.len()).contains(&kept.len());
        if is_taken {
            cpus = kept;
        }
        is_taken
    };
    let of = |cpu: &usize, name: &str| root.join(format!("cpu{cpu}/{name}"));
    let numa_node = node.filter(|node| {
        narrow(&|cpus| cpus.iter().copied().filter(|cpu| of(cpu, &format!("node{node}")).exists()).collect())
    });
    // Arm rates its cores by capacity. On x86 that is often the same for all, and the top clock tells them apart.
    let fast_cores = ["cpu_capacity", "cpufreq/cpuinfo_max_freq"].into_iter().any(|name| {
        narrow(&|cpus| {
            let rating = |cpu: &usize| text(of(cpu, name)).and_then(|text| text.parse().ok()).unwrap_or(0.0);
            let best = cpus.iter().map(rating).fold(0.0, f64::max);
            cpus.iter().copied().filter(|cpu| rating(cpu) >= FAST * best).collect()
        })
    });
    (cpus != allowed).then_some(Placement { cpus, numa_node, fast_cores })
}

/// Holds this thread to those processors. Memory that it touches afterwards comes from their node.
pub fn take_place(placement: &Placement) -> std::io::Result<()> {
    let mut set = CpuSet::new();
    placement.cpus.iter().for_each(|cpu| set.set(*cpu));
    Ok(sched_setaffinity(None, &set)?)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Two nodes, each with a favoured core, an ordinary one and two efficiency cores.
    #[test]
    fn threads_get_the_best_processors_that_are_allowed_and_enough() {
        let root = tempfile::tempdir().unwrap();
        for cpu in 0..8 {
            let folder = root.path().join(format!("cpu{cpu}"));
            ["cpufreq".to_owned(), format!("node{}", cpu / 4)]
                .iter()
                .for_each(|name| fs::create_dir_all(folder.join(name)).unwrap());
            fs::write(folder.join("cpu_capacity"), "1024").unwrap();
            fs::write(
                folder.join("cpufreq/cpuinfo_max_freq"),
                ["5800000", "5500000", "4300000", "4300000"][cpu % 4],
            )
            .unwrap();
        }
        let all: Vec<usize> = (0..8).collect();
        let chosen = |allowed: &[usize], node, threads| {
            choose(root.path(), allowed, node, threads)
                .map(|place| (place.cpus, place.numa_node, place.fast_cores))
        };
        assert_eq!(chosen(&all, Some(1), 2), Some((vec![4, 5], Some(1), true)));
        assert_eq!(chosen(&all, Some(1), 3), Some((vec![4, 5, 6, 7], Some(1), false)));
        assert_eq!(chosen(&all, None, 4), Some((vec![0, 1, 4, 5], None, true)));
        assert_eq!(chosen(&all, Some(1), 5), None);
        assert_eq!(chosen(&[0, 2, 3], Some(1), 1), Some((vec![0], None, true)));
        assert_eq!(chosen(&[2, 3], Some(0), 1), None);
    }
}

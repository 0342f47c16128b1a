//! Real drives: the guard, erasing, `ssdlab drives`, and a virtual machine with NVMe and SATA.

#![cfg(target_os = "linux")]

mod consent;
mod drives;
mod erase;
mod filesystems;
pub mod fixtures;
mod guest;
mod overlaps;
mod refusals;
mod size;

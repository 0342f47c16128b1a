//! Drives and files as Linux presents them.

mod block;
mod counters;
mod create;
mod erase;
mod extents;
mod file;
mod guard;
mod identity;
mod inventory;
mod ioctl;
mod mounts;
mod node;
mod sysfs;
mod system;
#[cfg(test)]
mod tests;
mod thermometer;
mod transport;
mod udev;

pub(crate) use create::{create_file, create_scratch, free_space};
pub(crate) use guard::claim;
pub(crate) use identity::find;
pub(crate) use inventory::list;
pub(crate) use node::open_read_only;
pub(crate) use system::system;

//! Clean starts on a file and on a block device, by the kernel's counters.

use super::{measurements, notes, review};
use crate::support::loop_device::LoopDevice;
use crate::support::number;

const PLAN: &str = "tests = [
  { name = 'scatter', steps = [{ rw = 'randwrite', bs = '4k', qd = 8, ios = 512 }] },
  { name = 'read', steps = [{ rw = 'read', bs = '1m', bytes = '100%' }] },
  { name = 'again', steps = [{ rw = 'read', bs = '1m', bytes = '100%' }] },
]";

#[test]
fn a_test_file_that_was_scattered_is_written_in_order_again_before_it_is_read() {
    let tests = review(".", PLAN, "--size 16MiB");
    let filled = |test: &str| {
        measurements(&tests[test], "fill").map(|fill| number(&fill["write"]["bytes"])).sum::<f64>()
    };
    assert_eq!([filled("read"), filled("again")], [f64::from(16 << 20), 0.0]);
}

#[test]
#[ignore = "needs root"]
fn a_device_is_emptied_before_each_test_and_no_further_than_its_size() {
    let device = LoopDevice::random(32, "");
    let beyond = || std::fs::read(&device.backing).unwrap().split_off(16 << 20);
    let (before, kept) = (device.counts(), beyond());
    let tests = review(&device.path, PLAN, &format!("--size 16MiB --destroy {}", device.name));
    assert!(device.counts().trims - before.trims >= 3);
    assert!(notes(&tests["read"]).contains("Erase: discard"), "{}", notes(&tests["read"]));
    assert!(beyond() == kept);
}

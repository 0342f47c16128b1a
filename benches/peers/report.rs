//! The report benchmark.

pub fn run() {}

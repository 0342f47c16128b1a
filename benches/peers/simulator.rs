//! The simulator benchmark.

pub fn run() {}

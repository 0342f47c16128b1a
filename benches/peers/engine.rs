//! The engine benchmark.

pub fn run() {}

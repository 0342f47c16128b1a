//! The replay benchmark.

pub fn run() {}

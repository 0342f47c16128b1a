//! End-to-end tests of the `ssdlab` command, in one binary.

mod app;
mod apps;
mod batch;
mod check;
mod compare;
mod devices;
mod findings;
mod import;
mod judge;
mod labels;
mod leaks;
mod manual;
#[cfg(target_os = "linux")]
mod odd_names;
mod outputs;
mod plans;
mod power_cut;
mod promises;
mod report;
mod review;
mod simulator;
mod states;
mod support;
mod systems;
mod traces;

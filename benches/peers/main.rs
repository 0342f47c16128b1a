//! Speed and memory, side by side with the peer. `cargo bench` runs all; `cargo bench -- engine` runs one.

#[cfg(target_os = "linux")]
mod app;
mod apps;
#[cfg(target_os = "linux")]
mod batch;
mod costs;
mod engine;
mod evening;
mod fitness;
#[cfg(target_os = "linux")]
mod limit;
mod paste;
#[cfg(target_os = "linux")]
mod postgres;
#[cfg(target_os = "linux")]
mod power_cut;
mod replay;
mod report;
mod simulator;
mod support;

const BENCHMARKS: &[(&str, fn())] = &[
    #[cfg(target_os = "linux")]
    ("limit", limit::run),
    ("engine", engine::run),
    ("simulator", simulator::run),
    ("evening", evening::run),
    ("replay", replay::run),
    ("apps", apps::run),
    ("report", report::run),
    ("paste", paste::run),
    #[cfg(target_os = "linux")]
    ("app", app::run),
    #[cfg(target_os = "linux")]
    ("batch", batch::run),
    ("fitness", fitness::run),
    #[cfg(target_os = "linux")]
    ("power-cut", power_cut::run),
    #[cfg(target_os = "linux")]
    ("postgres", postgres::run),
];

fn main() {
    #[cfg(target_os = "linux")]
    if let Ok(load) = std::env::var(limit::BE_THE_LOOP) {
        return limit::be_the_loop(&load);
    }
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in BENCHMARKS {
        if chosen.is_empty() || chosen.iter().any(|choice| choice == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

//! Speed and memory, side by side with the peer. `cargo bench` runs all; `cargo bench -- engine` runs one.

mod engine;
mod replay;
mod report;
mod simulator;
mod support;

const BENCHMARKS: [(&str, fn()); 4] = [
    ("engine", engine::run),
    ("simulator", simulator::run),
    ("replay", replay::run),
    ("report", report::run),
];

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in BENCHMARKS {
        if chosen.is_empty() || chosen.iter().any(|choice| choice == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

//! The `ssdlab` command.

fn main() -> std::process::ExitCode {
    ssdlab::cli::main()
}

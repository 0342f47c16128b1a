//! Compiles every `plans/*.toml` into the binary, so that a new built-in test is only a new file.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=plans");
    let mut names = Vec::new();
    for entry in fs::read_dir("plans")? {
        let file = entry?.file_name();
        names.extend(file.to_str().and_then(|file| file.strip_suffix(".toml")).map(str::to_owned));
    }
    names.sort();
    let entries: String = names
        .iter()
        .map(|name| {
            format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/plans/\", {name:?}, \".toml\"))),\n")
        })
        .collect();
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&out).join("plans.rs"), format!("&[\n{entries}]\n"))
}

//! Feeds arbitrary bytes to the import parser that this target is named after.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ssdlab::fuzz_import(env!("CARGO_BIN_NAME"), data));

//! Feeds arbitrary bytes to the trace parser that this target is named after.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| ssdlab_trace::fuzz(env!("CARGO_BIN_NAME"), data));

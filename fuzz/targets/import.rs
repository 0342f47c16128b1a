//! Feeds arbitrary bytes to the import parser that this target is named after, and uses what it reads.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    ssdlab_formats::import::fuzz(env!("CARGO_BIN_NAME"), data, |review| {
        ssdlab_report::export::fio_json_document(&review);
        ssdlab_analysis::analyse(review);
    })
});

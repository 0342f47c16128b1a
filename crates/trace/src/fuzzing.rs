//! Runs a parser on arbitrary bytes, and checks what every user of its records relies on.

use ssdlab_model::cancel::Cancel;
use ssdlab_model::request::Op;
use ssdlab_model::units::{Bytes, Nanos};

use super::input::Input;
use super::reader::Reader;
use super::{Format, Layout, Selection, for_each};

const FORMATS: [Format; 12] = {
    use Format::*;
    [Blktrace, Blkparse, Ftrace, Iolog, Msr, Spc, Alibaba, Tencent, Mqsim, Procmon, Xperf, Native]
};

/// `parser` is a format's name; with any other, the format is detected.
pub fn fuzz(parser: &str, data: &[u8]) {
    let cancel = Cancel::default();
    let is_named =
        |format: &Format| format.name() == parser || format!("{format:?}").eq_ignore_ascii_case(parser);
    let selection = Selection { format: FORMATS.into_iter().find(is_named), ..Selection::default() };
    let Ok(mut trace) = Reader::open(&[Input::of_bytes(data)], &selection, &cancel) else { return };
    let (mut records, mut layout, mut last) = (Vec::new(), Layout::default(), Nanos::ZERO);
    let _ = for_each(&mut trace, &cancel, |record| {
        assert!(record.at >= last && (record.length == 0) == (record.op == Op::Flush), "{record:?}");
        assert!(!record.durable || record.op == Op::Write, "{record:?}");
        last = record.at;
        layout.add(record);
        records.push(*record);
        Ok(())
    });
    assert!(super::Trace::description(&trace).length >= last);
    let mapping = layout.onto(Bytes::gib(1), Bytes::kib(4));
    for placed in records.iter().map(|record| mapping.place(record)) {
        assert!(placed.offset + placed.length <= Bytes::gib(1).0);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn no_parser_panics_on_mutated_fixtures() {
        let pieces: [&[u8]; 8] =
            [b",", b"\n", b" ", b"\"", b"18446744073709551615", b"-", b"\xff\xff\xff\xff", b"."];
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/traces");
        for format in FORMATS {
            let original = std::fs::read(fixtures.join(format!("{}.trace", format.name()))).unwrap();
            for round in 0..250 {
                let mut bytes = original.clone();
                for _ in 0..random.random_range(1..4) {
                    let start = random.random_range(0..=bytes.len());
                    let end = (start + random.random_range(0..12)).min(bytes.len());
                    match random.random_range(0..8) {
                        0 => bytes.truncate(start),
                        1..4 => bytes[start..end].iter_mut().take(2).for_each(|byte| *byte = random.random()),
                        _ => drop(
                            bytes.splice(start..end, pieces[random.random_range(0..pieces.len())].to_vec()),
                        ),
                    }
                }
                fuzz(if round % 4 == 0 { "any_trace" } else { format.name() }, &bytes);
            }
        }
    }
}

//! Traces that are cut short, damaged, or past a limit.

use std::io::Write;

use super::*;

#[track_caller]
fn refused(content: impl AsRef<[u8]>, phrases: &[&str]) {
    let output = stats_command(&saved(content).path, "").fails(2, phrases);
    assert!(output.stdout.is_empty());
}

#[test]
fn a_damaged_or_cut_line_is_named() {
    for format in TEXT_FORMATS {
        let text = fixture_text(format);
        let size = ["+ 128", "65536", "65,536", "0x00010000", "128"]
            .into_iter()
            .find(|size| text.contains(size))
            .unwrap();
        let start =
            text.match_indices(size).nth(usize::from(matches!(format, "blkparse" | "ftrace"))).unwrap().0;
        let line = format!("line {}:", text[..start].matches('\n').count() + 1);
        let end = start + size.len();
        refused(format!("{}?{}", &text[..end - 1], &text[end..]), &[&line]);
        refused(&text[..end - 1], &[&line]);
    }
    refused(fixture_text("msr").replacen("Read", "Raed", 1), &["line 1:", "`Raed`"]);
    refused(fixture_text("alibaba").trim_end().trim_end_matches('0'), &["line 5:", "cut short"]);
    refused(fixture_text("blkparse").replacen('\n', "\nnoise\n", 1), &["line 2:"]);
    refused(fixture_text("msr").replace("128166000010000000", "1.28166E+17"), &["line 3:", "spreadsheet"]);
}

#[test]
fn a_damaged_or_cut_binary_trace_names_the_byte() {
    let mut blktrace = fs::read(trace_fixture("blktrace")).unwrap();
    refused(&blktrace[..160], &["byte 148:", "cut short"]);
    blktrace[102] = 0;
    refused(&blktrace, &["byte 100:"]);

    let mut ours = fs::read(trace_fixture("ssdlab")).unwrap();
    for length in [11, 40, 70, ours.len() - 1] {
        refused(&ours[..length], &["byte ", "cut short"]);
    }
    ours[70] ^= 1;
    refused(&ours, &["byte 46:", "damaged"]);
    ours[10] = 3;
    refused(&ours, &["version 3", "upgrade ssdlab"]);

    let zstd = fs::read(fixture("traces/msr-two-frames.zst")).unwrap();
    refused(&zstd[..zstd.len() - 9], &["cut short or damaged by byte"]);
    refused([&zstd[..zstd.len() - 4], b"1234"].concat(), &["checksum"]);
}

#[test]
fn limits_are_stated() {
    refused(fixture_text("spc") + &"7".repeat(70_000), &["line 6", "limit of 64 KiB"]);
    refused(fixture_text("alibaba").replace("65536", "65536000000"), &["line 3:", "4 GiB"]);

    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&fs::read(trace_fixture("blktrace")).unwrap()[..46]).unwrap();
    // A notice with the longest payload, which a reader passes over.
    member.write_all(&[&[0xff, 0xff][..], &[0; 0xffff]].concat()).unwrap();
    let notice = member.finish().unwrap();
    let mut plain = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(&notice[..]), &mut plain).unwrap();
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&plain.repeat(16)).unwrap();
    refused(member.finish().unwrap().repeat(1000), &["limit of 500 times"]);
}

#[test]
fn what_is_no_trace_is_refused_with_the_cause() {
    refused("", &["empty"]);
    refused("Dear diary,\n", &["any known format", "--format"]);
    refused(b"PK\x03\x04rest", &["zip"]);
    refused("fio version 4 iolog\n", &["version 4"]);
    refused("\"Time of Day\",\"Operation\",\"Path\"\n", &["`Detail` is missing"]);
    stats_command(Path::new("no/such/file"), "").fails(2, &["no/such/file"]);
}

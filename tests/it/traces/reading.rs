//! Every format, however it was saved, and selections from it.

use std::io::Write;

use super::*;
use crate::support::{assert_within, number};

#[test]
fn every_format_is_detected_and_gives_the_same_figures() {
    for format in TEXT_FORMATS.into_iter().chain(["blktrace", "ssdlab"]) {
        let stats = stats(&trace_fixture(format));
        assert_eq!(stats["format"], format);
        assert_is_the_fixture(&stats, format);
        if ["fio-iolog", "spc", "alibaba", "tencent", "mqsim"].contains(&format) {
            assert!(stats.get("mean_queue_depth").is_none(), "{format}");
        } else {
            // 6 ms of service within 5.5 ms of busy time.
            assert_within(1e-6, number(&stats["mean_queue_depth"]), 6.0 / 5.5);
            assert_eq!(stats["queue_depth_percent"], serde_json::json!({ "1": 80.0, "2": 20.0 }), "{format}");
            assert_within(1e-6, number(&stats["idle_seconds"]), 3.001 - 0.0055);
        }
    }
    assert_is_the_fixture(&stats(&trace_fixture("blktrace-v8-big-endian")), "version 8");
}

#[test]
fn encodings_line_ends_and_compression_change_nothing() {
    for format in TEXT_FORMATS {
        let text = fixture_text(format);
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(&utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)).unwrap();
        let ways = [
            ("CRLF and a mark", format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()),
            ("CR", text.replace('\n', "\r").into_bytes()),
            ("no last line end", text.trim_end().into()),
            ("a title and blank lines", format!("My trace\n\n{}", text.replace('\n', "\n\n")).into_bytes()),
            ("UTF-16", utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
            ("gzipped UTF-16", gzip.finish().unwrap()),
        ];
        for (way, bytes) in ways {
            assert_is_the_fixture(&stats(&saved(bytes).path), &format!("{format}, {way}"));
        }
    }
    assert_is_the_fixture(&stats(&fixture("traces/msr-two-frames.zst")), "zstd");
}

#[test]
fn utf16_without_its_mark_is_refused_with_the_fix() {
    let trace = saved(fixture_text("msr").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    for command in ["trace stats", "plans", "import --out nowhere"] {
        ssdlab(command)
            .arg(&trace.path)
            .current_dir(scratch().path())
            .fails(2, &["UTF-16", "save it as UTF-8"]);
    }
}

#[test]
fn separators_headers_and_locales_change_nothing() {
    for format in ["msr", "spc", "alibaba", "tencent", "mqsim"] {
        let text = fixture_text(format).replace(' ', ",");
        let ways = [
            format!("first,second,third,fourth,fifth\n{text},,,,\n"),
            text.replace(',', ";").replace('.', ",").replace("65536", "65.536"),
            text.replace(',', "\t").to_uppercase(),
            text.replace(',', "  "),
            text.lines()
                .map(|line| format!("\"{}\"\n", line.replace(',', "\",\"").replace('.', ",")))
                .collect(),
        ];
        for way in ways {
            let stats = stats(&saved(&way).path);
            assert_eq!(stats["format"], format, "{way}");
            assert_is_the_fixture(&stats, &way);
        }
    }
    let french = fixture_text("procmon")
        .replace("\",\"", "\";\"")
        .replace(", ", "; ")
        .replace(',', "\u{a0}")
        .replace(".0", ",0");
    assert_is_the_fixture(&stats(&saved(&french).path), &french);
}

#[test]
fn a_device_a_time_range_and_an_event_kind_can_be_selected() {
    let file = saved(
        "8,0 0 1 0.000000000 1 Q W 0 + 8 [a]\n8,0 0 2 0.000000001 1 Q W 8 + 8 [a]\n8,0 0 3 1.0 1 D W 0 + 16 [a]\n\
         8,16 0 4 2.0 1 D R 0 + 8 [a]\n8,16 0 5 3.0 1 D R 8 + 8 [a]\n8,32 0 6 3.0 1 Q R 8 + 8 [a]\n",
    );
    let selected = |options| stats_command(&file.path, options).json();
    assert_eq!(counts(&selected("")), [2, 1, 0, 0]);
    assert_noted(&selected(""), "--device picks one of `8,0` `8,16`");
    assert_eq!(counts(&selected("--device 8:16")), [2, 0, 0, 0]);
    assert_noted(&selected("--device 8,16"), "other devices, left out: 1");
    assert_noted(&selected("--device 8,32"), "queue (Q) events were counted");
    assert_eq!(counts(&selected("--events Q")), [1, 2, 0, 0]);
    assert_eq!(counts(&selected("--start 1s --end 2s")), [1, 0, 0, 0]);
    stats_command(&file.path, "--device sda").fails(2, &["no requests to that device", "`8,16`"]);
    stats_command(&file.path, "--start 1h").fails(2, &["time range"]);
}

#[test]
fn flushes_trims_and_requeues_are_counted_by_what_reached_the_device() {
    let file = saved(
        "8,0 0 1 0.1 1 D FWS 0 + 8 [a]\n8,0 0 2 0.2 1 D WFS 8 + 8 [a]\n8,0 0 3 0.3 1 D FN [a]\n\
         8,0 0 4 0.4 1 D DS 0 + 8388608 [a]\n8,0 0 5 0.5 1 D R 64 + 8 [a]\n8,0 0 6 0.6 1 R R 64 + 8 [0]\n\
         8,0 0 7 0.7 1 D R 64 + 8 [a]\n8,0 0 8 0.8 1 D R 36 (12 00 ..) [a]\n",
    );
    let stats = stats(&file.path);
    assert_eq!(counts(&stats), [1, 2, 1, 2]);
    assert_eq!(stats["bytes_trimmed"], 4u64 << 30);
    assert_noted(&stats, "Commands other than");
}

#[test]
fn an_assumed_time_unit_is_stated_and_can_be_changed() {
    assert_noted(&stats(&trace_fixture("mqsim")), "nanoseconds were assumed");
    assert_eq!(stats_command(&trace_fixture("mqsim"), "--time-unit us").json()["seconds"], 3000.0);
}

#[test]
fn the_files_of_several_cpus_are_merged_by_time() {
    let folder = scratch();
    let bytes = fs::read(trace_fixture("blktrace")).unwrap();
    for cpu in 0..3 {
        let records: Vec<u8> = bytes[52..].chunks(48).skip(cpu).step_by(2).flatten().copied().collect();
        fs::write(folder.path().join(format!("sda.blktrace.{cpu}")), if cpu < 2 { records } else { vec![] })
            .unwrap();
    }
    assert_eq!(stats(&folder.path().join("sda")), stats(&trace_fixture("blktrace")));
    assert_noted(&stats(&folder.path().join("sda.blktrace.0")), "one of 3 per-CPU files");
}

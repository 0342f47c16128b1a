//! The terminal's text of frozen results, and the sentence of every warning, so that a change of wording shows in review.
//! To accept a change: `INSTA_UPDATE=always cargo test snapshot`, and read the diff.

use std::path::Path;

use insta::assert_snapshot;
use ssdlab_analysis::compare::{Comparison, Filter};
use ssdlab_analysis::findings::{Band, RateUnit};
use ssdlab_analysis::{Analysed, Cache, Concern, Reached, Unchecked, Unsettled, Warning, analyse};
use ssdlab_model::link::LinkSpeed;
use ssdlab_model::units::{Bytes, Nanos};

use crate::terminal::{Page, add_tests, comparison_text, measurement_text};
use crate::words::Words;

fn frozen(name: &str) -> Analysed {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/version-1").join(name);
    analyse(ssdlab_model::result::read(&folder).unwrap())
}

/// Each style is an escape sequence that ends in `m`.
pub(crate) fn unstyled(text: &str) -> String {
    let mut pieces = text.split('\u{1b}');
    let first = pieces.next().unwrap_or_default();
    [first].into_iter().chain(pieces.map(|piece| piece.split_once('m').unwrap().1)).collect()
}

#[test]
fn the_tests_of_frozen_results() {
    let names = [
        "simulated",
        "device",
        "brief-cache",
        "steady-too-early",
        "until-known",
        "replayed",
        "fio",
        "imported",
        "scan",
        "damaged/blocks",
        "damaged/files",
    ];
    for name in names {
        let mut page = Page::default();
        add_tests(&frozen(name), &mut page);
        assert_snapshot!(name.replace('/', "-"), unstyled(&page.finish()));
    }
}

#[test]
fn a_replay() {
    let review = frozen("replayed").review;
    let replay = review.runs[0].measurements.last().unwrap();
    assert_snapshot!(unstyled(&measurement_text(replay, &review.header.target)));
}

#[test]
fn a_comparison() {
    let comparison = Comparison::new(&frozen("batch/1-tray"), &[frozen("batch/2-tray")], &Filter::default());
    assert_snapshot!(unstyled(&comparison_text(&comparison)));
}

#[test]
fn every_warning() {
    let reached = Some(Reached { percent: 12.0, is_of_reads: true });
    let bands = vec![Band { rate: 5000.0, share: 0.1 }, Band { rate: 1400.0, share: 0.9 }];
    let concerns = [
        Concern::InMemory,
        Concern::Cached { reached, by: Cache::BelowDirectIo },
        Concern::Cached { reached, by: Cache::DataJournal },
        Concern::Cached { reached: None, by: Cache::PageCache },
        Concern::Cached { reached: None, by: Cache::SmallWrites(Bytes::kib(16)) },
        Concern::Unwritten { percent: 40.0 },
        Concern::FilesystemCompression,
        Concern::CpuBusy { percent: 98.0, more_threads: Some(2), cores: 8 },
        Concern::CpuBusy { percent: 98.0, more_threads: None, cores: 8 },
        Concern::CpuShared { percent: 95.0, drives: 8 },
        Concern::LinkShared { speed: LinkSpeed::Pcie { generation: 3, lanes: 4 }, mb_per_s: 3500.0 },
        Concern::DriveStarved { idle_percent: 30.0 },
        Concern::HostPaused(Nanos::secs(42)),
        Concern::DepthNotReached {
            reached: 3.2,
            expected: 32,
            is_interface_limit: false,
            is_at_drive: false,
        },
        Concern::DepthNotReached { reached: 3.2, expected: 32, is_interface_limit: true, is_at_drive: true },
        Concern::ForeignIo { theirs: Bytes::mib(300), ours: Bytes::mib(2048) },
        Concern::Throttled { at: Nanos::secs(25), is_onset_known: true, celsius: Some(75.0) },
        Concern::Throttled { at: Nanos::secs(25), is_onset_known: false, celsius: None },
        Concern::ThrottledByOwnCount(Nanos::secs(90)),
        Concern::EngineFallback("io_uring is blocked".into()),
        Concern::Uneven { mean: 1760.0, unit: RateUnit::MbPerS, bands },
        Concern::RoundsNotSteady { rounds: 25 },
        Concern::LevelNotSteady(Unsettled::Drifting(-0.15)),
        Concern::LevelNotSteady(Unsettled::SoonAfterCliff),
        Concern::LevelNotSteady(Unsettled::CapacityUnknown),
        Concern::LevelNotSteady(Unsettled::TooLittleWritten {
            capacities: 0.4,
            needed: 1.0,
            since_cliff: true,
            needed_seconds: Some(3000.0),
        }),
        Concern::IdlePowerFalling { from: 1.2, to: 0.4 },
        Concern::IdlePowerAboveLoad { idle: 2.5, load: 1.5, label: "Random read".into() },
        Concern::DriveHealth { alerts: vec!["few spare blocks".into()], new_media_errors: Some(3) },
    ];
    let warnings =
        concerns.map(Warning::from).map(|warning| format!("{}: {}", warning.code().name(), warning.words()));
    let checks = [
        Unchecked::KernelCounters,
        Unchecked::Throttling,
        Unchecked::Cpu,
        Unchecked::UnwrittenBlocks,
        Unchecked::Imported,
    ];
    assert_snapshot!([&warnings[..], &checks.map(|check| check.words())].concat().join("\n"));
}

//! Synthesised traces against the published statistics.

use super::*;
use crate::support::{assert_within, number};

fn synthesise(profile: &Path, options: &str) -> Saved {
    let file = saved("");
    ssdlab(&format!("trace synth {options}")).arg(profile).arg("--out").arg(&file.path).succeeds();
    file
}

/// `sizes` are the shares of 4, 16, 32 and 64 KiB; 0 where none was published.
#[track_caller]
fn published(
    name: &str,
    requests: [u64; 2],
    sizes: [f64; 4],
    sequential: Option<f64>,
    depth: Option<f64>,
) -> Value {
    let stats = stats(&synthesise(Path::new(name), "").path);
    assert_eq!(stats["synthesised"], true);
    assert_eq!(counts(&stats)[..2], requests);
    for (size, share) in
        ["4096", "16384", "32768", "65536"].into_iter().zip(sizes).filter(|(_, share)| *share > 0.0)
    {
        assert!((number(&stats["size_percent"][size]) - share).abs() < 1.0, "{size} in {stats}");
    }
    assert!(
        sequential.is_none_or(|share| (number(&stats["sequential_percent"]) - share).abs() < 1.0),
        "{stats}"
    );
    depth.inspect(|depth| assert_within(5.0, number(&stats["mean_queue_depth"]), *depth));
    stats
}

#[test]
fn the_profiles_of_2010_have_the_published_figures() {
    let light = published("light-2010", [37_501, 20_268], [30.0, 11.0, 22.0, 13.0], None, Some(6.09));
    assert!(number(&light["sequential_percent"]) < 30.0);
    assert_within(5.0, number(&light["seconds"]), 300.0);
    let heavy = published("heavy-2010", [128_895, 72_411], [30.0, 12.0, 14.0, 20.0], Some(44.0), Some(3.59));
    assert_within(5.0, number(&heavy["seconds"]), 22.0 * 60.0);
    published("gaming-2010", [75_206, 4_592], [20.0, 0.0, 20.0, 40.0], Some(69.0), Some(7.76));
}

#[test]
fn the_profiles_of_2011_have_the_published_figures() {
    published("light-2011", [372_630, 459_709], [27.0, 8.0, 6.0, 5.0], None, None);
    let heavy =
        published("heavy-2011", [2_168_893, 1_783_447], [28.0, 10.0, 10.0, 4.0], Some(42.0), Some(4.625));
    assert_within(1.0, number(&heavy["bytes_written"]), 106.32e9);
    assert!((number(&heavy["queue_depth_percent"]["1"]) - 59.0).abs() < 1.0);
}

#[test]
fn todays_profiles_have_their_stated_figures() {
    published("game-load", [120_000, 3_000], [12.0, 10.0, 18.0, 32.0], Some(55.0), Some(8.0));
    let install =
        published("large-install", [70_000, 130_000], [20.0, 8.0, 0.0, 10.0], Some(75.0), Some(4.0));
    assert_within(1.0, number(&install["bytes_written"]), 40e9);
    let model = published("model-load", [56_000, 0], [3.0, 0.0, 0.0, 0.0], Some(92.0), Some(2.5));
    assert_within(5.0, number(&model["bytes_read"]), 16e9);
}

#[test]
fn a_users_profile_is_met_with_any_seed_and_stays_marked() {
    let profile = fixture("traces/profile-v1.toml");
    let files = [1, 1, 2, 3].map(|seed| synthesise(&profile, &format!("--seed {seed}")));
    let bytes = files.each_ref().map(|file| fs::read(&file.path).unwrap());
    assert!(bytes[0] == bytes[1] && bytes[1] != bytes[2]);
    for file in &files {
        let stats = stats(&file.path);
        assert_eq!(counts(&stats), [7000, 3000, 0, 0]);
        assert_within(1.0, number(&stats["bytes_written"]), 60e6);
        assert_within(1.0, number(&stats["sequential_percent"]), 15.0);
        assert_within(5.0, number(&stats["mean_queue_depth"]), 4.0);
    }
    let iolog = synthesise(&profile, "--to iolog");
    assert!(ssdlab("trace stats").arg(&iolog.path).succeeds().contains("synthesised"));
}

#[test]
fn an_impossible_profile_is_refused_with_the_cause() {
    let good = fs::read_to_string(fixture("traces/profile-v1.toml")).unwrap();
    for (from, to, phrase) in [
        ("version = 1", "version = 2\nnovelty = 1", "upgrade ssdlab"),
        ("reads =", "raeds =", "line 3: unknown field `raeds`"),
        ("60MB", "60GB", "give `written` from"),
        ("16k = 30", "16k = 10", "come to 80.0%"),
        ("queue_depth = 4", "queue_depth = 0.5", "`queue_depth`"),
        ("4k =", "1000 =", "multiple of 512"),
    ] {
        let file = saved(good.replace(from, to));
        ssdlab("trace synth")
            .arg(&file.path)
            .arg("--out")
            .arg(file.folder.path().join("out"))
            .fails(2, &[phrase]);
    }
    ssdlab("trace synth heavy2010 --out unused").fails(2, &["did you mean `heavy-2010`"]);
}

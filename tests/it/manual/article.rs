//! The page on charts for an article, run by a shell as it is written.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::pages::Page;
use crate::report::verdict;
use crate::support::{Expect, scratch};

/// The first two tables of tests in the classic reviews' methods, and RAID 0.
const TESTS: &str = "four-corners compressibility transfer-size queue-depth response-time consistency spare-area trim \
    fill-states storage-bench degrade-recover directory-copy power raid write-cache peak heat-soak idle-wake mixed \
    latency-under-load flush working-set";

#[test]
fn one_command_makes_each_chart_and_the_demo_has_a_true_verdict() {
    let folder = scratch();
    let page = Page::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference/charts.md"));
    let style = page.blocks().find(|block| block.info == "toml").unwrap().text;
    fs::write(folder.path().join("site.toml"), style).unwrap();
    let script: String = page.blocks().filter(|block| block.is_shell()).map(|block| block.text).collect();
    let bin = Path::new(env!("CARGO_BIN_EXE_ssdlab")).parent().unwrap();
    let said = Command::new("/bin/sh").args(["-ec", &script]).env("PATH", bin).current_dir(&folder).exits(0);
    assert!(!String::from_utf8_lossy(&said.stderr).contains("would not fit"));

    let titles: Vec<&str> =
        script.lines().filter_map(|line| line.strip_prefix("draw --title '")?.split('\'').next()).collect();
    let files: Vec<_> =
        fs::read_dir(folder.path().join("charts")).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), titles.len());
    for test in TESTS.split_whitespace() {
        assert!(
            files.iter().any(|file| file.file_name().unwrap().to_str().unwrap().starts_with(test)),
            "{test}"
        );
    }
    for file in &files {
        let svg = fs::read_to_string(file).unwrap();
        let picture = roxmltree::Document::parse(&svg).unwrap();
        let texts: Vec<&str> =
            picture.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect();
        let has = |words: &str| texts.iter().any(|text| text.contains(words));
        assert!(
            titles.contains(&texts[1]) && has("Example Reviews") && has("[simulated]"),
            "{file:?}: {texts:?}"
        );
        assert_eq!(picture.root_element().attribute("height"), Some("675"));
        // Only the TLC drive has a cache or gets hot, but every drive is in every chart, in its own colour.
        let drives =
            [("TLC NVMe", "own0"), ("Compressing SATA", "c1"), ("MLC SATA", "c2"), ("2 × MLC SATA", "c3")];
        let is_of_array = file.to_str().unwrap().contains("raid-four-corners");
        for (name, colour) in &drives[if is_of_array { 3 } else { 0 }..] {
            let mut classes = picture
                .descendants()
                .filter_map(|node| node.attribute("class"))
                .flat_map(|all| all.split(' '));
            assert!(has(name) && classes.any(|class| class == *colour), "{file:?} lacks {name}");
        }
    }

    let results =
        ["tlc-nvme", "mlc-sata", "compressing-sata", "pair"].map(|name| folder.path().join("lab").join(name));
    let verdicts = verdict::check_each(&results[..3]);
    let topics: Vec<&str> = verdicts[0].lines().map(|line| line.topic).collect();
    for topic in ["Speed", "Uses", "After the cache", "Steadiness", "Heat", "Power", "Ahead", "Behind"] {
        assert!(topics.contains(&topic), "{topic}");
    }
    assert!(
        verdicts[0].trails.iter().any(|line| line.text.contains("of idle") && line.text.contains("3rd of 3"))
    );
    // The demo's NVMe drive has no power-loss protection.
    assert!(
        verdicts[0].uses[4].text.starts_with("It is poor for servers that write all day: flushed writes")
    );
    assert!(verdict::check_each(&results)[1].lines().any(|line| line.topic == "In an array"));
}

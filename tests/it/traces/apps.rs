//! The recordings of real applications, against their manifest, their recipes and the manual.

use std::collections::BTreeSet;

use super::*;
use crate::support::number;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

struct Scenario {
    name: String,
    entry: toml::Value,
    file: PathBuf,
    stats: Value,
}

impl Scenario {
    fn text(&self, key: &str) -> &str {
        self.entry[key].as_str().unwrap()
    }
}

fn suite() -> Vec<Scenario> {
    let manifest: toml::Table =
        fs::read_to_string(project("crates/trace/apps/suite.toml")).unwrap().parse().unwrap();
    let scenario = |entry: &toml::Value| {
        let name = entry["name"].as_str().unwrap().to_owned();
        let file = project(&format!("crates/trace/apps/{name}.ssdtrace"));
        Scenario { name, entry: entry.clone(), stats: stats(&file), file }
    };
    manifest["scenarios"].as_array().unwrap().iter().map(scenario).collect()
}

#[test]
fn each_scenario_has_a_recipe_and_a_whole_recording_that_names_its_program() {
    let suite = suite();
    let listed: BTreeSet<_> = suite.iter().map(|scenario| scenario.name.clone()).collect();
    for (folder, ending) in [("crates/trace/apps", ".ssdtrace"), ("scenarios/recipes", ".sh")] {
        let files = fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().file_name());
        let names = files.filter_map(|name| Some(name.to_str()?.strip_suffix(ending)?.to_owned()));
        assert_eq!(names.collect::<BTreeSet<_>>(), listed, "{folder}");
    }
    for scenario in &suite {
        let [program, version, filesystem] =
            ["program", "version", "filesystem"].map(|key| scenario.text(key));
        // Lost events, and requests without a completion, would each add a note.
        let note = format!("Of its source: Recorded from {program} {version} on {filesystem}.");
        assert_eq!(scenario.stats["notes"], serde_json::json!([note]), "{}", scenario.name);
        assert_eq!(scenario.stats["synthesised"], false);
    }
    let total = |key: &str| suite.iter().map(|scenario| number(&scenario.stats[key])).sum::<f64>();
    assert!(total("bytes_written") < 9e9 && total("bytes_read") < 12e9);
    assert!(suite.iter().map(|scenario| scenario.file.metadata().unwrap().len()).sum::<u64>() < 4_000_000);
}

#[test]
fn the_manual_has_each_scenarios_description_and_statistics() {
    let manual = fs::read_to_string(project("docs/reference/profiles.md")).unwrap();
    let (mut descriptions, mut statistics) = (String::new(), String::new());
    for scenario in suite() {
        let [name, kind, program, version, did] =
            ["name", "kind", "program", "version", "did"].map(|key| scenario.text(key));
        descriptions += &format!("| `{name}` | {kind} | {program} {version} | {did} |\n");
        let figure = |key: &str| number(&scenario.stats[key]);
        statistics += &format!(
            "| `{name}` | {} | {:.0} | {} | {:.0} | {} | {:.0}% | {:.1} |\n",
            figure("reads"),
            figure("bytes_read") / 1e6,
            figure("writes"),
            figure("bytes_written") / 1e6,
            figure("flushes"),
            figure("sequential_percent"),
            figure("mean_queue_depth"),
        );
    }
    assert!(
        manual.contains(&descriptions) && manual.contains(&statistics),
        "docs/reference/profiles.md should have these rows:\n\n{descriptions}\n{statistics}"
    );
}

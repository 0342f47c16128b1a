//! The plans `power-cut` and `postgres`, against drives whose losses and flush costs are known.

#[cfg(target_os = "linux")]
mod database;
#[cfg(target_os = "linux")]
mod real;

use serde_json::Value;

use crate::support::{Expect, scratch, ssdlab};

fn metrics(result: &Value) -> &Value {
    &result["tests"]["power-cut"]["metrics"]
}

fn claim<'a>(result: &'a Value, id: &str) -> &'a str {
    let claims = result["assessment"]["claims"].as_array().unwrap();
    claims.iter().find(|claim| claim["id"] == id).unwrap_or_else(|| panic!("{claims:#?}"))["text"]
        .as_str()
        .unwrap()
}

/// The result, and what each round's check found.
fn simulate(behaviour: &str, cuts: u32, status: i32) -> (Value, Vec<Value>) {
    let folder = scratch();
    let review = format!(
        "review sim:reference,capacity=256MiB,power_loss={behaviour} --plan power-cut --set cuts={cuts} --set time=400ms \
         --set span=2MiB --out result --json"
    );
    let printed = ssdlab(&review).current_dir(&folder).exits(status).stdout;
    let journal = std::fs::read_to_string(folder.path().join("result/journal.jsonl")).unwrap();
    let records = journal.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let checks: Vec<Value> = records.filter_map(|record| record.get("cut_checked").cloned()).collect();
    assert_eq!(checks.len(), cuts as usize);
    (serde_json::from_slice(&printed).unwrap(), checks)
}

#[test]
fn an_honest_or_a_protected_simulated_drive_is_never_accused() {
    for behaviour in ["honest", "protected"] {
        let (result, _) = simulate(behaviour, 200, 0);
        let metrics = metrics(&result);
        assert_eq!([&metrics["lost_writes"], &metrics["corrupt_blocks"]], [0.0, 0.0], "{behaviour}");
        assert!(metrics["confirmed_cuts"] == 200.0 && metrics["checked_writes"].as_f64() > Some(10_000.0));
        assert!(claim(&result, "keeps-flushed-data").contains("more than 2% of its cuts is ruled out"));
    }
}

#[test]
fn the_losses_of_a_faulty_simulated_drive_are_counted_as_it_counts_them() {
    for behaviour in ["lying", "tearing"] {
        let (result, checks) = simulate(behaviour, 200, 1);
        for check in &checks {
            assert_eq!([&check["lost"], &check["torn"]], [&check["truth"]["lost"], &check["truth"]["torn"]]);
            assert!(check["lost"].as_u64() > Some(0) && check["corrupt"] == 0, "{check}");
        }
        let text = claim(&result, "loses-flushed-data");
        assert_eq!(text.contains("torn"), behaviour == "tearing", "{text}");
        assert!(behaviour == "tearing" || text.contains("out of order"), "{text}");
        let uses = &result["assessment"]["uses"];
        assert_eq!([&uses["server"]["verdict"], &uses["games"]["verdict"]], ["poor", "unknown"]);
    }
}

#[test]
fn one_clean_cut_is_weak_evidence() {
    let (result, _) = simulate("honest", 1, 0);
    let text = claim(&result, "keeps-flushed-data");
    assert!(text.contains("One clean cut proves little") && text.contains("FUA writes yet"), "{text}");
}

#[test]
fn flushes_that_are_too_fast_are_a_reason_to_cut_the_power_until_that_is_done() {
    let folder = scratch();
    let run = |arguments: &str| {
        let review = format!("review sim:tlc-nvme-1tb,capacity=1GiB,power_loss=protected --json {arguments}");
        ssdlab(&review).current_dir(&folder).json()
    };
    let result = run("--plan postgres --set time=20ms --out result");
    assert!(claim(&result, "flush-too-fast").contains("`power-cut`"));
    let claims = result["assessment"]["claims"].as_array().unwrap();
    assert!(claims.iter().any(|own| own["id"] == "flush-too-fast" && own["tone"] == "inconclusive"));
    assert!(claim(&result, "postgres").contains("fast enough for a busy database"));
    let shown = ssdlab("show result").current_dir(&folder).succeeds();
    assert!(shown.contains("What to do: Its flushes are too fast for flash"), "{shown}");
    let result = run("--plan power-cut --set time=100ms --set span=2MiB --add-to result");
    assert!(
        result["assessment"]["claims"].as_array().unwrap().iter().all(|own| own["id"] != "flush-too-fast")
    );
}

#[test]
fn a_batch_fails_the_drive_that_lies_and_holds_the_others_to_their_limits() {
    let folder = scratch();
    let limits = "ssdlab_limits = 1\nlimit = [{ metric = 'power-cut.confirmed_cuts', min = 3 }, { metric = 'power-cut.lost_writes', max = 0 }]";
    std::fs::write(folder.path().join("limits.toml"), limits).unwrap();
    let drives = "sim:reference,capacity=256MiB sim:reference,capacity=256MiB,power_loss=lying";
    let plan =
        "--plan power-cut --set cuts=3 --set time=200ms --set span=2MiB --limits limits.toml --out tray";
    ssdlab(&format!("review {drives} {plan}")).current_dir(&folder).exits(1);
    let mut results: Vec<_> =
        std::fs::read_dir(folder.path().join("tray")).unwrap().map(|own| own.unwrap().path()).collect();
    results.retain(|path| path.is_dir());
    results.sort();
    for (result, status) in results.iter().zip([0, 1]) {
        ssdlab("judge").arg(result).exits(status);
    }
    let without_limits = plan.replace("--limits limits.toml --out tray", "--out bare");
    ssdlab(&format!("review {drives} {without_limits}")).current_dir(&folder).fails(1, &["did not keep"]);
}

#[test]
fn the_record_is_never_kept_on_the_drive_under_test() {
    let folder = scratch();
    ssdlab("review . --plan power-cut --yes --out result").current_dir(&folder).fails(2, &["another drive"]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

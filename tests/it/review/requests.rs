//! The front door as a front end uses it: requests, updates, questions and replies, all as JSON.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Mutex;

use serde_json::{Value, json};
use ssdlab::{Ask, ErrorCode, ErrorKind, Question, Request, Risk, Schema, Setup, Stop, Update};

use crate::support::{Expect, fixture, scratch, ssdlab};

#[allow(dead_code)]
#[path = "../../../examples/check_and_compare.rs"]
mod example;

const DRIVE: &str = "sim:reference,capacity=256MiB";

#[track_caller]
fn assert_fits(name: &str, document: &Value) {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema = serde_json::from_str(&Schema::named(name).unwrap().json).unwrap();
    compiler.add_resource("urn:schema", schema).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    schemas.validate(document, index).unwrap_or_else(|misfit| panic!("{misfit:#}"));
}

/// Performs a request. All that goes in and comes out must survive JSON, and fit its schema.
#[track_caller]
fn perform(sent: Value, ask: Ask) -> (ssdlab::Result<Value>, Vec<Update>) {
    assert_fits("request", &sent);
    let request: Request = serde_json::from_value(sent).unwrap();
    assert_eq!(serde_json::from_value::<Request>(json!(request)).unwrap(), request);
    let updates = Mutex::new(Vec::new());
    let reply = request.perform(ask, &Stop::new(), |update| updates.lock().unwrap().push(update));
    let updates = updates.into_inner().unwrap();
    assert_eq!(serde_json::from_str::<Vec<Update>>(&json!(updates).to_string()).unwrap(), updates);
    updates.iter().rev().take(2).for_each(|update| assert_fits("update", &json!(update)));
    match &reply {
        Ok(reply) => assert_fits("reply", &json!(reply)),
        Err(error) => assert_eq!(&serde_json::from_value::<ssdlab::Error>(json!(error)).unwrap(), error),
    }
    (reply.map(|reply| json!(reply)), updates)
}

#[track_caller]
fn reply(sent: Value) -> Value {
    perform(sent, None).0.unwrap()
}

fn review(target: &str, name: &str, out: &Path) {
    let setup = Setup::new(target).only("four-corners").set("four-corners.time", "50ms").name(name).out(out);
    setup.prepare().unwrap().run(&Stop::new(), |_| {}).unwrap().finish().unwrap();
}

#[test]
fn a_review_in_json_tells_its_progress_and_gives_what_the_command_prints() {
    let folder = scratch();
    let out = folder.path().join("result");
    let choices = json!({ "only": ["four-corners"], "set": ["four-corners.time=50ms"], "name": "Alpha" });
    let setup = json!({ "target": DRIVE, "choices": choices, "mode": { "new": out } });
    assert_eq!(
        reply(json!({ "forecast-review": setup }))["forecast"]["tests"]["four-corners"]["status"],
        "pending"
    );
    assert!(!out.exists());

    let (outcome, updates) = perform(json!({ "review": setup }), None);
    let (outcome, updates) = (&outcome.unwrap()["outcome"], json!(updates));
    assert!(updates[0]["notice"].as_str().unwrap().contains("simulated time"), "{updates}");
    assert_eq!(updates[1]["progress"]["progress"]["event"]["test-began"]["name"], "four-corners");
    let last = updates.as_array().unwrap().last().unwrap();
    assert_eq!(last["progress"]["progress"]["event"], json!({ "test-ended": { "status": "done" } }));
    assert_eq!((&outcome["failure"], &outcome["report"]), (&Value::Null, &json!(out.join("report.html"))));
    assert_eq!(outcome["result"], ssdlab("show --json").arg(&out).json());
    assert_eq!(reply(json!({ "show": { "result": out } }))["review"], outcome["result"]);
    assert_eq!(reply(json!({ "resume": { "result": out } }))["outcome"]["result"], outcome["result"]);

    let assessment = ssdlab::Review::open(&out).unwrap().assessment();
    assert_eq!(json!(assessment), outcome["result"]["assessment"]);
    let laptop = assessment.uses.get("laptop").unwrap();
    assert!(laptop.verdict == ssdlab::Grade::Unknown && !laptop.support.lacks.is_empty(), "{laptop:?}");

    reply(json!({ "edit": { "result": out, "name": "Beta" } }));
    let found = reply(json!({ "list-metrics": { "results": [out], "search": "random read" } }));
    assert!(found["metric-list"]["metrics"][0]["name"].as_str().unwrap().starts_with("four-corners."));
    let compared = reply(json!({ "compare": { "results": [out, out], "threshold": 5 } }));
    assert_eq!(compared["comparison"]["regressions"], json!([]));
    let (page, table) = (folder.path().join("page.html"), folder.path().join("table.csv"));
    reply(json!({ "report": { "results": { "paths": [out] }, "out": page } }));
    let written =
        reply(json!({ "export": { "results": { "paths": [out] }, "format": "csv", "out": table } }));
    assert_eq!(written["written"]["path"], json!(table));
    assert!([page, table].iter().all(|path| fs::read_to_string(path).unwrap().contains("Beta")));
}

#[test]
fn a_batch_in_json_names_the_drive_of_each_update_and_is_judged() {
    let folder = scratch();
    let [tray, limits] = ["tray", "limits.toml"].map(|name| folder.path().join(name));
    let choices = json!({ "only": ["four-corners"], "set": ["four-corners.time=50ms"], "name": "Unit" });
    let batch = json!({ "targets": [DRIVE, DRIVE], "choices": choices, "out": tray });
    assert_eq!(reply(json!({ "forecast-batch": batch }))["batch-forecast"]["drives"][1]["drive"], "Unit #2");
    let (outcome, updates) = perform(json!({ "batch": batch }), None);
    assert_eq!(outcome.unwrap()["batch-outcome"]["result"], ssdlab("show --json").arg(&tray).json());
    let drive = |update| if let Update::Progress { drive, .. } = update { drive } else { None };
    let drives: BTreeSet<String> = updates.into_iter().filter_map(drive).collect();
    assert_eq!(Vec::from_iter(drives), ["Unit #1", "Unit #2"]);

    reply(json!({ "draft-limits": { "results": [tray], "out": limits } }));
    assert_eq!(
        reply(json!({ "judge": { "results": [tray], "limits": limits } }))["judgement"]["passed"],
        true
    );
}

#[test]
fn a_drive_that_has_left_its_batch_does_not_redraw_the_page_that_it_lies_beside() {
    let folder = scratch();
    let run = |arguments: &str| ssdlab(arguments).current_dir(folder.path()).succeeds();
    let quick = "--only four-corners --set four-corners.time=20ms";
    run(&format!("review {DRIVE} {DRIVE} {quick} --name Unit --out tray"));
    run(&format!("review {DRIVE} {quick} --name Rival --out shelf/rival"));
    for (drive, number) in fs::read_dir(folder.path().join("tray")).unwrap().flatten().zip(1..) {
        if drive.path().is_dir() {
            fs::rename(drive.path(), folder.path().join(format!("shelf/unit-{number}"))).unwrap();
        }
    }
    run("report shelf --out shelf/report.html");
    let page = || fs::read_to_string(folder.path().join("shelf/report.html")).unwrap();
    let before = page();
    let mut units = (1..=3).map(|number| format!("shelf/unit-{number}"));
    run(&format!("edit {} --name Renamed", units.find(|unit| folder.path().join(unit).exists()).unwrap()));
    assert!(before.contains("Rival") && page() == before);
}

#[test]
fn consent_is_a_question_that_survives_json_and_only_the_right_answer_gives_it() {
    let folder = scratch();
    let (file, content) = (folder.path().join("precious.bin"), vec![7; 1 << 20]);
    fs::write(&file, &content).unwrap();
    let request = json!({ "run": { "target": file, "workload": { "rw": "write", "ios": 8 } } });
    let refusal = perform(request.clone(), None).0.unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::NeedsDestroy);
    assert_eq!(refusal.fields().destroy_id.as_deref(), Some("precious.bin"));

    let asked = RefCell::new(Vec::new());
    let answering = |answer: Option<&str>| {
        let ask = |question: &Question| {
            assert_fits("question", &json!(question));
            asked.borrow_mut().push(serde_json::from_value::<Question>(json!(question)).unwrap());
            answer.map(str::to_owned)
        };
        perform(request.clone(), Some(&ask)).0
    };
    assert!(answering(None).is_err() && answering(Some("yes")).is_err());
    assert!(fs::read(&file).unwrap() == content);
    assert_eq!(answering(Some("precious.bin")).unwrap()["measured"]["write"]["ios"], 8);
    assert!(fs::read(&file).unwrap() != content);
    let asked = asked.into_inner();
    assert!(asked.len() == 3 && asked[0].text.contains("destroy everything"), "{asked:?}");
    assert!(matches!(&asked[0].risk, Risk::Destroy { id, .. } if id == "precious.bin"));
}

#[test]
fn the_other_requests_work_in_json() {
    let folder = scratch();
    let at = |name: &str| folder.path().join(name);
    let checked = reply(json!({ "check": { "target": DRIVE, "out": at("check") } }));
    assert_eq!(checked["outcome"]["result"]["answers"]["health"]["verdict"], "pass");
    fs::write(at("data"), vec![1; 1 << 20]).unwrap();
    let scanned = reply(json!({ "scan": { "path": at("data"), "out": at("scan") } }));
    assert_eq!(scanned["outcome"]["result"]["complete"], true);
    let imported =
        reply(json!({ "import": { "files": [fixture("cases/kdiskmark.txt")], "out": at("imported") } }));
    assert!(imported["outcome"]["result"]["imported_from"].as_str().unwrap().contains("KDiskMark"));
    let arguments = ["--name=a", "--rw=randread", "--filename=null:", "--size=1m"];
    let fio = reply(json!({ "fio": { "arguments": arguments, "out": at("fio") } }));
    assert_eq!(fio["outcome"]["result"]["complete"], true);

    assert!(reply(json!({ "list-plans": {} }))["plans"]["suites"].to_string().contains("\"quick\""));
    assert!(reply(json!({ "print-plan": { "name": "quick" } }))["toml"].is_string());
    let (trace, copy) = (fixture("version-1/unaligned.ssdtrace"), at("copy.ssdtrace"));
    reply(json!({ "convert-trace": { "input": { "files": [trace] }, "output": { "out": copy } } }));
    let described = reply(json!({ "describe-trace": { "files": [copy] } }));
    assert_eq!(described["trace-summary"], ssdlab("trace stats --json").arg(&copy).json());
    let replayed = reply(json!({ "replay": { "file": copy, "target": DRIVE, "timing": "no-idle" } }));
    assert_eq!(replayed["measured"]["complete"], true);
}

#[test]
fn a_request_that_lacks_something_or_is_mistyped_is_refused() {
    let kinds = "forecast-review batch resume check-smart-report run fio show edit report compare judge draft-limits \
        list-metrics export import attach-power describe-trace convert-trace synthesise-trace replay review check scan";
    for kind in kinds.split_whitespace() {
        let request: Request = serde_json::from_value(json!({ kind: {} })).unwrap();
        let error = request.perform(None, &Stop::new(), |_| {}).expect_err(kind);
        assert_eq!(error.kind(), ErrorKind::Input, "{kind}: {error}");
    }
    let mistyped = json!({ "review": { "target": DRIVE, "choices": { "readonly": true } } });
    assert!(serde_json::from_value::<Request>(mistyped).unwrap_err().to_string().contains("`readonly`"));
    // What the command's parser would have caught.
    for (impossible, cause) in [
        (json!({ "run": { "target": DRIVE, "workload": { "ios": 1, "random_percent": 101 } } }), "101%"),
        (json!({ "check": { "target": DRIVE, "advertised": { "rated_read": 0 } } }), "rated"),
        (json!({ "compare": { "threshold": -1 } }), "-1%"),
        (json!({ "draft-limits": { "margin": 100 } }), "100%"),
    ] {
        let error = perform(impossible, None).0.unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.cause().contains(cause), "{error}");
    }
}

#[test]
fn the_command_lists_every_schema_and_prints_each() {
    let listed = ssdlab("schema").succeeds();
    let names: Vec<&str> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(["result", "forecast", "drives", "request"].iter().all(|name| names.contains(name)), "{listed}");
    for name in names {
        let schema = ssdlab(&format!("schema {name}")).json();
        assert!(schema["$schema"].is_string() && schema["description"].is_string(), "{name}");
    }
    ssdlab("schema reslt").fails(2, &["there is no schema `reslt`", "`result`"]);
}

#[test]
fn the_example_checks_a_folder_compares_two_results_and_draws_a_chart() {
    let folder = scratch();
    let [fast, slow, out] = ["fast", "slow", "out"].map(|name| folder.path().join(name));
    review(DRIVE, "Fast", &fast);
    review("sim:neutron-240,capacity=256MiB", "Slow", &slow);
    let mut screen = Vec::new();
    // A folder in memory gets a small test file, and one on the machine's own drive would get gigabytes.
    let memory = cfg!(target_os = "linux").then(|| tempfile::tempdir_in("/dev/shm").unwrap());
    let checked = memory.as_ref().map_or(Path::new(DRIVE), |memory| memory.path());
    example::check(checked, &out, None, &mut screen).unwrap();
    example::compare([&fast, &slow], &out, &mut screen).unwrap();

    let screen = String::from_utf8(screen).unwrap();
    for phrase in ["Checking ", "  capacity: ", "% on Slow", "Wrote "] {
        assert!(screen.contains(phrase), "`{phrase}` is not in:\n{screen}");
    }
    assert!(ssdlab::Review::open(out.join("check")).unwrap().check.is_some());
    let chart = fs::read_to_string(out.join("chart.svg")).unwrap();
    assert!(["<svg", "Fast", "Slow", "imulated"].iter().all(|word| chart.contains(word)), "{chart}");
}

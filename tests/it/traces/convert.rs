//! Our own format, and fio's iolog.

use super::*;
use crate::support::tool;

fn convert(from: &Path, to: &Path) -> Command {
    let mut command = ssdlab("trace convert");
    command.arg(from).arg("--out").arg(to);
    command
}

#[test]
fn conversion_keeps_every_figure() {
    let folder = scratch();
    let (ours, iolog) = (folder.path().join("a.ssdtrace"), folder.path().join("a.iolog"));
    for format in ["blktrace", "procmon", "fio-iolog"] {
        convert(&trace_fixture(format), &ours).succeeds();
        let (mut before, mut after) = (stats(&trace_fixture(format)), stats(&ours));
        for key in ["format", "notes"] {
            before[key].take();
            after[key].take();
        }
        assert_eq!(before, after, "{format}");
        convert(&ours, &iolog).succeeds();
        assert_eq!(stats(&iolog)["format"], "fio-iolog");
        assert_is_the_fixture(&stats(&iolog), format);
    }
}

#[test]
fn nothing_but_our_own_output_is_overwritten_and_a_failure_leaves_nothing() {
    let ours = saved(fs::read(trace_fixture("ssdlab")).unwrap());
    convert(&ours.path, &ours.path).fails(2, &["one of the inputs"]);
    let precious = saved("my thesis");
    convert(&ours.path, &precious.path).fails(2, &["not a trace that ssdlab could make again"]);
    assert_eq!(fs::read(&precious.path).unwrap(), b"my thesis");
    convert(&ours.path, precious.folder.path()).fails(2, &["is a folder"]);

    convert(&saved(fixture_text("spc") + "0,1,oops\n").path, &ours.path).fails(2, &["line 6"]);
    assert_is_the_fixture(&stats(&ours.path), "after a failure");
    assert_eq!(ours.folder.path().read_dir().unwrap().count(), 1);
}

#[test]
#[ignore = "needs fio"]
fn fio_replays_our_iolog() {
    let file = saved(
        "8,0 0 1 0.00 1 D W 0 + 8 [a]\n8,0 0 2 0.01 1 D FN [a]\n8,0 0 3 0.02 1 D R 0 + 16 [a]\n\
         8,16 0 4 0.03 1 D R 8 + 8 [a]\n8,0 0 5 0.30 1 D D 0 + 128 [a]\n",
    );
    let iolog = file.folder.path().join("out.iolog");
    convert(&file.path, &iolog).succeeds();
    let log = format!("--read_iolog={}", iolog.display());
    let target = format!("--replay_redirect={}", file.folder.path().join("image").display());
    let text = tool("fio", ["--name=replay", "--ioengine=null", "--output-format=json", &log, &target]);
    let job = &serde_json::from_str::<Value>(&text[text.find('{').unwrap()..]).unwrap()["jobs"][0];
    assert_eq!(
        ["read", "write", "trim"].map(|op| job[op]["io_bytes"].as_u64().unwrap()),
        [12_288, 4096, 65_536]
    );
    assert_eq!(job["read"]["total_ios"], 2);
    assert!(job["job_runtime"].as_u64().unwrap() >= 280, "{}", job["job_runtime"]);
}

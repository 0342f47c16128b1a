//! Drives that fail, warn, move and vanish.

use serde_json::{Value, json};

use super::super::fixtures::fingerprint;
use super::{BAD_OFFSET, Guest};
use crate::support::Expect;

const SHORT: &str = r#"{ rw = "read", bs = "64k", span = "1MiB", ios = 50 }"#;

/// Starts a review, and returns once the drive has served many more reads than [`SHORT`] asks for.
fn start(guest: &mut Guest, path: &str, arguments: &str) {
    let reads = format!("$(awk '{{ print $1 }}' /sys/block/{}/stat)", path.trim_start_matches("/dev/"));
    let review = format!("(ssdlab review {path} {arguments} >/tmp/out 2>/tmp/err; echo $? >/tmp/status)");
    let wait = format!("until [ {reads} -gt $goal -o -s /tmp/status ]; do sleep 0.1; done");
    guest.sh(format!("rm -f /tmp/status; goal=$(({reads} + 300)); {review} & {wait}")).succeeds();
}

/// Ends as the review that [`start`] began does.
pub const FINISH: &str =
    "until [ -s /tmp/status ]; do sleep 0.1; done; cat /tmp/out; cat /tmp/err >&2; exit $(cat /tmp/status)";

/// The first test is kept and the second failed; returns why.
#[track_caller]
fn reason_of_failure(guest: &mut Guest, name: &str) -> String {
    let result = guest.sh(format!("ssdlab show /tmp/{name} --json")).json();
    let tests = &result["tests"];
    assert_eq!([&tests["first"]["status"], &tests["second"]["status"]], ["done", "failed"], "{result:#}");
    assert!(result["complete"] == false && !tests["first"]["metrics"].as_object().unwrap().is_empty());
    tests["second"]["reason"].as_str().unwrap().to_owned()
}

pub fn media_error(guest: &mut Guest) {
    let path = guest.node("FAULTY");
    let arguments = guest
        .plan("faulty", &[("first", SHORT), ("second", r#"{ rw = "read", bs = "64k", bytes = "100%" }"#)]);
    guest.sh(format!("ssdlab review {path} {arguments}")).exits(1);
    let reason = reason_of_failure(guest, "faulty");
    assert!(
        reason.replace(',', "").contains(&BAD_OFFSET.to_string()) && reason.contains("media error"),
        "{reason}"
    );
}

pub fn smart_warning(guest: &mut Guest) {
    let reliability_degraded =
        json!({ "path": "/machine/peripheral/N512", "property": "smart_critical_warning", "value": 4 });
    guest.monitor("qom-set", reliability_degraded);
    let alert = "reliability is degraded by media or internal errors";
    let drive = guest.drive("N512");
    assert_eq!(drive["health"]["alerts"], json!([alert]));
    let arguments = guest.plan("warned", &[("first", SHORT)]);
    guest.sh(format!("ssdlab review {} {arguments}", drive["path"].as_str().unwrap())).succeeds();
    let shown = guest.sh("ssdlab show /tmp/warned").succeeds();
    assert!(shown.split_whitespace().collect::<Vec<_>>().join(" ").contains(alert), "{shown}");
    assert!(guest.sh("cat /tmp/warned/report.html").succeeds().contains(alert));
}

pub fn resume_at_another_path(guest: &mut Guest) {
    let path = guest.node("LEFT");
    let slow = r#"{ state = "full" }, { rw = "randread", bs = "4k", rate = 200, ios = 1200 }"#;
    let arguments = guest.plan("moved", &[("first", SHORT), ("second", slow)]);
    start(guest, &path, &format!("{arguments} --destroy LEFT"));
    guest.sh(format!("kill -9 $(pidof ssdlab); {FINISH}")).exits(137);
    let killed = guest.sh("ssdlab show /tmp/moved --json").json();
    assert_eq!(killed["tests"]["second"]["status"], "pending");

    // The drive that is bound first gets the lower number, so the two change places.
    let mut paths = [path.clone(), guest.node("RIGHT")];
    paths.sort();
    let [lower, higher] = paths.map(|path| {
        let address = format!("cat /sys/block/{}/device/address", path.trim_start_matches("/dev/"));
        guest.sh(address).succeeds().trim().to_owned()
    });
    let driver = "/sys/bus/pci/drivers/nvme";
    guest.sh(format!("echo {lower} >{driver}/unbind; echo {higher} >{driver}/unbind")).succeeds();
    guest.sh("ssdlab resume /tmp/moved --destroy LEFT").fails(2, &["is not connected", "LEFT"]);
    for address in [higher, lower] {
        let appears = format!("until ls /sys/bus/pci/devices/{address}/nvme/*/nvme*n1; do sleep 0.2; done");
        guest.sh(format!("echo {address} >{driver}/bind; {appears}; sleep 0.5")).succeeds();
    }
    assert_eq!(guest.node("RIGHT"), path);

    let other = fingerprint(&guest.path("RIGHT"));
    guest.sh("ssdlab resume /tmp/moved --destroy RIGHT").fails(2, &["--destroy LEFT"]);
    let resumed: Value = guest.sh("ssdlab resume /tmp/moved --destroy LEFT --json").json();
    assert_eq!(resumed["complete"], true, "{resumed:#}");
    assert_eq!(resumed["tests"]["first"]["metrics"], killed["tests"]["first"]["metrics"]);
    assert_eq!(fingerprint(&guest.path("RIGHT")), other);
}

pub fn unplug(guest: &mut Guest) {
    let path = guest.node("PULLED");
    let endless = r#"{ rw = "randread", bs = "4k", qd = 4, time = "100s" }"#;
    let arguments = guest.plan("pulled", &[("first", SHORT), ("second", endless)]);
    start(guest, &path, &arguments);
    guest.monitor("device_del", json!({ "id": "PULLED" }));
    guest.sh(FINISH).exits(1);
    let reason = reason_of_failure(guest, "pulled");
    assert!(reason.contains("disconnected") && reason.contains("offset"), "{reason}");
}

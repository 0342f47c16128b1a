//! The app, while a drive is plugged in and pulled out.

use std::fs;

use serde_json::{Value, json};

use super::machine::Guest;
use crate::support::loop_device::random_file;
use crate::support::{Expect, wait_until};

fn ask(guest: &mut Guest, route: &str, posted: &str) -> Value {
    let url = format!(r#""$(sed 's|/?|/{route}|' /tmp/app-address)""#);
    guest.sh(format!("wget -q -O - --header 'Content-Type: application/json' {posted} {url}")).json()
}

fn start(guest: &mut Guest) {
    guest.sh("rm -f /tmp/app-address").succeeds();
    guest
        .sh("ip link set lo up; ssdlab app --no-open --library /tmp/library >/tmp/app-address 2>/dev/null &")
        .succeeds();
    guest.sh("until grep -q key /tmp/app-address; do sleep 0.2; done").succeeds();
}

pub fn plugged_and_pulled(guest: &mut Guest) {
    start(guest);
    let path_of_new = |guest: &mut Guest| {
        let listed = ask(guest, "drives?", "");
        listed["drives"]
            .as_array()
            .unwrap()
            .iter()
            .find(|drive| drive["serial"] == "LATE")
            .map(|drive| drive["path"].clone())
    };
    assert_eq!(path_of_new(guest), None);
    random_file(&guest.path("LATE"), 16);
    guest.monitor(
        "blockdev-add",
        json!({ "driver": "file", "node-name": "LATE", "filename": guest.path("LATE") }),
    );
    guest.monitor(
        "device_add",
        json!({ "driver": "nvme", "drive": "LATE", "serial": "LATE", "id": "LATE", "bus": "late" }),
    );
    wait_until(|| path_of_new(guest).is_some());

    fs::write(
        guest.path("late.toml"),
        "name = 'reads'\nsteps = [{ rw = 'randread', bs = '4k', rate = 200, time = '100s' }]",
    )
    .unwrap();
    let order = json!({ "job": "review", "targets": [path_of_new(guest)], "plan": "/share/late.toml" });
    let job = ask(guest, "start?", &format!("--post-data '{order}'"));
    let live = format!(r"live?id={}\&", job["id"].as_str().unwrap());
    guest.sh("until grep -qs '^{\"sample' /tmp/library/*/journal.jsonl; do sleep 0.2; done").succeeds();
    guest.monitor("device_del", json!({ "id": "LATE" }));
    wait_until(|| ask(guest, "job?", "")["is_active"] == false);
    let told = ask(guest, &live, "");
    assert_eq!(
        told["drives"][0]["headline"]["title"], "The drive was unplugged, or dropped off its port",
        "{told}"
    );
    wait_until(|| path_of_new(guest).is_none());
    ask(guest, "quit?", "--post-data '{}'");
}

#[test]
#[ignore = "needs the QEMU guest, and the path of what packaging/static has built in SSDLAB_STATIC"]
fn by_hand_the_static_binary_needs_no_c_library() {
    let guest = &mut super::boot();
    fs::copy(std::env::var("SSDLAB_STATIC").unwrap(), guest.path("static")).unwrap();
    guest.sh("rm -r /lib /lib64; ! ssdlab --version && cp static /bin/ssdlab").succeeds();
    let drive = guest.node("SPARE");
    assert_eq!(
        guest.sh(format!("ssdlab check {drive} --out /tmp/static-check --json; true")).json()["complete"],
        true
    );
    let review = format!(
        "ssdlab review {drive} --destroy SPARE --plan flush --set time=200ms --out /tmp/static-review --json"
    );
    assert_eq!(guest.sh(review).json()["tests"]["flush"]["status"], "done");
    start(guest);
    assert!(ask(guest, "drives?", "")["drives"].to_string().contains("SPARE"));
    ask(guest, "quit?", "--post-data '{}'");
}

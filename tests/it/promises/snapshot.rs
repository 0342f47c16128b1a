//! Lists of promises, one a line, in `tests/fixtures/promises`. They only grow.

use std::collections::BTreeSet;
use std::{env, fs};

use crate::support::fixture;

/// Fails if a promise is no longer among `found`, or if something is found that is not promised yet.
/// `SSDLAB_PROMISE=1` adds the latter to the list; nothing but an editor takes a line off it.
#[track_caller]
pub fn assert_kept(name: &str, found: &BTreeSet<String>) {
    let path = fixture(&format!("promises/{name}.txt"));
    let promised: BTreeSet<String> = fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    let list =
        |lines: &mut dyn Iterator<Item = &String>| lines.map(|line| format!("{line}\n")).collect::<String>();

    let broken = list(&mut promised.difference(found));
    assert!(
        broken.is_empty(),
        "users rely on these lines of {}, which no longer hold:\n{broken}",
        path.display()
    );
    let new = list(&mut found.difference(&promised));
    if env::var_os("SSDLAB_PROMISE").is_some() {
        fs::write(&path, list(&mut found.iter())).unwrap();
    } else {
        assert!(
            new.is_empty(),
            "these are new:\n{new}To promise them for good: SSDLAB_PROMISE=1 cargo test promises"
        );
    }
}

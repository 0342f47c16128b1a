//! On Linux a name is any bytes, as on a stick that was filled under another encoding.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::support::{Expect, fixture, scratch, ssdlab};

/// With Latin-1's é for each `?`.
fn latin1(text: &str) -> Vec<u8> {
    text.bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }).collect()
}

#[test]
fn a_path_that_is_not_utf8_serves_as_any_other() {
    let folder = scratch();
    let path = |name: &str| folder.path().join(OsStr::from_bytes(&latin1(name)));
    fs::create_dir(path("caf?")).unwrap();
    fs::write(path("caf?/image?"), vec![1; 1 << 20]).unwrap();
    fs::write(path("plan?.toml"), "name = 'reads'\nsteps = [{ rw = 'read', bs = '4k', ios = 5 }]").unwrap();
    fs::write(path("trace?"), "fio version 2 iolog\nf read 0 4096\n").unwrap();
    fs::copy(fixture("import/crystal-8.txt"), path("posted?.txt")).unwrap();
    for command in [
        "scan caf? --out scanned? --json",
        "check caf?/image? --out checked?",
        "run caf?/image? --rw read --ios 5",
        "plans plan?.toml",
        "review caf? --size 1MiB --plan plan?.toml --out one?",
        "review caf? caf?/image? --size 1MiB --plan plan?.toml --out tray? --junit junit?.xml --json",
        "review raid0:caf?+caf?/image? --size 1MiB --plan plan?.toml --out stripe?",
        "review caf? --size 1MiB --only flush --set time=10ms --add-to one?",
        "trace replay trace? caf?/image?",
        "trace convert trace? --out converted?",
        "import posted?.txt --out imported?",
        "export one? imported? --format csv --out figures?.csv",
        "report one? tray? --out page?.html",
    ] {
        let words = latin1(command);
        ssdlab("")
            .args(words.split(|byte| *byte == b' ').map(OsStr::from_bytes))
            .current_dir(&folder)
            .succeeds();
    }
    assert_eq!(
        ssdlab("show --json").arg(path("scanned?")).json()["tests"]["scan"]["metrics"]["files_read"],
        1
    );
    // No file was made under a name with the replacement character.
    assert!(folder.path().read_dir().unwrap().all(|entry| entry.unwrap().file_name().to_str().is_none()));
}

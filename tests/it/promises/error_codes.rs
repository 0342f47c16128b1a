//! A program tells errors apart by their codes and fields, and never by their words.

use std::error::Error as _;
use std::fs;

use ssdlab::{Error, ErrorCode, Report, Review, Setting, Setup};

use crate::support::{fixture, scratch};

fn refusal(setup: Setup) -> Error {
    setup.prepare().and_then(|prepared| prepared.run(&Default::default(), |_| {})).err().unwrap()
}

#[test]
fn a_target_that_needs_giving_up_comes_with_its_id() {
    let folder = scratch();
    let image = folder.path().join("image");
    fs::write(&image, vec![7; 1 << 20]).unwrap();
    let plan = folder.path().join("plan.toml");
    fs::write(&plan, "steps = [{ rw = 'write', bs = '4k', ios = 5 }]").unwrap();
    let setup =
        Setup::new(image.to_str().unwrap()).plan(plan.to_str().unwrap()).out(folder.path().join("result"));
    let error = refusal(setup.clone());
    assert_eq!((error.code(), error.remedies()), (ErrorCode::NeedsDestroy, vec![Setting::Destroy]));
    assert!(setup.destroy(error.fields().destroy_id.clone().unwrap()).prepare().is_ok());
}

#[test]
fn mistakes_have_codes_of_their_own() {
    let folder = scratch();
    let file = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    };
    let null = || Setup::new("null:").out(folder.path().join("result"));
    let too_large = Setup::new(folder.path().to_str().unwrap()).size(1 << 60);
    let page = file("page.html", "my own");
    for (error, code) in [
        (refusal(null().plan("qiuck")), ErrorCode::BadPlan),
        (refusal(null().only("no-such-test")), ErrorCode::BadPlan),
        (refusal(null().plan(file("typo.toml", "stpes = []"))), ErrorCode::BadPlan),
        (refusal(null().plan(file("typo.fio", "[a]\nrw=raed"))), ErrorCode::BadPlan),
        (refusal(null().plan(file("later.toml", "version = 9"))), ErrorCode::NewerFormat),
        (refusal(null().out(folder.path())), ErrorCode::OutputExists),
        (refusal(too_large.out(folder.path().join("result"))), ErrorCode::NoRoom),
        (Report::new(fixture("version-1/device")).write(page.as_ref()).unwrap_err(), ErrorCode::OutputExists),
        (Review::open(file("later.jsonl", "{\"ssdlab_journal\":9}\n")).unwrap_err(), ErrorCode::NewerFormat),
        (Review::open(file("bad.jsonl", "{\"ssdlab_journal\":2}\n{{\n\n")).unwrap_err(), ErrorCode::Damaged),
    ] {
        assert_eq!(error.code(), code, "{error}");
    }

    let missing = folder.path().join("missing.toml");
    let error = refusal(null().plan(missing.to_str().unwrap()));
    assert_eq!((error.code(), error.fields().path.as_deref()), (ErrorCode::NotFound, missing.to_str()));
    assert!(error.source().unwrap().is::<std::io::Error>());
}

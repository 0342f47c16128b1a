use ssdlab_model::plan::{Replay, Step, Tag, Timing};
use ssdlab_model::request::Data;
use ssdlab_model::result::{Event, Outcome, PowerLog, Review, Status};
use ssdlab_model::units::Extent;

use crate::compare::{anonymise, unlike};
use crate::fixtures::review;

fn with_trace(trace: &str) -> Review {
    let mut review = review("Acme X1", 500);
    let replay = Replay {
        trace: trace.to_owned(),
        timing: Timing::Asap,
        span: Extent::WHOLE,
        data: Data::Random,
        start: Default::default(),
    };
    review.header.plan.tests[0].steps.push(Step::Replay { tag: Tag::default(), replay });
    review.header.plan.tests[0].params.insert("trace".to_owned(), trace.to_owned());
    review
}

#[test]
fn no_secret_is_left_anywhere() {
    let mut review = with_trace("/srv/secret traces/secret.blk");
    let header = &mut review.header;
    header.label = "Acme X1 (S5SECRET123) on Secret-Box".to_owned();
    header.system.host = Some("secret-box.secret.example".to_owned());
    header.target.spec = "raid0:secret+sim:secret/profile.toml,spare=7%".to_owned();
    header.target.members[0].spec = "/home/secret user/secret".to_owned();
    header.target.members[0].identity.serial = Some("S5SECRET123".to_owned());
    header.target.members[0].identity.unique_id = Some("eui.00secret".to_owned());
    header.meter = Some("command:meter --key secret".to_owned());
    header.notes = vec![r"see ~/secret/notes, C:\secret\x and secret/log.txt.".to_owned()];
    let run = &mut review.runs[0];
    run.status = Status::Failed("cannot write /home/secret user/secret/secret.tmp: full".to_owned());
    run.events.push(Event::Note {
        text: "drive nvme-Acme_S5SECRET123 at `/dev/disk/by-id/secret` replays secret.blk".to_owned(),
    });
    run.measurements[0].outcome = Outcome::Skipped("eui.00secret is busy".to_owned());
    review.power_logs.push(PowerLog { source: "secret.csv".to_owned(), ..PowerLog::default() });
    anonymise(&mut review);
    let all = format!("{review:?}").to_lowercase();
    assert!(!all.contains("secret"), "{all}");
    assert_eq!(review.header.label, "Acme X1 ([serial]) on [host]");
    assert_eq!(review.header.target.spec, "raid0:[path]+sim:[path],spare=7%");
    assert_eq!(review.runs[0].status, Status::Failed("cannot write [path]: full".to_owned()));
}

#[test]
fn figures_words_and_differences_survive() {
    const PROSE: &str = "500 MB/s, read/write, 70%/30%, array / single, 120/128GB";
    let [mut first, mut same, mut other] = ["/a/one.blk", "/a/one.blk", "/a/two.blk"].map(with_trace);
    first.header.system.host = Some("random".to_owned());
    first.header.notes = vec![PROSE.to_owned(), "run on random".to_owned()];
    let measured = first.runs.clone();
    [&mut first, &mut same, &mut other].into_iter().for_each(anonymise);
    assert_eq!(first.header.notes, [PROSE, "run on [host]"]);
    assert_eq!(first.runs, measured);
    assert!(unlike(&first, &same, "reads").is_empty());
    assert!(!unlike(&first, &other, "reads").is_empty());
}

#[test]
fn a_path_may_hold_spaces() {
    let cases = [
        ("see /home/Jane Doe/my old traces/a b.blk for more", "see [path] for more"),
        (r"in C:\Program Files (x86)\Meter\log, twice", "in [path], twice"),
        ("copied from `/srv/tax returns` today", "copied from `[path]` today"),
        (r"(from C:\Users\Jane Doe) on Monday", "(from [path]) on Monday"),
        ("/mnt/a ran at 500 MB/s beside /mnt/b", "[path] ran at 500 MB/s beside [path]"),
    ];
    for (note, expected) in cases {
        let mut review = review("Acme X1", 500);
        review.header.notes = vec![note.to_owned()];
        anonymise(&mut review);
        assert_eq!(review.header.notes, [expected]);
    }
}

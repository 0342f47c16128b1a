//! A review through the library, as a program would run it.

use ssdlab::{ErrorKind, Event, Report, Resume, Review, Setup, Status, Stop};

use crate::support::scratch;

#[test]
fn a_review_is_forecast_watched_stopped_resumed_and_reported() {
    let folder = scratch();
    let out = folder.path().join("result");
    let setup = Setup::new("sim:reference,capacity=512MiB").only("four-corners").only("consistency");
    let setup =
        setup.set("four-corners.time", "100ms").set("consistency.time", "30s").name("Alpha").out(&out);
    assert!(setup.forecast().unwrap().time.as_secs() >= 30 && !out.exists());

    let (stop, mut seconds) = (Stop::new(), 0);
    let stop_in_the_second_test = |progress: &ssdlab::Progress| {
        assert!(progress.simulated && (0.0..=1.0).contains(&progress.share_done));
        if matches!(progress.event, Event::TestBegan { number: 2, .. }) {
            stop.request();
        }
    };
    let outcome = setup.prepare().unwrap().run(&stop, stop_in_the_second_test).unwrap();
    let statuses: Vec<&Status> = outcome.review().tests.iter().map(|test| &test.status).collect();
    assert_eq!(statuses, [&Status::Done, &Status::Pending]);
    assert!(outcome.report().is_some());
    assert_eq!(outcome.finish().unwrap_err().kind(), ErrorKind::Interrupted);

    let count =
        |progress: &ssdlab::Progress| seconds += usize::from(matches!(progress.event, Event::Second { .. }));
    let review = Resume::new(&out).prepare().unwrap().run(&Stop::new(), count).unwrap().finish().unwrap();
    assert!(review.complete && seconds >= 30, "{seconds}");
    let test = &review.tests[1];
    assert!(
        test.findings.iter().any(|finding| finding.metrics.contains(&"steady_iops".to_owned())),
        "{test:?}"
    );
    assert_eq!(Review::open(&out).unwrap().json(), review.json());

    let page = folder.path().join("page.html");
    Report::new(&out).write(&page).unwrap();
    assert!(std::fs::read_to_string(page).unwrap().contains("Alpha"));
}

use ssdlab_model::hardware::Identity;
use ssdlab_model::link::{Link, LinkSpeed};
use ssdlab_model::plan::{Selection, Step, load};
use ssdlab_model::request::Op;
use ssdlab_model::result::{Measurement, Outcome, Sample, Status, TestRun};
use ssdlab_model::units::Nanos;

use super::normal::Expectation;
use super::tone_of;
use crate::findings::{DegradeFact, Fact, Pattern};
use crate::{Concern, TestAnalysis, Tone, WarningCode, analyse, fixtures};

fn analysed(plan: &str, measure: impl FnOnce(&[&Step]) -> Vec<Measurement>) -> TestAnalysis {
    let mut review = fixtures::review("Alpha", 1000);
    review.header.plan = load(&Selection { plan: Some(plan.to_owned()), ..Selection::default() }).unwrap();
    let measurements = measure(&Step::flatten(&review.header.plan.tests[0].steps));
    review.runs = vec![TestRun { status: Status::Done, measurements, ..TestRun::default() }];
    analyse(review).tests.remove(0)
}

/// The write of `rated-speed`, from stretches of so many samples of so many milliseconds at so many MB/s.
fn rated_write(stretches: &[(usize, u64, u64)]) -> TestAnalysis {
    let mut write = Measurement { outcome: Outcome::Done, ..Measurement::default() };
    write.tag.id = "write".to_owned();
    for &(count, millis, speed) in stretches {
        for _ in 0..count {
            let (length, write_bytes) = (Nanos::millis(millis), speed * millis * 1000);
            write.stats.elapsed += length;
            write.stats.write.bytes += write_bytes;
            write.stats.write.ios += write_bytes >> 20;
            write.samples.push(Sample {
                end: write.stats.elapsed,
                length,
                write_bytes,
                write_ios: write_bytes >> 20,
                ..Sample::default()
            });
        }
    }
    analysed("rated-speed", |_| vec![write])
}

fn pattern(test: &TestAnalysis) -> &Pattern {
    let mut facts = test.findings.iter().map(|finding| &finding.fact);
    facts.find_map(|fact| if let Fact::Shape(shape) = fact { Some(&shape.pattern) } else { None }).unwrap()
}

#[test]
fn a_share_far_above_the_maximum_has_a_warning_of_its_own() {
    let test = analysed("compressibility", |steps| {
        let iops =
            |step: &Step| if step.tag().unwrap().id == "random_write_incompressible" { 1890 } else { 1000 };
        steps
            .iter()
            .filter(|step| step.tag().is_some())
            .map(|step| fixtures::measured(step, iops(step)))
            .collect()
    });
    let share =
        |key| test.metric(key).map(|share| (share.display(), share.has(WarningCode::NotSteady))).unwrap();
    assert_eq!(share("random_write_percent_of_max"), ("189%".to_owned(), true));
    assert_eq!(share("random_read_percent_of_max"), ("100%".to_owned(), false));
}

#[test]
fn the_best_write_is_no_slower_than_a_level_that_is_said_to_be_held() {
    let test = rated_write(&[(8, 100, 2500), (8, 100, 4379), (8, 100, 3300)]);
    assert_eq!(pattern(&test).highest_level().map(f64::round), Some(4379.0));
    assert_eq!(test.metric("write_mb_per_s").unwrap().display(), "4,379 MB/s");
}

#[test]
fn the_best_write_is_no_slower_than_a_level_of_an_uneven_mean() {
    let test = rated_write(&[
        (3, 100, 4000),
        (2, 100, 700),
        (2, 100, 2500),
        (2, 100, 4000),
        (2, 100, 700),
        (3, 100, 3000),
    ]);
    let mut concerns = test.warnings.iter().map(|warning| &warning.concern);
    let bands =
        concerns.find_map(|own| if let Concern::Uneven { bands, .. } = own { Some(bands) } else { None });
    let best = test.metric("write_mb_per_s").unwrap().as_number().unwrap();
    assert!(bands.unwrap().iter().all(|band| band.rate <= best), "{best} beside {bands:?}");
}

#[test]
fn a_batch_of_completions_is_not_quoted_as_a_speed() {
    let peak_with =
        |burst| match pattern(&rated_write(&[(100, 100, 2000), burst, (100, 100, 2000), (200, 100, 3000)])) {
            Pattern::Phases { brief_peak, .. } => brief_peak.map(f64::round),
            other => panic!("{other:?}"),
        };
    assert_eq!(peak_with((3, 4, 63_275)), None);
}

#[test]
fn a_drive_that_is_nearly_back_after_idling_is_not_blamed() {
    let tone =
        |recovered| tone_of(&DegradeFact::AfterIdle { initial: 100.0, recovered, rounds: None }.into());
    assert_eq!([tone(92.0), tone(50.0)], [Tone::Neutral, Tone::Weakness]);
}

#[test]
fn what_is_normal_follows_the_class_and_the_link() {
    let pcie = |generation, lanes| Some(LinkSpeed::Pcie { generation, lanes });
    let cases = [
        ("NVMe", pcie(4, 4), 3500.0, false),
        ("NVMe", pcie(4, 4), 1500.0, true),
        ("NVMe", pcie(3, 4), 1500.0, false),
        // The slot is to blame, and the drive is not.
        ("NVMe", pcie(2, 1), 420.0, false),
        ("NVMe", None, 540.0, true),
        ("SATA", None, 540.0, false),
        ("SATA", Some(LinkSpeed::Sata { megabits: 1500 }), 135.0, false),
        ("USB", Some(LinkSpeed::Usb { megabits: 480 }), 38.0, false),
        ("USB", Some(LinkSpeed::Usb { megabits: 5000 }), 38.0, true),
    ];
    for (interface, link, read, is_slow) in cases {
        let links = link.map(|speed| Link { speed, best: None }).into_iter().collect();
        let drive = Identity { interface: Some(interface.to_owned()), links, ..Identity::default() };
        assert_eq!(
            Expectation::of(&drive, Op::Read, read, read).is_slow(),
            is_slow,
            "{interface} {link:?} {read}"
        );
    }
}

//! What the runner sends to a drive besides I/O, on a fake that keeps a list of it.

use std::sync::{Arc, Mutex};

use ssdlab_model::hardware::{EraseMethod, Identity, Sensors};
use ssdlab_model::plan::{self, Selection};

use super::*;
use crate::target::Options;

#[derive(Default)]
struct Listener {
    heard: Mutex<Vec<&'static str>>,
    fails_to_erase: bool,
}

impl Listener {
    fn hear(&self, command: &'static str) {
        self.heard.lock().unwrap().push(command);
    }

    fn heard(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&'static str> {
        self.heard.lock().unwrap().iter().copied().filter(|command| is_wanted(command)).collect()
    }
}

impl Device for Listener {
    fn identity(&self) -> Identity {
        Identity::default()
    }

    fn capacity(&self) -> Bytes {
        Bytes::mib(8)
    }

    fn sector(&self) -> Bytes {
        Bytes(512)
    }

    fn erase(&self, _end: Bytes, _cancel: &Cancel, _tell: &dyn Fn(&str)) -> Result<EraseMethod> {
        self.hear("erase");
        if self.fails_to_erase {
            Err(Error::failed("the format failed"))
        } else {
            Ok(EraseMethod::NvmeFormat)
        }
    }

    fn sensors(&self) -> Sensors {
        self.hear("sensors");
        Sensors { celsius: Some(40.0), ..Sensors::default() }
    }

    fn write_cache(&self) -> Option<bool> {
        Some(true)
    }

    fn set_write_cache(&self, on: bool) -> Result<bool> {
        self.hear(if on { "cache on" } else { "cache off" });
        Ok(true)
    }

    fn clear_ends(&self, _end: Bytes) -> Result<()> {
        self.hear("clear ends");
        Ok(())
    }
}

fn run_on(drive: &Arc<Listener>, plan: Plan) -> Ended {
    let mut target =
        Target::open("null:", &Options { size: Some(drive.capacity()), writes: true, ..Options::default() })
            .unwrap();
    (target.devices[0], target.info.members[0].kind) = (drive.clone(), TargetKind::Device);
    let header = Header { target: note_settings(&plan, &target), plan, ..Header::default() };
    let controls = Controls {
        other_drives: None,
        next_round: Default::default(),
        cancel: &Cancel::default(),
        is_answered: |_, _, _| false,
        // As on a host that is always the limit, and has six cores.
        more_threads: |measurement| Some((2 * measurement.evidence.thread_cpu.len() as u32).min(6)),
        watcher: &(),
        io_timeout: DEFAULT_IO_TIMEOUT,
        meter: None,
    };
    review(&target, header, None, &controls)
}

fn built_in(name: &str, settings: &[&str]) -> Plan {
    let set = settings.iter().map(|setting| (*setting).to_owned()).collect();
    plan::load(&Selection { plan: Some(name.to_owned()), set, ..Selection::default() }).unwrap()
}

#[test]
fn the_drive_is_tidied_only_after_the_figures_and_not_after_a_failed_erase() {
    for (fails_to_erase, afterwards) in [(false, &["cache on", "clear ends"][..]), (true, &[])] {
        let drive = Arc::new(Listener { fails_to_erase, ..Listener::default() });
        let fill = Step::Fill {
            span: ssdlab_model::units::Extent::WHOLE,
            data: ssdlab_model::request::Data::Zeros,
            passes: 1,
        };
        let steps = vec![Step::WriteCache { on: false }, fill.clone(), Step::Erase, fill];
        let mut ended =
            run_on(&drive, Plan { tests: vec![Test { steps, ..Test::default() }], ..Plan::default() });
        let commands = || drive.heard(|command| command != "sensors");
        assert_eq!(commands(), ["cache off", "erase"]);
        let undone = ended.cleanup.perform().err();
        assert_eq!(commands()[2..], *afterwards);
        assert_eq!(undone.is_some_and(|error| error.cause().contains("write cache")), fails_to_erase);
    }
}

#[test]
fn sensors_are_read_only_before_and_after_a_measurement_of_tail_latency() {
    let drive = Arc::new(Listener::default());
    let mut plan = built_in("response-time", &["time=2500ms", "ramp=0s", "runs=1"]);
    plan.tests[0].steps.truncate(1);
    plan.tests[0].start = ssdlab_model::plan::Start::AsFound;
    let ended = run_on(&drive, plan);
    let readings = &ended.review.runs[0].measurements[0].readings;
    assert_eq!(drive.heard(|command| command == "sensors").len(), 2);
    assert!(readings.iter().all(|reading| reading.at >= Nanos::millis(2400)), "{readings:?}");
}

/// Each thread waits after every request, so that the rate grows with the threads and with nothing else.
#[test]
fn threads_are_added_while_they_gain_and_share_the_depth() {
    use ssdlab_model::plan::{Pause, Rate};
    use ssdlab_model::result::Activity;

    let tries = |change: fn(&mut plan::Stream)| {
        let mut plan = built_in("peak", &["time=400ms", "ramp=0s", "threads=1,16", "sequential_bs=4k"]);
        plan.tests[0].steps.truncate(1);
        let Step::Workload { workload, .. } = &mut plan.tests[0].steps[0] else {
            panic!("it begins with a read")
        };
        change(&mut workload.streams[0]);
        let review = run_on(&Arc::default(), plan).review;
        let shape = |measurement: &Measurement| match &measurement.activity {
            Activity::Workload(ran) => {
                (ran.streams[0].threads, ran.streams[0].depth, measurement.tag.preparation)
            }
            other => panic!("{other:?}"),
        };
        review.runs[0].measurements.iter().map(shape).collect::<Vec<_>>()
    };
    let gaining = tries(|stream| stream.pause = Some(Pause { time: Nanos::millis(150), every: 1 }));
    assert_eq!(gaining, [(1, 32, true), (2, 16, true), (4, 8, true), (6, 6, false)]);
    let level = tries(|stream| stream.rate = Some(Rate::Iops(1000.0)));
    assert!(
        level.len() < 4 && level.iter().filter(|(.., is_set_aside)| !is_set_aside).count() == 1,
        "{level:?}"
    );
}

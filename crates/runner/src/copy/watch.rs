//! Times a transfer on a thread of its own, and samples it each second.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use ssdlab_model::cancel::{GRACE_POLLS, POLL_INTERVAL};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::Traffic;
use ssdlab_model::request::Op;
use ssdlab_model::result::{OpStats, Sample};
use ssdlab_model::units::Nanos;

use super::transfer::Progress;
use crate::engine::Observer;
use crate::measure::Recording;

/// Fills in the measurement's figures, also when `transfer` fails. Its requests are the calls that it made.
pub(crate) fn watch<T: Send + 'static>(
    recording: &mut Recording,
    op: Op,
    transfer: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (progress, cancel) = (Arc::new(Progress::default()), recording.runner.controls.cancel);
    recording.began()?;
    let start = Instant::now();
    let (mut sampled_until, mut sampled) = (Nanos::ZERO, Traffic::default());
    let mut sample = |recording: &mut Recording, end: Nanos| {
        let total = progress.so_far();
        let Traffic { ios, bytes } = total - std::mem::replace(&mut sampled, total);
        let mut sample =
            Sample { end, length: end - std::mem::replace(&mut sampled_until, end), ..Sample::default() };
        match op {
            Op::Read => (sample.read_ios, sample.read_bytes) = (ios, bytes),
            _ => (sample.write_ios, sample.write_bytes) = (ios, bytes),
        }
        recording.second(sample, Vec::new()).map(drop)
    };
    let mut journal = Ok(());
    let (sender, ended) = mpsc::channel();
    let (shared, call) = (Arc::clone(&progress), cancel.begin_call());
    // It is not joined, because a stuck drive would hold it for ever.
    std::thread::spawn(move || {
        let outcome = (transfer(&shared), Nanos::from(start.elapsed()));
        drop(call);
        sender.send(outcome).is_ok()
    });
    let (mut next, mut grace) = (Nanos::SECOND, 0..GRACE_POLLS);
    let (outcome, elapsed) = loop {
        match ended.recv_timeout(POLL_INTERVAL.min((next - start.elapsed().into()).into())) {
            Ok(ended) => break ended,
            Err(RecvTimeoutError::Disconnected) => {
                break (Err(Error::failed("the transfer ended unexpectedly")), next);
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        journal = journal.and_then(|()| recording.runner.log.take_damage());
        if Nanos::from(start.elapsed()) >= next {
            journal = journal.and_then(|()| sample(recording, next));
            next += Nanos::SECOND;
        }
        if cancel.is_requested() || journal.is_err() {
            progress.stop.request();
            if grace.next().is_none() {
                break (Err(Error::interrupted()), start.elapsed().into());
            }
        }
    };
    let journal = journal.and_then(|()| sample(recording, elapsed));

    let (moved, measurement) = (progress.so_far(), &mut recording.measurement);
    (measurement.stats.elapsed, measurement.stats.busy) = (elapsed, elapsed);
    *measurement.stats.op_mut(op) =
        OpStats { ios: moved.ios, bytes: moved.bytes, busy: elapsed, ..OpStats::default() };
    let evidence = &mut measurement.evidence;
    *(if op == Op::Read { &mut evidence.sent_read } else { &mut evidence.sent_write }) = moved;
    journal.and(outcome)
}

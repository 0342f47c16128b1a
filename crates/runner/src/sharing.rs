//! Reaches each state once: a test does not make a state again that the drive is already in.
//!
//! A test's steps declare the states that it needs, and [`Contents`] knows the state that has been left. A state is
//! taken over only where the drive cannot tell the difference, so no figure depends on what ran before.

use std::ops::Range;

use ssdlab_model::plan::{Preconditioning, Step, Test};
use ssdlab_model::request::Data;

use super::{Walk, fit};

/// A fill is still as good as new for quick preconditioning with this share of other writes, such as a short replay's.
const STRAY_WRITES: f64 = 0.02;

/// What stands for some steps that make a state.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Shortcut {
    pub steps: usize,
    /// The part of a fill that is still to be written.
    pub rest: Range<u64>,
    pub data: Data,
}

/// For the steps from `index` on.
pub(crate) fn shortcut(walk: &(impl Walk + ?Sized), test: &Test, index: usize) -> Option<Shortcut> {
    let [Step::Erase, Step::Fill { span, data, passes }, later @ ..] = &test.steps[index..] else {
        return None;
    };
    let (contents, end) = (walk.contents(), fit::span_on(*span, walk.info()).0);
    if !walk.info().is_whole_drive() || (index == 0 && !test.reuses_state) {
        return None;
    }
    let is_as_full = contents.written() == end && contents.gap(end, Some(*data)).is_none();
    let steps = match later.first() {
        // A test that asks for the classic method gets it.
        Some(Step::UntilSteady { preconditioning, .. })
            if index == 0
                && is_as_full
                && walk.is_aged()
                && (*preconditioning == Preconditioning::Quick || !contents.is_quickly_aged) =>
        {
            3
        }
        Some(Step::UntilSteady { preconditioning: Preconditioning::Quick, .. })
            if is_as_full
                && walk
                    .written_since_erase()
                    .is_some_and(|all| all as f64 <= end as f64 * (1.0 + STRAY_WRITES)) =>
        {
            2
        }
        // A pause would let the drive empty its SLC cache, which a fill leaves full.
        _ if index == 0 && *passes == 1 && contents.is_in_first_pass(*data) && contents.written() <= end => 2,
        _ => return None,
    };
    Some(Shortcut { steps, rest: contents.written()..end, data: *data })
}

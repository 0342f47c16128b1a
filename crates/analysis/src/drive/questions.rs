//! Whether a measurement that is still running has already settled the question that it was started for.

use ssdlab_model::plan::Question;
use ssdlab_model::result::{Measurement, TargetInfo};

use super::consistency::LongRun;
use super::write_cache;

/// `so_far` has its series, but no totals yet.
pub fn is_answered(question: Question, so_far: &Measurement, target: &TargetInfo) -> bool {
    match question {
        Question::Steady => LongRun::of(so_far, target).is_settled(),
        Question::CacheEnded => write_cache::has_ended(so_far, target),
        Question::Sustained => write_cache::is_sustained_known(so_far, target),
    }
}

//! What a check says of a drive.

use ssdlab_analysis::check;
use ssdlab_report::words::Words;
use ssdlab_report::words::check::in_full;

/// What a check says of a drive.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Answers {
    /// Of the drive as a whole.
    pub verdict: Verdict,
    /// The same for people. Its wording may change.
    pub text: String,
    /// One for each question.
    pub answers: Vec<Answer>,
}

/// The answer to one question of a check.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// Such as `capacity`. It stays the same from release to release.
    pub question: &'static str,
    /// How the drive stands on it.
    pub verdict: Verdict,
    /// Why, for people. Its wording may change.
    pub text: String,
}

/// How a drive stands in a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// There was too little evidence to tell.
    NotChecked,
    /// The evidence is as it should be.
    Pass,
    /// Something is odd, and proves nothing.
    Doubt,
    /// The drive is not what it should be.
    Fail,
}

impl Answers {
    pub(crate) fn new(check: &check::Check) -> Self {
        let verdict = |verdict| match verdict {
            check::Verdict::NotChecked => Verdict::NotChecked,
            check::Verdict::Pass => Verdict::Pass,
            check::Verdict::Doubt => Verdict::Doubt,
            check::Verdict::Fail => Verdict::Fail,
        };
        let answer = |answer: &check::Answer| Answer {
            question: answer.question,
            verdict: verdict(answer.verdict()),
            text: in_full(answer),
        };
        Self {
            verdict: verdict(check.verdict()),
            text: check.words(),
            answers: check.answers.iter().map(answer).collect(),
        }
    }
}

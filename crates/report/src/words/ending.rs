//! How a result has ended: with its answer, or early and for what reason.

use ssdlab_analysis::Analysed;
use ssdlab_analysis::check::Answer;
use ssdlab_analysis::judge::glance::Decision;
use ssdlab_model::error::ErrorCode;
use ssdlab_model::result::{Review, Status};
use ssdlab_model::text::capitalised;

use super::Words;
use super::check::{in_full, worst_first};
use super::headline::{Headline, Mood};
use crate::flag::Flag;
use crate::html::Extras;
use crate::verdict::Summary;
use crate::verdict::glance::Figure;

#[derive(Debug)]
pub struct Ending {
    pub headline: Headline,
    /// A check's answers or the telling figures, each after its name.
    pub details: Vec<(String, String)>,
    pub has_failed: bool,
    /// Going on would not harm, and may bring the rest.
    pub can_resume: bool,
}

/// Such as `simulated`, unless ssdlab measured a real drive.
pub fn origin(review: &Review) -> Option<String> {
    Flag::origin(review).map(|flag| flag.text)
}

pub fn of(result: &Analysed) -> Ending {
    let review = &result.review;
    let failure = review.runs.iter().find_map(|run| match &run.status {
        Status::Failed(failure) => Some(failure),
        _ => None,
    });
    let is_cut_off = failure.is_some_and(|own| matches!(own.code, ErrorCode::Disconnected | ErrorCode::Hung));
    let is_condemned = result.check.as_ref().is_some_and(|check| check.decision() == Decision::Return)
        || result.data_loss().is_some()
        || result.unreadable_data().is_some();
    if review.is_complete() || super::power_cut::headline(result).is_some() || (is_condemned && !is_cut_off) {
        let summary = Summary::of(std::slice::from_ref(result), &Extras::default());
        let answer = |answer: &Answer| {
            (format!("{}: {}", capitalised(answer.question), answer.verdict().words()), in_full(answer))
        };
        let figure = |figure: &Figure| {
            let labels = figure.own().flags.iter().map(|flag| format!(" [{}]", flag.text));
            (figure.name.clone(), figure.own().text.clone() + &labels.collect::<String>())
        };
        let answers = result.check.iter().flat_map(worst_first).map(answer);
        return Ending {
            headline: summary.headline(result),
            details: answers.chain(summary.glance.figures.iter().map(figure)).collect(),
            has_failed: failure.is_some(),
            can_resume: failure.is_none() && !review.is_complete(),
        };
    }
    let (mood, title, next) = match failure.map(|failure| failure.code) {
        None => (Mood::Doubt, "It was stopped before its end", "Resume it to run the tests that are left."),
        Some(ErrorCode::Disconnected) => (
            Mood::Doubt,
            "The drive was unplugged, or dropped off its port",
            "Plug it in again, and resume. If nobody unplugged it, try another cable or port, and make a backup.",
        ),
        Some(ErrorCode::Hung) => (
            Mood::Bad,
            "The drive stopped answering",
            "Check its cable and its port, and make a backup before you resume.",
        ),
        Some(ErrorCode::MediaError | ErrorCode::WrongData) => (
            Mood::Bad,
            "The drive failed",
            "Copy your data to another drive, and return this one or replace it.",
        ),
        Some(ErrorCode::NoRoom) => (Mood::Doubt, "The disk is full", "Free some space on it, and resume."),
        Some(_) => (Mood::Doubt, "A test could not be finished", "Put the cause right, and resume."),
    };
    let (done, all) = (review.runs.iter().filter(|run| run.is_over()).count(), review.runs.len());
    let cause = failure.map(|failure| format!("{}.", capitalised(failure.to_string().trim_end_matches('.'))));
    let kept = format!("Tests finished: {done} of {all}. What they measured is kept.");
    let reasons = cause.into_iter().chain((done > 0).then_some(kept)).collect();
    Ending {
        headline: Headline { mood, title: title.to_owned(), reasons, next: Some(next.to_owned()) },
        details: Vec::new(),
        has_failed: failure.is_some(),
        can_resume: all > 0 && !failure.is_some_and(|failure| failure.is_of_media()),
    }
}

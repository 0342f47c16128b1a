//! Where a file's name has become the name of a drive, a plan, a test or a trace.
//!
//! Without its ending it is often a common word, such as `write` or `results`, so it is replaced only in those fields.

use std::path::Path;

use ssdlab_model::message::WITHHELD;
use ssdlab_model::names::{UniqueNames, slug};
use ssdlab_model::plan::{Step, builtin};
use ssdlab_model::result::{Activity, Header, Origin, Review};
use ssdlab_model::target::{MemberSpec, TargetSpec, join};

use super::{PATH, file_name, is_a_file, mark_of};

pub(super) fn hide(review: &mut Review) {
    if matches!(review.header.origin, Origin::Imported { .. }) {
        return of_import(review);
    }
    of_plan(&mut review.header);
    of_drive_profiles(&mut review.header);
    of_traces(review);
}

fn stem(path: &str) -> &str {
    Path::new(file_name(path)).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

fn of_import(Review { header, runs, .. }: &mut Review) {
    let files: Vec<String> =
        header.inputs.iter().flatten().map(|input| file_name(&input.name).to_owned()).collect();
    if files.iter().any(|file| stem(file) == header.label) {
        header.label = "unnamed drive".to_owned();
    }
    let mut longest_first: Vec<&String> = files.iter().collect();
    longest_first.sort_by_key(|file| std::cmp::Reverse(file.len()));
    let mut names = UniqueNames::default();
    header.plan.tests.iter().for_each(|test| drop(names.claim(&test.name)));
    for test in &mut header.plan.tests {
        for file in &longest_first {
            test.method = test.method.replace(&format!(" {file}"), &format!(" {PATH}"));
        }
        if let Some(title) = retitled(&test.title, &files) {
            (test.name, test.title) = (names.claim(&slug(&title)), title);
        }
    }
    for tag in runs.iter_mut().flat_map(|run| &mut run.measurements).map(|measurement| &mut measurement.tag) {
        tag.label = retitled(&tag.label, &files).unwrap_or_else(|| tag.label.clone());
    }
}

/// A row's title begins with its file's name if another file has the same row. A log's title is its file's name.
fn retitled(title: &str, files: &[String]) -> Option<String> {
    let of_log = |title: &str| {
        (1..).zip(files).find_map(|(number, file)| {
            let name =
                file.strip_suffix(".log").unwrap_or(file).split_whitespace().collect::<Vec<_>>().join(" ");
            let rest = title.strip_prefix(&name).filter(|rest| rest.is_empty() || rest.starts_with(" ("))?;
            // fio's own part of the name says what was logged.
            let kind =
                name.rsplit(['_', '.']).find(|word| ["bw", "iops", "lat", "clat", "slat"].contains(word));
            Some(format!("Log {number}{}{rest}", kind.map(|kind| format!(", {kind}")).unwrap_or_default()))
        })
    };
    let prefixed = (1..).zip(files).find_map(|(number, file)| {
        let rest = title.strip_prefix(stem(file))?.strip_prefix(": ")?;
        Some(of_log(rest).unwrap_or_else(|| format!("File {number}: {rest}")))
    });
    prefixed.or_else(|| of_log(title))
}

/// A job file names its plan and ends its title, and so does a plan that has no name of its own. A test keeps its name,
/// by which figures are asked for and compared.
fn of_plan(header: &mut Header) {
    let plan = &mut header.plan;
    let mut spaces = plan.title.rmatch_indices(' ').map(|(at, _)| at);
    let is_job_file = |name: &str| name.contains('.') && slug(stem(name)) == plan.name;
    if let Some(at) = spaces.rfind(|at| is_job_file(&plan.title[at + 1..])) {
        plan.title.truncate(at);
    } else if builtin::text(&plan.name).is_some()
        || plan.name == "fio"
        || plan.tests.iter().any(|test| test.name == plan.name)
    {
        return;
    } else if plan.title == plan.name {
        plan.title = "Custom plan".to_owned();
    } else if let Some(title) = plan.title.rsplit_once(' ').filter(|(_, name)| slug(name) == plan.name) {
        plan.title = title.0.to_owned();
    }
    plan.name = "custom".to_owned();
}

/// A simulated drive whose profile gives no model is called after its file.
fn of_drive_profiles(header: &mut Header) {
    let inputs = header.inputs.as_deref().unwrap_or_default();
    let hidden = |spec: &str| {
        let TargetSpec { is_stripe, members } = TargetSpec::parse(spec);
        let each = members.into_iter().map(|member| match member {
            MemberSpec::Simulated { profile, settings } if is_a_file(profile, inputs) => {
                MemberSpec::Simulated { profile: PATH, settings }.to_string()
            }
            other => other.to_string(),
        });
        join(is_stripe, &each.collect::<Vec<_>>())
    };
    for member in &mut header.target.members {
        let MemberSpec::Simulated { profile, .. } = MemberSpec::parse(&member.spec) else { continue };
        let (model, unnamed) = (format!("{} (simulated)", stem(profile)), "unnamed drive (simulated)");
        if is_a_file(profile, inputs) && member.identity.model.as_ref() == Some(&model) {
            header.label = header.label.replace(&model, unnamed);
            member.identity.model = Some(unnamed.to_owned());
        }
        member.spec = hidden(&member.spec);
    }
    header.target.spec = hidden(&header.target.spec);
}

/// A trace that is synthesised from the user's own profile is called after that file.
fn of_traces(Review { header, runs, .. }: &mut Review) {
    let inputs = header.inputs.as_deref().unwrap_or_default();
    for run in runs {
        let steps = Step::flatten(&header.plan.tests[run.test].steps);
        let files = steps.into_iter().filter_map(|step| match step {
            Step::Replay { replay, .. } if is_a_file(&replay.trace, inputs) => Some(replay.trace.as_str()),
            _ => None,
        });
        let files: Vec<&str> = files.collect();
        for measurement in &mut run.measurements {
            let Activity::Replay(facts) = &mut measurement.activity else { continue };
            let label = &mut measurement.tag.label;
            for file in &files {
                // As in "Writing what TRACE reads". A label with the whole name loses it as any other text does.
                *label = label.replace(&format!(" {} ", stem(file)), &format!(" {} ", mark_of(file)));
                if facts.trace == stem(file) || facts.trace.starts_with(file_name(file)) {
                    facts.trace = mark_of(file);
                }
            }
        }
    }
}

/// Names that were made from a text which turned out to be private. A fio job may be named by a path, whose words live
/// on in its test's name. An import may be labelled by a comment, and one with a path in it is no drive's name.
pub(super) fn hide_derived_names(before: &Header, scrubbed: &mut Header) {
    if scrubbed.label == WITHHELD {
        scrubbed.label = "unnamed drive".to_owned();
    }
    let mut names = UniqueNames::default();
    before.plan.tests.iter().for_each(|test| drop(names.claim(&test.name)));
    for (was, test) in before.plan.tests.iter().zip(&mut scrubbed.plan.tests) {
        let is_from_title =
            slug(&was.title).contains(was.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-'));
        if test.title != was.title && is_from_title && !slug(&test.title).contains(&was.name) {
            test.name = names.claim("job");
        }
    }
}

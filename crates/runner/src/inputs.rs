//! The files and folders that a review reads. A resumed review gets the very ones that it began with.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::io::Read;
use std::path::{Path, PathBuf};

use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::{CopySource, Plan, Step};
use ssdlab_model::result::{Input, Review, TargetInfo};
use ssdlab_model::target::MemberSpec;
use ssdlab_model::text;
use ssdlab_sim as sim;
use ssdlab_trace::{self as trace, Profile};
use twox_hash::XxHash3_64;

use super::copy::tree::Tree;
use super::schedule::steps_left;

/// Refuses a plan whose traces or source folders cannot be read, before any test has run.
pub fn check_inputs(plan: &Plan, cancel: &Cancel) -> Result<()> {
    plan.tests
        .iter()
        .try_for_each(|test| check(&test.steps, cancel).map_err(|error| error.context(&test.name)))
}

fn check(steps: &[Step], cancel: &Cancel) -> Result<()> {
    Step::flatten(steps).into_iter().try_for_each(|step| match step {
        Step::Replay { replay, .. } if Profile::is_named_by(Path::new(&replay.trace)) => {
            Profile::load(Path::new(&replay.trace)).map(drop)
        }
        Step::Replay { replay, .. } => trace::load(&replay.trace, cancel).map(drop),
        Step::Copy { source: CopySource::Folder(folder), .. } => {
            folder.read_dir().map(drop).map_err(|cause| {
                Error::input(format!("cannot list {}: {cause}", folder.display()))
                    .fix("give a folder as `source`")
            })
        }
        _ => Ok(()),
    })
}

/// What the plan and the target name, with where it is and what it holds. Built-in profiles are left out.
pub fn record_inputs(plan: &Plan, target: &TargetInfo, cancel: &Cancel) -> Result<Vec<Input>> {
    let profiles = target.members.iter().filter_map(|member| profile_of(&member.spec));
    let mut names: BTreeSet<String> =
        plan.all_steps().filter_map(Step::input_name).chain(profiles.map(str::to_owned)).collect();
    names.retain(|name| exists(name));
    let input = |name: String| {
        let path = std::path::absolute(&name).unwrap_or_else(|_| PathBuf::from(&name));
        Ok(Input { hash: hash(&path, cancel)?, path: path.display().to_string(), name })
    };
    names.into_iter().map(input).collect()
}

/// The stored plan, with the inputs of what is left to run named by where they are now.
pub fn plan_to_resume(review: &Review, cancel: &Cancel) -> Result<Plan> {
    let mut plan = review.header.plan.clone();
    let mut left = steps_left(review);
    let names: BTreeSet<String> = Step::flatten(&left).into_iter().filter_map(Step::input_name).collect();
    let located = |name: &String| Ok((name.clone(), locate(review, name, cancel)?));
    let places = names.iter().map(located).collect::<Result<_>>()?;
    plan.tests.iter_mut().for_each(|test| rename(&mut test.steps, &places));
    rename(&mut left, &places);
    check(&left, cancel).map(|()| plan)
}

/// A stored `sim:` target, with its profile's file named by where it is now.
pub fn simulation_to_resume(review: &Review, spec: &str, cancel: &Cancel) -> Result<String> {
    let MemberSpec::Simulated { profile, settings } = MemberSpec::parse(spec) else {
        return Ok(spec.to_owned());
    };
    let name = profile.trim();
    // From another folder, a bare name no longer looks like a file.
    let was_a_file = review.header.inputs.iter().flatten().any(|input| input.name == name);
    if !was_a_file && profile_of(spec).is_none() {
        return Ok(spec.to_owned());
    }
    Ok(MemberSpec::Simulated { profile: &locate(review, name, cancel)?, settings }.to_string())
}

fn profile_of(spec: &str) -> Option<&str> {
    let MemberSpec::Simulated { profile, .. } = MemberSpec::parse(spec) else { return None };
    sim::profile_file(profile)
}

fn rename(steps: &mut [Step], places: &BTreeMap<String, String>) {
    for step in steps {
        match (step.input_name().and_then(|name| places.get(&name).cloned()), step) {
            (Some(place), Step::Replay { replay, .. }) => replay.trace = place,
            (Some(place), Step::Copy { source, .. }) => *source = CopySource::Folder(place.into()),
            (_, Step::UntilSteady { steps, .. }) => rename(steps, places),
            _ => {}
        }
    }
}

fn exists(name: &str) -> bool {
    trace::files(&[name.into()]).iter().all(|file| file.exists())
}

/// Where it was or, if it has moved, under its name from the working folder; whichever holds the same.
fn locate(review: &Review, name: &str, cancel: &Cancel) -> Result<String> {
    let Some(inputs) = &review.header.inputs else { return Ok(name.to_owned()) };
    let Some(input) = inputs.iter().find(|input| input.name == name) else {
        return match Path::new(name).is_file() {
            true => Err(Error::input(format!("a file here has the name of the built-in trace `{name}`"))
                .fix("resume from another folder")),
            false => Ok(name.to_owned()),
        };
    };
    for place in [&input.path, name].into_iter().filter(|place| exists(place)) {
        if hash(Path::new(place), cancel)? == input.hash {
            return Ok(place.to_owned());
        }
    }
    let what = if exists(&input.path) { "has changed since the review began" } else { "is gone" };
    Err(Error::input(format!("{}, which the review still needs, {what}", input.path))
        .fix("put it back as it was, or start a new review"))
}

fn hash(path: &Path, cancel: &Cancel) -> Result<Option<String>> {
    let mut hasher = XxHash3_64::new();
    let mut buffer = vec![0; 1 << 20];
    for file in trace::files(&[path.to_owned()]) {
        if file.is_dir() {
            for (name, length) in Tree::listed(&file, cancel)?.files {
                hasher.write(&[name.as_os_str().as_encoded_bytes(), &[0], &length.to_le_bytes()].concat());
            }
        } else if file.is_file() {
            let mut bytes = text::open_file(&file)?;
            let unreadable = |cause| Error::input(format!("cannot read {}: {cause}", file.display()));
            while let length @ 1.. = bytes.read(&mut buffer).map_err(unreadable)? {
                cancel.check()?;
                hasher.write(&buffer[..length]);
            }
        } else {
            return Ok(None);
        }
    }
    Ok(Some(format!("{:016x}", hasher.finish())))
}

//! Iometer configurations. Each assigned access specification is a test at each step of a cycle, and each worker
//! is a stream.

mod file;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::names::iometer_name;
use ssdlab_model::plan::{Access, Limit, MAX_DEPTH, MAX_THREADS, Stream, Tag, Test, Workload};
use ssdlab_model::request::{Data, Op};
use ssdlab_model::text;
use ssdlab_model::units::{Bytes, Extent, Nanos};

use super::{Builder, Job, Params, REPEATING_DATA, excerpt, method, within};
use file::{Configuration, Cycle, DataPattern, Specification, Worker};

/// What a test steps through.
enum Cycling {
    Nothing,
    Workers,
    Depth,
}

pub(super) fn is_configuration(content: &str) -> bool {
    content.lines().any(|line| {
        let line = line.trim_start().to_lowercase();
        ["'test setup", "'access specifications", "'manager list"].iter().any(|start| line.starts_with(start))
    })
}

pub(super) fn read(content: &str, variables: &[(String, String)]) -> Result<Job> {
    let mut configuration = file::parse(content)?;
    if configuration.specifications.is_empty() {
        return Err(Error::input(
            "there is no access specification, so this is not a whole Iometer configuration",
        )
        .fix("save it from Iometer with its access specifications"));
    }
    let mut builder = Builder::default();
    let target =
        variables.iter().rfind(|(name, _)| variable(name) == "target").map(|(_, value)| value.trim());
    let had_workers = choose_workers(&mut configuration, target, &mut builder)?;
    override_with(variables, &mut configuration)?;
    if configuration.time == Nanos::ZERO {
        return Err(if had_workers {
            Error::input("the run time is 0, which Iometer runs until it is stopped by hand")
                .fix(message!("give the variable `time`, like {Var} time=60s"))
        } else {
            Error::input("this is a fragment: it has access specifications only, with no worker and no run time")
                .fix(message!("to run each of them, give the variable `time`, like {Var} time=60s, and {Var} depth=32 if not 1"))
        });
    }
    let cycling = match cycling(&configuration)? {
        // A depth that the user gives holds, whatever the file would step through.
        Cycling::Depth if variables.iter().any(|(name, _)| ["depth", "qd"].contains(&&*variable(name))) => {
            Cycling::Nothing
        }
        cycling => cycling,
    };
    let positions = configuration.workers.iter().map(|worker| worker.assigned.len()).max().unwrap_or(0);
    for position in 0..positions {
        add_tests(&configuration, position, &cycling, &mut builder)?;
    }
    if builder.tests.is_empty() {
        return Err(Error::input("every worker is idle").fix("assign an access specification to one"));
    }
    let sized = configuration.workers.iter().filter(|worker| worker.size > Bytes(0));
    let file_size = sized.map(|worker| Bytes(worker.start.0.saturating_add(worker.size.0))).max();
    Ok(builder.finish("Iometer configuration", file_size))
}

/// Keeps the workers that do I/O, or makes one for a file that has none. Says whether it had any.
fn choose_workers(
    configuration: &mut Configuration,
    target: Option<&str>,
    builder: &mut Builder,
) -> Result<bool> {
    let Configuration { workers, specifications, .. } = configuration;
    workers.retain(|worker| !worker.assigned.is_empty());
    if workers.iter().any(|worker| !worker.targets.is_empty()) {
        workers.retain(|worker| !worker.targets.is_empty());
        choose_target(workers, target, builder)?;
        builder.notice("ignored, as the target comes only from the command line: the workers' targets");
    }
    for worker in workers.iter() {
        let refusal =
            |line: usize, cause: &str, fix: &str| Err(Error::input(format!("line {line}: {cause}")).fix(fix));
        if worker.is_network {
            return refusal(worker.line, "ssdlab has no network workers", "remove this one");
        }
        if let Some(line) = worker.reconnects {
            return refusal(line, "ssdlab cannot follow `test connection rate`", "make it DISABLED");
        }
    }
    if !workers.is_empty() {
        return Ok(true);
    }
    let has_defaults = specifications.iter().any(|specification| specification.is_default);
    let chosen = specifications.iter().filter(|specification| specification.is_default || !has_defaults);
    let assigned = chosen.map(|specification| (specification.line, specification.name.clone())).collect();
    workers.push(Worker { name: "Worker".to_owned(), depth: 1, assigned, ..Worker::default() });
    builder.notice("no worker has a specification, so one worker runs each in turn over the whole target");
    Ok(false)
}

/// Keeps the workers of one of the file's targets. Those of all together would load our target as none of them was.
fn choose_target(workers: &mut Vec<Worker>, wanted: Option<&str>, builder: &mut Builder) -> Result<()> {
    let all: BTreeSet<String> = workers.iter().flat_map(|worker| worker.targets.iter().cloned()).collect();
    let chosen = match wanted {
        None if workers.iter().all(|worker| all.iter().all(|target| worker.targets.contains(target))) => {
            if all.len() > 1 {
                builder.notice(
                    "every worker has several targets, and the target here gets the load of one of them",
                );
            }
            return Ok(());
        }
        None => Err("the workers have different targets, and a review tests one".to_owned()),
        Some(wanted) => {
            // The manager's name may be left out, and so may the label after a drive's letter.
            let is_wanted = |target: &&String| {
                let name = target.split_once('/').map_or("", |(_, name)| name);
                [target, name, name.split(' ').next().unwrap_or_default()]
                    .iter()
                    .any(|known| known.eq_ignore_ascii_case(wanted))
            };
            match all.iter().filter(is_wanted).collect::<Vec<_>>()[..] {
                [only] => Ok(only),
                _ => Err(format!("`{}` does not name one of the workers' targets", excerpt(wanted))),
            }
        }
    };
    let chosen = chosen.map_err(|cause| {
        let names: Vec<String> = all.iter().take(8).map(|target| excerpt(target)).collect();
        Error::input(cause)
            .fix(message!("say whose load to run with {Var} target=NAME, from: {}", names.join(", ")))
    })?;
    workers.retain(|worker| worker.targets.contains(chosen));
    Ok(())
}

fn variable(name: &str) -> String {
    name.to_lowercase().trim_start_matches("global.").to_owned()
}

fn override_with(variables: &[(String, String)], configuration: &mut Configuration) -> Result<()> {
    for (name, value) in variables {
        let depth = || {
            let number = value
                .trim()
                .parse()
                .map_err(|_| Error::input("this is not a number").fix("write it like 32"));
            within(number?, 1, MAX_DEPTH)
        };
        match variable(name).as_str() {
            "target" => Ok(()),
            "time" => value.parse().map(|time| configuration.time = time),
            "ramp" => value.parse().map(|time| configuration.ramp = time),
            "depth" | "qd" => {
                depth().map(|depth| configuration.workers.iter_mut().for_each(|worker| worker.depth = depth))
            }
            other => Err(Error::input("an Iometer file has no such variable")
                .fix(text::suggest(other, ["time", "ramp", "depth", "target"]))),
        }
        .map_err(|error| error.context(format!("`{}`", excerpt(name))))?;
    }
    Ok(())
}

/// With one target, cycling through targets changes nothing.
fn cycling(configuration: &Configuration) -> Result<Cycling> {
    let Some((line, kind)) = &configuration.test_type else { return Ok(Cycling::Nothing) };
    match kind.as_str() {
        "NORMAL" | "CYCLE_TARGETS" | "0" | "1" => Ok(Cycling::Nothing),
        "CYCLE_WORKERS" | "CYCLE_WORKERS_AND_TARGETS" | "2" | "5" => Ok(Cycling::Workers),
        "CYCLE_OUTSTANDING_IOS" | "CYCLE_OUTSTANDING_IOS_AND_TARGETS" | "6" | "7" => Ok(Cycling::Depth),
        _ => {
            Err(Error::input(format!("line {line}: ssdlab cannot follow the test type `{}`", excerpt(kind)))
                .fix("use NORMAL, CYCLE_WORKERS or CYCLE_OUTSTANDING_IOS"))
        }
    }
}

/// From the start to the end, which is always the last.
fn steps(cycle: Cycle, end: u32) -> Vec<u32> {
    let next = |&value: &u32| {
        let next = if cycle.exponential {
            value.saturating_mul(cycle.step)
        } else {
            value.saturating_add(cycle.step)
        };
        (next > value && value < end).then_some(next.min(end))
    };
    std::iter::successors(Some(cycle.start.clamp(1, end)), next).collect()
}

fn add_tests(
    configuration: &Configuration,
    position: usize,
    cycling: &Cycling,
    builder: &mut Builder,
) -> Result<()> {
    let mut names: Vec<&str> = Vec::new();
    let mut streams = Vec::new();
    for worker in &configuration.workers {
        let Some((line, name)) = worker.assigned.get(position) else { continue };
        let known = &configuration.specifications;
        match known.iter().find(|specification| specification.name.eq_ignore_ascii_case(name)) {
            Some(specification) => streams.push(stream(worker, specification, configuration.time, builder)?),
            None if name.eq_ignore_ascii_case("idle") => continue,
            None => {
                return Err(Error::input(format!(
                    "line {line}: there is no access specification `{}`",
                    excerpt(name)
                ))
                .fix(text::suggest(name, known.iter().map(|specification| specification.name.as_str()))));
            }
        }
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let Some(first) = streams.first() else { return Ok(()) };
    let workers =
        within(streams.len() as u64, 1, MAX_THREADS).map_err(|error| error.context("the workers"))?;
    let points: Vec<(Option<u32>, u32)> = match cycling {
        Cycling::Nothing => vec![(None, workers)],
        Cycling::Workers => {
            steps(configuration.worker_cycle, workers).into_iter().map(|count| (None, count)).collect()
        }
        Cycling::Depth => {
            let end = within(configuration.depth_cycle.end.into(), 1, MAX_DEPTH);
            let depths = steps(configuration.depth_cycle, end.map_err(|e| e.context("Queue Depth Cycling"))?);
            depths.into_iter().map(|depth| (Some(depth), workers)).collect()
        }
    };
    builder.reserve((points.len() - 1) * streams.iter().map(|stream| stream.mix.len()).sum::<usize>())?;
    let specification = names.join(" + ");
    for (cycled_depth, workers) in points {
        let deepened =
            |stream: &Stream| Stream { depth: cycled_depth.unwrap_or(stream.depth), ..stream.clone() };
        let streams: Vec<Stream> = streams[..workers as usize].iter().map(deepened).collect();
        let depth =
            Some(streams[0].depth).filter(|depth| streams.iter().all(|stream| stream.depth == *depth));
        let (name, title) = iometer_name(&specification, depth, workers);
        let params = Params::from([
            ("time".to_owned(), configuration.time.to_string()),
            ("ramp".to_owned(), configuration.ramp.to_string()),
            ("span".to_owned(), first.span.to_string()),
        ]);
        let method = method(&configuration.description, "an Iometer configuration");
        let at = depth.map(|depth| ("qd".to_owned(), f64::from(depth))).into_iter().collect();
        let tag = Tag { label: iometer_name(&specification, None, workers).1, at, ..Tag::default() };
        let workload = Workload { streams, ramp: configuration.ramp, ..Workload::default() };
        builder.test(&name, Test { title, method, params, ..Test::default() }, tag, workload)?;
    }
    Ok(())
}

fn stream(
    worker: &Worker,
    specification: &Specification,
    time: Nanos,
    builder: &mut Builder,
) -> Result<Stream> {
    let mix = mix(specification)?;
    builder.reserve(mix.len())?;
    let writes = mix.iter().any(|access| access.op == Op::Write);
    let data = match worker.data {
        _ if !writes => Data::Random,
        DataPattern::RepeatingBytes => {
            builder.notice(format!(
                "repeating bytes are written as `{REPEATING_DATA}` data, which compresses as well"
            ));
            REPEATING_DATA
        }
        DataPattern::PseudoRandom => Data::Reused,
        DataPattern::FullRandom => {
            builder.notice("full random data never repeats here; Iometer draws it from 16 MiB");
            Data::Random
        }
    };
    Ok(Stream {
        name: worker.name.clone(),
        mix,
        depth: worker.depth,
        offset: Extent::Exactly(worker.start),
        span: if worker.size == Bytes(0) { Extent::WHOLE } else { Extent::UpTo(worker.size) },
        data,
        limit: Limit { time: Some(time), ..Limit::default() },
        pause: specification.rows.first().and_then(|row| row.pause),
        ..Stream::default()
    })
}

fn mix(specification: &Specification) -> Result<Vec<Access>> {
    let total: u32 = specification.rows.iter().map(|row| row.percent).sum();
    if total != 100 {
        let (line, name) = (specification.line, excerpt(&specification.name));
        return Err(Error::input(format!("line {line}: the rows of `{name}` add up to {total}%"))
            .fix("make `% of size` add up to 100"));
    }
    let mut mix = Vec::new();
    for row in &specification.rows {
        let at_line = |error: Error| error.context(format!("line {}", row.line));
        if row.reply > 0 {
            return Err(at_line(Error::input("ssdlab cannot follow a `reply` size").fix("make it 0")));
        }
        if row.pause != specification.rows[0].pause {
            let error = Error::input("ssdlab cannot follow a `delay` or `burst` that differs between rows");
            return Err(at_line(error.fix("give every row the same")));
        }
        let (size, align) = row.size_and_alignment().map_err(at_line)?;
        for (op, op_percent) in [(Op::Read, row.read_percent), (Op::Write, 100 - row.read_percent)] {
            for (random, percent) in [(true, row.random_percent), (false, 100 - row.random_percent)] {
                let weight = f64::from(row.percent * op_percent * percent) / 1e4;
                mix.extend((weight > 0.0).then_some(Access { weight, op, size, align, random }));
            }
        }
    }
    Ok(mix)
}

//! The drives and the machines: what drives report, and how they were tested.

use ssdlab_model::hardware::{Health, Identity};
use ssdlab_model::result::{Origin, Review, TargetKind};
use ssdlab_model::units::{Bytes, thousands};

use crate::lineup::{Lineup, ReportedDrive, dotted};
use crate::table::{Cell, Row, Table};
use crate::words::date;

/// Up to this many drives are columns; more are rows.
const MOST_COLUMNS: usize = 4;

type Facts = Vec<(&'static str, Option<String>)>;

/// Each with the name by which it is exported.
pub(super) fn systems(lineup: &Lineup) -> Vec<(&'static str, Table)> {
    let tables = [
        ("drive", facts_table(lineup, "The drive", drive_facts)),
        ("health", facts_table(lineup, "Health, by the drive's own account", health_facts)),
        ("review", facts_table(lineup, "The review", review_facts)),
        ("system", facts_table(lineup, "The test system", system_facts)),
    ];
    tables.into_iter().filter_map(|(name, table)| Some((name, table?))).collect()
}

fn facts_table(lineup: &Lineup, title: &str, facts_of: fn(&Review) -> Facts) -> Option<Table> {
    let mut all: Vec<(&ReportedDrive, Facts)> =
        lineup.drives.iter().map(|drive| (drive, facts_of(&drive.result.review))).collect();
    all.retain(|(_, facts)| facts.iter().any(|(_, fact)| fact.is_some()));
    let names = all.first()?.1.iter().map(|(name, _)| *name).enumerate();
    let known: Vec<(usize, &str)> =
        names.filter(|(index, _)| all.iter().any(|(_, facts)| facts[*index].1.is_some())).collect();
    let cell = |facts: &Facts, index: usize| facts[index].1.as_ref().map_or_else(Cell::missing, Cell::text);
    if all.len() == lineup.drives.len() && all.iter().all(|(_, facts)| *facts == all[0].1) {
        let rows = known.iter().map(|(index, name)| Row::named(*name, [cell(&all[0].1, *index)]));
        return Some(Table {
            title: title.to_owned(),
            note: if lineup.is_comparison() { "The same for every result." } else { "" }.to_owned(),
            flags: ssdlab_model::distinct(lineup.drives.iter().filter_map(|drive| drive.origin.clone())),
            ..Table::of_rows(rows)
        });
    }
    if all.len() > MOST_COLUMNS {
        let columns = ["Drive"].into_iter().chain(known.iter().map(|(_, name)| *name));
        let row = |(drive, facts): &(&ReportedDrive, Facts)| Row {
            drive: Some(drive.index),
            ..Row::named(drive.cell(), known.iter().map(|(index, _)| cell(facts, *index)))
        };
        return Some(Table::new(title, columns, all.iter().map(row).collect()));
    }
    let columns = ["Drive".into()].into_iter().chain(all.iter().map(|(drive, _)| drive.cell()));
    let row =
        |(index, name): &(usize, &str)| Row::named(*name, all.iter().map(|(_, facts)| cell(facts, *index)));
    Some(Table::new(title, columns, known.iter().map(row).collect()))
}

/// Says each distinct value once, for the members of an array.
fn distinct(values: impl Iterator<Item = Option<String>>) -> Option<String> {
    let mut seen: Vec<String> = Vec::new();
    for value in values.flatten() {
        if !seen.contains(&value) && !value.is_empty() {
            seen.push(value);
        }
    }
    (!seen.is_empty()).then(|| seen.join("; "))
}

fn text(text: &str) -> Option<String> {
    Some(text.to_owned()).filter(|text| !text.is_empty())
}

fn drive_facts(review: &Review) -> Facts {
    let (drives, target) = (review.member_drives(), &review.header.target);
    let of = |fact: fn(&Identity) -> Option<String>| distinct(drives.iter().map(|drive| fact(drive)));
    let md = target.members.first().and_then(|member| member.identity.array.as_ref());
    let array = (drives.len() > 1 && !target.is_end_to_end()).then(|| {
        let stripe =
            target.stripe.or(md.and_then(|array| array.chunk)).map(|size| format!(", {size} stripes"));
        format!(
            "{} of {} drives{}",
            md.map_or("RAID 0", |array| &array.level),
            drives.len(),
            stripe.unwrap_or_default()
        )
    });
    let filesystem = distinct(target.members.iter().map(|member| member.identity.filesystem.clone()));
    vec![
        ("Model", of(|drive| drive.model.clone())),
        ("Array", array),
        ("Capacity", target.drive_capacity().map(Bytes::decimal)),
        ("Capacity of each", of(|drive| Some(drive.capacity?.decimal())).filter(|_| drives.len() > 1)),
        ("Firmware", of(|drive| drive.firmware.clone())),
        ("Serial number", of(|drive| drive.serial.clone())),
        ("Interface", of(|drive| drive.interface.clone())),
        ("Interface queue depth", of(|drive| Some(drive.queue_depth?.to_string()))),
        ("Link", of(|drive| drive.link.clone())),
        ("Link power saving", of(|drive| drive.link_power.clone())),
        ("Logical sector", of(|drive| Some(drive.logical_sector?.to_string()))),
        ("Physical sector", of(|drive| Some(drive.physical_sector?.to_string()))),
        ("Write cache", of(|drive| Some(if drive.write_cache? { "on" } else { "off" }.to_owned()))),
        (
            "TRIM",
            of(|drive| Some(if drive.supports_trim? { "supported" } else { "not supported" }.to_owned())),
        ),
        ("Driver", of(|drive| drive.driver.clone())),
        ("Scheduler", of(|drive| drive.scheduler.clone())),
        ("Partition", of(|drive| Some(drive.partition?.to_string()))),
        ("Filesystem", filesystem),
        ("Layers above the drive", target.describe_layers()),
    ]
}

fn health_facts(review: &Review) -> Facts {
    let is_read = |healths: &&Vec<Option<Health>>| healths.iter().any(Option::is_some);
    let readings =
        || review.runs.iter().flat_map(|run| [&run.health_before, &run.health_after]).filter(is_read);
    let of = |fact: fn(&Health) -> Option<String>| {
        let [before, after] = [readings().next(), readings().next_back()]
            .map(|healths| distinct(healths?.iter().flatten().map(fact)));
        match (before, after) {
            (Some(before), Some(after)) if before != after => Some(format!("{before} before, {after} after")),
            (before, after) => after.or(before),
        }
    };
    vec![
        ("Alerts", of(|health| text(&health.alerts.join(", ")).or(text("none")))),
        ("Temperature", of(|health| Some(format!("{:.0} °C", health.celsius?)))),
        ("Wear", of(|health| Some(format!("{:.0}%", health.wear_percent?)))),
        ("Spare blocks left", of(|health| Some(format!("{:.0}%", health.spare_percent?)))),
        ("Read in its life", of(|health| Some(health.host_read?.decimal()))),
        ("Written in its life", of(|health| Some(health.host_written?.decimal()))),
        ("Written to flash", of(|health| Some(health.flash_written?.decimal()))),
        ("Media errors", of(|health| Some(thousands(health.media_errors?)))),
        ("Hours powered on", of(|health| Some(thousands(health.power_on_hours?)))),
        ("Power cycles", of(|health| Some(thousands(health.power_cycles?)))),
        ("Unsafe shutdowns", of(|health| Some(thousands(health.unsafe_shutdowns?)))),
        ("Times slowed by heat", of(|health| Some(thousands(health.throttle_events?)))),
        ("Time slowed by heat", of(|health| Some(health.throttled_time?.to_string()))),
    ]
}

fn tested(review: &Review) -> Option<String> {
    let target = &review.header.target;
    let size = Some(target.capacity)
        .filter(|size| size.0 > 0 && !matches!(review.header.origin, Origin::Imported { .. }))?;
    let access = if target.read_only { ", read only" } else { "" };
    match target.kind {
        TargetKind::Folder if target.read_only => {
            Some(format!("a folder's own files, {} in all", size.decimal()))
        }
        TargetKind::Folder | TargetKind::File => Some(format!("a file of {size}{access}")),
        TargetKind::Device | TargetKind::Simulated => {
            Some(format!("{} with no filesystem{access}", size.decimal()))
        }
        TargetKind::Null => None,
    }
}

fn review_facts(review: &Review) -> Facts {
    let header = &review.header;
    vec![
        (
            "Plan",
            text(&header.plan.name)
                .map(|name| if header.is_part_of_plan { format!("part of {name}") } else { name }),
        ),
        ("Repeats", (header.plan.repeats > 1).then(|| header.plan.repeats.to_string())),
        ("Began", date(header.started, "%Y-%m-%d %H:%M UTC")),
        ("Outcome", text(if review.is_complete() { "complete" } else { "incomplete" })),
        ("Times resumed", (review.resumes > 0).then(|| review.resumes.to_string())),
        ("Target", text(&header.target.spec)),
        ("Tested", tested(review)),
        ("I/O engine", text(&header.target.engine)),
        ("Power meter", header.meter.clone()),
        ("Seed", (header.seed > 0).then(|| header.seed.to_string())),
        ("ssdlab", text(&header.ssdlab)),
        ("Notes", text(&header.notes.join("; "))),
    ]
}

fn system_facts(review: &Review) -> Facts {
    let system = &review.header.system;
    vec![
        ("Host", system.host.clone()),
        ("Processor", system.cpu.clone()),
        ("Processor threads", system.cpu_threads.map(|count| count.to_string())),
        ("Processor power saving", system.cpu_power.clone()),
        ("Memory", system.memory.map(|size| size.to_string())),
        ("Board", system.board.clone()),
        ("Operating system", system.os.clone()),
        ("Kernel", system.kernel.clone()),
    ]
}

/// What a reader may look for a drive by.
pub(super) fn keywords(review: &Review) -> String {
    let facts = drive_facts(review).into_iter();
    let facts = facts.filter(|(name, _)| {
        ["Model", "Array", "Capacity", "Firmware", "Interface", "Link", "Driver", "Filesystem"].contains(name)
    });
    facts.filter_map(|(_, fact)| fact).collect::<Vec<_>>().join(" ")
}

/// The line under the report's title.
pub(super) fn byline(review: &Review) -> String {
    let is_wanted = |name: &str| {
        ["Array", "Capacity", "Interface"].contains(&name) || name == "Model" && !review.is_simulated()
    };
    let facts =
        drive_facts(review).into_iter().filter(|(name, _)| is_wanted(name)).filter_map(|(_, fact)| fact);
    let tested = tested(review)
        .filter(|_| review.header.target.kind.is_file_based())
        .map(|how| format!("tested through {how}"));
    let layers = review.header.target.describe_layers().map(|layers| format!("with {layers}"));
    let parts: Vec<String> =
        (facts.filter(|fact| !review.header.label.contains(fact)).chain(tested).chain(layers))
            .chain(date(review.header.started, "%-d %B %Y"))
            .collect();
    dotted(&parts.iter().map(String::as_str).collect::<Vec<_>>())
}

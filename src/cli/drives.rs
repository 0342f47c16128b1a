//! `ssdlab drives`.

use std::fmt::Write;

use serde_json::{Value, json};
use ssdlab_device::{self as device, Listing};
use ssdlab_model::error::Result;
use ssdlab_model::hardware::{Health, Identity};
use ssdlab_model::text::printable;
use ssdlab_model::units::{Bytes, thousands};
use ssdlab_report::style::{BAD, CAUTION, FAINT, GOOD, STRONG};

use super::{Session, output};

#[derive(Debug, clap::Args)]
#[command(after_help = "Nothing is written, and nothing is read from a drive that is in use.\n\
    As root on Linux, it also asks each idle drive for its health and its erase commands.")]
pub(super) struct Args {
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    let drives = device::list();
    if args.json {
        return output::print_json(&json!({ "drives": drives.iter().map(document).collect::<Vec<_>>() }));
    }
    let mut sections: Vec<_> = drives.iter().map(card).collect();
    if drives.is_empty() {
        sections.push("No drives are visible here.\n".into());
    }
    sections.push(format!(
        "{FAINT}To review a drive and keep its files, name a folder on it: ssdlab review FOLDER{FAINT:#}"
    ));
    output::print(&sections.join("\n"))
}

fn document(drive: &Listing) -> Value {
    let identity = &drive.identity;
    let health = drive.health.as_ref().map(|health| {
        json!({
            "alerts": drive.unasked.is_none().then_some(&health.alerts),
            "celsius": health.celsius,
            "wear_percent": health.wear_percent,
            "spare_percent": health.spare_percent,
            "bytes_read": health.host_read,
            "bytes_written": health.host_written,
            "flash_bytes_written": health.flash_written,
            "media_errors": health.media_errors,
            "power_on_hours": health.power_on_hours,
        })
    });
    let array = identity.array.as_ref().map(|array| {
        let members: Vec<_> = array.members.iter().map(|member| &member.path).collect();
        json!({ "level": array.level, "chunk_bytes": array.chunk, "members": members })
    });
    json!({
        "path": identity.path,
        "id": drive.id,
        "model": identity.model,
        "serial": identity.serial,
        "unique_id": identity.unique_id,
        "firmware": identity.firmware,
        "capacity_bytes": identity.capacity,
        "logical_sector_bytes": identity.logical_sector,
        "physical_sector_bytes": identity.physical_sector,
        "interface": identity.interface,
        "link": identity.link,
        "array": array,
        "trim": identity.supports_trim,
        "erase": drive.erase_methods,
        "erase_obstacle": drive.erase_obstacle,
        "asked": drive.unasked.is_none(),
        "health": health,
        "contents": drive.contents,
        "testable": drive.refusal.is_none(),
        "reason": drive.refusal,
    })
}

/// The parts that are known, safe for a terminal.
fn line(parts: impl IntoIterator<Item = Option<String>>) -> String {
    printable(&parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).replace('\n', " ")
}

fn card(drive: &Listing) -> String {
    let identity = &drive.identity;
    let labelled =
        |label: &str, value: &Option<String>| value.as_ref().map(|value| format!("{label} {value}"));
    let name = identity.model.clone().or(identity.unique_id.clone());
    let is_in_link = |name: &String| identity.link.as_ref().is_some_and(|link| link.starts_with(name));
    let interface = identity.interface.clone().filter(|name| !is_in_link(name));
    let verdict = match &drive.refusal {
        Some(reason) => format!("{CAUTION}no{CAUTION:#}: {}", line([Some(reason.clone())])),
        None => {
            format!("{GOOD}yes{GOOD:#}; writing needs --destroy{}", device::as_argument(&drive.id))
        }
    };
    let rows = [
        (
            "Drive",
            line([labelled("serial number", &identity.serial), labelled("firmware", &identity.firmware)]),
        ),
        ("Interface", line([interface, identity.link.clone(), sectors(identity)])),
        ("Array", members(identity)),
        ("Erase", erase(drive)),
        ("Health", health(drive)),
        ("Holds", line([drive.contents.clone()])),
        ("Testable", verdict),
    ];
    let heading = line([name, identity.capacity.map(Bytes::decimal)]);
    let mut card = format!("{STRONG}{}{STRONG:#}  {heading}\n", line([identity.path.clone()]));
    for (label, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
        let _ = writeln!(card, "  {FAINT}{label:<10}{FAINT:#} {value}");
    }
    card
}

fn sectors(identity: &Identity) -> Option<String> {
    let logical = identity.logical_sector?;
    Some(match identity.physical_sector.filter(|physical| *physical != logical) {
        Some(physical) => format!("{logical} sectors ({physical} physical)"),
        None => format!("{logical} sectors"),
    })
}

fn members(identity: &Identity) -> String {
    let Some(array) = &identity.array else { return String::new() };
    let paths = array.members.iter().map(|member| member.path.clone());
    line(paths.chain([array.chunk.map(|chunk| format!("{chunk} chunks"))]))
}

fn erase(drive: &Listing) -> String {
    let methods =
        drive.erase_methods.iter().map(|method| Some(method.name().replace("discard", "discard (TRIM)")));
    let no_trim = (drive.identity.supports_trim == Some(false)).then(|| "no TRIM".to_owned());
    let methods = line(methods.chain([no_trim]));
    drive.erase_obstacle.map_or_else(|| methods.clone(), |obstacle| format!("{methods}; {obstacle}"))
}

fn health(drive: &Listing) -> String {
    let figures = drive.health.as_ref().map(figures).unwrap_or_default();
    let verdict = match (drive.unasked, &drive.health) {
        (Some(reason), _) => reason.to_owned(),
        (_, Some(health)) if !health.alerts.is_empty() => format!("{BAD}{}{BAD:#}", health.alerts.join("; ")),
        (_, Some(health)) if health.power_on_hours.is_some() => "no alerts".into(),
        _ => return figures,
    };
    if figures.is_empty() { verdict } else { format!("{verdict}; {figures}") }
}

fn figures(health: &Health) -> String {
    line([
        health.celsius.map(|celsius| format!("{celsius} °C")),
        health.wear_percent.map(|percent| format!("{percent}% worn")),
        health.host_written.map(|bytes| format!("{} written", bytes.decimal())),
        health.power_on_hours.map(|hours| format!("on for {} h", thousands(hours))),
        health
            .media_errors
            .filter(|count| *count > 0)
            .map(|count| format!("media errors: {}", thousands(count))),
    ])
}

#[cfg(test)]
mod tests {
    use ssdlab_model::hardware::Array;

    use super::*;

    /// Here, since what the command prints depends on the machine.
    #[test]
    fn the_json_keeps_its_promises() {
        let drive = document(&Listing {
            identity: Identity { array: Some(Array::default()), ..Identity::default() },
            id: String::new(),
            unasked: None,
            erase_methods: Vec::new(),
            erase_obstacle: None,
            health: Some(Health::default()),
            contents: None,
            refusal: None,
        });
        let keys = "path id model serial unique_id firmware capacity_bytes logical_sector_bytes \
            physical_sector_bytes interface link trim erase erase_obstacle asked contents testable reason \
            array/level array/chunk_bytes array/members health/alerts health/celsius health/wear_percent \
            health/spare_percent health/bytes_read health/bytes_written health/flash_bytes_written \
            health/media_errors health/power_on_hours";
        for key in keys.split_whitespace() {
            assert!(drive.pointer(&format!("/{key}")).is_some(), "{key}");
        }
    }
}

//! `smartctl --json`.

use serde_json::Value;
use ssdlab_model::error::Result;
use ssdlab_model::hardware::Identity;
use ssdlab_model::smart::{Attribute, NvmeLog, ScsiLogs, Summary};
use ssdlab_model::units::Bytes;

use super::blocks::{Block, Command, device_name};
use super::fields::{Counters, Fields, Protocol};
use super::json::{count, flag, name, number, rows, size, unlike};
use super::line::{leading_count, narrow};
use super::smartctl::{gigabytes, oui_of_logical_unit, sata_link};

/// `None` if the document is not smartctl's.
pub(super) fn block(document: &Value) -> Option<Result<Block>> {
    let is_ours = ["json_format_version", "model_name"].iter().any(|key| document.get(key).is_some());
    is_ours.then(|| {
        let part = |index| count::<u32>(document, &format!("/smartctl/version/{index}"));
        Ok(Block {
            command: Command::Smartctl,
            version: part(0)?.zip(part(1)?).map(|(major, minor)| format!("{major}.{minor}")),
            device: document["device"]["name"].as_str().map(device_name),
            fields: fields(document)?,
            ..Block::default()
        })
    })
}

fn fields(document: &Value) -> Result<Fields> {
    let text = |keys: &[&str]| keys.iter().find_map(|key| name(document, key));
    let rate = |which: &str| {
        let part = |key: &str| count::<u64>(document, &format!("/interface_speed/{which}/{key}"));
        let bits = part("units_per_second")?.zip(part("bits_per_unit")?).and_then(|(a, b)| a.checked_mul(b));
        Result::<_>::Ok(bits.and_then(|bits| narrow(bits / 1_000_000)))
    };
    let is_scsi = || document.as_object().is_some_and(|keys| keys.keys().any(|key| key.starts_with("scsi_")));
    let protocol = match document["device"]["protocol"].as_str() {
        _ if document.get("nvme_smart_health_information_log").is_some() => Some(Protocol::Nvme),
        Some("NVMe") => Some(Protocol::Nvme),
        Some("ATA") => Some(Protocol::Ata),
        Some("SCSI") => Some(Protocol::Scsi),
        _ => is_scsi().then_some(Protocol::Scsi),
    };
    let oui = count(document, "/nvme_ieee_oui_identifier")?.or(count(document, "/wwn/oui")?);
    Ok(Fields {
        protocol,
        identity: Identity {
            model: text(&["model_name", "scsi_model_name"]),
            serial: text(&["serial_number"]),
            firmware: text(&["firmware_version", "scsi_revision", "revision"]),
            capacity: size(document, "/user_capacity/bytes")?,
            total_capacity: size(document, "/nvme_total_capacity")?,
            logical_sector: size(document, "/logical_block_size")?,
            pci_vendor: count(document, "/nvme_pci_vendor/id")?,
            oui: oui.or_else(|| oui_of_logical_unit(document["logical_unit_id"].as_str()?)),
            rpm: count(document, "/rotation_rate")?.filter(|rpm| *rpm > 0),
            ..Identity::default()
        },
        link: sata_link(rate("current")?, rate("max")?),
        has_smart: flag(document, "/smart_support/available")?,
        counters: counters(document, protocol)?,
        ..Fields::default()
    })
}

fn counters(document: &Value, protocol: Option<Protocol>) -> Result<Counters> {
    let mut counters = Counters { passed: flag(document, "/smart_status/passed")?, ..Counters::default() };
    for row in rows(&document["ata_smart_attributes"]["table"]) {
        let is_new = |new: &Attribute| counters.attributes.iter().all(|known| known.id != new.id);
        let new = attribute(row)?.filter(is_new);
        counters.attributes.extend(new);
    }
    for page in rows(&document["ata_device_statistics"]["pages"]) {
        for row in rows(&page["table"]) {
            if flag(row, "/flags/valid")? != Some(false)
                && let (Some(page), Some(offset), Some(value)) =
                    (count(page, "/number")?, count(row, "/offset")?, number(row, "/value")?)
            {
                counters.statistics.set(page, offset, value as i64);
            }
        }
    }
    let ata_log = |kind: &str| rows(&document["ata_smart_self_test_log"][kind]["table"]);
    let ata_tests =
        ata_log("extended").chain(ata_log("standard")).map(|row| (&row["status"], &row["lifetime_hours"]));
    let nvme_tests = rows(&document["nvme_self_test_log"]["table"])
        .map(|row| (&row["self_test_result"], &row["power_on_hours"]));
    counters.self_test = (ata_tests.chain(nvme_tests))
        .find_map(|(status, hour)| super::smartctl::self_test(status["string"].as_str()?, hour.as_u64()));
    // smartctl gives these for every protocol.
    let celsius = number(document, "/temperature/current")?;
    let power_on_hours = count(document, "/power_on_time/hours")?;
    let power_cycles = count(document, "/power_cycle_count")?;
    match protocol {
        Some(Protocol::Nvme) => {
            let log = |key: &str| count(document, &format!("/nvme_smart_health_information_log/{key}"));
            counters.nvme = NvmeLog {
                critical_warning: count(document, "/nvme_smart_health_information_log/critical_warning")?,
                celsius: number(document, "/nvme_smart_health_information_log/temperature")?.or(celsius),
                spare_percent: log("available_spare")?,
                spare_threshold: log("available_spare_threshold")?,
                percent_used: log("percentage_used")?,
                units_read: log("data_units_read")?,
                units_written: log("data_units_written")?,
                power_cycles: log("power_cycles")?.or(power_cycles),
                unsafe_shutdowns: None,
                power_on_hours: log("power_on_hours")?.or(power_on_hours),
                media_errors: log("media_errors")?,
                minutes_critical: log("critical_comp_time")?,
            };
        }
        Some(Protocol::Scsi) => {
            let errors =
                |row| count(document, &format!("/scsi_error_counter_log/{row}/total_uncorrected_errors"));
            counters.uncorrected_reads = errors("read")?;
            counters.uncorrected_writes = errors("write")?;
            counters.uncorrected_verifies = errors("verify")?;
            counters.scsi = ScsiLogs {
                celsius,
                percent_used: count(document, "/scsi_percentage_used_endurance_indicator")?,
                power_on_hours,
                start_stop_cycles: count(
                    document,
                    "/scsi_start_stop_cycle_counter/accumulated_start_stop_cycles",
                )?,
                read: processed(document, "read")?,
                written: processed(document, "write")?,
                uncorrected_errors: None,
                grown_defects: count(document, "/scsi_grown_defect_list")?,
            };
        }
        // They are smartctl's own reading of the attributes, so they add nothing where those are given.
        _ if counters.attributes.is_empty() => {
            counters.summary = Summary { celsius, power_on_hours, power_cycles, ..Summary::default() }
        }
        _ => {}
    }
    Ok(counters)
}

/// smartctl gives it as text, with the decimal mark of the user's locale.
fn processed(document: &Value, row: &str) -> Result<Option<Bytes>> {
    let path = format!("/scsi_error_counter_log/{row}/gigabytes_processed");
    let read = |value: &Value| {
        gigabytes(value.to_string().trim_matches(['"', ' '])).ok_or_else(|| unlike(&path, value, "a number"))
    };
    document.pointer(&path).filter(|value| !value.is_null()).map(read).transpose()
}

fn attribute(row: &Value) -> Result<Option<Attribute>> {
    // The text is in the attribute's own format, such as hours that the drive counts in minutes.
    let printed = row["raw"]["string"].as_str().and_then(|text| leading_count(text.split(' ').next()?));
    let (Some(id), Some(raw)) = (count(row, "/id")?, printed.or(count(row, "/raw/value")?)) else {
        return Ok(None);
    };
    Ok(Some(Attribute {
        id,
        name: name(row, "name").unwrap_or_default(),
        is_prefailure: flag(row, "/flags/prefailure")?,
        normalised: count(row, "/value")?,
        threshold: count(row, "/thresh")?.unwrap_or(0),
        raw,
    }))
}

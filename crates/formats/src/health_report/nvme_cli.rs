//! What `nvme smart-log` and `nvme id-ctrl` print, as text or JSON.

use serde_json::Value;
use ssdlab_model::error::Result;
use ssdlab_model::hardware::Identity;
use ssdlab_model::smart::NvmeLog;
use ssdlab_model::units::Bytes;

use super::blocks::{Block, Command};
use super::fields::{Fields, Protocol};
use super::json::{count, name, size};
use super::line::{Entry, Line, celsius, celsius_of_kelvins, hex, narrow};

/// The device of `Smart Log for NVME device:nvme0 namespace-id:ffffffff`.
pub(super) fn log_heading(line: &Line) -> Option<&str> {
    // Makers' plug-ins print other counters under "Additional Smart Log".
    let is_heading = line.key.ends_with("smart log for nvme device") && !line.key.contains("additional");
    line.value.split(' ').next().filter(|_| is_heading)
}

pub(super) fn is_identity_heading(line: &Line) -> bool {
    line.key.ends_with("nvme identify controller")
}

pub(super) fn log_entry(line: &Line) -> Option<Entry> {
    let mut fields = Fields::default();
    let log = &mut fields.counters.nvme;
    match line.key.as_str() {
        "critical_warning" => log.critical_warning = line.count().and_then(narrow),
        // Some versions follow the locale, and print degrees Fahrenheit.
        "temperature" => log.celsius = celsius(&line.value),
        "available_spare" => log.spare_percent = line.count(),
        "available_spare_threshold" => log.spare_threshold = line.count(),
        "percentage_used" => log.percent_used = line.count(),
        "data_units_read" | "data units read" => log.units_read = line.count(),
        "data_units_written" | "data units written" => log.units_written = line.count(),
        "power_cycles" => log.power_cycles = line.count(),
        "power_on_hours" => log.power_on_hours = line.count(),
        "media_errors" => log.media_errors = line.count(),
        "critical composite temperature time" => log.minutes_critical = line.count(),
        _ => return None,
    }
    Some(Entry { fields, is_everyday: line.key == "temperature", is_first: line.key == "critical_warning" })
}

pub(super) fn identity_entry(line: &Line) -> Option<Entry> {
    let mut identity = Identity::default();
    match line.key.as_str() {
        "vid" => identity.pci_vendor = line.count().and_then(narrow),
        "sn" => identity.serial = line.name(),
        "mn" => identity.model = line.name(),
        "fr" => identity.firmware = line.name(),
        "ieee" => identity.oui = hex(&line.value),
        "tnvmcap" => identity.total_capacity = line.count().filter(|bytes| *bytes > 0).map(Bytes),
        _ => return None,
    }
    Some(Entry {
        fields: Fields { protocol: Some(Protocol::Nvme), identity, ..Fields::default() },
        is_everyday: !line.is_aligned,
        is_first: line.key == "vid" && line.is_aligned,
    })
}

/// `None` if the document is neither command's.
pub(super) fn block(document: &Value) -> Option<Result<Block>> {
    let has = |key: &str| document.get(key).is_some();
    let mut block = Block::default();
    block.fields.protocol = Some(Protocol::Nvme);
    // The log inside smartctl's document has the same keys for all but the spare and the wear.
    let read = if has("avail_spare") || (has("critical_warning") && !has("available_spare")) {
        block.command = Command::NvmeSmartLog;
        log(document).map(|log| block.fields.counters.nvme = log)
    } else if has("mn") && (has("vid") || has("sn")) {
        block.command = Command::NvmeIdCtrl;
        identity(document).map(|identity| block.fields.identity = identity)
    } else {
        return None;
    };
    Some(read.map(|()| block))
}

fn log(document: &Value) -> Result<NvmeLog> {
    // With --verbose, each bit has a key of its own.
    let is_verbose = document["critical_warning"].is_object();
    Ok(NvmeLog {
        critical_warning: count(
            document,
            if is_verbose { "/critical_warning/value" } else { "/critical_warning" },
        )?,
        celsius: count(document, "/temperature")?.and_then(celsius_of_kelvins),
        spare_percent: count(document, "/avail_spare")?,
        spare_threshold: count(document, "/spare_thresh")?,
        percent_used: count(document, "/percent_used")?,
        units_read: count(document, "/data_units_read")?,
        units_written: count(document, "/data_units_written")?,
        power_cycles: count(document, "/power_cycles")?,
        unsafe_shutdowns: None,
        power_on_hours: count(document, "/power_on_hours")?,
        media_errors: count(document, "/media_errors")?,
        minutes_critical: count(document, "/critical_comp_time")?,
    })
}

fn identity(document: &Value) -> Result<Identity> {
    Ok(Identity {
        model: name(document, "mn"),
        serial: name(document, "sn"),
        firmware: name(document, "fr"),
        pci_vendor: count(document, "/vid")?,
        oui: count(document, "/ieee")?,
        total_capacity: size(document, "/tnvmcap")?,
        ..Identity::default()
    })
}

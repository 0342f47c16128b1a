//! `smartctl --json`.

use serde_json::Value;
use ssdlab_model::ata_attributes::Attribute;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::hardware::{Health, Identity};
use ssdlab_model::units::Bytes;

use super::text::leading_count;
use super::{Fields, several_drives};

/// The first key of every document.
const MARK: &str = "\"json_format_version\"";

/// `None` if it is not JSON. Text around the document is passed over.
pub(super) fn read(content: &str) -> Option<Result<Fields>> {
    let mark = content.find(MARK).or_else(|| content.find("\"model_name\""))?;
    if content.matches(MARK).count() > 1 {
        return Some(Err(several_drives()));
    }
    // With its keys sorted, the document has other objects before the mark.
    let starts = content[..mark].match_indices('{').map(|(start, _)| start).take(16);
    let documents = starts.filter_map(|start| {
        let mut values = serde_json::Deserializer::from_str(&content[start..]).into_iter::<Value>();
        values.next()?.ok().filter(|_| start + values.byte_offset() > mark)
    });
    let broken =
        || Error::input("its JSON is cut short or damaged").fix("save all that `smartctl -x --json` prints");
    Some(documents.map(|document| fields(&document)).next().ok_or_else(broken))
}

fn fields(document: &Value) -> Fields {
    let text = |key: &str| document[key].as_str().map(str::to_owned);
    let log = |key: &str| document["nvme_smart_health_information_log"][key].as_u64();
    let rate = |which: &str| {
        let speed = &document["interface_speed"][which];
        let bits = speed["units_per_second"].as_u64()?.checked_mul(speed["bits_per_unit"].as_u64()?)?;
        u32::try_from(bits / 1_000_000).ok()
    };
    let size = |value: &Value| value.as_u64().filter(|bytes| *bytes > 0).map(Bytes);
    let version = &document["smartctl"]["version"];
    let mut fields = Fields {
        version: version[0]
            .as_u64()
            .zip(version[1].as_u64())
            .map(|(major, minor)| format!("{major}.{minor}")),
        identity: Identity {
            model: text("model_name").or_else(|| text("scsi_model_name")),
            serial: text("serial_number"),
            firmware: text("firmware_version"),
            capacity: size(&document["user_capacity"]["bytes"]),
            total_capacity: size(&document["nvme_total_capacity"]),
            logical_sector: size(&document["logical_block_size"]),
            pci_vendor: document["nvme_pci_vendor"]["id"].as_u64().and_then(|id| id.try_into().ok()),
            interface: (document["device"]["protocol"] == "SCSI").then(|| "SAS".to_owned()),
            ..Identity::default()
        },
        sata_rate: rate("current"),
        best_sata_rate: rate("max"),
        passed: document["smart_status"]["passed"].as_bool(),
        standard: Health {
            celsius: document["temperature"]["current"].as_f64(),
            power_on_hours: log("power_on_hours").or(document["power_on_time"]["hours"].as_u64()),
            power_cycles: log("power_cycles").or(document["power_cycle_count"].as_u64()),
            wear_percent: log("percentage_used")
                .map(|percent| percent as f64)
                .or(document["scsi_percentage_used_endurance_indicator"].as_f64()),
            media_errors: log("media_errors"),
            minutes_too_hot: log("critical_comp_time"),
            ..Health::default()
        },
        critical_warning: log("critical_warning"),
        spare: log("available_spare"),
        spare_threshold: log("available_spare_threshold"),
        units_read: log("data_units_read"),
        units_written: log("data_units_written"),
        ..Fields::default()
    };
    fields.attributes.0.extend(rows(&document["ata_smart_attributes"]["table"]).filter_map(attribute));
    for page in rows(&document["ata_device_statistics"]["pages"]) {
        for row in rows(&page["table"]) {
            if let (Some(page), Some(offset), Some(value)) =
                (page["number"].as_u64(), row["offset"].as_u64(), row["value"].as_u64())
            {
                fields.statistic(page, offset, value);
            }
        }
    }
    fields
}

fn rows(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn attribute(row: &Value) -> Option<Attribute> {
    let byte = |key: &str| row[key].as_u64().and_then(|value| u8::try_from(value).ok());
    Some(Attribute {
        id: byte("id")?,
        name: row["name"].as_str()?.to_owned(),
        normalised: byte("value").unwrap_or(0),
        threshold: byte("thresh").unwrap_or(0),
        // The text is in the attribute's own format, such as hours that the drive counts in minutes.
        raw: row["raw"]["string"].as_str().and_then(leading_count).or(row["raw"]["value"].as_u64())?,
    })
}

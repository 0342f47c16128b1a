//! Reads what `diskutil -plist` and `system_profiler -json` print.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::Value;
use ssdlab_model::hardware::Identity;
use ssdlab_model::units::Bytes;

use crate::decode::{joined, trimmed};

pub(super) fn property_list(xml: &str) -> Option<Value> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Some(value(Document::parse_with_options(xml, options).ok()?.root_element().first_element_child()?))
}

fn value(node: Node) -> Value {
    let text = |node: &Node| node.text().unwrap_or_default().to_owned();
    let children: Vec<_> = node.children().filter(Node::is_element).collect();
    match node.tag_name().name() {
        "dict" => children.as_chunks().0.iter().map(|[key, item]| (text(key), value(*item))).collect(),
        "array" => children.into_iter().map(value).collect(),
        "integer" => text(&node).parse::<u64>().ok().into(),
        flag @ ("true" | "false") => (flag == "true").into(),
        _ => text(&node).into(),
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> Option<String> {
    trimmed(value.as_str()?.as_bytes())
}

/// `disk0` from `disk0s2`.
fn drive_of(partition: &str) -> &str {
    partition.match_indices('s').nth(1).map_or(partition, |(at, _)| &partition[..at])
}

/// The one drive that holds the volume of a `diskutil info`. An APFS volume's parent is only its container.
pub(super) fn drive_below(volume: &Value) -> Option<&str> {
    match &items(&volume["APFSPhysicalStores"]).collect::<Vec<_>>()[..] {
        [] => volume["ParentWholeDisk"].as_str(),
        [only] => only["APFSPhysicalStore"].as_str().map(drive_of),
        _ => None,
    }
}

/// Of a volume's `diskutil info`. A disk image can be ejected too, but is no medium.
pub(super) fn is_removable(volume: &Value) -> bool {
    volume["RemovableMediaOrExternalDevice"] == true && volume["BusProtocol"] != "Disk Image"
}

/// Of a volume's `diskutil info`. A Mac's own drive encrypts in hardware, at its full speed.
pub(super) fn is_encrypted_by_software(volume: &Value) -> bool {
    (volume["Encryption"] == true || volume["FileVault"] == true) && volume["BusProtocol"] != "Apple Fabric"
}

/// Of the whole drive of a `diskutil info`. The profile has the serial numbers of NVMe and SATA drives.
pub(super) fn identity(info: &Value, profile: &Value) -> Option<Identity> {
    let name = info["DeviceIdentifier"].as_str().filter(|name| drive_of(name) == *name)?;
    let on_bus = |bus: &str| {
        items(&profile[bus])
            .flat_map(|controller| items(&controller["_items"]))
            .find(|drive| drive["bsd_name"] == name)
    };
    let nvme = on_bus("SPNVMeDataType");
    let drive = nvme.or_else(|| on_bus("SPSerialATADataType")).unwrap_or(&Value::Null);
    let trim = text(&drive["spnvme_trim_support"]).or_else(|| text(&drive["spsata_trim_support"]));
    let link = joined([text(&drive["spnvme_linkspeed"]), text(&drive["spnvme_linkwidth"])], " ");
    Some(Identity {
        path: Some(format!("/dev/{name}")),
        model: text(&drive["device_model"]).or_else(|| text(&info["MediaName"])),
        serial: text(&drive["device_serial"]),
        firmware: text(&drive["device_revision"]),
        capacity: Some(Bytes(info["Size"].as_u64().or(info["TotalSize"].as_u64())?)),
        logical_sector: info["DeviceBlockSize"].as_u64().map(Bytes),
        interface: nvme.map(|_| "NVMe".to_owned()).or_else(|| text(&info["BusProtocol"])),
        link: link.map(|link| format!("PCIe {link}")),
        supports_trim: trim.map(|answer| answer == "Yes"),
        ..Identity::default()
    })
}

/// The mounted volumes of a `diskutil list` that lie on this drive, directly or in an APFS container.
pub(super) fn mounted_on(drive: &str, list: &Value) -> Option<String> {
    let is_drive =
        |disk: &Value| disk["DeviceIdentifier"].as_str().is_some_and(|name| drive_of(name) == drive);
    let disks = items(&list["AllDisksAndPartitions"])
        .filter(|disk| is_drive(disk) || items(&disk["APFSPhysicalStores"]).any(is_drive));
    let volumes =
        disks.flat_map(|disk| items(&disk["Partitions"]).chain(items(&disk["APFSVolumes"])).chain([disk]));
    let describe = |volume: &Value| {
        Some(format!("\"{}\" at {}", text(&volume["VolumeName"])?, text(&volume["MountPoint"])?))
    };
    joined(volumes.map(describe), "; ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn plist(body: &str) -> Value {
        let preamble = r#"<?xml version="1.0"?><!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "PropertyList-1.0.dtd">"#;
        property_list(&format!("{preamble}<plist version=\"1.0\">\n<dict>\n{body}\n</dict></plist>")).unwrap()
    }

    #[test]
    fn a_volume_leads_through_its_container_to_one_drive() {
        let store = |name| format!("<dict><key>APFSPhysicalStore</key> <string>{name}</string></dict>");
        let volume = |stores: &str| {
            plist(&format!(
                "<key>ParentWholeDisk</key><string>disk3</string><key>APFSPhysicalStores</key><array>{stores}</array>"
            ))
        };
        assert_eq!(drive_below(&volume(&store("disk10s2"))), Some("disk10"));
        assert_eq!(drive_below(&volume("")), Some("disk3"));
        assert_eq!(drive_below(&volume(&(store("disk0s2") + &store("disk1s2")))), None);
    }

    #[test]
    fn a_volume_on_usb_is_removable_and_its_encryption_is_the_processors_work() {
        let facts = |bus: &str, is_external: bool| {
            let volume = plist(&format!(
                "<key>BusProtocol</key><string>{bus}</string> <key>Encryption</key><true/>
                 <key>RemovableMediaOrExternalDevice</key><{is_external}/>"
            ));
            (is_removable(&volume), is_encrypted_by_software(&volume))
        };
        assert_eq!([facts("USB", true), facts("Apple Fabric", false)], [(true, true), (false, false)]);
        assert!(!facts("Disk Image", true).0);
    }

    #[test]
    fn a_drive_is_described_by_both_reports_or_by_the_first_alone() {
        let mut info = plist(
            "<key>DeviceIdentifier</key><string>disk4</string> <key>Internal</key><false/>
             <key>MediaName</key><string>Enclosure</string> <key>BusProtocol</key><string>USB</string>
             <key>Size</key><integer>1000204886016</integer> <key>DeviceBlockSize</key><integer>512</integer>",
        );
        let profile = json!({ "SPNVMeDataType": [{ "_items": [
            { "bsd_name": "disk0", "device_model": "Example 1TB ", "device_serial": "S1", "spnvme_trim_support": "Yes" }
        ] }] });
        let summary = |drive: Identity| {
            (joined([drive.model, drive.serial, drive.interface], "|"), drive.supports_trim)
        };
        assert_eq!(identity(&info, &profile).unwrap().capacity, Some(Bytes(1_000_204_886_016)));
        assert_eq!(identity(&info, &profile).map(summary), Some((Some("Enclosure|USB".into()), None)));
        info["DeviceIdentifier"] = "disk0".into();
        assert_eq!(
            identity(&info, &profile).map(summary),
            Some((Some("Example 1TB|S1|NVMe".into()), Some(true)))
        );
        info["DeviceIdentifier"] = "disk0s2".into();
        assert_eq!(identity(&info, &profile), None);
    }

    #[test]
    fn a_drive_holds_the_mounted_volumes_of_its_containers() {
        let list = json!({ "AllDisksAndPartitions": [
            { "DeviceIdentifier": "disk0", "Partitions": [{ "VolumeName": "EFI" }] },
            { "DeviceIdentifier": "disk3", "APFSPhysicalStores": [{ "DeviceIdentifier": "disk0s2" }],
              "APFSVolumes": [{ "VolumeName": "Data", "MountPoint": "/Volumes/Data" }] },
        ] });
        assert_eq!(mounted_on("disk0", &list).as_deref(), Some("\"Data\" at /Volumes/Data"));
        assert_eq!(mounted_on("disk4", &list), None);
    }
}

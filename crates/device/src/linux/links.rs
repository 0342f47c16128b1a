//! The links on the way from a drive to the processor, from sysfs.

use std::path::Path;

use ssdlab_model::link::{Junction, Link, LinkSpeed};

use super::sysfs::{Block, ata_identify, entries, numbered_ancestor, text, usb_device};

/// The drive's own comes first. Empty if that one is not known, as behind a SAS adapter.
pub(super) fn links(drive: &Block, hardware: &Path) -> Vec<Link> {
    let mut pci = hardware.ancestors().filter(|folder| folder.join("current_link_speed").exists());
    let own = match (usb_device(hardware), numbered_ancestor(hardware, "ata")) {
        // A hub is never slower than the devices below it.
        (Some(device), _) => usb(device),
        (_, Some(port)) => sata(port, drive),
        _ if drive.is_nvme() => pci
            .next()
            .and_then(|device| Some(Link { speed: pcie(device, "current")?, best: pcie(device, "max") })),
        _ => None,
    };
    let Some(own) = own else { return Vec::new() };
    let above = pci.filter_map(|bridge| Some(Link { speed: pcie(bridge, "current")?, best: None }));
    let mut links: Vec<Link> = std::iter::once(own).chain(above).collect();
    // Both ends of a link report it.
    links.dedup_by_key(|link| link.speed);
    links
}

/// From the drive up. A USB root hub is left out, as each of its ports may have its full speed.
pub(super) fn junctions(hardware: &Path) -> Vec<Junction> {
    let junction = |place: &Path| {
        let is_usb_device =
            place.join("idVendor").exists() && !place.file_name()?.to_str()?.starts_with("usb");
        let speed = if is_usb_device { usb(place)?.speed } else { pcie(place, "current")? };
        Some(Junction { place: place.to_owned(), speed })
    };
    hardware.ancestors().filter_map(junction).collect()
}

/// The drive's own link in words.
pub(super) fn describe(own: &Link) -> String {
    match own.best.filter(|best| *best != own.speed) {
        Some(best) => format!("{} (the drive can do {best})", own.speed),
        None => own.speed.to_string(),
    }
}

/// Of an NVMe controller's own PCI device.
pub(super) fn pci_vendor(hardware: &Path) -> Option<u16> {
    let vendor = hardware.ancestors().find_map(|folder| text(folder.join("vendor")))?;
    u16::from_str_radix(vendor.strip_prefix("0x")?, 16).ok()
}

fn usb(device: &Path) -> Option<Link> {
    let megabits = text(device.join("speed"))?.parse::<f64>().ok()? as u32;
    Some(Link { speed: LinkSpeed::Usb { megabits }, best: None })
}

fn sata(port: &Path, drive: &Block) -> Option<Link> {
    let mut links = entries(port).into_iter().flat_map(|link| entries(link.join("ata_link")));
    let gigabits: f64 =
        links.find_map(|link| text(link.join("sata_spd"))?.strip_suffix(" Gbps")?.parse().ok())?;
    let best = ata_identify(drive).and_then(|data| data.best_megabits());
    Some(Link {
        speed: LinkSpeed::Sata { megabits: (gigabits * 1000.0) as u32 },
        best: best.map(|megabits| LinkSpeed::Sata { megabits }),
    })
}

/// A device inside the processor has no real link, and gives no rate or a width of 0 or 255.
fn pcie(device: &Path, which: &str) -> Option<LinkSpeed> {
    const GIGATRANSFERS: [f64; 7] = [2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0];
    let rate: f64 = text(device.join(format!("{which}_link_speed")))?.split(' ').next()?.parse().ok()?;
    let generation = GIGATRANSFERS.iter().position(|known| *known == rate)? as u8 + 1;
    let lanes = text(device.join(format!("{which}_link_width")))?.parse().ok()?;
    (1..=32).contains(&lanes).then_some(LinkSpeed::Pcie { generation, lanes })
}

//! Whether a drive's model, controller, firmware and capacity agree, by the rules in `identity.toml`.

use std::sync::LazyLock;

use serde::Deserialize;
use ssdlab_model::result::TargetKind;
use ssdlab_model::toml_file::TomlFile;
use ssdlab_model::units::Bytes;
use wildmatch::WildMatch;

use super::{Answer, Case, Point, Unknown, Verdict};

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let file = TomlFile::new("identity.toml", include_str!("../../../identity.toml"));
    file.read("mend the file").expect("the built-in rules are valid")
});

#[derive(Deserialize)]
struct Rules {
    bridges: Sourced<Vendors<u16>>,
    controllers: Sourced<Vendors<Maker>>,
    brands: Vec<Sourced<Brand>>,
    firmware: Vec<Sourced<Firmware>>,
}

/// A rule with no source does not load.
#[derive(Deserialize)]
struct Sourced<T> {
    #[serde(flatten)]
    rule: T,
    #[serde(rename = "source")]
    _source: String,
}

#[derive(Deserialize)]
struct Vendors<T> {
    vendors: Vec<T>,
}

#[derive(Deserialize)]
struct Maker {
    id: u16,
    name: String,
}

#[derive(Deserialize)]
struct Brand {
    name: String,
    models: Vec<String>,
    #[serde(default)]
    except: Vec<String>,
    vendors: Vec<u16>,
    /// Of the models in `firmware_of`.
    firmware_length: Option<usize>,
    #[serde(default)]
    firmware_of: Vec<String>,
}

#[derive(Deserialize)]
struct Firmware {
    models: Vec<String>,
    versions: Vec<String>,
    harm: String,
    advice: String,
}

fn is_among(patterns: &[String], model: &str) -> bool {
    patterns.iter().any(|pattern| WildMatch::new_case_insensitive(pattern).matches(model))
}

pub(super) fn answer(case: &Case, answer: &mut Answer) {
    let Some(model) = case.drive.model.as_deref().filter(|_| case.is_physical()) else {
        let reason = match () {
            () if case.is_report() => Unknown::NotInReport,
            () if case.review.is_simulated() => Unknown::Simulated,
            () => Unknown::NoModel,
        };
        return answer.remark(Point::Unknown(reason));
    };
    let mut brands = RULES.brands.iter().map(|brand| &brand.rule);
    let brand = brands.find(|brand| is_among(&brand.models, model) && !is_among(&brand.except, model));
    controller(case, brand, answer);
    size(case, model, answer);
    firmware(case, model, brand, answer);
    if answer.verdict() == Verdict::NotChecked {
        answer.remark(Point::Unknown(Unknown::NoRule));
    }
}

fn controller(case: &Case, brand: Option<&Brand>, answer: &mut Answer) {
    let Some(vendor) = case.drive.pci_vendor.filter(|id| !RULES.bridges.rule.vendors.contains(id)) else {
        return;
    };
    let maker = RULES
        .controllers
        .rule
        .vendors
        .iter()
        .find(|maker| maker.id == vendor)
        .map(|maker| maker.name.clone());
    match brand.map(|brand| (brand.name.clone(), brand.vendors.contains(&vendor))) {
        Some((brand, true)) => answer.say(Verdict::Pass, Point::OwnController { brand }),
        Some((brand, false)) => answer.say(Verdict::Fail, Point::ForeignController { brand, vendor, maker }),
        None => answer.remark(Point::Controller { vendor, maker }),
    }
}

fn size(case: &Case, model: &str, answer: &mut Answer) {
    let drive = case.drive;
    let is_part = drive.partition.is_some()
        || (case.review.header.target.kind == TargetKind::Device
            && drive.layers.as_ref().is_some_and(|layers| !layers.is_empty()));
    let stated = drive.total_capacity.or(drive.capacity.filter(|_| !is_part));
    let (Some(named), Some(stated)) = (size_in_name(model), stated) else { return };
    let verdict = match stated.0 as f64 / named.0 as f64 {
        // A counterfeit gets its size right too, so this clears no drive.
        0.85..1.15 => return answer.remark(Point::SizeAsNamed(stated)),
        // An owner may have set some of it aside, with a smaller namespace or a protected area.
        ..1.0 if drive.total_capacity.is_none() => Verdict::Doubt,
        _ => Verdict::Fail,
    };
    answer.say(verdict, Point::SizeUnlikeName { named, stated });
}

/// Only a word of its own, since the digits inside a part number follow each maker's code.
pub(super) fn size_in_name(model: &str) -> Option<Bytes> {
    let model = model.to_uppercase().replace(" GB", "GB").replace(" TB", "TB");
    model.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').find_map(|word| {
        let (number, unit) = word.split_at(word.find(|c: char| c.is_ascii_alphabetic())?);
        let bytes = match (number.parse::<f64>().ok()?, unit) {
            (terabytes, "TB") => terabytes * 1e12,
            // 3G, 6Gb and 12Gb are the rates of links.
            (gigabytes @ 16.0.., "GB" | "G") => gigabytes * 1e9,
            _ => return None,
        };
        Some(Bytes(bytes as u64)).filter(|bytes| bytes.0 > 0)
    })
}

fn firmware(case: &Case, model: &str, brand: Option<&Brand>, answer: &mut Answer) {
    /// A SCSI translation or a USB bridge cuts the version to this.
    const CUT_LENGTH: usize = 4;
    let Some(firmware) = case.drive.firmware.clone() else { return };
    let is_known = |rule: &&Firmware| is_among(&rule.models, model) && is_among(&rule.versions, &firmware);
    let is_odd = |brand: &&Brand| {
        firmware.len() > CUT_LENGTH
            && is_among(&brand.firmware_of, model)
            && brand.firmware_length.is_some_and(|length| length != firmware.len())
    };
    match (RULES.firmware.iter().map(|known| &known.rule).find(is_known), brand.filter(is_odd)) {
        // The drive is what it says, so this is no accusation.
        (Some(Firmware { harm, advice, .. }), _) => {
            answer.say(
                Verdict::Doubt,
                Point::HarmfulFirmware { firmware, harm: harm.clone(), advice: advice.clone() },
            );
        }
        (_, Some(brand)) => {
            answer.say(Verdict::Doubt, Point::FirmwareUnlikeBrands { brand: brand.name.clone(), firmware })
        }
        _ => answer.remark(Point::NoHarmKnown { firmware }),
    }
}

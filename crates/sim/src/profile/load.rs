//! From `NAME,key=value` or `FILE.toml,key=value` to a profile.

use std::collections::BTreeMap;
use std::path::Path;

use ssdlab_model::error::{Error, Result};
use ssdlab_model::text::{closest, printable, read_text, suggest};
use ssdlab_model::toml_file::TomlFile;
use ssdlab_model::units::Bytes;
use toml::{Spanned, Value};

use super::{KEYS, Profile};

const VERSION: u32 = 1;
const LARGEST_FILE: Bytes = Bytes::kib(64);

macro_rules! shipped {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../profiles/", $name, ".toml")))),*]
    };
}

const SHIPPED: &[(&str, &str)] = shipped![
    "reference",
    "neutron-120",
    "neutron-240",
    "neutron-256",
    "neutron-gtx-120",
    "neutron-gtx-240",
    "neutron-gtx-480",
    "mx100-512",
    "sandforce-100",
    "tlc-nvme-1tb",
    "qlc-dramless-500",
    "folding-nvme-1tb",
    "enterprise-nvme-960"
];

struct Setting {
    key: String,
    value: String,
    /// Where it was written, for messages.
    place: String,
}

/// The name and the one-line description of each built-in profile.
pub fn profiles() -> Vec<(&'static str, String)> {
    let describe = |name| shipped(name).map(|profile| profile.description).unwrap_or_default();
    SHIPPED.iter().map(|(name, _)| (*name, describe(name))).collect()
}

/// The file that a spec takes its profile from, if it names none of ours.
pub fn profile_file(spec: &str) -> Option<&str> {
    let source = spec.split(',').next().unwrap_or_default().trim();
    let is_file = source.to_lowercase().ends_with(".toml")
        || source.contains(['/', '\\'])
        || Path::new(source).is_file();
    (is_file && find(source).is_none()).then_some(source)
}

pub(crate) fn resolve(spec: &str) -> Result<Profile> {
    let mut parts = spec.split(',');
    let source = parts.next().unwrap_or_default().trim();
    let profile = if let Some(path) = profile_file(spec).map(Path::new) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        parse(&read_text(path, LARGEST_FILE)?, source, &printable(&stem))?
    } else {
        shipped(source)?
    };
    let place = format!("sim:{spec}");
    let settings = parts.filter(|part| !part.trim().is_empty()).map(|part| match part.split_once('=') {
        Some((key, value)) => Ok(Setting { key: normal(key), value: value.to_owned(), place: place.clone() }),
        None => Err(Error::input(format!("{place}: `{part}` is not KEY=VALUE"))
            .fix("write it like capacity=4GiB,spare=7.5%, with a decimal point")),
    });
    apply(profile, &settings.collect::<Result<Vec<_>>>()?, &[])
}

fn find(name: &str) -> Option<&'static (&'static str, &'static str)> {
    SHIPPED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
}

fn shipped(name: &str) -> Result<Profile> {
    if let Some((name, text)) = find(name) {
        return parse(text, name, name);
    }
    let names = || SHIPPED.iter().map(|(name, _)| *name);
    let advice = match closest(name, names()) {
        Some(_) => suggest(name, names()),
        None => {
            let lines = profiles().into_iter().map(|(name, about)| format!("\n  {name:<17} {about}"));
            format!("name a .toml file, or one of these:{}", lines.collect::<String>())
        }
    };
    Err(Error::input(format!("there is no simulated drive called `{name}`")).fix(advice))
}

/// `model` stands unless the file gives its own.
fn parse(text: &str, source: &str, model: &str) -> Result<Profile> {
    let file = TomlFile::new(source, text);
    let table: BTreeMap<Spanned<String>, Value> =
        file.read("give one key a line, like capacity = \"240GB\"")?;
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    // A newer version may have values that this one cannot read, so the version is judged first.
    let version = entries.iter().find(|(key, _)| normal(key.get_ref()) == "version");
    check_version(version.map(|(_, value)| value)).map_err(|error| error.context(source))?;

    let mut profile = Profile::default();
    let mut settings = Vec::new();
    for (key, value) in entries {
        let (place, key) = (file.place(key.span().start), normal(key.get_ref()));
        let value = scalar(&value).ok_or_else(|| {
            Error::input(format!("{place}: `{key}` is a section or a list"))
                .fix("a profile has only lines of key = value")
        })?;
        match key.as_str() {
            "version" => {}
            "base" => profile = shipped(value.trim()).map_err(|error| error.context(&place))?,
            _ => settings.push(Setting { key, value, place }),
        }
    }
    profile.model = model.to_owned();
    let profile = apply(profile, &settings, &["version", "base"])?;
    if profile.capacity.0 == 0 {
        return Err(Error::input(format!("{source} gives no capacity")).fix("add capacity = \"240GB\""));
    }
    Ok(profile)
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(_) | Value::Table(_) => None,
        other => Some(other.to_string()),
    }
}

fn check_version(version: Option<&Value>) -> Result<()> {
    match version.and_then(scalar).and_then(|text| text.trim().parse::<u32>().ok()) {
        Some(VERSION) => Ok(()),
        Some(newer) if newer > VERSION => Err(Error::newer_format(newer, VERSION)),
        _ => Err(Error::input("the profile does not give a known version")
            .fix(format!("begin it with the line `version = {VERSION}`"))),
    }
}

/// A new capacity scales the SLC cache with it, unless that is set too.
fn apply(mut profile: Profile, settings: &[Setting], other_keys: &[&str]) -> Result<Profile> {
    let before = profile.capacity;
    for (index, Setting { key, value, place }) in settings.iter().enumerate() {
        if settings[..index].iter().any(|earlier| earlier.key == *key) {
            return Err(Error::input(format!("{place}: `{key}` is given twice")).fix("keep one of them"));
        }
        set(&mut profile, key, value, other_keys).map_err(|error| error.context(place))?;
    }
    if before.0 > 0 && !settings.iter().any(|setting| setting.key == "slc") {
        profile.slc.0 = (profile.slc.0 as f64 * (profile.capacity.0 as f64 / before.0 as f64)) as u64;
    }
    Ok(profile)
}

/// Keys are read in any case, and with `-` for `_`.
fn normal(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

/// `key` is [`normal`]. `others` are further keys that the caller knows, for the suggestion.
fn set(profile: &mut Profile, key: &str, value: &str, others: &[&str]) -> Result<()> {
    let (_, setter) = KEYS.iter().find(|(name, _)| *name == key).ok_or_else(|| {
        let known = KEYS.iter().map(|(name, _)| *name).chain(others.iter().copied());
        Error::input(format!("`{key}` is not a key of a simulated drive")).fix(suggest(key, known))
    })?;
    setter(profile, value.trim()).map_err(|error| error.context(key))
}

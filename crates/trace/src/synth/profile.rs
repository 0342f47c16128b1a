//! A profile: the statistics that a synthesised trace must have.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::number::parse_ungrouped;
use ssdlab_model::request::Op;
use ssdlab_model::text::{read_text, suggest};
use ssdlab_model::toml_file::TomlFile;
use ssdlab_model::units::{Bytes, Nanos, parse_percent};

use super::mix::Mix;

const VERSION: u32 = 1;
const MAX_FILE: Bytes = Bytes::kib(64);
const MAX_REQUESTS: u64 = 1_000_000_000;
const MAX_SIZE: Bytes = Bytes::mib(64);
pub(super) const MAX_DEPTH: u32 = 256;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../profiles/", $name, ".toml")))),*]
    };
}

const BUILT_IN: [(&str, &str); 8] = built_in![
    "light-2010",
    "heavy-2010",
    "gaming-2010",
    "light-2011",
    "heavy-2011",
    "game-load",
    "large-install",
    "model-load"
];

#[derive(Debug, Clone)]
pub struct Profile {
    pub name: String,
    pub title: String,
    pub(super) mix: Mix,
    pub span: Bytes,
    pub duration: Nanos,
    /// Shares from 0 to 1.
    pub(super) sequential: f64,
    pub(super) at_depth_one: Option<f64>,
    pub(super) locality: f64,
    pub(super) queue_depth: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: Option<u32>,
    title: Option<String>,
    #[serde(default)]
    reads: u64,
    #[serde(default)]
    writes: u64,
    written: Option<Quantity>,
    span: Quantity,
    duration: Quantity,
    sequential: Quantity,
    queue_depth: Quantity,
    at_depth_one: Option<Quantity>,
    locality: Option<Quantity>,
    sizes: BTreeMap<String, Quantity>,
}

/// A value with or without a unit, and so with or without quotes.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or a quoted value such as \"8GB\", \"5min\" or \"30%\"")]
enum Quantity {
    Number(f64),
    Text(String),
}

impl Quantity {
    fn parse<T>(&self, key: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
        match self {
            Self::Number(number) => parse(&number.to_string()),
            Self::Text(text) => parse(text),
        }
        .map_err(|error| error.context(format!("`{key}`")))
    }

    fn share(&self, key: &str) -> Result<f64> {
        let percent = self.parse(key, parse_percent)?;
        require(percent <= 100.0, format!("`{key}` is {percent}%"), "give at most 100%")?;
        Ok(percent / 100.0)
    }
}

fn require(holds: bool, cause: impl std::fmt::Display, fix: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input(cause).fix(fix)) }
}

impl Profile {
    pub const DEFAULT_SEED: u64 = 1;

    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    /// The TOML of a built-in profile.
    pub fn built_in(name: &Path) -> Option<&'static str> {
        BUILT_IN.iter().find(|(known, _)| name.as_os_str().eq_ignore_ascii_case(known)).map(|(_, text)| *text)
    }

    /// A file of the same name as a built-in profile comes first.
    pub fn is_named_by(name: &Path) -> bool {
        name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            || Self::built_in(name).is_some() && !name.is_file()
    }

    /// A built-in profile by its name, or a TOML file.
    pub fn load(name: &Path) -> Result<Self> {
        let label = name.file_stem().unwrap_or_default().to_string_lossy();
        match Self::built_in(name) {
            Some(text) => Self::parse(&label.to_lowercase(), &label, text),
            None if name.extension().is_none() && !name.exists() => {
                Err(Error::input(format!("`{}` is neither a built-in profile nor a file", name.display()))
                    .fix(suggest(&label, Self::built_in_names())))
            }
            None => Self::parse(&label, &name.display().to_string(), &read_text(name, MAX_FILE)?),
        }
    }

    /// What its trace will read or write.
    pub fn bytes(&self, op: Op) -> Bytes {
        Bytes(self.mix.0.iter().filter(|class| class.op == op).map(|class| class.count * class.size).sum())
    }

    /// `source` is the file's name in errors.
    fn parse(name: &str, source: &str, text: &str) -> Result<Self> {
        const ADVICE: &str = "`ssdlab trace profiles heavy-2011` prints a profile to start from";
        let file = TomlFile::new(source, text);
        let version = file.read::<toml::Table>(ADVICE)?.get("version").and_then(toml::Value::as_integer);
        if let Some(newer) = version.filter(|version| *version > VERSION.into()) {
            return Err(Error::newer_format(newer, VERSION).context(source));
        }
        Self::check(name, file.read(ADVICE)?).map_err(|error| error.context(source))
    }

    fn check(name: &str, written: Written) -> Result<Self> {
        let requests = written.reads.saturating_add(written.writes);
        require(
            (1..=MAX_REQUESTS).contains(&requests),
            format!("`reads` and `writes` come to {requests}"),
            format!("give from 1 to {MAX_REQUESTS} requests"),
        )?;
        let span: Bytes = written.span.parse("span", str::parse)?;
        require(span <= Bytes::gib(1 << 20), format!("`span` is {span}"), "give at most 1 PiB")?;
        let mut sizes = BTreeMap::new();
        for (text, share) in &written.sizes {
            let size = Bytes::parse_block(text).map_err(|error| error.context("`sizes`"))?;
            require(
                size.0 > 0 && size.0.is_multiple_of(512) && size <= MAX_SIZE && size.0 * 4 <= span.0,
                format!("`{text}` is not a possible size of request"),
                format!("give a multiple of 512 bytes, up to {MAX_SIZE} and up to a quarter of the span"),
            )?;
            *sizes.entry(size.0).or_default() += share.share(text)?;
        }
        let total = 100.0 * sizes.values().sum::<f64>();
        require(
            (total - 100.0).abs() <= 0.5,
            format!("the `sizes` come to {total:.1}%"),
            "make them come to 100%",
        )?;
        let queue_depth = written.queue_depth.parse("queue_depth", |text| {
            let depth = parse_ungrouped(text.trim());
            depth.filter(|depth| (1.0..=f64::from(MAX_DEPTH / 2)).contains(depth)).ok_or_else(|| {
                Error::input(format!("`{text}` is not a possible mean depth"))
                    .fix(format!("give 1 to {}", MAX_DEPTH / 2))
            })
        })?;
        let bytes = written.written.map(|bytes| bytes.parse("written", str::parse)).transpose()?;
        Ok(Self {
            name: name.to_owned(),
            title: written.title.unwrap_or_else(|| name.to_owned()),
            mix: Mix::new(&sizes, written.reads, written.writes, bytes)?,
            span,
            duration: written.duration.parse("duration", str::parse)?,
            sequential: written.sequential.share("sequential")?,
            at_depth_one: written.at_depth_one.map(|share| share.share("at_depth_one")).transpose()?,
            locality: written.locality.map_or(Ok(0.8), |share| share.share("locality"))?,
            queue_depth,
        })
    }
}

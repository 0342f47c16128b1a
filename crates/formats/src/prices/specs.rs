//! The specifications file: what makers say of their drives, capacity by capacity.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ssdlab_model::distinct;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::rating::Rated;
use ssdlab_model::result::Review;
use ssdlab_model::text;
use ssdlab_model::toml_file::TomlFile;
use ssdlab_model::units::{Bytes, Unit};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::Capacity;
use super::matching::{Product, name_key};

const VERSION: i64 = 1;
const MAX_SIZE: Bytes = Bytes::mib(1);

/// The keys of the hardware table and their headings, in the table's order.
const HARDWARE: [(&str, &str); 10] = [
    ("controller", "Controller"),
    ("nand", "NAND"),
    ("nand_interface", "NAND interface"),
    ("packages", "NAND packages"),
    ("cache", "Cache"),
    ("interface", "Interface"),
    ("form_factor", "Form factor"),
    ("encryption", "Encryption"),
    ("endurance", "Endurance"),
    ("warranty", "Warranty"),
];

/// The usual rated figures, and the test that measures each under a datasheet's conditions and the same key.
const RATED: [(&str, &str, Unit, &str); 6] = [
    ("sequential_read_mb_per_s", "Sequential read", Unit::MbPerS, "peak"),
    ("sequential_write_mb_per_s", "Sequential write", Unit::MbPerS, "peak"),
    ("random_read_iops", "Random read", Unit::Iops, "peak"),
    ("random_write_iops", "Random write", Unit::Iops, "peak"),
    ("idle_watts", "Idle power", Unit::Watts, "power"),
    ("load_watts", "Power under load", Unit::Watts, "power"),
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Specs {
    pub families: Vec<Family>,
}

/// One product in all its capacities.
#[derive(Debug, Clone, PartialEq)]
pub struct Family {
    pub name: String,
    /// Ascending.
    pub models: Vec<Model>,
    /// The headings of the reviewer's own rows, in the file's order.
    own_rows: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub capacity: Capacity,
    pub rated: Vec<Rated>,
    names: Vec<String>,
    hardware: BTreeMap<&'static str, String>,
    /// The reviewer's own, by their headings.
    rows: BTreeMap<String, String>,
}

pub fn read(paths: &[PathBuf]) -> Result<Specs> {
    let read_one = |path: &Path| {
        let (name, text) = (path.display().to_string(), text::read_text(path, MAX_SIZE)?);
        let source = TomlFile::new(&name, &text);
        let file = source.read("compare it with the example in the manual")?;
        let mut families = families(file).map_err(|error| error.context(&name))?;
        let headings = headings_of_rows(&source.parse()?);
        for family in &mut families {
            let is_used =
                |heading: &&String| family.models.iter().any(|model| model.rows.contains_key(*heading));
            family.own_rows = distinct(headings.values().filter(is_used).cloned());
        }
        Ok(families)
    };
    let files = paths.iter().map(|path| read_one(path)).collect::<Result<Vec<_>>>()?;
    Ok(Specs { families: files.concat() })
}

/// The keys of every table `rows`, by their place in the file, since a parsed table is in the order of the alphabet.
fn headings_of_rows(table: &DeTable) -> BTreeMap<usize, String> {
    let mut headings = BTreeMap::new();
    for (key, value) in table {
        match value.get_ref() {
            DeValue::Table(rows) if key.get_ref() == "rows" => {
                headings
                    .extend(rows.keys().map(|heading| (heading.span().start, heading.get_ref().to_string())));
            }
            DeValue::Table(inner) => headings.extend(headings_of_rows(inner)),
            DeValue::Array(items) => {
                headings.extend(
                    items.iter().filter_map(|item| item.get_ref().as_table()).flat_map(headings_of_rows),
                );
            }
            _ => {}
        }
    }
    headings
}

impl Specs {
    /// The entry for a result's drive. An array has none: its drives' ratings are not its own.
    pub fn find(&self, review: &Review) -> Option<(&Family, &Model)> {
        let product = Some(Product::of(review)).filter(|product| product.count == 1)?;
        let mut models =
            self.families.iter().flat_map(|family| family.models.iter().map(move |m| (family, m)));
        models
            .find(|(_, model)| model.names.iter().any(|key| product.sold_as(key, &model.capacity).is_some()))
    }
}

impl Family {
    /// The hardware table: a heading and one cell for each model, `None` where the file does not say.
    pub fn hardware(&self) -> Vec<(&str, Vec<Option<&str>>)> {
        let usual = HARDWARE.iter().map(|(key, heading)| {
            (
                *heading,
                self.models
                    .iter()
                    .map(|model| model.hardware.get(key).map(String::as_str))
                    .collect::<Vec<_>>(),
            )
        });
        let own = self.own_rows.iter().map(|heading| {
            (
                heading.as_str(),
                self.models.iter().map(|model| model.rows.get(heading).map(String::as_str)).collect(),
            )
        });
        usual.chain(own).filter(|(_, cells)| cells.iter().any(Option::is_some)).collect()
    }
}

fn families(mut file: Table) -> Result<Vec<Family>> {
    match file.remove("ssdlab_specs") {
        Some(Value::Integer(1..=VERSION)) => {}
        Some(Value::Integer(newer)) if newer > VERSION => {
            return Err(Error::newer_format(newer, VERSION));
        }
        _ => {
            return Err(Error::input("this is not a specifications file")
                .fix(format!("begin it with the line `ssdlab_specs = {VERSION}`")));
        }
    }
    let drives = tables(file.remove("drive"), "drive")?;
    if let Some(key) = file.keys().next() {
        return Err(Error::input(format!("unknown key `{key}`")).fix("put it under a [[drive]] heading"));
    }
    drives.into_iter().map(family).collect()
}

fn tables(value: Option<Value>, heading: &str) -> Result<Vec<Table>> {
    let items = match value {
        Some(Value::Array(items)) => items,
        other => other.into_iter().collect(),
    };
    let tables: Option<Vec<Table>> = items.iter().map(|item| item.as_table().cloned()).collect();
    tables.filter(|tables| !tables.is_empty()).ok_or_else(|| {
        Error::input(format!("there is no [[{heading}]] section"))
            .fix(format!("give each its own [[{heading}]] heading"))
    })
}

fn family(mut drive: Table) -> Result<Family> {
    let is_blank = |name: &Value| name.as_str().is_some_and(|name| name.trim().is_empty());
    let Some(Value::String(name)) = drive.remove("name").filter(|name| !is_blank(name)) else {
        return Err(Error::input("a [[drive]] has no name").fix("add a line like name = \"Maker Model\""));
    };
    let models = tables(drive.remove("capacity"), "drive.capacity").and_then(|capacities| {
        capacities.into_iter().map(|own| model(&name, &drive, own)).collect::<Result<Vec<_>>>()
    });
    let mut models = models.map_err(|error| error.context(format!("drive `{name}`")))?;
    models.sort_by(|a, b| a.capacity.cmp(&b.capacity));
    Ok(Family { name, models, own_rows: Vec::new() })
}

/// What a capacity says overrides what its drive says.
fn model(name: &str, shared: &Table, mut own: Table) -> Result<Model> {
    let capacity =
        own.remove("size").and_then(|size| Capacity::parse(size.as_str()?, None)).ok_or_else(|| {
            Error::input("a [[drive.capacity]] has no size with a unit")
                .fix("add a line like size = \"512GB\"")
        })?;
    let mut model = Model {
        capacity,
        rated: Vec::new(),
        names: vec![name_key(name)],
        hardware: BTreeMap::new(),
        rows: BTreeMap::new(),
    };
    for (key, value) in shared.iter().chain(&own) {
        let hardware = HARDWARE.iter().map(|(key, _)| *key).find(|known| known == key);
        match (key.as_str(), hardware, value) {
            ("models", _, Value::Array(names)) => {
                model.names.extend(names.iter().map(|name| name_key(&words(name))))
            }
            ("models", _, name) => model.names.push(name_key(&words(name))),
            ("rated", _, Value::Table(figures)) => {
                for rated in figures.iter().flat_map(flatten).map(|(key, value)| rated(&key, value)) {
                    let rated = rated?;
                    model.rated.retain(|other| (&other.test, &other.metric) != (&rated.test, &rated.metric));
                    model.rated.push(rated);
                }
            }
            ("rated", ..) => {
                return Err(Error::input("`rated` is not a table of figures")
                    .fix("write it like rated = { sequential_read_mb_per_s = 550 }"));
            }
            ("rows", _, Value::Table(rows)) if !rows.values().any(Value::is_table) => {
                model.rows.extend(rows.iter().map(|(heading, value)| (heading.clone(), words(value))));
            }
            ("rows", ..) => {
                return Err(Error::input("`rows` is not a table of headings and texts").fix(
                    "write it like rows = { \"Dies per package\" = 4 }, with quotes around a heading that has a space or a dot",
                ));
            }
            (_, Some(key), value) => drop(model.hardware.insert(key, words(value))),
            _ => {
                let known = HARDWARE.iter().map(|(key, _)| *key).chain(["models", "rated", "rows"]);
                let advice = format!("put a row of your own under `rows`, or {}", text::suggest(key, known));
                return Err(Error::input(format!("unknown key `{key}`")).fix(advice));
            }
        }
    }
    let usual_place = |rated: &Rated| RATED.iter().position(|(_, label, ..)| *label == rated.label);
    model.rated.sort_by_key(|rated| usual_place(rated).unwrap_or(RATED.len()));
    Ok(model)
}

/// TOML reads an unquoted `test.metric` as a table in a table.
fn flatten<'a>((key, value): (&String, &'a Value)) -> Vec<(String, &'a Value)> {
    match value {
        Value::Table(metrics) => {
            metrics.iter().map(|(metric, value)| (format!("{key}.{metric}"), value)).collect()
        }
        _ => vec![(key.clone(), value)],
    }
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Boolean(is_so) => if *is_so { "yes" } else { "no" }.to_owned(),
        other => other.to_string(),
    }
}

fn rated(key: &str, value: &Value) -> Result<Rated> {
    let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    let value = number.filter(|number| number.is_finite() && *number > 0.0).ok_or_else(|| {
        Error::input(format!("the rated `{key}` is {value}"))
            .fix("write a number above zero, without quotes or a unit")
    })?;
    let (label, unit, test, metric) =
        match (RATED.iter().find(|(known, ..)| *known == key), key.split_once('.')) {
            (Some((_, label, unit, test)), _) => ((*label).to_owned(), *unit, *test, key),
            (None, Some((test, metric))) => {
                let units = [
                    ("_mb_per_s", Unit::MbPerS),
                    ("_iops", Unit::Iops),
                    ("_us", Unit::Microseconds),
                    ("_watts", Unit::Watts),
                    ("_bytes", Unit::Bytes),
                ];
                let named =
                    units.into_iter().find_map(|(ending, unit)| Some((metric.strip_suffix(ending)?, unit)));
                let (stem, unit) = named.unwrap_or((metric, Unit::Plain));
                (format!("{test}: {}", stem.replace('_', " ")), unit, test, metric)
            }
            (None, None) => {
                let advice = text::suggest(key, RATED.iter().map(|(key, ..)| *key));
                return Err(Error::input(format!("unknown rated figure `{key}`"))
                    .fix(format!("name any metric as TEST.METRIC, or {advice}")));
            }
        };
    Ok(Rated { label, value, unit, test: test.to_owned(), metric: metric.to_owned() })
}

//! What a drive must reach to pass, and the file that says so.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::error::{Error, Result};
use crate::text;
use crate::toml_file::TomlFile;
use crate::units::Bytes;

pub const VERSION: u32 = 1;
const MAX_FILE: Bytes = Bytes::kib(256);
/// The warnings that say what the drive did, rather than that the measurement went wrong.
pub const ACCEPTABLE: [&str; 3] = ["uneven", "thermal", "not-steady"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Limit {
    /// `TEST.KEY`. The key names the unit.
    pub metric: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// For a metric that is yes or no.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub equals: Option<bool>,
    /// The codes of warnings that the figure may have and still count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accept: Vec<String>,
}

impl Limit {
    /// The metric's key, if it is of this test. Both a test's name and a key may hold dots.
    pub fn key_in(&self, test: &str) -> Option<&str> {
        self.metric.strip_prefix(test)?.strip_prefix('.')
    }

    fn check(&self) -> Result<()> {
        let refuse = |cause: &str, fix: &str| {
            Err(Error::input(format!("the limit on `{}` {cause}", self.metric)).fix(fix))
        };
        match *self {
            _ if !self.metric.contains('.') => {
                refuse("names no test", "write it as TEST.KEY; `ssdlab metrics RESULT` lists the names")
            }
            Self { min: None, max: None, equals: None, .. } => refuse(
                "has nothing to reach",
                "give it `min`, `max` or both, or `equals = true` for a yes or no",
            ),
            Self { min, max, equals: Some(_), .. } if min.or(max).is_some() => {
                refuse("is both a range and a yes or no", "give `min` and `max`, or `equals`")
            }
            Self { min, max, .. } if min.iter().chain(&max).any(|bound| !bound.is_finite()) => {
                refuse("is not a number", "write a plain number, in the unit that ends the metric's name")
            }
            Self { min: Some(min), max: Some(max), .. } if min > max => {
                refuse("has its `min` above its `max`, so nothing could pass", "swap them")
            }
            _ => match self.accept.iter().find(|code| !ACCEPTABLE.contains(&code.as_str())) {
                Some(code) => refuse(
                    &format!("cannot accept the warning `{code}`"),
                    &format!("only those that describe the drive can be accepted: {}", ACCEPTABLE.join(", ")),
                ),
                None => Ok(()),
            },
        }
    }
}

pub fn read(path: &Path) -> Result<Vec<Limit>> {
    parse(&path.display().to_string(), &text::read_text(path, MAX_FILE)?)
}

fn parse(name: &str, text: &str) -> Result<Vec<Limit>> {
    #[derive(Deserialize)]
    struct Versioned {
        ssdlab_limits: Option<u32>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        #[serde(rename = "ssdlab_limits")]
        _version: u32,
        #[serde(default)]
        limit: Vec<Spanned<Limit>>,
    }
    const ADVICE: &str =
        "each [[limit]] has a `metric`, and `min` or `max` as a plain number in the metric's own unit";
    let source = TomlFile::new(name, text);
    match source.read::<Versioned>(ADVICE)?.ssdlab_limits {
        Some(VERSION) => {}
        Some(newer @ VERSION..) => return Err(Error::newer_format(newer, VERSION).context(name)),
        _ => {
            return Err(Error::input(format!("{name} does not say that it holds limits"))
                .fix(format!("start it with the line `ssdlab_limits = {VERSION}`")));
        }
    }
    let limits = source.read::<File>(ADVICE)?.limit;
    if limits.is_empty() {
        return Err(Error::input(format!("{name} holds no limit, so every drive would pass")).fix(ADVICE));
    }
    let checked = |limit: Spanned<Limit>| match limit.get_ref().check() {
        Ok(()) => Ok(limit.into_inner()),
        Err(error) => Err(source.locate(limit.span(), error)),
    };
    limits.into_iter().map(checked).collect()
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_limit_that_could_not_be_judged_is_refused_at_its_line() {
        for (limit, cause) in [
            ("metric = 'iops'\nmin = 1", "names no test"),
            ("metric = 'a.b'", "nothing to reach"),
            ("metric = 'a.b'\nmin = 2\nmax = 1", "above its `max`"),
            ("metric = 'a.b'\nmin = nan", "not a number"),
            ("metric = 'a.b'\nmin = 1\nequals = true", "both a range"),
            ("metric = 'a.b'\nminimum = 1", "unknown field `minimum`"),
            ("metric = 'a.b'\nmin = '5 MB/s'", "plain number"),
            ("metric = 'a.b'\nmin = 1\naccept = ['cached']", "cannot accept"),
        ] {
            let error =
                parse("l.toml", &format!("ssdlab_limits = 1\n[[limit]]\n{limit}")).unwrap_err().to_string();
            assert!(error.starts_with("l.toml, line ") && error.contains(cause), "{error}");
        }
        assert!(parse("l.toml", "ssdlab_limits = 1").unwrap_err().cause().contains("holds no limit"));
        assert!(parse("l.toml", "").unwrap_err().to_string().contains("ssdlab_limits = 1"));
    }
}

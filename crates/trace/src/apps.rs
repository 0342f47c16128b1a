//! The recordings of real programs in `apps/`, compiled in. `docs/reference/profiles.md` describes them.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;
use ssdlab_model::cancel::Cancel;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::plan::Replay;
use ssdlab_model::text::suggest;

use super::input::Input;
use super::reader::Reader;
use super::{Selection, Spool, Trace};

const TRACES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/apps.rs"));

static SUITE: LazyLock<Suite> = LazyLock::new(|| {
    toml::from_str(include_str!("../apps/suite.toml")).expect("the built-in suite is valid")
});

#[derive(Deserialize)]
struct Suite {
    version: u32,
    scenarios: Vec<Scenario>,
}

/// One real program doing real work.
#[derive(Debug, Deserialize)]
pub struct Scenario {
    pub name: String,
    pub title: String,
    /// It can begin a sentence, as "Starting the browser" does.
    pub phrase: String,
    /// The kind of use that it stands for.
    pub kind: String,
    pub program: String,
    /// Of the program.
    pub version: String,
    pub filesystem: String,
    #[serde(skip)]
    recording: OnceLock<Spool>,
}

impl Scenario {
    pub fn suite_version() -> u32 {
        SUITE.version
    }

    pub fn all() -> &'static [Self] {
        &SUITE.scenarios
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        Self::all().iter().find(|scenario| scenario.name == name).ok_or_else(|| {
            Error::input(format!("there is no recorded scenario `{name}`"))
                .fix(suggest(name, Self::all().iter().map(|scenario| scenario.name.as_str())))
        })
    }

    /// `None` unless the name is of the form `app:boot`.
    pub(super) fn named_by(name: &Path) -> Option<Result<&'static Self>> {
        name.to_str()?.strip_prefix(Replay::SCENARIO_PREFIX).map(Self::named)
    }

    /// Its place in the suite, from 0.
    pub fn index(&self) -> usize {
        Self::all().iter().position(|other| other.name == self.name).expect("only the suite makes scenarios")
    }

    /// It is read once, when it is first wanted.
    pub fn recording(&self) -> Result<&Spool> {
        if let Some(spool) = self.recording.get() {
            return Ok(spool);
        }
        let cancel = Cancel::default();
        let spool = Spool::of(&mut *self.open(&Selection::default(), &cancel)?, &cancel)?;
        Ok(self.recording.get_or_init(|| spool))
    }

    pub(super) fn open(&self, selection: &Selection, cancel: &Cancel) -> Result<Box<dyn Trace>> {
        let (_, bytes) =
            TRACES.iter().find(|(name, _)| *name == self.name).expect("each scenario has a trace");
        let mut input = Input::of_bytes(bytes);
        input.path = format!("{}{}", Replay::SCENARIO_PREFIX, self.name).into();
        Ok(Box::new(Reader::open(&[input], selection, cancel)?))
    }
}

//! `--junit`. A CI system reads the file however the command ended, so an earlier run's must never be left to pass
//! for this one's.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::PathBuf;

use ssdlab_analysis::qualify::Qualification;
use ssdlab_report::qualification::{JUNIT, junit, junit_unjudged};

use crate::destination::{Destination, Terms, is_standard_output};
use crate::{Error, Result};

#[derive(Debug, Clone, Default, clap::Args)]
pub(super) struct JunitArgs {
    /// Also write which drives pass as JUnit XML, for a CI system
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Let --junit replace a file that is read-only, or that ssdlab did not write
    #[arg(long, requires = "junit")]
    force: bool,
}

/// Where the JUnit file goes, if one was asked for.
#[derive(Default)]
pub(super) struct Junit {
    args: JunitArgs,
    inputs: Vec<PathBuf>,
    is_written: Cell<bool>,
}

impl JunitArgs {
    /// Runs a command that ends with [`Junit::write`]. If it is refused or killed before that, the file says so.
    pub fn around(self, limits: Option<PathBuf>, command: impl FnOnce(&Junit) -> Result<()>) -> Result<()> {
        let file = Junit { args: self, inputs: Vec::from_iter(limits), ..Junit::default() };
        file.void_earlier("ssdlab is still running, or was killed before it had judged the drives.")?;
        command(&file).inspect_err(|error| {
            if !file.is_written.get() {
                // The user must hear of the first error.
                let _ = file.void_earlier(&format!("No drive was judged: {error}"));
            }
        })
    }
}

impl Junit {
    pub fn is_standard_output(&self) -> bool {
        self.args.junit.as_deref().is_some_and(is_standard_output)
    }

    pub fn write(&self, qualified: &Qualification) -> Result<()> {
        self.claim()?.map_or(Ok(()), |place| place.write(junit(qualified).as_bytes()))?;
        self.is_written.set(true);
        Ok(())
    }

    fn claim(&self) -> Result<Option<Destination<'_>>> {
        let terms = Terms { inputs: &self.inputs, force: self.args.force, ..Terms::default() };
        // The usual advice is about --out.
        let advise = |error: Error| match error.advice().map(|advice| advice.replace("--out", "--junit")) {
            Some(advice) => error.fix(advice),
            None => error,
        };
        self.args
            .junit
            .as_deref()
            .map(|path| Destination::claim(path, JUNIT, terms).map_err(advise))
            .transpose()
    }

    /// Makes no new file, since that may lie in a result folder that has to be empty.
    fn void_earlier(&self, reason: &str) -> Result<()> {
        let exists = !self.is_standard_output() && self.args.junit.as_ref().is_some_and(|path| path.exists());
        self.claim()?
            .filter(|_| exists)
            .map_or(Ok(()), |place| place.write(junit_unjudged(reason).as_bytes()))
    }
}

/// After a command line that could not be parsed, of which only the words are known.
pub(super) fn void_after_misuse(words: &[OsString], reason: &str) {
    let named = words.windows(2).find(|pair| pair[0] == "--junit").map(|pair| PathBuf::from(&pair[1]));
    let joined = || words.iter().find_map(|word| word.to_str()?.strip_prefix("--junit=").map(PathBuf::from));
    let file = Junit { args: JunitArgs { junit: named.or_else(joined), force: false }, ..Junit::default() };
    let _ = file.void_earlier(&format!("No drive was judged: {reason}"));
}

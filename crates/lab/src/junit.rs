//! Judgements as JUnit XML. A CI system reads the file however the command ended, so an earlier run's must never be
//! left to pass for this one's.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use ssdlab_analysis::qualify::qualify;
use ssdlab_model::error::{Result, Setting};
use ssdlab_report::qualification::{JUNIT, junit, junit_unjudged};

use crate::Judgement;
use crate::destination::{Destination, Terms, is_standard_output};

/// Where a judgement goes as JUnit XML, if anywhere.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct Junit {
    /// Also write which drives pass as JUnit XML, for a CI system
    #[cfg_attr(feature = "cli", arg(id = "junit", long, value_name = "FILE.xml"))]
    pub path: Option<PathBuf>,
    /// Let --junit replace a file that is read-only, or that ssdlab did not write
    #[cfg_attr(feature = "cli", arg(long, requires = "junit"))]
    pub force: bool,
}

impl Junit {
    /// Runs `work`, which is given the function that writes its judgement. If it is refused or killed before it calls
    /// that, an earlier file says so instead. The file of `limits` is never replaced.
    ///
    /// # Errors
    /// If the file may not be replaced, or those of `work`.
    pub fn around(
        &self,
        limits: Option<&Path>,
        work: impl FnOnce(&dyn Fn(&Judgement) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let (inputs, is_written) = (Vec::from_iter(limits.map(Path::to_owned)), Cell::new(false));
        self.void("ssdlab is still running, or was killed before it had judged the drives.", &inputs)?;
        let write = |judgement: &Judgement| {
            let xml = || junit(&qualify(&judgement.results));
            self.claim(&inputs)?.map_or(Ok(()), |place| place.write(xml().as_bytes()))?;
            is_written.set(true);
            Ok(())
        };
        work(&write).inspect_err(|error| {
            if !is_written.get() {
                // The user must hear of the first error.
                let _ = self.void(&format!("No drive was judged: {error}"), &inputs);
            }
        })
    }

    /// Whether the XML goes to standard output, which then has no room for anything else.
    pub fn is_standard_output(&self) -> bool {
        self.path.as_deref().is_some_and(is_standard_output)
    }

    fn claim<'a>(&self, inputs: &'a [PathBuf]) -> Result<Option<Destination<'a>>> {
        let terms = Terms { inputs, force: self.force, ..Terms::default() };
        let flag =
            |setting: Setting| if setting == Setting::Out { "--junit".to_owned() } else { setting.flag() };
        let place = self.path.as_deref().map(|path| Destination::claim(path, JUNIT, terms));
        place.transpose().map_err(|error| error.naming_settings(flag))
    }

    /// Makes no new file, since that may lie in a result folder that has to be empty.
    fn void(&self, reason: &str, inputs: &[PathBuf]) -> Result<()> {
        let exists = !self.is_standard_output() && self.path.as_ref().is_some_and(|path| path.exists());
        self.claim(inputs)?
            .filter(|_| exists)
            .map_or(Ok(()), |place| place.write(junit_unjudged(reason).as_bytes()))
    }
}

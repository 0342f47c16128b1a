//! Which drives pass their limits, and drafting limits from good drives.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_analysis::Analysed;
use ssdlab_analysis::compare::names;
use ssdlab_analysis::qualify::{draft, qualify};
use ssdlab_model::error::{Error, Result, message};
use ssdlab_model::limits;
use ssdlab_report::json::QualificationDocument;
use ssdlab_report::qualification::{LIMITS, limits_file};
use ssdlab_report::terminal::{Length, qualification_text};
use ssdlab_report::words::Words;

use crate::destination::{Destination, STANDARD_OUTPUT, Terms};
use crate::outcome::require_sound;
use crate::shown::serialise_as;
use crate::{Results, ToText, Written};

/// Says which results pass a file of limits, as `ssdlab judge` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Judge {
    /// Result folders, or folders of them
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "RESULT"))]
    pub results: Vec<PathBuf>,
    /// A file of minimums and maximums [default: those that each was reviewed with]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub limits: Option<PathBuf>,
}

/// Which drives pass their limits.
#[derive(Debug, Clone)]
pub struct Judgement {
    pub(crate) results: Arc<[Analysed]>,
}

serialise_as!(Judgement, QualificationDocument);

impl Judge {
    /// Reads the results, and judges them.
    ///
    /// # Errors
    /// If a result or the limits cannot be read, or a result has no limits to be judged by.
    pub fn run(&self) -> Result<Judgement> {
        let limits = self.limits.as_deref().map(limits::read).transpose()?;
        let results = Results::new(&self.results).load_with(limits.as_deref())?;
        if let Some(result) = results.iter().find(|result| result.review.header.limits.is_empty()) {
            return Err(Error::input(format!("{} was reviewed with no limits", result.review.header.label))
                .fix(message!(
                    "give a file of them with {Limits}; `ssdlab limits` drafts one from good drives"
                )));
        }
        Ok(Judgement { results: results.into() })
    }
}

impl Judgement {
    /// The names of the drives that do not pass.
    pub fn not_passed(&self) -> Vec<String> {
        let names = names(self.results.iter().map(|result| &result.review));
        let drives = names.into_iter().zip(qualify(&self.results).drives);
        drives.filter(|(_, drive)| !drive.has_passed()).map(|(name, _)| name).collect()
    }

    /// Whether every drive passes. Without limits, only lost or unreadable data fails one.
    ///
    /// # Errors
    /// If a drive does not pass.
    pub fn require_pass(&self) -> Result<()> {
        let qualified = qualify(&self.results);
        match (qualified.drives.iter().filter(|drive| !drive.has_passed()).count(), self.results.len()) {
            (count, _) if count == 0 || !qualified.has_limits() => {
                self.results.iter().try_for_each(require_sound)
            }
            (_, 1) => Err(Error::failed("the drive did not pass")),
            (count, all) => Err(Error::failed(format!("{count} of {all} drives did not pass"))),
        }
    }

    pub(crate) fn document(&self) -> QualificationDocument {
        QualificationDocument::new(&qualify(&self.results))
    }
}

impl ToText for Judgement {
    fn styled(&self) -> String {
        qualification_text(&qualify(&self.results), Length::Whole)
    }

    fn styled_briefly(&self) -> String {
        qualification_text(&qualify(&self.results), Length::Screenful)
    }
}

/// Drafts a file of limits from the results of good drives, as `ssdlab limits` does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DraftLimits {
    /// The results of drives that are known to be good, or folders of them
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "RESULT"))]
    pub results: Vec<PathBuf>,
    /// How far a drive may fall short of the worst of them
    #[cfg_attr(feature = "cli", arg(long, value_name = "PERCENT", default_value = "10%", value_parser = margin))]
    pub margin: f64,
    /// The file to write; - is standard output
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE.toml", default_value = STANDARD_OUTPUT))]
    pub out: PathBuf,
    /// Replace a file that is read-only, or that is not an unedited draft
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,
}

impl Default for DraftLimits {
    fn default() -> Self {
        Self { results: Vec::new(), margin: 10.0, out: STANDARD_OUTPUT.into(), force: false }
    }
}

fn margin(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number.filter(|percent| (0.0..100.0).contains(percent)).ok_or("give a percentage below 100, such as 10%")
}

impl DraftLimits {
    /// Writes the draft. `notice` hears of drives that lower the bar, and of figures that get no limit.
    ///
    /// # Errors
    /// If a drive is not known to be good, no figure can take a limit, or the file may not be replaced.
    pub fn write(&self, notice: impl Fn(&str)) -> Result<Written> {
        margin(&self.margin.to_string())
            .map_err(|fix| Error::input(format!("a margin of {}% is not possible", self.margin)).fix(fix))?;
        let place = Destination::claim(&self.out, LIMITS, Terms { force: self.force, ..Terms::default() })?;
        let results = Results::new(&self.results).load()?;
        let good = qualify(&results).drives;
        for drive in &good {
            let name = &drive.result.review.header.label;
            if let Some(trouble) = drive.troubles.first() {
                return Err(Error::input(format!("{name} is not known to be good. {}", trouble.words()))
                    .fix("leave its result out"));
            }
            if let Some(oddity) = drive.oddities.iter().find(|oddity| oddity.is_worse()) {
                notice(&format!("warning: {name} lowers the bar. {}", oddity.words()));
            }
        }
        let draft = draft(&good, self.margin / 100.0);
        let omitted: String =
            draft.omitted.iter().map(|(name, why)| format!("\n  {name}: {}", why.words())).collect();
        if draft.limits.is_empty() {
            return Err(Error::input(format!(
                "the results have no key figure that could take a limit{omitted}"
            ))
            .fix("review the drives with one plan, and mend what the audit warns of"));
        }
        if !omitted.is_empty() {
            notice(&format!("These get no limit:{omitted}"));
        }
        place.write(limits_file(&draft, &good, self.margin).as_bytes())?;
        Ok(Written::new(&self.out, format!("Wrote {}. Read it before you rely on it.", self.out.display())))
    }
}

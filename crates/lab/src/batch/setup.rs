//! Naming the drives of a batch, and taking all of them through the guard before any is written to.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;
use ssdlab_model::result::{self, TargetKind};
use ssdlab_model::target::TargetName;

use super::{BatchForecast, PreparedBatch, all_refusals};
use crate::job::{Job, Purpose};
use crate::power_cut::result_folder;
use crate::{Access, Ask, Choices, Forecast};

/// As many as one report takes.
const MAX_DRIVES: usize = 200;

/// A review of several drives, each into a result of its own, as `ssdlab review` does with several targets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Batch {
    /// Each is written as the target of a [`Setup`](crate::Setup).
    pub targets: Vec<TargetName>,
    /// What to run on each.
    pub choices: Choices,
    /// The folder for their results, which must be new or empty. Without one, it is named after the date and time.
    pub out: Option<PathBuf>,
    /// One after another, rather than side by side.
    pub in_turn: bool,
    /// How each is reached, and what may be lost.
    pub access: Access,
}

impl Batch {
    /// What the batch would cost. It changes nothing, and needs no consent.
    ///
    /// # Errors
    /// If the plan cannot be loaded, two targets overlap, or one cannot be opened.
    pub fn forecast(&self) -> Result<BatchForecast> {
        let looked = self.look(&result_folder(self.out.as_deref(), &self.choices, &self.targets)?)?;
        let drives = looked.into_iter().map(|(_, forecast)| forecast).collect();
        Ok(BatchForecast { drives, in_turn: self.in_turn, notices: Vec::new() })
    }

    /// Takes every drive through the guard, which holds it from here on.
    ///
    /// # Errors
    /// As for the forecast, and if any drive is refused. Nothing has then been written to any.
    pub fn prepare(&self, ask: Ask) -> Result<PreparedBatch> {
        let folder = result_folder(self.out.as_deref(), &self.choices, &self.targets)?;
        let mut looked = self.look(&folder)?;
        // What needs consent comes first, so that a refusal leaves no new file behind.
        looked.sort_by_key(|(_, forecast)| !forecast.needs_destroy);
        let is_asking = ask.is_some() && self.access.safety.destroy.is_empty();
        let (mut drives, mut refusals) = (Vec::new(), Vec::new());
        for (job, forecast) in looked {
            if !refusals.is_empty() && (is_asking || !forecast.needs_destroy) {
                break;
            }
            job.prepare(ask).map(|drive| drives.push(drive)).unwrap_or_else(|error| refusals.push(error));
        }
        if !refusals.is_empty() {
            return Err(all_refusals(refusals));
        }
        drives.sort_by_key(|drive| drive.forecast.header.batch.map(|batch| batch.number));
        Ok(PreparedBatch { drives, in_turn: self.in_turn, folder, left_behind: Vec::new() })
    }

    /// Each drive's own job, with its name and its folder, and what it will cost.
    fn look(&self, folder: &Path) -> Result<Vec<(Job, Forecast)>> {
        self.check()?;
        let drives = self.targets.len() as u32;
        let (choices, access) = (self.choices.clone(), self.access.clone());
        let each = Job::new(Purpose::Review, TargetName::default(), choices, access, folder.to_owned())?;
        let (mut looked, mut refusals) = (Vec::new(), Vec::new());
        for (number, target) in (1..).zip(&self.targets) {
            let purpose = Purpose::InBatch(result::Batch { drives, number, in_turn: self.in_turn });
            let job = Job { purpose, target: target.clone(), ..each.clone() };
            match job.forecast() {
                Ok(forecast) => looked.push((job, forecast)),
                Err(error) => refusals.push(error),
            }
        }
        if !refusals.is_empty() {
            return Err(all_refusals(refusals));
        }
        let marks = marks(&looked);
        for (number, ((job, forecast), mark)) in (1..).zip(looked.iter_mut().zip(marks)) {
            let stem =
                mark.as_deref().map_or(&*forecast.header.label, |mark| mark.trim_start_matches("/dev/"));
            job.out =
                folder.join(format!("{number:0width$}-{}", slug(stem), width = drives.to_string().len()));
            let label = &mut forecast.header.label;
            match mark {
                // A drive with no model is named after its path already.
                Some(path)
                    if self.choices.name.is_none() && *label == forecast.header.target.members[0].spec =>
                {
                    *label = path
                }
                Some(mark) => *label += &format!(" ({mark})"),
                None => *label += &format!(" #{number}"),
            }
            job.choices.name = Some(label.clone());
        }
        Ok(looked)
    }

    fn check(&self) -> Result<()> {
        if self.targets.len() < 2 {
            return Err(Error::input("a batch needs two drives or more").fix("review one drive by itself"));
        }
        if self.targets.len() > MAX_DRIVES {
            return Err(
                Error::input(format!("a batch holds at most {MAX_DRIVES} drives")).fix("split it in two")
            );
        }
        let paths: Vec<PathBuf> = self.targets.iter().flat_map(TargetName::paths).collect();
        let mut pairs =
            paths.iter().enumerate().flat_map(|(index, a)| paths[index + 1..].iter().map(move |b| (a, b)));
        match pairs.find(|(a, b)| resolved(a) == resolved(b) || ssdlab_device::overlap(a, b)) {
            Some((a, b)) => Err(Error::input(format!(
                "{} and {} are the same storage or overlap, so they cannot be in one batch",
                a.display(),
                b.display()
            ))
            .fix("name each drive once")),
            None => Ok(()),
        }
    }
}

/// With its links followed, also if it does not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.clone())
}

/// What tells each drive from the others: the serial number on its label, or else its path as it was typed.
fn marks(looked: &[(Job, Forecast)]) -> Vec<Option<String>> {
    let serial = |forecast: &Forecast| match &forecast.header.target.members[..] {
        [only] if only.kind == TargetKind::Device => only.identity.serial.clone(),
        _ => None,
    };
    let mark = |(job, forecast): &(Job, Forecast)| {
        let is_its_own = |own: &String| {
            looked.iter().filter(|(_, other)| serial(other).as_ref() == Some(own)).count() == 1
        };
        let is_path = !matches!(forecast.target_kind(), TargetKind::Simulated | TargetKind::Null);
        serial(forecast).filter(is_its_own).or_else(|| is_path.then(|| job.target.to_string()))
    };
    looked.iter().map(mark).collect()
}

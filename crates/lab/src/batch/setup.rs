//! Naming the drives of a batch, and taking all of them through the guard before any is written to.

use std::path::{Path, PathBuf};

use ssdlab_model::error::{Error, Result};
use ssdlab_model::names::slug;
use ssdlab_model::result::{Batch, TargetKind};
use ssdlab_model::target::TargetName;

use super::{PreparedBatch, all_refusals};
use crate::{Forecast, Setup};

/// As many as one report takes.
const MAX_DRIVES: usize = 200;

pub struct BatchSetup {
    /// All but the target.
    pub each: Setup,
    pub targets: Vec<TargetName>,
    pub in_turn: bool,
}

impl BatchSetup {
    /// Of each drive. It changes nothing, and needs no consent.
    pub fn forecasts(&self) -> Result<Vec<Forecast>> {
        Ok(self.look(&self.each.folder()?)?.into_iter().map(|(_, forecast)| forecast).collect())
    }

    pub fn prepare(&self) -> Result<PreparedBatch> {
        let folder = self.each.folder()?;
        let mut looked = self.look(&folder)?;
        // What needs consent comes first, so that a refusal leaves no new file behind.
        looked.sort_by_key(|(_, forecast)| !forecast.needs_destroy);
        let is_asking = self.each.access.prompt.is_some() && self.each.access.destroy.is_empty();
        let (mut drives, mut refusals) = (Vec::new(), Vec::new());
        for (setup, forecast) in looked {
            if !refusals.is_empty() && (is_asking || !forecast.needs_destroy) {
                break;
            }
            setup.prepare().map(|drive| drives.push(drive)).unwrap_or_else(|error| refusals.push(error));
        }
        if !refusals.is_empty() {
            return Err(all_refusals(refusals));
        }
        drives.sort_by_key(|drive| drive.forecast.header.batch.map(|batch| batch.number));
        Ok(PreparedBatch { drives, in_turn: self.in_turn, folder, left_behind: Vec::new() })
    }

    /// Each drive's own setup, with its name and its folder, and what it will cost.
    fn look(&self, folder: &Path) -> Result<Vec<(Setup, Forecast)>> {
        self.check()?;
        let drives = self.targets.len() as u32;
        let (mut looked, mut refusals) = (Vec::new(), Vec::new());
        for (number, target) in (1..).zip(&self.targets) {
            let batch = Some(Batch { drives, number, in_turn: self.in_turn });
            let setup =
                Setup { target: target.clone(), batch, out: Some(folder.to_owned()), ..self.each.clone() };
            match setup.forecast() {
                Ok(forecast) => looked.push((setup, forecast)),
                Err(error) => refusals.push(error),
            }
        }
        if !refusals.is_empty() {
            return Err(all_refusals(refusals));
        }
        let marks = marks(&looked);
        for (number, ((setup, forecast), mark)) in (1..).zip(looked.iter_mut().zip(marks)) {
            let stem =
                mark.as_deref().map_or(&*forecast.header.label, |mark| mark.trim_start_matches("/dev/"));
            setup.out = Some(folder.join(format!(
                "{number:0width$}-{}",
                slug(stem),
                width = drives.to_string().len()
            )));
            let label = &mut forecast.header.label;
            match mark {
                // A drive with no model is named after its path already.
                Some(path)
                    if self.each.name.is_none() && *label == forecast.header.target.members[0].spec =>
                {
                    *label = path
                }
                Some(mark) => *label += &format!(" ({mark})"),
                None => *label += &format!(" #{number}"),
            }
            setup.name = Some(label.clone());
        }
        Ok(looked)
    }

    fn check(&self) -> Result<()> {
        let Setup { meter, add_to, scaling, .. } = &self.each;
        let lone_flags =
            [(meter.is_some(), "--meter"), (add_to.is_some(), "--add-to"), (*scaling, "--scaling")];
        if let Some((_, flag)) = lone_flags.iter().find(|(is_given, _)| *is_given) {
            return Err(
                Error::input(format!("{flag} is for one target")).fix("review each by a command of its own")
            );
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
fn marks(looked: &[(Setup, Forecast)]) -> Vec<Option<String>> {
    let serial = |forecast: &Forecast| match &forecast.header.target.members[..] {
        [only] if only.kind == TargetKind::Device => only.identity.serial.clone(),
        _ => None,
    };
    let mark = |(setup, forecast): &(Setup, Forecast)| {
        let is_its_own = |own: &String| {
            looked.iter().filter(|(_, other)| serial(other).as_ref() == Some(own)).count() == 1
        };
        let is_path = !matches!(forecast.target_kind(), TargetKind::Simulated | TargetKind::Null);
        serial(forecast).filter(is_its_own).or_else(|| is_path.then(|| setup.target.to_string()))
    };
    looked.iter().map(mark).collect()
}

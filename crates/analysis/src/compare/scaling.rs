//! An array's figures divided by those of one of its drives.

use schemars::JsonSchema;
use serde::Serialize;
use ssdlab_model::hardware::Identity;
use ssdlab_model::result::Review;

use super::{difference, origin_label, unlike};
use crate::{Analysed, Better, Unit, WarningCode};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Scaling {
    /// The two results' labels.
    pub array: String,
    pub single: String,
    pub members: usize,
    /// `simulated`, or the tool that it was imported from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    pub rows: Vec<ScalingRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ScalingRow {
    pub test: String,
    #[serde(skip)]
    pub test_title: String,
    pub key: String,
    pub label: String,
    pub unit: Unit,
    pub better: Better,
    pub headline: bool,
    pub single: f64,
    pub array: f64,
    /// Array ÷ single.
    pub ratio: f64,
    /// The 95% confidence interval of the ratio.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
    /// How the array's conditions differed from the single drive's.
    pub unlike: Vec<String>,
    /// Of either figure.
    pub warnings: Vec<WarningCode>,
}

/// For each array among `results` whose member was also reviewed alone: its index, that member's, and the ratios.
pub fn scalings(results: &[Analysed]) -> Vec<(usize, usize, Scaling)> {
    let scaling = |(index, array): (usize, &Analysed)| {
        let kinships = results.iter().enumerate().rev();
        let (single, _) = kinships
            .filter_map(|(single, result)| Some((single, kinship(&array.review, &result.review)?)))
            .max_by_key(|(_, kinship)| *kinship)?;
        let scaling = Scaling::between(array, &results[single]);
        (!scaling.rows.is_empty()).then_some((index, single, scaling))
    };
    results.iter().enumerate().filter_map(scaling).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kinship {
    SameModel,
    Member,
}

fn kinship(array: &Review, single: &Review) -> Option<Kinship> {
    let members = array.member_drives();
    let [drive] = single.member_drives()[..] else { return None };
    if members.len() < 2 || array.header.target.is_end_to_end() || array.header.origin != single.header.origin
    {
        return None;
    }
    let same_model = |member: &&Identity| member.model == drive.model && member.capacity == drive.capacity;
    let same_serial = |member: &&Identity| drive.serial.is_some() && member.serial == drive.serial;
    let same_place = array.header.system.host == single.header.system.host
        && array.header.target.members.iter().any(|member| {
            let alone = &single.header.target.members[0];
            !member.spec.is_empty()
                && member.spec == alone.spec
                && member.identity.serial == alone.identity.serial
        });
    if members.iter().any(same_model) && (same_place || members.iter().any(same_serial)) {
        Some(Kinship::Member)
    } else {
        (drive.model.is_some() && members.iter().all(same_model)).then_some(Kinship::SameModel)
    }
}

impl Scaling {
    /// Every figure that both have, and of which more or less is better.
    pub fn between(array: &Analysed, single: &Analysed) -> Self {
        let mut rows = Vec::new();
        for test in &array.tests {
            let Some(alone) = single.test(&test.name) else { continue };
            let unlike = unlike(&single.review, &array.review, &test.name);
            for metric in test.metrics.iter().filter(|metric| metric.better != Better::Neither) {
                let Some(base) = alone.metric(&metric.key) else { continue };
                let (Some(single), Some(array)) = (base.as_number().filter(|n| *n > 0.0), metric.as_number())
                else {
                    continue;
                };
                let mut warnings = [metric.codes(), base.codes()].concat();
                warnings.sort();
                warnings.dedup();
                let interval = difference(base, metric).interval;
                rows.push(ScalingRow {
                    test: test.name.clone(),
                    test_title: test.title.clone(),
                    key: metric.key.clone(),
                    label: metric.label.clone(),
                    unit: metric.unit,
                    better: metric.better,
                    headline: metric.headline,
                    single,
                    array,
                    ratio: array / single,
                    interval: interval.map(|(low, high)| (1.0 + low / 100.0, 1.0 + high / 100.0)),
                    unlike: unlike.clone(),
                    warnings,
                });
            }
        }
        Self {
            array: array.review.header.label.clone(),
            single: single.review.header.label.clone(),
            members: array.review.member_drives().len(),
            origin: origin_label(&array.review),
            rows,
        }
    }
}

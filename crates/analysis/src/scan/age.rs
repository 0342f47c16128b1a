//! Whether old files read more slowly than newer ones of their own size.

use std::collections::BTreeMap;

use ssdlab_model::result::TimedFile;

use super::{ByAge, ScanFact};

/// The ages, in days, at which files are parted into new and old. The 840 EVO's data slowed after 6 to 8 weeks.
const AGES: [f64; 6] = [14.0, 30.0, 60.0, 180.0, 365.0, 730.0];
/// On each side, so that a median is not one odd file.
const LEAST_FILES: usize = 3;
/// Old files count as slow under this share of the new ones' speed. New data may still lie in the faster cache.
const AGED: f64 = 0.5;

/// 1 to 4 MiB, 4 to 16, 16 to 64, and more. Our rule of thumb: a drive reads ahead in a long file, and a short one pays
/// for its first request.
fn size_class(file: &TimedFile) -> u32 {
    (file.read.bytes >> 20).clamp(1, 64).ilog(4)
}

/// Parts the files at the age that sets the old ones furthest below the rest, and compares their medians. At each age,
/// the class of size that has the most files on both sides speaks for all.
pub(super) fn compare<'a>(files: impl Iterator<Item = &'a TimedFile> + Clone) -> ScanFact {
    let split = |age: f64| {
        let mut classes: BTreeMap<u32, [Vec<f64>; 2]> = BTreeMap::new();
        for file in files.clone() {
            classes.entry(size_class(file)).or_default()[usize::from(file.age_days < age)]
                .extend(file.read.mb_per_s());
        }
        let fewer = |[old, new]: &[Vec<f64>; 2]| old.len().min(new.len());
        let mut sides =
            classes.into_values().max_by_key(fewer).filter(|sides| fewer(sides) >= LEAST_FILES)?;
        sides.iter_mut().for_each(|speeds| speeds.sort_by(f64::total_cmp));
        let mean_log =
            |speeds: &[f64]| speeds.iter().map(|speed| speed.ln()).sum::<f64>() / speeds.len() as f64;
        let [old, new] = sides.each_ref().map(|speeds| speeds[speeds.len() / 2]);
        let [old_files, new_files] = sides.each_ref().map(|speeds| speeds.len() as u64);
        Some((mean_log(&sides[0]) - mean_log(&sides[1]), ByAge { age, old, new, old_files, new_files }))
    };
    match AGES.into_iter().rev().filter_map(split).min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, found)) if found.old < AGED * found.new => ScanFact::OldIsSlow(found),
        Some((_, found)) => ScanFact::OldIsFast(found),
        None => ScanFact::AgeUnclear { doubt: None },
    }
}

#[cfg(test)]
mod tests {
    use ssdlab_model::result::Timed;
    use ssdlab_model::units::Nanos;

    use super::*;

    fn of_three_each(ages_and_speeds: &[(f64, u64)]) -> ScanFact {
        let file = |&(age_days, mb_per_s): &(f64, u64)| TimedFile {
            age_days,
            read: Timed { bytes: mb_per_s * 10_000_000, time: Nanos::secs(10) },
            ..TimedFile::default()
        };
        compare(
            ages_and_speeds
                .iter()
                .flat_map(|each| [file(each), file(each), file(each)])
                .collect::<Vec<_>>()
                .iter(),
        )
    }

    #[test]
    fn old_files_are_called_slow_only_against_enough_new_ones() {
        let aged = of_three_each(&[(3.0, 500), (70.0, 80), (200.0, 60), (300.0, 70)]);
        assert_eq!(
            aged,
            ScanFact::OldIsSlow(ByAge { age: 60.0, old: 70.0, new: 500.0, old_files: 9, new_files: 3 })
        );
        assert!(matches!(of_three_each(&[(3.0, 500), (400.0, 430)]), ScanFact::OldIsFast(_)));
        assert_eq!(of_three_each(&[(70.0, 80), (80.0, 60)]), ScanFact::AgeUnclear { doubt: None });
    }
}

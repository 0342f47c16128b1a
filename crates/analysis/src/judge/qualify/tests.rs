use rand::SeedableRng;
use rand_distr::{Distribution, Normal};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::siblings::outliers;

/// Of 200 trays of 12 drives, those in which the first drive is flagged and those in which another is.
fn flagged(noise: f64, first: f64, figures: usize) -> [usize; 2] {
    let mut counts = [0, 0];
    for seed in 0..200 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut odd = Vec::new();
        for figure in 0..figures {
            let noise = Normal::new(0.0, noise).unwrap().sample_iter(&mut random);
            let mut values: Vec<f64> = noise.take(12).map(|error| 500.0 * error.exp()).collect();
            values[0] *= if figure == 0 { first } else { 1.0 };
            odd.extend(outliers(&values));
        }
        counts[0] += usize::from(odd.contains(&0));
        counts[1] += usize::from(odd.iter().any(|place| *place > 0 || first == 1.0));
    }
    println!("noise {noise}, first drive at {first}, {figures} figures: {counts:?}");
    counts
}

#[test]
fn a_drive_that_is_15_percent_slow_in_one_figure_is_found_and_healthy_trays_are_left_alone() {
    assert!(flagged(0.02, 0.85, 1)[0] >= 190);
    assert!(flagged(0.02, 1.0, 20)[1] <= 10);
    // Tail latencies are this noisy.
    assert!(flagged(0.3, 1.0, 3)[1] <= 10);
}

#[test]
fn several_odd_drives_do_not_hide_each_other_and_a_split_tray_has_none() {
    assert_eq!(outliers(&[100.0, 50.0, 101.0, 99.0, 51.0, 100.5, 0.0, 99.5]), [1, 4, 6]);
    assert_eq!(outliers(&[100.0, 100.0, 80.0]), [2]);
    assert!(outliers(&[100.0, 101.0, 50.0, 51.0]).is_empty());
    assert!(outliers(&[100.0, 100.0, 100.0, 95.0]).is_empty());
}

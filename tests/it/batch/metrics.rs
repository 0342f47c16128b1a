//! `--limits` knows every metric that a test gives. Which ones it gives depends on the drive.

use std::fs;

use ssdlab_analysis::{Analysed, analyse};
use ssdlab_analysis::{may_yield, yields};
use ssdlab_model::result;

use super::inside;
use super::limits::write_limits;
use crate::support::{Expect, scratch, shortened_tests};

fn refused(Analysed { review, tests, .. }: &Analysed) -> Vec<String> {
    let each = tests.iter().zip(&review.header.plan.tests).flat_map(|(test, planned)| {
        let known = yields(planned, true);
        let unknown = test.metrics.iter().filter(move |metric| !may_yield(&known, &metric.key));
        unknown.map(|metric| format!("{}.{}", test.name, metric.key))
    });
    each.collect()
}

#[test]
fn a_limit_may_be_set_on_the_mean_of_a_cache_that_was_not_outrun() {
    let folder = scratch();
    write_limits(&folder, &["metric = 'write-cache.mean_mb_per_s'; min = 1"]);
    inside(&folder, "review sim:tlc-nvme-1tb --only write-cache --limits limits.toml --dry-run").succeeds();
}

#[test]
fn every_metric_of_every_shipped_test_may_have_a_limit() {
    let (folder, mut unknown, mut count) = (scratch(), Vec::new(), 0);
    let slow = "capacity=64MiB,read_iops=400,write_iops=400,link_read=20MB/s,link_write=20MB/s";
    for (test, settings) in shortened_tests() {
        let needs_data = ["capacity", "directory-copy", "etcd", "scan", "verify"].contains(&test.as_str());
        for target in [format!("sim:reference,{slow}")]
            .into_iter()
            .chain(needs_data.then(|| ". --size 4MiB".to_owned()))
        {
            let mut review =
                inside(&folder, &format!("review {target} --plan {test} --within 1h --out result"));
            // Some need a parameter, or another kind of target.
            review.args(settings.iter().flat_map(|setting| ["--set", setting])).output().unwrap();
            let Ok(review) = result::read(&folder.path().join("result")) else { continue };
            let analysed = analyse(review);
            count += analysed.tests.iter().map(|test| test.metrics.len()).sum::<usize>();
            unknown.extend(refused(&analysed));
            fs::remove_dir_all(folder.path().join("result")).unwrap();
        }
    }
    assert!(unknown.is_empty() && count > 300, "of {count}: {unknown:?}");
}

/// Falls, cycles, stalls and comebacks each bring metrics of their own.
#[test]
fn every_metric_of_any_course_of_speed_may_have_a_limit() {
    let courses: [fn(u32) -> u32; 6] = [
        |_| 500,
        |second| if second < 40 { 2000 } else { 400 },
        |second| if second < 40 { 2000 } else { 300 + 400 * (second / 10 % 2) },
        |second| if second < 40 { 2000 } else { 400 * u32::from(second % 25 > 2) },
        |second| 300 + 2000u32.saturating_sub(12 * second),
        |second| if (40..200).contains(&second) { 150 + 2000 / (second - 39) } else { 2000 },
    ];
    for (course, test) in courses
        .iter()
        .flat_map(|course| ["write-cache", "consistency", "heat-soak"].map(|test| (course, test)))
    {
        let folder = scratch();
        let rows: String = (1..600).map(|second| format!("{second},{}\n", course(second))).collect();
        fs::write(folder.path().join("log.csv"), format!("seconds,mb_per_s\n{rows}")).unwrap();
        for (out, options) in [("a", "--capacity 64GB --bs 4k"), ("b", "--file-based")] {
            inside(&folder, &format!("import log.csv --as {test} {options} --out {out}")).succeeds();
            let unknown = refused(&analyse(result::read(&folder.path().join(out)).unwrap()));
            assert!(unknown.is_empty(), "{unknown:?}");
        }
    }
}

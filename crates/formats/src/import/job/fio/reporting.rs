//! How fio would group the jobs of a command in its output, and which logs it would write.

use std::ops::Range;

use ssdlab_model::error::Result;

use super::super::Builder;
use super::FioJob;
use super::section::Section;
use super::value::fraction;

/// What is printed and logged of the jobs that run together.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reporting {
    pub jobs: Vec<ReportedJob>,
    /// The files for bandwidth, IOPS, latency and completion latency.
    pub logs: [Option<String>; 4],
}

/// One entry of fio's output.
#[derive(Debug, Clone, PartialEq)]
pub struct ReportedJob {
    pub name: String,
    pub group: usize,
    /// There is a stream for each clone.
    pub streams: Range<usize>,
    /// Those of its own section, as written.
    pub options: Vec<(String, String)>,
    /// Empty for fio's usual ones.
    pub percentiles: Vec<f64>,
}

/// fio numbers groups from 0 and clones from 1, through the whole run.
#[derive(Default)]
pub(super) struct Counts {
    groups: usize,
    clones: usize,
}

pub(super) fn as_written(section: &Section) -> Vec<(String, String)> {
    let main_name = |key: &str| super::options::look_up(key).map_or(key, |(name, _)| name).to_owned();
    section.entries.iter().map(|entry| (main_name(&entry.key), entry.value.clone())).collect()
}

pub(super) fn of(together: &[FioJob], counts: &mut Counts, builder: &mut Builder) -> Result<Reporting> {
    let (mut jobs, mut stream) = (Vec::<ReportedJob>::new(), 0);
    for group in together.chunk_by(|_, next| !next.is_on("new_group")) {
        let mut is_open = false;
        for job in group {
            let list = job.settings.text("percentile_list").into_iter().flat_map(|list| list.split(':'));
            let percentiles = list.map(fraction).collect::<Result<Vec<_>>>();
            let percentiles = percentiles.map_err(|error| job.settings.blame(&["percentile_list"], error))?;
            for _ in 0..job.settings.clones.unwrap_or(1) {
                stream += 1;
                match jobs.last_mut().filter(|_| is_open && job.is_on("group_reporting")) {
                    Some(open) => open.streams.end = stream,
                    None => jobs.push(ReportedJob {
                        name: job.name.to_owned(),
                        group: counts.groups,
                        streams: stream - 1..stream,
                        options: as_written(job.section),
                        percentiles: percentiles.clone(),
                    }),
                }
                is_open = true;
            }
        }
        counts.groups += 1;
    }
    let logs = logs(together, counts.clones + 1, stream, builder);
    counts.clones += stream;
    Ok(Reporting { jobs, logs })
}

fn logs(together: &[FioJob], number: usize, clones: usize, builder: &mut Builder) -> [Option<String>; 4] {
    let kinds = [
        ("write_bw_log", "bw"),
        ("write_iops_log", "iops"),
        ("write_lat_log", "lat"),
        ("write_lat_log", "clat"),
    ];
    kinds.map(|(option, kind)| {
        let job = together.iter().find(|job| job.settings.entries.contains_key(option))?;
        if !matches!(job.settings.text("log_avg_msec"), Some("1000")) {
            builder.notice("logs have a line for each second, as with `log_avg_msec=1000`");
        }
        if clones > 1 {
            builder.notice("the jobs that run together share one log of each kind, which holds their total");
        }
        let number =
            if job.settings.text("per_job_logs") == Some("0") { String::new() } else { format!(".{number}") };
        Some(format!("{}_{kind}{number}.log", job.settings.text(option).unwrap_or(job.name)))
    })
}

//! The tables of a batch, and of any drives that have limits.

use ssdlab_analysis::Tone;
use ssdlab_analysis::qualify::{Judged, Qualification, Ruling, Standing};
use ssdlab_model::limits::Limit;

use super::sheet::{Cell, Row, Sheet};
use crate::flag::Flag;
use crate::lineup::{Lineup, ReportedDrive};
use crate::words::qualify::{figure, model, outcome, particulars, reasons};
use crate::words::{Words, each};

pub(super) fn sheets(lineup: &Lineup, qualification: &Qualification) -> Vec<Sheet> {
    let drives = || lineup.drives.iter().zip(&qualification.drives);
    let mut sheets = vec![outcomes(drives()), limits(drives())];
    for family in qualification.typical.chunk_by(|a, b| a.first == b.first) {
        let mut sheet = Sheet::new(
            model(&qualification.drives[family[0].first]),
            ["Figure", "Drives", "Least", "Median", "Most"],
        );
        sheet.flags.extend(lineup.drives[family[0].first].origin.clone());
        sheet.rows.extend(family.iter().map(|typical| {
            let values = [typical.least, typical.median, typical.most]
                .map(|value| Cell::new(typical.metric.unit.display(value)));
            let name = Cell::new(&typical.metric.label).detail(&typical.test.title);
            Row::named(name, [Cell::new(typical.siblings.to_string())].into_iter().chain(values))
        }));
        sheets.push(sheet);
    }
    sheets.retain(|sheet| !sheet.rows.is_empty());
    sheets
}

fn outcomes<'a>(drives: impl Iterator<Item = (&'a ReportedDrive<'a>, &'a Standing<'a>)>) -> Sheet {
    let row = |(drive, standing): (&ReportedDrive, &Standing)| {
        let (word, tone) = outcome(standing);
        let class = match tone {
            Tone::Strength => "good",
            Tone::Weakness => "bad",
            _ => "",
        };
        let odd = (!standing.oddities.is_empty()).then(|| Flag::caution("odd"));
        let why = [reasons(standing), each(&standing.oddities)].concat().join("\n").replace('`', "");
        let [firmware, link, health] = particulars(standing);
        let about =
            [firmware.map(|name| format!("Firmware {name}")), link].into_iter().flatten().collect::<Vec<_>>();
        Row::new([
            Cell::naming(drive),
            Cell { class, ..Cell::new(word).flagged(odd) },
            if why.is_empty() { Cell::none() } else { Cell::new(why) },
            Cell::new(about.join(", ")).detail(health.unwrap_or_default()),
        ])
    };
    let columns = ["Drive", "Outcome", "Why", "Firmware, link and health"];
    Sheet { words: true, rows: drives.map(row).collect(), ..Sheet::new("", columns) }
}

/// A column for each limit that any drive has.
fn limits<'a>(drives: impl Iterator<Item = (&'a ReportedDrive<'a>, &'a Standing<'a>)> + Clone) -> Sheet {
    let mut all = Vec::new();
    let each_limit = drives.clone().flat_map(|(_, standing)| &standing.limits).map(|judged| judged.limit);
    ssdlab_analysis::warnings::add_new(&mut all, each_limit);
    let cell = |judged: &Judged| {
        let shown = Cell::new(figure(judged).unwrap_or_else(|| "–".to_owned()));
        let because = judged.words().replace('`', "");
        match judged.ruling {
            Ruling::Pass => shown,
            Ruling::Fail => shown.flagged([Flag::new("bad", "fail").because(because)]),
            Ruling::Missing(_) => shown.flagged([Flag::caution("does not count").because(because)]),
        }
    };
    let row = |(drive, standing): (&ReportedDrive, &Standing)| {
        let own =
            |limit| standing.limits.iter().find(|judged| judged.limit == limit).map_or_else(Cell::none, cell);
        Row::named(Cell::naming(drive), all.iter().copied().map(own))
    };
    let mut sheet = Sheet::new("Limits", ["Drive"]);
    let heading = |limit: &&Limit| {
        let mut judged = drives.clone().flat_map(|(_, standing)| &standing.limits);
        match judged.find_map(|judged| judged.metric.filter(|_| judged.limit == *limit)) {
            Some(metric) => {
                let test = limit.metric.strip_suffix(&metric.key).unwrap_or_default().trim_end_matches('.');
                Cell::new(&metric.label).detail(format!("{test}: {} {}", limit.words(), metric.unit.symbol()))
            }
            None => Cell::new(&limit.metric).detail(limit.words()),
        }
    };
    sheet.columns.extend(all.iter().map(heading));
    sheet.rows.extend(drives.filter(|(_, standing)| !standing.limits.is_empty()).map(row));
    sheet
}

//! `ssdlab export`.

use std::path::{Path, PathBuf};

use super::results::ResultArgs;
use super::{Session, output};
use crate::analysis::{self, Analysed};
use crate::error::{Error, Result};
use crate::report::{export, html};
use crate::result::{self, Journal, Review};
use crate::{import, text};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    chosen: ResultArgs,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: Format,
    /// The file or folder to write
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// For svg and png: only the charts whose file name contains this
    #[arg(long, value_name = "NAME")]
    chart: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// One table, with a row for each figure
    Csv,
    /// A workbook of figures, findings, drives and the charts' data
    Xlsx,
    /// Markdown tables
    #[value(alias = "markdown")]
    Md,
    /// A folder of charts, or one chart if PATH ends in .svg
    Svg,
    /// A folder of charts, or one chart if PATH ends in .png
    Png,
    /// A folder with a file for each measurement, or one file if PATH ends in .json
    FioJson,
    /// A copy of the results in a new folder, to publish with --anonymise
    Result,
}

pub(super) fn run(args: Args, _session: &Session) -> Result<()> {
    if args.chart.is_some() && !matches!(args.format, Format::Svg | Format::Png) {
        return Err(Error::input("--chart picks among pictures").fix("use it with --format svg or png"));
    }
    let reviews = args.chosen.load()?;
    let analysed = |reviews: Vec<Review>| reviews.into_iter().map(analysis::analyse).collect::<Vec<_>>();
    let out = &args.out;
    let one_file = |content: &[u8]| export::write_file(out, content).map(|()| out.display().to_string());
    let written = match args.format {
        Format::Csv => one_file(&export::csv(&analysed(reviews))?),
        Format::Xlsx => one_file(&export::xlsx(&analysed(reviews))?),
        Format::Md => one_file(export::markdown(&analysed(reviews)).as_bytes()),
        Format::Svg | Format::Png => pictures(&analysed(reviews), &args),
        Format::FioJson => fio_json(&reviews, out),
        Format::Result => copies(reviews, out),
    };
    output::print(&text::printable(&format!("Wrote {}", written?)))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) && !path.is_dir()
}

fn counted(count: usize, what: &str, folder: &Path) -> String {
    format!("{count} {what}{} in {}", if count == 1 { "" } else { "s" }, folder.display())
}

fn pictures(results: &[Analysed], args: &Args) -> Result<String> {
    let extension = if args.format == Format::Png { "png" } else { "svg" };
    let write = |path: &Path, svg: &str| match args.format {
        Format::Png => export::write_file(path, &html::png(svg)?),
        _ => export::write_file(path, svg.as_bytes()),
    };
    let all = html::chart_pictures(results);
    let wanted = args.chart.as_deref().unwrap_or_default();
    let is_exact = all.iter().any(|(name, _)| name == wanted);
    let charts: Vec<_> = all
        .iter()
        .filter(|(name, _)| if is_exact { name == wanted } else { name.contains(wanted) })
        .collect();
    let Some((first, svg)) = charts.first() else {
        return Err(match &args.chart {
            Some(wanted) if !all.is_empty() => Error::input(format!("no chart's name contains `{wanted}`"))
                .fix(text::suggest(wanted, all.iter().map(|(name, _)| name.as_str()))),
            _ => Error::input("these results have no chart").fix("export a result with a finished test"),
        });
    };
    if has_extension(&args.out, extension) {
        write(&args.out, svg)?;
        if charts.len() > 1 {
            output::note(&format!(
                "That is `{first}`, the first of {} charts. Pick another with --chart, or give a folder for all.",
                charts.len()
            ));
        }
        return Ok(args.out.display().to_string());
    }
    charts.iter().try_for_each(|(name, svg)| write(&args.out.join(format!("{name}.{extension}")), svg))?;
    Ok(counted(charts.len(), "chart", &args.out))
}

fn fio_json(reviews: &[Review], out: &Path) -> Result<String> {
    let write = |path: &Path, document: &serde_json::Value| {
        export::write_file(path, format!("{document:#}\n").as_bytes())
    };
    if has_extension(out, "json") {
        let [review] = reviews else {
            return Err(Error::input("one fio document holds one result").fix("give a folder as --out"));
        };
        return write(out, &import::fio_json_document(review)).map(|()| out.display().to_string());
    }
    let mut count = 0;
    for (review, folder) in reviews.iter().zip(folders(reviews, out)) {
        for (name, document) in import::fio_json_of(review) {
            write(&folder.join(name), &document)?;
            count += 1;
        }
    }
    if count == 0 {
        return Err(Error::input("these results have no finished workload").fix("export them as csv instead"));
    }
    Ok(counted(count, "file", out))
}

fn copies(reviews: Vec<Review>, out: &Path) -> Result<String> {
    export::check_folder(out)?;
    result::check_unused(out)?;
    let folders = folders(&reviews, out);
    for (review, folder) in reviews.into_iter().zip(&folders) {
        Journal::store(folder, &review)?;
        html::write(&[analysis::analyse(review)], &html::Extras::default(), &folder.join("report.html"))?;
    }
    Ok(counted(folders.len(), "result", out))
}

/// `out` itself for one result. For several, a folder in it for each, numbered to keep their order.
fn folders(reviews: &[Review], out: &Path) -> Vec<PathBuf> {
    if reviews.len() == 1 {
        return vec![out.to_owned()];
    }
    let digits = reviews.len().to_string().len();
    let folder = |(index, review): (usize, &Review)| {
        let label = review.header.label.to_lowercase();
        let words = label.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = words.flat_map(|word| ['-'].into_iter().chain(word.chars())).take(60).collect();
        out.join(format!("{:0digits$}{name}", index + 1))
    };
    reviews.iter().enumerate().map(folder).collect()
}

//! `ssdlab export`.

use std::path::PathBuf;

use ssdlab_report::html::StyleChoices;

use super::results::ResultArgs;
use super::{Session, output};
use crate::api::{Export, ExportFormat, Pictures};
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  ssdlab export mine rivals/ --format csv --out figures.csv
  ssdlab export mine rivals/ --format png --metric consistency.whole --credit Me --out steady.png";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    chosen: ResultArgs,
    /// What to write
    #[arg(long, ignore_case = true)]
    format: ExportFormat,
    /// The file or folder to write; - is standard output, for csv, md, summary, svg and fio-json
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Replace a file that is read-only, or that is not an earlier export in this format
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pictures: PictureArgs,
}

#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "For svg and png")]
struct PictureArgs {
    /// Rank or overlay this across the drives; `ssdlab metrics` lists them. Several with commas give grouped bars
    #[arg(long, value_name = "TEST.KEY", conflicts_with = "chart")]
    metric: Vec<String>,
    /// Only those of the report's charts whose file name contains this
    #[arg(long, value_name = "NAME")]
    chart: Option<String>,
    /// Stands above the chart's own title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Stands under the chart
    #[arg(long, value_name = "TEXT")]
    credit: Option<String>,
    /// A PNG, JPEG or SVG picture for the top right corner
    #[arg(long, value_name = "FILE")]
    logo: Option<PathBuf>,
    /// In pixels: a width, or a width and a height like 1200x675
    #[arg(long, value_name = "WIDTHxHEIGHT")]
    size: Option<String>,
    /// Light or dark [default: light]
    #[arg(long)]
    theme: Option<String>,
    /// A drive's colour, like 'Acme X1=#e4002b'; with no name, that of the next drive in order. May be repeated
    #[arg(long, alias = "color", value_name = "[NAME=]COLOUR")]
    colour: Vec<String>,
    /// A TOML file with any of these choices; the flags overrule it
    #[arg(long, value_name = "FILE")]
    style: Option<PathBuf>,
}

pub(super) fn run(Args { chosen, format, out, force, pictures }: Args, _session: &Session) -> Result<()> {
    if pictures != PictureArgs::default() && !matches!(format, ExportFormat::Svg | ExportFormat::Png) {
        return Err(Error::input("--metric, --chart and the flags of style are for pictures")
            .fix("use them with --format svg or png"));
    }
    let mut choices = StyleChoices::default();
    (choices.title, choices.credit, choices.logo) = (pictures.title, pictures.credit, pictures.logo);
    (choices.size, choices.theme, choices.colour_flags) = (pictures.size, pictures.theme, pictures.colour);
    let choices = pictures.style.iter().try_fold(choices, |choices, file| choices.or_from(file))?;
    let inputs = pictures.style.into_iter().chain(choices.logo.clone()).collect();
    let pictures =
        Pictures { metrics: pictures.metric, chart: pictures.chart, style: choices.check()?, inputs };
    let export = Export { results: chosen.into(), format, out, force, pictures };
    output::wrote(&export.out, &format!("Wrote {}", export.write(output::note)?))
}

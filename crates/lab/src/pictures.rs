//! Results as pictures.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ssdlab_analysis::Analysed;
use ssdlab_model::error::{Error, Result};
use ssdlab_model::text::nearest;
use ssdlab_report::html::{self, Picture, Style};

use super::export::{Export, ExportFormat, counted};
use crate::destination::{Destination, Terms};

#[derive(Debug)]
pub struct Pictures {
    /// Names from the catalogue. With none, all the charts of the report are drawn.
    pub metrics: Vec<String>,
    /// Of those, only the ones whose file name contains this.
    pub chart: Option<String>,
    pub style: Style,
    /// The files that the style came from, which no picture may replace.
    pub inputs: Vec<PathBuf>,
}

impl Pictures {
    pub(super) fn write(&self, export: &Export, notice: impl Fn(&str)) -> Result<String> {
        let (kind, ending) =
            if export.format == ExportFormat::Png { (html::PNG, "png") } else { (html::SVG, "svg") };
        let mut pictures = self.draw(&export.results.load()?)?;
        let claim = |path: &Path| {
            Destination::claim(
                path,
                kind,
                Terms { inputs: &self.inputs, force: export.force, ..Terms::default() },
            )
        };
        // All are claimed first, so that a refusal leaves the folder as it was.
        let (places, written) = if export.is_one_file(ending) {
            if let [first, _, ..] = &pictures[..] {
                let (first, count) = (&first.name, pictures.len());
                let how =
                    if self.metrics.is_empty() { "--chart" } else { "a longer name from `ssdlab metrics`" };
                notice(&format!(
                    "That is `{first}`, the first of {count} charts. Pick another with {how}, or give a folder for all."
                ));
            }
            pictures.truncate(1);
            (vec![claim(&export.out)?], export.out.display().to_string())
        } else {
            let path = |picture: &Picture| export.out.join(format!("{}.{ending}", picture.name));
            let written = match &pictures[..] {
                [only] if !self.metrics.is_empty() => path(only).display().to_string(),
                all => counted(all.len(), "chart", &export.out),
            };
            (pictures.iter().map(|picture| claim(&path(picture))).collect::<Result<_>>()?, written)
        };
        let mut missing = BTreeSet::new();
        for (place, picture) in places.into_iter().zip(&pictures) {
            match export.format {
                ExportFormat::Png => {
                    let png = html::png(&picture.svg, &self.style)?;
                    missing.extend(png.missing);
                    place.write(&png.bytes)?;
                }
                _ => place.write(ssdlab_report::html::seal_markup(&picture.svg).as_bytes())?,
            }
            if let Some(height) = picture.grown_to {
                notice(&format!("`{}` is {height} pixels high, as it would not fit in less.", picture.name));
            }
        }
        if !missing.is_empty() {
            let missing: String = missing.into_iter().take(20).collect();
            notice(&format!(
                "warning: no font on this machine has {missing}, so boxes stand there. Install one that does, or use --format svg."
            ));
        }
        Ok(written)
    }

    /// Never none.
    fn draw(&self, results: &[Analysed]) -> Result<Vec<Picture>> {
        if !self.metrics.is_empty() {
            return html::named_pictures(results, &self.metrics, &self.style);
        }
        let mut all = html::chart_pictures(results, &self.style)?;
        if all.is_empty() {
            return Err(
                Error::input("these results have no chart").fix("export a result with a finished test")
            );
        }
        let wanted = self.chart.as_deref().unwrap_or_default();
        if !all.iter().any(|picture| picture.name.contains(wanted)) {
            let near = nearest(wanted, all.iter().map(|picture| picture.name.as_str()));
            return Err(Error::input(format!("no chart's name contains `{wanted}`"))
                .fix(format!("{near}`ssdlab metrics RESULT...` lists all that --metric can draw")));
        }
        let is_exact = all.iter().any(|picture| picture.name == wanted);
        all.retain(|picture| if is_exact { picture.name == wanted } else { picture.name.contains(wanted) });
        Ok(all)
    }
}

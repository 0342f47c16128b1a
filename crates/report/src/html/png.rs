//! A chart's picture as PNG.

use std::sync::{Arc, OnceLock};

use resvg::usvg::fontdb::Database;
use resvg::{tiny_skia, usvg};
use ssdlab_model::error::{Error, Result};

const PNG_SCALE: f32 = 2.0;

/// Draws an SVG picture at twice its size.
pub fn png(svg: &str) -> Result<Vec<u8>> {
    static FONTS: OnceLock<Arc<Database>> = OnceLock::new();
    let fontdb = FONTS.get_or_init(system_fonts).clone();
    if fontdb.is_empty() {
        return Err(Error::failed("this machine has no font with which to draw a chart's text")
            .fix("install one, such as DejaVu Sans, or use --format svg"));
    }
    let font = usvg::FontdbResolver::new(move || fontdb);
    let resolvers = usvg::Resolvers { font: &font, ..Default::default() };
    let failed = |cause: &dyn std::fmt::Display| Error::failed(format!("cannot draw a chart: {cause}"));
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(|e| failed(&e))?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * PNG_SCALE) as u32);
    let mut pixels = tiny_skia::Pixmap::new(width, height).ok_or_else(|| failed(&"it is too large"))?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(PNG_SCALE, PNG_SCALE), &mut pixels.as_mut());
    pixels.encode_png().map_err(|cause| failed(&cause))
}

fn system_fonts() -> Arc<Database> {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    let families = fonts.faces().flat_map(|face| &face.families).map(|(name, _)| name.clone());
    if let Some(family) = families.min_by_key(|name| (!name.contains("Sans"), name.len())) {
        fonts.set_sans_serif_family(family);
    }
    Arc::new(fonts)
}

//! A chart's picture as PNG.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use resvg::usvg::fontdb::Database;
use resvg::{tiny_skia, usvg};
use ssdlab_model::error::{Error, Result};
use ssdlab_model::output::Kind;

use super::Style;

const PNG_SCALE: f32 = 2.0;

/// The keyword that the PNG specification has for the program that made a picture, and its text.
const SOFTWARE: (&str, &str) = ("Software", "ssdlab");
/// After the signature, the header chunk and the length of the next one.
const SECOND_CHUNK: usize = 8 + 25 + 4;

pub const PNG: Kind = Kind {
    name: "a PNG picture that ssdlab drew",
    is_text: false,
    is_own: |head, _| {
        let mark = format!("tEXt{}\0{}", SOFTWARE.0, SOFTWARE.1);
        head.get(SECOND_CHUNK..).is_some_and(|chunk| chunk.starts_with(mark.as_bytes()))
    },
};

pub struct Png {
    pub bytes: Vec<u8>,
    /// The characters that no font of this machine has, and that are drawn as boxes.
    pub missing: BTreeSet<char>,
}

/// Draws an SVG picture at the style's size, or else at twice its own.
pub fn png(svg: &str, style: &Style) -> Result<Png> {
    let scale = if style.has_size() { 1.0 } else { PNG_SCALE };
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
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * scale) as u32);
    let mut pixels = tiny_skia::Pixmap::new(width, height).ok_or_else(|| failed(&"it is too large"))?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    let mut missing = BTreeSet::new();
    find_missing(tree.root(), &mut missing);
    Ok(Png { bytes: encode(pixels).map_err(|cause| failed(&cause))?, missing })
}

fn encode(pixels: tiny_skia::Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_text_chunk(SOFTWARE.0.to_owned(), SOFTWARE.1.to_owned())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels.take_demultiplied())?;
    writer.finish()?;
    Ok(bytes)
}

fn find_missing(group: &usvg::Group, missing: &mut BTreeSet<char>) {
    for node in group.children() {
        match node {
            usvg::Node::Group(inner) => find_missing(inner, missing),
            usvg::Node::Text(text) => {
                // Glyph 0 of every font is the one for a character that it lacks.
                let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
                missing.extend(glyphs.filter(|glyph| glyph.id.0 == 0).flat_map(|glyph| glyph.text.chars()));
            }
            _ => {}
        }
    }
}

/// It is read as it will be inside a picture, where it can name no other file.
pub(super) fn is_svg(bytes: &[u8]) -> bool {
    usvg::Tree::from_data_nested(bytes, &usvg::Options::default(), &usvg::Resolvers::default()).is_ok()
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

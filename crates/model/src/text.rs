//! Text as people save and type it: any ordinary encoding, and near misses of known words.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::error::{Error, Result};
use crate::units::Bytes;

/// Opens a file that the user named. Devices are refused, so a slip never reads a disk.
pub fn open_file(path: &Path) -> Result<File> {
    let refusal = |cause: &dyn std::fmt::Display| {
        Error::input(format!("cannot read {}: {cause}", path.display()))
            .about(path)
            .fix("check the path and its permissions")
    };
    let kind = path.metadata().map_err(|cause| refusal(&cause).because(&cause))?.file_type();
    #[cfg(unix)]
    let is_pipe = std::os::unix::fs::FileTypeExt::is_fifo(&kind);
    #[cfg(not(unix))]
    let is_pipe = false;
    if !kind.is_file() && !is_pipe {
        return Err(refusal(&"it is not a file"));
    }
    File::open(path).map_err(|cause| refusal(&cause).because(&cause))
}

/// Reads a whole file, and refuses one past `limit` without reading it all.
pub fn read_bytes(path: &Path, limit: Bytes) -> Result<Vec<u8>> {
    let file = open_file(path)?;
    let too_large = || {
        Error::input(format!("{} is larger than the limit of {limit}", path.display()))
            .fix("check that it is the right file, or split it")
    };
    if file.metadata().is_ok_and(|metadata| metadata.len() > limit.0) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(limit.0 + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display())))?;
    if bytes.len() as u64 > limit.0 { Err(too_large()) } else { Ok(bytes) }
}

/// [`read_bytes`], then [`decode`].
pub fn read_text(path: &Path, limit: Bytes) -> Result<String> {
    let bytes = read_bytes(path, limit)?;
    check_is_text(&bytes).map_err(|error| error.context(path.display()))?;
    Ok(decode(&bytes))
}

/// The encoding of a file, from its first bytes. Decoding lets a byte-order mark overrule it.
pub fn detect_encoding(start: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(start, false);
    detector.guess(None, Utf8Detection::Allow)
}

/// Text in any ordinary encoding, without its byte-order mark and with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = detect_encoding(&bytes[..bytes.len().min(1 << 20)]).decode(bytes);
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Refuses what would otherwise fail further on, with a message about characters that the user cannot see.
pub fn check_is_text(bytes: &[u8]) -> Result<()> {
    match decode(&bytes[..bytes.len().min(256)]).lines().next().is_some_and(|line| line.contains('\0')) {
        true => Err(Error::input("it is not text, or it is UTF-16 without a byte-order mark")
            .fix("check that it is the right file, and save it as UTF-8")),
        false => Ok(()),
    }
}

/// The known word that `typed` most likely meant.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|word| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}

/// Advice for an unknown word: the nearest known one, else all of them.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match closest(typed, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("choose from: {}", known.join(", ")),
    }
}

/// The start of advice for an unknown name among too many to list: the few that share the most with it, if any do.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const NAMED: usize = 5;
    let words = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " ");
    let typed = words(typed);
    let likeness = |name: &str| {
        let name = words(name);
        let held = typed.split_whitespace().filter(|word| name.contains(word)).count() as f64;
        strsim::sorensen_dice(&typed, &name) + held / typed.split_whitespace().count().max(1) as f64 / 2.0
    };
    let mut near: Vec<(f64, &str)> =
        known.into_iter().map(|name| (likeness(name), name)).filter(|near| near.0 > 0.3).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let lines: String = near.iter().take(NAMED).map(|(_, name)| format!("  {name}\n")).collect();
    if lines.is_empty() { lines } else { format!("the nearest are:\n{lines}") }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Makes text from a file or a drive safe for a terminal, which would obey its control characters.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c }).collect()
}

/// Refuses a row whose cells would be read under the wrong headings.
pub fn check_width(cells: usize, headings: usize) -> Result<()> {
    if cells <= headings {
        return Ok(());
    }
    Err(Error::input(format!(
        "the row has {cells} cells, more than the {headings} of its heading, as when a decimal comma or a name \
         with a comma is not in quotes"
    ))
    .fix("put such cells in quotes or separate the cells with semicolons, and give every column a heading"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_encodings_read_the_same() {
        let utf16: Vec<u8> = "größe = 4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let with_mark = [&[0xff, 0xfe][..], &utf16].concat();
        assert!(check_is_text(&utf16).is_err());
        for bytes in [&with_mark[..], "\u{feff}größe = 4\r".as_bytes(), b"gr\xf6\xdfe = 4\n"] {
            assert_eq!(decode(bytes), "größe = 4\n");
        }
    }

    #[test]
    fn a_near_miss_is_suggested() {
        assert_eq!(suggest("randraed", ["read", "randread"]), "did you mean `randread`?");
        assert_eq!(suggest("zzz", ["a", "b"]), "choose from: a, b");
    }
}

//! The protocol's names for files and places. It counts columns in UTF-16 units.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use std::ops::Range;
use std::path::Path;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A document that is not a file goes by its address.
pub fn path(uri: &str) -> String {
    uri.strip_prefix("file://").map_or(uri.to_owned(), |path| percent_decode_str(path).decode_utf8_lossy().into_owned())
}

pub fn uri(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED))
}

pub fn range(text: &str, range: Range<usize>) -> Value {
    let position = |offset: usize| {
        let before = text[..text.floor_char_boundary(offset)].trim_start_matches('\u{feff}');
        let column = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
        json!({ "line": before.matches('\n').count(), "character": column })
    };
    json!({ "start": position(range.start), "end": position(range.end) })
}

/// A position past the end of its line is at that end.
pub fn offset(text: &str, position: &Value) -> Option<usize> {
    let start: usize = text.split_inclusive('\n').take(position["line"].as_u64()? as usize).map(str::len).sum();
    let (column, mut units) = (position["character"].as_u64()? as usize, 0);
    let before = text[start..].lines().next().unwrap_or_default().chars().take_while(|letter| {
        units += letter.len_utf16();
        units <= column
    });
    Some(start + before.map(char::len_utf8).sum::<usize>())
}

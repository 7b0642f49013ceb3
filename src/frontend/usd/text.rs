//! A layer's text before it is parsed: bounded in depth, and without geometry that nobody needs.

use super::Result;
use super::layers::Contents;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::Source;

/// A list of numbers that is longer than this, in bytes, holds geometry.
const SHORT_LIST: usize = 256;

const ARC_WORDS: [&str; 4] = ["references", "payload", "inherits", "specializes"];

/// So few arcs inside a layer cannot multiply to many.
const FEW_ARCS: usize = 8;

/// The text to parse. Its lines keep their numbers.
pub(super) fn prepared(source: &Source, keeps_geometry: bool) -> Result<(String, Contents)> {
    let text = source.text();
    if !text.starts_with("#usda ") {
        let message = "the file starts with neither `#usda` nor `PXR-USDC`";
        return Err(Diagnostic::error(Code::UnknownFormat, message).in_file(source.path()));
    }
    let too_deep = |at: usize| {
        let message = format!("brackets nest deeper than the limit of {}", limits::NESTING);
        Diagnostic::error(Code::Limit, message).at(source.locate(at..at + 1))
    };
    let bytes = text.as_bytes();
    // The parser takes nothing after the version, and no comment that starts with `//`.
    let (mut kept, mut copied) = (String::from("#usda 1.0"), quoted_length(text));
    let (mut at, mut depth, mut arcs) = (copied, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let mut next = at + 1;
        match byte {
            b'[' if !keeps_geometry && let Some(length) = long_number_list(&bytes[next..]) => {
                kept.push_str(&text[copied..next]);
                kept.extend(text[next..next + length].matches('\n'));
                (copied, next) = (next + length, next + length + 1);
            }
            b'(' | b'[' | b'{' if depth == limits::NESTING => return Err(too_deep(at)),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'/' if bytes.get(next) == Some(&b'/') => {
                kept.push_str(&text[copied..at]);
                next = text[at..]
                    .find(['\n', '\r'])
                    .map_or(text.len(), |end| at + end);
                copied = next;
            }
            b'#' | b'/' | b'<' | b'@' | b'"' | b'\'' => {
                next = at + quoted_length(&text[at..]);
                // A path with no `:` may be a prim's; one after an `@` lies in another layer.
                let is_arc = byte == b'<' && bytes[at - 1] != b'@' && !text[at..next].contains(':');
                arcs += usize::from(is_arc);
                if is_deep_expression(bytes[at + 1..next].trim_ascii()) {
                    return Err(too_deep(at));
                } else if let Some(fault) = fault_of_path(&text[..at], &text[at..next]) {
                    return Err(
                        Diagnostic::error(Code::Syntax, fault).at(source.locate(at..at + 1))
                    );
                }
            }
            _ => {}
        }
        at = next;
    }
    let contents = Contents {
        may_have_many_arcs: arcs > FEW_ARCS && ARC_WORDS.iter().any(|word| text.contains(word)),
        has_variables: text.contains(Contents::VARIABLES),
    };
    Ok((kept + &text[copied..], contents))
}

/// What is wrong with `quoted`, if it is a path or a prim's name, which `openusd` does not check.
fn fault_of_path(before: &str, quoted: &str) -> Option<&'static str> {
    let is_path = quoted.starts_with('<');
    if is_path && quoted[1..].contains(['\n', '<']) {
        return Some("this path has no `>`");
    }
    let is_name = || {
        let mut words = before.split_whitespace().rev();
        let (last, second) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
        let is_specifier = |word: &str| ["def", "over", "class"].iter().any(|x| word.ends_with(x));
        match before.trim_end().strip_suffix('=') {
            Some(key) => key.trim_end().ends_with("defaultPrim"),
            None => is_specifier(last) || is_specifier(second),
        }
    };
    let is_string = quoted.starts_with(['"', '\'']);
    (has_stray_brace(quoted.as_bytes()) && (is_path || is_string && is_name()))
        .then_some("a prim's name cannot have a `}`")
}

/// A path with such a name is its own parent in `openusd`, which then never reaches the root.
pub(super) fn has_stray_brace(name: &[u8]) -> bool {
    name.iter().find(|x| matches!(x, b'{' | b'}')) == Some(&b'}')
}

/// Whether a string or asset path is a variable expression, which is parsed by recursion, that may
/// nest too deeply.
pub(super) fn is_deep_expression(text: &[u8]) -> bool {
    let brackets = || text.iter().filter(|x| matches!(x, b'(' | b'[')).count();
    text.iter().take(3).any(|&x| x == b'`') && brackets() > limits::NESTING
}

/// The bytes up to the `]` of a long list that has only numbers and tuples of them.
fn long_number_list(rest: &[u8]) -> Option<usize> {
    let is_inside = |x: &u8| matches!(x, b'0'..=b'9' | b'('..=b'.' | b' ' | b'e' | b'\t'..=b'\r');
    let length = rest.iter().position(|x| !is_inside(x))?;
    (rest[length] == b']' && length > SHORT_LIST).then_some(length)
}

/// The length of the comment, path or string that `text` starts with.
fn quoted_length(text: &str) -> usize {
    const PAIRS: [(&str, &str); 6] = [
        ("<", ">"),
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("@@@", "@@@"),
        ("@", "@"),
        ("/*", "*/"),
    ];
    let pair = PAIRS.iter().find(|(open, _)| text.starts_with(open));
    let length = match (pair, text.as_bytes()) {
        (Some((open, close)), _) => {
            let inside = text[open.len()..].find(close);
            inside.map(|inside| open.len() + inside + close.len())
        }
        (None, [b'#', ..]) => text.find(['\n', '\r']),
        (None, [quote @ (b'"' | b'\''), rest @ ..]) => {
            let mut is_escaped = false;
            let inside = rest.iter().position(|x| {
                let ends = x == quote && !is_escaped;
                is_escaped = *x == b'\\' && !is_escaped;
                ends
            });
            inside.map(|inside| inside + 2)
        }
        _ => Some(1),
    };
    length.unwrap_or(text.len())
}

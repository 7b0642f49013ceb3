//! Putting the host's prefix in front of a module's names.

use crate::material::identifier::STEMS;

/// `code` with `prefix` before each module-scope name. Comments hold authors' text, and stay.
pub(super) fn prefixed(code: &str, prefix: &str) -> String {
    let mut result = String::with_capacity(code.len() + code.len() / 8);
    for line in code.split_inclusive('\n') {
        let (statement, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        for word in statement.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            if STEMS.iter().any(|stem| word.starts_with(stem)) {
                result.push_str(prefix);
            }
            result.push_str(word);
        }
        result.push_str(comment);
    }
    result
}

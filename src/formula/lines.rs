//! Files with a `name: text` on each line: rules, and prices.

use super::FormulaError;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::limits;
use crate::source::Source;

/// A problem with `part`, which is a slice of the text that is being read.
pub(crate) struct Fault<'t> {
    pub part: &'t str,
    pub error: Diagnostic,
}

impl<'t> Fault<'t> {
    pub fn new(part: &'t str, code: Code, message: impl Into<String>) -> Fault<'t> {
        let error = Diagnostic::error(code, message);
        Fault { part, error }
    }

    /// The fault in the formula `text`.
    pub fn of_formula(text: &'t str, error: FormulaError) -> Fault<'t> {
        let part = &text[error.span()];
        let error = error.into();
        Fault { part, error }
    }

    pub fn with_help(self, help: impl Into<String>) -> Fault<'t> {
        let error = self.error.with_help(help);
        Fault { error, ..self }
    }

    /// Names the one of `known` that the part is closest to.
    pub fn suggesting<'k>(self, known: impl IntoIterator<Item = &'k str>) -> Fault<'t> {
        let error = self.error.suggesting(self.part, known);
        Fault { error, ..self }
    }
}

/// Whether a switch or a recipe can spell it.
pub(crate) fn is_name(text: &str) -> bool {
    let is_in_name = |x: char| x.is_alphanumeric() || "_-.".contains(x);
    !text.is_empty() && !text.starts_with('-') && text.chars().all(is_in_name)
}

/// Hands `read` the name and text of each line, and gathers all faults. `form` shows a line.
pub(crate) fn read_lines<'s>(
    source: &'s Source,
    form: &str,
    mut read: impl FnMut(&'s str, &'s str) -> Result<(), Fault<'s>>,
) -> Result<(), Error> {
    if source.bytes().len() != source.text().len() {
        let error = Diagnostic::error(Code::UnknownFormat, "the file is not text");
        return Err(error.in_file(source.path()).into());
    }
    let lines = source.text().split(['\n', '\r']).map(|line| {
        let end = [line.find('#'), line.find("//")]
            .into_iter()
            .flatten()
            .min();
        line[..end.unwrap_or(line.len())].trim()
    });
    let mut errors = Vec::new();
    for line in lines.filter(|line| !line.is_empty()) {
        let result = match line.split_once(':') {
            Some((name, text)) if is_name(name.trim_end()) => read(name.trim_end(), text.trim()),
            _ => Err(
                Fault::new(line, Code::Syntax, format!("the line is not `{form}`"))
                    .with_help("a name has letters, digits, `-`, `_` and `.`, and then a colon"),
            ),
        };
        if let Err(Fault { part, error }) = result {
            let is_past_limit = error.code() == Code::Limit;
            errors.push(error.at(source.locate_slice(part)));
            if is_past_limit || errors.len() == limits::PROBLEMS {
                break;
            }
        }
    }
    match errors.is_empty() {
        true => Ok(()),
        false => Err(Error::new(errors)),
    }
}

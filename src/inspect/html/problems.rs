//! Warnings and errors, each with the text around its place.

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Location;

/// How much of the text is shown on either side of the place, and of the place itself.
const LINES: usize = 2;
const BYTES: usize = 240;

#[derive(Serialize)]
pub(super) struct Problem<'d> {
    severity: Severity,
    text: String,
    excerpt: Option<Excerpt<'d>>,
}

#[derive(Serialize)]
struct Excerpt<'d> {
    /// The line of the place.
    line: usize,
    before: &'d str,
    place: &'d str,
    after: &'d str,
}

impl<'d> Problem<'d> {
    pub fn new(diagnostic: &'d Diagnostic) -> Problem<'d> {
        let location = diagnostic.location();
        let location = location.filter(|own| !own.source().text().is_empty());
        Problem {
            severity: diagnostic.severity(),
            text: diagnostic.to_string(),
            excerpt: location.map(excerpt),
        }
    }
}

fn excerpt(location: &Location) -> Excerpt<'_> {
    let (text, span) = (location.source().text(), location.span());
    let head = |text: &'_ str| text.floor_char_boundary(BYTES);
    let before = &text[text.ceil_char_boundary(span.start.saturating_sub(BYTES))..span.start];
    let start = before.rmatch_indices('\n').nth(LINES);
    let place = text[span.clone()].split('\n').next().unwrap_or_default();
    let place = &place[..head(place)];
    let after = &text[span.start + place.len()..];
    let after = &after[..head(after)];
    let end = after.match_indices('\n').nth(LINES);
    Excerpt {
        line: location.line(),
        before: &before[start.map_or(0, |(at, _)| at + 1)..],
        place,
        after: &after[..end.map_or(after.len(), |(at, _)| at)],
    }
}

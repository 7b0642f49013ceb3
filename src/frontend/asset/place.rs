//! Where something is written: a JSON value, its key, or a stretch of an `expr`.

use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::json::Json;
use crate::source::Location;

#[derive(Clone, Copy)]
pub(super) enum Place<'d> {
    Value(Json<'d>),
    Key(Json<'d>),
    /// A slice of what this string holds.
    Part(Json<'d>, &'d str),
}

impl<'d> Place<'d> {
    /// What the author wrote there.
    pub fn text(self) -> &'d str {
        match self {
            Place::Value(json) => json.as_str().unwrap_or(json.text()),
            Place::Key(json) => json.key(),
            Place::Part(_, part) => part,
        }
    }

    pub fn location(self) -> Location {
        match self {
            Place::Value(json) => json.location(),
            Place::Key(json) => json.key_location(),
            Place::Part(json, part) => json.location_of_part(part),
        }
    }

    pub fn error(self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.location())
    }

    /// [`Place::error`] for a fault that a decimal comma may have caused.
    pub fn error_of_count(self, code: Code, message: impl Into<String>) -> Diagnostic {
        let error = self.error(code, message);
        match self {
            Place::Value(json) | Place::Part(json, _) => json.hinting_at_commas(error),
            Place::Key(_) => error,
        }
    }
}

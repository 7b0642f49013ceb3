//! Collecting an asset's problems, so that one run reports them all.

use std::path::Path;

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;

/// Each suggestion looks at every name, so a huge file gets only its first few.
const MOST_NAMES_COMPARED: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Problems {
    found: Vec<Diagnostic>,
    unreported: usize,
    names_compared: usize,
}

impl Problems {
    #[cold]
    pub fn add(&mut self, problem: Diagnostic) {
        if self.found.len() < limits::PROBLEMS {
            self.found.push(problem);
        } else {
            self.unreported += 1;
        }
    }

    /// Adds a problem with the name `wrong`, suggesting the closest of the author's own `names`.
    #[cold]
    pub fn add_unknown<'n>(
        &mut self,
        problem: Diagnostic,
        wrong: &str,
        names: impl ExactSizeIterator<Item = &'n str>,
    ) {
        if self.names_compared > MOST_NAMES_COMPARED {
            return self.add(problem);
        }
        self.names_compared += names.len();
        self.add(problem.suggesting(wrong, names));
    }

    /// The value, or `None` with the problem noted.
    pub fn check<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|problem| self.add(problem)).ok()
    }

    /// [`Problems::check`] of `read`, for a key that may be absent.
    pub fn optional<J, T>(
        &mut self,
        json: Option<J>,
        read: impl FnOnce(J) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        self.check(read(json?))
    }

    pub fn count(&self) -> usize {
        self.found.len() + self.unreported
    }

    /// Placing a fault in an `expr` reads its text, so past the limit they are not looked for.
    pub fn is_full(&self) -> bool {
        self.unreported > 0
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// The problems in reading order, those of the file `first` before those of its imports.
    pub fn into_sorted(mut self, first: &Path) -> Vec<Diagnostic> {
        self.found.sort_by_cached_key(|problem| {
            let import = problem.file().filter(|&file| file != first);
            let start = problem.location().map(|location| location.span().start);
            (import.map(Path::to_owned), start)
        });
        if self.unreported > 0 {
            let message = format!("there are {} more problems", self.unreported);
            self.found
                .push(Diagnostic::error(Code::Limit, message).in_file(first));
        }
        self.found
    }
}

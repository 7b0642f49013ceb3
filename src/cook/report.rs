//! How a cook went. Timings are here, and in none of the cooked files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{CookedSource, Manifest};
use crate::diagnostic::{Diagnostic, Severity};

/// How the cook of one file went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileReport {
    /// The file.
    pub source: PathBuf,
    /// The number of its materials that were cooked.
    pub materials: usize,
    /// Whether they came from the cache.
    pub cached: bool,
    /// The time spent on it, without writing.
    pub time: Duration,
    /// Its errors, warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
    /// The other files that it needs.
    pub dependencies: Vec<PathBuf>,
}

impl FileReport {
    pub(super) fn new(source: PathBuf, result: CookedSource, time: Duration) -> FileReport {
        let CookedSource {
            materials,
            diagnostics,
            dependencies,
            cached,
        } = result;
        FileReport {
            source,
            materials: materials.len(),
            cached,
            time,
            diagnostics,
            dependencies,
        }
    }

    /// Whether there was an error.
    pub fn failed(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity() == Severity::Error)
    }
}

/// How a cook went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CookReport {
    /// What was written.
    pub manifest: Manifest,
    /// Each source, in the order of the paths.
    pub files: Vec<FileReport>,
    /// The time from start to end.
    pub time: Duration,
    pub(super) folders: Vec<PathBuf>,
}

impl CookReport {
    /// Whether something was cooked, and no file had an error.
    pub fn succeeded(&self) -> bool {
        !self.manifest.materials().is_empty() && !self.files.iter().any(FileReport::failed)
    }

    /// A Makefile rule by which the manifest depends on every file that was read, and on every
    /// folder that was searched, since a new file changes its folder.
    pub fn depfile(&self) -> String {
        let read: BTreeSet<_> = self
            .files
            .iter()
            .flat_map(|file| file.dependencies.iter().chain([&file.source]))
            .chain(&self.folders)
            .collect();
        let prerequisites = read
            .into_iter()
            .map(|path| format!(" \\\n  {}", escape_for_make(path)));
        format!(
            "{}:{}\n",
            escape_for_make(&self.manifest.path()),
            prerequisites.collect::<String>()
        )
    }
}

fn escape_for_make(path: &Path) -> String {
    let mut escaped = String::new();
    for (at, c) in path.to_string_lossy().char_indices() {
        match c {
            std::path::MAIN_SEPARATOR => escaped.push('/'),
            '$' => escaped.push_str("$$"),
            // The colon of a drive letter needs no escape.
            ':' if cfg!(windows) && at == 1 => escaped.push(c),
            ' ' | '\t' | '#' | ':' => escaped.extend(['\\', c]),
            // Make has no spelling for these. A wildcard at least cannot start another rule.
            '\n' | '\r' | ';' => escaped.push('?'),
            _ => escaped.push(c),
        }
    }
    escaped
}

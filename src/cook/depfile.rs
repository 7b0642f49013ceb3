//! A rule that make and ninja both read.
//!
//! Each prerequisite gets an empty rule too, so that one that is gone starts a cook and is no error.
//! Where the two programs share no spelling for a character, it becomes a wildcard. Make resolves
//! that; ninja takes it for a missing file, and cooks each time.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::files::{folder_of, real};

pub(super) fn rule<'p>(target: &Path, prerequisites: impl Iterator<Item = &'p PathBuf>) -> String {
    let mut names = BTreeSet::new();
    for path in BTreeSet::from_iter(prerequisites) {
        let path = watched(path);
        let name = spelled(&path);
        // A wildcard that still matches another file would hide that this one is gone.
        if name.contains(WILDCARDS) {
            names.insert(spelled(&watched(folder_of(&path))));
        }
        names.insert(name);
        // A link can come to lead to an older file, which only its own folder shows.
        let links = path.ancestors().filter(|part| part.is_symlink());
        names.extend(links.map(|link| spelled(&watched(folder_of(link)))));
    }
    let needs = String::from_iter(names.iter().map(|name| format!(" \\\n  {name}")));
    let empty_rules = String::from_iter(names.iter().map(|name| format!("{name}:\n")));
    format!("{}:{needs}\n\n{empty_rules}", spelled(target))
}

const WILDCARDS: [char; 2] = ['?', '*'];

/// `path` or, if it is absent, the folder that will change when it appears.
fn watched(path: &Path) -> PathBuf {
    let behind = (path.is_symlink() && !path.exists()).then(|| real(path));
    let mut ancestors = behind.as_deref().unwrap_or(path).ancestors();
    let present = ancestors.find(|path| path.exists());
    present.unwrap_or(Path::new(".")).to_owned()
}

fn spelled(path: &Path) -> String {
    let text = path.to_string_lossy();
    let mut text = text.replace(std::path::MAIN_SEPARATOR, "/");
    // To make, `a(b)` is a member of an archive and `a&:` a group of targets.
    if text.ends_with([')', '&']) {
        match path.is_dir() {
            true => text.push_str("/."),
            false => text.replace_range(text.len() - 1.., "?"),
        }
    }
    if text.trim_start_matches("./").starts_with('~') {
        text = text.replacen('~', "?", 1);
    }
    let has_no_spelling = |c: char| c.is_ascii_control() || "=|;%\\".contains(c);
    text = text.replace(has_no_spelling, "?").replace('\u{fffd}', "*");
    // Make takes a pattern that matches nothing as it stands, which is how ninja takes any.
    if text.contains(WILDCARDS) || has_lookalike(path) {
        text = text.replace('[', "?");
    }
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        match c {
            '$' => escaped.push_str("$$"),
            // The colon of a drive letter needs no escape.
            ':' if cfg!(windows) && at == 1 => escaped.push(c),
            ' ' | '#' | ':' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Whether brackets in `path`, read as a pattern, may match another file.
fn has_lookalike(path: &Path) -> bool {
    let has_one = |path: &Path| {
        let name = path.file_name()?.to_string_lossy();
        let ((start, _), (_, end)) = (name.split_once('[')?, name.rsplit_once(']')?);
        let siblings = fs::read_dir(Path::new(".").join(folder_of(path))).ok()?;
        let mut names = siblings.flatten().map(|sibling| sibling.file_name());
        names.find(|other| {
            let other = other.to_string_lossy();
            other.len() < name.len() && other.starts_with(start) && other.ends_with(end)
        })
    };
    path.ancestors().any(|path| has_one(path).is_some())
}

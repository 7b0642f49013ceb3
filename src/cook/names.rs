//! The names of cooked files: safe on every file system, and never twice the same.
//!
//! A name is `SOURCE-MATERIAL.mdag`, or `SOURCE.mdag` if the two are equal. A hash is added where
//! characters had to go. Materials that want one name, but for case, each get a hash of their source's
//! place and their own name. So a name depends neither on the current folder nor on any order, and a
//! new file never takes over the name of another.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use twox_hash::XxHash3_128;

use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::safe_stem;
use crate::parallel::map;

/// The names of one cook. A source is told by the way to it from the output folder.
#[derive(Default)]
pub(super) struct Names {
    /// What several materials want, in lower case.
    contested: HashSet<String>,
    /// The file names, in lower case, of the sources whose materials cannot be listed. A namesake
    /// of one keeps the names that it would have beside it.
    unlisted: HashSet<String>,
    /// The [`place`]s that do not tell their sources apart.
    ambiguous: HashSet<String>,
    taken: Mutex<HashSet<String>>,
}

impl Names {
    /// `list` gives the materials of the source at a position. It is asked only about sources
    /// whose names are alike, so that the others can be written while they are first read.
    pub fn new(sources: &[&str], list: impl Fn(usize) -> Option<Vec<String>> + Sync) -> Names {
        let stems = Vec::from_iter(sources.iter().map(|way| stem(way).to_ascii_lowercase()));
        let mut alike = repeated(stems.iter().cloned());
        let all: HashSet<&str> = stems.iter().map(String::as_str).collect();
        for stem in &stems {
            let starts = stem.match_indices('-').map(|(at, _)| &stem[..at]);
            for start in starts.filter(|start| all.contains(start)) {
                alike.extend([start.to_owned(), stem.clone()]);
            }
        }
        let suspects = Vec::from_iter((0..sources.len()).filter(|&at| alike.contains(&stems[at])));
        let (mut names, mut wishes) = (Names::default(), Vec::new());
        for (source, materials) in map(&suspects, |&at| (sources[at], list(at))) {
            match materials {
                Some(materials) => wishes.extend(materials.iter().map(|name| key(source, name))),
                None => _ = names.unlisted.insert(file_name(source)),
            }
        }
        names.contested = repeated(wishes.into_iter());
        names.ambiguous = repeated(suspects.iter().map(|&at| place(sources[at]).to_owned()));
        names
    }

    pub fn of<'n>(&'n self, source: &'n str) -> SourceNames<'n> {
        SourceNames {
            all: self,
            source,
            contested: HashSet::new(),
        }
    }
}

/// The names of one source's materials.
pub(super) struct SourceNames<'n> {
    all: &'n Names,
    source: &'n str,
    /// What several of them want, in lower case.
    contested: HashSet<String>,
}

impl SourceNames<'_> {
    pub fn expect(&mut self, materials: &[&str]) {
        self.contested = repeated(materials.iter().map(|name| key(self.source, name)));
    }

    pub fn file(&self, material: &str) -> String {
        let (all, source) = (self.all, self.source);
        let (wish, key) = (wish(source, material), key(source, material));
        let is_contested = all.contested.contains(&key) || self.contested.contains(&key);
        if !is_contested && !all.unlisted.contains(&file_name(source)) {
            return wish + ".mdag";
        }
        let place = Some(place(source)).filter(|&place| !all.ambiguous.contains(place));
        let identity = format!("{}\0{material}", place.unwrap_or(source));
        let hash = XxHash3_128::oneshot(identity.as_bytes()) >> 80;
        format!("{wish}_{hash:012x}.mdag")
    }

    /// Fails for a name that was given out already, as when a source is named like another's hash.
    pub fn claim(&self, file: &str) -> Result<(), Error> {
        let mut taken = self
            .all
            .taken
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if taken.insert(file.to_ascii_lowercase()) {
            return Ok(());
        }
        let message = format!("another material is cooked to `{file}` too");
        let error = Diagnostic::error(Code::Duplicate, message);
        Err(error.with_help("rename one of them").into())
    }
}

fn repeated(items: impl Iterator<Item = String>) -> HashSet<String> {
    let mut counts = HashMap::<String, usize>::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts.retain(|_, count| *count > 1);
    counts.into_keys().collect()
}

/// The part of the way that does not change with the depth of the output folder.
fn place(source: &str) -> &str {
    source.trim_start_matches("../")
}

fn stem(source: &str) -> &str {
    let stem = Path::new(source).file_stem().and_then(|stem| stem.to_str());
    stem.unwrap_or_default()
}

fn file_name(source: &str) -> String {
    let (_, name) = source.rsplit_once('/').unwrap_or(("", source));
    name.to_ascii_lowercase()
}

fn wish(source: &str, material: &str) -> String {
    let stem = stem(source);
    if material.is_empty() || material == stem {
        safe_stem(stem)
    } else {
        safe_stem(&format!("{stem}-{material}"))
    }
}

fn key(source: &str, material: &str) -> String {
    wish(source, material).to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(materials: &[(&str, &str)]) -> Vec<String> {
        let mut sources = Vec::from_iter(materials.iter().map(|&(source, _)| source));
        sources.sort_unstable();
        sources.dedup();
        let within = |source: &str| {
            let own = materials.iter().filter(|(own, _)| *own == source);
            Vec::from_iter(own.map(|&(_, name)| name))
        };
        let list = |at| Some(within(sources[at]).into_iter().map(String::from).collect());
        let all = Names::new(&sources, list);
        let file = |&(source, name): &(&str, &str)| {
            let mut names = all.of(source);
            names.expect(&within(source));
            names.file(name)
        };
        materials.iter().map(file).collect()
    }

    #[test]
    fn plain_names_stay_readable() {
        let files = names(&[
            ("a/brick.json", "brick"),
            ("a/chess.mtlx", "King_1"),
            ("b.json", ""),
        ]);
        assert_eq!(files, ["brick.mdag", "chess-King_1.mdag", "b.mdag"]);
    }

    #[test]
    fn awkward_names_are_safe_and_distinct() {
        let long = "x".repeat(5000);
        let materials = [
            ("m.json", "../../etc/passwd"),
            ("m.json", "C:\\x"),
            ("m.json", "木"),
            ("m.json", "石"),
            ("m.json", "Red"),
            ("m.json", "red"),
            ("../other/m.json", "red"),
            ("../../other/m.json", "red"),
            ("m-red.json", "m-red"),
            ("m.json", &long),
            ("NUL.json", "NUL"),
            ("-rf.json", "-rf"),
        ];
        let files: HashSet<_> = names(&materials)
            .iter()
            .map(|file| file.to_lowercase())
            .collect();
        assert_eq!(files.len(), materials.len());
        for file in files {
            let stem = file.strip_suffix(".mdag").unwrap();
            assert!(
                stem.bytes()
                    .all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c)),
                "{file}"
            );
            assert!(
                file.len() < 143 && stem != "nul" && !stem.starts_with('-'),
                "{file}"
            );
        }
    }
}

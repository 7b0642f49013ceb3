//! The source files, and the spans of nodes, parameters and outputs in them.

use std::ops::Range;

use hashbrown::HashMap;
use serde::Serialize;

use crate::frontend::outline::{Outline, Part};
use crate::source::{Location, Source};

/// A position in the files, and a range of UTF-16 units, which is how a script counts.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Span(usize, usize, usize);

#[derive(Serialize)]
pub(super) struct Text {
    /// The name alone, because the page may be passed on.
    name: String,
    text: String,
}

struct File {
    source: Source,
    outline: Outline,
    /// The positions of the parts of each name.
    named: HashMap<String, Vec<usize>>,
    /// The end of each character beyond ASCII, and by how much bytes outnumber units up to there.
    excess: Vec<(usize, usize)>,
}

impl File {
    fn new(source: &Source) -> File {
        let outline = Outline::of(source);
        let mut named = HashMap::<String, Vec<usize>>::new();
        for (at, part) in outline.parts().iter().enumerate() {
            named.entry_ref(part.name.as_str()).or_default().push(at);
        }
        let wide = source.text().char_indices().filter(|own| !own.1.is_ascii());
        let excess = wide.scan(0, |sum, (at, character)| {
            *sum += character.len_utf8() - character.len_utf16();
            Some((at + character.len_utf8(), *sum))
        });
        File {
            source: source.clone(),
            outline,
            named,
            excess: excess.collect(),
        }
    }

    fn units(&self, bytes: usize) -> usize {
        let earlier = self.excess.partition_point(|&(end, _)| end <= bytes);
        bytes - self.excess[..earlier].last().map_or(0, |own| own.1)
    }

    /// The parts whose names, with those of the parts around them, end as `path` does.
    fn matching<'f>(&'f self, path: &'f [&str]) -> impl Iterator<Item = &'f Part> {
        let candidates = path.last().and_then(|&name| self.named.get(name));
        let parts = candidates.into_iter().flatten();
        parts.map(|&at| &self.outline.parts()[at]).filter(|&part| {
            let names = self.outline.lineage(part).map(|own| own.name.as_str());
            names.take(path.len()).eq(path.iter().rev().copied())
        })
    }
}

/// The files that have text, those that were imported first.
#[derive(Default)]
pub(super) struct Files(Vec<File>);

impl Files {
    /// The position of `source`, which is added if need be.
    pub fn add(&mut self, source: &Source) -> Option<usize> {
        let known = (self.0.iter()).position(|file| file.source.path() == source.path());
        if known.is_none() && !source.text().is_empty() {
            self.0.push(File::new(source));
            return Some(self.0.len() - 1);
        }
        known
    }

    fn span(&self, file: usize, bytes: &Range<usize>) -> Span {
        let [start, end] = [bytes.start, bytes.end].map(|at| self.0[file].units(at));
        Span(file, start, end)
    }

    /// All of the node whose name stands at `location`.
    pub fn of_node(&mut self, location: &Location) -> Option<Span> {
        let (file, name) = (self.add(location.source())?, location.span());
        let part = self.0[file].outline.around(name.start);
        Some(self.span(file, part.map_or(&name, |part| &part.extent)))
    }

    /// The member `name` of a graph asset's `section`.
    pub fn of_member(&self, section: &str, name: &str) -> Option<Span> {
        self.find(&[section, name]).next()
    }

    /// What the formats that nest elements call by `path`. Of several, the one `within` a span.
    pub fn of_path(&self, path: &str, within: Option<Span>) -> Option<Span> {
        let path = Vec::from_iter(path.split('/').filter(|name| !name.is_empty()));
        let is_within = |own: &Span| {
            within.is_some_and(|Span(file, start, end)| {
                own.0 == file && (start..end).contains(&own.1)
            })
        };
        match Vec::from_iter(self.find(&path))[..] {
            [only] => Some(only),
            ref several => several.iter().copied().find(is_within),
        }
    }

    fn find<'f>(&'f self, path: &'f [&str]) -> impl Iterator<Item = Span> {
        self.0.iter().enumerate().flat_map(move |(at, file)| {
            let parts = file.matching(path);
            parts.map(move |part| self.span(at, &part.extent))
        })
    }

    pub fn into_texts(self) -> Vec<Text> {
        let text = |File { source, .. }| Text {
            name: (source.path().file_name().unwrap_or_default())
                .to_string_lossy()
                .into_owned(),
            text: source.text().to_owned(),
        };
        self.0.into_iter().map(text).collect()
    }
}

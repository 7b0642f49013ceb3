//! Adds other files to a document: its includes, and the libraries on the search path.

use std::io;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::document::{Class, Document, Key, Part, Version};
use crate::diagnostic::{Code, Diagnostic};
use crate::files::{folder_of, tidied};
use crate::frontend::Import;
use crate::frontend::cycle::describe_cycle;
use crate::limits;
use crate::resolver::{FolderEntry, Resolver};
use crate::source::{Source, has_extension};

/// Reads the source and all that it includes.
pub(super) fn document<'s>(import: &mut Import<'s>) -> Option<Document<'s>> {
    let mut document = Document::parse(import.source)
        .map_err(|error| import.report(error))
        .ok()?;
    let Version(major, minor) = document.parts[0].version;
    if !(Version::OLDEST..=Version::NEWEST).contains(&Version(major, minor)) {
        let message = format!(
            "this is MaterialX {major}.{minor}; only what it shares with 1.36 to 1.39 is understood"
        );
        import.report(document.root().blame(
            Some(Key::Version),
            Diagnostic::warning(Code::Version, message),
        ));
    }
    if document.has_includes {
        Loader::new(import, &mut document).includes(0);
    }
    (!import.has_error()).then_some(document)
}

/// Adds every document under the search paths. One that cannot be read gets a warning.
pub(super) fn libraries<'s>(import: &mut Import<'_>, mut document: Document<'s>) -> Document<'s> {
    let mut paths = Vec::new();
    for folder in &import.options.search_paths {
        if let Err(cause) = documents_under(folder, &*import.options.resolver, 0, &mut paths) {
            let message =
                format!("this folder of the search path is skipped, or a part of it: {cause}");
            import.report(Diagnostic::warning(Code::Io, message).in_file(folder));
        }
    }
    let mut loader = Loader::new(import, &mut document);
    for path in paths {
        if let Err(cause) = loader.library(&path) {
            let message = format!("this file on the search path is skipped: {cause}");
            let warning = Diagnostic::warning(Code::Io, message);
            loader.import.report(warning.in_file(path));
        }
    }
    document
}

/// Reads each file once.
struct Loader<'l, 'i, 's> {
    import: &'l mut Import<'i>,
    document: &'l mut Document<'s>,
    /// The part of each file, by its identity.
    parts: HashMap<PathBuf, usize>,
    /// The parts whose includes are being read, outermost first.
    chain: Vec<usize>,
    /// Links can give one file any number of paths, so the search needs a bound.
    includes_met: usize,
}

impl<'l, 'i, 's> Loader<'l, 'i, 's> {
    fn new(import: &'l mut Import<'i>, document: &'l mut Document<'s>) -> Self {
        let paths = document
            .parts
            .iter()
            .map(|part| import.identify(part.source.path()));
        Loader {
            parts: paths.zip(0..).collect(),
            import,
            document,
            chain: Vec::new(),
            includes_met: 0,
        }
    }

    fn library(&mut self, path: &Path) -> Result<(), String> {
        if self.parts.contains_key(&self.import.identify(path)) {
            return Ok(());
        }
        let source = self.import.read(path).map_err(|cause| cause.to_string())?;
        (self.add(&source, true)).map_err(|cause| cause.message().to_owned())
    }

    fn add(&mut self, source: &Source, is_library: bool) -> Result<(), Diagnostic> {
        let part = self.document.parts.len();
        self.document.append(source, is_library)?;
        self.parts.insert(self.import.identify(source.path()), part);
        self.includes(part);
        Ok(())
    }

    fn includes(&mut self, part: usize) {
        let Part {
            root, is_library, ..
        } = self.document.parts[part];
        let includes = self.document.element(root).children_of(Class::Include);
        let ids: Vec<u32> = includes.map(|include| include.id).collect();
        self.chain.push(part);
        for id in ids {
            if self.includes_met > limits::IMPORTS {
                break;
            }
            self.includes_met += 1;
            let outcome = match self.included(id) {
                Ok(source) => source.map_or(Ok(()), |source| self.add(&source, is_library)),
                Err(problem) => Err(self.document.element(id).blame(Some(Key::Href), problem)),
            };
            if let (Err(problem), false) = (outcome, is_library) {
                self.import.report(problem);
            }
        }
        self.chain.pop();
    }

    /// The file that the element `id` names, or `None` if the document has it already.
    fn included(&mut self, id: u32) -> Result<Option<Source>, Diagnostic> {
        let (import, include) = (&mut *self.import, self.document.element(id));
        let href = include
            .get(Key::Href)
            .unwrap_or_default()
            .replace('\\', "/");
        if href.contains("://") {
            let message = format!("`{href}` is a URL; only local files are included");
            return Err(Diagnostic::error(Code::Io, message));
        }
        let (most, deepest) = (limits::IMPORTS, limits::INCLUDE_DEPTH);
        if self.chain.len() > deepest {
            let message = format!("includes nest deeper than the limit of {deepest}");
            return Err(Diagnostic::error(Code::Limit, message));
        } else if self.includes_met > most {
            let message = format!("the document has more than the limit of {most} includes");
            return Err(Diagnostic::error(Code::Limit, message));
        }
        let beside = folder_of(include.part().source.path());
        let folders = import.options.search_paths.iter().map(PathBuf::as_path);
        let mut failure = None::<io::Error>;
        for folder in std::iter::once(beside).chain(folders) {
            let path = folder.join(&href);
            let (tidy, identity) = (tidied(&path), import.identify(&path));
            if let Some(known) = self.parts.get(&identity) {
                let Some(start) = self.chain.iter().position(|part| part == known) else {
                    return Ok(None);
                };
                let file = |&part: &usize| self.document.parts[part].source.path().display();
                let cycle = describe_cycle(self.chain[start..].iter().map(file));
                let message = format!("`{href}` includes itself: {cycle}");
                return Err(Diagnostic::error(Code::Cycle, message));
            }
            // A resolver that is no file system may not know `..`; a file system knows links.
            match import.read(&path) {
                Ok(source) => return Ok(Some(source)),
                Err(_)
                    if tidy != path
                        && import.identify(&tidy) == identity
                        && let Ok(source) = import.read(&tidy) =>
                {
                    return Ok(Some(source));
                }
                Err(cause) => failure = failure.or(Some(cause)),
            }
        }
        // The material may well do without it; if not, an error names what is lacking.
        let cause = failure.map(|cause| cause.to_string()).unwrap_or_default();
        let message = format!("cannot read the include `{href}`: {cause}");
        Err(Diagnostic::warning(Code::Io, message))
    }
}

fn documents_under(
    folder: &Path,
    resolver: &dyn Resolver,
    depth: usize,
    found: &mut Vec<PathBuf>,
) -> io::Result<()> {
    if depth > limits::NESTING {
        let message = format!("folders nest deeper than the limit of {}", limits::NESTING);
        return Err(io::Error::other(message));
    }
    let mut entries = resolver.list(folder)?;
    entries.sort_by(|a, b| a.path().cmp(b.path()));
    // A folder that cannot be listed hides no other.
    let mut outcome = Ok(());
    for entry in entries {
        match entry {
            FolderEntry::Folder(inner) => {
                outcome = outcome.and(documents_under(&inner, resolver, depth + 1, found));
            }
            FolderEntry::File(path) => found.extend(has_extension(&path, "mtlx").then_some(path)),
        }
    }
    outcome
}

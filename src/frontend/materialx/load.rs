//! Adds other files to a document: its includes, and the libraries on the search path.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::document::{Class, Document, Element, Key, Version, unescaped};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::limits;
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
        includes(import, &mut document, &mut vec![0]);
    }
    (!import.has_error()).then_some(document)
}

/// Reads what the last part of `chain` includes. Each file is read once.
fn includes(import: &mut Import<'_>, document: &mut Document<'_>, chain: &mut Vec<usize>) {
    let part = &document.parts[chain[chain.len() - 1]];
    let is_library = part.is_library;
    let ids: Vec<u32> = document
        .element(part.root)
        .children_of(Class::Include)
        .map(|x| x.id)
        .collect();
    for id in ids {
        let source = included(import, document, document.element(id), chain);
        let source = source.map_err(|problem| document.element(id).blame(Some(Key::Href), problem));
        match source.and_then(|source| {
            source
                .map(|source| document.append(&source, is_library))
                .transpose()
        }) {
            Ok(Some(())) => {
                chain.push(document.parts.len() - 1);
                includes(import, document, chain);
                chain.pop();
            }
            Ok(None) => {}
            Err(_) if is_library => {}
            Err(problem) => import.report(problem),
        }
    }
}

/// The file that `include` names, or `None` if the document has it already.
fn included(
    import: &mut Import<'_>,
    document: &Document<'_>,
    include: Element<'_>,
    chain: &[usize],
) -> Result<Option<Source>, Diagnostic> {
    let href = unescaped(include.get(Key::Href).unwrap_or_default()).replace('\\', "/");
    if href.contains("://") {
        return Err(Diagnostic::error(
            Code::Io,
            format!("`{href}` is a URL; only local files are included"),
        ));
    }
    if chain.len() > limits::INCLUDE_DEPTH {
        let message = format!(
            "includes nest deeper than the limit of {}",
            limits::INCLUDE_DEPTH
        );
        return Err(Diagnostic::error(Code::Limit, message));
    }
    let beside = include
        .part()
        .source
        .path()
        .parent()
        .unwrap_or(Path::new(""));
    let folders = import.options.search_paths.iter().map(PathBuf::as_path);
    let mut failure = None::<io::Error>;
    for path in [beside]
        .into_iter()
        .chain(folders)
        .map(|folder| folder.join(&href))
    {
        if let Some(known) = part_at(document, &path) {
            let Some(start) = chain.iter().position(|&part| part == known) else {
                return Ok(None);
            };
            let cycle = chain[start..].iter().chain([&known]);
            let files: Vec<_> = cycle
                .map(|&part| document.parts[part].source.path().to_string_lossy())
                .collect();
            return Err(Diagnostic::error(
                Code::Cycle,
                format!("`{href}` includes itself: {}", files.join(" -> ")),
            ));
        }
        // A resolver that is no file system may not know `..`; a file system knows links.
        let tidy = normalized(&path);
        match import.read(&path).or_else(|cause| {
            if tidy == path {
                Err(cause)
            } else {
                import.read(&tidy)
            }
        }) {
            Ok(source) => return Ok(Some(source)),
            Err(cause) => failure = failure.or(Some(cause)),
        }
    }
    // The material may well do without it; if not, an error names what is lacking.
    let cause = failure.map(|cause| cause.to_string()).unwrap_or_default();
    Err(Diagnostic::warning(
        Code::Io,
        format!("cannot read the include `{href}`: {cause}"),
    ))
}

fn part_at(document: &Document<'_>, path: &Path) -> Option<usize> {
    let path = normalized(path);
    let same_name = |own: &Path| own.file_name() == path.file_name();
    document
        .parts
        .iter()
        .map(|part| part.source.path())
        .position(|own| same_name(own) && normalized(own) == path)
}

/// The path without `.` and, where it can be, without `..`.
fn normalized(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}

/// Adds every document under the search paths. One that cannot be read gets a warning.
pub(super) fn libraries(import: &mut Import<'_>, document: &mut Document<'_>) {
    let mut paths = Vec::new();
    for folder in &import.options.search_paths {
        documents_under(folder, &mut paths);
    }
    for path in paths {
        if part_at(document, &path).is_some() {
            continue;
        }
        let source = import.read(&path).map_err(|cause| cause.to_string());
        match source.and_then(|source| {
            document
                .append(&source, true)
                .map_err(|cause| cause.message().to_owned())
        }) {
            Ok(()) => includes(import, document, &mut vec![document.parts.len() - 1]),
            Err(cause) => {
                let message = format!("this file on the search path is skipped: {cause}");
                import.report(Diagnostic::warning(Code::Io, message).in_file(path));
            }
        }
    }
}

/// Links to folders are not followed, so the search ends.
pub(crate) fn documents_under(folder: &Path, found: &mut Vec<PathBuf>) {
    let mut entries: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            documents_under(&entry.path(), found);
        } else if has_extension(&entry.path(), "mtlx") {
            found.push(entry.path());
        }
    }
}

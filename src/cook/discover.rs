//! Finding the files to cook.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::de::IgnoredAny;

use crate::diagnostic::{Code, Diagnostic, Error, Severity};
use crate::files::{real, resolved};
use crate::frontend::EXTENSIONS;
use crate::source::{Source, has_extension};

pub(super) struct Input {
    pub path: PathBuf,
    /// The absolute path. Links in its folders are followed, but the file may be one.
    pub resolved: PathBuf,
    /// Whether the caller named this very file.
    pub named: bool,
    /// Why it is not read: a folder cannot be listed, or a link leads to another input.
    pub problem: Option<Diagnostic>,
}

impl Input {
    pub fn open(&self) -> Result<Source, Error> {
        match &self.problem {
            Some(problem) => Err(problem.clone().into()),
            None => Source::open(&self.path),
        }
    }
}

/// The files among `paths`, and those in its folders that may hold materials, as
/// [`cook`](super::cook) finds them.
pub fn sources(paths: &[impl AsRef<Path>]) -> impl Iterator<Item = Result<Source, Error>> {
    let is_note = |problem: &Diagnostic| problem.severity() == Severity::Note;
    let mut inputs = search(paths, |_| false).inputs;
    inputs.retain(|input| !input.problem.as_ref().is_some_and(is_note));
    inputs.into_iter().filter_map(|input| {
        let source = input.open();
        (input.named || !source.as_ref().is_ok_and(is_other_json)).then_some(source)
    })
}

#[derive(Default)]
pub(super) struct Found {
    /// Each file once, sorted by its absolute path.
    pub inputs: Vec<Input>,
    /// The folders that were listed.
    pub folders: Vec<PathBuf>,
}

/// A file or folder that the search has come upon.
struct Entry {
    path: PathBuf,
    /// Its path without links, which can lead to a file twice, or in a circle.
    real: PathBuf,
    is_folder: bool,
    is_link: bool,
}

impl Entry {
    fn new(path: PathBuf) -> Entry {
        Entry {
            real: real(&path),
            is_folder: path.is_dir(),
            is_link: path.is_symlink(),
            path,
        }
    }

    /// The folders and material files in a folder, the last first. Only a link costs a system call.
    fn children(&self) -> io::Result<Vec<Entry>> {
        let mut children = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let child = if kind.is_symlink() {
                Entry::new(entry.path())
            } else {
                Entry {
                    path: entry.path(),
                    real: self.real.join(&name),
                    is_folder: kind.is_dir(),
                    is_link: false,
                }
            };
            let is_hidden = name.as_encoded_bytes().starts_with(b".");
            let has = |extension: &&str| has_extension(name.as_ref(), extension);
            if !is_hidden && (child.is_folder || EXTENSIONS.iter().any(has)) {
                children.push(child);
            }
        }
        children.sort_unstable_by(|a, b| b.path.as_os_str().cmp(a.path.as_os_str()));
        Ok(children)
    }
}

/// What is hidden is passed over unless it is named, and so is each real path that `is_product` of
/// the cook.
pub(super) fn search(paths: &[impl AsRef<Path>], is_product: impl Fn(&Path) -> bool) -> Found {
    let mut roots = Vec::from_iter(paths.iter().map(|root| Entry::new(root.as_ref().into())));
    // Files come first, so that one that is named and also found counts as named.
    roots.sort_by_cached_key(|root| (root.is_folder, root.real.clone()));
    let mut pending = VecDeque::from_iter(roots.into_iter().map(|root| (root, true)));
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    while let Some((entry, named)) = pending.pop_front() {
        let resolved = match entry.is_link {
            true => resolved(&entry.path),
            false => entry.real.clone(),
        };
        if (is_product(&entry.real) && !named) || !seen.insert(resolved.clone()) {
            continue;
        }
        let is_alias = !named && resolved != entry.real && !seen.insert(entry.real.clone());
        let problem = match entry.is_folder.then(|| entry.children()) {
            Some(Ok(children)) => {
                // Links come last, so that none takes the place of a real file or folder.
                for child in children {
                    match child.is_link {
                        true => pending.push_back((child, false)),
                        false => pending.push_front((child, false)),
                    }
                }
                found.folders.push(entry.path);
                continue;
            }
            Some(Err(cause)) => Some(Diagnostic::error(
                Code::Io,
                format!("cannot list the folder: {cause}"),
            )),
            None => is_alias.then(|| {
                let message = "this link is passed over, since its file is taken by another name";
                Diagnostic::new(Severity::Note, Code::Duplicate, message)
            }),
        };
        found.inputs.push(Input {
            problem: problem.map(|problem| problem.in_file(&entry.path)),
            resolved,
            path: entry.path,
            named,
        });
    }
    found.inputs.sort_by(|a, b| a.resolved.cmp(&b.resolved));
    found
}

/// Whether this is sound JSON that was never meant as a material, such as a manifest.
pub(super) fn is_other_json(source: &Source) -> bool {
    const TELLING: [&str; 7] = [
        "nodes",
        "outputs",
        "parameters",
        "shading_model",
        "functions",
        "parent",
        "instructions",
    ];
    let members = serde_json::from_str::<BTreeMap<String, IgnoredAny>>(source.text());
    source.has_extension("json")
        && match members {
            Ok(members) => !TELLING.iter().any(|&key| members.contains_key(key)),
            Err(_) => serde_json::from_str::<Vec<IgnoredAny>>(source.text()).is_ok(),
        }
}

//! Finding the files to cook.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::de::IgnoredAny;

use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::resolved;
use crate::frontend::EXTENSIONS;
use crate::source::{Source, has_extension};

pub(super) struct Input {
    pub path: PathBuf,
    /// The path from the file or folder that the caller named, which is the same in any checkout.
    pub logical: PathBuf,
    /// The absolute path. Links in its folders are followed, but the file may be one.
    pub resolved: PathBuf,
    /// Whether the caller named this very file.
    pub named: bool,
    /// Why a folder cannot be listed.
    pub problem: Option<Diagnostic>,
}

/// The files among `paths`, and those in its folders that may hold materials, as
/// [`cook`](super::cook) finds them.
pub fn sources(paths: &[impl AsRef<Path>]) -> impl Iterator<Item = Result<Source, Error>> {
    search(paths, &[]).inputs.into_iter().filter_map(|input| {
        let source = input
            .problem
            .map_or_else(|| Source::open(&input.path), |problem| Err(problem.into()));
        (input.named || !source.as_ref().is_ok_and(is_other_json)).then_some(source)
    })
}

#[derive(Default)]
pub(super) struct Found {
    /// Each file once, sorted by path.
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
    /// Whether the path itself is known to be no link.
    is_plain: bool,
}

impl Entry {
    fn new(path: PathBuf) -> Entry {
        Entry {
            real: real(&path),
            is_folder: path.is_dir(),
            is_plain: false,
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
                    is_plain: true,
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

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// What is hidden is passed over unless it is named, and so are the cook's own `products`.
pub(super) fn search(paths: &[impl AsRef<Path>], products: &[&Path]) -> Found {
    let products = Vec::from_iter(products.iter().map(|product| real(product)));
    let mut roots = Vec::from_iter(paths.iter().map(|root| Entry::new(root.as_ref().into())));
    // Files come first, so that one that is named and also found counts as named.
    roots.sort_by(|a, b| (a.is_folder, &a.path).cmp(&(b.is_folder, &b.path)));
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    for entry in roots {
        let root = entry.path.clone();
        let mut pending = vec![entry];
        while let Some(entry) = pending.pop() {
            let named = entry.path.as_os_str() == root;
            let is_product = products.iter().any(|own| entry.real.as_os_str() == own);
            if (is_product && !named) || !seen.insert(entry.real.as_os_str().to_owned()) {
                continue;
            }
            let problem = match entry.is_folder.then(|| entry.children()) {
                Some(Ok(children)) => {
                    pending.extend(children);
                    found.folders.extend((!is_product).then_some(entry.path));
                    continue;
                }
                Some(Err(cause)) => Some(
                    Diagnostic::error(Code::Io, format!("cannot list the folder: {cause}"))
                        .in_file(&entry.path),
                ),
                None => None,
            };
            let below = |above| entry.path.strip_prefix(above).ok();
            found.inputs.push(Input {
                logical: root.parent().and_then(below).unwrap_or(&entry.path).into(),
                resolved: if entry.is_plain {
                    entry.real
                } else {
                    resolved(&entry.path)
                },
                path: entry.path,
                named,
                problem,
            });
        }
    }
    found.inputs.sort_by(|a, b| a.path.cmp(&b.path));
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

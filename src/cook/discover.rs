//! Finding the files to cook.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::de::IgnoredAny;

use crate::diagnostic::{Code, Diagnostic, Error};
use crate::frontend::EXTENSIONS;
use crate::source::{Source, has_extension};

pub(super) struct Input {
    pub path: PathBuf,
    /// The path from the file or folder that the caller named, which is the same in any checkout.
    pub logical: PathBuf,
    /// Whether the caller named this very file.
    pub named: bool,
    /// Why a folder cannot be listed.
    pub problem: Option<Diagnostic>,
}

/// The files among `paths`, and those in its folders that may hold materials, as
/// [`cook`](super::cook) finds them.
pub fn sources(paths: &[impl AsRef<Path>]) -> impl Iterator<Item = Result<Source, Error>> {
    inputs(paths).into_iter().filter_map(|input| {
        let source = input
            .problem
            .map_or_else(|| Source::open(&input.path), |problem| Err(problem.into()));
        (input.named || !source.as_ref().is_ok_and(is_other_json)).then_some(source)
    })
}

/// Each file once, sorted by path. Hidden files and folders are passed over.
pub(super) fn inputs(paths: &[impl AsRef<Path>]) -> Vec<Input> {
    let mut roots: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    // Files come first, so that one that is named and also found counts as named.
    roots.sort_by_cached_key(|&root| (root.is_dir(), root));
    let mut inputs = Vec::new();
    // Links can lead to a file twice, or in a circle.
    let mut seen = HashSet::new();
    for root in roots {
        let mut pending = vec![root.to_owned()];
        while let Some(path) = pending.pop() {
            let (named, is_folder) = (path == root, path.is_dir());
            let wanted = named
                || is_folder
                || EXTENSIONS
                    .iter()
                    .any(|extension| has_extension(&path, extension));
            if !wanted || !seen.insert(fs::canonicalize(&path).unwrap_or_else(|_| path.clone())) {
                continue;
            }
            let problem = match is_folder.then(|| children(&path)) {
                Some(Ok(children)) => {
                    pending.extend(children.into_iter().rev());
                    continue;
                }
                Some(Err(cause)) => Some(
                    Diagnostic::error(Code::Io, format!("cannot list the folder: {cause}"))
                        .in_file(&path),
                ),
                None => None,
            };
            let logical = root
                .parent()
                .and_then(|above| path.strip_prefix(above).ok())
                .unwrap_or(&path)
                .to_owned();
            inputs.push(Input {
                path,
                logical,
                named,
                problem,
            });
        }
    }
    inputs.sort_by(|a, b| a.path.cmp(&b.path));
    inputs
}

fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            children.push(entry.path());
        }
    }
    children.sort();
    Ok(children)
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

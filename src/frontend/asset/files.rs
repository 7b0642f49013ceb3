//! Loading an asset together with the files that it imports.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use super::keys::{members, repeated};
use super::order::Order;
use super::problems::Problems;
use super::{VERSION, standard};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::frontend::cycle::describe_cycle;
use crate::frontend::json::{Document, Json};
use crate::limits;
use crate::source::{Location, Source};

pub(super) struct File {
    pub document: Arc<Document>,
    /// Whether it is the standard library, of which only what is called is read.
    pub is_built_in: bool,
    /// The index of the file under each prefix; `None` if it could not be loaded.
    pub imports: HashMap<String, Option<usize>>,
    depth: usize,
}

/// The asset, then every file that it imports, each once. Empty if the asset is unreadable.
pub(super) fn load(import: &mut Import<'_>, problems: &mut Problems) -> Vec<File> {
    let mut files = Vec::from_iter(problems.check(parse(import.source, 0)));
    let mut by_path = HashMap::new();
    let mut uses: Vec<(usize, usize, Location)> = Vec::new();
    let mut user = 0;
    while let Some(file) = files.get(user) {
        let (path, mut imports, mut loaded) =
            (file.document.source().path(), HashMap::new(), vec![]);
        for member in members(file.document.root().get("imports"), problems) {
            let used = problems.check(member.string()).and_then(|relative| {
                by_path.entry(import.identify(path)).or_insert(Some(user));
                let path = match relative {
                    standard::NAME => relative.into(),
                    _ => path.with_file_name(relative.replace('\\', "/")),
                };
                *by_path.entry(import.identify(&path)).or_insert_with(|| {
                    let index = files.len() + loaded.len();
                    let read = read(import, member, &path, index, file.depth + 1);
                    loaded.push(problems.check(read)?);
                    Some(index)
                })
            });
            uses.extend(used.map(|used| (user, used, member.location())));
            if imports.insert(member.key().to_owned(), used).is_some() {
                problems.add(repeated(member));
            }
        }
        files[user].imports = imports;
        files.append(&mut loaded);
        user += 1;
    }
    if !uses.is_empty() {
        report_cycles(&files, &uses, problems);
    }
    files
}

fn read(
    import: &mut Import<'_>,
    member: Json<'_>,
    path: &Path,
    index: usize,
    depth: usize,
) -> Result<File, Diagnostic> {
    let (most, deepest) = (limits::IMPORTS, limits::INCLUDE_DEPTH);
    if index > most || depth > deepest {
        let message = format!("imports are limited to {most} files, in chains of {deepest}");
        return Err(member.error(Code::Limit, message));
    }
    if member.as_str() == Some(standard::NAME) {
        return Ok(File {
            document: standard::document(),
            is_built_in: true,
            imports: HashMap::new(),
            depth,
        });
    }
    let source = import.read(path).map_err(|cause| {
        let message = format!("cannot read `{}`: {cause}", path.display());
        let error = member.error(Code::Io, message);
        match path.extension() {
            Some(_) => error,
            None => error.with_help(format!("the standard library is `{}`", standard::NAME)),
        }
    })?;
    parse(&source, depth)
}

fn parse(source: &Source, depth: usize) -> Result<File, Diagnostic> {
    let document = Document::parse(source, &["editor"])?;
    let version = document.root().require("version").map_err(|error| {
        error.with_help(format!(
            "a graph asset is an object with `\"version\": {VERSION}`"
        ))
    })?;
    match version.whole::<i64>()? {
        VERSION => Ok(File {
            document: Arc::new(document),
            is_built_in: false,
            imports: HashMap::new(),
            depth,
        }),
        other => {
            let message = format!("the asset has version {other}; this release reads {VERSION}");
            Err(version.error(Code::Version, message))
        }
    }
}

fn report_cycles(files: &[File], uses: &[(usize, usize, Location)], problems: &mut Problems) {
    let pairs = uses.iter().map(|&(user, used, _)| (user, used));
    for cycle in Order::new(files.len(), pairs.clone()).cycles {
        let path = |&file: &usize| files[file].document.source().path().display();
        let paths = describe_cycle(cycle.iter().map(path));
        let error = Diagnostic::error(Code::Cycle, format!("files import each other: {paths}"));
        let first_step = (cycle[0], cycle[1 % cycle.len()]);
        if let Some(at) = pairs.clone().position(|pair| pair == first_step) {
            problems.add(error.at(uses[at].2.clone()));
        }
    }
}

//! The caller's files as a [`Resolver`]. Only those that are read are copied.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use matdag::{FolderEntry, Resolver};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Folder;

    #[wasm_bindgen(method)]
    fn paths(this: &Folder) -> Vec<String>;

    #[wasm_bindgen(method)]
    fn read(this: &Folder, path: &str) -> Vec<u8>;
}

pub struct Files {
    folder: Folder,
    /// The caller's spelling of each file, by its identity.
    spellings: OnceLock<BTreeMap<PathBuf, String>>,
}

impl Files {
    pub fn new(folder: Folder) -> Files {
        Files {
            folder,
            spellings: OnceLock::new(),
        }
    }

    fn spellings(&self) -> &BTreeMap<PathBuf, String> {
        let entry = |path: String| (self.identify(path.as_ref()), path);
        (self.spellings).get_or_init(|| self.folder.paths().into_iter().map(entry).collect())
    }
}

fn absent() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "it is not among the given files")
}

impl Resolver for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let spelling = self.spellings().get(&self.identify(path));
        Ok(self.folder.read(spelling.ok_or_else(absent)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let identity = self.identify(folder);
        let children = self.spellings().keys().filter_map(|path| {
            let mut names = path.strip_prefix(&identity).ok()?.iter();
            Some((names.next()?, names.next().is_some()))
        });
        let entry = |(name, is_folder)| match is_folder {
            true => FolderEntry::Folder(folder.join(name)),
            false => FolderEntry::File(folder.join(name)),
        };
        let entries = Vec::from_iter(BTreeSet::from_iter(children).into_iter().map(entry));
        (!entries.is_empty()).then_some(entries).ok_or_else(absent)
    }
}

//! The files of a stage. A `.usdz` package counts as a folder.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::{HashMap, HashSet};
use zip::ZipArchive;

use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic};
use crate::files::{folder_of, relative_to, tidied};
use crate::frontend::Import;
use crate::limits;
use crate::resolver::{FolderEntry, Resolver, check_length};
use crate::source::{Source, has_extension};

type Archive = ZipArchive<Cursor<Vec<u8>>>;

pub(super) struct Files {
    root: Source,
    outside: Arc<dyn Resolver>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    archives: HashMap<PathBuf, Archive>,
    entries: HashMap<PathBuf, Arc<[u8]>>,
    unpacked_bytes: u64,
    /// The files that were read from outside, each once.
    read: Vec<PathBuf>,
    is_read: HashSet<PathBuf>,
}

/// The innermost package that holds `path`, and the name that it has there.
fn packaged(path: &Path) -> Option<(PathBuf, String)> {
    let is_package = |path: &&Path| has_extension(path, "usdz");
    path.ancestors().skip(1).find(is_package)?;
    let path = tidied(path);
    let package = path.ancestors().skip(1).find(is_package)?;
    let name = path.strip_prefix(package).ok()?.to_string_lossy();
    Some((package.to_owned(), name.replace('\\', "/")))
}

impl Files {
    pub fn new(import: &Import<'_>) -> Files {
        Files {
            root: import.source.clone(),
            outside: import.options.resolver.clone(),
            state: Mutex::default(),
        }
    }

    /// The folder that the names of images are relative to.
    pub fn folder(&self) -> &Path {
        folder_of(self.root.path())
    }

    /// The path without `..`, which a resolver may not know, unless a link gives that a meaning.
    fn plain(&self, path: &Path) -> PathBuf {
        let tidy = tidied(path);
        match tidy == path || self.identify(&tidy) == self.identify(path) {
            true => tidy,
            false => path.to_owned(),
        }
    }

    /// The name of the file at `path` as seen from `folder`.
    pub fn name(&self, path: &Path, folder: &Path) -> String {
        let (path, folder) = (self.plain(path), self.plain(folder));
        match path.strip_prefix(&folder) {
            Ok(inside) => inside.to_string_lossy().replace('\\', "/"),
            Err(_) => relative_to(&path, &folder),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_archive<T>(
        &self,
        package: &Path,
        work: impl FnOnce(&mut Archive, &mut u64) -> io::Result<T>,
    ) -> io::Result<T> {
        if package.components().count() > limits::NESTING {
            return Err(io::Error::other("packages nest too deeply"));
        }
        let key = tidied(package);
        if !self.state().archives.contains_key(&key) {
            let archive = ZipArchive::new(Cursor::new(self.read(package)?)).map_err(invalid)?;
            self.state().archives.insert(key.clone(), archive);
        }
        let state = &mut *self.state();
        let archive = state.archives.get_mut(&key);
        work(
            archive.ok_or(io::ErrorKind::NotFound)?,
            &mut state.unpacked_bytes,
        )
    }

    /// The layer that a package stands for.
    pub fn first_layer(&self, package: &Path) -> io::Result<PathBuf> {
        self.with_archive(package, |archive, _| {
            let is_layer = |name: &&str| {
                (["usdc", "usda", "usd"].iter()).any(|own| has_extension(Path::new(name), own))
            };
            let name = archive.file_names().find(is_layer);
            let name = name.ok_or_else(|| invalid("the package holds no layer"))?;
            Ok(package.join(name.trim_start_matches('/')))
        })
    }

    /// A file of a package. All who ask for it share its bytes.
    fn entry(&self, package: &Path, name: &str) -> io::Result<Arc<[u8]>> {
        let path = package.join(name);
        if let Some(known) = self.state().entries.get(&path) {
            return Ok(known.clone());
        }
        let bytes: Arc<[u8]> = self.with_archive(package, |archive, unpacked| {
            let absent = io::Error::new(io::ErrorKind::NotFound, "the package has no such file");
            let index = archive.index_for_name(name).ok_or(absent)?;
            let entry = archive.by_index(index).map_err(invalid)?;
            let size = entry.size();
            check_length(&path, size).map_err(|cause| invalid(format!("unpacked, {cause}")))?;
            *unpacked += size;
            if *unpacked > limits::BINARY_FILE_BYTES {
                let limit = limits::BINARY_FILE_BYTES >> 20;
                return Err(invalid(format!(
                    "the packages unpack past the limit of {limit} MiB"
                )));
            }
            let mut bytes = Vec::new();
            entry
                .take(size + 1)
                .read_to_end(&mut bytes)
                .map_err(invalid)?;
            match bytes.len() as u64 == size {
                true => Ok(bytes.into()),
                false => Err(invalid("it does not unpack to the size that it claims")),
            }
        })?;
        self.state().entries.insert(path, bytes.clone());
        Ok(bytes)
    }

    /// Keeps in the material the images that lie in a package.
    pub fn embed_images(&self, dag: &mut Dag, import: &mut Import<'_>) {
        for texture in dag.textures_mut() {
            let Some(file) = &texture.file else { continue };
            let Some((package, name)) = packaged(&self.folder().join(file)) else {
                continue;
            };
            // One image is embedded, so of a set of tiles that is the first.
            let first = name.replace("<UDIM>", "1001").replace("<UVTILE>", "u1_v1");
            let problem = match self.entry(&package, &first) {
                Ok(bytes) => {
                    texture.embedded = Some(bytes);
                    (first != name).then(|| "only the first tile is read from a package".into())
                }
                Err(cause) => Some(cause.to_string()),
            };
            if let Some(problem) = problem {
                let message = format!("the image `{name}` of `{}`: {problem}", package.display());
                import.report(Diagnostic::warning(Code::Image, message));
            }
            texture.file = Some(first);
        }
    }

    pub fn note_dependencies(&self, import: &mut Import<'_>) {
        let read = &self.state().read;
        if import.dependencies.len() < read.len() {
            import.dependencies.clone_from(read);
        }
    }
}

/// Tells a damaged package from a missing file.
fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

impl Resolver for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some((package, name)) = packaged(path) {
            return Ok(self.entry(&package, &name)?.to_vec());
        } else if tidied(path) == tidied(self.root.path()) {
            return Ok(self.root.bytes().to_vec());
        }
        let path = self.plain(path);
        let bytes = self.outside.read(&path)?;
        let state = &mut *self.state();
        if state.is_read.insert(path.clone()) {
            state.read.push(path);
        }
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        self.outside.list(folder)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        match packaged(path) {
            Some(_) => tidied(path),
            None => self.outside.identify(path),
        }
    }
}

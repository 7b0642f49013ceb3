//! Keeping the outputs of a run from overwriting its inputs, or each other.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::{check_writable, real, write_atomically};
use crate::material::{Parameter, image_files, present_files};
use crate::resolver::{FileSystem, Resolver};

/// The files that a run has read or written, which it must not overwrite by any name or link.
///
/// As a [`Resolver`] it reads local files, and protects each.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let source = folder.path().join("brick.json");
/// # std::fs::write(&source, "{}").unwrap();
/// let guard = matdag::FileGuard::default();
/// guard.protect(&source);
/// assert!(guard.write(&[(&source, b"a shader")]).is_err());
/// ```
#[derive(Debug, Default)]
pub struct FileGuard(Mutex<Files>);

#[derive(Debug, Default)]
struct Files {
    /// Inputs whose links have not been followed, since many runs write no file.
    pending: Vec<PathBuf>,
    /// By real path.
    known: HashMap<PathBuf, Use>,
}

#[derive(Debug)]
enum Use {
    Input(PathBuf),
    Output(PathBuf),
}

impl FileGuard {
    /// Protects an input.
    pub fn protect(&self, path: impl Into<PathBuf>) {
        self.files().pending.push(path.into());
    }

    /// Protects the images of a material, whose names are relative to `folder`.
    pub fn protect_images(&self, parameters: &[Parameter], folder: &Path) {
        let paths = image_files(parameters).map(|(_, file)| folder.join(file));
        self.files().pending.extend(paths);
    }

    /// Fails if one of `outputs` is protected or read-only, or if two are one file.
    pub fn check<'p>(&self, outputs: impl IntoIterator<Item = &'p Path>) -> Result<(), Error> {
        let known = &self.settled().known;
        let mut claimed = HashMap::new();
        // A device, such as the one that discards, can take any number of outputs.
        let is_file = |path: &&Path| path.is_file() || !path.exists();
        for path in outputs.into_iter().filter(is_file) {
            let real = real(path);
            let (role, other) = match known.get(&real).or(claimed.get(&real)) {
                Some(Use::Input(other)) => ("an input", other),
                Some(Use::Output(other)) => ("another output", other),
                None => {
                    check_writable(path)?;
                    claimed.insert(real, Use::Output(path.into()));
                    continue;
                }
            };
            let message = format!(
                "this output would overwrite `{}`, which is {role} of the same run",
                other.display()
            );
            let error = Diagnostic::error(Code::Io, message).with_help("write it elsewhere");
            return Err(error.in_file(path).into());
        }
        Ok(())
    }

    /// Writes each file in one step, and protects it from then on. Nothing is written unless all
    /// pass [`FileGuard::check`].
    pub fn write(&self, files: &[(&Path, &[u8])]) -> Result<(), Error> {
        self.check(files.iter().map(|&(path, _)| path))?;
        for &(path, bytes) in files {
            write_atomically(path, bytes)?;
            self.protect_output(path);
        }
        Ok(())
    }

    pub(crate) fn protect_output(&self, path: &Path) {
        let output = Use::Output(path.into());
        self.files().known.insert(real(path), output);
    }

    #[cfg(feature = "images")]
    pub(crate) fn protects(&self, path: &Path) -> bool {
        self.settled().known.contains_key(&real(path))
    }

    fn settled(&self) -> MutexGuard<'_, Files> {
        let mut files = self.files();
        for input in std::mem::take(&mut files.pending)
            .into_iter()
            .flat_map(present_files)
        {
            if let Ok(real) = fs::canonicalize(&input) {
                files.known.entry(real).or_insert(Use::Input(input));
            }
        }
        files
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Resolver for FileGuard {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.protect(path);
        FileSystem.read(path)
    }
}

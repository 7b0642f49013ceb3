//! How a cook went. Timings are here, and in none of the cooked files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::writer::Written;
use super::{Manifest, ManifestEntry, depfile};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::guard::FileGuard;

/// How the cook of one file went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileReport {
    /// The file.
    pub source: PathBuf,
    /// The number of its materials that were cooked.
    pub materials: usize,
    /// Whether they came from the cache.
    pub cached: bool,
    /// The time spent on it.
    pub time: Duration,
    /// Its errors, warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
    /// The other files that it needs.
    pub dependencies: Vec<PathBuf>,
    /// The folders that its import listed, and the files that it looked for in vain.
    pub(super) places: Vec<PathBuf>,
    /// The image files of its materials.
    pub(super) images: Vec<PathBuf>,
    /// Whether it is JSON of another kind that lay in a searched folder, such as an earlier report.
    pub(super) is_stray: bool,
}

impl FileReport {
    #[cfg(feature = "naga")]
    pub(super) fn of_host(source: &Path, time: Duration) -> FileReport {
        FileReport {
            source: source.to_owned(),
            materials: 0,
            cached: true,
            time,
            diagnostics: Vec::new(),
            dependencies: Vec::new(),
            places: Vec::new(),
            images: Vec::new(),
            is_stray: false,
        }
    }

    /// Whether there was an error.
    pub fn failed(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity() == Severity::Error)
    }
}

/// How a cook went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CookReport {
    /// What was written.
    pub manifest: Manifest,
    /// Each source, in the order of the paths, and then each host.
    pub files: Vec<FileReport>,
    /// The time from start to end.
    pub time: Duration,
    pub(super) folders: Vec<PathBuf>,
    pub(super) shared_images: Vec<String>,
}

impl CookReport {
    /// Lists what was written into `out`, where the manifest is still that of an earlier cook.
    pub(super) fn gather(
        results: impl Iterator<Item = (FileReport, Written)>,
        out: &Path,
        folders: Vec<PathBuf>,
    ) -> CookReport {
        let earlier = Manifest::open(out);
        let earlier = earlier.iter().flat_map(Manifest::materials);
        let earlier: HashMap<_, _> = earlier
            .map(|old| ((&*old.source, &*old.name), old))
            .collect();
        let (mut files, mut listed, mut shared_images) = (Vec::new(), Vec::new(), Vec::new());
        for (mut file, written) in results {
            for (entry, outcome) in written.materials {
                let old = earlier.get(&(&*entry.source, &*entry.name)).copied();
                let problems = match outcome {
                    Ok(()) => {
                        let warning = old.and_then(|old| renaming(old, &entry));
                        listed.push(entry);
                        Vec::from_iter(warning)
                    }
                    Err(error) => {
                        // The file of an earlier cook is still whole, so it stays on the list.
                        listed.extend(old.cloned());
                        error.into_diagnostics()
                    }
                };
                let problems = problems.into_iter().map(|own| own.in_file(&file.source));
                file.diagnostics.extend(problems);
            }
            shared_images.extend(written.shared_images);
            files.push(file);
        }
        CookReport {
            manifest: Manifest::new(out, listed),
            files,
            folders,
            shared_images,
            time: Duration::ZERO,
        }
    }

    /// Whether something was cooked, and no file had an error.
    pub fn succeeded(&self) -> bool {
        !self.manifest.materials().is_empty() && !self.files.iter().any(FileReport::failed)
    }

    /// A rule for make and ninja by which the manifest depends on every file that was read, and on
    /// every folder in which a new file would matter.
    pub fn depfile(&self) -> String {
        let files = self.files.iter();
        let read = files.flat_map(|file| {
            let others = file.dependencies.iter().chain(&file.places);
            others.chain([&file.source])
        });
        depfile::rule(&self.manifest.path(), read.chain(&self.folders))
    }

    /// Protects all that the cook has read and written, for the files that follow it.
    pub fn protect(&self, guard: &FileGuard) {
        for file in self.files.iter().filter(|file| !file.is_stray) {
            let read = file.dependencies.iter().chain(&file.images);
            read.chain([&file.source])
                .for_each(|path| guard.protect(path));
        }
        let manifest = self.manifest.path();
        let cooked = self.manifest.materials().iter().map(|entry| &entry.file);
        let shaders = self
            .manifest
            .shaders()
            .iter()
            .flat_map(|own| &own.translations);
        for file in cooked
            .chain(&self.shared_images)
            .chain(shaders.map(|own| &own.file))
        {
            guard.protect_output(&manifest.with_file_name(file));
        }
        guard.protect_output(&manifest);
    }

    /// Dates the manifest for a build system: after a failure older than any source, else newer than
    /// all written so far. A cook ends with this. Call it again after writing the depfile, which
    /// may change a folder that it lists.
    pub fn stamp(&self) -> io::Result<()> {
        let mut manifest = File::options().write(true).open(self.manifest.path())?;
        if self.succeeded() {
            // Its first byte once more, so that the time is of the file system's own clock.
            manifest.write_all(b"{")
        } else {
            // Build systems give the very first seconds a meaning of their own.
            manifest.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(86_400))
        }
    }
}

/// A warning for whoever loads a material by the name of a file that is no longer written.
fn renaming(old: &ManifestEntry, new: &ManifestEntry) -> Option<Diagnostic> {
    (old.file != new.file).then(|| {
        let (name, old, new) = (&new.name, &old.file, &new.file);
        let message = format!("`{name}` is now cooked to `{new}`, and `{old}` is out of date");
        Diagnostic::warning(Code::Ambiguous, message).with_help("find files through the manifest")
    })
}

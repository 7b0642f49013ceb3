//! The shader cache on disk.
//!
//! A source's result is filed under a hash of the compiler, the options, the source, and all that
//! its import asked the resolver for. Which files those were is known only after an import, so
//! their list is an entry too, filed under the source and its path. Files that were asked for and
//! absent are on the list, since one that appears may hide another on the search path.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::envelope::Envelope;
use super::manifest::Summary;
use super::sections::{decode, encode};
use super::source::cook_afresh;
use super::{CookOptions, Cooked, CookedSource};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::files::write_atomically;
use crate::material::wire::WireBytes;
use crate::source::{FileSystem, Resolver, Source};

const ENTRY: Envelope = Envelope {
    magic: *b"MDGC",
    version: 2,
};

/// Builds from a repository share a version number, so the size of the program counts too.
static COMPILER: LazyLock<(&str, Option<u64>)> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(std::fs::metadata);
    (
        env!("CARGO_PKG_VERSION"),
        program.ok().map(|program| program.len()),
    )
});

/// The files that an import asked for, with the hash of each that could be read.
type Reads = BTreeMap<PathBuf, Option<u128>>;

pub(super) fn fetch_or_cook(folder: &Path, source: &Source, options: &CookOptions) -> CookedSource {
    let cache = Cache::new(folder, source, options);
    if let Some(result) = cache.fetch(&*options.import.resolver) {
        return result;
    }
    let recorder = Arc::new(Recorder {
        inner: options.import.resolver.clone(),
        reads: Mutex::default(),
    });
    let mut reading = options.import.clone();
    reading.resolver = recorder.clone();
    let mut result = cook_afresh(source, &reading, options);
    let reads = recorder
        .reads
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let failed = result
        .diagnostics
        .iter()
        .any(|diagnostic| diagnostic.severity() == Severity::Error);
    if !failed && let Err(error) = cache.store(&result, &reads) {
        let warning = Diagnostic::warning(Code::Io, "the result cannot be cached")
            .with_help(error.to_string());
        result.diagnostics.push(warning.in_file(source.path()));
    }
    result
}

struct Recorder {
    inner: Arc<dyn Resolver>,
    reads: Mutex<Reads>,
}

impl Resolver for Recorder {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.inner.read(path);
        let hash = bytes.as_deref().ok().map(XxHash3_128::oneshot);
        self.reads
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.to_owned(), hash);
        bytes
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<crate::FolderEntry>> {
        self.inner.list(folder)
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    materials: Vec<(Summary, WireBytes)>,
    warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
struct Warning {
    severity: Severity,
    code: Code,
    message: String,
    /// `None` for the source itself, which may have moved.
    file: Option<PathBuf>,
    span: Option<Range<usize>>,
    node: Option<String>,
    input: Option<String>,
    suggestion: Option<String>,
    help: Option<String>,
}

struct Cache<'a> {
    folder: &'a Path,
    source: &'a Source,
    /// The hash of the compiler, the options and the source.
    base: u128,
}

impl<'a> Cache<'a> {
    fn new(folder: &'a Path, source: &'a Source, options: &CookOptions) -> Cache<'a> {
        let CookOptions {
            import,
            compile,
            defaults,
            instantiate,
            cache: _,
        } = options;
        // `Debug` covers every option, also those that are added later. A material with no name
        // takes its file's.
        let contents = XxHash3_128::oneshot(source.bytes());
        let settings = (import, compile, defaults, instantiate);
        let base = hash((*COMPILER, settings, source.path().file_name(), contents));
        Cache {
            folder,
            source,
            base,
        }
    }

    fn path(&self, key: impl std::fmt::Debug) -> PathBuf {
        let name = format!("{:032x}", hash((self.base, key)));
        self.folder.join(&name[..2]).join(&name[2..])
    }

    /// A damaged entry is as good as none, and is replaced.
    fn read<T: DeserializeOwned>(&self, key: impl std::fmt::Debug) -> Option<T> {
        decode(ENTRY.open(&FileSystem.read(&self.path(key)).ok()?).ok()?).ok()
    }

    fn fetch(&self, resolver: &dyn Resolver) -> Option<CookedSource> {
        let asked_for: Vec<PathBuf> = self.read(self.source.path()).unwrap_or_default();
        let contents = |path: &Path| {
            resolver
                .read(path)
                .ok()
                .as_deref()
                .map(XxHash3_128::oneshot)
        };
        let reads: Reads = asked_for
            .into_iter()
            .map(|path| (path.clone(), contents(&path)))
            .collect();
        let entry: Entry = self.read(&reads)?;
        let cooked = |(summary, bytes): (Summary, WireBytes)| Cooked {
            summary,
            bytes: bytes.0.to_vec(),
        };
        Some(CookedSource {
            materials: entry.materials.into_iter().map(cooked).collect(),
            diagnostics: entry
                .warnings
                .into_iter()
                .map(|warning| warning.replay(self.source, resolver))
                .collect(),
            dependencies: reads
                .into_iter()
                .filter_map(|(path, hash)| hash.map(|_| path))
                .collect(),
            cached: true,
        })
    }

    fn store(&self, result: &CookedSource, reads: &Reads) -> Result<(), crate::Error> {
        if reads.keys().any(|path| path.to_str().is_none()) {
            return Err(
                Diagnostic::error(Code::Io, "the path of a dependency is not Unicode").into(),
            );
        }
        let stored = |cooked: &Cooked| (cooked.summary.clone(), WireBytes(cooked.bytes().into()));
        let entry = Entry {
            materials: result.materials.iter().map(stored).collect(),
            warnings: result
                .diagnostics
                .iter()
                .map(|warning| Warning::new(warning, self.source))
                .collect(),
        };
        write_atomically(self.path(reads), sealed(&entry))?;
        if !reads.is_empty() {
            write_atomically(
                self.path(self.source.path()),
                sealed(&Vec::from_iter(reads.keys())),
            )?;
        }
        Ok(())
    }
}

fn sealed(contents: &impl Serialize) -> Vec<u8> {
    let mut payload = Vec::new();
    encode(contents, &mut payload);
    ENTRY.seal(&[&payload])
}

fn hash(key: impl std::fmt::Debug) -> u128 {
    XxHash3_128::oneshot(format!("{key:?}").as_bytes())
}

impl Warning {
    fn new(warning: &Diagnostic, source: &Source) -> Warning {
        Warning {
            severity: warning.severity(),
            code: warning.code(),
            message: warning.message().to_owned(),
            file: warning
                .file()
                .filter(|&file| file != source.path())
                .map(Path::to_owned),
            span: warning.location().map(|location| location.span()),
            node: warning.node().map(str::to_owned),
            input: warning.input().map(str::to_owned),
            suggestion: warning.suggestion().map(str::to_owned),
            help: warning.help().map(str::to_owned),
        }
    }

    fn replay(self, source: &Source, resolver: &dyn Resolver) -> Diagnostic {
        let file = match &self.file {
            Some(path) => Source::from_bytes(path, resolver.read(path).unwrap_or_default()),
            None => source.clone(),
        };
        let warning = Diagnostic::new(self.severity, self.code, self.message).in_file(file.path());
        let warning = self
            .span
            .map(|span| file.locate(span))
            .into_iter()
            .fold(warning, Diagnostic::at);
        let warning = self.node.into_iter().fold(warning, Diagnostic::on_node);
        let warning = self.input.into_iter().fold(warning, Diagnostic::on_input);
        let warning = self.suggestion.iter().fold(warning, |warning, name| {
            warning.suggesting(name, [name.as_str()])
        });
        self.help.into_iter().fold(warning, Diagnostic::with_help)
    }
}

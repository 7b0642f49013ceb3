//! The shader cache on disk.
//!
//! A source's result is filed under a hash of the compiler, the options, the source, and all that
//! its import asked the resolver, with the answers. The questions are known only after an import, so
//! their list is an entry too, filed under the source and its path. Files that were asked for and
//! absent are on the list, since one that appears may hide another on the search path.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::embedded::{Embedded, ImageHash};
use super::envelope::Envelope;
use super::file::Packed;
use super::inquiries::{Question, Recorder};
use super::manifest::Summary;
use super::sections::{decode, encode};
use super::source::Outcome;
use super::writer::write_product;
use super::{CookOptions, Cooked};
use crate::diagnostic::{Code, Diagnostic, Error, Severity};
use crate::material::wire::WireBytes;
use crate::source::{FileSystem, Location, Resolver, Source};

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

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Each with its sections and its embedded images.
    materials: Vec<(Summary, WireBytes, Vec<ImageHash>)>,
    images: BTreeMap<ImageHash, WireBytes>,
    warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
struct Warning {
    severity: Severity,
    code: Code,
    message: String,
    /// `None` for the source itself, which may have moved.
    file: Option<PathBuf>,
    /// The span, line and column.
    place: Option<(Range<usize>, usize, usize)>,
    node: Option<String>,
    input: Option<String>,
    suggestion: Option<String>,
    help: Option<String>,
}

pub(super) struct Cache<'a> {
    resolver: &'a Arc<dyn Resolver>,
    folder: &'a Path,
    source: &'a Source,
    /// The hash of the compiler, the options and the source.
    base: u128,
}

impl<'a> Cache<'a> {
    /// `None` if this cook is not cached.
    pub fn new(source: &'a Source, options: &'a CookOptions) -> Option<Cache<'a>> {
        let CookOptions {
            import,
            compile,
            defaults,
            instantiate,
            cache,
            link_instances: _,
            #[cfg(feature = "naga")]
                hosts: _,
            #[cfg(feature = "naga")]
                targets: _,
        } = options;
        // The host's own rules and cost models are code, which no key can cover.
        let folder = cache.as_deref().filter(|_| !import.build.has_code())?;
        // `Debug` covers every option, also those that are added later. A material with no name
        // takes its file's.
        let contents = XxHash3_128::oneshot(source.bytes());
        let settings = (import, compile, defaults, instantiate);
        let base = hash((*COMPILER, settings, source.path().file_name(), contents));
        Some(Cache {
            resolver: &import.resolver,
            folder,
            source,
            base,
        })
    }

    fn read<T: DeserializeOwned>(&self, key: impl std::fmt::Debug) -> Option<T> {
        read(&path(self.folder, (self.base, key)))
    }

    fn write(&self, key: impl std::fmt::Debug, contents: &impl Serialize) -> Result<(), Error> {
        write(&path(self.folder, (self.base, key)), contents)
    }

    pub fn fetch(&self) -> Option<(Vec<Cooked>, Outcome)> {
        let questions: Vec<Question> = self.read(self.source.path()).unwrap_or_default();
        let recorder = Recorder::new(self.resolver, self.source.path());
        questions.iter().for_each(|question| recorder.ask(question));
        let inquiries = recorder.take();
        let entry: Entry = self.read(&inquiries)?;
        let image = |hash| {
            let bytes = entry.images.get(&hash)?.0.clone();
            Some(Embedded { hash, bytes })
        };
        let cooked = |(summary, sections, images): (Summary, WireBytes, Vec<ImageHash>)| {
            let images = images.into_iter().map(image).collect::<Option<_>>()?;
            let sections = sections.0.to_vec();
            Some(Cooked::new(summary, Packed { sections, images }))
        };
        let materials: Option<_> = entry.materials.into_iter().map(cooked).collect();
        let mut files = BTreeMap::new();
        let replay = |mut warning: Warning| {
            let file = warning.file.take().map(|path| {
                let read = |path: &PathBuf| {
                    Source::from_bytes(path, self.resolver.read(path).unwrap_or_default())
                };
                files.entry(path).or_insert_with_key(read).clone()
            });
            warning.replay(file.as_ref().unwrap_or(self.source))
        };
        let outcome = Outcome {
            diagnostics: entry.warnings.into_iter().map(replay).collect(),
            inquiries,
            cached: true,
        };
        Some((materials?, outcome))
    }

    pub fn store(&self, materials: Vec<Cooked>, outcome: &Outcome) -> Result<(), Error> {
        let questions = Vec::from_iter(outcome.inquiries.questions());
        if questions.iter().any(|own| own.path().to_str().is_none()) {
            return Err(
                Diagnostic::error(Code::Io, "the path of a dependency is not Unicode").into(),
            );
        }
        let mut images = BTreeMap::new();
        let stored = |Cooked {
                          summary, packed, ..
                      }| {
            let hashes = packed.images.iter().map(|image| image.hash).collect();
            let own = packed.images.into_iter();
            images.extend(own.map(|image| (image.hash, WireBytes(image.bytes))));
            (summary, WireBytes(packed.sections.into()), hashes)
        };
        let warnings = outcome.diagnostics.iter();
        let entry = Entry {
            materials: materials.into_iter().map(stored).collect(),
            images,
            warnings: warnings.map(|own| Warning::new(own, self.source)).collect(),
        };
        self.write(&outcome.inquiries, &entry)?;
        if !questions.is_empty() {
            self.write(self.source.path(), &questions)?;
        }
        Ok(())
    }
}

fn path(folder: &Path, key: impl std::fmt::Debug) -> PathBuf {
    let name = format!("{:032x}.cached", hash(key));
    folder.join(&name[..2]).join(&name[2..])
}

/// A damaged entry is as good as none, and is replaced.
fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    decode(ENTRY.open(&FileSystem.read(path).ok()?).ok()?).ok()
}

fn write(path: &Path, contents: &impl Serialize) -> Result<(), Error> {
    let mut payload = Vec::new();
    encode(contents, &mut payload);
    write_product(path, &ENTRY.seal(&[&payload]))
}

/// What `make` gives for `key`, which covers all that it reads, and whether `folder` had it.
#[cfg(feature = "naga")]
pub(super) fn remembered<T: Serialize + DeserializeOwned>(
    folder: Option<&Path>,
    key: impl std::fmt::Debug,
    make: impl FnOnce() -> Result<T, Error>,
) -> Result<(T, bool), Error> {
    let path = folder.map(|folder| path(folder, (*COMPILER, key)));
    if let Some(found) = path.as_deref().and_then(read) {
        return Ok((found, true));
    }
    let made = make()?;
    // The materials have already warned of a cache that cannot be written.
    _ = path.map(|path| write(&path, &made));
    Ok((made, false))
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
            place: warning
                .location()
                .map(|at| (at.span(), at.line(), at.column())),
            node: warning.node().map(str::to_owned),
            input: warning.input().map(str::to_owned),
            suggestion: warning.suggestion().map(str::to_owned),
            help: warning.help().map(str::to_owned),
        }
    }

    fn replay(self, file: &Source) -> Diagnostic {
        // A binary file's text is what its front end has unpacked.
        let locate = |(span, line, column)| match file.text() {
            "" => Location::without_text(file.path(), line, column),
            _ => file.locate(span),
        };
        let warning = Diagnostic::new(self.severity, self.code, self.message).in_file(file.path());
        let warning = self
            .place
            .map(locate)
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

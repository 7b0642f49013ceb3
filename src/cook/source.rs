//! Cooking one source in memory.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::CookOptions;
use super::cache::Cache;
use super::embedded::ImagePool;
use super::file::Packed;
use super::inquiries::{Inquiries, Recorder};
use super::manifest::Summary;
use crate::compile::compile;
use crate::diagnostic::{Code, Diagnostic, Error, Severity};
use crate::frontend::{Material, Materials, with_materials};
use crate::source::Source;

/// One cooked material.
#[derive(Clone, Debug)]
pub struct Cooked {
    pub(super) summary: Summary,
    pub(super) packed: Packed,
    /// Made when it is asked for, since it holds a copy of images that other materials share.
    whole: OnceLock<Vec<u8>>,
}

impl Cooked {
    pub(super) fn new(summary: Summary, packed: Packed) -> Cooked {
        Cooked {
            summary,
            packed,
            whole: OnceLock::new(),
        }
    }

    /// The material's name.
    pub fn name(&self) -> &str {
        &self.summary.name
    }

    /// The contents of its `.mdag` file, with all its embedded images.
    pub fn bytes(&self) -> &[u8] {
        self.whole.get_or_init(|| self.packed.seal(|_| true))
    }
}

/// What [`cook_source`] made of a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CookedSource {
    /// The materials that could be cooked, in the file's order.
    pub materials: Vec<Cooked>,
    /// The errors of the others, and all warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The other files that were read.
    pub dependencies: Vec<PathBuf>,
    /// Whether it came from the cache, with nothing compiled.
    pub cached: bool,
}

impl From<Error> for CookedSource {
    fn from(error: Error) -> CookedSource {
        CookedSource {
            diagnostics: error.into_diagnostics(),
            ..CookedSource::default()
        }
    }
}

/// Cooks every material of one source. It writes nothing, except to the cache if there is one.
pub fn cook_source(source: &Source, options: &CookOptions) -> CookedSource {
    let mut materials = Vec::new();
    let outcome = cook_into(&mut materials, source, options);
    CookedSource {
        materials,
        diagnostics: outcome.diagnostics,
        dependencies: outcome.inquiries.files(),
        cached: outcome.cached,
    }
}

/// Where the materials of a source go, each as soon as it is cooked.
pub(super) trait Sink {
    /// Comes first, with the names of all materials, also of those that will fail.
    fn expect(&mut self, _names: &[&str]) {}

    fn take(&mut self, cooked: Cooked);
}

impl Sink for Vec<Cooked> {
    fn take(&mut self, cooked: Cooked) {
        self.push(cooked);
    }
}

/// All that a source gives besides its materials.
#[derive(Default)]
pub(super) struct Outcome {
    pub diagnostics: Vec<Diagnostic>,
    pub inquiries: Inquiries,
    pub cached: bool,
}

pub(super) fn cook_into(sink: &mut impl Sink, source: &Source, options: &CookOptions) -> Outcome {
    let Some(cache) = Cache::new(source, options) else {
        return cook_afresh(sink, source, options);
    };
    if let Some((materials, outcome)) = cache.fetch() {
        sink.expect(&Vec::from_iter(materials.iter().map(Cooked::name)));
        materials.into_iter().for_each(|cooked| sink.take(cooked));
        return outcome;
    }
    let mut copying = Copying(sink, Vec::new());
    let mut outcome = cook_afresh(&mut copying, source, options);
    let is_error = |diagnostic: &Diagnostic| diagnostic.severity() == Severity::Error;
    if !outcome.diagnostics.iter().any(is_error)
        && let Err(error) = cache.store(copying.1, &outcome)
    {
        let warning = Diagnostic::warning(Code::Io, "the result cannot be cached")
            .with_help(error.to_string());
        outcome.diagnostics.push(warning.in_file(source.path()));
    }
    outcome
}

struct Copying<'s, S>(&'s mut S, Vec<Cooked>);

impl<S: Sink> Sink for Copying<'_, S> {
    fn expect(&mut self, names: &[&str]) {
        self.0.expect(names);
    }

    fn take(&mut self, cooked: Cooked) {
        self.1.push(cooked.clone());
        self.0.take(cooked);
    }
}

fn cook_afresh(sink: &mut impl Sink, source: &Source, options: &CookOptions) -> Outcome {
    let recorder = Arc::new(Recorder::new(&options.import.resolver, source.path()));
    let mut reading = options.import.clone();
    reading.resolver = recorder.clone();
    let found = with_materials(source, &reading, |all| cook_all(sink, all, options));
    // A fault in what materials share is found again with each.
    let mut seen = HashSet::new();
    let diagnostics = found.unwrap_or_else(Error::into_diagnostics).into_iter();
    Outcome {
        diagnostics: diagnostics
            .map(|diagnostic| diagnostic.in_file(source.path()))
            .filter(|diagnostic| seen.insert(diagnostic.to_string()))
            .collect(),
        inquiries: recorder.take(),
        cached: false,
    }
}

fn cook_all(sink: &mut impl Sink, all: &Materials<'_>, options: &CookOptions) -> Vec<Diagnostic> {
    let (mut diagnostics, pool) = (all.warnings().to_vec(), ImagePool::default());
    diagnostics.extend(all.is_empty().then(no_material));
    sink.expect(&Vec::from_iter(all.iter().map(|material| material.name())));
    for material in all.iter() {
        match cook_one(material, options, &pool, &mut diagnostics) {
            Ok(cooked) => sink.take(cooked),
            Err(error) => diagnostics.extend(error.into_diagnostics()),
        }
    }
    diagnostics
}

fn cook_one(
    material: Material<'_>,
    options: &CookOptions,
    pool: &ImagePool,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Cooked, Error> {
    let imported = material.import()?;
    let mut dag = imported.dag;
    warnings.extend(imported.warnings);
    for (name, value) in &options.defaults {
        dag.set_default_from_text(name, value)?;
    }
    if options.instantiate {
        dag = dag.instantiate()?;
    }
    let compiled = compile(&dag, &options.compile)?;
    warnings.extend_from_slice(compiled.warnings());
    let packed = Packed::new(&compiled, pool);
    Ok(Cooked::new(Summary::new(&compiled), packed))
}

pub(super) fn no_material() -> Diagnostic {
    let message = "the file has no material to cook";
    Diagnostic::new(Severity::Note, Code::NoMaterial, message)
}

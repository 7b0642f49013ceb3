//! Cooking one source in memory.

use std::path::PathBuf;

use super::manifest::Summary;
use super::{CookOptions, cache};
use crate::compile::compile;
use crate::diagnostic::{Code, Diagnostic, Error, Severity};
use crate::frontend::{ImportOptions, Imported, import, material_names};
use crate::source::Source;

/// One cooked material.
#[derive(Clone, Debug)]
pub struct Cooked {
    pub(super) summary: Summary,
    pub(super) bytes: Vec<u8>,
}

impl Cooked {
    /// The material's name.
    pub fn name(&self) -> &str {
        &self.summary.name
    }

    /// The contents of its `.mdag` file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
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

impl CookedSource {
    pub(super) fn without_materials(source: &Source) -> CookedSource {
        let note = Diagnostic::new(
            Severity::Note,
            Code::NoMaterial,
            "the file has no material to cook",
        );
        CookedSource {
            diagnostics: vec![note.in_file(source.path())],
            ..CookedSource::default()
        }
    }

    fn add(&mut self, imported: Result<Imported, Error>, options: &CookOptions) {
        if let Err(error) = imported.and_then(|imported| self.compile(imported, options)) {
            self.diagnostics.extend(error.into_diagnostics());
        }
    }

    fn compile(&mut self, imported: Imported, options: &CookOptions) -> Result<(), Error> {
        let mut dag = imported.dag;
        self.diagnostics.extend(imported.warnings);
        self.dependencies.extend(imported.dependencies);
        for (name, value) in &options.defaults {
            dag.set_default_from_text(name, value)?;
        }
        if options.instantiate {
            dag = dag.instantiate()?;
        }
        let material = compile(&dag, &options.compile)?;
        self.diagnostics.extend_from_slice(material.warnings());
        self.materials.push(Cooked {
            summary: Summary::new(&material),
            bytes: material.to_cooked(),
        });
        Ok(())
    }
}

/// Cooks every material of one source. It writes nothing, except to the cache if there is one.
pub fn cook_source(source: &Source, options: &CookOptions) -> CookedSource {
    // The host's own rules and cost models are code, which no key can cover.
    let build = &options.import.build;
    let is_cacheable = build.cost_model.is_none() && !build.rules.has_custom();
    match options.cache.as_ref().filter(|_| is_cacheable) {
        Some(folder) => cache::fetch_or_cook(folder, source, options),
        None => cook_afresh(source, &options.import, options),
    }
}

pub(super) fn cook_afresh(
    source: &Source,
    reading: &ImportOptions,
    options: &CookOptions,
) -> CookedSource {
    let mut result = CookedSource::default();
    // Most files hold one material, and are then parsed only once.
    let first = import(source, reading);
    let diagnostics = first
        .as_ref()
        .map_or_else(Error::diagnostics, |imported| &imported.warnings);
    let has = |code| {
        diagnostics
            .iter()
            .any(|diagnostic| diagnostic.code() == code)
    };
    if has(Code::NoMaterial) && material_names(source, reading).is_ok_and(|names| names.is_empty())
    {
        return CookedSource::without_materials(source);
    } else if has(Code::SeveralMaterials)
        && let Ok(names) = material_names(source, reading)
    {
        let mut reading = reading.clone();
        for name in names {
            reading.material = Some(name);
            result.add(import(source, &reading), options);
        }
    } else {
        result.add(first, options);
    }
    result.dependencies.sort();
    result.dependencies.dedup();
    // What concerns the whole file is found again with each material.
    let mut seen = std::collections::HashSet::new();
    let diagnostics = result
        .diagnostics
        .into_iter()
        .map(|diagnostic| diagnostic.in_file(source.path()));
    result.diagnostics = diagnostics
        .filter(|diagnostic| seen.insert(diagnostic.to_string()))
        .collect();
    result
}

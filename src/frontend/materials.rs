//! All the materials of a file, which is parsed once for them.

use std::cell::Cell;
use std::fmt;

use super::{Goal, Import, ImportOptions, Imported, import};
use crate::dag::{BuildOptions, Dag};
use crate::diagnostic::{Diagnostic, Error};
use crate::source::Source;

/// Builds the material at a position, under other options if there are any.
type Build<'a> = &'a dyn Fn(usize, Option<&BuildOptions>) -> Result<Imported, Error>;

/// A parsed file, as [`with_materials`] lends it. A material is built only when it is asked for.
pub struct Materials<'a> {
    names: &'a [&'a str],
    warnings: &'a [Diagnostic],
    is_library: bool,
    build: Build<'a>,
}

impl Materials<'_> {
    /// The materials in the file's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Material<'_>> + Clone {
        let build = self.build;
        let names = self.names.iter().enumerate();
        names.map(move |(index, name)| Material { name, index, build })
    }

    /// Whether there is no material.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Whether the file defines functions or nodes for other files, and so needs no material.
    pub fn is_library(&self) -> bool {
        self.is_library
    }

    /// The warnings about the file as a whole. No material repeats them.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.warnings
    }
}

/// One of a file's [`Materials`].
#[derive(Clone, Copy)]
pub struct Material<'a> {
    name: &'a str,
    index: usize,
    build: Build<'a>,
}

impl<'a> Material<'a> {
    /// Its name, which is valid as [`ImportOptions::material`].
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// Builds it, in a time that does not depend on the number of other materials.
    pub fn import(&self) -> Result<Imported, Error> {
        (self.build)(self.index, None)
    }

    /// Builds it with `options` in place of [`ImportOptions::build`].
    pub fn import_with(&self, options: &BuildOptions) -> Result<Imported, Error> {
        (self.build)(self.index, Some(options))
    }
}

/// Parses a file once, and lends its materials to `visit`: all, or the one that
/// [`ImportOptions::material`] names. An error concerns the whole file; a faulty material stops no other.
///
/// ```
/// let source = matdag::Source::from_text("two.gltf", r#"{ "asset": { "version": "2.0" },
///     "materials": [{ "name": "wood" }, { "name": "glass", "alphaMode": "BLEND" }] }"#);
/// let dags = matdag::with_materials(&source, &Default::default(), |materials| {
///     materials.iter().map(|material| material.import()).collect::<Result<Vec<_>, _>>()
/// })??;
/// assert_eq!(dags[1].dag.properties().name, "glass");
/// # Ok::<(), matdag::Error>(())
/// ```
pub fn with_materials<R>(
    source: &Source,
    options: &ImportOptions,
    visit: impl FnOnce(&Materials<'_>) -> R,
) -> Result<R, Error> {
    let (visit, result) = (Cell::new(Some(visit)), Cell::new(None));
    let visit = |materials: &Materials<'_>| result.set(visit.take().map(|visit| visit(materials)));
    let mut run = Import::new(source, options, Goal::All(&visit));
    let dag = run.run();
    if let Some(result) = result.take() {
        return Ok(result);
    }
    // The format holds one material at most, and has built it by now.
    let name = run.chosen.take();
    let name = name.or_else(|| Some(dag.as_ref()?.properties().name.clone()));
    if name.is_none() && (run.has_error() || !run.is_library) {
        return Err(Error::new(run.diagnostics).in_file(source.path()));
    }
    let (is_library, mut warnings) = (run.is_library, Vec::new());
    if name.is_none() {
        warnings.append(&mut run.diagnostics);
    }
    let built = Cell::new(Some(run.conclude(dag)));
    visit(&Materials {
        names: name.as_deref().as_slice(),
        warnings: &warnings,
        is_library,
        build: &|_, build| match build {
            None => built.take().unwrap_or_else(|| import(source, options)),
            Some(build) => import(source, &options.building(build)),
        },
    });
    Ok(result.take().expect("the visit has just given it"))
}

impl ImportOptions {
    fn building(&self, build: &BuildOptions) -> ImportOptions {
        ImportOptions {
            build: build.clone(),
            ..self.clone()
        }
    }
}

impl Import<'_> {
    /// For a format with many materials: `build` is called with the position of each one that is
    /// wanted, while the front end keeps what it has parsed. The names are unique.
    pub fn offer<'n>(
        &mut self,
        names: impl Iterator<Item = &'n str> + Clone,
        build: impl Fn(&mut Import<'_>, usize) -> Option<Dag>,
    ) -> Option<Dag> {
        let Goal::All(visit) = self.goal else {
            let index = self.choose(names)?;
            return build(self, index);
        };
        let all = Vec::from_iter(names.clone());
        let wanted = match self.options.material {
            Some(_) if !all.is_empty() => self.choose(names).map(|index| index..index + 1)?,
            _ => 0..all.len(),
        };
        visit(&Materials {
            names: &all[wanted.clone()],
            warnings: &self.diagnostics,
            is_library: self.is_library,
            build: &|index, other| {
                let other = other.map(|build| self.options.building(build));
                let options = other.as_ref().unwrap_or(self.options);
                let mut one = Import::new(self.source, options, Goal::OneOfAll);
                one.diagnostics.clear();
                one.dependencies.clone_from(&self.dependencies);
                let dag = build(&mut one, wanted.start + index);
                one.conclude(dag)
            },
        });
        None
    }
}

impl fmt::Debug for Materials<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Materials").field(&self.names).finish()
    }
}

impl fmt::Debug for Material<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Material").field(&self.name).finish()
    }
}

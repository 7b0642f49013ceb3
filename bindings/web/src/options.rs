//! The options of `compile`, which are those of the command line.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use matdag::backend::wgsl::{Binding, Sampling};
use matdag::{
    BuildOptions, Code, CompileOptions, Diagnostic, Error, Hoisting, ImportOptions, Imported, Math,
};
use serde::Deserialize;

use crate::files::Files;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Class,
    Instance,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Options {
    material: Option<String>,
    output: Option<String>,
    mode: Mode,
    set: BTreeMap<String, String>,
    optimize: Option<bool>,
    math: Math,
    disable: Vec<String>,
    enable: Vec<String>,
    search_paths: Vec<PathBuf>,
    variants: Vec<String>,
    srgb_textures: bool,
    lighting: bool,
    hoisting: Hoisting,
    binding: Binding,
    sampling: Sampling,
    fixed_layout: Option<String>,
    prefix: String,
    view_group: Option<u32>,
    material_group: Option<u32>,
}

impl Options {
    pub fn read(json: &str) -> Result<Options, Diagnostic> {
        serde_json::from_str(json).map_err(|cause| {
            // A place in this JSON means nothing to the caller, who gave an object.
            let place = format!(" at line {} column {}", cause.line(), cause.column());
            let message = format!("the options are wrong: {cause}").replace(&place, "");
            Diagnostic::error(Code::Usage, message)
        })
    }

    pub fn for_import(&self, files: Arc<Files>) -> Result<ImportOptions, Error> {
        let mut options = ImportOptions::default();
        if self.optimize == Some(false) {
            options.build = BuildOptions::unoptimized();
        }
        options.build.math = self.math;
        (self.disable.iter()).try_for_each(|name| options.build.disable(name))?;
        (self.enable.iter()).try_for_each(|name| options.build.enable(name))?;
        options.material = self.material.clone();
        options.output = self.output.clone();
        options.search_paths = self.search_paths.clone();
        options.variants = self.variants.clone();
        options.srgb_textures = self.srgb_textures;
        options.resolver = files;
        options.lighting = self.lighting;
        Ok(options)
    }

    pub fn for_compile(&self) -> Result<CompileOptions, Error> {
        let mut options = CompileOptions::default();
        options.lighting = self.lighting;
        options.hoisting = self.hoisting;
        options.binding = self.binding;
        options.sampling = self.sampling;
        options.fixed_layout = self.fixed_layout.as_deref().map(str::parse).transpose()?;
        options.prefix = self.prefix.clone();
        options.view_group = self.view_group.unwrap_or(options.view_group);
        options.material_group = self.material_group.unwrap_or(options.material_group);
        Ok(options)
    }

    /// Applies `set` and `mode`.
    pub fn bind(&self, mut imported: Imported) -> Result<Imported, Error> {
        for (name, text) in &self.set {
            imported.dag.set_default_from_text(name, text)?;
        }
        if self.mode == Mode::Instance {
            imported.dag = imported.dag.instantiate()?;
        }
        Ok(imported)
    }
}

//! Compiling, and what comes of it.

use std::path::PathBuf;
use std::sync::Arc;

use matdag::{CompiledMaterial, Diagnostic};
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, json};
use crate::files::Folder;
use crate::input::Input;
use crate::instance::Instance;

#[wasm_bindgen]
pub fn list(path: &str, bytes: Vec<u8>, folder: Folder, options: &str) -> Result<Vec<String>> {
    let input = Input::new(path, bytes, folder, options)?;
    Ok(matdag::material_names(
        &input.source,
        &input.import_options()?,
    )?)
}

#[wasm_bindgen]
pub fn compile(path: &str, bytes: Vec<u8>, folder: Folder, options: &str) -> Result<Material> {
    let input = Input::new(path, bytes, folder, options)?;
    let imported = input.load(&input.import_options()?)?;
    let compiled = matdag::compile(&imported.dag, &input.options.for_compile()?)
        .map_err(|error| error.in_file(path))?;
    let mut warnings = imported.warnings;
    warnings.extend((compiled.warnings().iter()).map(|warning| warning.clone().in_file(path)));
    Ok(Material {
        compiled: Arc::new(compiled),
        image_folder: input.image_folder().into(),
        warnings,
        dependencies: imported.dependencies,
    })
}

#[wasm_bindgen]
pub struct Material {
    pub(crate) compiled: Arc<CompiledMaterial>,
    pub(crate) image_folder: PathBuf,
    warnings: Vec<Diagnostic>,
    dependencies: Vec<PathBuf>,
}

#[wasm_bindgen]
impl Material {
    pub fn wgsl(&self) -> JsValue {
        self.compiled.wgsl().into()
    }

    pub fn reflection(&self) -> String {
        json(self.compiled.reflection())
    }

    pub fn warnings(&self) -> String {
        json(&self.warnings)
    }

    pub fn dependencies(&self) -> String {
        json(&self.dependencies)
    }

    pub fn instance(&self) -> Instance {
        let instance = matdag::Instance::new(self.compiled.clone());
        Instance(instance.with_image_folder(&self.image_folder))
    }
}

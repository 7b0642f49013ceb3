//! Keyword arguments as the library's options. What is left out has the library's default.

use std::path::PathBuf;
use std::sync::Arc;

use matdag::bake;
use matdag::dag::CostTable;
use pyo3::prelude::*;

use crate::failure::Result;
use crate::source::{Scene, Source};
use crate::values::named;

#[pyclass(frozen, module = "matdag._native")]
pub struct BuildOptions(pub matdag::BuildOptions);

#[pymethods]
impl BuildOptions {
    #[new]
    #[pyo3(signature = (*, optimize=true, math=None, rules=vec![], cost_model=None, disable=vec![], enable=vec![], provenance=false))]
    fn new(
        optimize: bool,
        math: Option<&str>,
        rules: Vec<Py<Source>>,
        cost_model: Option<PathBuf>,
        disable: Vec<String>,
        enable: Vec<String>,
        provenance: bool,
    ) -> Result<BuildOptions> {
        let mut options = match optimize {
            true => matdag::BuildOptions::default(),
            false => matdag::BuildOptions::unoptimized(),
        };
        options.math = math.map_or(Ok(options.math), |name| named("math", name))?;
        options.provenance = provenance;
        for source in &rules {
            options.rules.load(&source.get().0)?;
        }
        if !optimize {
            options.disable("rules")?;
        }
        if let Some(path) = cost_model {
            options.cost_model = Some(Arc::new(CostTable::read(&matdag::Source::open(path)?)?));
        }
        disable.iter().try_for_each(|name| options.disable(name))?;
        enable.iter().try_for_each(|name| options.enable(name))?;
        Ok(BuildOptions(options))
    }
}

#[pyclass(frozen, module = "matdag._native")]
pub struct ImportOptions(pub matdag::ImportOptions);

#[pymethods]
impl ImportOptions {
    #[new]
    #[pyo3(signature = (build, *, material=None, output=None, search_paths=vec![], variants=vec![], srgb_textures=false, lighting=false))]
    fn new(
        build: &BuildOptions,
        material: Option<String>,
        output: Option<String>,
        search_paths: Vec<PathBuf>,
        variants: Vec<String>,
        srgb_textures: bool,
        lighting: bool,
    ) -> ImportOptions {
        let mut options = matdag::ImportOptions::default();
        options.build = build.0.clone();
        (options.material, options.output) = (material, output);
        (options.variants, options.srgb_textures) = (variants, srgb_textures);
        (options.search_paths, options.lighting) = (search_paths, lighting);
        ImportOptions(options.with_materialx_search_path())
    }
}

#[pyclass(frozen, module = "matdag._native")]
pub struct CompileOptions(pub matdag::CompileOptions);

#[pymethods]
impl CompileOptions {
    #[new]
    #[pyo3(signature = (
        *, lighting=false, hoisting=None, binding=None, sampling=None, texture_sets=0,
        fixed_layout=None, prefix=None, view_group=None, material_group=None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        lighting: bool,
        hoisting: Option<&str>,
        binding: Option<&str>,
        sampling: Option<&str>,
        texture_sets: u32,
        fixed_layout: Option<Vec<i64>>,
        prefix: Option<String>,
        view_group: Option<u32>,
        material_group: Option<u32>,
    ) -> Result<CompileOptions> {
        let mut options = matdag::CompileOptions::default();
        (options.lighting, options.texture_sets) = (lighting, texture_sets);
        options.hoisting = hoisting.map_or(Ok(options.hoisting), |x| named("hoisting", x))?;
        options.binding = binding.map_or(Ok(options.binding), |x| named("binding", x))?;
        options.sampling = sampling.map_or(Ok(options.sampling), |x| named("sampling", x))?;
        if let Some(counts) = fixed_layout {
            let counts = Vec::from_iter(counts.iter().map(i64::to_string));
            options.fixed_layout = Some(counts.join(",").parse()?);
        }
        options.prefix = prefix.unwrap_or_default();
        options.view_group = view_group.unwrap_or(options.view_group);
        options.material_group = material_group.unwrap_or(options.material_group);
        Ok(CompileOptions(options))
    }
}

#[pyclass(frozen, module = "matdag._native")]
pub struct BakeOptions(pub bake::BakeOptions);

#[pymethods]
impl BakeOptions {
    #[new]
    fn new(size: u32, samples: u32, padding: u32, scene: Option<&Scene>) -> BakeOptions {
        let mut options = bake::BakeOptions::default();
        (options.size, options.samples, options.padding) = (size, samples, padding);
        options.meshes = scene.map(|own| own.scene.meshes.as_slice().into());
        BakeOptions(options)
    }
}

//! Compiled materials and their instances.

use std::path::PathBuf;
use std::sync::Arc;

use matdag::backend::wgsl::Shader;
use matdag::{CompiledMaterial, ir};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::failure::Result;
use crate::graph::Graph;
use crate::source::{Origin, Source};
use crate::values::{describe, named, to_python};

#[pyclass(frozen, module = "matdag._native")]
pub struct Material {
    material: Arc<CompiledMaterial>,
    origin: Arc<Origin>,
}

impl Material {
    pub fn new(material: CompiledMaterial, origin: Arc<Origin>) -> Material {
        let material = Arc::new(material);
        Material { material, origin }
    }

    fn shader(&self) -> &Shader {
        self.material.shader()
    }
}

#[pymethods]
impl Material {
    fn name(&self) -> &str {
        &self.material.properties().name
    }

    fn wgsl(&self) -> &str {
        self.shader().wgsl()
    }

    fn library(&self) -> &str {
        self.shader().library()
    }

    fn hash(&self) -> String {
        self.shader().hash().to_string()
    }

    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        describe(py, self.material.parameters())
    }

    /// As JSON.
    fn reflection(&self, py: Python<'_>) -> String {
        py.detach(|| serde_json::to_string(&self.material.reflection()))
            .expect("every key is a string")
    }

    fn validate(&self, py: Python<'_>) -> Result<()> {
        let checked = py.detach(|| self.shader().validate());
        Ok(checked.map_err(|error| self.origin.blame(error))?)
    }

    fn translate(
        &self,
        py: Python<'_>,
        target: &str,
        entry: &str,
        host: Option<&Source>,
    ) -> Result<Vec<u8>> {
        let language = named("target", target)?;
        let texts = py.detach(|| {
            let module = self.shader().module(host.map(|own| &own.0))?;
            module.translate(language, Some(entry))
        });
        let mut one = texts.map_err(|error| self.origin.blame(error))?;
        Ok(one.remove(0).bytes)
    }

    fn cook(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.material.to_cooked())
    }

    /// The graph of its first variant.
    fn lift(&self, py: Python<'_>) -> Result<Graph> {
        let dag = py.detach(|| ir::lift(self.material.ir(), &Default::default()))?;
        Ok(Graph::new(dag, self.origin.clone()))
    }

    fn instance(&self) -> Instance {
        let instance = matdag::Instance::new(self.material.clone());
        Instance {
            instance: instance.with_image_folder(&self.origin.folder),
            origin: self.origin.clone(),
        }
    }
}

#[pyclass(module = "matdag._native")]
pub struct Instance {
    pub instance: matdag::Instance,
    origin: Arc<Origin>,
}

#[pymethods]
impl Instance {
    fn set(&mut self, name: &str, text: &str) -> Result<()> {
        Ok(self.instance.set_from_text(name, text)?)
    }

    fn reset(&mut self, name: &str) -> Result<()> {
        Ok(self.instance.reset(name)?)
    }

    fn value<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let value = self.instance.value(name);
        value.map(|own| to_python(py, own)).transpose()
    }

    fn images(&self, name: &str) -> Vec<PathBuf> {
        self.instance.images(name)
    }

    fn flush(&mut self) -> Option<(usize, usize)> {
        self.instance.flush().map(|dirty| (dirty.start, dirty.end))
    }

    fn uniforms(&self) -> &[u8] {
        self.instance.uniforms()
    }

    fn wgsl(&self) -> &str {
        self.instance.shader().wgsl()
    }

    fn child(&self) -> Instance {
        Instance {
            instance: self.instance.child(),
            origin: self.origin.clone(),
        }
    }

    fn inherit(&mut self, parent: &Instance) {
        self.instance.inherit(&parent.instance);
    }

    fn copy(&self) -> Instance {
        Instance {
            instance: self.instance.clone(),
            origin: self.origin.clone(),
        }
    }

    fn to_material(&self) -> Material {
        Material::new(self.instance.to_material(), self.origin.clone())
    }
}

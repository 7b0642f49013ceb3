//! A finished DAG, with where it comes from.

use std::path::PathBuf;
use std::sync::Arc;

use matdag::inspect::{self, Picture};
use matdag::{Dag, Domain, Image, Texels, ir};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::evaluator::{Evaluator, Images, bind_images};
use crate::failure::{Result, Warned};
use crate::material::{Instance, Material};
use crate::node::Node;
use crate::options::{BuildOptions, CompileOptions};
use crate::source::Origin;
use crate::threads::on_all_cores;
use crate::values::{describe, named};

#[pyclass(frozen, module = "matdag._native")]
pub struct Graph {
    pub dag: Arc<Dag>,
    pub origin: Arc<Origin>,
}

impl Graph {
    pub fn new(dag: Dag, origin: Arc<Origin>) -> Graph {
        let dag = Arc::new(dag);
        Graph { dag, origin }
    }

    /// What `work` makes of the DAG, without the GIL.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Dag) -> std::result::Result<T, matdag::Error> + Send,
    ) -> Result<T> {
        Ok(py.detach(|| work(&self.dag).map_err(|error| self.origin.blame(error)))?)
    }

    /// Another graph of the same origin.
    fn derive(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Dag) -> std::result::Result<Dag, matdag::Error> + Send,
    ) -> Result<Graph> {
        Ok(Graph::new(self.with(py, work)?, self.origin.clone()))
    }

    fn render(&self, py: Python<'_>, size: u32, images: Images<'_>) -> Result<Warned<Image>> {
        let mut picture = self.with(py, Picture::new)?;
        let warnings = bind_images(py, picture.evaluator_mut(), images, &self.origin)?;
        Ok((on_all_cores(py, || Ok(picture.render(size)?))?, warnings))
    }
}

#[pymethods]
impl Graph {
    fn name(&self) -> &str {
        &self.dag.properties().name
    }

    fn path(&self) -> Option<PathBuf> {
        self.origin.path.clone()
    }

    fn is_material(&self) -> bool {
        self.dag.domain() == Domain::Surface
    }

    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        describe(py, self.dag.parameters())
    }

    fn node_count(&self) -> usize {
        self.dag.nodes().len()
    }

    fn nodes(&self) -> Vec<Node> {
        Vec::from_iter(self.dag.nodes().map(|own| Node::new(&self.dag, own.id())))
    }

    fn root(&self) -> Node {
        Node::new(&self.dag, self.dag.root().id())
    }

    fn outputs(&self) -> Vec<(&str, Node)> {
        let outputs = self.dag.outputs().map(|(output, id)| (output.name(), id));
        let ports = self.dag.ports().map(|(port, id)| (port.name(), id));
        let all = outputs.chain(ports).chain(self.dag.custom_outputs());
        Vec::from_iter(all.map(|(name, id)| (name, Node::new(&self.dag, id))))
    }

    fn with_defaults(&self, py: Python<'_>, texts: Vec<(String, String)>) -> Result<Graph> {
        self.derive(py, |dag| {
            let mut dag = dag.clone();
            for (name, text) in &texts {
                dag.set_default_from_text(name, text)?;
            }
            Ok(dag)
        })
    }

    fn with_values_of(&self, py: Python<'_>, instance: &Instance) -> Result<Graph> {
        self.derive(py, |dag| {
            let mut dag = dag.clone();
            dag.set_defaults(instance.instance.to_material().parameters());
            Ok(dag)
        })
    }

    fn instantiate(&self, py: Python<'_>) -> Result<Graph> {
        self.derive(py, Dag::instantiate)
    }

    fn lower(&self, py: Python<'_>) -> Result<Graph> {
        self.derive(py, Dag::lower)
    }

    fn rebuild(&self, py: Python<'_>, options: &BuildOptions) -> Result<Graph> {
        self.derive(py, |dag| dag.rebuild(&options.0))
    }

    fn extract(&self, py: Python<'_>, node: &Node) -> Result<Graph> {
        let id = node.id_in(&self.dag);
        let id = id.ok_or_else(|| PyValueError::new_err("the node is another graph's"))?;
        self.derive(py, |dag| dag.lambda(id))
    }

    fn compile(&self, py: Python<'_>, options: &CompileOptions) -> Result<Warned<Material>> {
        let material = self.with(py, |dag| matdag::compile(dag, &options.0))?;
        let warnings = self.origin.records(material.warnings());
        Ok((Material::new(material, self.origin.clone()), warnings))
    }

    fn dump(&self, py: Python<'_>, stage: &str, format: &str) -> Result<String> {
        let (stage, format) = (named("stage", stage)?, named("format", format)?);
        self.with(py, |dag| Ok(inspect::dump(dag, stage, format)))
    }

    fn explain(&self, py: Python<'_>, node: Option<&str>) -> Result<String> {
        self.with(py, |dag| inspect::explain(dag, node, &Default::default()))
    }

    fn evaluator(
        &self,
        py: Python<'_>,
        shade: bool,
        images: Images<'_>,
    ) -> Result<Warned<Evaluator>> {
        let mut evaluator = self.with(py, |dag| {
            let dag = dag.default_variant()?;
            let program = ir::linearize(&if shade { dag.lower()? } else { dag });
            Ok(matdag::backend::cpu::Evaluator::new(&program))
        })?;
        let warnings = bind_images(py, &mut evaluator, images, &self.origin)?;
        Ok((Evaluator::new(evaluator, self.origin.clone()), warnings))
    }

    /// RGBA, row by row.
    fn picture<'py>(
        &self,
        py: Python<'py>,
        size: u32,
        images: Images<'_>,
    ) -> Result<Warned<Bound<'py, PyArray1<u8>>>> {
        let (image, warnings) = self.render(py, size, images)?;
        let Texels::U8(texels) = image.texels() else {
            unreachable!("a picture has bytes");
        };
        Ok((PyArray1::from_slice(py, texels.as_flattened()), warnings))
    }

    fn png(&self, py: Python<'_>) -> Result<Warned<Vec<u8>>> {
        let (image, warnings) = self.render(py, Picture::SIZE, Vec::new())?;
        Ok((image.encode()?, warnings))
    }
}

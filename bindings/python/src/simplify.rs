//! Making a graph cheaper within a bound on the error.

use std::ops::RangeInclusive;
use std::sync::Arc;

use matdag::simplify::{self, Level};
use pyo3::prelude::*;

use crate::failure::{Result, Warned};
use crate::graph::Graph;
use crate::source::Origin;
use crate::threads::on_all_cores;
use crate::values::decimal;

type Range = [f32; 2];

fn range([low, high]: Range) -> RangeInclusive<f32> {
    low..=high
}

#[pyclass(frozen, module = "matdag._native")]
pub struct SimplifyOptions(simplify::SimplifyOptions);

#[pymethods]
impl SimplifyOptions {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        max_error: f32,
        lit: bool,
        levels: usize,
        error_growth: Option<f32>,
        footprint: f32,
        fixed: Vec<String>,
        bake: Option<u32>,
        vertex_spacing: Option<f32>,
        uv: Option<[Range; 2]>,
        position: Option<[Range; 3]>,
        time: Option<Range>,
        seed: u64,
    ) -> SimplifyOptions {
        let mut options = simplify::SimplifyOptions::default();
        (options.max_error, options.lit, options.seed) = (max_error, lit, seed);
        (options.levels, options.footprint) = (levels, footprint);
        (options.fixed, options.bake) = (fixed, bake);
        options.error_growth = error_growth.unwrap_or(options.error_growth);
        options.vertex_spacing = vertex_spacing.unwrap_or(options.vertex_spacing);
        options.uv = uv.map_or(options.uv, |axes| axes.map(range));
        options.position = position.map_or(options.position, |axes| axes.map(range));
        options.time = time.map_or(options.time, range);
        SimplifyOptions(options)
    }
}

#[pyclass(frozen, module = "matdag._native")]
pub struct Simplified {
    simplified: simplify::Simplified,
    origin: Arc<Origin>,
}

#[pymethods]
impl Simplified {
    #[staticmethod]
    fn search(
        py: Python<'_>,
        graph: &Graph,
        options: &SimplifyOptions,
    ) -> Result<Warned<Simplified>> {
        let (origin, mut options) = (graph.origin.clone(), options.0.clone());
        options.image_folder.clone_from(&origin.folder);
        let simplified = on_all_cores(py, || {
            let found = simplify::simplify(&graph.dag, &options, |_| ());
            Ok(found.map_err(|error| origin.blame(error))?)
        })?;
        let warnings = origin.records(simplified.warnings());
        Ok((Simplified { simplified, origin }, warnings))
    }

    fn graph(&self) -> Graph {
        Graph::new(self.simplified.dag().clone(), self.origin.clone())
    }

    /// Each with its cost, its footprint, and its mean and worst errors.
    fn levels(&self) -> Vec<(Graph, u32, [f64; 3])> {
        let describe = |own: &Level| {
            let graph = Graph::new(own.dag().clone(), self.origin.clone());
            let figures = [own.footprint(), own.mean_error(), own.worst_error()];
            (graph, own.cost(), figures.map(decimal))
        };
        self.simplified.levels().iter().map(describe).collect()
    }

    fn original_cost(&self) -> u32 {
        self.simplified.original_cost()
    }

    fn text(&self) -> String {
        self.simplified.to_string()
    }

    fn json(&self) -> String {
        self.simplified.to_json()
    }

    fn chart(&self, py: Python<'_>) -> Result<String> {
        on_all_cores(py, || Ok(self.simplified.chart()?))
    }
}

//! `matdag._native`, on which the Python package in `python/matdag` is built. That package has the
//! documentation; `_native.pyi` there has the types.
//!
//! A call that can warn gives its warnings beside its result, so that Python can raise them at the
//! caller's line.

mod builder;
mod evaluator;
mod experiment;
mod export;
mod failure;
mod graph;
mod material;
mod node;
mod options;
mod rules;
mod simplify;
mod source;
mod threads;
mod values;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        builder::{Builder, Handle},
        evaluator::Evaluator,
        experiment::Experiment,
        export::export,
        graph::Graph,
        material::{Instance, Material},
        node::Node,
        options::{BakeOptions, BuildOptions, CompileOptions, ImportOptions},
        rules::Rules,
        simplify::{Simplified, SimplifyOptions},
        source::{Scene, Source},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

//! The instances that a preview draws in place of those it was given.

use super::Instance;
use crate::compile::{CompileOptions, compile, compile_program};
use crate::dag::{BuildOptions, Builder, Dag, Parts};
use crate::diagnostic::Error;
use crate::ir;
use crate::material::{Output, Port, Properties};

impl Instance {
    /// The instance with its fixed surface lit, in place of any lighting of its own. A compiled
    /// material holds its whole instruction list, so this needs no source.
    pub(crate) fn with_surface_lit(&self) -> Result<Instance, Error> {
        let options = BuildOptions::default();
        let (dag, builder) = (
            ir::lift(self.variant().ir(), &options)?,
            Builder::new(&options),
        );
        let mut parts = Parts::of(builder.copy(&dag, dag.root().id(), |_, _| None));
        for port in Port::TERMS {
            parts[port] = None;
        }
        let root = parts.join().id();
        let lit = builder.finish(root, dag.properties().clone())?.lower()?;
        let mut relit = self.clone();
        relit.replace_material(compile_program(
            ir::linearize(&lit),
            &CompileOptions::default(),
        )?);
        Ok(relit)
    }

    /// Plain grey, for a mesh with no material.
    pub(crate) fn grey() -> Result<Instance, Error> {
        let dag = Dag::build(Properties::new("grey"), |b| {
            b.surface([
                (Output::BaseColor, b.constant([0.5, 0.5, 0.5, 1.0])),
                (Output::Metallic, b.constant(0.0)),
            ])
        })?;
        Ok(Instance::new(compile(&dag, &CompileOptions::default())?))
    }
}

//! All integration tests, in one binary so that they link once.

mod algebra;
#[cfg(feature = "images")]
mod bake;
mod common;
mod cpu;
mod dag;
#[cfg(feature = "cli")]
mod eval;
mod ir;
mod laws;
mod materialx;
mod optimizer_properties;
mod random_graph;
mod shader;
mod noise;

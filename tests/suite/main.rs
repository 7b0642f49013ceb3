//! All integration tests, in one binary so that they link once.

mod algebra;
mod asset;
mod asset_errors;
#[cfg(feature = "images")]
mod bake;
mod common;
mod cook;
mod cpu;
mod dag;
mod dump;
#[cfg(feature = "cli")]
mod eval;
mod explain;
#[cfg(feature = "inspector")]
mod inspector;
mod gltf;
mod instance;
mod ir;
mod laws;
mod materialx;
mod noise;
mod experiment;
mod optimizer;
mod optimizer_properties;
mod random_graph;
#[cfg(feature = "images")]
mod same_material;
#[cfg(feature = "gpu")]
mod runtime;
mod shader;
mod shading;
mod surfaces;

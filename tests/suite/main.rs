//! All integration tests, in one binary so that they link once.

mod algebra;
#[cfg(feature = "images")]
mod bake;
mod asset;
mod asset_errors;
mod common;
mod gltf;
#[cfg(feature = "images")]
mod same_material;
mod shading;
mod surfaces;
mod cpu;
mod dag;
mod dump;
#[cfg(feature = "cli")]
mod eval;
mod explain;
#[cfg(feature = "inspector")]
mod inspector;
mod ir;
mod laws;
mod materialx;
mod noise;
mod optimizer_properties;
mod random_graph;
mod shader;

//! All integration tests, in one binary so that they link once.

mod algebra;
mod asset;
mod asset_errors;
#[cfg(feature = "images")]
mod bake;
#[cfg(feature = "cli")]
mod cli;
mod common;
mod cook;
mod cpu;
mod dag;
mod diff;
mod dump;
#[cfg(feature = "cli")]
mod eval;
mod experiment;
mod explain;
mod gltf;
#[cfg(feature = "inspector")]
mod inspector;
mod instance;
mod ir;
mod laws;
mod materialx;
mod noise;
mod optimizer;
mod optimizer_imports;
mod optimizer_properties;
mod random_graph;
mod round_trip;
#[cfg(feature = "gpu")]
mod runtime;
#[cfg(feature = "images")]
mod same_material;
mod saved_files;
mod shader;
mod shading;
mod surfaces;

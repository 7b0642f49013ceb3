//! The CPU back end, and the commands that use it.

#[cfg(feature = "images")]
mod bake;
#[cfg(feature = "images")]
mod bake_mesh;
#[cfg(feature = "cli")]
mod eval;
mod evaluator;
mod noise;

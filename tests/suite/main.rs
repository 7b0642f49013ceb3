//! All integration tests, in one binary so that they link once.

#[cfg(feature = "images")]
mod bake;
mod common;
mod cpu;
mod dag;
mod ir;
mod materialx;
mod shader;

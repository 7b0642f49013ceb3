//! All integration tests, in one binary so that they link once.

mod arrays;
#[cfg(feature = "cli")]
mod cli;
mod closure;
mod common;
mod cpu;
mod dag;
mod engine;
#[cfg(feature = "cli")]
mod export;
mod figures;
mod frontend;
mod host_data;
mod inspect;
mod laws;
#[cfg(feature = "cli")]
mod losses;
mod optimizer;
mod picture;
mod renderers;
mod shader;
mod simplify;
mod structure;
#[cfg(feature = "cli")]
mod view;

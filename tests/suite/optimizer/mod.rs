//! Rules, the finishing rebuild, and experiments with them.

mod experiment;
mod guards;
mod imports;
mod laws;
pub mod properties;
mod rewrites;

//! matdag as WebAssembly. `js/` wraps these exports as the npm package.
//!
//! Structures cross as JSON, and a failure is thrown as the JSON of its diagnostics.

mod boundary;
mod files;
mod input;
#[cfg(feature = "full")]
mod inspector;
mod instance;
mod material;
mod options;
#[cfg(feature = "full")]
mod texture;

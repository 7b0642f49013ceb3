//! Instances, cooking and the wgpu runtime.

mod cook;
mod host;
mod instance;
mod levels;
#[cfg(feature = "gpu")]
mod runtime;
#[cfg(feature = "images")]
mod textures;

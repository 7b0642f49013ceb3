//! Reading graph assets, MaterialX, glTF and USD.

mod asset;
mod asset_errors;
mod asset_expr;
mod asset_loops;
mod asset_stages;
mod asset_standard;
mod asset_types;
#[cfg(feature = "images")]
mod gallery;
mod gltf;
mod gltf_meshes;
#[cfg(feature = "images")]
mod images;
mod materialx;
#[cfg(feature = "images")]
mod same_material;
mod saved_files;
mod shading;
#[cfg(feature = "usd")]
mod usd;

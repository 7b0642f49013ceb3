//! Reading graph assets, MaterialX and glTF.

mod asset;
mod asset_errors;
mod gltf;
mod materialx;
#[cfg(feature = "images")]
mod same_material;
mod saved_files;
mod shading;

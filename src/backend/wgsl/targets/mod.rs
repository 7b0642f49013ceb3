//! Whole modules, with the preview's entry points or a host's, in each shading language.

#[cfg(feature = "naga")]
mod host;
#[cfg(feature = "naga")]
mod module;
pub(crate) mod names;
#[cfg(feature = "naga")]
mod pairs;
#[cfg(feature = "naga")]
mod places;
#[cfg(feature = "naga")]
mod writers;

#[cfg(feature = "naga")]
pub use module::{EntryPoint, ShaderModule, Target, Translation};

use serde::{Deserialize, Serialize};

use crate::named_enum::named_enum;

named_enum! {
    /// A shading language.
    pub enum Language {
        /// WGSL, as it is.
        Wgsl = "wgsl",
        /// SPIR-V 1.0 for Vulkan, as little-endian bytes.
        SpirV = "spirv",
        /// HLSL for shader model 5.1, with samplers from a heap.
        Hlsl = "hlsl",
        /// The same, with each sampler in a register.
        HlslPlain = "hlsl-plain",
        /// Metal Shading Language.
        Msl = "msl",
        /// GLSL ES 3.10, with one text for each entry point.
        Glsl = "glsl",
    }
}

named_enum! {
    /// The stage of an entry point.
    pub enum Stage {
        /// A vertex shader.
        Vertex = "vertex",
        /// A fragment shader.
        Fragment = "fragment",
        /// A compute shader.
        Compute = "compute",
    }
}

/// What an engine must know to use one translated text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetReflection {
    /// Its language.
    pub target: Language,
    /// Its entry points.
    pub entry_points: Vec<TargetEntryPoint>,
    /// The resources that it declares: the material's and the host's.
    pub bindings: Vec<TargetBinding>,
}

/// An entry point of a translated text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetEntryPoint {
    /// Its name in WGSL.
    pub name: String,
    /// Its name in the text.
    pub target_name: String,
    /// Its stage.
    pub stage: Stage,
}

/// A resource of a translated text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TargetBinding {
    /// Its name in WGSL.
    pub name: String,
    /// Its name in the text.
    pub target_name: String,
    /// Its bind group in WGSL.
    pub group: u32,
    /// Its number in that group.
    pub binding: u32,
    /// Its place as the language spells it, such as `register(t1, space1)`.
    pub place: String,
    /// The number in that place.
    pub slot: u32,
    /// In GLSL, the group and binding of the sampler that goes with a texture.
    pub sampler: Option<[u32; 2]>,
}

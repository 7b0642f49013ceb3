//! Textures and samplers as logical resources. Nothing here opens an image.

use std::sync::Arc;

use crate::named_enum::named_enum;

named_enum! {
    /// What a texture holds.
    pub enum TextureSemantic {
        /// Colour and alpha.
        BaseColor = "base_color",
        /// A tangent-space normal map.
        Normal = "normal",
        /// Roughness in green and metalness in blue.
        MetallicRoughness = "metallic_roughness",
        /// Occlusion in red.
        AmbientOcclusion = "ambient_occlusion",
        /// Emitted colour.
        Emissive = "emissive",
        /// Anything else that is not a colour.
        Data = "data",
    }
}

named_enum! {
    /// The texture format that a shader expects.
    pub enum TextureEncoding {
        /// Texels reach the shader as they are stored.
        Linear = "linear",
        /// An sRGB format, which decodes the colour before filtering.
        Srgb = "srgb",
    }
}

/// The description of a texture parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The image, relative to the material's file, with forward slashes.
    pub file: Option<String>,
    /// The bytes of an image file that the material's file embeds.
    pub embedded: Option<Arc<[u8]>>,
    /// What the texture holds.
    pub semantic: Option<TextureSemantic>,
    /// The format to upload it in.
    pub encoding: TextureEncoding,
    /// The authored colour space, if the shader itself converts from it.
    pub color_space: Option<String>,
    /// What a sample gives while no image is bound. No format decodes it.
    pub fallback: [f32; 4],
}

impl Texture {
    /// A texture with no image, and the encoding and fallback texel that suit `semantic`.
    pub fn new(semantic: Option<TextureSemantic>) -> Texture {
        let (encoding, fallback) = match semantic {
            Some(TextureSemantic::BaseColor) => (TextureEncoding::Srgb, [1.0; 4]),
            Some(TextureSemantic::Emissive) => (TextureEncoding::Srgb, [0.0, 0.0, 0.0, 1.0]),
            Some(TextureSemantic::Normal) => (TextureEncoding::Linear, [0.5, 0.5, 1.0, 1.0]),
            _ => (TextureEncoding::Linear, [1.0; 4]),
        };
        Texture {
            file: None,
            embedded: None,
            semantic,
            encoding,
            color_space: None,
            fallback,
        }
    }

    /// Names the image.
    pub fn with_file(mut self, file: impl Into<String>) -> Texture {
        self.file = Some(file.into());
        self
    }
}

named_enum! {
    /// What a coordinate outside 0 to 1 reads.
    #[derive(Default)]
    pub enum AddressMode {
        /// The image tiles.
        #[default]
        Repeat = "repeat",
        /// The image tiles, every other copy mirrored.
        Mirror = "mirror",
        /// The edge continues.
        Clamp = "clamp",
    }
}

named_enum! {
    /// How neighbouring texels or mip levels are combined.
    #[derive(Default)]
    pub enum Filter {
        /// They are interpolated.
        #[default]
        Linear = "linear",
        /// The nearest is taken.
        Nearest = "nearest",
    }
}

/// The description of a sampler parameter. The default repeats and filters linearly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Addressing along u.
    pub address_u: AddressMode,
    /// Addressing along v.
    pub address_v: AddressMode,
    /// The filter for a magnified image, and for evaluation at points.
    pub mag_filter: Filter,
    /// The filter for a minified image.
    pub min_filter: Filter,
    /// The filter between mip levels.
    pub mipmap_filter: Filter,
}

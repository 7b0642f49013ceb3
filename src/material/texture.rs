//! Textures and samplers as logical resources. Nothing here opens an image.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::named_enum::named_enum;
use crate::value::Type;

named_enum! {
    /// How a texture's images are put together.
    #[derive(Default)]
    pub enum TextureShape {
        /// One image.
        #[default]
        Flat = "texture2d",
        /// Layers, of which a sample reads one.
        Array = "texture2d_array",
        /// Slices, between which a sample is filtered.
        Volume = "texture3d",
        /// Six square faces: +x, -x, +y, -y, +z, -z.
        Cube = "texture_cube",
    }
}

impl TextureShape {
    /// The type that expressions see.
    pub const fn ty(self) -> Type {
        match self {
            TextureShape::Flat => Type::Texture2d,
            TextureShape::Array => Type::Texture2dArray,
            TextureShape::Volume => Type::Texture3d,
            TextureShape::Cube => Type::TextureCube,
        }
    }

    /// The shape of the textures of this type.
    pub fn of(ty: Type) -> Option<TextureShape> {
        TextureShape::ALL
            .iter()
            .copied()
            .find(|shape| shape.ty() == ty)
    }

    /// The files in a line that a person types: commas part them, unless there is only one image.
    pub(crate) fn split(self, text: &str) -> impl Iterator<Item = &str> {
        text.split(move |letter| letter == ',' && self != TextureShape::Flat)
    }

    /// Refuses a number of files that cannot make such a texture. One can, if it holds them all.
    pub(crate) fn check_count(self, name: &str, count: usize) -> Result<(), Diagnostic> {
        let most = limits::TEXTURE_LAYERS;
        let wanted = match self {
            _ if count == 1 => return Ok(()),
            TextureShape::Flat => "one image".into(),
            TextureShape::Cube if count != 6 => "six images: +x, -x, +y, -y, +z and -z".into(),
            _ if count == 0 || count > most => format!("from 1 to {most} images"),
            _ => return Ok(()),
        };
        let message = format!("`{name}` is {self}, and takes {wanted}; it is given {count}");
        Err(Diagnostic::error(Code::InvalidValue, message))
    }
}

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

/// What stands for a tile in the file name of a set: its number, or its column and row.
pub(crate) const TILE_PLACEHOLDERS: [&str; 2] = ["<UDIM>", "<UVTILE>"];

/// The layers of a set of tiles go along u, in rows of this many.
pub(crate) const TILES_A_ROW: f32 = 10.0;

/// The description of a texture parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// How its images are put together.
    pub shape: TextureShape,
    /// The image, relative to the material's file, with forward slashes. A KTX2 or DDS file can
    /// hold any shape. In an array, a name with `<UDIM>` or `<UVTILE>` stands for a set of tiles,
    /// of which 1001 is layer 0.
    pub file: Option<String>,
    /// In place of `file`, an image for each layer, slice or face.
    pub files: Vec<String>,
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
            shape: TextureShape::Flat,
            file: None,
            files: Vec::new(),
            embedded: None,
            semantic,
            encoding,
            color_space: None,
            fallback,
        }
    }

    /// Names the image.
    pub fn with_file(mut self, file: impl Into<String>) -> Texture {
        (self.file, self.files) = (Some(file.into()), Vec::new());
        self
    }

    /// Sets the shape, and names an image for each layer, slice or face, or one file of them all.
    pub fn with_files(
        mut self,
        shape: TextureShape,
        files: impl IntoIterator<Item = impl Into<String>>,
    ) -> Texture {
        self.shape = shape;
        self.set_files(files.into_iter().map(Into::into).collect());
        self
    }

    pub(crate) fn set_files(&mut self, mut files: Vec<String>) {
        self.file = if files.len() == 1 { files.pop() } else { None };
        (self.files, self.embedded) = (files, None);
    }

    /// The files to read, as they lie in `folder`: none if the image is embedded.
    pub(crate) fn paths(&self, folder: &Path) -> Vec<PathBuf> {
        let names = self.names().iter();
        let read = names.filter(|name| self.embedded.is_none() && !name.is_empty());
        read.map(|name| folder.join(name)).collect()
    }

    /// `file`, or else `files`.
    pub(crate) fn names(&self) -> &[String] {
        self.file.as_ref().map_or(&self.files, std::slice::from_ref)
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Addressing along u.
    pub address_u: AddressMode,
    /// Addressing along v.
    pub address_v: AddressMode,
    /// Addressing through the slices of a volume.
    pub address_w: AddressMode,
    /// The filter for a magnified image, and for evaluation at points.
    pub mag_filter: Filter,
    /// The filter for a minified image.
    pub min_filter: Filter,
    /// The filter between mip levels.
    pub mipmap_filter: Filter,
    /// The most samples along a slanted footprint, from 1 to 16. Above 1 all filters must be linear.
    pub anisotropy: u8,
}

impl Default for Sampler {
    fn default() -> Sampler {
        Sampler {
            address_u: AddressMode::Repeat,
            address_v: AddressMode::Repeat,
            address_w: AddressMode::Repeat,
            mag_filter: Filter::Linear,
            min_filter: Filter::Linear,
            mipmap_filter: Filter::Linear,
            anisotropy: 1,
        }
    }
}

impl Sampler {
    /// Refuses what WebGPU does.
    pub(crate) fn check(&self, name: &str) -> Result<(), Diagnostic> {
        let filters = [self.mag_filter, self.min_filter, self.mipmap_filter];
        let fault = match self.anisotropy {
            1 => return Ok(()),
            2..=16 if filters == [Filter::Linear; 3] => return Ok(()),
            2..=16 => "needs all three filters to be linear",
            _ => "must be from 1 to 16",
        };
        let message = format!("the `anisotropy` of `{name}` {fault}");
        Err(Diagnostic::error(Code::InvalidValue, message))
    }
}

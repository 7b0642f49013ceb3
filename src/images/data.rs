//! Texels in the forms that a GPU takes.

use std::borrow::Cow;
use std::fmt;

use super::{Decoder, Image, Precision, Stack, Texels};
use crate::material::{Texture, TextureShape};
use crate::named_enum::named_enum;

named_enum! {
    /// A texture format that every device filters, by its name in WebGPU.
    pub enum TexelFormat {
        /// Four bytes.
        Rgba8 = "rgba8unorm",
        /// Four bytes, whose colour the device decodes from sRGB.
        Rgba8Srgb = "rgba8unorm-srgb",
        /// Four 16-bit floats, little-endian.
        Rgba16Float = "rgba16float",
    }
}

/// A texture with its mip levels, for a host that uploads its own.
#[derive(Clone)]
pub struct TextureData {
    shape: TextureShape,
    format: TexelFormat,
    size: [u32; 3],
    levels: Vec<Vec<u8>>,
}

impl TextureData {
    pub(crate) fn new(stack: &Stack, decoder: Decoder) -> TextureData {
        let precision = stack.levels()[0][0].precision();
        let srgb = decoder.is_srgb_format(precision);
        let level = |slices: &super::Slices| {
            Vec::from_iter(slices.iter().map(|slice| slice.packed(srgb))).concat()
        };
        TextureData {
            shape: stack.shape(),
            format: match precision {
                Precision::U8 if srgb => TexelFormat::Rgba8Srgb,
                Precision::U8 => TexelFormat::Rgba8,
                Precision::U16 | Precision::F32 => TexelFormat::Rgba16Float,
            },
            size: stack.size(),
            levels: stack.levels().iter().map(level).collect(),
        }
    }

    /// How the shader sees it.
    pub fn shape(&self) -> TextureShape {
        self.shape
    }

    /// The format of its texels.
    pub fn format(&self) -> TexelFormat {
        self.format
    }

    /// The width, the height, and the number of layers, slices or faces of the first level.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The mip levels from the largest. Each has its slices in order, and no padding between rows.
    pub fn levels(&self) -> &[Vec<u8>] {
        &self.levels
    }
}

impl fmt::Debug for TextureData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shape, format, size) = (self.shape, self.format, self.size);
        write!(f, "TextureData({shape}, {format}, {size:?})")
    }
}

impl Decoder {
    /// Whether texels of this precision go to the device as sRGB.
    pub(crate) fn is_srgb_format(self, precision: Precision) -> bool {
        self == Decoder::Format && self.is_curved(precision)
    }
}

impl Image {
    /// The fallback texel alone.
    pub(crate) fn fallback(texture: &Texture) -> Image {
        Image::new(1, 1, Texels::F32(vec![texture.fallback])).expect("it is one texel")
    }

    /// Bytes as they are, and anything finer as 16-bit floats. A float format has no sRGB twin, so
    /// its texels are decoded here.
    pub(crate) fn packed(&self, srgb: bool) -> Cow<'_, [u8]> {
        if let Texels::U8(texels) = &self.texels {
            return texels.as_flattened().into();
        }
        let count = self.width as usize * self.height as usize;
        let lanes = (0..count).flat_map(|at| self.texel(at, srgb));
        // An infinite texel would spread through filtering.
        let most = half::f16::MAX.to_f32();
        let halves = lanes.map(|x| half::f16::from_f32(x.clamp(-most, most)));
        halves.flat_map(half::f16::to_le_bytes).collect()
    }
}

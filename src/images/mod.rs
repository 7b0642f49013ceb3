//! Images in memory. Reading and writing their files needs the feature `images`.

#[cfg(feature = "images")]
mod codec;
#[cfg(feature = "images")]
pub(crate) mod container;
#[cfg(feature = "images")]
mod data;
#[cfg(feature = "images")]
mod exr;
#[cfg(feature = "images")]
mod load;
mod mipmaps;
mod stack;
#[cfg(feature = "images")]
mod tiff;

#[cfg(feature = "images")]
pub use data::{TexelFormat, TextureData};
#[cfg(feature = "images")]
pub(crate) use load::Loaded;
#[cfg(feature = "gpu")]
pub(crate) use mipmaps::Level;
pub(crate) use mipmaps::{Decoder, Precision};
pub(crate) use stack::{Slices, Stack};

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;

/// RGBA texels as they are stored, row by row from the top. Alpha is not premultiplied.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Texels {
    /// 255 stands for 1.
    U8(Vec<[u8; 4]>),
    /// 65,535 stands for 1.
    U16(Vec<[u16; 4]>),
    /// Unbounded.
    F32(Vec<[f32; 4]>),
}

/// A decoded image.
#[derive(Clone, PartialEq)]
pub struct Image {
    width: u32,
    height: u32,
    texels: Texels,
}

impl Image {
    /// An image of `width * height` texels, each side from 1 to [`limits::IMAGE_SIDE`].
    pub fn new(width: u32, height: u32, texels: Texels) -> Result<Image, Diagnostic> {
        check_sides(width, height)?;
        let count = match &texels {
            Texels::U8(texels) => texels.len(),
            Texels::U16(texels) => texels.len(),
            Texels::F32(texels) => texels.len(),
        };
        if count != width as usize * height as usize {
            let message = format!("{count} texels do not make an image of {width} by {height}");
            return Err(Diagnostic::error(Code::Image, message));
        }
        Ok(Image {
            width,
            height,
            texels,
        })
    }

    /// A square of random bytes, whose side is within the limit.
    pub(crate) fn random(side: u32, rng: &mut fastrand::Rng) -> Image {
        let texels = (0..side * side).map(|_| rng.u32(..).to_le_bytes());
        Image::new(side, side, Texels::U8(texels.collect())).expect("the texels fill it")
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The texels.
    pub fn texels(&self) -> &Texels {
        &self.texels
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({} by {})", self.width, self.height)
    }
}

fn check_sides(width: u32, height: u32) -> Result<(), Diagnostic> {
    let limit = limits::IMAGE_SIDE;
    if [width, height]
        .iter()
        .all(|side| (1..=limit).contains(side))
    {
        return Ok(());
    }
    let message = format!("the image is {width} by {height}, but a side must be from 1 to {limit}");
    Err(Diagnostic::error(Code::Limit, message))
}

#[cfg(feature = "images")]
fn undecodable(cause: impl ToString) -> Diagnostic {
    Diagnostic::error(Code::Image, cause.to_string())
}

/// Refuses an image before its memory is asked for.
#[cfg(feature = "images")]
pub(crate) fn check_size(width: u32, height: u32, channel_bytes: u8) -> Result<(), Diagnostic> {
    check_sides(width, height)?;
    if u64::from(width * height) * 4 * u64::from(channel_bytes) <= limits::IMAGE_BYTES {
        return Ok(());
    }
    let limit = limits::IMAGE_BYTES >> 20;
    let message =
        format!("the image is {width} by {height}, and would pass the limit of {limit} MiB");
    Err(Diagnostic::error(Code::Limit, message))
}

//! Image files.

use std::io::Cursor;
use std::path::Path;

use bytemuck::Pod;
use image::ColorType::{self, L8, L16, Rgb8, Rgb16, Rgb32F, Rgba8, Rgba16, Rgba32F};
use image::ImageFormat::{self, OpenExr, Png};
use image::{DynamicImage, ImageDecoder, ImageReader};

use super::container::Container;
use super::{Image, Loaded, Texels, check_size, undecodable};
use crate::diagnostic::Diagnostic;
use crate::material::Texture;
use crate::source::Resolver;

impl Image {
    /// The image of a texture: the embedded one, or else its file, which is relative to `folder`.
    /// Of several layers it is the first.
    /// `None` if it has neither. The failure is a warning, since the fallback texel can stand in.
    pub fn load(
        texture: &Texture,
        folder: &Path,
        resolver: &dyn Resolver,
    ) -> Result<Option<Image>, Diagnostic> {
        let mut warnings = Vec::new();
        let loaded = Loaded::read(texture, &texture.paths(folder), resolver, &mut warnings);
        match loaded {
            Some(loaded) => Ok(Some(loaded.decoded().into_first())),
            None => warnings.into_iter().next().map_or(Ok(None), Err),
        }
    }

    /// Decodes PNG, JPEG, EXR, HDR, TGA, BMP, TIFF, WebP, or the first image of KTX2 or DDS. The
    /// contents tell the format, or else the extension of `name`. A grey image fills red, green
    /// and blue.
    pub fn decode(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Image, Diagnostic> {
        if let Some(container) = Container::read(bytes) {
            return Ok(container?.level(0).next().expect("a level has a slice"));
        }
        let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name));
        let reader = match format.map_err(undecodable)? {
            OpenExr => return super::exr::decode(bytes),
            ImageFormat::Tiff => return super::tiff::decode(bytes),
            format => ImageReader::with_format(Cursor::new(bytes), format),
        };
        let decoder = reader.into_decoder().map_err(undecodable)?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let channel_bytes = color.bytes_per_pixel() / color.channel_count();
        check_size(width, height, channel_bytes)?;
        let image = DynamicImage::from_decoder(decoder).map_err(undecodable)?;
        let texels = match channel_bytes {
            1 => Texels::U8(texels(image.into_rgba8().into_raw())),
            2 => Texels::U16(texels(image.into_rgba16().into_raw())),
            _ => Texels::F32(texels(image.into_rgba32f().into_raw())),
        };
        Image::new(width, height, texels)
    }

    /// The bytes of a file that holds the texels exactly: PNG for integers, EXR for floats. It
    /// has no alpha if the image is opaque, and a PNG has one channel if it is also grey.
    pub fn encode(&self) -> Result<Vec<u8>, Diagnostic> {
        match &self.texels {
            Texels::U8(texels) => self.write(texels, u8::MAX, Png, &[L8, Rgb8, Rgba8]),
            Texels::U16(texels) => self.write(texels, u16::MAX, Png, &[L16, Rgb16, Rgba16]),
            Texels::F32(texels) => self.write(texels, 1.0, OpenExr, &[Rgb32F, Rgba32F]),
        }
    }

    /// Writes in the first of `colors` that loses nothing.
    fn write<T: Pod + PartialEq>(
        &self,
        texels: &[[T; 4]],
        opaque: T,
        format: ImageFormat,
        colors: &[ColorType],
    ) -> Result<Vec<u8>, Diagnostic> {
        let has_alpha = texels.iter().any(|texel| texel[3] != opaque);
        let has_color = has_alpha || texels.iter().any(|[r, g, b, _]| r != g || g != b);
        let fits =
            |color: &&ColorType| color.has_alpha() >= has_alpha && color.has_color() >= has_color;
        let color = *colors.iter().find(fits).expect("RGBA holds every texel");
        let count = usize::from(color.channel_count());
        let mut channels = Vec::with_capacity(texels.len() * count);
        texels
            .iter()
            .for_each(|texel| channels.extend_from_slice(&texel[..count]));
        let (mut file, bytes) = (Cursor::new(Vec::new()), bytemuck::cast_slice(&channels));
        image::write_buffer_with_format(&mut file, bytes, self.width, self.height, color, format)
            .map_err(undecodable)?;
        Ok(file.into_inner())
    }
}

/// Groups channels by four, in place.
fn texels<T: Pod>(channels: Vec<T>) -> Vec<[T; 4]> {
    bytemuck::allocation::cast_slice_box(channels.into_boxed_slice()).into_vec()
}

//! Image files.

use std::io::Cursor;
use std::path::Path;

use image::ImageFormat::{OpenExr, Png};
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageReader};

use super::{Image, Texels, check_size};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::Texture;
use crate::source::Resolver;

impl Image {
    /// The image of a texture: the embedded one, or else its file, which is relative to `folder`.
    /// `None` if it has neither. The failure is a warning, since the fallback texel can stand in.
    pub fn load(
        texture: &Texture,
        folder: &Path,
        resolver: &dyn Resolver,
    ) -> Result<Option<Image>, Diagnostic> {
        let name = texture.file.as_deref().unwrap_or_default();
        let decode =
            |bytes: &[u8]| Image::decode(name, bytes).map_err(|error| error.message().to_owned());
        let (image, which) = match &texture.embedded {
            Some(bytes) => (decode(bytes), "an embedded image".to_owned()),
            None if name.is_empty() => return Ok(None),
            None => {
                let path = folder.join(name);
                let bytes = resolver.read(&path).map_err(|cause| cause.to_string());
                (
                    bytes.and_then(|bytes| decode(&bytes)),
                    format!("the image `{}`", path.display()),
                )
            }
        };
        image.map(Some).map_err(|cause| {
            Diagnostic::warning(Code::Image, format!("cannot read {which}: {cause}")).with_help(
                format!("samples give the fallback texel, {:?}", texture.fallback),
            )
        })
    }

    /// Decodes PNG, JPEG, EXR, HDR, TGA, BMP, TIFF or WebP. The contents tell the format, or else
    /// the extension of `name`. A grey image fills red, green and blue.
    pub fn decode(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Image, Diagnostic> {
        let format = image::guess_format(bytes).or_else(|_| image::ImageFormat::from_path(name));
        let reader = ImageReader::with_format(Cursor::new(bytes), format.map_err(failure)?);
        let decoder = reader.into_decoder().map_err(failure)?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let channel_bytes = color.bytes_per_pixel() / color.channel_count();
        check_size(width, height, channel_bytes)?;
        let image = DynamicImage::from_decoder(decoder).map_err(failure)?;
        let texels = match channel_bytes {
            1 => Texels::U8(texels(image.into_rgba8().into_raw())),
            2 => Texels::U16(texels(image.into_rgba16().into_raw())),
            _ => Texels::F32(texels(image.into_rgba32f().into_raw())),
        };
        Image::new(width, height, texels)
    }

    /// The bytes of a file that holds the texels exactly: PNG for integers, EXR for floats.
    pub fn encode(&self) -> Result<Vec<u8>, Diagnostic> {
        let (color, format, bytes) = match &self.texels {
            Texels::U8(texels) => (ColorType::Rgba8, Png, bytemuck::cast_slice(texels)),
            Texels::U16(texels) => (ColorType::Rgba16, Png, bytemuck::cast_slice(texels)),
            Texels::F32(texels) => (ColorType::Rgba32F, OpenExr, bytemuck::cast_slice(texels)),
        };
        let mut file = Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut file, bytes, self.width, self.height, color, format)
            .map_err(failure)?;
        Ok(file.into_inner())
    }
}

fn failure(cause: ImageError) -> Diagnostic {
    Diagnostic::error(Code::Image, cause.to_string())
}

/// Groups channels by four, in place.
fn texels<T: bytemuck::Pod>(channels: Vec<T>) -> Vec<[T; 4]> {
    bytemuck::allocation::cast_slice_box(channels.into_boxed_slice()).into_vec()
}

//! Putting texels on the device.

use std::borrow::Cow;

use wgpu::{Features, TextureDimension, TextureFormat, TextureViewDimension};

use crate::diagnostic::{Code, Diagnostic};
use crate::images::container::{Container, Format};
use crate::images::{Decoder, Image, Loaded, Precision, Stack};
use crate::material::TextureShape;

/// The mip levels that a texture gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Levels {
    All,
    /// As evaluation at points samples it.
    First,
}

impl Levels {
    fn of<T>(self, all: &[T]) -> &[T] {
        match self {
            Levels::All => all,
            Levels::First => &all[..1],
        }
    }
}

pub(super) fn view_dimension(shape: TextureShape) -> TextureViewDimension {
    match shape {
        TextureShape::Flat => TextureViewDimension::D2,
        TextureShape::Array => TextureViewDimension::D2Array,
        TextureShape::Volume => TextureViewDimension::D3,
        TextureShape::Cube => TextureViewDimension::Cube,
    }
}

pub(super) struct Uploader<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub warnings: &'a mut Vec<Diagnostic>,
    pub decoder: Decoder,
    pub levels: Levels,
}

impl Uploader<'_> {
    pub fn upload(&mut self, loaded: Loaded) -> wgpu::TextureView {
        if let Loaded::Packed(packed) = &loaded
            && let Some(format) = self.compressed_format(packed)
        {
            let levels = self.levels.of(&packed.levels);
            let size = [packed.size[0], packed.size[1], packed.slices];
            let texture = self.create(packed.shape, format, size, levels.len());
            for (level, bytes) in (0..).zip(levels) {
                self.write(&texture, level, None, bytes);
            }
            return view(&texture, packed.shape);
        }
        self.upload_images(loaded.decoded())
    }

    /// The format in which the device takes the blocks as they are.
    fn compressed_format(&self, packed: &Container) -> Option<TextureFormat> {
        let format = match packed.format {
            Format::Bc1 => TextureFormat::Bc1RgbaUnorm,
            Format::Bc2 => TextureFormat::Bc2RgbaUnorm,
            Format::Bc3 => TextureFormat::Bc3RgbaUnorm,
            Format::Bc4 { signed: false } => TextureFormat::Bc4RUnorm,
            Format::Bc4 { signed: true } => TextureFormat::Bc4RSnorm,
            Format::Bc5 { signed: false } => TextureFormat::Bc5RgUnorm,
            Format::Bc5 { signed: true } => TextureFormat::Bc5RgSnorm,
            Format::Bc6 { signed: false } => TextureFormat::Bc6hRgbUfloat,
            Format::Bc6 { signed: true } => TextureFormat::Bc6hRgbFloat,
            Format::Bc7 => TextureFormat::Bc7RgbaUnorm,
            _ => return None,
        };
        let feature = match packed.shape {
            TextureShape::Volume => Features::TEXTURE_COMPRESSION_BC_SLICED_3D,
            _ => Features::TEXTURE_COMPRESSION_BC,
        };
        let [side, slices] = self.limits(packed.shape);
        let fits = self.device.features().contains(feature)
            && packed.slices <= slices
            && (packed.size.iter()).all(|&own| own <= side && own.is_multiple_of(4));
        let srgb = self.decoder.is_srgb_format(packed.format.precision());
        let format = if srgb {
            format.add_srgb_suffix()
        } else {
            format
        };
        (fits && (format != format.remove_srgb_suffix()) == srgb).then_some(format)
    }

    /// The longest side, and the most slices.
    fn limits(&self, shape: TextureShape) -> [u32; 2] {
        let limits = self.device.limits();
        match shape {
            TextureShape::Volume => [limits.max_texture_dimension_3d; 2],
            _ => [
                limits.max_texture_dimension_2d,
                limits.max_texture_array_layers,
            ],
        }
    }

    fn upload_images(&mut self, mut stack: Stack) -> wgpu::TextureView {
        let (shape, [width, height, count]) = (stack.shape(), stack.size());
        let [side, most] = self.limits(shape);
        let mut warn = |message| {
            self.warnings
                .push(Diagnostic::warning(Code::Image, message))
        };
        if width.max(height) > side {
            warn(format!(
                "an image of {width} by {height} is scaled down, since the device takes at most {side} texels a side"
            ));
        }
        if count > most {
            warn(format!(
                "a texture has {count} layers, of which the device takes {most}"
            ));
        }
        if self.levels == Levels::All || width.max(height) > side {
            stack = stack.mipmapped(self.decoder);
        }
        let all = stack.levels();
        let too_large = all.partition_point(|level| level[0].width().max(level[0].height()) > side);
        let levels = self.levels.of(&all[too_large.min(all.len() - 1)..]);
        let first = &levels[0][0];
        let srgb = self.decoder.is_srgb_format(first.precision());
        let format = match first.precision() {
            Precision::U8 if srgb => TextureFormat::Rgba8UnormSrgb,
            Precision::U8 => TextureFormat::Rgba8Unorm,
            _ if (self.device.features()).contains(Features::FLOAT32_FILTERABLE) => {
                TextureFormat::Rgba32Float
            }
            _ => TextureFormat::Rgba16Float,
        };
        let size = [
            first.width(),
            first.height(),
            most.min(levels[0].len() as u32),
        ];
        let texture = self.create(shape, format, size, levels.len());
        for (level, slices) in (0..).zip(levels) {
            for (slice, image) in (0..most).zip(slices) {
                self.write(&texture, level, Some(slice), &bytes(image, format, srgb));
            }
        }
        view(&texture, shape)
    }

    fn create(
        &self,
        shape: TextureShape,
        format: TextureFormat,
        [width, height, depth_or_array_layers]: [u32; 3],
        levels: usize,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("matdag"),
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers,
            },
            mip_level_count: levels as u32,
            sample_count: 1,
            dimension: match shape {
                TextureShape::Volume => TextureDimension::D3,
                _ => TextureDimension::D2,
            },
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    /// Fills one slice of a level, or all of them.
    fn write(&self, texture: &wgpu::Texture, mip_level: u32, slice: Option<u32>, bytes: &[u8]) {
        let size = texture
            .size()
            .mip_level_size(mip_level, texture.dimension());
        let mut size = size.physical_size(texture.format());
        let mut target = wgpu::TexelCopyTextureInfo {
            mip_level,
            ..texture.as_image_copy()
        };
        if let Some(slice) = slice {
            (target.origin.z, size.depth_or_array_layers) = (slice, 1);
        }
        let rows = size.height / texture.format().block_dimensions().1;
        // Unlike a copy between resources, `write_texture` takes rows of any length.
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(
                (bytes.len() / (rows * size.depth_or_array_layers) as usize) as u32,
            ),
            rows_per_image: Some(rows),
        };
        self.queue.write_texture(target, bytes, layout, size);
    }
}

fn view(texture: &wgpu::Texture, shape: TextureShape) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(view_dimension(shape)),
        ..Default::default()
    })
}

fn bytes(image: &Image, format: TextureFormat, srgb: bool) -> Cow<'_, [u8]> {
    if format != TextureFormat::Rgba32Float {
        return image.packed(srgb);
    }
    let count = image.width() as usize * image.height() as usize;
    super::bytes_of((0..count).flat_map(|at| image.texel(at, srgb))).into()
}

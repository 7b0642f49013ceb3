//! An off-screen target.

use std::time::{Duration, Instant};

use wgpu::{TextureFormat, TextureUsages};

use super::{Gpu, Mesh, Pass, Scene, device};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::images::{Image, Texels};

pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// A colour and a depth target that can be read back.
#[derive(Clone, Debug)]
pub struct Canvas {
    gpu: Gpu,
    color: wgpu::Texture,
    depth: wgpu::Texture,
    background: wgpu::Color,
}

impl Canvas {
    /// The format for pictures.
    pub const SRGB: TextureFormat = TextureFormat::Rgba8UnormSrgb;
    /// The format for exact values. It cannot blend.
    pub const FLOAT: TextureFormat = TextureFormat::Rgba32Float;

    /// A canvas with a black background, in [`Canvas::SRGB`] or [`Canvas::FLOAT`].
    pub fn new(gpu: &Gpu, width: u32, height: u32, format: TextureFormat) -> Result<Canvas, Error> {
        if ![Canvas::SRGB, Canvas::FLOAT].contains(&format) {
            return Err(Diagnostic::error(
                Code::Unsupported,
                format!("a canvas cannot be {format:?}"),
            )
            .into());
        }
        let target = |format, usage| {
            device::texture(
                gpu.device(),
                [width, height],
                1,
                format,
                usage | TextureUsages::RENDER_ATTACHMENT,
            )
        };
        Ok(device::checked(gpu.device(), || Canvas {
            gpu: gpu.clone(),
            color: target(format, TextureUsages::COPY_SRC),
            depth: target(DEPTH, TextureUsages::empty()),
            background: wgpu::Color::BLACK,
        })?)
    }

    /// Changes the colour that each drawing starts from.
    pub fn with_background(mut self, background: wgpu::Color) -> Canvas {
        self.background = background;
        self
    }

    /// The pass that draws a [`Mesh`] onto this canvas, with `scene` in bind group 0.
    pub fn pass(&self, scene: &Scene) -> Pass {
        let mut pass = Pass::new(&[self.color.format()]).with_group(0, scene.layout());
        pass.vertex_buffers.push(Mesh::LAYOUT);
        pass.depth = Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        });
        pass
    }

    /// Clears the canvas, runs the draws that `record` makes, and waits for them.
    pub fn draw(&self, record: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Result<(), Error> {
        let (device, queue) = (self.gpu.device(), self.gpu.queue());
        Ok(device::run(device, queue, |encoder| {
            record(&mut self.begin(encoder, None))
        })?)
    }

    /// The same as commands, which the caller submits.
    pub fn encode(&self, record: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> wgpu::CommandBuffer {
        let mut encoder = self
            .gpu
            .device()
            .create_command_encoder(&Default::default());
        record(&mut self.begin(&mut encoder, None));
        encoder.finish()
    }

    pub(super) fn begin<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        timestamps: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> wgpu::RenderPass<'e> {
        let color = self.color.create_view(&Default::default());
        begin(
            encoder,
            &color,
            self.background,
            Some(&self.depth),
            timestamps,
        )
    }

    /// The shortest wall-clock time of `runs` calls of [`Canvas::draw`], after one to warm up.
    /// The pipelines can be any that suit the canvas. The time includes submitting and waiting,
    /// so compare materials with a [`DrawTimer`](super::DrawTimer).
    pub fn time(
        &self,
        runs: u32,
        record: impl Fn(&mut wgpu::RenderPass<'_>),
    ) -> Result<Duration, Error> {
        self.draw(&record)?;
        (0..runs.max(1)).try_fold(Duration::MAX, |shortest, _| {
            let start = Instant::now();
            self.draw(&record)?;
            Ok(shortest.min(start.elapsed()))
        })
    }

    /// The pixels.
    pub fn read(&self) -> Result<Image, Error> {
        let (width, height) = (self.color.width(), self.color.height());
        let is_float = self.color.format() == Canvas::FLOAT;
        let row = width * if is_float { 16 } else { 4 };
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(stride) * u64::from(height);
        let padded = device::read_back(
            self.gpu.device(),
            self.gpu.queue(),
            size,
            |encoder, buffer| {
                let layout = wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(stride),
                    ..Default::default()
                };
                encoder.copy_texture_to_buffer(
                    self.color.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    self.color.size(),
                );
            },
        )?;
        let rows = padded
            .chunks(stride as usize)
            .map(|padded| padded[..row as usize].as_chunks::<4>().0);
        let texels = if is_float {
            Texels::F32(
                rows.flat_map(|words| words.as_chunks().0)
                    .map(|texel| texel.map(f32::from_le_bytes))
                    .collect(),
            )
        } else {
            Texels::U8(rows.flatten().copied().collect())
        };
        Ok(Image::new(width, height, texels)?)
    }
}

pub(super) fn begin<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    background: wgpu::Color,
    depth: Option<&wgpu::Texture>,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
) -> wgpu::RenderPass<'e> {
    let depth = depth.map(|depth| depth.create_view(&Default::default()));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(background),
                store: wgpu::StoreOp::Store,
            },
        })],
        depth_stencil_attachment: depth.as_ref().map(|view| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }
        }),
        timestamp_writes,
        ..Default::default()
    })
}

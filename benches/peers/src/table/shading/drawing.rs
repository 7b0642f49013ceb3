//! Filling a canvas with a fragment shader. All textures show one image, through one sampler.

use matdag::runtime::wgpu::util::{BufferInitDescriptor, DeviceExt};
use matdag::runtime::{Canvas, Gpu, Runtime, wgpu};
use matdag::{Image, Texels, TextureEncoding};

use super::fragment::{Fragment, HOST};
use crate::Result;

const CANVAS_SIDE: u32 = 128;
const IMAGE_SIDE: u32 = 64;
/// The canvas is filled so many times over, so that shading outweighs submitting.
const LAYERS: u32 = 8;

pub struct Painter {
    gpu: Gpu,
    canvas: Canvas,
    vertex: wgpu::ShaderModule,
    image: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

pub struct Prepared {
    pipeline: wgpu::RenderPipeline,
    group: Option<wgpu::BindGroup>,
}

impl Painter {
    pub fn new() -> Result<Painter> {
        let gpu = Gpu::headless()?;
        let mut random = fastrand::Rng::with_seed(1);
        let texels = (0..IMAGE_SIDE.pow(2)).map(|_| random.u32(..).to_le_bytes());
        let image = Image::new(IMAGE_SIDE, IMAGE_SIDE, Texels::U8(texels.collect()));
        let image = image.map_err(matdag::Error::from)?;
        Ok(Painter {
            canvas: Canvas::new(&gpu, CANVAS_SIDE, CANVAS_SIDE, Canvas::FLOAT)?,
            vertex: module(&gpu, &[HOST, include_str!("vertex.wgsl")].concat()),
            image: Runtime::new(gpu.device(), gpu.queue())
                .upload(&image, TextureEncoding::Linear)?,
            sampler: gpu.device().create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            gpu,
        })
    }

    pub fn adapter(&self) -> &str {
        self.gpu.name()
    }

    pub fn prepare(&self, fragment: &Fragment) -> Prepared {
        let device = self.gpu.device();
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &self.vertex,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: wgpu::TextureFormat::Depth32Float,
                depth_write_enabled: Some(false),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &module(&self.gpu, &fragment.wgsl),
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(Canvas::FLOAT.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let buffer = (!fragment.uniforms.is_empty()).then(|| {
            device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents: &fragment.uniforms,
                usage: wgpu::BufferUsages::UNIFORM,
            })
        });
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let texture = |&binding| entry(binding, wgpu::BindingResource::TextureView(&self.image));
        let sampler = |&binding| entry(binding, wgpu::BindingResource::Sampler(&self.sampler));
        let entries: Vec<_> = (buffer
            .iter()
            .map(|buffer| entry(0, buffer.as_entire_binding())))
        .chain(fragment.textures.iter().map(texture))
        .chain(fragment.samplers.iter().map(sampler))
        .collect();
        let group = (!entries.is_empty()).then(|| {
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries,
            })
        });
        Prepared { pipeline, group }
    }

    pub fn draw(&self, prepared: &Prepared) -> Result<()> {
        Ok(self.canvas.draw(|pass| {
            pass.set_pipeline(&prepared.pipeline);
            pass.set_bind_group(0, &prepared.group, &[]);
            pass.draw(0..3, 0..LAYERS);
        })?)
    }

    /// Whether 19 pixels in 20 agree. Rounding moves the edges of a pattern, and the compilers need
    /// not agree where a result is not finite.
    pub fn draws_alike(&self, a: &Prepared, b: &Prepared) -> Result<bool> {
        let (a, b) = (self.picture(a)?, self.picture(b)?);
        let differ = |(a, b): (&f32, &f32)| (a - b).abs() > 0.02 * a.abs().max(1.0);
        let unlike = a
            .iter()
            .zip(&b)
            .filter(|(a, b)| a.iter().zip(*b).any(differ));
        Ok(unlike.count() * 20 <= a.len())
    }

    fn picture(&self, prepared: &Prepared) -> Result<Vec<[f32; 4]>> {
        self.draw(prepared)?;
        match self.canvas.read()?.texels() {
            Texels::F32(texels) => Ok(texels.clone()),
            _ => Err("a float canvas gave other texels".into()),
        }
    }
}

fn module(gpu: &Gpu, wgsl: &str) -> wgpu::ShaderModule {
    gpu.device()
        .create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl.into()),
        })
}

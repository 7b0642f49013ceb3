//! The light of the surroundings, prefiltered for the externs of a material's own lighting.

use wgpu::{BindingResource, TextureUsages, TextureViewDimension};

use super::{Runtime, device};
use crate::diagnostic::Error;
use crate::images::Image;
use crate::material::TextureEncoding;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const SIDE: u32 = 256;
/// From a mirror to a roughness of 1. The WGSL has the last one's number as 5.
const LEVELS: u32 = 6;

/// A cube map of radiance, each of whose mip levels is blurred for a roughness. It answers the
/// externs of a material that was compiled with [`lighting`](crate::CompileOptions::lighting).
///
/// Add [`Environment::wgsl`] to a pass's host, and [`Environment::layout`] to its groups.
#[derive(Clone, Debug)]
pub struct Environment {
    layout: wgpu::BindGroupLayout,
    bind_group: wgpu::BindGroup,
}

impl Environment {
    /// A grey room with soft boxes, lit for a camera on +z.
    pub fn studio(runtime: &Runtime) -> Result<Environment, Error> {
        Environment::prefilter(runtime, include_str!("studio.wgsl"), None)
    }

    /// An equirectangular panorama, with +y at its top and -z in its middle. Floats are linear,
    /// and integers sRGB.
    pub fn from_image(runtime: &mut Runtime, panorama: &Image) -> Result<Environment, Error> {
        let view = runtime.upload(panorama, TextureEncoding::Srgb)?;
        Environment::prefilter(runtime, include_str!("panorama.wgsl"), Some(&view))
    }

    /// The layout of its bind group: one texture and one sampler, for the fragment stage.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// Its bind group.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.bind_group
    }

    /// WGSL that declares the bind group at this index, and defines `environment_radiance`,
    /// `environment_irradiance` and `environment_transmission`.
    pub fn wgsl(group: u32) -> String {
        Environment::lookup(group) + include_str!("externs.wgsl")
    }

    /// The same, but it defines only `environment_blurred(direction, roughness)`.
    pub(super) fn lookup(group: u32) -> String {
        include_str!("lookup.wgsl").replace("$GROUP", &group.to_string())
    }

    /// `source` defines `radiance(direction)`, and may read `panorama`.
    fn prefilter(
        runtime: &Runtime,
        source: &str,
        panorama: Option<&wgpu::TextureView>,
    ) -> Result<Environment, Error> {
        let device = &runtime.device;
        let mut made = None;
        device::run(device, &runtime.queue, |encoder| {
            let painter = Painter::new(device, source);
            let (sharp, blurred) = (cube(device, SIDE.ilog2() + 1), cube(device, LEVELS));
            let flat = layout(device, TextureViewDimension::D2);
            let layout = layout(device, TextureViewDimension::Cube);
            let levels = |cube: &wgpu::Texture, first, count| {
                let view = cube.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(TextureViewDimension::Cube),
                    base_mip_level: first,
                    mip_level_count: count,
                    ..Default::default()
                });
                painter.group(&layout, &view)
            };

            let paint = painter.pipeline("paint", panorama.map(|_| &flat));
            let input = panorama.map(|view| painter.group(&flat, view));
            fill(encoder, &paint, input.as_ref(), &sharp, 0);
            let halve = painter.pipeline("halve", Some(&layout));
            for level in 1..sharp.mip_level_count() {
                let larger = levels(&sharp, level - 1, Some(1));
                fill(encoder, &halve, Some(&larger), &sharp, level);
            }
            let (blur, all) = (
                painter.pipeline("blur", Some(&layout)),
                levels(&sharp, 0, None),
            );
            for level in 0..LEVELS {
                fill(encoder, &blur, Some(&all), &blurred, level);
            }
            let bind_group = levels(&blurred, 0, None);
            made = Some(Environment { layout, bind_group });
        })?;
        Ok(made.expect("the commands were recorded"))
    }
}

struct Painter<'d> {
    device: &'d wgpu::Device,
    module: wgpu::ShaderModule,
    sampler: wgpu::Sampler,
}

impl<'d> Painter<'d> {
    fn new(device: &'d wgpu::Device, source: &str) -> Painter<'d> {
        let wgsl = [include_str!("prefilter.wgsl"), source].concat();
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Painter {
            device,
            module: device::module(device, &wgsl),
            sampler,
        }
    }

    fn group(&self, layout: &wgpu::BindGroupLayout, view: &wgpu::TextureView) -> wgpu::BindGroup {
        let resources = [
            (0, BindingResource::TextureView(view)),
            (1, BindingResource::Sampler(&self.sampler)),
        ];
        device::bind_group(self.device, layout, resources)
    }

    fn pipeline(&self, entry: &str, input: Option<&wgpu::BindGroupLayout>) -> wgpu::RenderPipeline {
        device::covering_pipeline(
            self.device,
            &self.module,
            entry,
            input.as_slice(),
            FORMAT,
            None,
        )
    }
}

fn layout(device: &wgpu::Device, view_dimension: TextureViewDimension) -> wgpu::BindGroupLayout {
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension,
        multisampled: false,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let entries = [(0, texture), (1, sampler)].map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    });
    device::group_layout(device, &entries)
}

fn cube(device: &wgpu::Device, mip_level_count: u32) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("matdag environment"),
        size: wgpu::Extent3d {
            width: SIDE,
            height: SIDE,
            depth_or_array_layers: 6,
        },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: Some(TextureViewDimension::Cube),
    })
}

/// Draws the six faces of one level. The index of the instance tells the shader which they are.
fn fill(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::RenderPipeline,
    input: Option<&wgpu::BindGroup>,
    cube: &wgpu::Texture,
    level: u32,
) {
    for face in 0..6 {
        let target = cube.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_mip_level: level,
            mip_level_count: Some(1),
            base_array_layer: face,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let mut pass = super::canvas::begin(encoder, &target, wgpu::Color::BLACK, None, None);
        pass.set_pipeline(pipeline);
        if let Some(input) = input {
            pass.set_bind_group(0, input, &[]);
        }
        let instance = 6 * level + face;
        pass.draw(0..3, instance..instance + 1);
    }
}

//! Three passes over a world.

use matdag::runtime::wgpu::util::{BufferInitDescriptor, DeviceExt};
use matdag::runtime::{Canvas, Draw, Gpu, PassId, Runtime, Scene, wgpu};
use matdag::{Error, Image};

use super::world::{Thing, World};

const VERTEX: &str = include_str!("vertex.wgsl");
const HAZE: wgpu::Color = wgpu::Color {
    r: 0.56,
    g: 0.68,
    b: 0.84,
    a: 1.0,
};

pub struct Renderer {
    gpu: Gpu,
    runtime: Runtime,
    canvas: Canvas,
    sun_depth: wgpu::TextureView,
    camera_depth: wgpu::TextureView,
}

impl Renderer {
    pub fn new(size @ [width, height]: [u32; 2]) -> Result<Renderer, Error> {
        let gpu = Gpu::headless()?;
        Ok(Renderer {
            runtime: Runtime::new(gpu.device(), gpu.queue()),
            canvas: Canvas::new(&gpu, width, height, Canvas::SRGB)?.with_background(HAZE),
            sun_depth: depth_target(gpu.device(), [width; 2]),
            camera_depth: depth_target(gpu.device(), size),
            gpu,
        })
    }

    pub fn device(&self) -> &wgpu::Device {
        self.gpu.device()
    }

    pub fn draw(&mut self, world: &mut World) -> Result<Image, Error> {
        for &(name, value) in &world.globals {
            self.runtime.set_global(name, value)?;
        }
        world.sort();
        let objects = Vec::from_iter(world.things.iter().map(|thing| thing.place));
        let [from_sun, from_camera] = [&world.sun, &world.camera].map(|camera| {
            let mut scene = Scene::new(self.gpu.device(), self.gpu.queue());
            scene.update(camera, &objects);
            scene
        });
        let (lighting_layout, lighting) = self.lighting(world);

        let color = self.canvas.pass(&from_camera);
        let mut depth = color
            .clone()
            .with_host([VERTEX, include_str!("depth.wgsl")].concat());
        depth.colors.clear();
        let color = color
            .with_host([VERTEX, include_str!("color.wgsl")].concat())
            .with_group(2, &lighting_layout);
        let [depth, color] = [depth, color].map(|pass| self.runtime.add_pass(pass));

        // What blends is sorted last, casts no shadow and hides nothing.
        let solid = world.things.partition_point(|thing| !world.blends(thing));
        let draws = self.prepare(world, solid, depth)?;
        for (target, scene) in [
            (&self.sun_depth, &from_sun),
            (&self.camera_depth, &from_camera),
        ] {
            self.draw_depth(target, |pass| record(pass, scene, &world.things, &draws));
        }
        let draws = self.prepare(world, world.things.len(), color)?;
        self.canvas.draw(|pass| {
            pass.set_bind_group(2, &lighting, &[]);
            record(pass, &from_camera, &world.things, &draws);
        })?;
        match self.runtime.take_warnings() {
            warnings if warnings.is_empty() => self.canvas.read(),
            mut warnings => Err(warnings.remove(0).into()),
        }
    }

    /// The draws of the first `count` things.
    fn prepare(
        &mut self,
        world: &mut World,
        count: usize,
        pass: PassId,
    ) -> Result<Vec<Draw>, Error> {
        let prepare = |thing: &Thing| {
            let material = world
                .materials
                .get_mut(thing.material)
                .expect("it is loaded");
            self.runtime.prepare_object(material, &thing.values, pass)
        };
        world.things[..count].iter().map(prepare).collect()
    }

    fn draw_depth(&self, view: &wgpu::TextureView, record: impl FnOnce(&mut wgpu::RenderPass<'_>)) {
        let mut encoder = self.device().create_command_encoder(&Default::default());
        record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        }));
        self.gpu.queue().submit([encoder.finish()]);
    }

    /// Bind group 2 of `color.wgsl`.
    fn lighting(&self, world: &World) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        use wgpu::{BindingResource, BindingType};
        let device = self.device();
        let sun = device.create_buffer_init(&BufferInitDescriptor {
            label: Some("sun"),
            contents: &world.sun.uniforms(),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let nearer = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let depth = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let bindings = [
            (uniform, sun.as_entire_binding()),
            (depth, BindingResource::TextureView(&self.sun_depth)),
            (comparison, BindingResource::Sampler(&nearer)),
            (depth, BindingResource::TextureView(&self.camera_depth)),
        ];
        let (types, entries): (Vec<_>, Vec<_>) = (0..)
            .zip(bindings)
            .map(|(binding, (ty, resource))| {
                let declared = wgpu::BindGroupLayoutEntry {
                    binding,
                    visibility: wgpu::ShaderStages::FRAGMENT,
                    ty,
                    count: None,
                };
                (declared, wgpu::BindGroupEntry { binding, resource })
            })
            .unzip();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("lighting"),
            entries: &types,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("lighting"),
            layout: &layout,
            entries: &entries,
        });
        (layout, group)
    }
}

fn record(pass: &mut wgpu::RenderPass<'_>, scene: &Scene, things: &[Thing], draws: &[Draw]) {
    for (at, (thing, draw)) in things.iter().zip(draws).enumerate() {
        draw.bind(pass);
        scene.bind(pass, 0, at);
        thing.mesh.draw(pass);
    }
}

fn depth_target(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("depth"),
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Depth32Float,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

//! Drawing either side's shader, and timing it with the device's own clock. Every image and the
//! sky are white, so that the pictures depend on no convention for reading them.

use matdag::runtime::wgpu::{self, util::DeviceExt};

use crate::Result;

const SIDE: u32 = 128;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
const PICTURE_BYTES: u64 = 16 * (SIDE * SIDE) as u64;
/// A draw is given so much work that it takes at least this long.
const ENOUGH_SECONDS: f64 = 0.004;

/// A pair of shaders, with the bindings of their one group.
pub struct Shading {
    pub vertex: wgpu::ShaderModule,
    pub fragment: wgpu::ShaderModule,
    pub buffers: Vec<(u32, Vec<u8>)>,
    pub textures: Vec<u32>,
    pub samplers: Vec<u32>,
    /// The binding and the offset of the number of lights.
    pub lamp_count: (u32, u64),
}

pub struct Prepared {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    lamp_count: (wgpu::Buffer, u64),
}

pub struct Stage {
    device: wgpu::Device,
    queue: wgpu::Queue,
    adapter: String,
    target: wgpu::Texture,
    white: wgpu::TextureView,
    sampler: wgpu::Sampler,
    clock: wgpu::QuerySet,
}

pub fn module(device: &wgpu::Device, wgsl: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    })
}

impl Stage {
    pub fn new() -> Result<Stage> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: wgpu::Features::TIMESTAMP_QUERY
                    | wgpu::Features::PASSTHROUGH_SHADERS,
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;
        let texture = |side, mip_level_count, format, usage| wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: 1,
            },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let white = texture(
            4,
            3,
            wgpu::TextureFormat::Rgba8Unorm,
            wgpu::TextureUsages::TEXTURE_BINDING,
        );
        let white =
            device.create_texture_with_data(&queue, &white, Default::default(), &[255; 4 * 21]);
        Ok(Stage {
            adapter: adapter.get_info().name,
            target: device.create_texture(&texture(
                SIDE,
                1,
                FORMAT,
                wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            )),
            white: white.create_view(&Default::default()),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            clock: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            device,
            queue,
        })
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    pub fn adapter(&self) -> &str {
        &self.adapter
    }

    pub fn prepare(&self, shading: &Shading) -> Prepared {
        use wgpu::{BindingResource, BindingType};
        let device = &self.device;
        let buffer = |(binding, contents): &(u32, Vec<u8>)| {
            let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
            (
                *binding,
                device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: None,
                    contents,
                    usage,
                }),
            )
        };
        let buffers: Vec<_> = shading.buffers.iter().map(buffer).collect();
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let image = BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let filter = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let bound = (buffers
            .iter()
            .map(|(binding, buffer)| (*binding, uniform, buffer.as_entire_binding())))
        .chain(
            shading
                .textures
                .iter()
                .map(|&binding| (binding, image, BindingResource::TextureView(&self.white))),
        )
        .chain(
            shading
                .samplers
                .iter()
                .map(|&binding| (binding, filter, BindingResource::Sampler(&self.sampler))),
        );
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let (layout, entries): (Vec<_>, Vec<_>) = bound
            .map(|(binding, ty, resource)| {
                (
                    wgpu::BindGroupLayoutEntry {
                        binding,
                        visibility,
                        ty,
                        count: None,
                    },
                    wgpu::BindGroupEntry { binding, resource },
                )
            })
            .unzip();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &layout,
        });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(
                &device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts: &[Some(&layout)],
                    ..Default::default()
                }),
            ),
            vertex: wgpu::VertexState {
                module: &shading.vertex,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &shading.fragment,
                entry_point: Some("main"),
                compilation_options: Default::default(),
                targets: &[Some(FORMAT.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let (binding, offset) = shading.lamp_count;
        let counting = buffers
            .iter()
            .find(|buffer| buffer.0 == binding)
            .expect("a buffer holds the count");
        Prepared {
            pipeline,
            group: device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &entries,
            }),
            lamp_count: (counting.1.clone(), offset),
        }
    }

    /// The seconds that the device takes to fill the target so many times.
    pub fn draw(&self, prepared: &Prepared, lights: u32, layers: u32) -> Result<f64> {
        let (buffer, offset) = &prepared.lamp_count;
        self.queue
            .write_buffer(buffer, *offset, &lights.to_le_bytes());
        let resolved = self.buffer(
            16,
            wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
        );
        let ticks = self.read(16, |encoder, staging| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &self.target.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                })],
                timestamp_writes: Some(wgpu::RenderPassTimestampWrites {
                    query_set: &self.clock,
                    beginning_of_pass_write_index: Some(0),
                    end_of_pass_write_index: Some(1),
                }),
                ..Default::default()
            });
            pass.set_pipeline(&prepared.pipeline);
            pass.set_bind_group(0, &prepared.group, &[]);
            pass.draw(0..3, 0..layers);
            drop(pass);
            encoder.resolve_query_set(&self.clock, 0..2, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, staging, 0, 16);
        })?;
        let [begin, end] = [0, 1].map(|at| u64::from_le_bytes(ticks.as_chunks().0[at]));
        Ok(end.wrapping_sub(begin) as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9)
    }

    /// The seconds for one fill, out of a draw that is long enough.
    pub fn time(&self, prepared: &Prepared, lights: u32) -> Result<f64> {
        for layers in (0..20).map(|power| 1 << power) {
            let seconds = self.draw(prepared, lights, layers)?;
            if seconds >= ENOUGH_SECONDS {
                return Ok(seconds / f64::from(layers));
            }
        }
        Err("the device's clock does not advance".into())
    }

    /// Whether 99 pixels in 100 agree within 2%, under all the lights.
    pub fn draws_alike(&self, a: &Prepared, b: &Prepared) -> Result<bool> {
        let (a, b) = (self.picture(a)?, self.picture(b)?);
        let agree = |(a, b): (&f32, &f32)| (a - b).abs() <= 0.02 * a.abs().max(0.1);
        let pixels = a.chunks(4).zip(b.chunks(4));
        let unlike = pixels
            .filter(|(a, b)| !a[..3].iter().zip(*b).all(agree))
            .count();
        Ok(unlike * 100 <= (SIDE * SIDE) as usize)
    }

    fn picture(&self, prepared: &Prepared) -> Result<Vec<f32>> {
        self.draw(prepared, 8, 1)?;
        let bytes = self.read(PICTURE_BYTES, |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(16 * SIDE),
                ..Default::default()
            };
            encoder.copy_texture_to_buffer(
                self.target.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                self.target.size(),
            );
        })?;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| f32::from_le_bytes(word))
            .collect())
    }

    fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// The bytes that `record` puts into the buffer that it is given.
    fn read(
        &self,
        size: u64,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>> {
        let staging = self.buffer(
            size,
            wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        );
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, &staging);
        self.queue.submit([encoder.finish()]);
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(staging.get_mapped_range(..)?.to_vec())
    }
}

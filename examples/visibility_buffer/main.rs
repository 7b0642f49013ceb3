//! Shades a visibility buffer of four materials in one compute shader, and compares the picture
//! with that of a forward renderer. It writes the one above the other.
//!
//!     cargo run --example visibility_buffer -- target/visibility_buffer.png

#[path = "../common/stage.rs"]
mod stage;

use matdag::backend::wgsl::{Binding, Sampling, ShaderSet};
use matdag::runtime::{Camera, Canvas, Gpu, GpuInstance, Object, Runtime, Scene, Tables, wgpu};
use matdag::{CompileOptions, Error, Image, Instance, Texels};

/// Each material, with the colour that its instances change.
const MATERIALS: [(&str, &str); 4] = [
    ("painted_metal", "tint"),
    ("procedural", "light"),
    ("normal_mapped", "glaze"),
    ("bumpy", "clay"),
];
const COLUMNS: u32 = 6;
const VERTICES: u32 = 32 * 16 * 6;
const SIZE: [u32; 2] = [576, 384];
const GEOMETRY: &str = include_str!("geometry.wgsl");

/// An instance for each ball, in a row for each material.
fn instances(options: &CompileOptions) -> Result<Vec<Instance>, Error> {
    let mut all = Vec::new();
    for (name, color) in MATERIALS {
        let parent = stage::open(name, options)?;
        for column in 0..COLUMNS {
            let mut instance = parent.child();
            stage::recolor(&mut instance, color, column as f32 / COLUMNS as f32)?;
            all.push(instance);
        }
    }
    Ok(all)
}

/// The view and the balls, each of which has these rows.
fn scene(
    gpu: &Gpu,
    rows: impl Iterator<Item = [u32; 2]>,
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let camera = Camera::looking_at([2.5, 1.5, 8.0], [2.5, 1.5, 0.0], 0.52, 1.5);
    let records = rows.zip(0..).flat_map(|(rows, ball): (_, u32)| {
        let object = Object::at([ball % COLUMNS, ball / COLUMNS, 0].map(f64::from), 0.48);
        stage::record(&object, &camera, rows, ball / COLUMNS)
    });
    stage::scene_group(gpu.device(), &camera, &Vec::from_iter(records))
}

/// The picture with the default options, and a draw for each ball.
pub fn forward(gpu: &Gpu) -> Result<Image, Error> {
    let mut runtime = Runtime::new(gpu.device(), gpu.queue());
    let instances = instances(&Default::default())?;
    let (layout, scene) = scene(gpu, instances.iter().map(|_| [0; 2]));
    let canvas = Canvas::new(gpu, SIZE[0], SIZE[1], Canvas::FLOAT)?;
    let mut pass = canvas.pass(&Scene::new(gpu.device(), gpu.queue()));
    pass.vertex_buffers.clear();
    let host = [stage::SHADE, GEOMETRY, include_str!("forward.wgsl")].concat();
    let lit = runtime.add_pass(pass.with_group(0, &layout).with_host(host));
    let draws = instances
        .into_iter()
        .map(|own| runtime.prepare(&mut GpuInstance::new(own), lit));
    let draws: Vec<_> = draws.collect::<Result<_, _>>()?;
    canvas.draw(|pass| {
        pass.set_bind_group(0, &scene, &[]);
        for (draw, ball) in draws.iter().zip(0..) {
            draw.bind(pass);
            pass.draw(0..VERTICES, ball..ball + 1);
        }
    })?;
    canvas.read()
}

/// The picture with one draw and one dispatch.
pub fn deferred(gpu: &Gpu) -> Result<Image, Error> {
    use wgpu::BufferUsages as Usage;
    let device = gpu.device();
    let mut runtime = Runtime::new(device, gpu.queue()).with_stages(wgpu::ShaderStages::COMPUTE);
    let mut options = CompileOptions::default();
    (options.binding, options.sampling) = (Binding::Table, Sampling::Gradient);
    let (instances, mut tables) = (instances(&options)?, Tables::default());
    let set = ShaderSet::new(
        instances
            .iter()
            .step_by(COLUMNS as usize)
            .map(Instance::shader),
    )?;
    let keys = instances.into_iter().map(|own| tables.insert(own));
    let keys: Vec<_> = keys.collect::<Result<_, _>>()?;
    runtime.update_tables(&mut tables)?;
    let places: Vec<_> = keys
        .iter()
        .map(|&key| tables.place(key))
        .collect::<Result<_, _>>()?;
    let batches = places.iter().step_by(COLUMNS as usize).map(|own| own.batch);
    let materials = runtime.set_bind_group(&set, &tables, &Vec::from_iter(batches))?;
    let (scene_layout, scene) = scene(
        gpu,
        places.iter().map(|own| [own.instance_row, own.object_row]),
    );
    let wgsl = [
        set.library(),
        stage::SHADE,
        GEOMETRY,
        include_str!("deferred.wgsl"),
    ]
    .concat();
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    });

    let [visibility, depth] = [VISIBILITY, DEPTH].map(|format| target(device, format));
    let size = u64::from(SIZE[0] * SIZE[1]) * 16;
    let [colors, staging] = [
        Usage::STORAGE | Usage::COPY_SRC,
        Usage::MAP_READ | Usage::COPY_DST,
    ]
    .map(|usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    });
    let integers = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Uint,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let entries = [
        (integers, wgpu::BindingResource::TextureView(&visibility)),
        (
            stage::buffer(wgpu::BufferBindingType::Storage { read_only: false }),
            colors.as_entire_binding(),
        ),
    ];
    let (screen_layout, screen) = stage::group(device, wgpu::ShaderStages::COMPUTE, entries);
    let set_layout = runtime.set_layout(&set)?;
    let groups = [&scene_layout, &set_layout, &screen_layout].map(Some);
    let [for_drawing, for_shading] = [&groups[..2], &groups].map(|bind_group_layouts| {
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        })
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = begin(&mut encoder, &visibility, &depth);
    pass.set_pipeline(&drawing(device, &module, &for_drawing));
    pass.set_bind_group(0, &scene, &[]);
    pass.set_bind_group(1, &materials, &[]);
    pass.draw(0..VERTICES, 0..COLUMNS * MATERIALS.len() as u32);
    drop(pass);

    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(
        &device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&for_shading),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        }),
    );
    for (index, group) in (0..).zip([&scene, &materials, &screen]) {
        pass.set_bind_group(index, group, &[]);
    }
    pass.dispatch_workgroups(SIZE[0] / 8, SIZE[1] / 8, 1);
    drop(pass);

    encoder.copy_buffer_to_buffer(&colors, 0, &staging, 0, size);
    encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., drop);
    gpu.queue().submit([encoder.finish()]);
    device
        .poll(wgpu::PollType::wait_indefinitely())
        .expect("the device is there");
    let bytes = staging.get_mapped_range(..).expect("the buffer is mapped");
    let texels = bytes.as_chunks::<4>().0.as_chunks::<4>().0.iter();
    let texels = texels.map(|texel| texel.map(f32::from_le_bytes)).collect();
    Ok(Image::new(SIZE[0], SIZE[1], Texels::F32(texels))?)
}

const VISIBILITY: wgpu::TextureFormat = wgpu::TextureFormat::Rg32Uint;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

fn target(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: SIZE[0],
            height: SIZE[1],
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn begin<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'e> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

fn drawing(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState {
            cull_mode: Some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(VISIBILITY.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// The colours of a picture of floats.
pub fn colors(image: &Image) -> &[[f32; 4]] {
    let Texels::F32(texels) = image.texels() else {
        panic!("both pictures hold floats");
    };
    texels
}

/// For each pixel that shows a ball in either picture, the largest difference of a channel, sorted.
pub fn differences(a: &Image, b: &Image) -> Vec<f32> {
    let pairs = colors(a)
        .iter()
        .zip(colors(b))
        .filter(|(a, b)| a[..3] != [0.0; 3] || b[..3] != [0.0; 3]);
    let mut all = Vec::from_iter(pairs.map(|(a, b)| {
        (0..3)
            .map(|at| (a[at] - b[at]).abs())
            .max_by(f32::total_cmp)
            .unwrap_or(0.0)
    }));
    all.sort_by(f32::total_cmp);
    all
}

fn main() -> Result<(), Error> {
    let gpu = Gpu::headless()?;
    let pictures = [deferred(&gpu)?, forward(&gpu)?];
    let all = differences(&pictures[0], &pictures[1]);
    let (mean, high) = (
        all.iter().sum::<f32>() / all.len() as f32,
        all[all.len() * 99 / 100],
    );
    println!(
        "the pictures differ by {mean:.5} in the mean, and by {high:.5} at the 99th percentile"
    );
    let encode = |texel: &[f32; 4]| texel.map(|x| (x.powf(1.0 / 2.2) * 255.0).round() as u8);
    let both = Texels::U8(pictures.iter().flat_map(colors).map(encode).collect());
    let out = std::env::args_os()
        .nth(1)
        .unwrap_or("target/visibility_buffer.png".into());
    matdag::write_atomically(out, Image::new(SIZE[0], 2 * SIZE[1], both)?.encode()?)
}

//! What the examples with tables share: compiling a fixture, and the engine's own buffers.

use std::path::Path;

use matdag::runtime::wgpu::util::{BufferInitDescriptor, DeviceExt};
use matdag::runtime::{Camera, Object, wgpu};
use matdag::{CompileOptions, Error, Instance, Source, Value};

pub const SHADE: &str = include_str!("shade.wgsl");

pub fn open(name: &str, options: &CompileOptions) -> Result<Instance, Error> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let source = Source::open(fixtures.join(name).with_extension("json"))?;
    let material = matdag::compile(&matdag::import(&source, &Default::default())?.dag, options)?;
    Ok(Instance::new(material).with_image_folder(fixtures))
}

pub fn recolor(instance: &mut Instance, parameter: &str, hue: f32) -> Result<(), Error> {
    let [r, g, b] = [0.0, 1.0, 2.0]
        .map(|third| 0.45 + 0.4 * ((hue + third / 3.0) * std::f32::consts::TAU).cos());
    match instance.value(parameter) {
        Some(Value::Float4(_)) => instance.set(parameter, [r, g, b, 1.0]),
        _ => instance.set(parameter, [r, g, b]),
    }
}

/// A `Record` of `shade.wgsl`.
pub fn record(
    object: &Object,
    camera: &Camera,
    [instance_row, object_row]: [u32; 2],
    material: u32,
) -> Vec<u8> {
    let words = [instance_row, object_row, material, 0].map(u32::to_le_bytes);
    [&object.uniforms(camera), words.as_flattened()].concat()
}

/// The group with the view at binding 0, and the records of all objects at binding 1.
pub fn scene_group(
    device: &wgpu::Device,
    camera: &Camera,
    records: &[u8],
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE;
    let [view, records] = [&camera.uniforms(), records].map(|contents| {
        device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    });
    let entries = [
        (
            buffer(wgpu::BufferBindingType::Uniform),
            view.as_entire_binding(),
        ),
        (
            buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            records.as_entire_binding(),
        ),
    ];
    group(
        device,
        wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE,
        entries,
    )
}

pub fn buffer(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}

pub fn group(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    entries: [(wgpu::BindingType, wgpu::BindingResource<'_>); 2],
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let types = [0, 1].map(|binding| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: entries[binding as usize].0,
        count: None,
    });
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &types,
    });
    let entries = [0, 1].map(|binding| wgpu::BindGroupEntry {
        binding,
        resource: entries[binding as usize].1.clone(),
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    });
    (layout, group)
}

//! Our lit shader, inside a host.

use matdag::runtime::wgpu;
use matdag::{Instance, VertexSemantic};

use super::stage::{Shading, module};
use super::{Mode, lamp};
use crate::Result;
use crate::compilers::{lit_options, our_dag};
use crate::documents::Document;

const WORLD: u32 = 100;
const LAMP_COUNT_OFFSET: u64 = 96 + 64 + 64 + 8;

pub fn shading(device: &wgpu::Device, document: &Document, mode: Mode) -> Result<Shading> {
    let mut options = lit_options();
    (options.material_group, options.view_group) = (0, 1);
    let dag = match mode {
        Mode::Class => our_dag(document)?,
        Mode::Instance => our_dag(document)?.instantiate()?,
    };
    let mut instance = Instance::new(matdag::compile(&dag, &options)?);
    instance.flush();
    let attribute = |semantic| match semantic {
        VertexSemantic::Position => "vertex.position = at.position;",
        VertexSemantic::Normal => "vertex.normal = at.normal;",
        VertexSemantic::Tangent => "vertex.tangent = vec4f(at.tangent, 1.0);",
        VertexSemantic::TexCoord0 => "vertex.uv0 = vec2f(at.uv.x, 1.0 - at.uv.y);",
        _ => "",
    };
    let attributes: String = instance
        .variant()
        .ir()
        .vertex_semantics()
        .iter()
        .map(attribute)
        .collect();
    let host = include_str!("host.wgsl").replace("$ATTRIBUTES", &attributes);
    let module = module(
        device,
        &[
            instance.shader().library(),
            include_str!("corner.wgsl"),
            &host,
        ]
        .concat(),
    );
    let layout = instance.shader().layout();
    let mut buffers = vec![(WORLD, world())];
    buffers.extend((layout.uniform_size > 0).then(|| (0, instance.uniforms().to_vec())));
    Ok(Shading {
        vertex: module.clone(),
        fragment: module,
        buffers,
        textures: layout
            .textures
            .iter()
            .map(|x| x.binding)
            .chain([WORLD + 1, WORLD + 2])
            .collect(),
        samplers: layout
            .samplers
            .iter()
            .map(|x| x.binding)
            .chain([WORLD + 3])
            .collect(),
        lamp_count: (WORLD, LAMP_COUNT_OFFSET),
    })
}

/// The bytes of `World`.
fn world() -> Vec<u8> {
    let moved = |z: f32| {
        [
            1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., z, 1.,
        ]
    };
    let camera = [0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let lamps = (0..8)
        .map(lamp)
        .flat_map(|[x, y, z]| [x, y, z, 0.0, 1.0, 1.0, 1.0, 1.0]);
    let floats = [
        &moved(3.5)[..],
        &camera,
        &moved(-3.0),
        &moved(0.0),
        &[1.0, 2.0, 0.0, 0.0],
    ]
    .concat();
    floats
        .into_iter()
        .chain(lamps)
        .flat_map(f32::to_le_bytes)
        .collect()
}

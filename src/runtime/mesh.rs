//! Meshes with every attribute that a material can ask for.

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::bytes_of;
use crate::backend::cpu::Point;
use crate::mesh::shapes;

/// Indexed triangles on the device.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl Mesh {
    /// The layout of its one vertex buffer, with locations 0 to 5.
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: 72,
        attributes: Mesh::FULL_LAYOUT.attributes.split_at(6).0,
        ..Mesh::FULL_LAYOUT
    };

    /// The layout of a [full](Mesh::full) mesh, which has every vertex semantic.
    pub const FULL_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: 104,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4, 2 => Float32x2, 3 => Float32x3, 4 => Float32x4, 5 => Float32x2, 6 => Float32x2, 7 => Float32x2, 8 => Float32x4],
    };

    /// A mesh whose triangles run anticlockwise. Only the attributes of a point are used.
    pub fn new(device: &wgpu::Device, vertices: &[Point], triangles: &[[u32; 3]]) -> Mesh {
        Mesh::with_attributes(Mesh::LAYOUT.attributes.len(), device, vertices, triangles)
    }

    /// The same with the third and fourth UV sets and the second colour, in [`Mesh::FULL_LAYOUT`].
    pub fn full(device: &wgpu::Device, vertices: &[Point], triangles: &[[u32; 3]]) -> Mesh {
        Mesh::with_attributes(
            Mesh::FULL_LAYOUT.attributes.len(),
            device,
            vertices,
            triangles,
        )
    }

    fn with_attributes(
        count: usize,
        device: &wgpu::Device,
        vertices: &[Point],
        triangles: &[[u32; 3]],
    ) -> Mesh {
        let attributes = |at: &Point| {
            [
                &at.position[..],
                &at.color,
                &at.uv,
                &at.normal,
                &at.tangent,
                &at.uv1,
                &at.uv2,
                &at.uv3,
                &at.color1,
            ][..count]
                .concat()
        };
        let indices = triangles
            .iter()
            .flatten()
            .flat_map(|index| index.to_le_bytes());
        let buffer = |contents: Vec<u8>, usage| {
            device.create_buffer_init(&BufferInitDescriptor {
                label: Some("matdag"),
                contents: &contents,
                usage,
            })
        };
        Mesh {
            vertices: buffer(
                bytes_of(vertices.iter().flat_map(attributes)),
                wgpu::BufferUsages::VERTEX,
            ),
            indices: buffer(indices.collect(), wgpu::BufferUsages::INDEX),
        }
    }

    /// The white square from -1 to 1 that faces +z, with UVs from 0 to 1.
    pub fn plane(device: &wgpu::Device) -> Mesh {
        Mesh::grid(device, [1, 1], shapes::on_plane)
    }

    /// The white sphere of radius 1. u runs once around it, and is 0.5 at +z.
    pub fn sphere(device: &wgpu::Device) -> Mesh {
        Mesh::grid(device, [64, 32], shapes::on_sphere)
    }

    /// A sheet of quads. `point` gives the vertex at each u and v, which run from 0 to 1, to the
    /// right and down as its front is seen.
    pub fn grid(
        device: &wgpu::Device,
        [columns, rows]: [u32; 2],
        point: impl Fn(f32, f32) -> Point,
    ) -> Mesh {
        let (vertices, triangles) = shapes::grid([columns, rows], point);
        Mesh::new(device, &vertices, &triangles)
    }

    /// Sets its buffers, and draws it once.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let indices = self.bind(pass);
        if !indices.is_empty() {
            pass.draw_indexed(indices, 0, 0..1);
        }
    }

    /// Sets its buffers, unless it is empty, and gives the indices to draw.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) -> std::ops::Range<u32> {
        // wgpu refuses an empty slice.
        if self.indices.size() == 0 || self.vertices.size() == 0 {
            return 0..0;
        }
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        0..self.indices.size() as u32 / 4
    }
}

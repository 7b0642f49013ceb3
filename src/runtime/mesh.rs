//! Meshes with every attribute that a material can ask for.

use std::f32::consts::PI;

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::bytes_of;
use crate::backend::cpu::Point;

/// Indexed triangles on the device.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl Mesh {
    /// The layout of its one vertex buffer.
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: 104,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4, 2 => Float32x2, 3 => Float32x3, 4 => Float32x4, 5 => Float32x2, 6 => Float32x2, 7 => Float32x2, 8 => Float32x4],
    };

    /// A mesh whose triangles run anticlockwise. Only the attributes of a point are used.
    pub fn new(device: &wgpu::Device, vertices: &[Point], triangles: &[[u32; 3]]) -> Mesh {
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
            ]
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
        Mesh::grid(device, [1, 1], |u, v| Point {
            position: [2.0 * u - 1.0, 1.0 - 2.0 * v, 0.0],
            ..Point::at_uv([u, v])
        })
    }

    /// The white sphere of radius 1. u runs once around it, and is 0.5 at +z.
    pub fn sphere(device: &wgpu::Device) -> Mesh {
        Mesh::grid(device, [64, 32], |u, v| {
            let (east, front) = ((2.0 * u - 1.0) * PI).sin_cos();
            let (radius, up) = (v * PI).sin_cos();
            let normal = [radius * east, up, radius * front];
            Point {
                position: normal,
                normal,
                tangent: [front, 0.0, -east, 1.0],
                ..Point::at_uv([u, v])
            }
        })
    }

    /// A sheet of quads. `point` gives the vertex at each u and v, which run from 0 to 1, to the
    /// right and down as its front is seen.
    pub fn grid(
        device: &wgpu::Device,
        [columns, rows]: [u32; 2],
        point: impl Fn(f32, f32) -> Point,
    ) -> Mesh {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for row in 0..=rows {
            for column in 0..=columns {
                if row < rows && column < columns {
                    let here = vertices.len() as u32;
                    let below = here + columns + 1;
                    triangles.extend([[here, below, here + 1], [here + 1, below, below + 1]]);
                }
                vertices.push(point(
                    column as f32 / columns as f32,
                    row as f32 / rows as f32,
                ));
            }
        }
        Mesh::new(device, &vertices, &triangles)
    }

    /// Sets its buffers, and draws it once.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        // wgpu refuses an empty slice.
        if self.indices.size() > 0 && self.vertices.size() > 0 {
            pass.set_vertex_buffer(0, self.vertices.slice(..));
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..self.indices.size() as u32 / 4, 0, 0..1);
        }
    }
}

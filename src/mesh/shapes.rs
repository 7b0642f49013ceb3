//! The shapes that stand in for a mesh.

use std::f32::consts::PI;

use super::Mesh;
use crate::backend::cpu::Point;

impl Mesh {
    /// The square from -1 to 1 that faces +z, with UVs from 0 to 1 and this many quads a side.
    pub fn plane(segments: u32) -> Mesh {
        Mesh::grid([segments.max(1); 2], on_plane)
    }

    /// The sphere of radius 1, with this many quads from pole to pole. u runs once around it, and
    /// is 0.5 at +z.
    pub fn sphere(segments: u32) -> Mesh {
        Mesh::grid([2, 1].map(|times| times * segments.max(2)), on_sphere)
    }

    fn grid(quads: [u32; 2], point: impl Fn(f32, f32) -> Point) -> Mesh {
        let (vertices, triangles) = grid(quads, point);
        let mut mesh = Mesh {
            transform: super::IDENTITY,
            triangles,
            positions: vertices.iter().map(|at| at.position).collect(),
            normals: vertices.iter().map(|at| at.normal).collect(),
            tangents: vertices.iter().map(|at| at.tangent).collect(),
            ..Mesh::default()
        };
        mesh.uvs[0] = vertices.iter().map(|at| at.uv).collect();
        mesh
    }
}

pub(crate) fn on_plane(u: f32, v: f32) -> Point {
    Point {
        position: [2.0 * u - 1.0, 1.0 - 2.0 * v, 0.0],
        ..Point::at_uv([u, v])
    }
}

pub(crate) fn on_sphere(u: f32, v: f32) -> Point {
    let (east, front) = ((2.0 * u - 1.0) * PI).sin_cos();
    let (radius, up) = (v * PI).sin_cos();
    let normal = [radius * east, up, radius * front];
    Point {
        position: normal,
        normal,
        tangent: [front, 0.0, -east, 1.0],
        ..Point::at_uv([u, v])
    }
}

/// The vertices and triangles of a sheet of quads. u and v run from 0 to 1, to the right and down
/// as its front is seen.
pub(crate) fn grid(
    [columns, rows]: [u32; 2],
    point: impl Fn(f32, f32) -> Point,
) -> (Vec<Point>, Vec<[u32; 3]>) {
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
    (vertices, triangles)
}

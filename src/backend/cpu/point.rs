//! Where a material is evaluated.

use crate::op::vector;

/// A point on a surface. Object space is world space.
///
/// The default is the origin of a plane that faces +z and the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The first UV set, with the origin at the top left.
    pub uv: [f32; 2],
    /// The second UV set.
    pub uv1: [f32; 2],
    /// The position.
    pub position: [f32; 3],
    /// The normal, of length 1.
    pub normal: [f32; 3],
    /// The tangent, of length 1 and at a right angle to the normal; `w` is the handedness.
    pub tangent: [f32; 4],
    /// The vertex colour.
    pub color: [f32; 4],
    /// The position of the camera.
    pub view: [f32; 3],
    /// The time in seconds.
    pub time: f32,
    /// The frame number.
    pub frame: f32,
}

impl Default for Point {
    fn default() -> Point {
        Point {
            uv: [0.0; 2],
            uv1: [0.0; 2],
            position: [0.0; 3],
            normal: [0.0, 0.0, 1.0],
            tangent: [1.0, 0.0, 0.0, 1.0],
            color: [1.0; 4],
            view: [0.0, 0.0, 1.0],
            time: 0.0,
            frame: 0.0,
        }
    }
}

impl Point {
    /// The default point with `uv` in both UV sets.
    pub fn at_uv(uv: [f32; 2]) -> Point {
        Point {
            uv,
            uv1: uv,
            ..Point::default()
        }
    }

    /// The neighbour at `(du, dv)` in UV space, on the tangent plane. One unit of UV is one unit
    /// of length, u runs along the tangent, and v against the bitangent.
    pub fn shifted(&self, du: f32, dv: f32) -> Point {
        let ([x, y, z], [nx, ny, nz]) = (self.position, self.normal);
        let step = vector::tangent_to_world([du, -dv, 0.0, 0.0], [nx, ny, nz, 0.0], self.tangent);
        Point {
            uv: [self.uv[0] + du, self.uv[1] + dv],
            uv1: [self.uv1[0] + du, self.uv1[1] + dv],
            position: [x + step[0], y + step[1], z + step[2]],
            ..*self
        }
    }
}

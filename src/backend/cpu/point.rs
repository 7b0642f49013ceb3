//! Where a material is evaluated.

use super::Evaluator;
use crate::op::{Op, vector};
use crate::value::Lanes;

/// A point on a surface, in world space.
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
    /// The third UV set.
    pub uv2: [f32; 2],
    /// The fourth UV set.
    pub uv3: [f32; 2],
    /// The second vertex colour.
    pub color1: [f32; 4],
    /// The direction in which the camera looks, of length 1.
    pub camera_forward: [f32; 3],
    /// The direction to the top of the screen, of length 1 and at a right angle to that.
    pub camera_up: [f32; 3],
    /// The place on a screen of 1,024 by 1,024 pixels, from 0 to 1.
    pub screen_uv: [f32; 2],
    /// Whether the front of the surface is seen.
    pub front_facing: bool,
    /// The number of the instance in its draw call.
    pub instance_index: u32,
    /// The object's x, y and z axes and its origin, in world space.
    pub object_to_world: [[f32; 3]; 4],
    /// The direction to a light, of length 1.
    pub light: [f32; 3],
}

const IDENTITY: [[f32; 3]; 4] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];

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
            uv2: [0.0; 2],
            uv3: [0.0; 2],
            color1: [1.0; 4],
            camera_forward: [0.0, 0.0, -1.0],
            camera_up: [0.0, 1.0, 0.0],
            screen_uv: [0.0; 2],
            front_facing: true,
            instance_index: 0,
            object_to_world: IDENTITY,
            light: [0.0, 0.0, 1.0],
        }
    }
}

impl Point {
    /// The default point with `uv` in every UV set, and as its place on the screen.
    pub fn at_uv(uv: [f32; 2]) -> Point {
        Point {
            uv,
            uv1: uv,
            uv2: uv,
            uv3: uv,
            screen_uv: uv,
            ..Point::default()
        }
    }

    /// The neighbour at `(du, dv)` in UV space, on the tangent plane. One unit of UV is one unit
    /// of length, u runs along the tangent, and v against the bitangent.
    pub fn shifted(&self, du: f32, dv: f32) -> Point {
        let ([x, y, z], [nx, ny, nz]) = (self.position, self.normal);
        let step = vector::tangent_to_world([du, -dv, 0.0, 0.0], [nx, ny, nz, 0.0], self.tangent);
        let moved = |[u, v]: [f32; 2]| [u + du, v + dv];
        Point {
            uv: moved(self.uv),
            uv1: moved(self.uv1),
            uv2: moved(self.uv2),
            uv3: moved(self.uv3),
            screen_uv: moved(self.screen_uv),
            position: [x + step[0], y + step[1], z + step[2]],
            ..*self
        }
    }

    /// The value of an input. Lanes beyond its width hold anything.
    #[inline(always)]
    pub(crate) fn input(&self, input: Op) -> Lanes {
        let from_camera = || lanes([0, 1, 2].map(|axis| self.position[axis] - self.view[axis]));
        let in_object_space = |op, x: Lanes| match self.object_to_world == IDENTITY {
            true => x,
            false => vector::normalize(self.transform(op, x)),
        };
        match input {
            Op::VertexColor => self.color,
            Op::VertexColor1 => self.color1,
            Op::TexCoord0 => lanes(self.uv),
            Op::TexCoord1 => lanes(self.uv1),
            Op::TexCoord2 => lanes(self.uv2),
            Op::TexCoord3 => lanes(self.uv3),
            Op::Position => lanes(self.position),
            Op::Normal => lanes(self.normal),
            Op::Tangent => self.tangent,
            Op::ObjectPosition => {
                let [x, y, z] = self.position;
                self.transform(Op::WorldToObject, [x, y, z, 1.0])
            }
            Op::ObjectNormal => in_object_space(Op::NormalToObject, lanes(self.normal)),
            Op::ObjectTangent => {
                let [x, y, z, w] = self.tangent;
                let [x, y, z, _] = in_object_space(Op::WorldToObject, [x, y, z, 0.0]);
                [x, y, z, w * self.cofactors().1.signum()]
            }
            Op::ViewDirection => vector::normalize(from_camera()),
            Op::Time => lanes([self.time]),
            Op::Frame => lanes([self.frame]),
            Op::CameraPosition => lanes(self.view),
            Op::CameraRight => vector::cross(lanes(self.camera_forward), lanes(self.camera_up)),
            Op::CameraUp => lanes(self.camera_up),
            Op::CameraForward => lanes(self.camera_forward),
            Op::ViewDepth => lanes([vector::dot(from_camera(), lanes(self.camera_forward))]),
            Op::ScreenUv => lanes(self.screen_uv),
            Op::PixelCoordinates => lanes(self.screen_uv.map(|x| x / Evaluator::DEFAULT_STEP)),
            Op::FrontFacing => lanes([f32::from(self.front_facing)]),
            Op::InstanceIndex => lanes([self.instance_index as f32]),
            Op::ObjectOrigin => lanes(self.object_to_world[3]),
            Op::ObjectScale => {
                (self.object_to_world.map(lanes)).map(|axis| vector::dot(axis, axis).sqrt())
            }
            Op::LightDirection => lanes(self.light),
            _ => unreachable!("`{input}` is no input"),
        }
    }

    /// Applies one of the four ops between object and world space.
    pub(crate) fn transform(&self, op: Op, x: Lanes) -> Lanes {
        if self.object_to_world == IDENTITY {
            return x;
        }
        let matrix = self.object_to_world.map(lanes);
        let times = |columns: [Lanes; 4], x: Lanes| columns.map(|column| vector::dot(column, x));
        let transposed = |m: [Lanes; 4]| [0, 1, 2, 3].map(|row| m.map(|column| column[row]));
        let (cofactors, determinant) = self.cofactors();
        let [x, y, z, _] = match op {
            Op::ObjectToWorld => times(transposed(matrix), x),
            Op::WorldToObject => {
                let from_origin = [0, 1, 2].map(|axis| x[axis] - matrix[3][axis] * x[3]);
                times(cofactors, lanes(from_origin)).map(|x| x / determinant)
            }
            Op::NormalToWorld => times(transposed(cofactors), x).map(|x| x / determinant),
            Op::NormalToObject => times(matrix, x),
            _ => unreachable!("`{op}` is no transform"),
        };
        [x, y, z, 0.0]
    }

    /// The inverse transpose of the object's axes times their determinant, and that determinant.
    pub(crate) fn cofactors(&self) -> ([Lanes; 4], f32) {
        let [x, y, z, _] = self.object_to_world.map(lanes);
        let cofactors = [(y, z), (z, x), (x, y), (x, x)].map(|(a, b)| vector::cross(a, b));
        (cofactors, vector::dot(x, cofactors[0]))
    }
}

#[inline(always)]
fn lanes<const N: usize>(x: [f32; N]) -> Lanes {
    std::array::from_fn(|lane| x.get(lane).copied().unwrap_or(0.0))
}

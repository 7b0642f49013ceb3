//! What each pixel sees of the ball, which has radius 1 and lies at the origin.
//!
//! The camera and the ball's UVs are those of a preview. A place is in pixels from the top left.

use std::f32::consts::{PI, TAU};

use crate::backend::cpu::Point;
use crate::op::math::{acos, atan2};

/// The tangent of half the field of view.
const SPREAD: f32 = 0.249_328;
const DISTANCE: f32 = 1.24 / SPREAD;
/// The camera looks down by 18 degrees.
const FORWARD: [f32; 3] = [0.0, -0.309_017, -0.951_056_5];
const UP: [f32; 3] = [0.0, -FORWARD[2], FORWARD[1]];
const EYE: [f32; 3] = [0.0, -FORWARD[1] * DISTANCE, -FORWARD[2] * DISTANCE];

#[derive(Clone, Copy)]
pub(super) struct Camera {
    /// Half the side of the picture, in pixels.
    half: f32,
    /// The radius of the ball's outline, in pixels.
    outline: f32,
}

/// The part of a pixel that the ball covers.
pub(super) struct Cover {
    pub share: f32,
    pub centre: [f32; 2],
}

impl Camera {
    pub fn new(size: u32) -> Camera {
        let half = size as f32 / 2.0;
        let outline = half / (SPREAD * (DISTANCE * DISTANCE - 1.0).sqrt());
        Camera { half, outline }
    }

    pub fn cover(self, pixel: [f32; 2]) -> Option<Cover> {
        let [x, y] = pixel.map(|x| x - self.half);
        let radius = (x * x + y * y).sqrt();
        let share = (self.outline - radius + 0.5).min(1.0);
        let inward = 1.0 - 0.5 * (1.0 - share) / radius.max(0.5);
        let centre = [x, y].map(|x| self.half + x * inward);
        (share > 0.0).then_some(Cover { share, centre })
    }

    /// A point that only tells the direction in which `place` is seen.
    pub fn ray(self, place: [f32; 2]) -> Point {
        let direction = self.direction(place);
        self.seen(place, [0, 1, 2].map(|axis| EYE[axis] + direction[axis]))
    }

    /// The point of the ball at `place`, or beyond the outline the nearest one.
    pub fn hit(self, place: [f32; 2]) -> Point {
        let direction = self.direction(place);
        let nearest = -dot(EYE, direction);
        let inside = (nearest * nearest - (DISTANCE * DISTANCE - 1.0)).max(0.0);
        let reach = nearest - inside.sqrt();
        let normal = unit([0, 1, 2].map(|axis| EYE[axis] + direction[axis] * reach));
        let [x, y, z] = normal;
        let uv = [0.5 + atan2(x, z) / TAU, acos(y.clamp(-1.0, 1.0)) / PI];
        // At a pole any direction will do.
        let [east, _, south] = unit([z + 1e-12, 0.0, -x]);
        Point {
            uv,
            uv1: uv,
            uv2: uv,
            uv3: uv,
            normal,
            tangent: [east, 0.0, south, 1.0],
            ..self.seen(place, normal)
        }
    }

    fn direction(self, place: [f32; 2]) -> [f32; 3] {
        let [right, down] = place.map(|x| (x / self.half - 1.0) * SPREAD);
        unit([right, FORWARD[1] - UP[1] * down, FORWARD[2] - UP[2] * down])
    }

    fn seen(self, place: [f32; 2], position: [f32; 3]) -> Point {
        Point {
            position,
            view: EYE,
            camera_forward: FORWARD,
            camera_up: UP,
            screen_uv: place.map(|x| 0.5 * x / self.half),
            ..Point::default()
        }
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn unit(vector: [f32; 3]) -> [f32; 3] {
    let length = dot(vector, vector).sqrt();
    vector.map(|x| x / length)
}

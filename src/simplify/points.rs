//! Random pixels of a surface, each with a camera and a light.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use fastrand::Rng;

use super::options::{SimplifyOptions, width};
use crate::backend::cpu::Point;
use crate::op::math::{cos, exp2, sin};
use crate::op::vector::{cross, normalize, tangent_to_world};
use crate::value::Lanes;

/// A pixel with a footprint is the mean of a grid of this many points each way.
const TAPS_ACROSS: usize = 6;
/// Such pixels cost more, and vary less, so there are this many times fewer.
const FEWER: usize = 6;

/// What the pixels of one case share.
#[derive(Clone, Copy)]
pub(super) struct Scene {
    /// The number of the cube's face that a flat surface with white vertices is; `None` for a ball.
    /// The first is that of the default point.
    pub face: Option<usize>,
    pub moves_object: bool,
    /// A share of the range of time; `None` gives each pixel its own.
    pub moment: Option<f32>,
    pub footprint: f32,
    /// The distance to the next pixel, for derivatives.
    pub step: f32,
}

pub(super) struct Pixels {
    /// Those of one pixel after those of another.
    pub points: Vec<Point>,
    /// The points of a pixel.
    pub taps: usize,
    scene: Scene,
}

impl Pixels {
    pub fn new(options: &SimplifyOptions, scene: Scene, count: usize, rng: &mut Rng) -> Pixels {
        let footprint = scene.footprint;
        let (across, count) = match footprint > 0.0 {
            true => (TAPS_ACROSS, count / FEWER),
            false => (1, count),
        };
        let taps = across * across;
        let mut points = Vec::with_capacity(count * taps);
        for _ in 0..count {
            let centre = centre(options, scene, rng);
            let mut offset =
                |cell: usize| ((cell as f32 + rng.f32()) / across as f32 - 0.5) * footprint;
            points.extend(
                (0..taps).map(|at| centre.shifted(offset(at % across), offset(at / across))),
            );
        }
        Pixels {
            points,
            taps,
            scene,
        }
    }

    /// The first sixteenth of the pixels.
    pub fn few(&self) -> Pixels {
        let count = (self.points.len() / self.taps).div_ceil(16);
        Pixels {
            points: self.points[..count * self.taps].to_vec(),
            ..*self
        }
    }

    /// The point that lies some pixels from the one at an index. A ball has a radius of 1.
    pub fn neighbour(&self, at: usize, pixels: [f32; 2]) -> Point {
        let ([du, dv], own) = (pixels.map(|x| x * self.scene.step), &self.points[at]);
        let mut next = own.shifted(du, dv);
        if self.scene.face.is_none() {
            let [x, y, z] =
                [0, 1, 2].map(|axis| own.normal[axis] + next.position[axis] - own.position[axis]);
            next.normal = xyz(normalize([x, y, z, 0.0]));
        }
        next
    }
}

fn centre(options: &SimplifyOptions, scene: Scene, rng: &mut Rng) -> Point {
    // The whole pixel stays inside the range.
    let mut inside = |range: &RangeInclusive<f32>| {
        let margin = scene.footprint.min(width(range)) / 2.0;
        range.start() + margin + (width(range) - 2.0 * margin) * rng.f32()
    };
    let [uv, uv1, uv2, uv3] = [(); 4].map(|()| options.uv.each_ref().map(&mut inside));
    let [position, origin] = [(); 2].map(|()| options.position.each_ref().map(&mut inside));
    let moment = scene.moment.unwrap_or_else(|| rng.f32());
    let time = options.time.start() + width(&options.time) * moment;
    let mut point = Point {
        uv,
        uv1,
        uv2,
        uv3,
        position,
        time,
        frame: (time * 60.0).floor(),
        screen_uv: [rng.f32(), rng.f32()],
        // A draw of one object has no other.
        instance_index: if scene.face == Some(0) {
            0
        } else {
            rng.u32(..1024)
        },
        ..Point::default()
    };
    if let Some(face) = scene.face {
        let sign = if face % 6 < 3 { 1.0 } else { -1.0 };
        point.normal = [2, 1, 0].map(|axis| if axis == face % 3 { sign } else { 0.0 });
        let [x, y, z] = point.normal;
        point.tangent = [z, x, y, 1.0];
    } else {
        let normal = on_sphere(rng);
        let [x, y, z, _] = normalize(cross(normal, on_sphere(rng)));
        point.normal = xyz(normal);
        point.tangent = [x, y, z, if rng.bool() { 1.0 } else { -1.0 }];
        [point.color, point.color1] = [(); 2].map(|()| [(); 4].map(|()| rng.f32()));
        point.front_facing = rng.bool();
    }
    if scene.moves_object {
        let (first, scale) = (on_sphere(rng), exp2(2.0 * rng.f32() - 1.0));
        let second = normalize(cross(first, on_sphere(rng)));
        let [x, y, z] =
            [first, second, cross(first, second)].map(|axis| xyz(axis).map(|x| x * scale));
        point.object_to_world = [x, y, z, origin];
    }
    // A ball shows the most pixels where it faces the camera, but a floor may be seen at any angle.
    let height = scene.face.map_or(rng.f32().sqrt(), |_| rng.f32());
    with_camera_and_light(point, height.max(0.02), rng)
}

fn with_camera_and_light(mut point: Point, height: f32, rng: &mut Rng) -> Point {
    let [x, y, z] = point.normal;
    let tangent = point.tangent;
    let to_world = |local: Lanes| normalize(tangent_to_world(local, [x, y, z, 0.0], tangent));
    let view = direction(height, rng.f32());
    // Highlights are small, so a quarter of the lights aim at them. One in eight is behind.
    let light = match rng.u8(..8) {
        0 | 1 => {
            let (miss, spread) = (on_sphere(rng), exp2(-1.0 - 8.0 * rng.f32()));
            let mirrored = [-view[0], -view[1], view[2], 0.0];
            [0, 1, 2, 3].map(|lane| mirrored[lane] + spread * miss[lane])
        }
        2 => direction(-rng.f32(), rng.f32()),
        _ => direction(rng.f32(), rng.f32()),
    };
    let (view, distance) = (to_world(view), exp2(8.0 * rng.f32()));
    let aside = on_sphere(rng);
    let forward = normalize([0, 1, 2, 3].map(|lane| 0.5 * aside[lane] - view[lane]));
    point.view = [0, 1, 2].map(|axis| point.position[axis] + distance * view[axis]);
    point.camera_forward = xyz(forward);
    point.camera_up = xyz(normalize(cross(forward, on_sphere(rng))));
    point.light = xyz(to_world(light));
    point
}

fn on_sphere(rng: &mut Rng) -> Lanes {
    direction(2.0 * rng.f32() - 1.0, rng.f32())
}

fn direction(height: f32, turns: f32) -> Lanes {
    let radius = (1.0 - height * height).sqrt();
    [
        radius * cos(turns * TAU),
        radius * sin(turns * TAU),
        height,
        0.0,
    ]
}

fn xyz([x, y, z, _]: Lanes) -> [f32; 3] {
    [x, y, z]
}

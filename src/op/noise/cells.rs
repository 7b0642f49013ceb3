//! Cell noise, and the noises that search the neighbouring cells: Worley's, and flakes.

use std::f32::consts::TAU;

use super::hash::{cell_keys, random};
use crate::op::kernel::{Carried, Loop};
use crate::op::{math, vector};
use crate::value::Lanes;

#[inline(always)]
pub(crate) fn cell<const D: usize>(p: Lanes) -> f32 {
    let [x, y, z] = cell_keys::<D>(p);
    random(D, [x, y, z, 0, 0])
}

#[inline(always)]
pub(crate) fn cell_vector<const D: usize>(p: Lanes) -> Lanes {
    [
        channel::<D>(p, 0),
        channel::<D>(p, 1),
        channel::<D>(p, 2),
        0.0,
    ]
}

/// Cell noise with one more key.
#[inline(always)]
fn channel<const D: usize>(p: Lanes, key: u32) -> f32 {
    let [x, y, z] = cell_keys::<D>(p);
    random(
        D + 1,
        if D == 2 {
            [x, y, key, 0, 0]
        } else {
            [x, y, z, key, 0]
        },
    )
}

/// One of the 9 or 27 cells around a point.
struct Neighbour {
    /// Its lowest corner.
    cell: Lanes,
    /// The way from the point to its centre.
    to_centre: Lanes,
}

impl Neighbour {
    #[inline(always)]
    fn new<const D: usize>(p: Lanes, index: u32) -> Neighbour {
        let digits = if D == 2 {
            [index / 3, index % 3, 0]
        } else {
            [index / 9, index / 3 % 3, index % 3]
        };
        let (mut cell, mut to_centre) = ([0.0; 4], [0.0; 4]);
        for axis in 0..D {
            let (home, step) = (p[axis].floor(), digits[axis] as f32 - 1.0);
            cell[axis] = home + step;
            to_centre[axis] = step + 0.5 - (p[axis] - home);
        }
        Neighbour { cell, to_centre }
    }
}

/// The way from `p` to the site of a neighbouring cell.
#[inline(always)]
fn to_site<const D: usize>(p: Lanes, jitter: f32, index: u32) -> Lanes {
    let Neighbour {
        cell,
        mut to_centre,
    } = Neighbour::new::<D>(p, index);
    let shift = cell_vector::<D>(cell);
    for axis in 0..D {
        to_centre[axis] += (shift[axis] - 0.5) * jitter;
    }
    to_centre
}

/// The squared distance at which a search for sites starts.
const FAR: f32 = 1e6;

/// Takes a point and the jitter, and carries the three smallest squared distances.
pub(crate) struct Distances<const D: usize>(pub Lanes, pub f32);

impl<const D: usize> Loop for Distances<D> {
    const START: Carried = [FAR; 5];

    #[inline(always)]
    fn rounds(&self) -> u32 {
        3u32.pow(D as u32)
    }

    #[inline(always)]
    fn round(&self, index: u32, [first, second, third, ..]: Carried) -> Carried {
        let way = to_site::<D>(self.0, self.1, index);
        let new = vector::dot(way, way);
        [
            new.min(first),
            new.max(first).min(second),
            new.max(second).min(third),
            FAR,
            FAR,
        ]
    }

    #[inline(always)]
    fn finish(&self, [first, second, third, ..]: Carried) -> Lanes {
        [first.sqrt(), second.sqrt(), third.sqrt(), 0.0]
    }
}

/// Takes a point and the jitter, and carries the way to the nearest site and its squared length.
pub(crate) struct NearestSite<const D: usize>(pub Lanes, pub f32);

impl<const D: usize> Loop for NearestSite<D> {
    const START: Carried = [0.0, 0.0, 0.0, FAR, 0.0];

    #[inline(always)]
    fn rounds(&self) -> u32 {
        3u32.pow(D as u32)
    }

    #[inline(always)]
    fn round(&self, index: u32, nearest: Carried) -> Carried {
        let way = to_site::<D>(self.0, self.1, index);
        let distance = vector::dot(way, way);
        replace_if(distance < nearest[3], nearest, way, distance)
    }

    #[inline(always)]
    fn finish(&self, [x, y, z, ..]: Carried) -> Lanes {
        [self.0[0] + x, self.0[1] + y, self.0[2] + z, 0.0]
    }
}

/// Selects lane by lane, since a choice between whole arrays does not vectorise.
#[inline(always)]
fn replace_if(better: bool, best: Carried, [x, y, z, _]: Lanes, score: f32) -> Carried {
    let pick = |new: f32, lane: usize| if better { new } else { best[lane] };
    [pick(x, 0), pick(y, 1), pick(z, 2), pick(score, 3), 0.0]
}

/// Takes a point and the probability of a flake, and carries the top flake's cell and depth.
/// A flake is a cube about its cell's centre, turned at random.
pub(crate) struct Flake(pub Lanes, pub f32);

impl Loop for Flake {
    const START: Carried = [0.0; 5];

    #[inline(always)]
    fn rounds(&self) -> u32 {
        27
    }

    #[inline(always)]
    fn round(&self, index: u32, top: Carried) -> Carried {
        const HALF_SIDE: f32 = 0.866_025_4;
        let Neighbour {
            cell: corner,
            to_centre,
        } = Neighbour::new::<3>(self.0, index);
        let [spin, azimuth, height, _] = cell_vector::<3>(corner);
        // A reflection and a spin about z make a uniformly random rotation (Arvo, 1992).
        let radius = (2.0 * height).sqrt();
        let axis = [
            math::sin(azimuth * TAU) * radius,
            math::cos(azimuth * TAU) * radius,
            (2.0 - 2.0 * height).sqrt(),
            0.0,
        ];
        let along = vector::dot(axis, to_centre);
        let [x, y, z] = [0, 1, 2].map(|lane| axis[lane] * along - to_centre[lane]);
        let (sin, cos) = (math::sin(spin * TAU), math::cos(spin * TAU));
        let reach = (cos * x - sin * y)
            .abs()
            .max((sin * x + cos * y).abs())
            .max(z.abs());
        let depth = channel::<3>(corner, 3);
        let covers = (cell::<3>(corner) <= self.1) & (reach <= HALF_SIDE);
        replace_if(covers & (depth >= top[3]), top, corner, depth)
    }

    #[inline(always)]
    fn finish(&self, [x, y, z, depth, _]: Carried) -> Lanes {
        let ([x, y, z], found) = (cell_keys::<3>([x, y, z, 0.0]), math::truth(depth > 0.0));
        [
            random(5, [x, y, z, 2, 0]) * found,
            random(5, [x, y, z, 2, 1]) * found,
            random(5, [x, y, z, 2, 2]) * found,
            depth,
        ]
    }
}

//! Gradient noise and its fractal sum, in `C` channels.

use super::hash::{cell_keys, hash};
use crate::limits;
use crate::op::kernel::{Carried, Loop};
use crate::op::math;
use crate::value::Lanes;

#[inline(always)]
pub(crate) fn perlin<const D: usize, const C: usize>(p: Lanes) -> Lanes {
    let keys = cell_keys::<D>(p);
    let inside = [
        p[0] - p[0].floor(),
        p[1] - p[1].floor(),
        p[2] - p[2].floor(),
    ];
    let near = face::<D>(keys, inside, 0);
    let [r, g, b] = if D == 2 {
        near
    } else {
        blend(near, face::<D>(keys, inside, 1), inside[2])
    };
    let scale = if D == 2 { 0.6616 } else { 0.982 };
    if C == 1 {
        [r * scale, 0.0, 0.0, 0.0]
    } else {
        [r * scale, g * scale, b * scale, 0.0]
    }
}

/// The blend of the four corners at height `z`.
#[inline(always)]
fn face<const D: usize>(keys: [u32; 3], inside: [f32; 3], z: u32) -> [f32; 3] {
    let low = blend(
        corner::<D>(keys, inside, [0, 0, z]),
        corner::<D>(keys, inside, [1, 0, z]),
        inside[0],
    );
    let high = blend(
        corner::<D>(keys, inside, [0, 1, z]),
        corner::<D>(keys, inside, [1, 1, z]),
        inside[0],
    );
    blend(low, high, inside[1])
}

#[inline(always)]
fn blend(a: [f32; 3], b: [f32; 3], t: f32) -> [f32; 3] {
    let t = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    [
        a[0] + (b[0] - a[0]) * t,
        a[1] + (b[1] - a[1]) * t,
        a[2] + (b[2] - a[2]) * t,
    ]
}

/// A corner's term in each channel. Each channel takes one byte of the corner's hash.
#[inline(always)]
fn corner<const D: usize>(keys: [u32; 3], inside: [f32; 3], [x, y, z]: [u32; 3]) -> [f32; 3] {
    let h = hash(
        D,
        [
            keys[0].wrapping_add(x),
            keys[1].wrapping_add(y),
            keys[2].wrapping_add(z),
            0,
            0,
        ],
    );
    let offset = [
        inside[0] - x as f32,
        inside[1] - y as f32,
        inside[2] - z as f32,
    ];
    [
        slope::<D>(h, offset),
        slope::<D>(h >> 8, offset),
        slope::<D>(h >> 16, offset),
    ]
}

/// The dot product of an offset with the gradient that the low bits of `h` pick.
#[inline(always)]
fn slope<const D: usize>(h: u32, [x, y, z]: [f32; 3]) -> f32 {
    let (a, b) = if D == 2 {
        if h & 4 == 0 { (x, y + y) } else { (y, x + x) }
    } else {
        let x_or_z = if h & 13 == 12 { x } else { z };
        (
            if h & 8 == 0 { x } else { y },
            if h & 12 == 0 { y } else { x_or_z },
        )
    };
    f32::from_bits(a.to_bits() ^ (h << 31)) + f32::from_bits(b.to_bits() ^ (h >> 1 << 31))
}

/// Carries the three sums, the frequency and the amplitude.
pub(crate) struct Fractal<const D: usize, const C: usize> {
    p: Lanes,
    octaves: f32,
    lacunarity: f32,
    diminish: f32,
}

impl<const D: usize, const C: usize> Fractal<D, C> {
    #[inline(always)]
    pub fn new(p: Lanes, octaves: f32, lacunarity: f32, diminish: f32) -> Self {
        Fractal {
            p,
            octaves,
            lacunarity,
            diminish,
        }
    }
}

impl<const D: usize, const C: usize> Loop for Fractal<D, C> {
    const START: Carried = [0.0, 0.0, 0.0, 1.0, 1.0];

    #[inline(always)]
    fn rounds(&self) -> u32 {
        math::whole_to_int(self.octaves.floor()).clamp(0, limits::OCTAVES as i32) as u32
    }

    #[inline(always)]
    fn round(&self, index: u32, [r, g, b, frequency, amplitude]: Carried) -> Carried {
        let [x, y, z, _] = self.p;
        let noise = perlin::<D, C>([x * frequency, y * frequency, z * frequency, 0.0]);
        let wanted = (index + 1) as f32 <= self.octaves;
        [
            if wanted { r + amplitude * noise[0] } else { r },
            if wanted { g + amplitude * noise[1] } else { g },
            if wanted { b + amplitude * noise[2] } else { b },
            frequency * self.lacunarity,
            amplitude * self.diminish,
        ]
    }

    #[inline(always)]
    fn finish(&self, [r, g, b, ..]: Carried) -> Lanes {
        [r, g, b, 0.0]
    }
}

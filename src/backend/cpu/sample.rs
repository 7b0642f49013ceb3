//! Sampling mip 0 of an image as WebGPU does: texel centres lie at half-integers, and an sRGB
//! format is decoded before filtering.

use std::array;
use std::sync::LazyLock;

use super::batch::{BATCH, Batch, Column, vectorized};
use crate::images::{Image, Texels};
use crate::material::{AddressMode, Filter, Sampler, Texture, TextureEncoding};
use crate::op::{color, math};

static SRGB_BYTES: LazyLock<[f32; 256]> =
    LazyLock::new(|| array::from_fn(|byte| color::srgb_to_linear(byte as f32 / 255.0)));

/// Along one axis, the two texels that a point lies between, and the weight of the second.
pub(super) struct Tap {
    pub first: u32,
    pub second: u32,
    pub weight: f32,
}

impl Tap {
    #[inline(always)]
    pub fn new(x: f32, size: u32, address: AddressMode, filter: Filter) -> Tap {
        let (last, linear) = (size as i32 - 1, filter == Filter::Linear);
        // Past an edge, only a repeating image reads the other side.
        let (before, after) = if address == AddressMode::Repeat {
            (last, 0)
        } else {
            (0, last)
        };
        let mirrored = (x - 2.0 * (x * 0.5).round_ties_even()).abs();
        let x = match address {
            AddressMode::Repeat => x - x.floor(),
            AddressMode::Mirror => mirrored,
            AddressMode::Clamp => x,
        };
        // This also makes a number of NaN.
        let x = math::saturate(x) * size as f32 - if linear { 0.5 } else { 0.0 };
        let index = math::whole_to_int(x.floor());
        Tap {
            first: if index < 0 { before } else { index.min(last) } as u32,
            second: if index >= last { after } else { index + 1 } as u32,
            weight: x - x.floor(),
        }
    }
}

/// A [`Tap`] for each point of a batch.
struct Taps {
    first: [u32; BATCH],
    second: [u32; BATCH],
    weight: [f32; BATCH],
}

impl Taps {
    #[inline(always)]
    fn new(coordinates: &[f32; BATCH], size: u32, address: AddressMode, filter: Filter) -> Taps {
        let mut taps = Taps {
            first: [0; BATCH],
            second: [0; BATCH],
            weight: [0.0; BATCH],
        };
        for (at, &x) in coordinates.iter().enumerate() {
            let tap = Tap::new(x, size, address, filter);
            (taps.first[at], taps.second[at], taps.weight[at]) =
                (tap.first, tap.second, tap.weight);
        }
        taps
    }
}

impl Batch<'_> {
    pub fn sample(mut self, texture: &Texture, image: Option<&Image>, sampler: Sampler) {
        let Some(image) = image else {
            for (lane, x) in texture.fallback.into_iter().enumerate() {
                self.store(lane, &Column([x; BATCH]));
            }
            return;
        };
        let srgb = texture.encoding == TextureEncoding::Srgb;
        match image.texels() {
            Texels::U8(texels) => self.filter(image, texels, sampler, srgb),
            Texels::U16(texels) => self.filter(image, texels, sampler, srgb),
            // Float images are linear by nature, and no GPU format decodes them.
            Texels::F32(texels) => self.filter(image, texels, sampler, false),
        }
    }

    fn filter<T: Texel>(mut self, image: &Image, texels: &[T], sampler: Sampler, srgb: bool) {
        let (width, filter) = (image.width(), sampler.mag_filter);
        vectorized!(self.level, {
            let u = Taps::new(self.input(0), width, sampler.address_u, filter);
            let v = Taps::new(self.input(1), image.height(), sampler.address_v, filter);
            let mut corners = [[texels[0]; BATCH]; 4];
            let places = [
                (&u.first, &v.first),
                (&u.second, &v.first),
                (&u.first, &v.second),
                (&u.second, &v.second),
            ];
            let count = if filter == Filter::Linear { 4 } else { 1 };
            for (corner, (x, y)) in corners.iter_mut().zip(places).take(count) {
                for at in 0..BATCH {
                    corner[at] = texels[((y[at] * width + x[at]) as usize).min(texels.len() - 1)];
                }
            }
            for lane in 0..4 {
                if self.step.outputs[lane].is_none() {
                    continue;
                }
                let mut values = [Column::ZERO; 4];
                for (values, corner) in values.iter_mut().zip(&corners).take(count) {
                    if srgb && lane < 3 {
                        T::decode_srgb(corner, lane, values);
                    } else {
                        T::decode(corner, lane, values);
                    }
                }
                let [a, b, c, d] = &mut values;
                if filter == Filter::Linear {
                    for at in 0..BATCH {
                        let top = a.0[at] + (b.0[at] - a.0[at]) * u.weight[at];
                        let bottom = c.0[at] + (d.0[at] - c.0[at]) * u.weight[at];
                        a.0[at] = top + (bottom - top) * v.weight[at];
                    }
                }
                self.store(lane, a);
            }
        });
    }
}

trait Texel: Copy {
    fn channel(self, lane: usize) -> f32;

    #[inline(always)]
    fn decode(texels: &[Self; BATCH], lane: usize, values: &mut Column) {
        for (value, texel) in values.0.iter_mut().zip(texels) {
            *value = texel.channel(lane);
        }
    }

    #[inline(always)]
    fn decode_srgb(texels: &[Self; BATCH], lane: usize, values: &mut Column) {
        for (value, texel) in values.0.iter_mut().zip(texels) {
            *value = color::srgb_to_linear(texel.channel(lane));
        }
    }
}

impl Texel for [u8; 4] {
    #[inline(always)]
    fn channel(self, lane: usize) -> f32 {
        // A shift vectorises, and an index does not.
        (u32::from_le_bytes(self) >> (8 * lane) & 0xff) as f32 / 255.0
    }

    #[inline(always)]
    fn decode_srgb(texels: &[Self; BATCH], lane: usize, values: &mut Column) {
        let table = &*SRGB_BYTES;
        for (value, texel) in values.0.iter_mut().zip(texels) {
            *value = table[usize::from(texel[lane])];
        }
    }
}

impl Texel for [u16; 4] {
    #[inline(always)]
    fn channel(self, lane: usize) -> f32 {
        f32::from(self[lane]) / 65_535.0
    }
}

impl Texel for [f32; 4] {
    #[inline(always)]
    fn channel(self, lane: usize) -> f32 {
        self[lane]
    }
}

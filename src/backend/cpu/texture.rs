//! Arrays, volumes, cubes, mip levels and single texels, read one point at a time.

use std::array;

use super::batch::{BATCH, Batch, Column};
use super::sample::Tap;
use crate::images::{Precision, Slices, Stack};
use crate::ir::{InstructionKind, Program};
use crate::material::{Filter, ParameterIndex, Sampler, Texture, TextureEncoding, TextureShape};
use crate::op::texture::Access;
use crate::op::{math, vector};
use crate::value::Lanes;

/// The texture and the sampler of each sample that names its mip level. Any other reads the first
/// level, since a point has no footprint.
pub(crate) fn sampled_at_a_level(program: &Program) -> impl Iterator<Item = ParameterIndex> {
    let calls = program.instructions().iter();
    let samples = calls.filter(|call| call.op().and_then(|op| op.access()) == Some(Access::Level));
    let operands = samples.flat_map(|sample| &sample.operands()[..2]);
    operands.filter_map(|&operand| match program[operand].kind() {
        InstructionKind::LoadParameter(index) => Some(index),
        _ => None,
    })
}

impl Batch<'_> {
    /// The inputs are three coordinates, of which an array's last is its layer, and the level.
    pub fn read(
        mut self,
        access: Access,
        texture: &Texture,
        stack: Option<&Stack>,
        sampler: Sampler,
    ) {
        let mut results = [Column::ZERO; 4];
        for at in 0..BATCH {
            let [x, y, z, level] = array::from_fn(|input| self.input(input)[at]);
            let result = match (access, stack) {
                (Access::Size, _) => {
                    let [width, height, slices] = stack.map_or([1; 3], Stack::size);
                    [width, height, slices, 0].map(|side| side as f32)
                }
                (_, None) => texture.fallback,
                (Access::Load, Some(stack)) => Mip::new(texture, stack, 0).load([x, y, z]),
                (_, Some(stack)) => sample(texture, stack, sampler, [x, y, z], level),
            };
            for (column, x) in results.iter_mut().zip(result) {
                column.0[at] = x;
            }
        }
        for (lane, result) in results.iter().enumerate() {
            self.store(lane, result);
        }
    }
}

fn sample(texture: &Texture, stack: &Stack, sampler: Sampler, at: [f32; 3], level: f32) -> Lanes {
    let filter = if level > 0.0 {
        sampler.min_filter
    } else {
        sampler.mag_filter
    };
    let on = |level: f32| Mip::new(texture, stack, level as usize).sample(at, sampler, filter);
    // `max` also makes a number of NaN.
    let level = level.max(0.0).min((stack.levels().len() - 1) as f32);
    match sampler.mipmap_filter {
        Filter::Nearest => on((level - 0.5).ceil()),
        Filter::Linear => between([level.floor(), level.ceil()], level.fract(), on),
    }
}

fn between<T>([first, second]: [T; 2], weight: f32, read: impl Fn(T) -> Lanes) -> Lanes {
    let a = read(first);
    if weight == 0.0 {
        return a;
    }
    let b = read(second);
    array::from_fn(|lane| a[lane] + (b[lane] - a[lane]) * weight)
}

/// One level of a texture.
struct Mip<'a> {
    shape: TextureShape,
    slices: &'a Slices,
    size: [u32; 3],
    srgb: bool,
}

impl<'a> Mip<'a> {
    fn new(texture: &Texture, stack: &'a Stack, level: usize) -> Mip<'a> {
        let slices = &stack.levels()[level];
        let first = &slices[0];
        Mip {
            shape: stack.shape(),
            slices,
            size: [first.width(), first.height(), slices.len() as u32],
            srgb: texture.encoding == TextureEncoding::Srgb && first.precision() != Precision::F32,
        }
    }

    fn texel(&self, [x, y, z]: [u32; 3]) -> Lanes {
        self.slices[z as usize].texel((y * self.size[0] + x) as usize, self.srgb)
    }

    /// The nearest index along an axis.
    fn clamped(&self, axis: usize, x: f32) -> u32 {
        let is_layer = axis == 2 && self.shape == TextureShape::Array;
        let x = if is_layer { x.round_ties_even() } else { x };
        (x as u32).min(self.size[axis] - 1)
    }

    fn load(&self, at: [f32; 3]) -> Lanes {
        self.texel(array::from_fn(|axis| self.clamped(axis, at[axis])))
    }

    fn sample(&self, at: [f32; 3], sampler: Sampler, filter: Filter) -> Lanes {
        let along = |axis: usize, read: &dyn Fn(u32) -> Lanes| {
            let address = [sampler.address_u, sampler.address_v, sampler.address_w][axis];
            let tap = Tap::new(at[axis], self.size[axis], address, filter);
            let weight = tap.weight * math::truth(filter == Filter::Linear);
            between([tap.first, tap.second], weight, read)
        };
        let slice = |z| along(1, &|y| along(0, &|x| self.texel([x, y, z])));
        match self.shape {
            TextureShape::Flat | TextureShape::Array => slice(self.clamped(2, at[2])),
            TextureShape::Volume => along(2, &slice),
            TextureShape::Cube => self.sample_cube([at[0], at[1], at[2], 0.0], filter),
        }
    }

    fn sample_cube(&self, direction: Lanes, filter: Filter) -> Lanes {
        let on_face @ [x, y, face] = self.project(direction);
        if filter == Filter::Nearest {
            return self.load(on_face);
        }
        let along = |x: f32, read: &dyn Fn(f32) -> Lanes| {
            let first = (x - 0.5).floor();
            between([first + 0.5, first + 1.5], x - 0.5 - first, read)
        };
        along(y, &|y| along(x, &|x| self.across_edges([x, y, face])))
    }

    /// The face that a direction meets, and the place on it in texels.
    fn project(&self, direction: Lanes) -> [f32; 3] {
        let facing = |face: &usize| vector::dot(FACES[*face][0], direction);
        let face = (0..6)
            .max_by(|a, b| facing(a).total_cmp(&facing(b)))
            .unwrap_or(0);
        let [out, right, down] = FACES[face].map(|axis| vector::dot(axis, direction));
        let texels = |x: f32| math::saturate(0.5 * x / out + 0.5) * self.size[0] as f32;
        [texels(right), texels(down), face as f32]
    }

    /// The texel with this centre, which may lie on the next face. Beyond a corner there is none,
    /// and the three that meet there stand in.
    fn across_edges(&self, [x, y, face]: [f32; 3]) -> Lanes {
        let side = self.size[0] as f32;
        let [near_x, near_y] = [x, y].map(|x| x.clamp(0.5, side - 0.5));
        if x != near_x && y != near_y {
            let [a, b, c] = [[near_x, near_y], [x, near_y], [near_x, y]]
                .map(|[x, y]| self.across_edges([x, y, face]));
            return array::from_fn(|lane| (a[lane] + b[lane] + c[lane]) / 3.0);
        }
        let [out, right, down] = FACES[face as usize];
        let [s, t] = [x, y].map(|x| 2.0 * x / side - 1.0);
        self.load(self.project(array::from_fn(|lane| {
            out[lane] + right[lane] * s + down[lane] * t
        })))
    }
}

/// For each face of a cube as WebGPU has it: its normal, and where its rows and its columns run.
const FACES: [[Lanes; 3]; 6] = {
    const fn axis(lane: usize, sign: f32) -> Lanes {
        let mut axis = [0.0; 4];
        axis[lane] = sign;
        axis
    }
    [
        [axis(0, 1.0), axis(2, -1.0), axis(1, -1.0)],
        [axis(0, -1.0), axis(2, 1.0), axis(1, -1.0)],
        [axis(1, 1.0), axis(0, 1.0), axis(2, 1.0)],
        [axis(1, -1.0), axis(0, 1.0), axis(2, -1.0)],
        [axis(2, 1.0), axis(0, 1.0), axis(1, -1.0)],
        [axis(2, -1.0), axis(0, -1.0), axis(1, -1.0)],
    ]
};

//! Hex tiling (Mikkelsen, "Practical Real-Time Hex-Tiling", 2022), which hides the repeats of an
//! image by blending three copies of it, each placed at random.
//!
//! The three tiles around a point are computed together, one in each lane of a vector.

use super::adjustment::LUMA;
use super::compose::{Compose, branch, join, radians, weighted_sum};
use super::image::{Fallback, Image, Sampling};
use super::normal::{FLAT, Frame};
use super::transform::rodrigues;
use crate::dag::Expr;
use crate::frontend::materialx::{Input, definitions};
use crate::op::Op;
use crate::value::Type::{Float, Float2};

definitions! {
    "hextiledimage" (
        node, file, default, texcoord: uv(), tiling: optional(Float2),
        rotation, rotationrange, scale, scalerange, offset, offsetrange,
        falloff: optional(Float), falloffcontrast: float(0.5), lumacoeffs: float3(LUMA),
    ) {
        let fallback = Fallback::zero(default);
        let Some(image) = Image::open(file, Sampling::default(), fallback) else {
            return fallback.value().into();
        };
        let variation = [(rotation, rotationrange), (scale, scalerange), (offset, offsetrange)];
        let tiles = Tiles::around(texcoord.then(Op::Multiply, tiling), variation, &image);
        let colors = tiles.texels.map(|texel| texel.truncate(3));
        let luma = join(&colors.map(|color| color.dot(lumacoeffs)));
        let prominence = node.expr(1.0).lerp(luma, falloffcontrast);
        let rgb = weighted_sum(colors, weights(tiles.nearness * prominence, falloff));
        let alpha = (node.kind().width() == 4).then(|| {
            join(&tiles.texels.map(|texel| texel.lane(3))).dot(weights(tiles.nearness, falloff))
        });
        image.decode(rgb.then(Op::Construct, alpha))
    }
    "hextilednormalmap" (
        node, file, default, texcoord: uv(), tiling: optional(Float2),
        rotation, rotationrange, scale, scalerange, offset, offsetrange,
        falloff: optional(Float), strength: optional(Float), flip_g: boolean(false),
        normal, tangent, bitangent,
    ) {
        let fallback = Fallback { standard: FLAT, ..Fallback::zero(default) };
        let frame = Frame::read(normal, tangent, bitangent);
        let Some(image) = Image::open(file, Sampling::default(), fallback) else {
            return frame.apply_map(fallback.value(), strength).into();
        };
        let variation = [(rotation, rotationrange), (scale, scalerange), (offset, offsetrange)];
        let tiles = Tiles::around(texcoord.then(Op::Multiply, tiling), variation, &image);
        let green = branch(flip_g, || node.expr([1.0, -1.0]), || node.expr([1.0, 1.0]));
        let gain = green.then(Op::Multiply, strength).extend(1.0);
        let directions = tiles.texels.map(|texel| (texel.truncate(3) * 2.0 - 1.0) * gain);
        blend_normals(&frame, directions, tiles.angles, weights(tiles.nearness, falloff))
    }
}

/// Triangles of the grid for each unit of u: 2 √3.
const DENSITY: f32 = 3.464_101_6;
/// The skew that makes the triangles of the grid halves of squares: tan 30° and twice that.
const SKEW: [f32; 2] = [-0.577_350_26, 1.154_700_5];

/// The three tiles that overlap at a point.
struct Tiles<'b> {
    texels: [Expr<'b>; 3],
    /// Barycentric coordinates, to the seventh power.
    nearness: Expr<'b>,
    /// Anticlockwise, in radians.
    angles: Expr<'b>,
}

impl<'b> Tiles<'b> {
    /// `variation` has the amount and range of the random rotation, scale and offset.
    fn around(
        uv: Expr<'b>,
        variation: [(Input<'_, 'b>, Input<'_, 'b>); 3],
        image: &Image<'_, 'b>,
    ) -> Tiles<'b> {
        let stretched = uv * DENSITY;
        let skewed = stretched.lane(1) * SKEW + stretched.lane(0).extend(0.0);
        let (cell, within) = (skewed.floor(), skewed.fract());
        let diagonal = within.lane(0) + within.lane(1);
        let upper = diagonal.step(1.0);
        let column = cell.lane(0) + join(&[upper, upper, 1.0 - upper]);
        let row = cell.lane(1) + join(&[upper, 1.0 - upper, upper]);
        let barycentric = (diagonal - 1.0).extend(within.swizzle("yx") - upper).abs();

        let random = hash(column, row);
        let [rotation, scale, offset] = variation;
        // The start and the step of each variation are the same for every pixel, so they come first.
        let spread = |(amount, range): (Input<'_, 'b>, Input<'_, 'b>), default: [f32; 2]| {
            let (ends, amount) = (range.float2(default), amount.optional(Float));
            let step = (ends.lane(1) - ends.lane(0)).then(Op::Multiply, amount);
            (ends.lane(0), step, amount)
        };
        let (start, step, _) = spread(rotation, [0.0, 360.0]);
        let angles = random[0] * radians(step) + radians(start);
        let (start, step, amount) = spread(scale, [0.5, 2.0]);
        let zoom = random[1] * step + amount.map_or(start, |amount| (start - 1.0) * amount + 1.0);
        let (start, step, _) = spread(offset, [0.0, 1.0]);
        let shift = random.map(|random| random * step + start);

        let (cos, sin) = (angles.cos() / zoom, angles.sin() / zoom);
        // Also negates v, since the image has its origin at the top left.
        let turn = |[u, v]: [Expr<'b>; 2]| [u * cos - v * sin, -(u * sin + v * cos)];
        let centre = [
            (column + row * 0.5) * DENSITY.recip(),
            row * (SKEW[1] * DENSITY).recip(),
        ];
        let [u, v] = turn([0, 1].map(|axis| uv.lane(axis) - centre[axis]));
        let place = [u + centre[0] + shift[0], 1.0 - centre[1] - shift[1] + v];
        // The place jumps from tile to tile, so its own derivatives would spoil the mip level.
        let [ddx, ddy] = [Op::Ddx, Op::Ddy].map(|op| {
            let step = uv.through(op);
            turn([step.lane(0), step.lane(1)])
        });
        let texels = [0, 1, 2].map(|tile| {
            let [uv, ddx, ddy] = [place, ddx, ddy].map(|[u, v]| u.lane(tile).extend(v.lane(tile)));
            image.sample_stored(uv, ddx, ddy)
        });
        let cubed = barycentric.squared() * barycentric;
        Tiles {
            texels,
            nearness: cubed.squared() * barycentric,
            angles,
        }
    }
}

/// Two random numbers for each tile.
fn hash<'b>(column: Expr<'b>, row: Expr<'b>) -> [Expr<'b>; 2] {
    let seeds = [(column, 0.1031), (row, 0.103), (column, 0.0973)];
    let [x, y, z] = seeds.map(|(index, factor)| ((index + 0.12345) * factor).fract());
    let stir = x * (y + 33.33) + y * (z + 33.33) + z * (x + 33.33);
    let [x, y, z] = [x, y, z].map(|part| part + stir);
    [((x + y) * z).fract(), ((x + z) * y).fract()]
}

/// Weights that add up to 1. A falloff other than a half bends them by Schlick's gain.
fn weights<'b>(raw: Expr<'b>, falloff: Option<Expr<'b>>) -> Expr<'b> {
    let w = raw.to_weights();
    let Some(falloff) = falloff.filter(|falloff| !falloff.is_all(0.5)) else {
        return w;
    };
    let bend = (1.0 / falloff.clamp(0.001, 0.999) - 2.0) * (1.0 - w * 2.0);
    let gained = w.if_less(0.5, w / (bend + 1.0), (bend - w) / (bend - 1.0));
    gained.to_weights()
}

/// Turns each tile's direction back, and blends them as slopes of the surface.
fn blend_normals<'b>(
    frame: &Frame<'b>,
    directions: [Expr<'b>; 3],
    angles: Expr<'b>,
    weights: Expr<'b>,
) -> Expr<'b> {
    let (normal, cos, sin) = (frame.normal(), angles.cos(), -angles.sin());
    let slopes = [0, 1, 2].map(|tile| {
        let direction = frame.to_world(directions[tile]);
        let turned = rodrigues(direction, normal, cos.lane(tile), sin.lane(tile));
        let height = turned.dot(normal);
        (turned - normal * height) / height.abs().max(f32::MIN_POSITIVE)
    });
    (normal + weighted_sum(slopes, weights)).normalize()
}

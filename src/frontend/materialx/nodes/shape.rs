//! Shapes and tiled patterns, which are 1 inside and 0 outside.

use std::f32::consts::SQRT_2;

use super::compose::{Compose, branch, largest_lane};
use super::texture::tile;
use crate::dag::Expr;
use crate::frontend::materialx::definitions;
use crate::op::Op;
use crate::value::Type::Float2;

/// The cosine of 30°, to the digits that the reference has.
const COS_30: f32 = 0.866_025;

definitions! {
    "checkerboard" (
        node, color1: float3(1.0), color2: float3(0.0), uvtiling: float2(8.0),
        uvoffset: optional(Float2), texcoord: uv(),
    ) {
        let cell = tile(texcoord, Some(uvtiling), uvoffset).floor();
        cell.dot([0.5; 2]).fract().less(0.25).select(color2, color1)
    }
    "line" (
        node, texcoord: uv(), center: optional(Float2), radius: float(0.1),
        point1: float2(0.25), point2: float2(0.75),
    ) {
        let (p, span) = (texcoord - point1.then(Op::Add, center), point2 - point1);
        let nearest = span * (p.dot(span) / span.dot(span)).saturate();
        (p - nearest).length().less_equal(radius).to_float()
    }
    "circle" | "cloverleaf" | "hexagon" (
        node, texcoord: uv(), center: optional(Float2), radius: float(0.5),
    ) {
        Shape::of(node.category()).covers(texcoord.then(Op::Subtract, center), radius).to_float()
    }
    "grid" | "crosshatch" (
        node, texcoord: uv(), uvtiling: optional(Float2),
        uvoffset: optional(Float2), thickness: float(0.05), staggered: boolean(false),
    ) {
        let p = tile(texcoord, uvtiling, uvoffset);
        let q = centred(branch(staggered, || stagger(p, 1.0), || p)).abs();
        let is_on_line = match node.category() {
            "grid" => (1.0 - thickness).less(largest_lane(q)),
            _ => (q.lane(0) - q.lane(1)).abs().less_equal(thickness * SQRT_2),
        };
        is_on_line.to_float()
    }
    "tiledcircles" | "tiledcloverleafs" | "tiledhexagons" (
        node, texcoord: uv(), uvtiling: optional(Float2),
        uvoffset: optional(Float2), size: float(0.5), staggered: boolean(false),
    ) {
        let (shape, p) = (Shape::of(node.category()), tile(texcoord, uvtiling, uvoffset));
        let in_rows = || shape.covers(centred(p), size);
        branch(staggered, || shape.covers_staggered(p, size * 0.5), in_rows).to_float()
    }
}

/// The place within a unit tile, from -1 to 1.
fn centred(p: Expr<'_>) -> Expr<'_> {
    p.fract() * 2.0 - 1.0
}

/// Moves every other row of this height by half a tile.
fn stagger(p: Expr<'_>, height: f32) -> Expr<'_> {
    let is_even = p.lane(1).modulo(2.0 * height).less_equal(height);
    p + is_even.select([0.0, 0.0], [0.5, 0.0])
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Circle,
    Cloverleaf,
    Hexagon,
}

impl Shape {
    fn of(category: &str) -> Shape {
        match category {
            "circle" | "tiledcircles" => Shape::Circle,
            "cloverleaf" | "tiledcloverleafs" => Shape::Cloverleaf,
            _ => Shape::Hexagon,
        }
    }

    /// Whether the shape, centred on the origin, holds `p`.
    fn covers<'b>(self, p: Expr<'b>, radius: Expr<'b>) -> Expr<'b> {
        match self {
            Shape::Circle => p.dot(p).less_equal(radius.squared()),
            // The nearest of four discs that touch the origin: |p - c|² <= |c|², with |c| = r / 2.
            Shape::Cloverleaf => p.dot(p).less_equal(largest_lane(p.abs()) * radius.abs()),
            Shape::Hexagon => {
                // Mirrors the point until the nearest side is the one at y = radius.
                let mirror = |p: Expr<'b>, axis: [f32; 2]| {
                    p - p.dot(axis).min(0.0) * axis.map(|lane| 2.0 * lane)
                };
                let p = [[-COS_30, 0.5], [COS_30, 0.5]]
                    .into_iter()
                    .fold(p.abs().swizzle("yx"), mirror);
                let (along, half_side) = (p.lane(0), radius * 0.577_35);
                (along - along.clamp(-half_side, half_side) + p.lane(1)).less_equal(radius)
            }
        }
    }

    /// Whether one of the three shapes that reach into a staggered tile holds `p`.
    fn covers_staggered<'b>(self, p: Expr<'b>, radius: Expr<'b>) -> Expr<'b> {
        let height = if self == Shape::Cloverleaf {
            0.5
        } else {
            COS_30
        };
        let within = stagger(p, height).modulo([1.0, height]);
        let around = |centre: [f32; 2]| self.covers(within - centre, radius);
        self.covers(within, radius) | around([1.0, 0.0]) | around([0.5, height])
    }
}

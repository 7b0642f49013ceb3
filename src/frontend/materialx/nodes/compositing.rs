//! Blending, merging by alpha, and masking.

use super::compose::{Compose, EPSILON};
use crate::dag::Expr;
use crate::frontend::materialx::definitions;
use crate::op::Op;
use crate::value::Type::Float;

definitions! {
    "mix" (node, fg: same(0.0), bg: same(0.0), mix: optional_wide()) {
        mix.map_or(bg, |mix| bg.lerp(fg, mix))
    }
    "premult" (node, color "in": float4(OPAQUE_BLACK)) { color.map_rgb(|rgb| rgb * color.lane(3)) }
    "unpremult" (node, color "in": float4(OPAQUE_BLACK)) {
        color.map_rgb(|rgb| rgb / color.lane(3))
    }
    "inside" (node, x "in": same(0.0), mask: optional(Float)) { x.then(Op::Multiply, mask) }
    "outside" (node, x "in": same(0.0), mask: optional(Float)) {
        x.then(Op::Multiply, mask.map(|mask| 1.0 - mask))
    }

    "plus" (node, fg: same(0.0), bg: same(0.0), mix: optional(Float)) {
        bg + fg.then(Op::Multiply, mix)
    }
    "minus" (node, fg: same(0.0), bg: same(0.0), mix: optional(Float)) {
        bg - fg.then(Op::Multiply, mix)
    }
    "difference" (node, fg: same(0.0), bg: same(0.0), mix: optional(Float)) {
        fade(bg, (bg - fg).abs(), mix)
    }
    "screen" (node, fg: same(0.0), bg: same(0.0), mix: optional(Float)) {
        bg + fg.then(Op::Multiply, mix) * (1.0 - bg)
    }
    "overlay" (node, fg: same(0.0), bg: same(0.0), mix: optional(Float)) {
        let light = 1.0 - (1.0 - bg) * ((1.0 - fg) * 2.0);
        fade(bg, bg.if_less(0.5, bg * (fg * 2.0), light), mix)
    }
    "burn" (node, fg: same(0.0), bg: same(0.0), mix: optional(Float)) {
        unless_zero(fg, fade(bg, 1.0 - (1.0 - bg) / fg, mix))
    }
    "dodge" (node, fg: same(0.0), bg: same(0.0), mix: optional(Float)) {
        let divisor = 1.0 - fg;
        unless_zero(divisor, fade(bg, bg / divisor, mix))
    }

    "over" (node, fg: float4(0.0), bg: float4(0.0), mix: optional(Float)) {
        fade(bg, fg + bg * (1.0 - fg.lane(3)), mix)
    }
    "in" (node, fg: float4(0.0), bg: float4(0.0), mix: optional(Float)) {
        fade(bg, fg * bg.lane(3), mix)
    }
    "out" (node, fg: float4(0.0), bg: float4(0.0), mix: optional(Float)) {
        fade(bg, fg * (1.0 - bg.lane(3)), mix)
    }
    "mask" (node, fg: float4(0.0), bg: float4(0.0), mix: optional(Float)) {
        fade(bg, bg * fg.lane(3), mix)
    }
    "matte" (node, fg: float4(0.0), bg: float4(0.0), mix: optional(Float)) {
        fade(bg, bg.lerp(fg.truncate(3).extend(1.0), fg.lane(3)), mix)
    }
    "disjointover" (node, fg: float4(0.0), bg: float4(0.0), mix: optional(Float)) {
        let (front, back) = (fg.truncate(3), bg.truncate(3));
        let alpha = fg.lane(3) + bg.lane(3);
        let squeezed = unless_zero(bg.lane(3), front + back * ((1.0 - fg.lane(3)) / bg.lane(3)));
        let rgb = alpha.less_equal(1.0).select(front + back, squeezed);
        fade(bg, rgb.extend(alpha.min(1.0)), mix)
    }
}

pub(super) const OPAQUE_BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Goes from the background to the result of an operator, by default all the way.
fn fade<'b>(background: Expr<'b>, result: Expr<'b>, mix: Option<Expr<'b>>) -> Expr<'b> {
    mix.map_or(result, |mix| background.lerp(result, mix))
}

/// `quotient`, but zero in the lanes where its divisor is.
fn unless_zero<'b>(divisor: Expr<'b>, quotient: Expr<'b>) -> Expr<'b> {
    divisor.abs().if_less(EPSILON, 0.0, quotient)
}

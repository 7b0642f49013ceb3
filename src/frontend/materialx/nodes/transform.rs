//! Rotations, placement in the plane, and changes of space.

use super::compose::{Compose, radians, switch};
use super::geometry::Space;
use super::matrix;
use crate::dag::Expr;
use crate::frontend::materialx::{Input, definitions};
use crate::op::Op;
use crate::value::Type::{self, Float, Float2, Float3};

definitions! {
    "rotate2d" (node, v "in": float2(0.0), amount: optional(Float)) { rotate2d(v, amount) }
    // 1.36 has `rotate` for both.
    "rotate3d" | "rotate" (node, v "in": same(0.0), amount: optional(Float), axis) {
        match v.ty() {
            Type::Float2 => rotate2d(v, amount),
            _ => rotate3d(v, amount, axis.optional(Float3)),
        }
    }
    "place2d" (
        node, texcoord: float2(0.0), pivot: optional(Float2), scale: optional(Float2),
        rotate: optional(Float), offset: optional(Float2), operationorder: float(0.0),
    ) {
        let (scale, offset) = (scale.map(|scale| 1.0 / scale), offset.map(|offset| -offset));
        Placement { pivot, scale, rotate, offset }.apply(texcoord, operationorder)
    }

    // In 1.36 these three also took a matrix.
    "transformpoint" (node, v "in": same(0.0), fromspace, tospace, mat) {
        change_space(matrix::transform(v, mat, 1.0), 1.0, fromspace, tospace)
    }
    "transformvector" (node, v "in": same(0.0), fromspace, tospace, mat) {
        change_space(matrix::transform(v, mat, 0.0), 0.0, fromspace, tospace)
    }
    "transformnormal" (node, v "in": float3([0.0, 0.0, 1.0]), fromspace, tospace, mat) {
        let v = matrix::transform(v, mat, 0.0);
        let moved = match [fromspace, tospace].map(|space| Space::read(space, Space::World)) {
            [Space::Object, Space::World] => v.through(Op::NormalToWorld),
            [Space::World, Space::Object] => v.through(Op::NormalToObject),
            _ => v,
        };
        moved.normalize()
    }
}

/// Moves a point (`w` = 1) or a direction (`w` = 0).
fn change_space<'b>(v: Expr<'b>, w: f32, from: Input<'_, 'b>, to: Input<'_, 'b>) -> Expr<'b> {
    match [from, to].map(|space| Space::read(space, Space::World)) {
        [Space::Object, Space::World] => v.extend(w).through(Op::ObjectToWorld),
        [Space::World, Space::Object] => v.extend(w).through(Op::WorldToObject),
        _ => v,
    }
}

/// Turns clockwise, as the reference does: (1, 0) by 90 degrees is (0, -1).
pub(super) fn rotate2d<'b>(v: Expr<'b>, degrees: Option<Expr<'b>>) -> Expr<'b> {
    let Some(angle) = degrees.map(radians) else {
        return v;
    };
    v * angle.cos() + v.swizzle("yx") * (angle.sin() * [1.0, -1.0])
}

/// Turns clockwise about an axis of any length, by default y.
pub(super) fn rotate3d<'b>(
    v: Expr<'b>,
    degrees: Option<Expr<'b>>,
    axis: Option<Expr<'b>>,
) -> Expr<'b> {
    let Some(angle) = degrees.map(radians) else {
        return v;
    };
    let axis = axis.map_or_else(|| v.builder().constant([0.0, 1.0, 0.0]), Expr::normalize);
    rodrigues(v, axis, angle.cos(), angle.sin())
}

/// Turns clockwise about a unit axis.
pub(super) fn rodrigues<'b>(v: Expr<'b>, axis: Expr<'b>, cos: Expr<'b>, sin: Expr<'b>) -> Expr<'b> {
    v * cos + v.cross(axis * sin) + axis * (1.0 - cos) * v.dot(axis)
}

/// A change of texture coordinates about a pivot.
pub(super) struct Placement<'b> {
    pub pivot: Option<Expr<'b>>,
    /// Multiplies.
    pub scale: Option<Expr<'b>>,
    /// Clockwise, in degrees.
    pub rotate: Option<Expr<'b>>,
    /// Is added.
    pub offset: Option<Expr<'b>>,
}

impl<'b> Placement<'b> {
    /// Order 0 scales, rotates and offsets; order 1 is the reverse.
    pub fn apply(self, uv: Expr<'b>, order: Expr<'b>) -> Expr<'b> {
        let pivot = self.pivot.filter(|_| self.scale.or(self.rotate).is_some());
        let centred = uv.then(Op::Subtract, pivot);
        let scale = |uv: Expr<'b>| uv.then(Op::Multiply, self.scale);
        let offset = |uv: Expr<'b>| uv.then(Op::Add, self.offset);
        let placed = switch(order, 2, |order| match order {
            0 => offset(rotate2d(scale(centred), self.rotate)),
            _ => scale(rotate2d(offset(centred), self.rotate)),
        });
        placed.widen(Float2).then(Op::Add, pivot)
    }
}

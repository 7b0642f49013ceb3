//! Unit vectors, the tangent frame and dot products.

use super::Change;
use super::declare::rules;
use super::product;
use crate::dag::Expr;
use crate::op::Op;

rules! { "geometry";
    "normalize-unit" assumes Rounding {
        "normalize(normalize(x)) => normalize(x)": (Normalize x) if is_unit(x) => x,
            risks Change::relative(4.0);
        "length(normal()) => 1": (Length x) if is_unit(x) => 1.0,
            risks Change::relative(4.0).clearing_nan(x.range().may_be_nan());
    }
    "tangent-and-back" assumes Rounding {
        "world_to_tangent(tangent_to_world(x, normal(), tangent()), normal(), tangent()) => x":
            (WorldToTangent (TangentToWorld x n t) (= n) (= t)) if is_frame(n, t) => x,
            risks turning(x);
        "tangent_to_world(world_to_tangent(x, normal(), tangent()), normal(), tangent()) => x":
            (TangentToWorld (WorldToTangent x n t) (= n) (= t)) if is_frame(n, t) => x,
            risks turning(x);
        "world_to_tangent(normalize(tangent_to_world(x, normal(), tangent())), normal(), tangent()) => normalize(x)":
            (WorldToTangent (Normalize (TangentToWorld x n t)) (= n) (= t)) if is_frame(n, t) => x.normalize(),
            risks Change::cancelling(4.0);
    }
    "flat-normal" assumes Rounding {
        "world_to_tangent(normal(), normal(), tangent()) => [0, 0, 1]": (WorldToTangent n (= n) t) if is_frame(n, t) => UP,
            risks Change::cancelling(4.0);
        "tangent_to_world([0, 0, 1], normal(), tangent()) => normal()": (TangentToWorld [x] n t) if x.value()? == UP.into() => n,
            risks Change::dropping(t.range()).clearing_nan(!n.range().is_finite()).signing_zero(true);
    }
    "dot-axis" assumes Finite {
        "dot(x, 0) => 0": (Dot x 0.0) => 0.0,
            risks Change::dropping(x.range()).signing_zero(true);
        "dot(x, [0, 3, 0]) => x.y * 3": (Dot x [axis]) if only_lane(axis).is_some() => only_lane(axis).map(|(lane, weight)| x.lane(lane) * weight)?,
            risks Change::dropping(x.range()).signing_zero(true);
    }
    "dot-scaled" assumes Rounding {
        "dot(x * a, b) => dot(x, a * b)": (Dot (Multiply x {a}) {b})
            if x.varies() && x.ty() == b.ty() => x.dot(product(a, b)?),
            risks Change::sum([x.range().times(a.range()).times(b.range()); 4]);
    }
    // Matrices are rows of dot products, so this makes one matrix of two.
    "merge-matrices" assumes Rounding {
        "dot(construct(dot(x, a), dot(x, b), dot(x, c)), d.xyz) => dot(x, a * d.x + b * d.y + c * d.z)":
            (Dot (rows @ Construct (Dot x {a}) (Dot (= x) {b}) (Dot (= x) {c})) {d})
            if x.varies() && rows.ty().width() == 3 => x.dot(a * d.lane(0) + b * d.lane(1) + c * d.lane(2)),
            risks Change::sum([a, b, c].into_iter().flat_map(|row| [x.range().times(row.range()).times(d.range()); 4]));
    }
}

const UP: [f32; 3] = [0.0, 0.0, 1.0];

/// Whether these are the mesh's own normal and tangent, which are orthonormal.
fn is_frame(normal: Expr<'_>, tangent: Expr<'_>) -> bool {
    matches!(
        (normal.op(), tangent.op()),
        (Some(Op::Normal), Some(Op::Tangent)) | (Some(Op::ObjectNormal), Some(Op::ObjectTangent))
    )
}

/// Whether a vector plainly has length 1.
pub(crate) fn is_unit(x: Expr<'_>) -> bool {
    let is_unit_itself = |x: Expr<'_>| match x.op() {
        Some(
            Op::Normalize | Op::NormalDecode | Op::Normal | Op::ObjectNormal | Op::ViewDirection,
        ) => true,
        Some(Op::Swizzle(lanes)) if lanes.lanes().eq(0..3) => {
            matches!(
                x.argument(0).and_then(Expr::op),
                Some(Op::Tangent | Op::ObjectTangent)
            )
        }
        _ => false,
    };
    let rotated = x
        .operands(Op::TangentToWorld)
        .or_else(|| x.operands(Op::WorldToTangent));
    match rotated {
        Some([x, normal, tangent]) => is_frame(normal, tangent) && is_unit_itself(x),
        None => is_unit_itself(x),
    }
}

/// Turning `x` there and back mixes its lanes.
fn turning(x: Expr<'_>) -> Change {
    Change::cancelling(4.0 * x.range().size()).clearing_nan(!x.range().is_finite())
}

/// The one lane of the constant `axis` that is not zero, with its value.
fn only_lane(axis: Expr<'_>) -> Option<(usize, f32)> {
    let lanes = axis.value()?.components().enumerate();
    let mut weights = lanes.filter(|&(_, weight)| weight != 0.0);
    weights.next().filter(|_| weights.next().is_none())
}

//! Unit vectors, the tangent frame and dot products.

use super::declare::rules;
use super::product;
use crate::dag::Expr;
use crate::op::Op;

rules! { "geometry";
    "normalize-unit" assumes Rounding {
        "normalize(normalize(x)) => normalize(x)": (Normalize x) if is_unit(x) => x;
        "length(normal) => 1": (Length x) if is_unit(x) => 1.0;
    }
    "tangent-and-back" assumes Rounding {
        "world_to_tangent(tangent_to_world(x, normal, tangent), normal, tangent) => x":
            (WorldToTangent (TangentToWorld x n t) (= n) (= t)) if is_frame(n, t) => x;
        "tangent_to_world(world_to_tangent(x, normal, tangent), normal, tangent) => x":
            (TangentToWorld (WorldToTangent x n t) (= n) (= t)) if is_frame(n, t) => x;
        "world_to_tangent(normalize(tangent_to_world(x, normal, tangent)), normal, tangent) => normalize(x)":
            (WorldToTangent (Normalize (TangentToWorld x n t)) (= n) (= t)) if is_frame(n, t) => x.normalize();
    }
    "flat-normal" assumes Rounding {
        "world_to_tangent(normal, normal, tangent) => [0, 0, 1]": (WorldToTangent n (= n) t) if is_frame(n, t) => UP;
        "tangent_to_world([0, 0, 1], normal, tangent) => normal": (TangentToWorld [x] n _) if x.value()? == UP.into() => n;
    }
    "dot-axis" assumes Finite {
        "dot(x, 0) => 0": (Dot _ 0.0) => 0.0;
        "dot(x, [0, 3, 0]) => x.y * 3": (Dot x [axis]) => along_axis(x, axis)?;
    }
    "dot-scaled" assumes Rounding {
        "dot(x * a, b) => dot(x, a * b)": (Dot (Multiply x {a}) {b})
            if x.varies() && x.ty() == b.ty() => x.dot(product(a, b)?);
    }
    // Matrices are rows of dot products, so this makes one matrix of two.
    "merge-matrices" assumes Rounding {
        "dot(construct(dot(x, a), dot(x, b), dot(x, c)), d.xyz) => dot(x, a * d.x + b * d.y + c * d.z)":
            (Dot (rows @ Construct (Dot x {a}) (Dot (= x) {b}) (Dot (= x) {c})) {d})
            if x.varies() && rows.ty().width() == 3 => x.dot(a * d.lane(0) + b * d.lane(1) + c * d.lane(2));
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

fn is_unit(x: Expr<'_>) -> bool {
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

/// `dot(x, axis)`, if just one lane of the constant `axis` is not zero.
fn along_axis<'b>(x: Expr<'b>, axis: Expr<'b>) -> Option<Expr<'b>> {
    let mut weights = axis
        .value()?
        .components()
        .enumerate()
        .filter(|&(_, weight)| weight != 0.0);
    let (lane, weight) = weights.next()?;
    weights.next().is_none().then(|| x.lane(lane) * weight)
}

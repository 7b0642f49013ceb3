//! The chain rule: the slope of a call, from those of its arguments. `None` is a slope of zero.

use std::f32::consts::LN_2;

use smallvec::SmallVec;

use crate::dag::Expr;
use crate::op::Op;

pub(super) type Slope<'b> = Option<Expr<'b>>;

/// Stands in for a zero divisor, so that a steep place has a large slope, and never a NaN.
const TINY: f32 = 1e-12;

/// Whether a small change of this argument changes the call, away from its jumps.
pub(super) fn moves(op: Op, position: usize) -> bool {
    use Op::*;
    match (op, position) {
        (Sign | Floor | Ceil | Round | Trunc | Step | Ddx | Ddy, _) => false,
        (Cell2d | Cell2dVector | Cell3d | Cell3dVector | Flake, _) => false,
        (Worley2dSite | Worley3dSite, 0) | (IfLess, 0 | 1) => false,
        (Fractal2d | Fractal2dVector | Fractal3d | Fractal3dVector, 1) => false,
        _ if op.access().is_some() => {
            !matches!(op.argument_name(position), Some("layer" | "ddx" | "ddy"))
        }
        _ => true,
    }
}

fn sum<'b>(terms: impl IntoIterator<Item = Slope<'b>>) -> Slope<'b> {
    terms.into_iter().flatten().reduce(|a, b| a + b)
}

fn minus<'b>(a: Slope<'b>, b: Slope<'b>) -> Slope<'b> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a - b),
        _ => a.or_else(|| Some(-b?)),
    }
}

/// The slope of `y`, which is `op` of `x`. Those of `x` are `d`, and one at least is not zero.
pub(super) fn of_call<'b>(op: Op, y: Expr<'b>, x: &[Expr<'b>], d: &[Slope<'b>]) -> Slope<'b> {
    let builder = y.builder();
    let or_zero = |at: usize| d[at].unwrap_or_else(|| builder.constant(0.0).widen(x[at].ty()));
    // The change that one argument brings about in an op that is linear in it.
    let in_place_of = |at: usize| {
        let mut arguments = SmallVec::<[_; 3]>::from_slice(x);
        arguments[at] = d[at]?;
        Some(builder.apply(op, &arguments))
    };
    let unit = |of: Expr<'b>, d: Expr<'b>| (d - y * y.dot(d)) / of.length();
    let cosine = || (1.0 - x[0] * x[0]).max(TINY).sqrt();
    Some(match op {
        Op::Add => sum([d[0], d[1]])?,
        Op::Subtract => minus(d[0], d[1])?,
        Op::Multiply | Op::Dot | Op::Cross => sum([in_place_of(0), in_place_of(1)])?,
        Op::Negate | Op::Swizzle(_) => in_place_of(0)?,
        _ if op.is_transform() => in_place_of(0)?,
        Op::Construct => builder.apply(op, &Vec::from_iter((0..x.len()).map(or_zero))),
        Op::Divide => minus(d[0], d[1].map(|d| y * d))? / x[1],
        Op::Modulo => minus(d[0], d[1].map(|d| d * (x[0] / x[1]).floor()))?,
        Op::Pow => {
            let (base, exponent) = (x[0], x[1]);
            let of_base = d[0].map(|d| match exponent.range().low >= 1.0 {
                true => exponent * base.pow(exponent - 1.0) * d,
                false => exponent * base.abs().if_less(TINY, 0.0, y / base) * d,
            });
            sum([of_base, d[1].map(|d| y * base.abs().max(TINY).log() * d)])?
        }
        Op::Min => x[0].if_less(x[1], or_zero(0), or_zero(1)),
        Op::Max => x[1].if_less(x[0], or_zero(0), or_zero(1)),
        Op::Clamp => {
            let raised = x[1].if_less(x[0], or_zero(0), or_zero(1));
            x[0].max(x[1]).if_less(x[2], raised, or_zero(2))
        }
        Op::Saturate => (x[0] - 0.5).abs().if_less(0.5, d[0]?, 0.0),
        Op::Abs => x[0].if_less(0.0, -d[0]?, d[0]?),
        Op::Fract => d[0]?,
        Op::Sqrt => d[0]? * 0.5 / y.max(TINY),
        Op::Exp => y * d[0]?,
        Op::Exp2 => y * d[0]? * LN_2,
        Op::Log => d[0]? / x[0],
        Op::Log2 => d[0]? / (x[0] * LN_2),
        Op::Sin => x[0].cos() * d[0]?,
        Op::Cos => -x[0].sin() * d[0]?,
        Op::Tan => (y * y + 1.0) * d[0]?,
        Op::Asin => d[0]? / cosine(),
        Op::Acos => -d[0]? / cosine(),
        Op::Atan2 => {
            let turn = minus(d[0].map(|d| x[1] * d), d[1].map(|d| x[0] * d))?;
            turn / (x[0] * x[0] + x[1] * x[1]).max(TINY * TINY)
        }
        Op::Lerp => {
            let ends = d[0].or(d[1]).map(|_| or_zero(0).lerp(or_zero(1), x[2]));
            sum([ends, d[2].map(|d| (x[1] - x[0]) * d)])?
        }
        Op::Smoothstep => {
            let width = x[1] - x[0];
            let per_width = width.abs().if_less(TINY, 0.0, 1.0 / width);
            let t = ((x[2] - x[0]) * per_width).saturate();
            let moved = minus(minus(d[2], d[0]), minus(d[1], d[0]).map(|d| t * d))?;
            t * (1.0 - t) * 6.0 * per_width * moved
        }
        Op::Select => x[0].select(or_zero(1), or_zero(2)),
        Op::IfLess => x[0].if_less(x[1], or_zero(2), or_zero(3)),
        Op::Length => x[0].dot(d[0]?) / y.max(TINY),
        Op::Normalize => unit(x[0], d[0]?),
        Op::NormalDecode => {
            let (centred, scale) = (x[0] * 2.0 - 1.0, x[1].swizzle("xx").extend(1.0));
            let of_scale = d[1].map(|d| (centred.swizzle("xy") * d).extend(0.0));
            let moved = sum([d[0].map(|d| d * 2.0 * scale), of_scale])?;
            unit(centred * scale, moved)
        }
        Op::TangentToWorld | Op::WorldToTangent => {
            sum([in_place_of(0), of_frame(op, x, d[1], d[2])])?
        }
        Op::FlipV => d[0]? * [1.0, -1.0],
        Op::SrgbToLinear => {
            let curve = y * 2.4 / (x[0].max(0.0) + 0.055);
            builder.constant(0.04045).if_less(x[0], curve, 1.0 / 12.92) * d[0]?
        }
        Op::LinearToSrgb => {
            let knee = builder.constant(0.003_130_8);
            knee.if_less(x[0], (y + 0.055) / (x[0].max(knee) * 2.4), 12.92) * d[0]?
        }
        Op::RgbToHsv => {
            // The hue goes the short way round.
            let change = secant(op, y, x, d);
            change - change.round() * [1.0, 0.0, 0.0]
        }
        _ => secant(op, y, x, d),
    })
}

/// What has no slope in closed form, such as an image, a noise or the host's code, is computed
/// again with the arguments of the next pixel, as a GPU does it.
fn secant<'b>(op: Op, y: Expr<'b>, x: &[Expr<'b>], d: &[Slope<'b>]) -> Expr<'b> {
    let builder = y.builder();
    let next = Vec::from_iter(x.iter().zip(d).map(|(&x, d)| d.map_or(x, |d| x + d)));
    match op {
        Op::Extern(_) => builder.apply(op, &[next[0], builder.pack(&next[1..])]) - y,
        _ => builder.apply(op, &next) - y,
    }
}

/// What the turning of the tangent frame does to a vector that is taken into it or out of it.
fn of_frame<'b>(op: Op, x: &[Expr<'b>], of_normal: Slope<'b>, of_tangent: Slope<'b>) -> Slope<'b> {
    let (vector, normal, tangent, side) = (x[0], x[1], x[2].swizzle("xyz"), x[2].lane(3));
    let along = of_tangent.map(|d| d.swizzle("xyz"));
    let across = sum([
        of_normal.map(|d| d.cross(tangent) * side),
        along.map(|d| normal.cross(d) * side),
        of_tangent.map(|d| normal.cross(tangent) * d.lane(3)),
    ])?;
    let axes = [along, Some(across), of_normal];
    if op == Op::TangentToWorld {
        return sum((0..3).map(|lane| Some(axes[lane]? * vector.lane(lane))));
    }
    let builder = vector.builder();
    let lanes = axes.map(|axis| axis.map_or_else(|| builder.constant(0.0), |d| vector.dot(d)));
    Some(builder.apply(Op::Construct, &lanes))
}

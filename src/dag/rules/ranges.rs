//! What known bounds decide. A clamp or a comparison also makes a number of a NaN, so fast math
//! keeps it wherever one can arise.

use super::Change;
use super::declare::rules;
use crate::dag::Expr;
use crate::op::Op;
use crate::op::range::Range;

rules! { "ranges";
    "clamp-in-range" assumes Finite {
        "saturate(x) => x if x in 0..1": (Saturate x) if x.range().low >= 0.0 && x.range().high <= 1.0 => x,
            risks unbounding(x, &[Range::point(0.0), Range::ONE]);
        "clamp(x, 0, y) => min(x, y) if x in 0..1": (Clamp x low high) if at_most(low, x) => x.min(high),
            risks unbounding(x, &[low.range()]);
        "clamp(x, 0.5, 2) => max(x, 0.5) if x in 0..1": (Clamp x low high)
            if at_most(x, high) && at_most(low, high) => x.max(low),
            risks unbounding(x, &[high.range()]).signing_zero(may_tie_at_zero(low.range(), high.range())).provided(!low.range().may_be_nan());
    }
    "bound-in-range" assumes Finite {
        "min(x, 1) => x if x in 0..1": (Min x y) if at_most(x, y) => x,
            risks unbounding(x, &[y.range()]);
        "max(x, 0) => x if x in 0..1": (Max x y) if at_most(y, x) => x,
            risks unbounding(x, &[y.range()]);
    }
    "clamp-out-of-range" assumes Finite {
        "saturate(x) => 1 if x in 1..2": (Saturate x) if x.range().low >= 1.0 => 1.0,
            risks Change::without_nan([x]);
        "saturate(x) => 0 if x in -1..0": (Saturate x) if x.range().high <= 0.0 => 0.0,
            risks Change::NONE;
    }
    "known-sign" assumes Finite {
        "abs(x) => x if x in 0..1": (Abs x) if x.range().low >= 0.0 => x,
            risks Change::NONE.signing_zero(x.range().may_be_minus_zero());
        "abs(x) => -x if x in -1..0": (Abs x) if x.range().high <= 0.0 => -x,
            risks Change::NONE.signing_zero(x.range().gap() == 0.0);
        "sign(x) => 1 if x in 1..2": (Sign x) if x.range().low > 0.0 => 1.0,
            risks Change::without_nan([x]);
    }
    "known-comparison" assumes Finite {
        "s < 2 => true if s in 0..1": (Less s t) => is_less(s, t)?,
            risks Change::without_nan([s, t]);
        "s <= -1 => false if s in 0..1": (LessEqual s t) => !is_less(t, s)?,
            risks Change::without_nan([s, t]);
        "s == 2 => false if s in 0..1": (Equal s t) if is_less(s, t)? => false,
            risks Change::NONE;
        "step(2, x) => 0 if x in 0..1": (Step edge x) => f32::from(!is_less(x, edge)?),
            risks Change::without_nan([edge, x]);
        "if_less(x, 2, y, z) => y if x in 0..1": (IfLess a b yes no) => if is_less(a, b)? { yes } else { no },
            risks Change::without_nan([a, b]);
    }
}

/// Dropping `bounds` that `x` never passes on the CPU. A GPU rounds in its own way, so a bound that
/// `x` touches may be passed by a rounding there.
fn unbounding(x: Expr<'_>, bounds: &[Range]) -> Change {
    let range = x.range();
    let size = bounds.iter().fold(1f32, |size, x| size.max(x.gap()));
    let is_touched = |&bound: &Range| range.minus(bound).gap() < 1e-3 * size;
    let change = match !is_firm(x) && bounds.iter().any(is_touched) {
        true => Change::cancelling(size),
        false => Change::NONE,
    };
    let may_tie = bounds.iter().any(|&bound| may_tie_at_zero(range, bound));
    change.signing_zero(may_tie).provided(!range.may_be_nan())
}

/// Whether `x` is computed on the CPU, or by an op whose bounds no rounding passes.
fn is_firm(x: Expr<'_>) -> bool {
    use Op::*;
    let x = match x.op() {
        Some(Swizzle(_)) => x.argument(0).unwrap_or(x),
        _ => x,
    };
    let is_open_above = x.range().low == 0.0 && x.range().high == f32::INFINITY;
    match x.op() {
        _ if !x.varies() => true,
        Some(Saturate | Fract | Step | Sign | ToFloat) => true,
        Some(Abs | Length | Sqrt | Exp | Exp2) => is_open_above,
        Some(Multiply | Dot) => is_open_above && x.argument(0) == x.argument(1),
        _ => false,
    }
}

/// Whether one can be 0 while the other is -0.
fn may_tie_at_zero(a: Range, b: Range) -> bool {
    a.gap() == 0.0 && b.gap() == 0.0 && (a.may_be_minus_zero() || b.may_be_minus_zero())
}

fn at_most(a: Expr<'_>, b: Expr<'_>) -> bool {
    a.range().high <= b.range().low
}

/// Whether `a < b`, if that is the same in every lane at every point.
fn is_less(a: Expr<'_>, b: Expr<'_>) -> Option<bool> {
    if a.range().high < b.range().low {
        Some(true)
    } else {
        at_most(b, a).then_some(false)
    }
}

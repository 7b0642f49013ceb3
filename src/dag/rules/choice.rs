//! `lerp`, `select` and `if_less`.

use super::Change;
use super::declare::rules;
use crate::dag::Expr;
use crate::op::range::Range;
use crate::value::Type;

rules! { "choice";
    "lerp-end" assumes Finite {
        "lerp(x, y, 0) => x": (Lerp x y 0.0) => x,
            risks picking(x, y);
        "lerp(x, y, 1) => y": (Lerp x y 1.0) => y,
            risks picking(y, x);
        "lerp(x, y, to_float(p)) => select(p, y, x)": (Lerp x y (ToFloat p)) if p.ty() == Type::Bool => p.select(y, x),
            risks picking(x, y).clearing_nan(!x.range().is_finite()).signing_zero(y.range().may_be_minus_zero());
    }
    "lerp-equal" assumes Finite {
        "lerp(x, x, y) => x": (Lerp x (= x) t) => x,
            risks Change::dropping(t.range());
    }
    "lerp-zero" assumes Finite {
        "lerp(0, x, y) => x * y": (Lerp 0.0 x t) => x * t,
            risks Change::dropping(t.range()).signing_zero(true);
        "lerp(x, 0, a) => x * (1 - a)": (Lerp x 0.0 {t}) => x * (1.0 - t),
            risks Change::dropping(t.range()).signing_zero(true);
        "lerp(1, 0, x) => 1 - x": (Lerp 1.0 0.0 t) => 1.0 - t,
            risks Change::dropping(t.range());
    }
    "lerp-scaled" assumes Rounding {
        "lerp(x, x * a, b) => x * lerp(1, a, b)": (Lerp x (Multiply (= x) {a}) {t})
            if x.varies() => x * x.builder().constant(1.0).lerp(a, t),
            risks blending(x, a.range(), t);
        "lerp(x * a, x, b) => x * lerp(a, 1, b)": (Lerp (Multiply x {a}) (= x) {t}) if x.varies() => x * a.lerp(1.0, t),
            risks blending(x, a.range(), t);
    }
    "select-bound" assumes Finite {
        "select(s < t, s, t) => min(s, t)": (Select (Less s t) (= s) (= t)) => s.min(t), risks bounding(s, t);
        "select(s < t, t, s) => max(s, t)": (Select (Less s t) (= t) (= s)) => s.max(t), risks bounding(s, t);
        "select(s <= t, s, t) => min(s, t)": (Select (LessEqual s t) (= s) (= t)) => s.min(t), risks bounding(s, t);
        "select(s <= t, t, s) => max(s, t)": (Select (LessEqual s t) (= t) (= s)) => s.max(t), risks bounding(s, t);
    }
}

/// A `lerp` at one end still adds the other, times zero.
fn picking(kept: Expr<'_>, dropped: Expr<'_>) -> Change {
    Change::dropping(dropped.range()).signing_zero(kept.range().may_be_minus_zero())
}

/// Taking `x` out of a `lerp` between it and its multiple. With a weight past 0 or 1, or a negative
/// `scale`, the two terms cancel.
fn blending(x: Expr<'_>, scale: Range, weight: Expr<'_>) -> Change {
    let (x, weight) = (x.range(), weight.range());
    let stretch = 1.0 + 2.0 * weight.size();
    let change = if weight.is_fraction() && scale.low >= 0.0 {
        Change::cancelling(0.0)
    } else {
        Change::cancelling(x.size() * scale.size().max(1.0) * stretch)
    };
    change.clearing_nan(!(x.is_finite() && scale.is_finite() && weight.is_finite()))
}

/// `min` and `max` ignore a NaN, and put -0 below 0.
fn bounding(s: Expr<'_>, t: Expr<'_>) -> Change {
    let (s, t) = (s.range(), t.range());
    Change::NONE
        .signing_zero(s.may_be_minus_zero() || t.may_be_minus_zero())
        .clearing_nan(s.may_be_nan() || t.may_be_nan())
}

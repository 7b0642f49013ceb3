//! What known bounds decide. Ranges say nothing of NaN or the sign of zero, so none is exact.

use super::declare::rules;
use crate::dag::Expr;

rules! { "ranges";
    "clamp-in-range" assumes Finite {
        "saturate(x) => x if x in 0..1": (Saturate x) if x.range().low >= 0.0 && x.range().high <= 1.0 => x;
        "clamp(x, 0, y) => min(x, y) if x in 0..1": (Clamp x low high) if at_most(low, x) => x.min(high);
        "clamp(x, 0.5, 2) => max(x, 0.5) if x in 0..1": (Clamp x low high)
            if at_most(x, high) && at_most(low, high) => x.max(low);
    }
    "bound-in-range" assumes Finite {
        "min(x, 1) => x if x in 0..1": (Min x y) if at_most(x, y) => x;
        "max(x, 0) => x if x in 0..1": (Max x y) if at_most(y, x) => x;
    }
    "clamp-out-of-range" assumes Finite {
        "saturate(x) => 1 if x in 1..2": (Saturate x) if x.range().low >= 1.0 => 1.0;
        "saturate(x) => 0 if x in -1..0": (Saturate x) if x.range().high <= 0.0 => 0.0;
    }
    "known-sign" assumes Finite {
        "abs(x) => x if x in 0..1": (Abs x) if x.range().low >= 0.0 => x;
        "abs(x) => -x if x in -1..0": (Abs x) if x.range().high <= 0.0 => -x;
        "sign(x) => 1 if x in 1..2": (Sign x) if x.range().low > 0.0 => 1.0;
    }
    "known-comparison" assumes Finite {
        "s < 2 => true if s in 0..1": (Less s t) => is_less(s, t)?;
        "s <= -1 => false if s in 0..1": (LessEqual s t) => !is_less(t, s)?;
        "s == 2 => false if s in 0..1": (Equal s t) if is_less(s, t)? => false;
        "step(2, x) => 0 if x in 0..1": (Step edge x) => f32::from(!is_less(x, edge)?);
        "if_less(x, 2, y, z) => y if x in 0..1": (IfLess a b yes no) => if is_less(a, b)? { yes } else { no };
    }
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

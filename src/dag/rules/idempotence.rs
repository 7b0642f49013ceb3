//! Ops that change nothing the second time.

use super::Change;
use super::declare::rules;
use crate::dag::Expr;
use crate::op::Op;

rules! { "idempotence";
    "repeated-abs" assumes Nothing {
        "abs(abs(x)) => abs(x)": (Abs (x @ Abs)) => x;
        "sign(sign(x)) => sign(x)": (Sign (x @ Sign)) => x;
    }
    "repeated-rounding" assumes Nothing {
        "floor(ceil(x)) => ceil(x)": (Floor x) if is_whole(x) => x;
        "ceil(round(x)) => round(x)": (Ceil x) if is_whole(x) => x;
        "round(trunc(x)) => trunc(x)": (Round x) if is_whole(x) => x;
        "trunc(floor(x)) => floor(x)": (Trunc x) if is_whole(x) => x;
    }
    "repeated-bound" assumes Nothing {
        "min(x, x) => x": (Min x (= x)) => x;
        "max(x, x) => x": (Max x (= x)) => x;
        "min(min(x, y), y) => min(x, y)": (Min (least @ Min x y) z) if z == x || z == y => least;
        "max(max(x, y), y) => max(x, y)": (Max (most @ Max x y) z) if z == x || z == y => most;
    }
    "repeated-clamp" assumes Nothing {
        "saturate(saturate(x)) => saturate(x)": (Saturate (x @ Saturate)) => x;
        "clamp(clamp(x, y, z), y, z) => clamp(x, y, z)": (Clamp (x @ Clamp _ low high) (= low) (= high)) => x;
    }
    "clamp-to-saturate" assumes Nothing {
        "clamp(x, 0, 1) => saturate(x)": (Clamp x [low] 1.0) if is_plus_zero(low) => x.saturate();
        "min(max(x, 0), 1) => saturate(x)": (Min (Max x [low]) 1.0) if is_plus_zero(low) => x.saturate();
    }
    "bounds-to-saturate" assumes Finite {
        "max(min(x, 1), 0) => saturate(x)": (Max (Min x 1.0) (zero @ 0.0)) => x.saturate(),
            risks Change::without_nan([x]).signing_zero(!is_plus_zero(zero));
    }
}

fn is_whole(x: Expr<'_>) -> bool {
    matches!(
        x.op(),
        Some(Op::Floor | Op::Ceil | Op::Round | Op::Trunc | Op::Sign | Op::Step | Op::ToFloat)
    )
}

pub(super) fn is_plus_zero(x: Expr<'_>) -> bool {
    x.value().is_some_and(|value| value.bits() == [0; 4])
}

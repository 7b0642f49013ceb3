//! Ops that change nothing the second time.

use super::Change;
use super::declare::rules;
use crate::dag::Expr;
use crate::op::Op;

rules! { "idempotence";
    "repeated-rounding" assumes Nothing {
        "floor(ceil(x)) => ceil(x)": (Floor x) if is_whole(x) => x;
        "ceil(round(x)) => round(x)": (Ceil x) if is_whole(x) => x;
        "round(trunc(x)) => trunc(x)": (Round x) if is_whole(x) => x;
        "trunc(floor(x)) => floor(x)": (Trunc x) if is_whole(x) => x;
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

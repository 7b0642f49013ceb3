//! Identities, annihilators, signs and division.

use super::Change;
use super::declare::rules;
use super::idempotence::is_plus_zero;
use crate::dag::Expr;

rules! { "arithmetic";
    "add-zero" assumes Finite {
        "x + 0 => x": (Add x 0.0) => x,
            risks Change::NONE.signing_zero(x.range().may_be_minus_zero());
        "x - -0 => x": (Subtract x 0.0) => x,
            risks Change::NONE.signing_zero(x.range().may_be_minus_zero());
        "0 - x => -x": (Subtract 0.0 x) => -x,
            risks Change::NONE.signing_zero(x.range().gap() == 0.0);
    }
    "multiply-zero" assumes Finite {
        "x * 0 => 0": (Multiply x (zero @ 0.0)) => 0.0,
            risks Change::dropping(x.range()).signing_zero(!x.range().is_unsigned() || !is_plus_zero(zero));
        "0 / x => 0": (Divide 0.0 x) => 0.0,
            risks Change::ZERO_SIGN.clearing_nan(!x.range().can_divide());
        "modulo(0, x) => 0": (Modulo 0.0 x) => 0.0,
            risks Change::ZERO_SIGN.clearing_nan(!x.range().can_divide());
    }
    "cancel-self" assumes Finite {
        "x - x => 0": (Subtract x (= x)) => 0.0,
            risks Change::dropping(x.range());
        "x / x => 1": (Divide x (= x)) => 1.0,
            risks Change::NONE.clearing_nan(!x.range().can_divide());
    }
    "negate-difference" assumes Finite {
        "-(x - y) => y - x": (Negate (Subtract x y)) => y - x,
            risks Change::ZERO_SIGN;
    }
    "divide-by-power-of-two" assumes Nothing {
        "x / 4 => x * 0.25": (Divide x [c]) if every_lane(c, has_exact_reciprocal) => x * (1.0 / c);
    }
    // A division that does not vary is left alone: it costs a pixel nothing, and is exact.
    "divide-by-constant" assumes Rounding {
        "x / A => x * (1 / A)": (Divide x [c])
            if x.varies() && every_lane(c, |lane| lane.recip().is_normal()) => x * (1.0 / c),
            risks Change::relative(1.0);
    }
    "divide-by-uniform" assumes Rounding {
        "x / a => x * (1 / a)": (Divide x {a}) if x.varies() && a.value().is_none() => x * (1.0 / a),
            risks Change::product([a.range()]);
    }
}

fn every_lane(constant: Expr<'_>, holds: fn(f32) -> bool) -> bool {
    constant
        .value()
        .is_some_and(|value| value.components().all(holds))
}

fn has_exact_reciprocal(x: f32) -> bool {
    let has_fraction_bits = x.to_bits() << 9 != 0;
    !has_fraction_bits && x.is_normal() && x.recip().is_normal()
}

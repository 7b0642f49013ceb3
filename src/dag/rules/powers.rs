//! Powers that need no logarithm.

use super::Change;
use super::declare::rules;
use super::product;
use crate::dag::Expr;

rules! { "powers";
    // A gamma curve there and back. A negative base would lose its sign.
    "power-of-power" assumes Rounding {
        "pow(pow(x, A), B) => pow(x, A * B) if x in 0..2": (Pow (Pow x [a]) [b])
            if x.range().low >= 0.0 => x.pow(product(a, b)?),
            risks Change { relative: 64.0, ..Change::cancelling(1.0) }.provided(is_gentle(a) && is_gentle(b));
    }
    "power-of-two" assumes Rounding {
        "pow(2, x) => exp2(x)": (Pow 2.0 x) => x.exp2(),
            risks Change::relative(1.0);
    }
}

/// Whether a power keeps everyday numbers far from overflow and underflow.
fn is_gentle(exponent: Expr<'_>) -> bool {
    exponent.range().low >= 0.2 && exponent.range().high <= 5.0
}

//! Powers that need no logarithm.

use super::Change;
use super::declare::rules;
use super::product;
use crate::dag::Expr;

rules! { "powers";
    "power-zero" assumes Nothing {
        "pow(x, 0) => 1": (Pow _ 0.0) => 1.0;
    }
    "power-one" assumes Nothing {
        "pow(x, 1) => x": (Pow x 1.0) => x;
        "pow(1, x) => 1": (Pow 1.0 _) => 1.0;
    }
    // The op is defined by these very products.
    "small-power" assumes Nothing {
        "pow(x, 2) => x * x": (Pow x 2.0) => x * x;
        "pow(x, 3) => x * x * x": (Pow x 3.0) => x * x * x;
        "pow(x, 4) => (x * x) * (x * x)": (Pow x 4.0) => (x * x) * (x * x);
        "pow(x, 5) => (x * x) * (x * x) * x": (Pow x 5.0) => (x * x) * (x * x) * x;
        "pow(x, 0.5) => sqrt(x)": (Pow x 0.5) => x.sqrt();
        "pow(x, -1) => 1 / x": (Pow x [c]) if c.is_all(-1.0) => 1.0 / x;
    }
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

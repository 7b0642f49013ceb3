//! Comparisons and booleans.

use super::Change;
use super::declare::rules;

rules! { "logic";
    "compare-self" assumes Finite {
        "s <= s => true": (LessEqual s (= s)) => true,
            risks Change::without_nan([s]);
        "s == s => true": (Equal s (= s)) => true,
            risks Change::without_nan([s]);
        "step(x, x) => 1": (Step x (= x)) => 1.0,
            risks Change::without_nan([x]);
    }
    "negate-comparison" assumes Finite {
        "!(s < t) => t <= s": (Not (Less s t)) => t.less_equal(s),
            risks Change::without_nan([s, t]);
        "!(s <= t) => t < s": (Not (LessEqual s t)) => t.less(s),
            risks Change::without_nan([s, t]);
    }
}

//! Comparisons and booleans.

use super::Change;
use super::declare::rules;
use crate::value::Type;

rules! { "logic";
    "logic-constant" assumes Nothing {
        "p & true => p": (And p true) => p;
        "p & false => false": (And _ false) => false;
        "p | true => true": (Or _ true) => true;
        "p | false => p": (Or p false) => p;
        "p ^ true => !p": (Xor p true) => !p;
        "p ^ false => p": (Xor p false) => p;
    }
    "logic-self" assumes Nothing {
        "p & p => p": (And p (= p)) => p;
        "p | p => p": (Or p (= p)) => p;
        "p ^ p => false": (Xor p (= p)) => false;
        "p & !p => false": (And p (Not (= p))) => false;
        "p | !p => true": (Or p (Not (= p))) => true;
        "s < s => false": (Less s (= s)) => false;
    }
    "double-not" assumes Nothing {
        "!!p => p": (Not (Not p)) => p;
    }
    "compare-truth" assumes Nothing {
        "to_float(p) == 1 => p": (Equal (ToFloat p) 1.0) if p.ty() == Type::Bool => p;
        "to_float(p) == 0 => !p": (Equal (ToFloat p) 0.0) if p.ty() == Type::Bool => !p;
    }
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

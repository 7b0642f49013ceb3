//! What a rewrite may do to the value of the node that it replaces.

use crate::dag::Expr;
use crate::op::range::Range;

/// A bound past this, or closer to 0 than its reciprocal, is a guard such as `max(x, 1e-30)`. Its
/// product with an everyday number can overflow.
const EXTREME: f32 = 1e15;

/// Errors are counted in roundings: the new value is off by a few times
/// `f32::EPSILON * (relative * abs(value) + absolute)` at most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::dag) struct Change {
    pub relative: f32,
    pub absolute: f32,
    /// A zero may get the other sign.
    pub signs_zero: bool,
    /// A NaN may become something else.
    pub clears_nan: bool,
    /// It cancels two flips of a texture coordinate.
    pub is_unflip: bool,
}

impl Change {
    pub const NONE: Change = Change {
        relative: 0.0,
        absolute: 0.0,
        signs_zero: false,
        clears_nan: false,
        is_unflip: false,
    };

    /// Only aggressive math allows this.
    pub const ANY: Change = Change::relative(f32::INFINITY);

    pub const ZERO_SIGN: Change = Change::NONE.signing_zero(true);

    pub const fn relative(roundings: f32) -> Change {
        Change {
            relative: roundings,
            ..Change::NONE
        }
    }

    /// The rounding of the result, and of terms of this size that may cancel in it.
    pub const fn cancelling(size: f32) -> Change {
        Change {
            absolute: size,
            ..Change::relative(1.0).signing_zero(true)
        }
    }

    /// Multiplying and dividing by these in another order. That keeps zeros, infinities and NaN,
    /// unless a partial product overflows.
    pub fn product(factors: impl IntoIterator<Item = Range>) -> Change {
        let mut roundings = 0.0;
        for factor in factors {
            let is_huge = (EXTREME..f32::INFINITY).contains(&factor.size());
            let is_tiny = factor.gap() > 0.0 && factor.gap() < EXTREME.recip();
            if is_huge || is_tiny {
                return Change::ANY;
            }
            roundings += 0.5;
        }
        Change::relative(roundings)
    }

    /// Adding these in another order. Terms of one sign never cancel, and the largest term can
    /// only cancel against the others.
    pub fn sum(terms: impl IntoIterator<Item = Range>) -> Change {
        let (mut largest, mut others, mut roundings) = (0f32, 0.0, 0.0);
        let (mut has_plus, mut has_minus, mut is_finite) = (false, false, true);
        for term in terms {
            others += largest.min(term.size());
            largest = largest.max(term.size());
            has_plus |= term.high > 0.0;
            has_minus |= term.low < 0.0;
            is_finite &= term.is_finite();
            roundings += 0.5;
        }
        let size = if has_plus && has_minus { others } else { 0.0 };
        Change {
            relative: roundings,
            ..Change::cancelling(size * roundings).clearing_nan(!is_finite)
        }
    }

    /// Leaving out a term that is `x` times zero.
    pub fn dropping(x: Range) -> Change {
        Change::NONE.clearing_nan(!x.is_finite())
    }

    /// No change, unless one of these is NaN.
    pub fn without_nan<const N: usize>(values: [Expr<'_>; N]) -> Change {
        Change::NONE.provided(!values.iter().any(|x| x.range().may_be_nan()))
    }

    pub const fn signing_zero(mut self, may: bool) -> Change {
        self.signs_zero |= may;
        self
    }

    pub const fn clearing_nan(mut self, may: bool) -> Change {
        self.clears_nan |= may;
        self
    }

    pub const fn unflipping(mut self) -> Change {
        self.is_unflip = true;
        self
    }

    /// This change if `condition` holds, and else any.
    pub const fn provided(self, condition: bool) -> Change {
        if condition { self } else { Change::ANY }
    }
}

//! Arithmetic on ranges.

use super::{INFINITY, MINUS_ZERO, NAN, NOT_NEGATIVE, Range, ZERO_TO_ONE, least, most};

impl Range {
    #[inline]
    pub fn negated(self) -> Range {
        Range::between(-self.high, -self.low).or(self.specials | MINUS_ZERO)
    }

    #[inline]
    pub fn minus(self, other: Range) -> Range {
        self.plus(other.negated())
    }

    /// The range of `1 - x`.
    #[inline]
    pub fn complement(self) -> Range {
        Range::ONE.minus(self)
    }

    #[inline]
    pub fn times(self, other: Range) -> Range {
        self.corners(other, |a, b| a * b)
    }

    #[inline]
    pub(super) const fn or(mut self, specials: u8) -> Range {
        self.specials |= specials;
        self
    }

    #[inline]
    pub(super) fn or_nan_if(self, may: bool) -> Range {
        self.or(if may { NAN } else { 0 })
    }

    #[inline]
    pub(super) fn or_minus_zero_if(self, may: bool) -> Range {
        self.or(if may { MINUS_ZERO } else { 0 })
    }

    /// Infinite too, if the bounds leave room for that.
    #[inline]
    pub(super) fn or_infinity(self) -> Range {
        self.or(if self.size() == f32::INFINITY {
            INFINITY
        } else {
            0
        })
    }

    /// Anything, if a bound is NaN.
    #[inline]
    pub(super) fn checked(self) -> Range {
        if self.low <= self.high {
            self
        } else {
            Range::ANY
        }
    }

    #[inline]
    pub(super) fn union(self, other: Range) -> Range {
        Range::between(least(self.low, other.low), most(self.high, other.high))
            .or(self.specials | other.specials)
    }

    #[inline]
    pub(super) fn rising(self, function: impl Fn(f32) -> f32) -> Range {
        let range = Range::between(function(self.low), function(self.high));
        range.or(self.specials).checked()
    }

    #[inline]
    pub(super) fn abs(self) -> Range {
        Range::between(self.gap(), self.size()).or(self.specials & !MINUS_ZERO)
    }

    #[inline]
    pub(super) fn plus(self, other: Range) -> Range {
        let (either, both) = (
            self.specials | other.specials,
            self.specials & other.specials,
        );
        Range::between(self.low + other.low, self.high + other.high)
            .or(either & !MINUS_ZERO | both & MINUS_ZERO)
            .or_nan_if(both & INFINITY != 0)
            .checked()
    }

    /// A sum of up to four lanes.
    #[inline]
    pub(super) fn sum_of_lanes(self) -> Range {
        let lane = self.union(Range::point(0.0));
        lane.plus(lane).plus(lane).plus(lane)
    }

    #[inline]
    pub(super) fn over(self, divisor: Range) -> Range {
        if divisor.gap() > 0.0 {
            self.corners(divisor, |a, b| a / b)
        } else {
            Range::ANY
        }
    }

    #[inline]
    pub(super) fn min(self, other: Range) -> Range {
        let range = Range::between(least(self.low, other.low), least(self.high, other.high));
        let range = range.or_minus_zero_if(self.may_be_minus_zero() || other.may_be_minus_zero());
        range.chosen_from(self, other)
    }

    #[inline]
    pub(super) fn max(self, other: Range) -> Range {
        let range = Range::between(most(self.low, other.low), most(self.high, other.high));
        let keeps_sign = |a: Range, b: Range| a.may_be_minus_zero() && !b.is_unsigned();
        let range = range.or_minus_zero_if(keeps_sign(self, other) || keeps_sign(other, self));
        range.chosen_from(self, other)
    }

    /// Finishes `min` or `max`, which gives the one argument where the other is NaN.
    #[inline]
    fn chosen_from(self, a: Range, b: Range) -> Range {
        if a.is_finite() && b.is_finite() {
            return self;
        }
        let range = if a.may_be_nan() { self.union(b) } else { self };
        let mut range = if b.may_be_nan() {
            range.union(a)
        } else {
            range
        };
        range.specials = range.specials & MINUS_ZERO | a.specials & b.specials & NAN;
        match (a.specials | b.specials) & INFINITY {
            0 => range,
            _ => range.or_infinity(),
        }
    }

    /// The range of a product or quotient, whose extremes lie at the corners. A corner such as
    /// 0 * infinity is NaN; the values next to it lie between 0 and the other corners.
    #[inline]
    fn corners(self, other: Range, function: impl Fn(f32, f32) -> f32) -> Range {
        let corner = |a, b| match function(a, b) {
            value if value.is_nan() => Range::point(0.0),
            value => Range::point(value),
        };
        let side = |a| corner(a, other.low).union(corner(a, other.high));
        let either = self.specials | other.specials;
        (side(self.low).union(side(self.high)))
            .or(either & !MINUS_ZERO)
            .or_nan_if(either & INFINITY != 0)
            .or_minus_zero_if(!(self.is_unsigned() && other.is_unsigned()))
    }

    /// `a * (1 - t) + b * t` can leave its ends by rounding, but not if they are between 0 and 1:
    /// `(1 - t) + t` never rounds above 1.
    pub(super) fn lerp(self, to: Range, t: Range) -> Range {
        let mut range = self.times(t.complement()).plus(to.times(t));
        let shared = Range::between(most(self.low, to.low), least(self.high, to.high));
        if shared.low <= shared.high {
            range = range.union(shared);
        }
        if t.is_fraction() && self.union(to).is_fraction() {
            range.high = least(range.high, 1.0);
        }
        range
    }

    pub(super) fn pow(self, exponent: Range) -> Range {
        let is_whole = exponent.low == exponent.high && exponent.low == exponent.low.floor();
        let is_tame = exponent.size() <= 8.0 && (exponent.low >= 0.0 || self.gap() >= 1e-4);
        let range = match () {
            _ if self.is_fraction() && exponent.low >= 0.0 => ZERO_TO_ONE,
            // An odd power of -0 is minus infinity.
            _ if self.is_unsigned() || self.low >= 0.0 && exponent.low >= 0.0 => NOT_NEGATIVE,
            _ => Range::within(f32::INFINITY).or_nan_if(self.low < 0.0 && !is_whole),
        };
        let range = range
            .or_nan_if(self.may_be_nan() || exponent.may_be_nan())
            .or_minus_zero_if(self.may_be_minus_zero());
        match is_tame && self.specials & INFINITY == 0 {
            true => range,
            false => range.or_infinity(),
        }
    }
}

//! What is known of the values that a node can take.
//!
//! Bounds are computed with the op's own float arithmetic. Rounding keeps order, so they hold
//! exactly for what the CPU computes.

use super::Op;
use crate::value::{Type, Value};

/// Bounds that hold for every lane, unless a NaN arises on the way. A boolean is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub low: f32,
    pub high: f32,
}

const ZERO_TO_ONE: Range = Range::point(0.0).with(1.0);
const MINUS_ONE_TO_ONE: Range = Range::point(-1.0).with(1.0);
const NOT_NEGATIVE: Range = Range::point(0.0).with(f32::INFINITY);
/// A lane of a unit vector can pass 1 by rounding, and a clamp before `acos` is there to catch that.
const UNIT_LANE: Range = Range::point(-1.001).with(1.001);

impl Range {
    pub const ANY: Range = Range::point(f32::NEG_INFINITY).with(f32::INFINITY);

    const fn point(x: f32) -> Range {
        Range { low: x, high: x }
    }

    const fn with(self, x: f32) -> Range {
        self.union(Range::point(x))
    }

    #[inline]
    const fn union(self, other: Range) -> Range {
        Range {
            low: least(self.low, other.low),
            high: most(self.high, other.high),
        }
    }

    /// Anything, if a bound is NaN.
    #[inline]
    fn new(low: f32, high: f32) -> Range {
        if low <= high {
            Range { low, high }
        } else {
            Range::ANY
        }
    }

    #[inline]
    fn of_lane(x: f32) -> Range {
        Range::new(x, x)
    }

    #[inline]
    pub fn of_value(value: &Value) -> Range {
        let first = Range::of_lane(value.lanes()[0]);
        value
            .components()
            .skip(1)
            .map(Range::of_lane)
            .fold(first, Range::union)
    }

    /// The range of a call, given that of the operand at each position.
    #[inline]
    pub fn of_call<Id: PartialEq>(
        op: Op,
        operands: &[Id],
        argument: impl Fn(usize) -> Range,
    ) -> Range {
        let x = || argument(0);
        let is_square = || operands[0] == operands[1];
        match op {
            Op::Add => x().plus(argument(1)),
            Op::Subtract => x().plus(argument(1).negated()),
            Op::Multiply if is_square() => x().abs().rising(|x| x * x),
            Op::Multiply => x().corners(argument(1), |a, b| a * b),
            Op::Divide if argument(1).abs().low > 0.0 => x().corners(argument(1), |a, b| a / b),
            Op::Negate => x().negated(),
            Op::Abs => x().abs(),
            Op::Min => x().min(argument(1)),
            Op::Max => x().max(argument(1)),
            Op::Clamp => x().max(argument(1)).min(argument(2)),
            Op::Saturate => x().rising(|x| x.clamp(0.0, 1.0)),
            Op::Floor => x().rising(f32::floor),
            Op::Ceil => x().rising(f32::ceil),
            Op::Sqrt => x().rising(|x| most(x, 0.0).sqrt()),
            Op::Lerp => x().lerp(argument(1), argument(2)),
            Op::Select => argument(1).union(argument(2)),
            Op::IfLess => argument(2).union(argument(3)),
            Op::Swizzle(_) | Op::ToFloat => x(),
            Op::Construct => (1..operands.len()).map(&argument).fold(x(), Range::union),
            Op::Pow if x().is_fraction() && argument(1).low >= 0.0 => ZERO_TO_ONE,
            Op::Pow | Op::SrgbToLinear | Op::LinearToSrgb if x().low >= 0.0 => NOT_NEGATIVE,
            Op::Dot if is_square() => NOT_NEGATIVE,
            Op::Exp | Op::Exp2 | Op::Length => NOT_NEGATIVE,
            Op::Sin | Op::Cos | Op::Sign => MINUS_ONE_TO_ONE,
            Op::Normalize | Op::NormalDecode | Op::Normal | Op::Tangent | Op::ViewDirection => {
                UNIT_LANE
            }
            Op::Cell2d | Op::Cell2dVector | Op::Cell3d | Op::Cell3dVector => ZERO_TO_ONE,
            Op::Worley2d | Op::Worley3d => NOT_NEGATIVE,
            // The fract of a tiny negative number rounds to 1.
            Op::Fract | Op::Step | Op::Smoothstep => ZERO_TO_ONE,
            Op::Less | Op::LessEqual | Op::Equal | Op::And | Op::Or | Op::Xor | Op::Not => {
                ZERO_TO_ONE
            }
            _ => Range::ANY,
        }
    }

    /// The range of a parameter of this type.
    pub fn of_parameter(ty: Type) -> Range {
        if ty == Type::Bool {
            ZERO_TO_ONE
        } else {
            Range::ANY
        }
    }

    #[inline]
    fn is_fraction(self) -> bool {
        self.low >= 0.0 && self.high <= 1.0
    }

    #[inline]
    fn rising(self, function: impl Fn(f32) -> f32) -> Range {
        Range::new(function(self.low), function(self.high))
    }

    #[inline]
    fn negated(self) -> Range {
        Range {
            low: -self.high,
            high: -self.low,
        }
    }

    #[inline]
    fn abs(self) -> Range {
        Range {
            low: most(most(self.low, -self.high), 0.0),
            high: most(self.high, -self.low),
        }
    }

    #[inline]
    fn plus(self, other: Range) -> Range {
        Range::new(self.low + other.low, self.high + other.high)
    }

    #[inline]
    fn min(self, other: Range) -> Range {
        Range {
            low: least(self.low, other.low),
            high: least(self.high, other.high),
        }
    }

    #[inline]
    fn max(self, other: Range) -> Range {
        Range {
            low: most(self.low, other.low),
            high: most(self.high, other.high),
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
        side(self.low).union(side(self.high))
    }

    /// `a * (1 - t) + b * t` can leave its ends by rounding, but not if they are between 0 and 1:
    /// `(1 - t) + t` never rounds above 1.
    fn lerp(self, to: Range, t: Range) -> Range {
        let multiply = |a, b| a * b;
        let rest = Range::point(1.0).plus(t.negated());
        let terms = self.corners(rest, multiply).plus(to.corners(t, multiply));
        if t.is_fraction() && self.union(to).is_fraction() {
            terms.min(Range::point(1.0))
        } else {
            terms
        }
    }
}

// Bounds are never NaN, so these need none of the care of `f32::min`.
#[inline]
const fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
const fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENDS: [f32; 13] = [
        f32::NEG_INFINITY,
        -1e30,
        -3.0,
        -1.0,
        -1e-30,
        0.0,
        1e-30,
        0.3,
        0.999_999_9,
        1.0,
        2.5,
        1e30,
        f32::INFINITY,
    ];

    /// A range, and a value in it that is often at an end.
    fn sample(rng: &mut fastrand::Rng, ty: Type) -> (Range, Value) {
        if ty == Type::Bool {
            return (ZERO_TO_ONE, rng.bool().into());
        }
        let range = Range::point(ENDS[rng.usize(..ENDS.len())]).with(ENDS[rng.usize(..ENDS.len())]);
        let lanes = [0; 4].map(|_| match rng.u8(..4) {
            0 => range.low,
            1 => range.high,
            2 => rng.f32().clamp(range.low, range.high),
            _ => (rng.f32() * 8.0 - 4.0).clamp(range.low, range.high),
        });
        (range, Value::from_lanes(ty, lanes))
    }

    #[test]
    fn every_result_lies_in_the_range_of_its_call() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for &op in Op::FIXED.iter().filter(|op| !op.declaration().varying) {
            let slots = op.declaration().arguments;
            let rounds = if op.cost(Type::Float) < 100 { 2000 } else { 20 };
            for _ in 0..rounds {
                let types = slots
                    .iter()
                    .map(|(_, slot)| slot.exact().unwrap_or(Type::Float3));
                let pool: Vec<_> = types.map(|ty| sample(rng, ty)).collect();
                let mut operands: Vec<usize> = (0..pool.len()).collect();
                operands[1.min(pool.len() - 1)] *= rng.usize(..2);
                let values: Vec<Value> = operands.iter().map(|&at| pool[at].1).collect();
                let Range { low, high } = Range::of_call(op, &operands, |at| pool[operands[at]].0);
                // `normalize` of a vector whose length underflows is infinite.
                let lanes = op
                    .evaluate(&values)
                    .into_iter()
                    .flat_map(|value| value.components());
                for lane in lanes.filter(|lane| lane.is_finite()) {
                    assert!(
                        (low..=high).contains(&lane),
                        "{op} of {values:?} is {lane}, not in {low}..{high}"
                    );
                }
            }
        }
    }

    #[test]
    fn bounds_pass_through_arithmetic() {
        let call =
            |op, ranges: &[Range]| Range::of_call(op, &[0, 1, 2][..ranges.len()], |at| ranges[at]);
        let halved = call(Op::Multiply, &[MINUS_ONE_TO_ONE, Range::point(0.5)]);
        assert_eq!(call(Op::Add, &[halved, Range::point(0.5)]), ZERO_TO_ONE);
        assert_eq!(
            call(Op::Multiply, &[ZERO_TO_ONE, NOT_NEGATIVE]),
            NOT_NEGATIVE
        );
        assert_eq!(call(Op::Lerp, &[ZERO_TO_ONE; 3]), ZERO_TO_ONE);
        assert_eq!(call(Op::Divide, &[ZERO_TO_ONE; 2]), Range::ANY);
    }
}

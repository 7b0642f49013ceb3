//! What is known of the values that a node can take.
//!
//! Bounds are computed with the op's own float arithmetic. Rounding keeps order, so they hold
//! exactly for what the CPU computes. Inputs, texels and parameters are taken to be finite, and
//! their sums and products not to overflow.

mod arithmetic;

use std::f32::consts::PI;

use super::Op;
use crate::value::{Type, Value};

/// Bounds that hold for every lane that is not NaN. A boolean is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub low: f32,
    pub high: f32,
    /// Which of [`NAN`], [`INFINITY`] and [`MINUS_ZERO`] a lane can be.
    specials: u8,
}

const NAN: u8 = 1;
const INFINITY: u8 = 2;
const MINUS_ZERO: u8 = 4;

const ZERO_TO_ONE: Range = Range::between(0.0, 1.0);
const NOT_NEGATIVE: Range = Range::between(0.0, f32::INFINITY);
const FINITE: Range = Range::within(f32::INFINITY);
/// A lane of a unit vector can pass 1 by rounding, and a clamp before `acos` is there to catch that.
const UNIT_LANE: Range = Range::within(1.001);

/// What is known.
impl Range {
    pub const ANY: Range = FINITE.or(NAN | INFINITY);
    pub const ONE: Range = Range::point(1.0);

    /// The largest magnitude.
    #[inline]
    pub fn size(self) -> f32 {
        most(self.high, -self.low)
    }

    /// The smallest magnitude.
    #[inline]
    pub fn gap(self) -> f32 {
        most(most(self.low, -self.high), 0.0)
    }

    #[inline]
    pub fn is_fraction(self) -> bool {
        self.low >= 0.0 && self.high <= 1.0
    }

    #[inline]
    pub fn is_finite(self) -> bool {
        self.specials & (NAN | INFINITY) == 0
    }

    #[inline]
    pub fn may_be_nan(self) -> bool {
        self.specials & NAN != 0
    }

    #[inline]
    pub fn may_be_minus_zero(self) -> bool {
        self.specials & MINUS_ZERO != 0 && self.gap() == 0.0
    }

    /// Whether no lane is negative, or -0.
    #[inline]
    pub fn is_unsigned(self) -> bool {
        self.low >= 0.0 && !self.may_be_minus_zero()
    }

    /// Whether no lane is zero, infinite or NaN.
    #[inline]
    pub fn can_divide(self) -> bool {
        self.is_finite() && self.gap() > 0.0
    }

    /// Whether the two never cancel in a sum.
    #[inline]
    pub fn has_the_sign_of(self, other: Range) -> bool {
        self.low >= 0.0 && other.low >= 0.0 || self.high <= 0.0 && other.high <= 0.0
    }
}

/// Where it comes from.
impl Range {
    #[inline]
    pub fn of_value(value: &Value) -> Range {
        let first = Range::of_lane(value.lanes()[0]);
        let others = value.components().skip(1).map(Range::of_lane);
        others.fold(first, Range::union)
    }

    /// The range of a parameter of this type.
    pub fn of_parameter(ty: Type) -> Range {
        if ty == Type::Bool {
            ZERO_TO_ONE
        } else {
            FINITE
        }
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
        // For ops that are finite for all finite arguments, and else may be anything.
        let if_finite = |range: Range| {
            let is_finite = (0..operands.len()).all(|at| argument(at).is_finite());
            if is_finite {
                range
            } else {
                range.or(NAN).or_infinity()
            }
        };
        match op {
            Op::Add => x().plus(argument(1)),
            Op::Subtract => x().minus(argument(1)),
            Op::Multiply if is_square() => x().abs().rising(|x| x * x),
            Op::Multiply => x().times(argument(1)),
            Op::Divide => x().over(argument(1)),
            Op::Modulo if argument(1).gap() > 0.0 => if_finite(FINITE),
            Op::Negate => x().negated(),
            Op::Abs => x().abs(),
            Op::Min => x().min(argument(1)),
            Op::Max => x().max(argument(1)),
            Op::Clamp => x().max(argument(1)).min(argument(2)),
            Op::Saturate => x().max(Range::point(0.0)).min(Range::ONE),
            Op::Floor => x().rising(f32::floor),
            Op::Ceil => x().rising(f32::ceil).or_minus_zero_if(x().low < 0.0),
            Op::Round => x()
                .rising(f32::round_ties_even)
                .or_minus_zero_if(x().low < 0.0),
            Op::Trunc => x().rising(f32::trunc).or_minus_zero_if(x().low < 0.0),
            Op::Sqrt => x().rising(|x| most(x, 0.0).sqrt()).or_nan_if(x().low < 0.0),
            Op::Lerp => x().lerp(argument(1), argument(2)),
            Op::Select => argument(1).union(argument(2)),
            Op::IfLess => argument(2).union(argument(3)),
            Op::Swizzle(_) | Op::ToFloat => x(),
            Op::Construct => (1..operands.len()).map(&argument).fold(x(), Range::union),
            Op::FlipV => x().union(x().complement()),
            Op::Pow => x().pow(argument(1)),
            Op::SrgbToLinear | Op::LinearToSrgb if x().low >= 0.0 => NOT_NEGATIVE.or(x().specials),
            Op::SrgbToLinear | Op::LinearToSrgb => FINITE.or(x().specials),
            Op::Dot if is_square() => x().abs().rising(|x| x * x).sum_of_lanes(),
            Op::Dot => x().times(argument(1)).sum_of_lanes(),
            Op::Length => x().abs().rising(|x| x * x).sum_of_lanes().rising(f32::sqrt),
            Op::Cross => {
                let product = x().times(argument(1));
                product.minus(product)
            }
            Op::Exp | Op::Exp2 => {
                let range = NOT_NEGATIVE.or_nan_if(x().may_be_nan());
                if x().high <= 80.0 {
                    range
                } else {
                    range.or(INFINITY)
                }
            }
            Op::Log | Op::Log2 if x().low > 0.0 && x().is_finite() => Range::within(150.0),
            Op::Log | Op::Log2 => FINITE
                .or(INFINITY)
                .or_nan_if(x().low < 0.0 || x().may_be_nan()),
            Op::Sin | Op::Cos => if_finite(Range::within(1.0)),
            Op::Asin | Op::Acos => {
                Range::within(PI).or_nan_if(x().size() > 1.0 || x().may_be_nan())
            }
            Op::Atan2 => if_finite(Range::within(PI)),
            Op::Sign => Range::between(-1.0, 1.0),
            Op::Normalize => UNIT_LANE.or_nan_if(!x().can_divide()),
            Op::NormalDecode => UNIT_LANE.or(NAN),
            Op::Normal | Op::Tangent | Op::ViewDirection => UNIT_LANE,
            Op::ObjectNormal | Op::ObjectTangent => UNIT_LANE,
            Op::VertexColor | Op::TexCoord0 | Op::TexCoord1 | Op::Time | Op::Frame => FINITE,
            Op::TexCoord2 | Op::TexCoord3 | Op::VertexColor1 | Op::InstanceIndex => FINITE,
            Op::Position | Op::ObjectPosition | Op::ObjectOrigin | Op::ObjectScale => FINITE,
            Op::CameraPosition | Op::ViewDepth | Op::ScreenUv | Op::PixelCoordinates => FINITE,
            Op::CameraRight | Op::CameraUp | Op::CameraForward | Op::LightDirection => FINITE,
            Op::FrontFacing => ZERO_TO_ONE,
            Op::TangentToWorld | Op::WorldToTangent => {
                let axis = most(most(argument(1).size(), argument(2).size()), 1.0);
                if_finite(Range::within(x().size() * 8.0 * axis * axis * axis).checked())
            }
            Op::Ddx | Op::Ddy | Op::Tan | Op::HsvToRgb => if_finite(FINITE),
            Op::ObjectToWorld | Op::NormalToWorld | Op::NormalToObject => if_finite(FINITE),
            Op::Perlin2d | Op::Perlin2dVector | Op::Perlin3d | Op::Perlin3dVector => {
                if_finite(Range::within(2.0))
            }
            Op::Cell2d | Op::Cell2dVector | Op::Cell3d | Op::Cell3dVector => ZERO_TO_ONE,
            Op::Worley2d | Op::Worley3d => if_finite(NOT_NEGATIVE),
            // The fract of a tiny negative number rounds to 1.
            Op::Fract => if_finite(ZERO_TO_ONE),
            Op::Step | Op::Smoothstep => ZERO_TO_ONE,
            Op::Less | Op::LessEqual | Op::Equal | Op::And | Op::Or | Op::Xor | Op::Not => {
                ZERO_TO_ONE
            }
            _ if op.access().is_some() => FINITE,
            _ => Range::ANY,
        }
    }

    pub const fn point(x: f32) -> Range {
        Range::between(x, x)
    }

    const fn between(low: f32, high: f32) -> Range {
        Range {
            low,
            high,
            specials: 0,
        }
    }

    const fn within(size: f32) -> Range {
        Range::between(-size, size).or(MINUS_ZERO)
    }

    #[inline]
    fn of_lane(x: f32) -> Range {
        match x {
            _ if x.is_nan() => Range::ANY,
            _ if x.is_infinite() => Range::point(x).or(INFINITY),
            _ => Range::point(x).or_minus_zero_if(x == 0.0 && x.is_sign_negative()),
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

    const ENDS: [f32; 14] = [
        f32::NEG_INFINITY,
        -1e30,
        -3.0,
        -1.0,
        -1e-30,
        -0.0,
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
        let mut end = || Range::of_lane(ENDS[rng.usize(..ENDS.len())]);
        let range = end().union(end());
        let has_nan = rng.u8(..8) == 0;
        let lanes = [0; 4].map(|_| match rng.u8(..5) {
            0 => range.low,
            1 => range.high,
            2 => rng.f32().clamp(range.low, range.high),
            3 if has_nan => f32::NAN,
            _ => (rng.f32() * 8.0 - 4.0).clamp(range.low, range.high),
        });
        (range.or_nan_if(has_nan), Value::from_lanes(ty, lanes))
    }

    fn holds(range: Range, lane: f32) -> bool {
        if lane.is_nan() {
            return range.may_be_nan();
        }
        let special = Range::of_lane(lane).specials;
        (range.low..=range.high).contains(&lane) && range.specials & special == special
    }

    #[test]
    fn every_result_lies_in_the_range_of_its_call() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for &op in Op::FIXED.iter().filter(|op| !op.declaration().varying) {
            let signature = op.declaration().arguments;
            let rounds = if op.cost(Type::Float) < 100 { 2000 } else { 20 };
            for _ in 0..rounds {
                let types = signature
                    .iter()
                    .map(|(_, accepts)| accepts.exact().unwrap_or(Type::Float3));
                let pool: Vec<_> = types.map(|ty| sample(rng, ty)).collect();
                let mut operands: Vec<usize> = (0..pool.len()).collect();
                operands[1.min(pool.len() - 1)] *= rng.usize(..2);
                let values: Vec<Value> = operands.iter().map(|&at| pool[at].1).collect();
                let range = Range::of_call(op, &operands, |at| pool[operands[at]].0);
                let is_extreme = |x: f32| x.abs() == 1e30 || x.abs() == 1e-30;
                let may_overflow = values.iter().flat_map(|x| x.components()).any(is_extreme);
                let result = op.evaluate(&values).into_iter();
                for lane in result.flat_map(|value| value.components()) {
                    assert!(
                        holds(range, lane) || may_overflow && !lane.is_finite(),
                        "{op} of {values:?} is {lane:?}, not in {range:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn bounds_pass_through_arithmetic() {
        let call =
            |op, ranges: &[Range]| Range::of_call(op, &[0, 1, 2][..ranges.len()], |at| ranges[at]);
        let halved = call(Op::Multiply, &[Range::within(1.0), Range::point(0.5)]);
        assert_eq!(call(Op::Add, &[halved, Range::point(0.5)]), ZERO_TO_ONE);
        assert_eq!(
            call(Op::Multiply, &[ZERO_TO_ONE, NOT_NEGATIVE]),
            NOT_NEGATIVE
        );
        assert_eq!(call(Op::Lerp, &[ZERO_TO_ONE; 3]), ZERO_TO_ONE);
        assert_eq!(call(Op::Divide, &[ZERO_TO_ONE; 2]), Range::ANY);
        assert_eq!(call(Op::Saturate, &[Range::ANY]), ZERO_TO_ONE);
    }
}

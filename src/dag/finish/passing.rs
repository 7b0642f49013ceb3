//! How each op passes an error in an argument on to its result.

use super::slack::{Slack, scaled};
use crate::op::Op;
use crate::op::range::Range;

#[derive(Clone, Copy)]
pub(super) enum Passing {
    /// It may make anything of any change.
    Amplified,
    /// It jumps or is steep somewhere, but takes -0 for 0.
    Steps,
    /// The same, but the sign of a zero may go through.
    SignedSteps,
    /// It hands the value on, no larger, and a NaN stays one.
    Carried,
    /// The same, but a NaN gives way to another value.
    Bounded,
    Magnitude,
    /// Only its sign counts.
    Sign,
    /// A term of a sum of two.
    Term,
    /// A term of a difference.
    Difference,
    /// A term of a sum whose other term is at most 1.
    Flipped,
    Factor,
    Dividend,
    Divisor,
    Dotted,
    Crossed,
    /// A vector taken into or out of the frame of the next two arguments.
    Turned,
    /// One of the two ends of a `lerp`.
    End,
    Weight,
    /// A relative error grows by this factor.
    Power(f32),
    /// The base of a power.
    Base,
    Length,
    Exponent,
    Logarithm,
    Angle,
    /// The argument of an arcsine or arccosine.
    Sine,
    /// The result is no steeper than this.
    Slope(f32),
    /// What a `smoothstep` is taken of.
    Edged,
}

/// What `op` does with its argument at `position`.
#[inline]
pub(super) fn of(op: Op, position: usize) -> Passing {
    use Passing::*;
    match (op, position) {
        (Op::Surface(_) | Op::UnlitSurface | Op::Tuple | Op::Material(_), _) => Carried,
        (Op::PerVertex, _) => Carried,
        (Op::Swizzle(_) | Op::Construct | Op::Negate, _) => Carried,
        (Op::Select, 1..) | (Op::IfLess, 2..) => Carried,
        (Op::Min | Op::Max | Op::Clamp | Op::Saturate, _) => Bounded,
        (Op::Abs, _) => Magnitude,
        (Op::Sign, _) => Sign,
        (Op::Add, _) => Term,
        (Op::Subtract, _) => Difference,
        (Op::FlipV, _) => Flipped,
        (Op::Multiply, _) => Factor,
        (Op::Divide, 0) => Dividend,
        (Op::Divide, _) => Divisor,
        (Op::Dot, _) => Dotted,
        (Op::Cross, _) => Crossed,
        (Op::TangentToWorld | Op::WorldToTangent, 0) => Turned,
        (Op::Lerp, 0 | 1) => End,
        (Op::Lerp, _) => Weight,
        (Op::Sqrt | Op::LinearToSrgb, _) => Power(1.0),
        (Op::Normalize, _) => Power(2.0),
        (Op::SrgbToLinear, _) => Power(2.4),
        (Op::Pow, 0) => Base,
        (Op::Length, _) => Length,
        (Op::Exp | Op::Exp2, _) => Exponent,
        (Op::Log | Op::Log2, _) => Logarithm,
        (Op::Atan2, _) => Angle,
        (Op::Asin | Op::Acos, _) => Sine,
        (Op::Sin | Op::Cos, _) => Slope(1.0),
        (Op::Perlin2d | Op::Perlin2dVector | Op::Perlin3d | Op::Perlin3dVector, _) => Slope(8.0),
        (Op::Smoothstep, 2) => Edged,
        (Op::Floor | Op::Ceil | Op::Round | Op::Trunc | Op::Tan | Op::Modulo, _) => SignedSteps,
        (Op::Less | Op::LessEqual | Op::Equal | Op::IfLess | Op::Step, _) => Steps,
        (Op::Fract | Op::Smoothstep | Op::Pow, _) => Steps,
        (Op::Cell2d | Op::Cell2dVector | Op::Cell3d | Op::Cell3dVector, _) => Steps,
        (Op::Fractal2d | Op::Fractal2dVector | Op::Fractal3d | Op::Fractal3dVector, _) => Steps,
        (Op::Worley2d | Op::Worley3d, _) => Steps,
        (Op::NormalDecode | Op::RgbToHsv | Op::HsvToRgb | Op::Ddx | Op::Ddy, _) => SignedSteps,
        (Op::Closure(_), _) => of_closure(op.argument_name(position)),
        _ if op.is_sample() => Steps,
        _ => Amplified,
    }
}

/// A closure is linear in other closures, weights and colours, and smooth in its directions.
fn of_closure(input: Option<&str>) -> Passing {
    match input.unwrap_or_default() {
        "a" | "b" | "t" | "top" | "base" | "weight" | "normal" | "tangent" => Passing::Bounded,
        "response" | "albedo" | "throughput" | "reflectivity" => Passing::Bounded,
        name if name.contains("color") || name.starts_with("tint") => Passing::Bounded,
        _ => Passing::Steps,
    }
}

impl Passing {
    /// The slack of what is compared.
    pub const STEP: Slack = Slack {
        sees_zero_sign: false,
        ..Slack::NONE
    };

    /// The slack of the argument at `at` of a call with the slack `call`. `range` gives those of
    /// the arguments, and `is_square` is whether they are one node twice.
    #[inline]
    pub fn slack(
        self,
        call: Slack,
        at: usize,
        is_square: bool,
        range: impl Fn(usize) -> Range,
    ) -> Slack {
        const NO_BOUND: f32 = f32::INFINITY;
        let (relative, absolute) = (call.relative, call.absolute);
        let gains = |relative, absolute| Slack {
            relative,
            absolute,
            ..call
        };
        let unsigned = |slack| Slack {
            sees_zero_sign: false,
            ..slack
        };
        let signed = |slack| Slack {
            sees_zero_sign: true,
            ..slack
        };
        let hiding = |slack| Slack {
            hides_nan: true,
            ..slack
        };
        // An error that is relative to one term is not so to a sum in which that term cancels.
        let beside = |own: Range, other: Range| match own.has_the_sign_of(other) {
            true => relative,
            false => relative + scaled(absolute, other.size()),
        };
        match self {
            Passing::Amplified => Slack::NONE,
            Passing::Steps => Passing::STEP,
            Passing::SignedSteps => hiding(gains(NO_BOUND, NO_BOUND)),
            Passing::Carried => gains(relative, absolute),
            Passing::Bounded => hiding(gains(relative, absolute)),
            Passing::Magnitude => unsigned(gains(relative, absolute)),
            Passing::Sign => hiding(unsigned(gains(1.0, NO_BOUND))),
            Passing::Term => gains(beside(range(at), range(1 - at)), absolute),
            Passing::Difference => gains(beside(range(at), range(1 - at).negated()), absolute),
            Passing::Flipped => gains(relative + absolute, absolute),
            Passing::Factor => gains(relative, scaled(absolute, range(1 - at).size())),
            Passing::Dividend => gains(relative, (absolute / range(1).gap()).min(NO_BOUND)),
            Passing::Divisor => signed(gains(relative, NO_BOUND)),
            Passing::Dotted if is_square => {
                gains(relative, scaled(absolute, 4.0 * range(at).size()))
            }
            Passing::Dotted | Passing::Crossed => {
                gains(NO_BOUND, scaled(absolute, 4.0 * range(1 - at).size()))
            }
            Passing::Turned => {
                let axis = range(1).size().max(range(2).size()).max(1.0);
                gains(NO_BOUND, absolute * 6.0 * axis * axis * axis)
            }
            Passing::End => {
                let weights = [range(2).complement(), range(2)];
                let term = |at: usize| range(at).times(weights[at]);
                let absolute = scaled(absolute, weights[at].size());
                gains(beside(term(at), term(1 - at)), absolute)
            }
            Passing::Weight => gains(
                NO_BOUND,
                scaled(absolute, range(0).size() + range(1).size()),
            ),
            Passing::Power(factor) => gains(relative * factor, NO_BOUND),
            Passing::Base => {
                let slack = gains(relative * range(1).size().max(1.0), NO_BOUND);
                match range(1).low < 0.0 {
                    true => signed(slack),
                    false => slack,
                }
            }
            Passing::Length => unsigned(gains(relative, 2.0 * absolute)),
            Passing::Exponent => unsigned(gains(NO_BOUND, relative)),
            Passing::Logarithm => unsigned(gains(1.5 * absolute, NO_BOUND)),
            Passing::Angle => signed(gains(absolute, NO_BOUND)),
            Passing::Sine => {
                let room = (1.0 - range(0).size()).max(0.0);
                gains(NO_BOUND, absolute.max(1.0) / room)
            }
            Passing::Slope(slope) => gains(NO_BOUND, absolute * slope),
            Passing::Edged => {
                let width = range(1).minus(range(0)).gap();
                // Past the edges the curve is flat.
                let slope = 1.5 * absolute.max(1.0) / width;
                let reach = range(0).size().max(range(1).size());
                hiding(unsigned(gains(slope * (reach + 1.0), slope)))
            }
        }
    }
}

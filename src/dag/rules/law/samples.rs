//! The values that a law is tried on.

use fastrand::Rng;

use super::{Assume, Condition, Law, Term};
use crate::op::Op;
use crate::value::{Type, Value};

/// Tried first, so that a counterexample is easy to follow.
const SIMPLE: [f32; 7] = [0.0, 1.0, 2.0, 3.0, 0.5, -1.0, -2.0];

/// The scales of random numbers.
const SIZES: [f32; 5] = [1e-4, 1e-2, 1.0, 1e2, 1e4];

/// With either sign, for a law that assumes nothing.
const AWKWARD: [f32; 9] = [
    0.0,
    1e-45,
    1e-38,
    1e-20,
    16_777_216.0,
    1e20,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

impl Law<'_> {
    /// A value for the variable at `at`; `None` if it misses the variable's range.
    pub(super) fn sample(
        &self,
        at: usize,
        ty: Type,
        is_simple: bool,
        rng: &mut Rng,
    ) -> Option<Value> {
        if ty == Type::Bool {
            return Some(rng.bool().into());
        }
        let (mut low, mut high) = (f32::NEG_INFINITY, f32::INFINITY);
        for condition in self.conditions_on(at) {
            if let Condition::Within(least, most) = condition {
                (low, high) = (low.max(least), high.min(most));
            }
        }
        // A range says nothing of a NaN.
        let fits = |x: f32| x.is_nan() || (low..=high).contains(&x);
        let mut lanes = [0.0; 4];
        for lane in &mut lanes[..ty.width()] {
            *lane = match self.number(is_simple, rng) {
                x if fits(x) => x,
                x if low.is_infinite() => high - x.abs(),
                x if high.is_infinite() => low + x.abs(),
                _ => {
                    let t = [0.0, 1.0, rng.f32(), rng.f32()][rng.usize(..4)];
                    low * (1.0 - t) + high * t
                }
            };
        }
        Some(Value::from_lanes(ty, lanes)).filter(|value| value.components().all(fits))
    }

    fn number(&self, is_simple: bool, rng: &mut Rng) -> f32 {
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        let simple = SIMPLE[rng.usize(..SIMPLE.len())];
        match (rng.u8(..8), self.terms[rng.usize(..self.terms.len())]) {
            _ if is_simple => simple,
            (0..3, _) if self.assume == Assume::Nothing => {
                sign * AWKWARD[rng.usize(..AWKWARD.len())]
            }
            (3 | 4, Term::Literal(value)) => {
                value.broadcast()[rng.usize(..4)] * [1.0, 1.0, 0.5, 2.0][rng.usize(..4)]
            }
            (3, _) => sign * simple,
            (5, _) => sign * rng.f32() * SIZES[rng.usize(..SIZES.len())],
            _ => sign * rng.f32() * 4.0,
        }
    }
}

/// The value of an input at the point `seed`. Directions have length 1, and frames are orthogonal.
pub(super) fn input(op: Op, ty: Type, seed: u64) -> Option<Value> {
    let leader = match op {
        Op::Tangent => Op::Normal,
        Op::ObjectTangent => Op::ObjectNormal,
        _ => op,
    };
    let rng = &mut Rng::with_seed(seed ^ leader.seed());
    let [first, second] = [(); 2].map(|()| [(); 4].map(|()| rng.f32() * 4.0 - 2.0));
    let direction = |lanes| Op::Normalize.evaluate(&[Value::from_lanes(Type::Float3, lanes)]);
    match op {
        Op::Normal | Op::ObjectNormal | Op::ViewDirection | Op::LightDirection => direction(first),
        Op::Tangent | Op::ObjectTangent => {
            // Twice, since the cross product of two that are nearly parallel is mostly rounding.
            let (normal, other) = (direction(first)?, direction(second)?);
            let across = Op::Cross.evaluate(&[normal, Op::Cross.evaluate(&[normal, other])?])?;
            Op::Construct.evaluate(&[direction(across.lanes())?, second[3].signum().into()])
        }
        _ if ty == Type::Bool => Some(rng.bool().into()),
        _ => {
            let size = SIZES[rng.usize(..SIZES.len())];
            Some(Value::from_lanes(ty, first.map(|x| x * size)))
        }
    }
}

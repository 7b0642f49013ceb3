//! Small pieces that nodes of many topics are built from.

use crate::dag::Expr;
use crate::op::Op;
use crate::value::{Type, Value};

/// What MaterialX takes for zero in a divisor.
pub(super) const EPSILON: f32 = 1e-8;

pub(in crate::frontend::materialx) trait Compose<'b>: Sized {
    /// Calls an op of one argument.
    fn through(self, op: Op) -> Expr<'b>;

    /// Calls an op of two arguments, or does nothing if the second is absent.
    fn then(self, op: Op, operand: Option<Expr<'b>>) -> Expr<'b>;

    /// The first `width` lanes.
    fn truncate(self, width: usize) -> Expr<'b>;

    /// Changes the colour of three or four lanes, and keeps any alpha.
    fn map_rgb(self, change: impl FnOnce(Expr<'b>) -> Expr<'b>) -> Expr<'b>;

    fn squared(self) -> Expr<'b>;

    /// A vector scaled so that its three lanes add up to 1.
    fn to_weights(self) -> Expr<'b>;
}

impl<'b> Compose<'b> for Expr<'b> {
    fn through(self, op: Op) -> Expr<'b> {
        self.builder().apply(op, &[self])
    }

    fn then(self, op: Op, operand: Option<Expr<'b>>) -> Expr<'b> {
        operand.map_or(self, |operand| self.builder().apply(op, &[self, operand]))
    }

    fn truncate(self, width: usize) -> Expr<'b> {
        if self.ty().width() > width {
            self.swizzle(&"xyzw"[..width])
        } else {
            self
        }
    }

    fn map_rgb(self, change: impl FnOnce(Expr<'b>) -> Expr<'b>) -> Expr<'b> {
        let rgb = change(self.truncate(3)).widen(Type::Float3);
        match self.ty() {
            Type::Float4 => rgb.extend(self.lane(3)),
            _ => rgb,
        }
    }

    fn squared(self) -> Expr<'b> {
        self * self
    }

    fn to_weights(self) -> Expr<'b> {
        self / self.dot([1.0; 3])
    }
}

/// The vector of these parts' lanes.
pub(super) fn join<'b>(parts: &[Expr<'b>]) -> Expr<'b> {
    parts[0].builder().apply(Op::Construct, parts)
}

/// A selection that builds only the arm that a constant condition takes.
pub(super) fn branch<'b>(
    condition: Expr<'b>,
    if_true: impl FnOnce() -> Expr<'b>,
    if_false: impl FnOnce() -> Expr<'b>,
) -> Expr<'b> {
    match condition.value() {
        Some(Value::Bool(true)) => if_true(),
        Some(_) => if_false(),
        None => condition.select(if_true(), if_false()),
    }
}

/// MaterialX's choice by number: `which` rounds down, a negative one takes the first case, and
/// one past the last gives a scalar zero. A constant `which` builds its own case alone.
pub(super) fn switch<'b>(
    which: Expr<'b>,
    cases: usize,
    case: impl Fn(usize) -> Expr<'b>,
) -> Expr<'b> {
    let zero = || which.builder().constant(0.0);
    match which.value().map(|which| which.lanes()[0] as usize) {
        Some(index) if index < cases => case(index),
        Some(_) => zero(),
        None => (0..cases).rev().fold(zero(), |later, index| {
            which.less(index as f32 + 1.0).select(case(index), later)
        }),
    }
}

/// The sum of the values, each times its lane of `weights`.
pub(super) fn weighted_sum<'b>([a, b, c]: [Expr<'b>; 3], weights: Expr<'b>) -> Expr<'b> {
    a * weights.lane(0) + b * weights.lane(1) + c * weights.lane(2)
}

pub(super) fn radians(degrees: Expr<'_>) -> Expr<'_> {
    degrees * 1f32.to_radians()
}

pub(super) fn fold_lanes<'b>(v: Expr<'b>, op: fn(Expr<'b>, Expr<'b>) -> Expr<'b>) -> Expr<'b> {
    (1..v.ty().width()).fold(v.lane(0), |so_far, lane| op(so_far, v.lane(lane)))
}

pub(super) fn largest_lane(v: Expr<'_>) -> Expr<'_> {
    fold_lanes(v, Expr::max)
}

/// The coefficients start with that of the highest power.
pub(super) fn polynomial<const N: usize>(x: Expr<'_>, coefficients: [f32; N]) -> Expr<'_> {
    let highest = x.builder().constant(coefficients[0]);
    coefficients[1..]
        .iter()
        .fold(highest, |sum, &next| sum * x + next)
}

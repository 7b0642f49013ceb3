//! Gathering what changes less often: constants fold, and uniforms are hoisted to the CPU.

use super::declare::rules;
use super::pick;
use crate::dag::{Builder, Expr};
use crate::op::Op;
use crate::value::Value;

rules! { "reassociation";
    "merge-scales" assumes Rounding {
        "(x * a) * b => x * (a * b)": (Multiply (Multiply x {a}) {b}) if outpaces(x, a, b) => x * product(a, b)?;
        "(x * a).yx * b => x.yx * (a.yx * b)": (Multiply (Swizzle.picked (whole @ Multiply x {a})) {b})
            if outpaces(x, a, b) && x.ty() == whole.ty() => {
                let a = if a.ty() == x.ty() { pick(a, picked.lanes())? } else { a };
                pick(x, picked.lanes())? * product(a, b)?
            };
        "(a / x) * b => (a * b) / x": (Multiply (Divide {a} x) {b}) if outpaces(x, a, b) => product(a, b)? / x;
        "b / (x * a) => (b / a) / x": (Divide {b} (Multiply x {a})) if outpaces(x, a, b) => quotient(b, a)? / x;
        "b / (a / x) => x * (b / a)": (Divide {b} (Divide {a} x)) if outpaces(x, a, b) => x * quotient(b, a)?;
    }
    "merge-offsets" assumes Rounding {
        "(x + a) + b => x + (a + b)": (Add (Add x {a}) {b}) if outpaces(x, a, b) => x + finite(a + b)?;
        "(x - a) + b => x + (b - a)": (Add (Subtract x {a}) {b}) if outpaces(x, a, b) => x + finite(b - a)?;
        "(a - x) + b => (a + b) - x": (Add (Subtract {a} x) {b}) if outpaces(x, a, b) => finite(a + b)? - x;
        "(x + a) - b => x + (a - b)": (Subtract (Add x {a}) {b}) if outpaces(x, a, b) => x + finite(a - b)?;
        "(x - a) - b => x - (a + b)": (Subtract (Subtract x {a}) {b}) if outpaces(x, a, b) => x - finite(a + b)?;
        "(a - x) - b => (a - b) - x": (Subtract (Subtract {a} x) {b}) if outpaces(x, a, b) => finite(a - b)? - x;
        "b - (x + a) => (b - a) - x": (Subtract {b} (Add x {a})) if outpaces(x, a, b) => finite(b - a)? - x;
        "b - (x - a) => (b + a) - x": (Subtract {b} (Subtract x {a})) if outpaces(x, a, b) => finite(b + a)? - x;
        "b - (a - x) => x + (b - a)": (Subtract {b} (Subtract {a} x)) if outpaces(x, a, b) => x + finite(b - a)?;
    }
    "merge-bounds" assumes Nothing {
        "min(min(x, a), b) => min(x, min(a, b))": (Min (Min x {a}) {b}) if outpaces(x, a, b) => x.min(a.min(b));
        "max(max(x, a), b) => max(x, max(a, b))": (Max (Max x {a}) {b}) if outpaces(x, a, b) => x.max(a.max(b));
    }
}

/// Whether `x` changes more often than both others.
fn outpaces(x: Expr<'_>, a: Expr<'_>, b: Expr<'_>) -> bool {
    x.rate() > a.rate().max(b.rate())
}

/// `joined`, unless it is a constant that has overflowed.
pub(in crate::dag) fn finite(joined: Expr<'_>) -> Option<Expr<'_>> {
    joined
        .value()
        .is_none_or(|value| value.is_finite())
        .then_some(joined)
}

/// `a * b`, unless constants overflow or underflow: `x * 1e30 * 1e30` is finite for a tiny `x`.
pub(in crate::dag) fn product<'b>(a: Expr<'b>, b: Expr<'b>) -> Option<Expr<'b>> {
    let keeps_range =
        |(a, b): (f32, f32)| (a * b).is_normal() || a * b == 0.0 && (a == 0.0 || b == 0.0);
    match (a.value(), b.value()) {
        (Some(x), Some(y))
            if !x
                .broadcast()
                .into_iter()
                .zip(y.broadcast())
                .all(keeps_range) =>
        {
            None
        }
        _ => Some(a * b),
    }
}

/// `a / b`, unless it is a constant that has left the range of full precision.
fn quotient<'b>(a: Expr<'b>, b: Expr<'b>) -> Option<Expr<'b>> {
    let is_normal = |value: Value| value.components().all(f32::is_normal);
    Some(a / b).filter(|joined| joined.value().is_none_or(is_normal))
}

/// The map `x * scale + offset`, whose two terms do not vary.
#[derive(Clone, Copy)]
pub(in crate::dag) struct Affine<'b> {
    scale: Expr<'b>,
    offset: Expr<'b>,
}

impl<'b> Affine<'b> {
    pub fn identity(builder: &'b Builder) -> Affine<'b> {
        Affine {
            scale: builder.constant(1.0),
            offset: builder.constant(0.0),
        }
    }

    /// The one varying argument of `call`, if the call is an affine map of it.
    pub fn input_of(call: Expr<'b>) -> Option<Expr<'b>> {
        call.op().filter(|op| op.is_linear())?;
        let mut varying = call.arguments().filter(|argument| argument.varies());
        varying.next().filter(|_| varying.next().is_none())
    }

    /// This map followed by that of `call`, for which [`Affine::input_of`] holds.
    pub fn then(self, call: Expr<'b>) -> Option<Affine<'b>> {
        let constant = |value: [f32; 2]| call.builder().constant(value);
        let minus_one = || call.builder().constant(-1.0);
        let arguments: smallvec::SmallVec<[Expr<'b>; 3]> = call.arguments().collect();
        match (call.op()?, &arguments[..]) {
            (Op::Add, &[_, a]) => self.plus(a),
            (Op::Subtract, &[x, a]) if x.varies() => self.plus(-a),
            (Op::Subtract, &[a, _]) => self.times(minus_one())?.plus(a),
            (Op::Multiply, &[_, a]) => self.times(a),
            (Op::Negate, _) => self.times(minus_one()),
            (Op::Lerp, &[x, b, t]) if x.varies() => self.times(1.0 - t)?.plus(product(b, t)?),
            (Op::Lerp, &[a, x, t]) if x.varies() => self.times(t)?.plus(product(a, 1.0 - t)?),
            (Op::Lerp, &[a, b, _]) => self.times(finite(b - a)?)?.plus(a),
            (Op::FlipV, _) => self
                .times(constant([1.0, -1.0]))?
                .plus(constant([0.0, 1.0])),
            _ => None,
        }
    }

    /// This map with a flip of v before it and another after it. The scale keeps its sign.
    pub fn between_flips(self) -> Option<Affine<'b>> {
        let builder = self.scale.builder();
        let shift = if self.scale.ty().width() == 1 {
            self.scale
        } else {
            self.scale.lane(1)
        };
        let shift = builder.constant(0.0).extend(finite(1.0 - shift)?);
        let offset = finite(self.offset * [1.0, -1.0] + shift)?;
        Some(Affine { offset, ..self })
    }

    pub fn of(self, x: Expr<'b>) -> Expr<'b> {
        x * self.scale + self.offset
    }

    fn times(self, factor: Expr<'b>) -> Option<Affine<'b>> {
        Some(Affine {
            scale: product(self.scale, factor)?,
            offset: product(self.offset, factor)?,
        })
    }

    fn plus(self, term: Expr<'b>) -> Option<Affine<'b>> {
        Some(Affine {
            offset: finite(self.offset + term)?,
            ..self
        })
    }
}

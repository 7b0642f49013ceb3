//! Gathering what changes less often: constants fold, and uniforms are hoisted to the CPU.

use super::Change;
use super::declare::rules;
use super::pick;
use crate::dag::Expr;
use crate::value::Value;

rules! { "reassociation";
    "merge-scales" assumes Rounding {
        "(x * a) * b => x * (a * b)": (Multiply (Multiply x {a}) {b}) if outpaces(x, a, b) => x * product(a, b)?,
            risks scaling(x, a, b);
        "(x * a).yx * b => x.yx * (a.yx * b)": (Multiply (Swizzle.picked (whole @ Multiply x {a})) {b})
            if outpaces(x, a, b) && x.ty() == whole.ty() => {
                let a = if a.ty() == x.ty() { pick(a, picked.lanes())? } else { a };
                pick(x, picked.lanes())? * product(a, b)?
            },
            risks scaling(x, a, b);
        "(a / x) * b => (a * b) / x": (Multiply (Divide {a} x) {b}) if outpaces(x, a, b) => product(a, b)? / x,
            risks scaling(x, a, b);
        "b / (x * a) => (b / a) / x": (Divide {b} (Multiply x {a})) if outpaces(x, a, b) => quotient(b, a)? / x,
            risks scaling(x, a, b);
        "b / (a / x) => x * (b / a)": (Divide {b} (Divide {a} x)) if outpaces(x, a, b) => x * quotient(b, a)?,
            risks scaling(x, a, b);
    }
    "merge-offsets" assumes Rounding {
        "(x + a) + b => x + (a + b)": (Add (Add x {a}) {b}) if outpaces(x, a, b) => x + finite(a + b)?,
            risks Change::sum([x.range(), a.range(), b.range()]);
        "(x - a) + b => x + (b - a)": (Add (Subtract x {a}) {b}) if outpaces(x, a, b) => x + finite(b - a)?,
            risks Change::sum([x.range(), a.range().negated(), b.range()]);
        "(a - x) + b => (a + b) - x": (Add (Subtract {a} x) {b}) if outpaces(x, a, b) => finite(a + b)? - x,
            risks Change::sum([x.range().negated(), a.range(), b.range()]);
        "(x + a) - b => x + (a - b)": (Subtract (Add x {a}) {b}) if outpaces(x, a, b) => x + finite(a - b)?,
            risks Change::sum([x.range(), a.range(), b.range().negated()]);
        "(x - a) - b => x - (a + b)": (Subtract (Subtract x {a}) {b}) if outpaces(x, a, b) => x - finite(a + b)?,
            risks Change::sum([x.range(), a.range().negated(), b.range().negated()]);
        "(a - x) - b => (a - b) - x": (Subtract (Subtract {a} x) {b}) if outpaces(x, a, b) => finite(a - b)? - x,
            risks Change::sum([x.range().negated(), a.range(), b.range().negated()]);
        "b - (x + a) => (b - a) - x": (Subtract {b} (Add x {a})) if outpaces(x, a, b) => finite(b - a)? - x,
            risks Change::sum([x.range().negated(), a.range().negated(), b.range()]);
        "b - (x - a) => (b + a) - x": (Subtract {b} (Subtract x {a})) if outpaces(x, a, b) => finite(b + a)? - x,
            risks Change::sum([x.range().negated(), a.range(), b.range()]);
        "b - (a - x) => x + (b - a)": (Subtract {b} (Subtract {a} x)) if outpaces(x, a, b) => x + finite(b - a)?,
            risks Change::sum([x.range(), a.range().negated(), b.range()]);
    }
}

fn scaling<'b>(x: Expr<'b>, a: Expr<'b>, b: Expr<'b>) -> Change {
    Change::product([x, a, b].map(Expr::range))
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

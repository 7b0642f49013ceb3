//! Arithmetic that builds no more than it must, and lets the shader skip what a uniform switches off.

use crate::dag::{Expr, IntoExpr, is_unit};
use crate::op::Op;
use crate::value::{Rate, Value};

/// What the reference takes for the least cosine and the least roughness.
pub(super) const EPSILON: f32 = 1e-8;
/// Added to a divisor that is 0 only where the dividend is.
pub(super) const TINY: f32 = 1e-30;

pub(crate) trait Algebra<'b>: Sized {
    /// A literal in the same builder.
    fn literal(self, value: impl Into<Value>) -> Expr<'b>;

    fn square(self) -> Expr<'b>;

    /// A normal at length 1. Zero, which a missing image gives, becomes the mesh's.
    fn unit(self) -> Expr<'b>;

    /// A sum that leaves out a constant 0 under any options.
    fn plus(self, term: Expr<'b>) -> Expr<'b>;

    /// A product that leaves out a constant 1, and vanishes with a constant 0, under any options.
    fn times(self, factor: Expr<'b>) -> Expr<'b>;

    /// `0 < self`, which is a constant if `self` is.
    fn above_zero(self) -> Expr<'b>;

    /// The mean of a colour's lanes.
    fn mean(self) -> Expr<'b>;

    /// The scalar that a vector plainly repeats; otherwise the vector.
    fn narrowed(self) -> Expr<'b>;

    /// The polynomial whose coefficients start with that of the lowest power.
    fn series<C: IntoExpr<'b>, const N: usize>(self, coefficients: [C; N]) -> Expr<'b>;
}

impl<'b> Algebra<'b> for Expr<'b> {
    fn literal(self, value: impl Into<Value>) -> Expr<'b> {
        self.builder().constant(value)
    }

    fn square(self) -> Expr<'b> {
        self * self
    }

    fn unit(self) -> Expr<'b> {
        if is_unit(self) {
            return self;
        }
        (self + self.builder().input(Op::Normal) * 1e-12).normalize()
    }

    fn plus(self, term: Expr<'b>) -> Expr<'b> {
        match () {
            _ if term.is_all(0.0) => self,
            _ if self.is_all(0.0) => term,
            _ => self + term,
        }
    }

    fn times(self, factor: Expr<'b>) -> Expr<'b> {
        match () {
            _ if factor.is_all(1.0) || self.is_all(0.0) => self,
            _ if self.is_all(1.0) || factor.is_all(0.0) => factor,
            _ => self * factor,
        }
    }

    fn above_zero(self) -> Expr<'b> {
        match self.value() {
            Some(value) => self.literal(value.lanes()[0] > 0.0),
            None => self.literal(0.0).less(self),
        }
    }

    fn mean(self) -> Expr<'b> {
        match self.narrowed() {
            grey if grey.ty().width() == 1 => grey,
            color => color.dot([1.0 / 3.0; 3]),
        }
    }

    fn narrowed(self) -> Expr<'b> {
        match (self.value(), self.op()) {
            (Some(value), _) if self.is_all(value.lanes()[0]) => self.literal(value.lanes()[0]),
            (_, Some(Op::Swizzle(lanes))) if lanes.lanes().min() == lanes.lanes().max() => {
                self.lane(0)
            }
            _ => self,
        }
    }

    fn series<C: IntoExpr<'b>, const N: usize>(self, coefficients: [C; N]) -> Expr<'b> {
        let coefficients = coefficients.map(|c| c.into_expr(self.builder()));
        let lower = coefficients[..N - 1].iter().rev();
        lower.fold(coefficients[N - 1], |sum, &next| sum * self + next)
    }
}

/// A select of several values, which builds only the side that a constant condition takes.
pub(crate) fn when<'b, const N: usize>(
    condition: Expr<'b>,
    yes: impl FnOnce() -> [Expr<'b>; N],
    no: impl FnOnce() -> [Expr<'b>; N],
) -> [Expr<'b>; N] {
    match condition.value() {
        Some(Value::Bool(true)) => yes(),
        Some(_) => no(),
        None => zip(yes(), no(), |yes, no| condition.select(yes, no)),
    }
}

/// Like [`when`], where `full` is right on both sides and `simple` is only cheaper. A condition
/// that varies saves nothing, so it is not asked.
pub(super) fn shortcut<'b, const N: usize>(
    needs_full: Expr<'b>,
    full: impl FnOnce() -> [Expr<'b>; N],
    simple: impl FnOnce() -> [Expr<'b>; N],
) -> [Expr<'b>; N] {
    if needs_full.varies() {
        full()
    } else {
        when(needs_full, full, simple)
    }
}

/// `value`, or 0 if the uniform `t` equals `end`, where `value` would have no effect.
pub(super) fn unless_at<'b>(t: Expr<'b>, end: f32, value: Expr<'b>) -> Expr<'b> {
    if t.rate() == Rate::Uniform && value.varies() {
        t.equal(end).select(0.0, value)
    } else {
        value
    }
}

/// A `lerp` of several values, which computes only the side that a uniform `t` picks.
pub(super) fn blend<'b, const N: usize>(
    t: Expr<'b>,
    from: impl FnOnce() -> [Expr<'b>; N],
    to: impl FnOnce() -> [Expr<'b>; N],
) -> [Expr<'b>; N] {
    if t.is_all(0.0) {
        from()
    } else if t.is_all(1.0) {
        to()
    } else if let Some([p]) = t.operands(Op::ToFloat)
        && p.ty() == crate::Type::Bool
    {
        when(p, to, from)
    } else if t.rate() == Rate::Uniform {
        zip(from(), to(), |a, b| {
            unless_at(t, 1.0, a.times(1.0 - t)).plus(unless_at(t, 0.0, b.times(t)))
        })
    } else {
        zip(from(), to(), |a, b| a.lerp(b, t))
    }
}

pub(super) fn zip<'b, const N: usize>(
    a: [Expr<'b>; N],
    b: [Expr<'b>; N],
    join: impl Fn(Expr<'b>, Expr<'b>) -> Expr<'b>,
) -> [Expr<'b>; N] {
    std::array::from_fn(|at| join(a[at], b[at]))
}

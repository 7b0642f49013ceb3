//! Runs of scales and offsets, as one map.

use super::{Change, finite, product};
use crate::dag::finish::scaled;
use crate::dag::{Builder, Expr};
use crate::op::Op;
use crate::op::range::Range;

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

    /// This map followed by that of `call`, for which [`Affine::input_of`] holds, or which divides
    /// by what does not vary.
    pub fn then(self, call: Expr<'b>) -> Option<Affine<'b>> {
        let constant = |value: [f32; 2]| call.builder().constant(value);
        let minus_one = || call.builder().constant(-1.0);
        let arguments: smallvec::SmallVec<[Expr<'b>; 3]> = call.arguments().collect();
        match (call.op()?, &arguments[..]) {
            (Op::Add, &[_, a]) => self.plus(a),
            (Op::Subtract, &[x, a]) if x.varies() => self.plus(-a),
            (Op::Subtract, &[a, _]) => self.times(minus_one())?.plus(a),
            (Op::Multiply, &[_, a]) => self.times(a),
            (Op::Divide, &[_, a]) => self.times(finite(1.0 / a)?),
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

    /// What making one map of these calls, the first first, does to the last one's value. Each
    /// offset, times the scales after it, may cancel.
    pub fn change(calls: impl Iterator<Item = Expr<'b>>) -> Change {
        let (mut offsets, mut is_finite) = (0.0, true);
        let mut scales = smallvec::SmallVec::<[Range; 8]>::new();
        for call in calls {
            let ranges: smallvec::SmallVec<[Range; 3]> =
                call.arguments().map(Expr::range).collect();
            let input = call.arguments().position(Expr::varies).unwrap_or(0);
            let (scale, offset) = match (call.op(), &ranges[..]) {
                (Some(Op::Add | Op::Subtract), _) => (Range::ONE, ranges[1 - input].size()),
                (Some(Op::Multiply), _) => (ranges[1 - input], 0.0),
                (Some(Op::Lerp), &[a, b, t]) => match input {
                    0 => (t.complement(), b.times(t).size()),
                    1 => (t, a.times(t.complement()).size()),
                    _ => (b.minus(a), scaled(1.0 + t.size(), a.size() + b.size())),
                },
                (Some(Op::FlipV), _) => (Range::ONE, 1.0),
                _ => (Range::ONE, 0.0),
            };
            offsets = scaled(scale.size(), offsets) + offset;
            is_finite &= ranges.iter().all(|range| range.is_finite());
            scales.push(scale);
        }
        let relative = Change::product(scales).relative;
        Change {
            relative,
            ..Change::cancelling(scaled(relative, offsets)).clearing_nan(!is_finite)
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
        match self.offset.is_all(0.0) {
            true => x * self.scale,
            false => x * self.scale + self.offset,
        }
    }

    fn times(self, factor: Expr<'b>) -> Option<Affine<'b>> {
        let offset = match self.offset.is_all(0.0) {
            true => self.offset,
            false => product(self.offset, factor)?,
        };
        let scale = product(self.scale, factor)?;
        Some(Affine { scale, offset })
    }

    fn plus(self, term: Expr<'b>) -> Option<Affine<'b>> {
        let offset = match self.offset.is_all(0.0) {
            true => finite(term)?,
            false => finite(self.offset + term)?,
        };
        Some(Affine { offset, ..self })
    }
}

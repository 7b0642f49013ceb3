//! Running an op's meaning: the interface, and the folder that runs it on literals.

use std::array;

use super::Op;
use crate::value::{Lanes, Type, Value};

/// Something that applies a meaning from the op table: to literals, or to a batch of points.
pub(crate) trait Kernel {
    type Output;

    /// Applies `meaning` to each lane of the result; scalar arguments broadcast.
    fn lanewise<const N: usize>(self, meaning: impl Fn([f32; N]) -> f32) -> Self::Output;

    /// Applies `meaning` to whole arguments, whose unused lanes are zero. Lanes of the result
    /// beyond its width hold anything.
    fn vector<const N: usize>(self, meaning: impl Fn([Lanes; N]) -> Lanes) -> Self::Output;

    /// Like [`Kernel::vector`], for a meaning with a loop.
    fn looped<const N: usize, L: Loop>(self, meaning: impl Fn([Lanes; N]) -> L) -> Self::Output;

    /// The op computes nothing by itself: it moves lanes, is a root, or is varying.
    fn external(self) -> Self::Output;
}

/// What a [`Loop`] carries from round to round.
pub(crate) type Carried = [f32; 5];

/// A loop turned inside out, so that a batch can take each round for all its points at once.
pub(crate) trait Loop {
    const START: Carried;

    /// How many rounds are needed. Further ones must not change the result.
    fn rounds(&self) -> u32;

    fn round(&self, index: u32, carried: Carried) -> Carried;

    fn finish(&self, carried: Carried) -> Lanes;
}

struct Folder<'a> {
    op: Op,
    width: usize,
    arguments: &'a [Value],
}

impl Kernel for Folder<'_> {
    type Output = Option<Lanes>;

    fn lanewise<const N: usize>(self, meaning: impl Fn([f32; N]) -> f32) -> Option<Lanes> {
        let arguments: [Lanes; N] = array::from_fn(|at| self.arguments[at].broadcast());
        let mut result = [0.0; 4];
        for (lane, slot) in result.iter_mut().enumerate().take(self.width) {
            *slot = meaning(arguments.map(|argument| argument[lane]));
        }
        Some(result)
    }

    fn vector<const N: usize>(self, meaning: impl Fn([Lanes; N]) -> Lanes) -> Option<Lanes> {
        Some(meaning(array::from_fn(|at| self.arguments[at].lanes())))
    }

    fn looped<const N: usize, L: Loop>(self, meaning: impl Fn([Lanes; N]) -> L) -> Option<Lanes> {
        self.vector(|arguments| {
            let body = meaning(arguments);
            let rounds = 0..body.rounds();
            body.finish(rounds.fold(L::START, |carried, index| body.round(index, carried)))
        })
    }

    fn external(self) -> Option<Lanes> {
        let mut result = [0.0; 4];
        match self.op {
            Op::Swizzle(swizzle) => {
                let source = self.arguments[0].lanes();
                result
                    .iter_mut()
                    .zip(swizzle.lanes())
                    .for_each(|(to, lane)| *to = source[lane]);
            }
            Op::Construct => {
                let parts = self.arguments.iter().flat_map(Value::components);
                result.iter_mut().zip(parts).for_each(|(to, x)| *to = x);
            }
            _ => return None,
        }
        Some(result)
    }
}

impl Op {
    /// The op's value for these literals; `None` if they do not typecheck, or if the op is
    /// varying or a root.
    pub fn evaluate(self, arguments: &[Value]) -> Option<Value> {
        self.fold(self.typecheck_by(arguments, Value::ty).ok()?, arguments)
    }

    /// [`Op::evaluate`] for a call already known to have the type `ty`.
    pub(crate) fn fold(self, ty: Type, arguments: &[Value]) -> Option<Value> {
        let lanes = self.run(Folder {
            op: self,
            width: ty.width(),
            arguments,
        })?;
        Some(Value::from_lanes(ty, lanes))
    }
}

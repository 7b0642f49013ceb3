//! How much each node may change before a result does: one trip from the root down.

use super::passing::{self, Passing};
use crate::dag::NodeId;
use crate::dag::arena::Arena;
use crate::dag::rules::Change;
use crate::op::Op;
use crate::op::range::Range;

/// One rewrite may move a result by so many times a few roundings, which is about 1e-4. That
/// leaves room for others in the thousandth that is promised.
const MOST_ROUNDINGS: f32 = 512.0;

/// If a value `v` is off by `e`, a result is off by at most `relative * e / abs(v)`, and at most
/// `absolute * e`. An infinite gain is no bound.
#[derive(Clone, Copy, Debug)]
pub(in crate::dag) struct Slack {
    pub relative: f32,
    pub absolute: f32,
    /// A result can tell 0 from -0 here.
    pub sees_zero_sign: bool,
    /// A NaN here can end in a finite result, as it does through `max` or a comparison.
    pub hides_nan: bool,
    /// The value is the coordinate of one filtered look-up, whose flips may cancel.
    pub is_filtered: bool,
}

impl Slack {
    /// Nothing may change.
    pub const NONE: Slack = Slack {
        relative: f32::INFINITY,
        absolute: f32::INFINITY,
        sees_zero_sign: true,
        hides_nan: true,
        is_filtered: false,
    };

    pub const UNUSED: Slack = Slack {
        relative: 0.0,
        absolute: 0.0,
        sees_zero_sign: false,
        hides_nan: false,
        is_filtered: false,
    };

    pub const RESULT: Slack = Slack {
        relative: 1.0,
        absolute: 1.0,
        ..Slack::UNUSED
    };

    /// A filtered image is continuous, and no GPU resolves a rounding of its coordinate.
    pub const FILTERED_COORDINATE: Slack = Slack {
        sees_zero_sign: false,
        is_filtered: true,
        ..Slack::NONE
    };

    pub fn allows(self, change: Change) -> bool {
        if change.is_unflip && self.is_filtered {
            return true;
        }
        let error = scaled(self.relative, change.relative) + scaled(self.absolute, change.absolute);
        error <= MOST_ROUNDINGS
            && !(change.signs_zero && self.sees_zero_sign)
            && !(change.clears_nan && self.hides_nan)
    }

    /// Whether some place in a graph could allow the change.
    pub fn could_allow(change: Change) -> bool {
        change.is_unflip || change.relative <= MOST_ROUNDINGS && change.absolute.is_finite()
    }

    /// The slack of the sums and products that a rewrite makes on the way to its result.
    pub fn of_parts(self) -> Slack {
        Slack {
            sees_zero_sign: self.sees_zero_sign,
            hides_nan: self.hides_nan,
            ..Slack::NONE
        }
    }

    /// The slack of the argument at `at` of a call of `op` that has this one. `range` gives those
    /// of the arguments, and `is_square` is whether they are one node twice.
    #[inline]
    pub fn of_argument(
        self,
        op: Op,
        at: usize,
        is_square: bool,
        range: impl Fn(usize) -> Range,
    ) -> Slack {
        passing::of(op, at).slack(self, at, is_square, range)
    }

    /// For a value with two users.
    #[inline]
    pub fn add(&mut self, other: Slack) {
        self.relative += other.relative;
        self.absolute += other.absolute;
        self.sees_zero_sign |= other.sees_zero_sign;
        self.hides_nan |= other.hides_nan;
    }

    /// Where a value's size is known, each gain bounds the other. The relative one stays at least
    /// 1, so that no error is large enough to change a sign.
    #[inline]
    pub fn within(self, range: Range) -> Slack {
        let relative = self.relative.min(self.absolute * range.size()).max(1.0);
        Slack {
            relative,
            absolute: self.absolute.min(relative / range.gap()),
            sees_zero_sign: self.sees_zero_sign && range.gap() == 0.0,
            ..self
        }
    }
}

/// `gain * size`, where nothing stays nothing under any gain.
#[inline]
pub(in crate::dag) fn scaled(gain: f32, size: f32) -> f32 {
    if size == 0.0 {
        0.0
    } else {
        // A gain of zero times an infinite size is NaN, which `min` leaves out.
        (gain * size).min(f32::INFINITY)
    }
}

/// The slack of each call in `order`, by index. If `is_masked`, alpha is compared with a cutoff.
pub(super) fn of_graph(arena: &Arena, order: &[NodeId], is_masked: bool) -> Vec<Slack> {
    let mut slacks = vec![Slack::UNUSED; arena.len()];
    if let Some(root) = order.last() {
        slacks[root.index()] = Slack::RESULT;
    }
    for &id in order.iter().rev() {
        let Some(op) = arena[id].op() else { continue };
        let own = slacks[id.index()].within(arena[id].range);
        slacks[id.index()] = own;
        let operands = arena.operands(id);
        for (at, &operand) in operands.iter().enumerate() {
            if arena[operand].op().is_none() {
                continue;
            }
            let range = |at: usize| arena[operands[at]].range;
            let is_square = operands.len() == 2 && operands[0] == operands[1];
            slacks[operand.index()].add(own.of_argument(op, at, is_square, range));
        }
        if is_masked && matches!(op, Op::Surface(_) | Op::UnlitSurface) {
            let color = operands[0];
            let alpha = match (arena[color].op(), arena.operands(color)) {
                (Some(Op::Construct), &[.., alpha]) => alpha,
                _ => color,
            };
            slacks[alpha.index()].add(Passing::STEP);
        }
    }
    slacks
}

//! What applying a true law can do to a result.
//!
//! With real numbers the two sides are equal, so they differ by no more than the roundings in both.
//! The slack of the call is passed down each side, as it is down the graph, and prices them.

use smallvec::SmallVec;

use super::{Assume, Law, Term};
use crate::dag::NodeId;
use crate::dag::arena::Arena;
use crate::dag::finish::{Slack, scaled};
use crate::dag::rules::Change;
use crate::op::Op;
use crate::op::range::Range;
use crate::value::Value;

/// Past this an exponential is 0 or infinite.
const LARGEST_EXPONENT: f32 = 104.0;

/// Where a call loses precision.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rounds {
    Nothing,
    Result,
    /// Terms cancel inside it, which is as if it rounded its arguments too.
    Arguments,
}

impl Law<'_> {
    pub(super) fn rounds(&self, term: &Term) -> Rounds {
        use Op::*;
        let is_power_of_two = |position: usize| {
            let argument = self.terms[usize::from(term.arguments()[position])];
            matches!(argument, Term::Literal(Value::Float(x)) if x.to_bits() << 9 == 0)
        };
        let Some(op) = term.op().filter(|op| !op.is_input()) else {
            return Rounds::Nothing;
        };
        match op {
            Swizzle(_) | Construct | Select | IfLess | Negate | Abs | Sign | ToFloat => {
                Rounds::Nothing
            }
            Floor | Ceil | Round | Trunc | Min | Max | Clamp | Saturate | Step => Rounds::Nothing,
            Less | LessEqual | Equal | And | Or | Xor | Not => Rounds::Nothing,
            Multiply if is_power_of_two(0) || is_power_of_two(1) => Rounds::Nothing,
            Divide if is_power_of_two(1) => Rounds::Nothing,
            Lerp | Dot | Cross | Modulo | TangentToWorld | WorldToTangent => Rounds::Arguments,
            NormalDecode | RgbToHsv | HsvToRgb | Ddx | Ddy => Rounds::Arguments,
            _ => Rounds::Result,
        }
    }

    /// Whether the argument at `position` of a call counts as rounded. A literal such as `pi`
    /// stands for a number that no float is, which shows where a sum cancels.
    pub(super) fn rounds_argument(&self, term: &Term, position: usize) -> bool {
        let is_long = |x: f32| x.to_bits().trailing_zeros() < 8;
        match (
            term.op(),
            self.terms[usize::from(term.arguments()[position])],
        ) {
            (Some(Op::Add | Op::Subtract), Term::Literal(value)) => value.components().any(is_long),
            _ => self.rounds(term) == Rounds::Arguments,
        }
    }

    /// Whether a call with this slack may be rewritten, where the left side has matched `nodes`.
    pub(super) fn fits(&self, slack: Slack, nodes: &[NodeId], arena: &Arena) -> bool {
        let [left, right] = [self.left, self.right].map(usize::from);
        // Equal terms of the left side are one node, which makes their product a square.
        let identity = |&place: &u8| match usize::from(place) {
            at if at < left => Ok(nodes[at]),
            at => Err(at),
        };
        let identities =
            |term: &Term| -> SmallVec<[_; 4]> { term.arguments().iter().map(identity).collect() };
        let mut ranges = SmallVec::<[Range; 16]>::new();
        for (at, term) in self.terms.iter().enumerate() {
            let argument = |position: usize| ranges[usize::from(term.arguments()[position])];
            let range = match term {
                Term::Call(op, _) if at >= left => Range::of_call(*op, &identities(term), argument),
                Term::Literal(value) if at > left => Range::of_value(value),
                _ => arena[nodes[at]].range,
            };
            ranges.push(range);
        }

        let mut slacks = SmallVec::<[Slack; 16]>::from_elem(Slack::UNUSED, ranges.len());
        slacks[left].add(slack);
        slacks[right].add(slack);
        let mut roundings = 0.0;
        for (at, term) in self.terms.iter().enumerate().rev() {
            let Some(op) = term.op() else { continue };
            let (own, rounds) = (slacks[at].within(ranges[at]), self.rounds(term));
            roundings += scaled(own.relative, f32::from(rounds != Rounds::Nothing));
            let range = |position: usize| ranges[usize::from(term.arguments()[position])];
            let is_square = matches!(identities(term)[..], [a, b] if a == b);
            for (position, &place) in term.arguments().iter().enumerate() {
                let mut passed = own.of_argument(op, position, is_square, range);
                if matches!(op, Op::Exp | Op::Exp2) {
                    passed.relative = own.relative * LARGEST_EXPONENT;
                }
                if self.rounds_argument(term, position) {
                    roundings += passed.within(range(position)).relative;
                }
                slacks[usize::from(place)].add(passed);
            }
        }

        // Nothing says what the right side makes of a NaN that the left would have hidden.
        let hides_nan = |at: usize| slacks[at].hides_nan && !ranges[at].is_finite();
        let may_overflow = |at: usize| Change::product([ranges[at]]) == Change::ANY;
        let may_be_zero = ranges[left].gap() == 0.0 && ranges[right].gap() == 0.0;
        let keeps_precision =
            || Slack::RESULT.allows(Change::relative(roundings)) && !(0..left).any(may_overflow);
        !(0..=left).any(hides_nan)
            && slack.allows(Change::NONE.signing_zero(may_be_zero))
            && (self.assume == Assume::Finite || keeps_precision())
    }
}

//! Computing only the lanes that something reads.

use smallvec::SmallVec;

use super::{Copies, Round};
use crate::dag::Expr;
use crate::dag::rules::pick;
use crate::op::Op;

/// A bit for each lane.
type Mask = u8;

fn every_lane(node: Expr<'_>) -> Mask {
    (1 << node.ty().width()) - 1
}

fn lanes_in(mask: Mask) -> impl Iterator<Item = usize> {
    (0..4).filter(move |lane| mask >> lane & 1 == 1)
}

/// Narrows each lanewise call to the lanes that are read. A swizzle gives it its old type back,
/// and the rules for swizzles then join that with its users'.
pub(super) fn drop_unused(round: &Round<'_>) -> Option<Copies> {
    let read = lanes_read(round);
    round.rewrite(|call, copies| {
        let mask = read[call.id().index()];
        let op = call
            .op()
            .filter(|op| mask != 0 && mask != every_lane(call) && op.is_lanewise())?;
        let narrowed = call.arguments().map(|argument| match copies.of(argument) {
            scalar if scalar.ty().width() == 1 => Some(scalar),
            vector => pick(vector, lanes_in(mask)),
        });
        let narrowed = round
            .builder
            .apply(op, &narrowed.collect::<Option<SmallVec<[_; 4]>>>()?);
        let place = |lane| lanes_in(mask).position(|kept| kept == lane).unwrap_or(0);
        pick(narrowed, (0..call.ty().width()).map(place))
    })
}

/// The lanes of each node that the root depends on, by index.
fn lanes_read(round: &Round<'_>) -> Vec<Mask> {
    let mut read = vec![0; round.arena_len()];
    if let Some(root) = round.calls().next_back() {
        read[root.id().index()] = every_lane(root);
    }
    for call in round.calls().rev() {
        let (op, wanted) = (call.op(), read[call.id().index()]);
        let mut first_lane = 0;
        for argument in call.arguments() {
            let needed = match op {
                Some(Op::Swizzle(picked)) => {
                    let sources = picked
                        .lanes()
                        .enumerate()
                        .filter(|(at, _)| wanted >> at & 1 == 1);
                    sources.fold(0, |mask, (_, lane)| mask | 1 << lane)
                }
                Some(Op::Construct) => {
                    let part = wanted >> first_lane;
                    first_lane += argument.ty().width();
                    part
                }
                Some(op) if op.is_lanewise() && argument.ty().width() > 1 => wanted,
                _ => Mask::MAX,
            };
            read[argument.id().index()] |= needed & every_lane(argument);
        }
    }
    read
}

//! The range of a single lane, where a node's own range covers all of them.

use super::{Dag, NodeId, NodeKind};
use crate::op::Op;
use crate::op::range::Range;

/// How many calls deep a lane is followed.
const REACH: u8 = 6;

impl Dag {
    /// Bounds on one lane of a node: the alpha of `vec4(rgb, 1) * 2` is 2.
    pub(crate) fn lane_range(&self, id: NodeId, lane: usize) -> Range {
        self.follow_lane(id, lane, REACH)
    }

    fn follow_lane(&self, id: NodeId, lane: usize, reach: u8) -> Range {
        let node = self.node(id).skip_temporary();
        let operands = node.operands();
        let follow = |at: usize, lane| self.follow_lane(operands[at], lane, reach - 1);
        match node.kind() {
            _ if reach == 0 || node.ty().width() < 2 => node.range(),
            NodeKind::Constant(value) => Range::of_lane(value.lanes()[lane]),
            NodeKind::Call(Op::Swizzle(picked)) => picked
                .lanes()
                .nth(lane)
                .map_or(node.range(), |lane| follow(0, lane)),
            NodeKind::Call(Op::Construct) => {
                let width = |at: usize| self.node(operands[at]).ty().width();
                let mut sources =
                    (0..operands.len()).flat_map(|at| (0..width(at)).map(move |lane| (at, lane)));
                sources
                    .nth(lane)
                    .map_or(node.range(), |(at, lane)| follow(at, lane))
            }
            NodeKind::Call(op) if op.is_lanewise() => {
                let ranges: smallvec::SmallVec<[Range; 4]> =
                    (0..operands.len()).map(|at| follow(at, lane)).collect();
                Range::of_call(op, operands, |at| ranges[at])
            }
            _ => node.range(),
        }
    }
}

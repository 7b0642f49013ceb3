//! What is known of the values of a list.

use super::{Step, StepKind};
use crate::op::range::Range;

/// The range of each value.
pub(crate) fn ranges(list: &[Step]) -> Vec<Range> {
    let mut ranges: Vec<Range> = Vec::with_capacity(list.len());
    for step in list {
        let operands = &*step.operands;
        let argument = |at: usize| ranges[operands[at].index()];
        ranges.push(match step.kind {
            StepKind::Constant(value) => Range::of_value(&value),
            StepKind::Load(_) => Range::of_parameter(step.ty),
            StepKind::Call(op) => Range::of_call(op, operands, argument),
            StepKind::Write(_) => argument(0),
        });
    }
    ranges
}

//! What is known of the values of a list.

use super::{Instruction, InstructionKind};
use crate::op::range::Range;

/// The range of each value.
pub(crate) fn ranges(list: &[Instruction]) -> Vec<Range> {
    let mut ranges: Vec<Range> = Vec::with_capacity(list.len());
    for instruction in list {
        let operands = instruction.operands();
        let argument = |at: usize| ranges[operands[at].index()];
        ranges.push(match instruction.kind {
            InstructionKind::Constant(value) => Range::of_value(&value),
            InstructionKind::LoadParameter(_) => Range::of_parameter(instruction.ty),
            InstructionKind::Call(op) => Range::of_call(op, operands, argument),
            InstructionKind::Write(_) | InstructionKind::WriteResult(_) => argument(0),
        });
    }
    ranges
}

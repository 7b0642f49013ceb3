//! Proving that a masked or blended material hides all that is behind it.

use super::lane_program;
use crate::ir::{Instruction, InstructionKind, Program};
use crate::material::BlendMode;
use crate::op::range::Range;

/// The blend mode that the shader has to serve: the authored one, or opaque if no pixel's alpha can
/// be low enough to show, whatever the parameters and images.
pub(super) fn needed_blend_mode(program: &Program) -> BlendMode {
    let authored = program.properties.blend_mode;
    let enough = match authored {
        BlendMode::Masked => program.properties.alpha_cutoff,
        BlendMode::Blend => 1.0,
        BlendMode::Opaque | BlendMode::Additive => return authored,
    };
    let alpha = |(_, color)| lane_program(&program.instructions, color, 3);
    match program.outputs().next().map(alpha) {
        Some(alpha) if range_of_last(&alpha).low >= enough => BlendMode::Opaque,
        _ => authored,
    }
}

fn range_of_last(list: &[Instruction]) -> Range {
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
    ranges.pop().unwrap_or(Range::ANY)
}

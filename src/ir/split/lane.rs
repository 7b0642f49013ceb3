//! Cutting the computation of one lane out of a list, as the opacity function needs.

use smallvec::{SmallVec, smallvec};

use super::{push, push_constant, push_write};
use crate::ir::{Instruction, InstructionKind, Operands, ValueId};
use crate::op::{Op, Swizzle};
use crate::value::{Rate, Type, Value};

/// Asks for a whole value, where 0 to 3 ask for a lane.
const WHOLE: usize = 4;

/// A value of the list, with the lane that is wanted.
type Part = (ValueId, usize);

/// The list that writes one lane of `value` as its result, and reads only what that lane needs.
pub(crate) fn lane_program(list: &[Instruction], value: ValueId, lane: usize) -> Vec<Instruction> {
    let list = &list[..=value.index()];
    let root = part(list, value, lane);
    let mut wanted = vec![0_u8; list.len()];
    wanted[value.index()] = 1 << root.1;
    for at in (0..list.len()).rev() {
        // A lane may be picked from the whole, which is therefore asked for last and made first.
        for lane in 0..=WHOLE {
            if wanted[at] >> lane & 1 == 1 {
                for (source, lane) in sources(list, (ValueId(at as u32), lane)) {
                    wanted[source.index()] |= 1 << lane;
                }
            }
        }
    }

    let mut cut = Vec::new();
    let mut places = vec![[ValueId(0); WHOLE + 1]; list.len()];
    for (at, instruction) in list.iter().enumerate() {
        for lane in (0..=WHOLE).rev().filter(|lane| wanted[at] >> lane & 1 == 1) {
            let sources = sources(list, (ValueId(at as u32), lane)).into_iter();
            let operands = sources.map(|(source, lane)| places[source.index()][lane]);
            places[at][lane] = emit(&mut cut, instruction, lane, operands.collect());
        }
    }
    let result = places[value.index()][root.1];
    push_write(&mut cut, InstructionKind::WriteResult(0), result);
    cut
}

fn part(list: &[Instruction], value: ValueId, lane: usize) -> Part {
    let is_vector = list[value.index()].ty.width() > 1;
    (value, if is_vector { lane } else { WHOLE })
}

/// The parts that a part is made from.
fn sources(list: &[Instruction], (value, lane): Part) -> SmallVec<[Part; 4]> {
    let instruction = &list[value.index()];
    let operands = instruction.operands().iter().copied();
    match instruction.kind {
        InstructionKind::Call(Op::Swizzle(swizzle)) if picks_one(instruction, lane) => {
            let picked = swizzle.lanes().nth(lane % WHOLE).expect("the lane exists");
            smallvec![part(list, instruction.operands[0], picked)]
        }
        _ if lane == WHOLE => operands.map(|operand| (operand, WHOLE)).collect(),
        InstructionKind::Constant(_) => SmallVec::new(),
        InstructionKind::Call(Op::Construct) => {
            let lanes_of =
                |x: ValueId| (0..list[x.index()].ty.width()).map(move |at| part(list, x, at));
            operands.flat_map(lanes_of).nth(lane).into_iter().collect()
        }
        InstructionKind::Call(op) if op.is_lanewise() => {
            operands.map(|operand| part(list, operand, lane)).collect()
        }
        _ => smallvec![(value, WHOLE)],
    }
}

fn picks_one(instruction: &Instruction, lane: usize) -> bool {
    lane != WHOLE || instruction.ty.width() == 1
}

fn emit(
    cut: &mut Vec<Instruction>,
    instruction: &Instruction,
    lane: usize,
    operands: Operands,
) -> ValueId {
    let (kind, ty) = match instruction.kind {
        InstructionKind::Call(Op::Swizzle(_) | Op::Construct) if picks_one(instruction, lane) => {
            return operands[0];
        }
        kind if lane == WHOLE => (kind, instruction.ty),
        InstructionKind::Constant(value) => {
            return push_constant(cut, Value::Float(value.lanes()[lane]));
        }
        InstructionKind::Call(op) if op.is_lanewise() => (instruction.kind, Type::Float),
        _ => {
            let pick = Swizzle::new([lane]).expect("a lane is below four");
            (InstructionKind::Call(Op::Swizzle(pick)), Type::Float)
        }
    };
    // One lane of a varying vector may be constant.
    let rate = match kind {
        InstructionKind::Call(op) if !op.declaration().varying => {
            let rates = operands.iter().map(|operand| cut[operand.index()].rate);
            rates.max().unwrap_or(Rate::Constant)
        }
        _ => instruction.rate,
    };
    push(
        cut,
        Instruction {
            kind,
            ty,
            rate,
            operands,
        },
    )
}

//! The CPU's part of a split: the lambda whose results fill the slots.

use smallvec::SmallVec;

use crate::depends::Depends;
use crate::ir::{Instruction, InstructionKind, Operands, Program, ValueId, VertexSemantics};
use crate::value::Value;

/// What fills a slot.
pub(super) enum Filling {
    Computed(ValueId),
    Literal(Value),
}

/// The part of `program` that the slots need, followed by a write for each.
pub(super) fn lambda(program: &Program, slots: &[Filling]) -> Program {
    const NEEDED: Option<ValueId> = Some(ValueId(0));
    let whole = &program.instructions;
    let mut places: Vec<Option<ValueId>> = vec![None; whole.len()];
    for slot in slots {
        if let Filling::Computed(value) = slot {
            places[value.index()] = NEEDED;
        }
    }
    let mut count = slots.len() + 1;
    for (at, instruction) in whole.iter().enumerate().rev() {
        if places[at].is_some() {
            count += 1;
            for operand in instruction.operands() {
                places[operand.index()] = NEEDED;
            }
        }
    }
    let mut list = Vec::with_capacity(count);
    for (at, instruction) in whole.iter().enumerate() {
        if places[at].is_some() {
            let mut operands = instruction.operands;
            for operand in &mut *operands {
                *operand = places[operand.index()].expect("operands are needed too");
            }
            places[at] = Some(ValueId(list.len() as u32));
            list.push(Instruction {
                operands,
                ..*instruction
            });
        }
    }
    let value = |slot: &Filling| match *slot {
        Filling::Computed(value) => places[value.index()].expect("slots are needed"),
        Filling::Literal(value) => {
            list.push(Instruction {
                kind: InstructionKind::Constant(value),
                ty: value.ty(),
                depends: Depends::NOTHING,
                operands: Operands::NONE,
            });
            ValueId(list.len() as u32 - 1)
        }
    };
    let values: SmallVec<[ValueId; 32]> = slots.iter().map(value).collect();
    for (&value, position) in values.iter().zip(0..) {
        list.push(Instruction {
            kind: InstructionKind::WriteResult(position),
            operands: Operands::one(value),
            ..list[value.index()]
        });
    }
    Program {
        properties: Default::default(),
        shading_model: None,
        parameters: program.parameters.clone(),
        interface: Default::default(),
        vertex_semantics: VertexSemantics::required(None, &[]),
        instructions: list,
    }
}

//! The order of a pixel program. The linearizer's order is not good enough for sharing shaders:
//! it also depends on the expressions that are hoisted.

use std::cmp::Reverse;

use super::Hoisting;
use crate::dag::mix;
use crate::ir::{Instruction, InstructionKind, Operands, Program, ValueId};
use crate::value::Rate;

#[derive(Clone, Copy)]
struct Rank {
    /// A hash of the expression in which a slot is only its type.
    shape: u64,
    /// The number of values that are live at once while it is computed.
    need: u32,
}

pub(super) struct Order<'p> {
    program: &'p Program,
    ranks: Vec<Rank>,
}

impl<'p> Order<'p> {
    pub fn new(program: &'p Program, hoisting: Hoisting) -> Order<'p> {
        let ranks = Vec::with_capacity(program.instructions.len());
        let mut order = Order { program, ranks };
        for instruction in &program.instructions {
            let mut rank = Rank {
                shape: instruction.ty as u64,
                need: 0,
            };
            match instruction.kind {
                InstructionKind::Constant(value) => {
                    let bits = value.bits().into_iter();
                    rank.shape = bits.map(u64::from).fold(rank.shape, mix);
                }
                InstructionKind::Call(op) if !hoisting.takes(instruction) => {
                    rank.shape = mix(rank.shape, op.seed());
                    for operand in &*order.operands(instruction) {
                        let Rank { shape, need } = order.ranks[operand.index()];
                        rank.shape = mix(rank.shape, shape);
                        rank.need = rank.need.max(need) + u32::from(rank.need == need);
                    }
                }
                InstructionKind::LoadParameter(index) => {
                    rank.shape |= (program.parameters[index.index()].scope as u64) << 8;
                }
                _ => {}
            }
            order.ranks.push(rank);
        }
        order
    }

    /// The operands, those of a commutative op in canonical order.
    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> Operands {
        let mut operands = instruction.operands;
        if instruction.op().is_some_and(|op| op.is_commutative())
            && self.key(operands[1]) < self.key(operands[0])
        {
            operands.swap(0, 1);
        }
        operands
    }

    fn key(&self, value: ValueId) -> (Reverse<Rate>, u64) {
        (
            Reverse(self.program[value].rate()),
            self.ranks[value.index()].shape,
        )
    }

    /// The value to compute first: the neediest, while the others hold nothing.
    #[inline]
    pub fn first(&self, values: impl Iterator<Item = ValueId>) -> Option<ValueId> {
        values.min_by_key(|value| Reverse(self.ranks[value.index()].need))
    }
}

//! Runs a shader's hoisted part on the CPU, and packs its results into the uniform buffer.

use std::ops::Range;

use crate::backend::wgsl::Shader;
use crate::ir::InstructionKind;
use crate::material::ParameterIndex;
use crate::value::Value;

/// A set of parameters. Those past the 63rd share bits, which only costs some needless work.
type Mask = u64;

/// Every instruction depends on this bit, which stands for the first flush.
const EVERYTHING: Mask = 1 << 63;

fn bit(parameter: ParameterIndex) -> Mask {
    1 << (parameter.index() % 63)
}

/// No op of uniform rate has more.
const MOST_OPERANDS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Uniforms {
    /// For each instruction, the parameters that it depends on.
    depends: Vec<Mask>,
    /// For each instruction, its value at the last flush.
    values: Vec<Value>,
    bytes: Vec<u8>,
    edited: Mask,
}

impl Uniforms {
    pub fn new(shader: &Shader) -> Uniforms {
        let instructions = shader.uniforms().instructions();
        let mut depends: Vec<Mask> = Vec::with_capacity(instructions.len());
        for instruction in instructions {
            let own = match instruction.kind() {
                InstructionKind::LoadParameter(parameter) => EVERYTHING | bit(parameter),
                _ => EVERYTHING,
            };
            let operands = instruction.operands().iter();
            depends.push(operands.fold(own, |mask, operand| mask | depends[operand.index()]));
        }
        Uniforms {
            depends,
            values: vec![Value::Bool(false); instructions.len()],
            bytes: vec![0; shader.layout().uniform_size as usize],
            edited: EVERYTHING,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn touch(&mut self, parameter: ParameterIndex) {
        self.edited |= bit(parameter);
    }

    pub fn invalidate(&mut self) {
        self.edited = EVERYTHING;
    }

    pub fn flush(
        &mut self,
        shader: &Shader,
        parameter: impl Fn(ParameterIndex) -> Option<Value>,
    ) -> Option<Range<usize>> {
        let edited = std::mem::take(&mut self.edited);
        let (mut start, mut end) = match edited {
            0 => return None,
            EVERYTHING.. => (0, self.bytes.len()),
            _ => (usize::MAX, 0),
        };
        let instructions = shader.uniforms().instructions();
        let mut arguments = [Value::Bool(false); MOST_OPERANDS];
        for at in (0..self.depends.len()).filter(|&at| self.depends[at] & edited != 0) {
            let instruction = &instructions[at];
            let operands = instruction.operands();
            let value = match instruction.kind() {
                InstructionKind::Constant(value) => Some(value),
                InstructionKind::LoadParameter(index) => parameter(index),
                InstructionKind::Call(op) => {
                    for (argument, operand) in arguments.iter_mut().zip(operands) {
                        *argument = self.values[operand.index()];
                    }
                    op.fold(instruction.ty(), &arguments[..operands.len()])
                }
                InstructionKind::WriteResult(slot) => {
                    let offset = shader.layout().slots[slot as usize].offset as usize;
                    let value = self.values[operands[0].index()];
                    if store(value, &mut self.bytes[offset..]) {
                        (start, end) =
                            (start.min(offset), end.max(offset + 4 * value.ty().width()));
                    }
                    None
                }
                InstructionKind::Write(_)
                | InstructionKind::WritePort(_)
                | InstructionKind::WriteCustom(_) => None,
            };
            if let Some(value) = value {
                self.values[at] = value;
            }
        }
        (start < end).then_some(start..end)
    }
}

/// Writes `value` at the start of `bytes`, and tells whether that changed them.
pub(super) fn store(value: Value, bytes: &mut [u8]) -> bool {
    let words = match value {
        Value::Bool(on) => [u32::from(on), 0, 0, 0],
        _ => value.bits(),
    };
    let mut changed = false;
    for (word, old) in words[..value.ty().width()]
        .iter()
        .zip(bytes.as_chunks_mut().0)
    {
        changed |= std::mem::replace(old, word.to_le_bytes()) != word.to_le_bytes();
    }
    changed
}

//! Which layers an instance's values switch off.

use smallvec::SmallVec;

use super::Instance;
use crate::ir::InstructionKind;
use crate::material::{Layer, Layers};
use crate::value::{Rate, Value};

impl Instance {
    /// The variant's live layers, without those whose weight is zero everywhere with the present
    /// values. A host can then choose a cheaper pass, as for glass that transmits nothing.
    pub fn layers(&self) -> Layers {
        let (ir, values) = (self.variant().ir(), self.uniform_values());
        let is_on = |layer: &Layer| {
            let weight = ir.outputs().find(|own| Some(own.0) == layer.weight());
            let value = weight.and_then(|(_, value)| values[value.index()]);
            value.is_none_or(|value| value.components().any(|lane| lane > 0.0))
        };
        ir.layers().iter().filter(is_on).collect()
    }

    /// The value of each instruction of the variant that does not vary.
    fn uniform_values(&self) -> Vec<Option<Value>> {
        let mut values: Vec<Option<Value>> = Vec::new();
        for instruction in self.variant().ir().instructions() {
            values.push(match instruction.kind() {
                _ if instruction.rate() == Rate::Varying => None,
                InstructionKind::Constant(value) => Some(value),
                InstructionKind::LoadParameter(index) => {
                    self.entries[index.index()].value(&self.parameters()[index.index()])
                }
                InstructionKind::Call(op) => {
                    let operands = instruction.operands().iter();
                    let known: Option<SmallVec<[_; 8]>> =
                        operands.map(|operand| values[operand.index()]).collect();
                    known.and_then(|arguments| op.fold(instruction.ty(), &arguments))
                }
                _ => None,
            });
        }
        values
    }
}

//! Material IR: the typed instruction list that feeds every back end.
//!
//! [`linearize`] lowers a DAG to a [`Program`]. The list holds the whole material and no shader
//! text; each instruction defines one value and uses only earlier ones.

mod lift;
mod linearize;
mod operands;
mod ranges;
mod semantics;
pub(crate) mod split;
mod text;
mod verify;
pub(crate) mod wire;

use std::fmt;
use std::sync::Arc;

pub use lift::lift;
pub(crate) use linearize::linearize_mapped;
pub use linearize::{Schedule, linearize, linearize_with};
use operands::Operands;
pub(crate) use ranges::ranges;
pub use semantics::VertexSemantics;

use crate::material::{
    Domain, Layers, Output, Parameter, ParameterIndex, Properties, ShadingModel,
};
use crate::op::Op;
use crate::value::{Rate, Type, Value};

/// The version of the instruction list. No earlier one was ever stored.
pub const MATERIAL_IR_VERSION: u32 = 3;

/// The value of the instruction at a position in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub(crate) u32);

impl ValueId {
    /// The position of the instruction.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for ValueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum InstructionKind {
    /// Gives a literal.
    Constant(Value),
    /// Gives a parameter. For a texture or sampler, it names the resource for a later sample.
    LoadParameter(ParameterIndex),
    /// Gives the result of an op, which is never a surface or a tuple.
    Call(Op),
    /// Writes its operand to an output of the surface.
    Write(Output),
    /// Writes its operand as the lambda's result at this position.
    WriteResult(u32),
}

/// One step of a [`Program`].
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub(crate) kind: InstructionKind,
    pub(crate) ty: Type,
    pub(crate) rate: Rate,
    pub(crate) operands: Operands,
}

impl Instruction {
    /// What it does.
    #[inline]
    pub fn kind(&self) -> InstructionKind {
        self.kind
    }

    /// The type of the value that it gives or writes.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The rate of that value.
    #[inline]
    pub fn rate(&self) -> Rate {
        self.rate
    }

    /// The earlier values that it uses, in the order of the op's signature.
    #[inline]
    pub fn operands(&self) -> &[ValueId] {
        &self.operands
    }

    /// The op, if this is a call.
    #[inline]
    pub fn op(&self) -> Option<Op> {
        match self.kind {
            InstructionKind::Call(op) => Some(op),
            _ => None,
        }
    }

    /// Whether it writes an output or a result, and so gives no value.
    #[inline]
    pub fn is_write(&self) -> bool {
        matches!(
            self.kind,
            InstructionKind::Write(_) | InstructionKind::WriteResult(_)
        )
    }
}

/// A material or lambda as an instruction list. Every program is well-formed: it comes from the
/// linearizer, or has passed the verifier.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub(crate) properties: Properties,
    pub(crate) shading_model: Option<ShadingModel>,
    pub(crate) parameters: Arc<[Parameter]>,
    pub(crate) vertex_semantics: VertexSemantics,
    pub(crate) instructions: Vec<Instruction>,
}

impl Program {
    /// The name, blend mode and the like.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// Whether this is a material or a lambda.
    pub fn domain(&self) -> Domain {
        if self.shading_model.is_some() {
            Domain::Surface
        } else {
            Domain::Lambda
        }
    }

    /// The shading model; `None` for a lambda.
    pub fn shading_model(&self) -> Option<ShadingModel> {
        self.shading_model
    }

    /// The parameters, used or not, sorted by name.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The vertex attributes that a mesh must have.
    pub fn vertex_semantics(&self) -> VertexSemantics {
        self.vertex_semantics
    }

    /// The instructions, in order. Writes come in the order of their outputs or positions.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The outputs that a material writes, with their values.
    pub fn outputs(&self) -> impl Iterator<Item = (Output, ValueId)> {
        self.instructions
            .iter()
            .filter_map(|instruction| match instruction.kind {
                InstructionKind::Write(output) => Some((output, instruction.operands[0])),
                _ => None,
            })
    }

    /// The values that the program writes, in order: a material's outputs or a lambda's results.
    pub fn results(&self) -> impl Iterator<Item = ValueId> {
        let writes = self
            .instructions
            .iter()
            .filter(|instruction| instruction.is_write());
        writes.map(|write| write.operands[0])
    }

    /// The live layers.
    pub fn layers(&self) -> Layers {
        self.outputs()
            .filter_map(|(output, _)| output.layer())
            .collect()
    }

    /// The most varying values that are needed at once. The others need no register for each pixel.
    pub fn peak_live_values(&self) -> usize {
        let mut live = vec![false; self.instructions.len()];
        let (mut count, mut peak) = (0, 0);
        for (at, instruction) in self.instructions.iter().enumerate().rev() {
            count -= usize::from(live[at]);
            for &operand in instruction.operands() {
                if self[operand].rate == Rate::Varying
                    && !std::mem::replace(&mut live[operand.index()], true)
                {
                    count += 1;
                }
            }
            peak = peak.max(count);
        }
        peak
    }
}

impl std::ops::Index<ValueId> for Program {
    type Output = Instruction;

    #[inline]
    fn index(&self, value: ValueId) -> &Instruction {
        &self.instructions[value.index()]
    }
}

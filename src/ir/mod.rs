//! Material IR: the typed instruction list that feeds every back end.
//!
//! [`linearize`] lowers a DAG to a [`Program`]. The list holds the whole material and no shader
//! text; each instruction defines one value and uses only earlier ones.

mod lift;
mod linearize;
mod operands;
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
pub(crate) use operands::Operands;
pub use semantics::VertexSemantics;

use crate::depends::Depends;
use crate::material::{
    Domain, Extern, ExternIndex, Interface, Layers, Output, Parameter, ParameterIndex, Port,
    Properties, ShadingModel,
};
use crate::op::Op;
use crate::op::calls::Calls;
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
    /// Gives the result of an op, which is never a root or a closure. A value that
    /// [is in a loop](Depends::is_in_loop) is computed in each round of the [`Op::Repeat`]s that
    /// reach it, and not where it stands.
    Call(Op),
    /// Writes its operand to an output of the surface.
    Write(Output),
    /// Writes its operand as the lambda's result at this position.
    WriteResult(u32),
    /// Writes its operand to a port of the material.
    WritePort(Port),
    /// Writes its operand to the custom output at this position.
    WriteCustom(u32),
}

/// One step of a [`Program`].
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub(crate) kind: InstructionKind,
    pub(crate) ty: Type,
    pub(crate) depends: Depends,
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
        self.depends.rate()
    }

    /// What that value changes with.
    #[inline]
    pub fn depends(&self) -> Depends {
        self.depends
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
            InstructionKind::Write(_)
                | InstructionKind::WriteResult(_)
                | InstructionKind::WritePort(_)
                | InstructionKind::WriteCustom(_)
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
    pub(crate) interface: Interface,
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

    /// The instructions, in order. Writes come in the order of [`Program::results`].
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

    /// The value of a port, if the material writes it.
    pub fn port(&self, port: Port) -> Option<ValueId> {
        let mut writes = self.instructions.iter().rev();
        writes
            .find(|x| x.kind == InstructionKind::WritePort(port))
            .map(|x| x.operands[0])
    }

    /// The names of the custom outputs, sorted.
    pub fn custom_outputs(&self) -> &[String] {
        &self.interface.custom_outputs
    }

    /// The externs, used or not, sorted by name.
    pub fn externs(&self) -> &[Extern] {
        &self.interface.externs
    }

    pub(crate) fn called_externs(&self) -> Vec<(ExternIndex, Extern)> {
        let externs = (0..).map(ExternIndex).zip(self.externs());
        let is_called = |index| {
            self.instructions
                .iter()
                .any(|x| x.op() == Some(Op::Extern(index)))
        };
        let called = externs.filter(|&(index, _)| is_called(index));
        called.map(|(index, own)| (index, own.clone())).collect()
    }

    /// The name of each of a material's [results](Program::results); none for a lambda.
    pub fn result_names(&self) -> impl Iterator<Item = &str> {
        self.instructions
            .iter()
            .filter_map(|x| self.name_of_write(x.kind))
    }

    pub(crate) fn name_of_write(&self, kind: InstructionKind) -> Option<&str> {
        match kind {
            InstructionKind::Write(output) => Some(output.name()),
            InstructionKind::WritePort(port) => Some(port.name()),
            InstructionKind::WriteCustom(at) => Some(self.custom_outputs().get(at as usize)?),
            _ => None,
        }
    }

    /// The values that the program writes, in order: a material's outputs, ports and custom
    /// outputs, or a lambda's results.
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
                if self[operand].rate() == Rate::Varying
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

impl Calls for [Instruction] {
    type Id = ValueId;

    fn op_of(&self, id: ValueId) -> Option<Op> {
        self[id.index()].op()
    }

    fn type_of(&self, id: ValueId) -> Type {
        self[id.index()].ty
    }

    fn depends_of(&self, id: ValueId) -> Depends {
        self[id.index()].depends
    }

    fn operands_of(&self, id: ValueId) -> &[ValueId] {
        self[id.index()].operands()
    }
}

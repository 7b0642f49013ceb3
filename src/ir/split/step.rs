//! The instructions of a shader. Where a list loads parameters, these load what the host binds.

use crate::depends::Depends;
use crate::ir::{Operands, ValueId};
use crate::material::{Output, Port, Scope};
use crate::op::Op;
use crate::op::calls::Calls;
use crate::value::{Rate, Type, Value};

/// What the host binds. Each kind is numbered by first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bound {
    /// A value in the buffer of this scope, or a vertex attribute.
    Value(Scope, u32),
    Texture(u32),
    Sampler(u32),
}

/// Where a value goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sink {
    Output(Output),
    Port(Port),
    Custom(u32),
    Result(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StepKind {
    Constant(Value),
    Load(Bound),
    Call(Op),
    Write(Sink),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step {
    pub kind: StepKind,
    pub ty: Type,
    pub depends: Depends,
    pub operands: Operands,
}

impl Step {
    #[inline]
    pub fn op(&self) -> Option<Op> {
        match self.kind {
            StepKind::Call(op) => Some(op),
            _ => None,
        }
    }

    #[inline]
    pub fn rate(&self) -> Rate {
        self.depends.rate()
    }

    /// The op, if the step computes something. Inputs and packs do not.
    #[inline]
    pub fn work(&self) -> Option<Op> {
        self.op().filter(|&op| !op.is_input() && op != Op::Pack)
    }

    pub(super) fn constant(value: Value) -> Step {
        Step {
            kind: StepKind::Constant(value),
            ty: value.ty(),
            depends: Depends::NOTHING,
            operands: Operands::NONE,
        }
    }

    pub(super) fn write(sink: Sink, value: ValueId, steps: &[Step]) -> Step {
        Step {
            kind: StepKind::Write(sink),
            operands: Operands::one(value),
            ..steps[value.index()]
        }
    }

    /// Appends the step, and gives its value.
    #[inline]
    pub(super) fn onto(self, steps: &mut Vec<Step>) -> ValueId {
        steps.push(self);
        ValueId(steps.len() as u32 - 1)
    }
}

impl Calls for [Step] {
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
        &self[id.index()].operands
    }
}

//! The verifier, through which every loaded instruction list passes.

use std::fmt::Display;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Instruction, InstructionKind, Program, ValueId, VertexSemantics};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{Interface, Parameter, Ports, Properties, ShadingModel};
use crate::op::Op;
use crate::op::calls::Calls;
use crate::value::Type;

pub(super) fn fault(at: usize, cause: impl Display) -> Diagnostic {
    Diagnostic::error(Code::Corrupt, format!("instruction %{at}: {cause}"))
}

/// Takes untrusted instructions one at a time, and gives a well-formed [`Program`].
pub(super) struct Verifier {
    parameters: Arc<[Parameter]>,
    loaded: Vec<bool>,
    instructions: Vec<Instruction>,
}

impl Verifier {
    pub fn new(parameters: Arc<[Parameter]>) -> Verifier {
        Verifier {
            loaded: vec![false; parameters.len()],
            parameters,
            instructions: Vec::new(),
        }
    }

    pub fn push(
        &mut self,
        kind: InstructionKind,
        claimed: Type,
        operands: &[ValueId],
    ) -> Result<(), Diagnostic> {
        let at = self.instructions.len();
        let (ty, depends) = self
            .infer(kind, operands)
            .map_err(|cause| fault(at, cause))?;
        if ty != claimed {
            return Err(fault(at, format_args!("its type is {ty}, not {claimed}")));
        }
        self.instructions.push(Instruction {
            kind,
            ty,
            depends,
            operands: operands.iter().copied().collect(),
        });
        Ok(())
    }

    fn infer(
        &mut self,
        kind: InstructionKind,
        operands: &[ValueId],
    ) -> Result<(Type, Depends), String> {
        let mut types: SmallVec<[Type; 8]> = SmallVec::new();
        let mut depends = Depends::NOTHING;
        for &value in operands {
            let operand = self
                .instructions
                .get(value.index())
                .filter(|x| !x.is_write());
            let operand = operand.ok_or_else(|| format!("{value} is not an earlier value"))?;
            types.push(operand.ty);
            depends = depends | operand.depends;
        }
        match (kind, &types[..]) {
            (InstructionKind::Constant(value), []) => Ok((value.ty(), depends)),
            (InstructionKind::LoadParameter(index), []) => {
                let index = index.index();
                let parameter = self.parameters.get(index);
                let parameter =
                    parameter.ok_or_else(|| format!("there is no parameter {index}"))?;
                if std::mem::replace(&mut self.loaded[index], true) {
                    return Err(format!("`{}` is loaded a second time", parameter.name));
                }
                Ok((parameter.ty(), parameter.scope.depends()))
            }
            (InstructionKind::Call(op), _) => {
                let ty = op.typecheck(&types).map_err(|error| error.to_string())?;
                Ok((ty, op.depends(depends)))
            }
            (InstructionKind::Write(output), &[ty]) if ty == output.ty() => Ok((ty, depends)),
            (InstructionKind::WritePort(port), &[ty]) if ty == port.ty() => Ok((ty, depends)),
            (InstructionKind::WriteResult(_) | InstructionKind::WriteCustom(_), &[ty])
                if ty.width() > 0 =>
            {
                Ok((ty, depends))
            }
            _ => {
                let types: Vec<_> = types.iter().map(|ty| ty.name()).collect();
                Err(format!(
                    "`{}` cannot take ({})",
                    kind.name(),
                    types.join(", ")
                ))
            }
        }
    }

    pub fn finish(
        self,
        properties: Properties,
        shading_model: Option<ShadingModel>,
        interface: Interface,
    ) -> Result<Program, Diagnostic> {
        properties.check()?;
        let program = Program {
            properties,
            shading_model,
            parameters: self.parameters,
            interface,
            vertex_semantics: VertexSemantics::required(shading_model, &self.instructions),
            instructions: self.instructions,
        };
        check_writes(&program)?;
        check_structure(&program)?;
        Ok(program)
    }
}

fn check_structure(program: &Program) -> Result<(), Diagnostic> {
    let (list, mut written) = (program.instructions(), 0);
    for (at, instruction) in list.iter().enumerate() {
        let value = || instruction.operands[0];
        let name = || program.name_of_write(instruction.kind).unwrap_or("result");
        let checked = match instruction.kind {
            InstructionKind::WriteResult(_) => list.check_stage(value(), Depends::LOOPS, name()),
            InstructionKind::WritePort(port) => list.check_result(value(), Some(port), name()),
            _ if instruction.is_write() => list.check_result(value(), None, name()),
            _ => list.check_call(ValueId(at as u32), program.externs(), &mut written),
        };
        checked.map_err(|cause| fault(at, cause.message()))?;
    }
    Ok(())
}

/// A material writes each output of its model and live layers, any ports, and each custom output.
/// A lambda writes each position. All are written once, and in order.
fn check_writes(program: &Program) -> Result<(), Diagnostic> {
    let port = |write: &Instruction| match write.kind {
        InstructionKind::WritePort(port) => Some(port),
        _ => None,
    };
    let ports: Ports = program.instructions.iter().filter_map(port).collect();
    let surface = |op: Op| {
        let ports = ports
            .iter()
            .filter(|&port| ports.is_listed(port))
            .map(InstructionKind::WritePort);
        let custom = (0..program.custom_outputs().len() as u32).map(InstructionKind::WriteCustom);
        op.outputs()
            .map(InstructionKind::Write)
            .chain(ports)
            .chain(custom)
            .collect()
    };
    let due: Vec<InstructionKind> = match program.shading_model {
        Some(ShadingModel::Standard) => surface(Op::Surface(program.layers())),
        Some(ShadingModel::Unlit) => surface(Op::UnlitSurface),
        None => (0..program.results().count() as u32)
            .map(InstructionKind::WriteResult)
            .collect(),
    };
    let mut due = due.into_iter();
    for (at, write) in program.instructions.iter().enumerate() {
        if !write.is_write() {
            continue;
        }
        match due.next() {
            Some(kind) if kind == write.kind => {}
            Some(InstructionKind::WriteResult(position)) => {
                return Err(fault(at, format_args!("result {position} is due here")));
            }
            Some(kind) => return Err(fault(at, format_args!("`{}` is due here", kind.name()))),
            None => return Err(fault(at, "all outputs are written already")),
        }
    }
    due.next().map_or(Ok(()), |kind| {
        let message = format!("the list ends without `{}`", kind.name());
        Err(Diagnostic::error(Code::Corrupt, message))
    })
}

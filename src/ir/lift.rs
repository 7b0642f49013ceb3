//! Raising an instruction list back into a DAG.

use smallvec::SmallVec;

use super::{InstructionKind, Program, ValueId};
use crate::dag::provenance::Origin;
use crate::dag::{BuildOptions, Dag, Expr, Parts};
use crate::diagnostic::Error;
use crate::op::Op;

/// The DAG that computes what `program` does, built with `options`.
pub fn lift(program: &Program, options: &BuildOptions) -> Result<Dag, Error> {
    Dag::build_with(program.properties.clone(), options, |builder| {
        let parameters = program.parameters.iter().cloned();
        let parameters: Vec<Expr<'_>> = parameters.map(|own| builder.declare(own)).collect();
        builder.adopt(&program.interface);
        let mut values: Vec<Expr<'_>> = Vec::with_capacity(program.instructions.len());
        for instruction in &program.instructions {
            let operands = instruction
                .operands
                .iter()
                .map(|value| values[value.index()]);
            let operands: SmallVec<[Expr<'_>; 8]> = operands.collect();
            builder.enter(|| Origin {
                name: ValueId(values.len() as u32).to_string(),
                location: None,
            });
            values.push(match instruction.kind {
                InstructionKind::Constant(value) => builder.constant(value),
                InstructionKind::LoadParameter(index) => parameters[index.index()],
                InstructionKind::Call(op) => builder.apply(op, &operands),
                InstructionKind::Write(_)
                | InstructionKind::WriteResult(_)
                | InstructionKind::WritePort(_)
                | InstructionKind::WriteCustom(_) => operands[0],
            });
            builder.leave(values.last().copied());
        }
        let expr = |value: ValueId| values[value.index()];
        if program.shading_model.is_some() {
            let outputs = program.outputs();
            let outputs = outputs.map(|(output, value)| (output, expr(value)));
            let mut parts = Parts::of(builder.conformed_surface(outputs));
            for write in &program.instructions {
                match write.kind {
                    InstructionKind::WritePort(port) => parts[port] = Some(expr(write.operands[0])),
                    InstructionKind::WriteCustom(_) => {
                        parts.custom_outputs.push(expr(write.operands[0]))
                    }
                    _ => {}
                }
            }
            return parts.join();
        }
        match &program.results().map(expr).collect::<Vec<_>>()[..] {
            &[result] => result,
            results => builder.apply(Op::Tuple, results),
        }
    })
}

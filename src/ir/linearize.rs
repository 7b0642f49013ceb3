//! Lowering a DAG to an instruction list.

use std::cmp::Reverse;
use std::fmt::Debug;

use smallvec::SmallVec;

use super::{Instruction, InstructionKind, Operands, Program, ValueId, VertexSemantics};
use crate::dag::{Dag, Node, NodeId, NodeKind};
use crate::material::Ports;
use crate::op::Op;
use crate::value::Type;

/// Decides in which order the linearizer computes the operands of a call. Whatever it answers,
/// the list is valid.
pub trait Schedule: Debug + Send + Sync {
    /// The priority of `node`, given those of its operands. Operands of higher priority are
    /// computed first; ties keep signature order.
    fn priority(&self, node: Node<'_>, operands: &[u32]) -> u32;
}

/// Sethi-Ullman order: the operand that needs the most values goes first, while the others
/// hold none.
#[derive(Debug)]
struct FewestLive;

impl Schedule for FewestLive {
    #[inline]
    fn priority(&self, node: Node<'_>, operands: &[u32]) -> u32 {
        match *operands {
            [] => u32::from(node.op().is_some()),
            [a] => a.max(1),
            [a, b] => a.max(b) + u32::from(a == b),
            _ => {
                let mut needs: SmallVec<[u32; 8]> = SmallVec::from_slice(operands);
                needs.sort_unstable_by_key(|&need| Reverse(need));
                let computed = needs.iter().take_while(|&&need| need > 0);
                computed
                    .zip(0..)
                    .map(|(need, held)| need + held)
                    .max()
                    .unwrap_or(1)
            }
        }
    }
}

/// The instruction list of the nodes that the root reaches, in an order that depends on structure
/// alone and keeps few values live.
pub fn linearize(dag: &Dag) -> Program {
    lower(dag, &FewestLive).0
}

/// [`linearize`] with another schedule.
pub fn linearize_with(dag: &Dag, schedule: &dyn Schedule) -> Program {
    lower(dag, schedule).0
}

/// [`linearize`], with the value of each node by [`NodeId::index`].
pub(crate) fn linearize_mapped(dag: &Dag) -> (Program, Vec<Option<ValueId>>) {
    let (program, values) = lower(dag, &FewestLive);
    (program, values.collect())
}

fn lower<S: Schedule + ?Sized>(
    dag: &Dag,
    schedule: &S,
) -> (Program, impl Iterator<Item = Option<ValueId>>) {
    let root = dag.root();
    let mut emitter = Emitter {
        dag,
        priorities: priorities(dag, schedule),
        computed: vec![false; dag.arena_len()],
        values: vec![ValueId(0); dag.arena_len()],
        instructions: Vec::with_capacity(dag.nodes().len() + root.operands().len() + 1),
        stack: Vec::with_capacity(32),
    };
    match root.ty() {
        Type::Surface => {
            for (output, id) in dag.outputs() {
                emitter.write(InstructionKind::Write(output), id);
            }
            let ports: Ports = dag.ports().map(|(port, _)| port).collect();
            for (port, id) in dag.ports().filter(|&(port, _)| ports.is_listed(port)) {
                emitter.write(InstructionKind::WritePort(port), id);
            }
            for (position, (_, id)) in (0..).zip(dag.custom_outputs()) {
                emitter.write(InstructionKind::WriteCustom(position), id);
            }
        }
        Type::Tuple => {
            for (position, &id) in root.operands().iter().enumerate() {
                emitter.write(InstructionKind::WriteResult(position as u32), id);
            }
        }
        _ => emitter.write(InstructionKind::WriteResult(0), root.id()),
    }
    let Emitter {
        instructions,
        computed,
        values,
        ..
    } = emitter;
    let program = Program {
        properties: dag.properties().clone(),
        shading_model: dag.shading_model(),
        parameters: dag.shared_parameters().clone(),
        interface: dag.interface.clone(),
        vertex_semantics: VertexSemantics::required(dag.shading_model(), &instructions),
        instructions,
    };
    (
        program,
        computed
            .into_iter()
            .zip(values)
            .map(|(has, value)| has.then_some(value)),
    )
}

fn priorities<S: Schedule + ?Sized>(dag: &Dag, schedule: &S) -> Vec<u32> {
    let mut priorities = vec![0; dag.arena_len()];
    let mut operands = Vec::with_capacity(8);
    for node in dag.nodes() {
        let of_operands = node.operands().iter().map(|x| priorities[x.index()]);
        priorities[node.id().index()] = match node.kind() {
            NodeKind::Temporary(_) => priorities[node.operands()[0].index()],
            NodeKind::Call(Op::Surface(_) | Op::Tuple | Op::Material(_) | Op::Closure(_)) => 0,
            _ => {
                operands.clear();
                operands.extend(of_operands);
                schedule.priority(node, &operands)
            }
        };
    }
    priorities
}

struct Emitter<'d> {
    dag: &'d Dag,
    priorities: Vec<u32>,
    /// Apart from `values`, so that what is asked most often stays in the cache.
    computed: Vec<bool>,
    values: Vec<ValueId>,
    instructions: Vec<Instruction>,
    stack: Vec<NodeId>,
}

impl Emitter<'_> {
    /// Computes `id` and writes it at once, which ends its life.
    fn write(&mut self, kind: InstructionKind, id: NodeId) {
        self.compute(id);
        let operands = Operands::one(self.values[id.index()]);
        let node = self.dag.node(id);
        self.instructions.push(Instruction {
            kind,
            ty: node.ty(),
            depends: node.depends(),
            operands,
        });
    }

    fn compute(&mut self, start: NodeId) {
        if !self.computed[start.index()] {
            self.stack.push(start);
        }
        while let Some(&id) = self.stack.last() {
            let node = self.dag.node(id);
            let operands = node.operands();
            let missing = operands.iter().filter(|x| !self.computed[x.index()]);
            if let Some(&next) = missing.min_by_key(|x| Reverse(self.priorities[x.index()])) {
                self.stack.push(next);
            } else {
                self.values[id.index()] = self.emit(node, operands);
                self.computed[id.index()] = true;
                self.stack.pop();
            }
        }
    }

    #[inline]
    fn emit(&mut self, node: Node<'_>, operands: &[NodeId]) -> ValueId {
        let operands: Operands = operands.iter().map(|x| self.values[x.index()]).collect();
        let kind = match node.kind() {
            NodeKind::Temporary(_) => return operands[0],
            NodeKind::Constant(value) => InstructionKind::Constant(value),
            NodeKind::Parameter(index) => InstructionKind::LoadParameter(index),
            NodeKind::Call(op) => InstructionKind::Call(op),
        };
        self.instructions.push(Instruction {
            kind,
            ty: node.ty(),
            depends: node.depends(),
            operands,
        });
        ValueId(self.instructions.len() as u32 - 1)
    }
}

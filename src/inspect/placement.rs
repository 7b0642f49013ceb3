//! Where and how often each node is computed, and so what it costs a pixel.

use crate::compile::Hoisting;
use crate::dag::{Dag, Node, NodeId};
use crate::depends::Depends;
use crate::ir::{InstructionKind, Program, ValueId, linearize_mapped};
use crate::material::Port;
use crate::op::Op;
use crate::op::calls::Calls;
use crate::value::Rate;

/// Where a value is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    Constant,
    /// When a parameter changes.
    Cpu,
    /// In the vertex stage alone.
    Vertex,
    Pixel,
    /// In both stages.
    VertexAndPixel,
    /// For each light of a pixel.
    Light,
    /// It is a closure or serves only closures, so no instruction computes it.
    Closure,
}

/// What the users of an instruction ask of it.
#[derive(Clone, Copy, Default)]
struct Demand {
    by_vertex: bool,
    by_pixel: bool,
    /// How often it runs, if every loop runs to its end.
    rounds: u64,
}

pub(super) struct Placement {
    /// By index.
    values: Vec<Option<ValueId>>,
    /// By instruction.
    demands: Vec<Demand>,
    hoists: bool,
}

impl Placement {
    /// Linearizes `dag`, and places its nodes.
    pub fn new(dag: &Dag, hoisting: Hoisting) -> (Program, Placement) {
        let (program, values) = linearize_mapped(dag);
        let placement = Placement {
            values,
            demands: demands(&program),
            hoists: hoisting != Hoisting::Off,
        };
        (program, placement)
    }

    /// The instruction that computes a node.
    pub fn value(&self, id: NodeId) -> Option<ValueId> {
        self.values[id.index()]
    }

    fn demand(&self, node: Node<'_>) -> Option<Demand> {
        Some(self.demands[self.value(node.id())?.index()])
    }

    pub fn place(&self, node: Node<'_>) -> Place {
        let (rate, is_call) = (node.rate(), node.op().is_some());
        match self.demand(node) {
            _ if !is_call && rate == Rate::Constant => Place::Constant,
            _ if !is_call && rate == Rate::Uniform => Place::Cpu,
            None if is_sink(node) => Place::Pixel,
            None => Place::Closure,
            Some(_) if self.hoists && rate == Rate::Uniform && node.ty().width() > 0 => Place::Cpu,
            Some(_) if node.depends().intersects(Depends::LIGHT) => Place::Light,
            Some(demand) if !demand.by_pixel => Place::Vertex,
            Some(demand) if demand.by_vertex => Place::VertexAndPixel,
            Some(_) => Place::Pixel,
        }
    }

    /// How often a node is computed: more than once in the body of a loop.
    pub fn rounds(&self, node: Node<'_>) -> u64 {
        self.demand(node).map_or(0, |demand| demand.rounds)
    }

    /// What a node adds to the cost of each pixel.
    pub fn cost(&self, node: Node<'_>) -> u64 {
        match (node.op(), self.place(node)) {
            (Some(op), Place::Pixel | Place::VertexAndPixel | Place::Light) => {
                u64::from(op.cost_of_call(node.ty(), |at| node.literal(at))) * self.rounds(node)
            }
            _ => 0,
        }
    }
}

/// Whether a node only gathers outputs.
pub(super) fn is_sink(node: Node<'_>) -> bool {
    node.ty() == crate::Type::Surface || node.op() == Some(Op::Tuple)
}

fn demands(program: &Program) -> Vec<Demand> {
    let list = program.instructions();
    let mut demands = vec![Demand::default(); list.len()];
    for (at, instruction) in list.iter().enumerate().rev() {
        if !instruction.depends().is_in_loop() {
            demands[at].rounds = 1;
        }
        let own = demands[at];
        let (by_vertex, by_pixel) = match instruction.kind() {
            InstructionKind::WritePort(Port::PositionOffset)
            | InstructionKind::Call(Op::PerVertex) => (true, false),
            InstructionKind::Call(_) => (own.by_vertex, own.by_pixel),
            _ => (false, true),
        };
        for operand in instruction.operands() {
            demands[operand.index()].by_vertex |= by_vertex;
            demands[operand.index()].by_pixel |= by_pixel;
        }
        if let Some(rounds) = list.rounds(ValueId(at as u32)) {
            // Estimates saturate at the same bound, which also keeps sums of costs in range.
            let times = own.rounds * u64::from(rounds.of.count());
            for value in rounds.body() {
                let sum = &mut demands[value.index()].rounds;
                *sum = (*sum + times).min(u32::MAX.into());
            }
        }
    }
    demands
}

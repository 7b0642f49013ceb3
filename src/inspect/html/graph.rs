//! A graph, before or after optimisation, with every node that it has.

use hashbrown::HashMap;
use serde::Serialize;

use super::is_default;
use super::pictures::{Pictures, Thumbnail};
use crate::dag::provenance::Provenance;
use crate::dag::{Dag, Node, NodeId, NodeKind};
use crate::diagnostic::Error;
use crate::inspect::analysis::{Analysis, results};
use crate::inspect::ledger::{Ledger, owners};
use crate::inspect::placement::{Place, Placement, is_sink};
use crate::op::Op;
use crate::value::Type;

#[derive(Serialize)]
pub(super) struct Graph {
    /// By row. The dead ones follow the root.
    nodes: Vec<Entry>,
    root: usize,
    cost: u64,
    outputs: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Constant,
    Parameter,
    #[default]
    Call,
    /// Any number of values as one operand.
    Pack,
    Loop,
    Extern,
    /// What gathers the outputs.
    Sink,
}

#[derive(Default, Serialize)]
struct Entry {
    kind: Kind,
    /// The op, the literal or the parameter's name.
    label: String,
    #[serde(rename = "type")]
    ty: Option<Type>,
    /// None if it is dead.
    place: Option<Place>,
    depends: Vec<&'static str>,
    cost: u64,
    /// How often it is computed, if it is in a loop.
    #[serde(skip_serializing_if = "is_default")]
    rounds: Option<u64>,
    arguments: Vec<(String, usize)>,
    /// Positions in the ledger, the maker first.
    origins: Vec<usize>,
    #[serde(skip_serializing_if = "is_default")]
    instruction: Option<usize>,
    /// Of the WGSL, from 1.
    #[serde(skip_serializing_if = "is_default")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thumbnail: Option<Thumbnail>,
}

impl Entry {
    /// What holds for live and dead nodes alike. `row` gives that of an operand.
    fn new<'d>(
        dag: &'d Dag,
        node: Node<'d>,
        ledger: &mut Ledger<'d>,
        row: impl Fn(NodeId) -> usize,
    ) -> Entry {
        let (kind, label) = match node.kind() {
            NodeKind::Constant(value) => (Kind::Constant, value.to_string()),
            NodeKind::Parameter(at) => (Kind::Parameter, dag.parameters()[at.index()].name.clone()),
            NodeKind::Temporary(at) => (Kind::Call, format!("t{at}")),
            NodeKind::Call(op) if is_sink(node) => (Kind::Sink, op.name().into()),
            NodeKind::Call(Op::Pack) => (Kind::Pack, "pack".into()),
            NodeKind::Call(Op::Repeat(own)) => (Kind::Loop, format!("repeat ×{}", own.count())),
            NodeKind::Call(op @ (Op::LoopState(own) | Op::LoopResult(own))) => {
                (Kind::Call, format!("{} {}", op.name(), own.position()))
            }
            NodeKind::Call(op @ Op::LoopIndex(_)) => (Kind::Call, op.name().into()),
            // Only live calls keep their place in the table of externs.
            NodeKind::Call(Op::Extern(at)) => match dag.position(node.id()) {
                Some(_) => (
                    Kind::Extern,
                    format!("extern {}", dag.externs()[at.index()].name),
                ),
                None => (Kind::Extern, "extern".into()),
            },
            NodeKind::Call(op) => (Kind::Call, op.to_string()),
        };
        let arguments = node.arguments().map(|x| (x.name.to_owned(), row(x.node)));
        Entry {
            kind,
            label,
            ty: Some(node.ty()),
            depends: node.depends().names().collect(),
            arguments: arguments.collect(),
            origins: owners(dag, node).map(|path| ledger.open(path)).collect(),
            ..Entry::default()
        }
    }
}

impl Graph {
    /// The nodes that the root reaches.
    pub fn new<'d>(
        dag: &'d Dag,
        placement: &Placement,
        ledger: &mut Ledger<'d>,
        pictures: &mut Pictures<'_>,
    ) -> Result<Graph, Error> {
        let entry = |node: Node<'d>| Entry {
            place: Some(placement.place(node)),
            cost: placement.cost(node),
            rounds: (node.depends().is_in_loop()).then(|| placement.rounds(node)),
            ..Entry::new(dag, node, ledger, |id| dag.row(id))
        };
        let mut nodes = Vec::from_iter(dag.nodes().map(entry));
        for (id, thumbnail) in pictures.thumbnails(dag)? {
            nodes[dag.row(id)].thumbnail = Some(thumbnail);
        }
        let outputs = results(dag).into_iter();
        let outputs = Vec::from_iter(outputs.map(|(name, id)| (name, dag.row(id))));
        // A signature has one name for all custom outputs, and one for all results.
        let root = nodes.len() - 1;
        let unnamed = match dag.root().op() {
            Some(Op::Tuple) => outputs.len(),
            _ => dag.custom_outputs().count(),
        };
        let last = nodes[root].arguments.iter_mut().rev().take(unnamed);
        for (argument, output) in last.zip(outputs.iter().rev()) {
            argument.0.clone_from(&output.0);
        }
        Ok(Graph {
            cost: nodes.iter().map(|node| node.cost).sum(),
            nodes,
            root,
            outputs,
        })
    }

    /// Notes the instruction and the line of WGSL of each node.
    pub fn link(&mut self, analysis: &Analysis) {
        for (entry, node) in self.nodes.iter_mut().zip(analysis.dag.nodes()) {
            entry.instruction = analysis.placement.value(node.id()).map(|own| own.index());
            entry.line = analysis.wgsl_line(node.id());
        }
    }

    /// Adds what was authored but is not needed. A node that was never even built gets a bare name.
    pub fn add_dead<'d>(&mut self, dag: &'d Dag, record: &'d Provenance, ledger: &mut Ledger<'d>) {
        let mut rows = HashMap::<NodeId, usize>::new();
        let mut pending = Vec::from_iter(record.unreached.iter().rev().copied());
        while let Some(&id) = pending.last() {
            let row = |id| dag.position(id).or_else(|| rows.get(&id).copied());
            let mut operands = dag.node(id).operands().iter().copied();
            if row(id).is_some() {
                pending.pop();
            } else if let Some(operand) = operands.find(|&operand| row(operand).is_none()) {
                pending.push(operand);
            } else {
                let row = |id| row(id).expect("operands come first");
                self.nodes.push(Entry::new(dag, dag.node(id), ledger, row));
                rows.insert(id, self.nodes.len() - 1);
            }
        }
        let mut has_node = vec![false; ledger.accounts.len()];
        for &origin in self.nodes.iter().flat_map(|node| &node.origins) {
            has_node[origin] = true;
        }
        for authored in &record.authored {
            let origin = ledger.open(&authored.origin.name);
            if !has_node[origin] {
                self.nodes.push(Entry {
                    label: "unused".into(),
                    origins: vec![origin],
                    ..Entry::default()
                });
            }
        }
    }
}

//! The `nodes` of a material, and the functions that its loops repeat.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::text::{Object, constant, quoted};
use crate::dag::{Dag, Node, NodeId, NodeKind};
use crate::op::calls::{Calls, Rounds};
use crate::op::closure::Omitted;
use crate::op::{LoopDepth, Op};
use crate::value::Type;

pub(super) struct Writer<'d> {
    dag: &'d Dag,
    pub functions: Object,
}

/// The nodes of the material, or of one function.
#[derive(Default)]
pub(super) struct Body {
    /// Of a function, the loop that repeats it.
    depth: Option<LoopDepth>,
    pub nodes: Object,
    names: HashMap<NodeId, String>,
    /// What a function takes from outside its loop, by row.
    taken: BTreeMap<usize, NodeId>,
}

impl<'d> Writer<'d> {
    pub fn new(dag: &'d Dag) -> Writer<'d> {
        let functions = Object::default();
        Writer { dag, functions }
    }

    /// The nodes that lie in no loop.
    pub fn material(&mut self) -> Body {
        let outside = self.dag.nodes().filter(|node| !node.depends().is_in_loop());
        self.body(None, outside.map(Node::id).collect())
    }

    /// The recursion is as deep as loops nest.
    fn body(&mut self, depth: Option<LoopDepth>, mut nodes: Vec<NodeId>) -> Body {
        let mut body = Body {
            depth,
            ..Body::default()
        };
        nodes.sort_unstable_by_key(|&id| self.dag.row(id));
        for id in nodes {
            if let Some(keys) = self.node(self.dag.node(id), &mut body) {
                let name = self.name(id);
                body.nodes.add(&name, keys.line());
                body.names.insert(id, name);
            }
        }
        body
    }

    /// A name with which no parameter's begins, so that `name.member` is none either.
    fn name(&self, id: NodeId) -> String {
        let op = self.dag.node(id).op().map_or("", Op::name);
        let (mut name, parameters) = (format!("{op}_{}", self.dag.row(id)), self.dag.parameters());
        let begins_one = |name: &str| {
            let next = parameters.partition_point(|own| *own.name < *name);
            (parameters.get(next)).is_some_and(|own| own.name.starts_with(name))
        };
        while begins_one(&name) {
            name.push('_');
        }
        name
    }

    /// The keys of a node; `None` for one that is written where it is used.
    fn node(&mut self, node: Node<'_>, body: &mut Body) -> Option<Object> {
        let (op, operands) = (node.op()?, node.operands());
        let keys = Object::default();
        Some(match op {
            _ if operands.is_empty() || op == Op::Pack || node.ty() == Type::Surface => {
                return None;
            }
            Op::Repeat(_) => self.repeat(node.id(), body)?,
            Op::LoopResult(value) => {
                let of = body.names.get(&operands[0])?;
                keys.with("expr", quoted(format!("{of}.{}", state(value.position()))))
            }
            Op::Extern(index) => {
                let host = &self.dag.externs()[index.index()];
                let mut call = Object::default().with("call", quoted(&host.name));
                for ((input, _), id) in host.inputs.iter().zip(self.dag.calls().unpack(operands[1]))
                {
                    call.add(input, self.argument(id, body));
                }
                let keys = keys
                    .with("op", quoted("with_fallback"))
                    .with("x", call.line());
                keys.with("fallback", self.argument(operands[0], body))
            }
            _ => {
                let mut keys = keys.with("op", quoted(op.name()));
                for own in node
                    .arguments()
                    .filter(|own| !self.is_implied(op, own.index, own.node))
                {
                    keys.add(own.name, self.argument(own.node, body));
                }
                match op {
                    Op::Swizzle(lanes) => keys.with("lanes", quoted(lanes)),
                    _ => keys,
                }
            }
        })
    }

    /// Whether `argument` is what the input at `index` would be if it were left out.
    fn is_implied(&self, op: Op, index: usize, argument: NodeId) -> bool {
        let Op::Closure(closure) = op else {
            return false;
        };
        match (closure.defaults()[index], self.dag.node(argument).kind()) {
            (Omitted::Literal(default), NodeKind::Constant(value)) => default == value,
            (Omitted::Normal, NodeKind::Call(Op::Normal)) => true,
            _ => false,
        }
    }

    /// How a node of `body` refers to `id`.
    pub fn argument(&self, id: NodeId, body: &mut Body) -> String {
        let node = self.dag.node(id);
        let is_own = |depth| body.depth == Some(depth);
        match node.kind() {
            NodeKind::Constant(value) => constant(value),
            NodeKind::Parameter(index) if body.depth.is_none() => {
                quoted(&self.dag.parameters()[index.index()].name)
            }
            NodeKind::Call(Op::LoopState(value)) if is_own(value.depth()) => {
                quoted(state(value.position()))
            }
            NodeKind::Call(Op::LoopIndex(depth)) if is_own(depth) => quoted("index"),
            NodeKind::Call(op) if node.operands().is_empty() && !node.depends().is_in_loop() => {
                Object::default().with("op", quoted(op.name())).line()
            }
            _ if let Some(name) = body.names.get(&id) => quoted(name),
            _ => {
                let row = self.dag.row(id);
                body.taken.insert(row, id);
                quoted(taken(row))
            }
        }
    }

    fn repeat(&mut self, id: NodeId, around: &mut Body) -> Option<Object> {
        let rounds = self.dag.calls().rounds(id)?;
        let depth = Some(rounds.of.depth());
        // A loop inside another is written again for each loop that shares it.
        let number = self.functions.len();
        let (step, until) = (format!("round {number}"), format!("until {number}"));
        let (step_at, until_at) = (
            self.functions.reserve(&step),
            self.functions.reserve(&until),
        );

        let mut round = self.body(depth, self.needed(&rounds, rounds.next.iter().copied()));
        let mut results = Object::default();
        for (position, &next) in rounds.next.iter().enumerate() {
            results.add(&state(position), self.argument(next, &mut round));
        }
        let function = self
            .function(&rounds, &round)
            .with("results", results.line());
        self.functions.fill(step_at, function.block());

        let mut test = self.body(depth, rounds.test.clone());
        let result = self.argument(rounds.until, &mut test);
        let function = self.function(&rounds, &test).with("result", result);
        self.functions.fill(until_at, function.block());

        let mut keys = Object::default().with("repeat", quoted(step));
        keys = keys
            .with("count", rounds.of.count())
            .with("until", quoted(until));
        for (position, &start) in rounds.start.iter().enumerate() {
            keys.add(&state(position), self.argument(start, around));
        }
        round.taken.append(&mut test.taken);
        for (row, id) in round.taken {
            keys.add(&taken(row), self.argument(id, around));
        }
        Some(keys)
    }

    /// The values of a round that `results` need.
    fn needed(
        &self,
        rounds: &Rounds<NodeId>,
        results: impl Iterator<Item = NodeId>,
    ) -> Vec<NodeId> {
        let within = crate::Depends::on_loop(rounds.of.depth());
        let mut reached = self
            .dag
            .calls()
            .reached(results, within, &mut Default::default());
        reached
            .retain(|&id| self.dag.node(id).depends().innermost_loop() == Some(rounds.of.depth()));
        reached
    }

    /// A function's inputs and nodes.
    fn function(&self, rounds: &Rounds<NodeId>, body: &Body) -> Object {
        let typed = |ty: Type| Object::default().with("type", quoted(ty.name())).line();
        let mut inputs = Object::default().with("index", typed(Type::Int));
        for (position, start) in rounds.start.iter().enumerate() {
            inputs.add(&state(position), typed(self.dag.node(*start).ty()));
        }
        for (&row, id) in &body.taken {
            inputs.add(&taken(row), typed(self.dag.node(*id).ty()));
        }
        (Object::default().with_block("inputs", &inputs)).with_block("nodes", &body.nodes)
    }
}

fn state(position: usize) -> String {
    format!("state_{position}")
}

fn taken(row: usize) -> String {
    format!("outer_{row}")
}

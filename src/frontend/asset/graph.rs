//! The body of a material or function, with its names resolved.

use std::ops::Range;

use crate::frontend::json::Json;
use crate::op::{Op, Swizzle};
use crate::value::Value;

#[derive(Default)]
pub(super) struct Graph<'d> {
    /// The named nodes in the file's order, then the inline ones.
    pub nodes: Vec<Node<'d>>,
    pub named_count: usize,
    /// The arguments of all nodes, each node's in signature order.
    pub arguments: Vec<Argument<'d>>,
    /// The surface's outputs, or a function's one result.
    pub results: Vec<Argument<'d>>,
    /// The nodes, each after those that it uses.
    pub order: Vec<usize>,
}

pub(super) struct Node<'d> {
    pub json: Json<'d>,
    /// The node's name. An inline node has that of the node or output that it stands in.
    pub name: &'d str,
    /// `None` once a fault in the node has been reported.
    pub callee: Option<Callee>,
    pub arguments: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Op(Op),
    /// An index into the library.
    Function(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Argument<'d> {
    pub json: Json<'d>,
    /// `None` once a fault in the argument has been reported.
    pub operand: Option<Operand>,
    pub swizzle: Option<Swizzle>,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Literal(Value),
    Node(u32),
    /// A parameter of the material, or an input of the function.
    Input(u32),
    /// Whether an enum parameter has the value with this index.
    InputIs(u32, u32),
}

impl<'d> Graph<'d> {
    pub fn arguments_of(&self, node: &Node<'d>) -> &[Argument<'d>] {
        &self.arguments[node.arguments.clone()]
    }

    /// The function of each call.
    pub fn calls(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().filter_map(|node| match node.callee? {
            Callee::Function(function) => Some(function),
            Callee::Op(_) => None,
        })
    }

    /// Pairs of a node and a node that it uses.
    pub fn uses(&self) -> impl Iterator<Item = (usize, usize)> {
        self.nodes.iter().enumerate().flat_map(move |(user, node)| {
            let arguments = self.arguments_of(node).iter();
            arguments.filter_map(move |argument| match argument.operand? {
                Operand::Node(used) => Some((user, used as usize)),
                _ => None,
            })
        })
    }
}

//! The body of a material or function, with its names resolved.

use std::ops::Range;

use super::item::Shape;
use super::place::Place;
use super::repeat::Repeat;
use crate::frontend::json::Json;
use crate::op::Op;
use crate::value::Value;

#[derive(Default)]
pub(super) struct Graph<'d> {
    /// The named nodes in the file's order, then the others.
    pub nodes: Vec<Node<'d>>,
    pub named_count: usize,
    /// The arguments of all nodes, each node's in signature order.
    pub arguments: Vec<Argument<'d>>,
    /// The material's outputs, or a function's results.
    pub results: Vec<Argument<'d>>,
    /// The nodes, each after those that it uses.
    pub order: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Node<'d> {
    /// The object that it is, or is a part of.
    pub json: Json<'d>,
    /// The node's name. An inline node has that of the node or output that it stands in.
    pub name: &'d str,
    pub is_inline: bool,
    /// Its place, if it is no object but a step of one, such as a term of an `expr`.
    pub part: Option<Place<'d>>,
    /// `None` once a fault in the node has been reported.
    pub callee: Option<Callee>,
    pub arguments: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Op(Op),
    /// An index into the library.
    Function(usize),
    Repeat(Repeat),
    /// The one argument as it stands.
    Same,
    /// What the call passes for this input of the function, or else the one argument.
    Input(u32),
    /// A vector or matrix of this shape, as in `float3(...)`.
    Convert(Shape),
    Transpose,
    /// The call of an extern, with another fallback.
    WithFallback,
}

#[derive(Clone, Copy)]
pub(super) struct Argument<'d> {
    pub place: Place<'d>,
    /// The input or output that it is given for.
    pub input: &'d str,
    /// `None` once a fault in the argument has been reported.
    pub operand: Option<Operand>,
    /// The lanes, the result or the column that is picked from the operand.
    pub member: Option<&'d str>,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Literal(Value),
    Node(u32),
    /// A parameter of the material, or an input of the function.
    Input(u32),
    /// Whether an enum parameter has the value with this index.
    InputIs(u32, u32),
    /// Nothing, for an input that the callee supplies.
    Omitted,
}

impl<'d> Node<'d> {
    pub fn new(json: Json<'d>, name: &'d str, is_inline: bool, callee: Option<Callee>) -> Node<'d> {
        Node {
            json,
            name,
            is_inline,
            part: None,
            callee,
            arguments: 0..0,
        }
    }

    pub fn place(&self) -> Place<'d> {
        self.part.unwrap_or(Place::Value(self.json))
    }
}

impl<'d> Argument<'d> {
    pub fn new(place: Place<'d>, input: &'d str, operand: Option<Operand>) -> Argument<'d> {
        Argument {
            place,
            input,
            operand,
            member: None,
        }
    }
}

impl<'d> Graph<'d> {
    pub fn arguments_of(&self, node: &Node<'d>) -> &[Argument<'d>] {
        &self.arguments[node.arguments.clone()]
    }

    /// The function of each call.
    pub fn calls(&self) -> impl Iterator<Item = usize> {
        let functions = |node: &Node<'d>| match node.callee {
            Some(Callee::Function(function)) => [Some(function), None],
            Some(Callee::Repeat(Repeat { step, until, .. })) => {
                [Some(step as usize), until.map(|until| until as usize)]
            }
            _ => [None; 2],
        };
        self.nodes.iter().flat_map(functions).flatten()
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

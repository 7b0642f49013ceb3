//! A finished DAG's nodes, as users see them.

use std::fmt;

use super::arena::Body;
use super::{Dag, NodeId};
use crate::depends::Depends;
use crate::material::ParameterIndex;
use crate::op::Op;
use crate::value::{Rate, Type, Value};

/// The four kinds of node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    /// A literal; always a leaf.
    Constant(Value),
    /// A call, whose children are its arguments.
    Call(Op),
    /// A parameter of the owner; always a leaf.
    Parameter(ParameterIndex),
    /// A stand-in for the shared call at this index of [`Dag::temporaries`], which is its child.
    Temporary(usize),
}

/// An edge from a user to a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// The position in the op's signature.
    pub index: usize,
    /// The name in the op's signature; `expr` for the edge of a temporary.
    pub name: &'static str,
    /// The definition.
    pub node: NodeId,
}

/// A node of a [`Dag`].
#[derive(Clone, Copy)]
pub struct Node<'d> {
    pub(super) dag: &'d Dag,
    pub(super) id: NodeId,
}

impl<'d> Node<'d> {
    /// The node's handle.
    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }

    /// What the node is.
    #[inline]
    pub fn kind(self) -> NodeKind {
        match self.dag.arena[self.id].body {
            Body::Constant(value) => NodeKind::Constant(value),
            Body::Call { op, .. } => NodeKind::Call(op),
            Body::Parameter(index, _) => NodeKind::Parameter(index),
            Body::Temporary { index, .. } => NodeKind::Temporary(index as usize),
        }
    }

    /// The op, if the node is a call.
    #[inline]
    pub fn op(self) -> Option<Op> {
        match self.kind() {
            NodeKind::Call(op) => Some(op),
            _ => None,
        }
    }

    /// The node's type.
    #[inline]
    pub fn ty(self) -> Type {
        self.id.ty()
    }

    /// The node's rate.
    #[inline]
    pub fn rate(self) -> Rate {
        self.id.rate()
    }

    /// What the node's value changes with.
    #[inline]
    pub fn depends(self) -> Depends {
        self.dag.arena[self.id].depends()
    }

    /// A hash of the expression in which a parameter is only its type. It is equal for equal
    /// expressions in any two DAGs, but may change between releases.
    pub fn structural_hash(self) -> u64 {
        self.dag.arena[self.id].shape
    }

    /// A hash that also tells parameters apart, by name.
    pub(crate) fn named_hash(self) -> (u64, u32) {
        (self.structural_hash(), self.dag.arena[self.id].names)
    }

    /// The children: a call's arguments in signature order, or a temporary's expression.
    #[inline]
    pub fn operands(self) -> &'d [NodeId] {
        self.dag.arena.operands(self.id)
    }

    /// The operand at `index`, if it is a constant.
    pub(crate) fn literal(self, index: usize) -> Option<Value> {
        match self.dag.node(self.operands()[index]).kind() {
            NodeKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The edges to the children, with their names and indices.
    pub fn arguments(self) -> impl ExactSizeIterator<Item = Argument> + 'd {
        (0..self.operands().len()).map(move |index| self.argument(index))
    }

    pub(super) fn argument(self, index: usize) -> Argument {
        let name = self
            .op()
            .and_then(|op| op.argument_name(index))
            .unwrap_or("expr");
        Argument {
            index,
            name,
            node: self.operands()[index],
        }
    }

    /// The expression behind a temporary; any other node itself.
    #[inline]
    pub fn skip_temporary(self) -> Node<'d> {
        match self.kind() {
            NodeKind::Temporary(_) => self.dag.node(self.operands()[0]),
            _ => self,
        }
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind(), self.ty())
    }
}

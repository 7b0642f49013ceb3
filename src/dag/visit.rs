//! petgraph's visit traits, so that its algorithms run on a [`Dag`] without a copy. Edges go from
//! user to definition.

use std::iter::Copied;
use std::slice;

use petgraph::visit::{
    Data, EdgeRef, GraphBase, GraphProp, IntoEdgeReferences, IntoEdges, IntoNeighbors,
    IntoNeighborsDirected, IntoNodeIdentifiers, NodeCompactIndexable, NodeCount, NodeIndexable,
    Visitable,
};
use petgraph::{Directed, Direction};

use super::{Argument, Dag, NodeId};

/// Positions and reverse edges, worked out when first asked for.
#[derive(Clone, Debug)]
pub(super) struct Links {
    positions: Vec<u32>,
    /// The users of the node at position `p` are `users[user_starts[p]..user_starts[p + 1]]`.
    user_starts: Vec<u32>,
    users: Vec<NodeId>,
}

const UNREACHABLE: u32 = u32::MAX;

impl Dag {
    fn links(&self) -> &Links {
        self.links.get_or_init(|| {
            let uses = self.use_counts();
            let mut positions = vec![UNREACHABLE; self.arena.len()];
            let mut user_starts = vec![0];
            for (position, id) in self.order.iter().enumerate() {
                positions[id.index()] = position as u32;
                user_starts.push(user_starts[position] + uses[id.index()]);
            }
            let mut users = vec![self.root; user_starts[self.order.len()] as usize];
            let mut next = user_starts.clone();
            for &user in &self.order {
                for operand in self.arena.operands(user) {
                    let next = &mut next[positions[operand.index()] as usize];
                    users[*next as usize] = user;
                    *next += 1;
                }
            }
            Links {
                positions,
                user_starts,
                users,
            }
        })
    }

    /// The node's position in [`Dag::nodes`]; `None` if the root does not reach it.
    pub fn position(&self, id: NodeId) -> Option<usize> {
        let position = *self.links().positions.get(id.index())?;
        (position != UNREACHABLE).then_some(position as usize)
    }

    /// [`Dag::position`] of a node that the root reaches.
    pub(crate) fn row(&self, id: NodeId) -> usize {
        self.links().positions[id.index()] as usize
    }

    /// The nodes that use `id`, once for each edge.
    pub fn users(&self, id: NodeId) -> &[NodeId] {
        let Links {
            user_starts, users, ..
        } = self.links();
        self.position(id).map_or(&[], |at| {
            &users[user_starts[at] as usize..user_starts[at + 1] as usize]
        })
    }
}

/// An [`Argument`] with its user, as petgraph sees it.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    user: NodeId,
    argument: Argument,
}

impl EdgeRef for Edge {
    type NodeId = NodeId;
    type EdgeId = (NodeId, usize);
    type Weight = Argument;

    fn source(&self) -> NodeId {
        self.user
    }

    fn target(&self) -> NodeId {
        self.argument.node
    }

    fn weight(&self) -> &Argument {
        &self.argument
    }

    fn id(&self) -> (NodeId, usize) {
        (self.user, self.argument.index)
    }
}

impl GraphBase for Dag {
    type NodeId = NodeId;
    type EdgeId = (NodeId, usize);
}

impl GraphProp for Dag {
    type EdgeType = Directed;
}

impl Data for Dag {
    type NodeWeight = ();
    type EdgeWeight = Argument;
}

impl Visitable for Dag {
    type Map = std::collections::HashSet<NodeId>;

    fn visit_map(&self) -> Self::Map {
        Self::Map::with_capacity(self.order.len())
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl NodeCount for Dag {
    fn node_count(&self) -> usize {
        self.order.len()
    }
}

impl NodeIndexable for Dag {
    fn node_bound(&self) -> usize {
        self.order.len()
    }

    fn to_index(&self, id: NodeId) -> usize {
        self.row(id)
    }

    fn from_index(&self, position: usize) -> NodeId {
        self.order[position]
    }
}

impl NodeCompactIndexable for Dag {}

type Ids<'d> = Copied<slice::Iter<'d, NodeId>>;

impl<'d> IntoNodeIdentifiers for &'d Dag {
    type NodeIdentifiers = Ids<'d>;

    fn node_identifiers(self) -> Ids<'d> {
        self.order.iter().copied()
    }
}

impl<'d> IntoNeighbors for &'d Dag {
    type Neighbors = Ids<'d>;

    fn neighbors(self, id: NodeId) -> Ids<'d> {
        self.arena.operands(id).iter().copied()
    }
}

impl<'d> IntoNeighborsDirected for &'d Dag {
    type NeighborsDirected = Ids<'d>;

    fn neighbors_directed(self, id: NodeId, direction: Direction) -> Ids<'d> {
        match direction {
            Direction::Outgoing => self.neighbors(id),
            Direction::Incoming => self.users(id).iter().copied(),
        }
    }
}

type Edges<'d> = Box<dyn Iterator<Item = Edge> + 'd>;

impl<'d> IntoEdgeReferences for &'d Dag {
    type EdgeRef = Edge;
    type EdgeReferences = Edges<'d>;

    fn edge_references(self) -> Edges<'d> {
        Box::new(self.order.iter().flat_map(|&user| self.edges(user)))
    }
}

impl<'d> IntoEdges for &'d Dag {
    type Edges = Edges<'d>;

    fn edges(self, user: NodeId) -> Edges<'d> {
        Box::new(
            self.node(user)
                .arguments()
                .map(move |argument| Edge { user, argument }),
        )
    }
}

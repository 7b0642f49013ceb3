//! What the evaluator cannot see: the answers of the host's externs, and the mip level that a
//! GPU picks.
//!
//! A fallback says little about what the host will answer. So an extern's arguments stay exact,
//! nothing that depends on its answer is edited, and values that meet that answer are bounded
//! where they meet it, like outputs.

use crate::dag::{Dag, Node, NodeId};
use crate::depends::Depends;
use crate::limits;
use crate::op::Op;
use crate::op::texture::Access;
use crate::value::{Rate, Type};

pub(super) struct Host {
    /// By index.
    is_frozen: Vec<bool>,
    /// The values that meet an answer.
    pub met: Vec<NodeId>,
}

impl Host {
    pub fn new(dag: &Dag, drawn: &[Node<'_>]) -> Host {
        let values = drawn.iter().filter(|node| node.ty() != Type::Surface);
        let is_extern = |node: &Node<'_>| matches!(node.op(), Some(Op::Extern(_)));
        let mut is_frozen = vec![false; dag.arena_len()];
        for node in values.clone() {
            let mut operands = node.operands().iter();
            is_frozen[node.id().index()] =
                is_extern(node) || operands.any(|operand| is_frozen[operand.index()]);
        }
        let (mut is_exact, mut met) = (vec![false; dag.arena_len()], Vec::new());
        for node in values.rev() {
            let own = node.id().index();
            for &id in node.operands() {
                if is_extern(node) || is_exact[own] {
                    (is_exact[id.index()], is_frozen[id.index()]) = (true, true);
                } else if is_frozen[own] && can_be_output(dag.node(id)) {
                    met.push(id);
                } else {
                    is_frozen[id.index()] |= is_frozen[own];
                }
            }
        }
        met.retain(|&id| !is_frozen[id.index()] && dag.node(id).rate() == Rate::Varying);
        met.sort_unstable();
        met.dedup();
        if met.len() + dag.custom_outputs().count() > limits::HOST_NAMES {
            is_frozen.fill(true);
            met.clear();
        }
        for id in for_mip_levels_only(dag) {
            is_frozen[id.index()] = true;
        }
        Host { is_frozen, met }
    }

    pub fn is_frozen(&self, id: NodeId) -> bool {
        self.is_frozen[id.index()]
    }
}

/// The nodes that do nothing but give samples their gradients or their bias.
fn for_mip_levels_only(dag: &Dag) -> impl Iterator<Item = NodeId> {
    let mut is_seen = vec![false; dag.arena_len()];
    is_seen[dag.root().id().index()] = true;
    for node in dag.nodes().rev() {
        let unseen = match node.op().and_then(Op::access) {
            Some(Access::Gradient) => 2,
            Some(Access::Bias) => 1,
            _ => 0,
        };
        for operand in node.operands().iter().rev().skip(unseen) {
            is_seen[operand.index()] |= is_seen[node.id().index()];
        }
    }
    dag.nodes()
        .map(Node::id)
        .filter(move |id| !is_seen[id.index()])
}

fn can_be_output(node: Node<'_>) -> bool {
    node.ty().width() > 0 && !node.depends().intersects(Depends::LOOPS | Depends::LIGHT)
}

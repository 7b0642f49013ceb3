//! Working out what became of the nodes that a finished DAG's root does not reach.

use hashbrown::HashSet;

use super::{Fate, Outcome, Provenance, Step};
use crate::dag::{Dag, NodeId, NodeKind};
use crate::op::Op;

impl Provenance {
    /// Leaves only handles that the root of `dag` reaches, and hands the owners of each absorbed
    /// node to the node that does its work.
    pub(in crate::dag) fn settle(&mut self, dag: &Dag) {
        let fates = fates(dag, &self.steps, &std::mem::take(&mut self.successors));
        for (slot, &fate) in fates.iter().enumerate().take(self.owners.len()) {
            if let Fate::Absorbed { into, .. } = fate {
                let owners = std::mem::take(&mut self.owners[slot]);
                self.add_owners(into, &owners);
            }
        }
        for owners in &mut self.owners {
            let mut seen = HashSet::new();
            owners.retain(|owner| seen.insert(*owner));
        }
        for fate in self.authored.iter_mut().flat_map(|x| &mut x.results) {
            *fate = match *fate {
                Fate::Node(id) => match dag.node(id).kind() {
                    NodeKind::Constant(value) => Fate::Constant(value),
                    _ => {
                        if fates[id.index()] != Fate::Node(id) {
                            self.unreached.push(id);
                        }
                        fates[id.index()]
                    }
                },
                Fate::Absorbed { into, step } => match fates[into.index()] {
                    Fate::Node(into) | Fate::Absorbed { into, .. } => Fate::Absorbed { into, step },
                    gone => gone,
                },
                settled => settled,
            };
        }
        for step in &mut self.steps {
            step.operands.clear();
            step.result = step.result.and_then(|id| live_node(fates[id.index()]));
        }
    }
}

fn live_node(fate: Fate) -> Option<NodeId> {
    match fate {
        Fate::Node(id) | Fate::Absorbed { into: id, .. } => Some(id),
        _ => None,
    }
}

/// The fate of each node ever made, by index. Later steps go first, since they decide the fate of
/// the results of earlier ones.
fn fates(dag: &Dag, steps: &[Step], successors: &[(NodeId, NodeId)]) -> Vec<Fate> {
    let mut fates = vec![Fate::Unused; dag.arena_len()];
    for node in dag.nodes() {
        fates[node.id().index()] = Fate::Node(node.id());
    }
    let pass_back = |fates: &mut [Fate]| {
        for (old, new) in successors.iter().rev() {
            if fates[old.index()] == Fate::Unused {
                fates[old.index()] = fates[new.index()];
            }
        }
    };
    pass_back(&mut fates);
    let steps = || steps.iter().enumerate().rev();
    let steps = || steps().filter_map(|(at, step)| Some((at, step, step.result?)));
    for (at, step, result) in steps() {
        let Some(into) = live_node(fates[result.index()]) else {
            continue;
        };
        descend(dag, step, |id| {
            let absorbed = fates[id.index()] == Fate::Unused && absorbs(dag, step, result, id);
            if absorbed {
                fates[id.index()] = Fate::Absorbed { into, step: at };
            }
            absorbed
        });
    }
    pass_back(&mut fates);
    let mut seen = vec![false; dag.arena_len()];
    for (at, step, result) in steps() {
        let cause = match fates[result.index()] {
            Fate::Unused => continue,
            dropped @ Fate::Dropped { .. } => dropped,
            _ => Fate::Dropped { step: at },
        };
        descend(dag, step, |id| {
            let fate = &mut fates[id.index()];
            if *fate == Fate::Unused {
                *fate = cause;
            }
            *fate != Fate::Node(id) && !std::mem::replace(&mut seen[id.index()], true)
        });
    }
    fates
}

/// Visits the operands of a step, and those of each node for which `visit` says so.
fn descend(dag: &Dag, step: &Step, mut visit: impl FnMut(NodeId) -> bool) {
    let mut stack = step.operands.to_vec();
    while let Some(id) = stack.pop() {
        if visit(id) {
            stack.extend(dag.node(id).operands());
        }
    }
}

/// Whether a step's result does the work of `id`, as `x * 6` does that of `x * 2` in
/// `(x * 2) * 3`. Rules do not say so, but it shows: both are computed from the same node.
fn absorbs(dag: &Dag, step: &Step, result: NodeId, id: NodeId) -> bool {
    let is_constant = |id| matches!(dag.node(id).kind(), NodeKind::Constant(_));
    if matches!(step.outcome, Outcome::Folded | Outcome::Regrouped(_)) {
        return true;
    }
    // A step that picks one operand, and perhaps widens it, drops the others.
    let widened = matches!(dag.node(result).op(), Some(Op::Swizzle(_)))
        .then(|| dag.node(result).operands()[0]);
    let is_picked = |&x: &NodeId| x == result || Some(x) == widened;
    if step.operands.iter().any(is_picked) || is_constant(result) {
        return false;
    }
    let sources = nearby(dag, result);
    let is_source = |x: &NodeId| !is_constant(*x) && sources.contains(x);
    is_constant(id) || nearby(dag, id).iter().any(is_source)
}

/// A node, its operands and theirs.
fn nearby(dag: &Dag, id: NodeId) -> Vec<NodeId> {
    let operands = dag.node(id).operands();
    let below = operands.iter().flat_map(|&x| dag.node(x).operands());
    [id].iter().chain(operands).chain(below).copied().collect()
}

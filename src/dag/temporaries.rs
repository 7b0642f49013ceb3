//! Splitting a DAG into expression trees, and walking either view.

use super::{Dag, Node, NodeId, NodeKind};

/// How a walk treats temporaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// A temporary is a leaf.
    Tree,
    /// A temporary is passed over for its expression.
    Dag,
}

impl Dag {
    /// The same DAG with every shared call reached through a temporary.
    pub fn with_temporaries(mut self) -> Dag {
        self.options.use_temporaries = true;
        if !self.temporaries.is_empty() {
            return self;
        }
        let uses = self.use_counts();
        let mut stand_ins: Vec<Option<NodeId>> = vec![None; self.arena.len()];
        for id in std::mem::take(&mut self.order) {
            for argument in self.arena.arguments_mut(id) {
                *argument = stand_ins[argument.index()].unwrap_or(*argument);
            }
            self.order.push(id);
            if uses[id.index()] > 1 && self.node(id).op().is_some() {
                let temporary = self.arena.temporary(self.temporaries.len() as u32, id);
                self.temporaries.push(id);
                self.order.push(temporary);
                stand_ins[id.index()] = Some(temporary);
            }
        }
        self.links = Default::default();
        self
    }

    /// The expression of each temporary, by index. An entry uses only earlier ones.
    pub fn temporaries(&self) -> &[NodeId] {
        &self.temporaries
    }

    /// Visits the nodes under `start`, users first. Each is visited once, so neither view takes
    /// exponential time.
    pub fn walk(&self, start: NodeId, view: View) -> impl Iterator<Item = Node<'_>> {
        let mut seen = hashbrown::HashSet::new();
        let mut stack = vec![start];
        std::iter::from_fn(move || {
            loop {
                let node = self.node(stack.pop()?);
                let node = if view == View::Dag {
                    node.skip_temporary()
                } else {
                    node
                };
                if seen.insert(node.id()) {
                    if !matches!(node.kind(), NodeKind::Temporary(_)) {
                        stack.extend(node.operands().iter().rev());
                    }
                    return Some(node);
                }
            }
        })
    }
}

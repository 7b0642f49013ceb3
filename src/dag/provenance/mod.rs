//! Which authored nodes each node stands for, and what the builder did with their calls.
//!
//! Front ends open a scope for each authored node. The builder reports each call, a rebuild hands
//! the record on, and `settle` works out what became of the nodes that the root does not reach.

mod record;
mod settle;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Dag, NodeId};
use crate::source::{Location, Source};
use crate::value::Value;

/// A node as its author wrote it.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// The author's name for it; a path with `/` inside graphs and inlined functions.
    pub name: String,
    pub location: Option<Location>,
}

/// Whether `name` is that of the node at `path`, or of one inside it.
pub(crate) fn is_within(name: &str, path: &str) -> bool {
    let rest = name.strip_prefix(path);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Positions in [`Provenance::authored`].
pub(crate) type Owners = SmallVec<[usize; 2]>;

/// What the builder did with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Created,
    Merged,
    Folded,
    Rewritten(&'static str),
    /// A rebuild put a value in place of a parameter.
    Bound,
    /// A rebuild put another expression in place of a call.
    Replaced,
    /// The finishing rule of this name built a whole expression anew.
    Regrouped(&'static str),
    /// The rule of this name put a lobe into the fixed surface. The lobe itself stays.
    Distilled(&'static str),
}

/// A call that did not simply become a new node.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub owners: Owners,
    pub outcome: Outcome,
    /// The call and its result as text, which outlives the arena that they were in.
    pub before: String,
    pub after: String,
    /// The result, while the root reaches it.
    pub result: Option<NodeId>,
    /// Empty once settled.
    operands: SmallVec<[NodeId; 4]>,
}

/// What became of a value. A `step` is a position in [`Provenance::steps`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
    Node(NodeId),
    Constant(Value),
    /// It is no node of its own, but `into` does its work.
    Absorbed {
        into: NodeId,
        step: usize,
    },
    /// The step made it unnecessary.
    Dropped {
        step: usize,
    },
    /// No output ever needed it.
    Unused,
}

#[derive(Clone, Debug)]
pub(crate) struct Authored {
    pub origin: Origin,
    /// The last rule that rewrote one of its calls.
    pub rule: Option<&'static str>,
    /// One for each value that it gave.
    results: Vec<Fate>,
}

impl Authored {
    /// What became of each value that it gave. A node that was never asked for one is unused.
    pub fn fates(&self) -> impl Iterator<Item = Fate> {
        let unused = self.results.is_empty().then_some(Fate::Unused);
        self.results.iter().copied().chain(unused)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    pub authored: Vec<Authored>,
    pub steps: Vec<Step>,
    /// A rule's name for each time that it fired, in a scope or not.
    pub fired: Vec<&'static str>,
    /// The files that were imported. Those that they include show in the origins.
    pub sources: Vec<Source>,
    /// The values of authored nodes that the root does not reach. A rebuild leaves them behind.
    pub unreached: Vec<NodeId>,
    by_name: HashMap<String, usize>,
    /// By [`NodeId::index`]. The first owner of a node made it.
    owners: Vec<Owners>,
    /// The open scopes; calls belong to the last.
    scopes: Vec<Owners>,
    /// Each node that finishing replaced, with its replacement. Empty once settled.
    successors: Vec<(NodeId, NodeId)>,
}

impl Provenance {
    /// The authored nodes that `id` stands for.
    pub fn owners(&self, id: NodeId) -> &[usize] {
        self.owners.get(id.index()).map_or(&[], |owners| owners)
    }

    /// The position of the authored node of this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    fn add_step(&mut self, step: Step) {
        if let Outcome::Rewritten(rule) | Outcome::Regrouped(rule) = step.outcome {
            for &owner in &step.owners {
                self.authored[owner].rule = Some(rule);
            }
        }
        self.steps.push(step);
    }

    /// Repeats are removed when settling, since a popular node would make that quadratic here.
    fn add_owners(&mut self, id: NodeId, owners: &[usize]) {
        if self.owners.len() <= id.index() {
            self.owners.resize(id.index() + 1, Owners::new());
        }
        self.owners[id.index()].extend_from_slice(owners);
    }
}

impl Dag {
    /// The names of the authored nodes that a node stands for; none unless the DAG was built with
    /// [`BuildOptions::provenance`](super::BuildOptions::provenance).
    pub fn origins(&self, id: NodeId) -> impl Iterator<Item = &str> {
        self.provenance.iter().flat_map(move |provenance| {
            let owners = provenance.owners(id).iter();
            owners.map(|&owner| provenance.authored[owner].origin.name.as_str())
        })
    }
}

//! Which authored nodes each node stands for, and what the builder did with their calls.
//!
//! Front ends open a scope for each authored node. The builder reports each call, a rebuild hands
//! the record on, and `settle` works out what became of the nodes that the root does not reach.

mod settle;

use std::fmt::{self, Display};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::arena::Body;
use super::{Builder, Dag, Expr, NodeId};
use crate::op::Op;
use crate::source::Location;
use crate::value::Value;

/// A node as its author wrote it.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// The author's name for it; a path with `/` inside graphs and inlined functions.
    pub name: String,
    pub location: Option<Location>,
}

impl Origin {
    /// Whether this is the node at `path`, or one inside it.
    pub fn is_within(&self, path: &str) -> bool {
        let rest = self.name.strip_prefix(path);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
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
    by_name: HashMap<String, usize>,
    /// By [`NodeId::slot`]. The first owner of a node made it.
    owners: Vec<Owners>,
    /// The open scopes; calls belong to the last.
    scopes: Vec<Owners>,
    /// Each node that finishing replaced, with its replacement. Empty once settled.
    successors: Vec<(NodeId, NodeId)>,
}

impl Provenance {
    /// The authored nodes that `id` stands for.
    pub fn owners(&self, id: NodeId) -> &[usize] {
        self.owners.get(id.slot()).map_or(&[], |owners| owners)
    }

    /// The position of the authored node of this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// Repeats are removed when settling, since a popular node would make that quadratic here.
    fn add_owners(&mut self, id: NodeId, owners: &[usize]) {
        if self.owners.len() <= id.slot() {
            self.owners.resize(id.slot() + 1, Owners::new());
        }
        self.owners[id.slot()].extend_from_slice(owners);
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

impl Builder {
    /// Attributes calls to an authored node until the matching [`Builder::leave`]. Scopes nest,
    /// and those of one name are one node. `origin` runs only if provenance was asked for.
    #[inline]
    pub(crate) fn enter(&self, origin: impl FnOnce() -> Origin) {
        if self.provenance.is_some() {
            self.open_scope(origin());
        }
    }

    /// Ends the innermost scope, whose authored node gave `results`.
    #[inline]
    pub(crate) fn leave<'b>(&'b self, results: impl IntoIterator<Item = Expr<'b>>) {
        if self.provenance.is_some() {
            self.close_scope(&results.into_iter().collect::<Vec<_>>());
        }
    }

    fn with_provenance(&self, change: impl FnOnce(&mut Provenance)) {
        if let Some(provenance) = &self.provenance {
            change(&mut provenance.borrow_mut());
        }
    }

    #[cold]
    fn open_scope(&self, origin: Origin) {
        self.with_provenance(|provenance| {
            let new = provenance.authored.len();
            let owner = *provenance.by_name.entry(origin.name.clone()).or_insert(new);
            if owner == new {
                let results = Vec::new();
                provenance.authored.push(Authored { origin, results });
            }
            provenance.scopes.push(Owners::from_slice(&[owner]));
        });
    }

    #[cold]
    fn close_scope(&self, results: &[Expr<'_>]) {
        self.with_provenance(|provenance| {
            let Some(owners) = provenance.scopes.pop() else {
                return;
            };
            for result in results {
                provenance.add_owners(result.id(), &owners);
                let known = &mut provenance.authored[owners[0]].results;
                if !known.contains(&Fate::Node(result.id())) {
                    known.push(Fate::Node(result.id()));
                }
            }
        });
    }

    /// Notes what the builder did with a call.
    #[cold]
    pub(super) fn record(&self, op: Op, operands: &[NodeId], outcome: Outcome, result: NodeId) {
        self.record_step(
            self.call_text(op, operands, SHOWN_DEPTH),
            operands,
            outcome,
            result,
        );
    }

    fn record_step(
        &self,
        call: impl Display,
        operands: &[NodeId],
        outcome: Outcome,
        result: NodeId,
    ) {
        self.with_provenance(|provenance| {
            if let Outcome::Rewritten(rule) = outcome {
                provenance.fired.push(rule);
            }
            // Finishing has no scope. Its calls are trials, and it reports those that it keeps.
            let Some(owners) = provenance.scopes.last().cloned() else {
                return;
            };
            // A rule's result is either an old node, or was reported when the rule made it.
            if matches!(
                outcome,
                Outcome::Created | Outcome::Merged | Outcome::Folded
            ) {
                provenance.add_owners(result, &owners);
            }
            if outcome != Outcome::Created {
                provenance.steps.push(Step {
                    owners,
                    outcome,
                    before: call.to_string(),
                    after: self.node_text(result, SHOWN_DEPTH),
                    result: Some(result),
                    operands: operands.into(),
                });
            }
        });
    }

    /// Notes that finishing put `new` in place of `old`: by `rule`, or else because an operand
    /// was replaced.
    pub(super) fn superseded(&self, old: NodeId, new: NodeId, rule: Option<&'static str>) {
        self.with_provenance(|provenance| {
            let (arena, owners) = (self.arena.borrow(), Owners::from(provenance.owners(old)));
            let mut unowned = vec![new];
            while let Some(id) = unowned.pop() {
                provenance.add_owners(id, &owners);
                let is_new =
                    |&&x: &&NodeId| x.slot() > old.slot() && provenance.owners(x).is_empty();
                if !owners.is_empty() {
                    unowned.extend(arena.operands(id).iter().filter(is_new));
                }
            }
            provenance.successors.push((old, new));
            provenance.fired.extend(rule);
            provenance.steps.extend(rule.map(|rule| Step {
                owners,
                outcome: Outcome::Regrouped(rule),
                before: self.node_text(old, SHOWN_DEPTH),
                after: self.node_text(new, SHOWN_DEPTH),
                result: Some(new),
                operands: arena.operands(old).into(),
            }));
        });
    }

    /// Starts a rebuild of `dag` with its record. Its handles stay those of `dag` until
    /// [`Builder::end_rebuild`].
    pub(super) fn begin_rebuild<'d>(&self, dag: &'d Dag) -> Option<&'d Provenance> {
        let (own, earlier) = (self.provenance.as_ref()?, dag.provenance.as_deref()?);
        own.replace(Provenance {
            authored: earlier.authored.clone(),
            steps: earlier.steps.clone(),
            fired: earlier.fired.clone(),
            by_name: earlier.by_name.clone(),
            ..Provenance::default()
        });
        Some(earlier)
    }

    /// Attributes the next calls to `owners`, whose node is being made again.
    #[cold]
    pub(super) fn resume(&self, owners: &[usize]) {
        self.with_provenance(|provenance| provenance.scopes = vec![owners.into()]);
    }

    /// Runs `attempt`, and forgets the rules that fired in it if it gives nothing.
    pub(super) fn tentatively<T>(&self, attempt: impl FnOnce() -> Option<T>) -> Option<T> {
        let mut kept = 0;
        self.with_provenance(|provenance| kept = provenance.fired.len());
        let result = attempt();
        if result.is_none() {
            self.with_provenance(|provenance| provenance.fired.truncate(kept));
        }
        result
    }

    /// Notes that a rebuild put `result` in place of `node`, whose operands became `operands`.
    #[cold]
    pub(super) fn record_replacement(
        &self,
        node: super::Node<'_>,
        operands: &[Expr<'_>],
        result: NodeId,
    ) {
        let operands: Vec<NodeId> = operands.iter().map(|operand| operand.id()).collect();
        match node.kind() {
            super::NodeKind::Parameter(index) => {
                let name = &node.dag.parameters[index.index()].name;
                self.record_step(name.escape_debug(), &operands, Outcome::Bound, result);
            }
            super::NodeKind::Call(op) => self.record(op, &operands, Outcome::Replaced, result),
            _ => {}
        }
    }

    /// Moves the `earlier` record over to this builder's nodes. `copies` is by earlier slot, and
    /// has the null handle for what was not copied.
    #[cold]
    pub(super) fn end_rebuild(&self, earlier: &Provenance, copies: &[NodeId]) {
        let copy = |id: NodeId| Some(copies[id.slot()]).filter(|&id| id != NodeId::default());
        self.with_provenance(|provenance| {
            provenance.scopes.clear();
            for (owners, &id) in earlier.owners.iter().zip(copies) {
                if id != NodeId::default() {
                    provenance.add_owners(id, owners);
                }
            }
            for step in &mut provenance.steps[..earlier.steps.len()] {
                step.result = step.result.and_then(copy);
            }
            for fate in provenance.authored.iter_mut().flat_map(|x| &mut x.results) {
                if let Fate::Node(id) | Fate::Absorbed { into: id, .. } = fate {
                    match copy(*id) {
                        Some(copy) => *id = copy,
                        None => *fate = Fate::Unused,
                    }
                }
            }
        });
    }

    fn call_text(&self, op: Op, operands: &[NodeId], depth: u8) -> impl Display {
        fmt::from_fn(move |f| match (op, operands) {
            (_, []) => write!(f, "{op}"),
            (Op::Swizzle(lanes), &[x]) if depth > 0 => {
                write!(f, "{}.{lanes}", self.node_text(x, depth - 1))
            }
            _ if depth == 0 || operands.len() > 4 => write!(f, "{op}(…)"),
            _ => {
                let texts: Vec<_> = operands
                    .iter()
                    .map(|&x| self.node_text(x, depth - 1))
                    .collect();
                write!(f, "{op}({})", texts.join(", "))
            }
        })
    }

    fn node_text(&self, id: NodeId, depth: u8) -> String {
        let arena = self.arena.borrow();
        match arena[id].body {
            Body::Constant(value) => value.to_string(),
            Body::Parameter(index) => {
                let parameters = self.parameters.borrow();
                parameters[index.index()].0.name.escape_debug().to_string()
            }
            Body::Call { op, .. } => self.call_text(op, arena.operands(id), depth).to_string(),
            Body::Temporary { index, .. } => format!("t{index}"),
        }
    }
}

/// The levels of calls that a step's text spells out, which is as deep as most rules look.
const SHOWN_DEPTH: u8 = 2;

//! The builder's side: scopes, steps, and handing the record on to a rebuild.

use std::fmt::{self, Display};

use super::{Authored, Fate, Origin, Outcome, Owners, Provenance, Step};
use crate::dag::arena::Body;
use crate::dag::{Builder, Dag, Expr, Node, NodeId, NodeKind};
use crate::op::Op;

/// The levels of calls that a step's text spells out, which is as deep as most rules look.
const SHOWN_DEPTH: u8 = 2;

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
                let (rule, results) = Default::default();
                provenance.authored.push(Authored {
                    origin,
                    rule,
                    results,
                });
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
    pub(in crate::dag) fn record(
        &self,
        op: Op,
        operands: &[NodeId],
        outcome: Outcome,
        result: NodeId,
    ) {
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
            // A rule's own calls are reported one by one. A folded constant may be an unrelated
            // literal too, so it belongs only to the authored node that gives it.
            if matches!(outcome, Outcome::Created | Outcome::Merged) {
                provenance.add_owners(result, &owners);
            }
            if outcome != Outcome::Created {
                provenance.add_step(Step {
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

    /// Notes that `rule` put `lobe` into these outputs of the fixed surface.
    pub(crate) fn record_distilled(&self, rule: &'static str, lobe: Expr<'_>, outputs: &str) {
        self.with_provenance(|provenance| {
            let mut owners = Owners::from(provenance.owners(lobe.id()));
            owners.dedup();
            provenance.add_step(Step {
                owners,
                outcome: Outcome::Distilled(rule),
                before: self.node_text(lobe.id(), SHOWN_DEPTH),
                after: outputs.into(),
                result: Some(lobe.id()),
                operands: Default::default(),
            });
        });
    }

    /// Notes that finishing put `new` in place of `old`: by `rule`, or else because an operand
    /// was replaced.
    pub(in crate::dag) fn superseded(&self, old: NodeId, new: NodeId, rule: Option<&'static str>) {
        self.with_provenance(|provenance| {
            let (arena, owners) = (self.arena.borrow(), Owners::from(provenance.owners(old)));
            let mut unowned = vec![new];
            while let Some(id) = unowned.pop() {
                provenance.add_owners(id, &owners);
                let is_new =
                    |&&x: &&NodeId| x.index() > old.index() && provenance.owners(x).is_empty();
                if !owners.is_empty() {
                    unowned.extend(arena.operands(id).iter().filter(is_new));
                }
            }
            provenance.successors.push((old, new));
            provenance.fired.extend(rule);
            if let Some(rule) = rule {
                provenance.add_step(Step {
                    owners,
                    outcome: Outcome::Regrouped(rule),
                    before: self.node_text(old, SHOWN_DEPTH),
                    after: self.node_text(new, SHOWN_DEPTH),
                    result: Some(new),
                    operands: arena.operands(old).into(),
                });
            }
        });
    }

    /// Moves the record over to the nodes that have taken the place of others, as `copy` tells.
    #[cold]
    pub(in crate::dag) fn redirect(&self, nodes: &[NodeId], copy: impl Fn(NodeId) -> NodeId) {
        self.with_provenance(|provenance| {
            provenance.scopes.clear();
            for &id in nodes.iter().filter(|&&id| copy(id) != id) {
                let owners = Owners::from(provenance.owners(id));
                provenance.add_owners(copy(id), &owners);
            }
            for step in &mut provenance.steps {
                step.result = step.result.map(&copy);
                step.operands.iter_mut().for_each(|id| *id = copy(*id));
            }
            for (_, successor) in &mut provenance.successors {
                *successor = copy(*successor);
            }
            for fate in provenance.authored.iter_mut().flat_map(|x| &mut x.results) {
                if let Fate::Node(id) | Fate::Absorbed { into: id, .. } = fate {
                    *id = copy(*id);
                }
            }
        });
    }

    /// Attributes the next calls to the owners of `id`, which is being made again.
    pub(in crate::dag) fn resume_at(&self, id: NodeId) {
        self.with_provenance(|provenance| provenance.scopes = vec![provenance.owners(id).into()]);
    }

    /// Attributes the calls of `make` to the owners of `old`.
    pub(crate) fn attributed_to<T>(&self, old: Expr<'_>, make: impl FnOnce() -> T) -> T {
        self.with_provenance(|provenance| {
            let owners = provenance.owners(old.id()).into();
            provenance.scopes.push(owners);
        });
        let made = make();
        self.with_provenance(|provenance| drop(provenance.scopes.pop()));
        made
    }

    /// Attributes the calls of `make` to the owners of `old`, whose place its result takes.
    pub(in crate::dag) fn on_behalf_of<'b>(
        &self,
        old: Expr<'b>,
        make: impl FnOnce() -> Expr<'b>,
    ) -> Expr<'b> {
        let new = self.attributed_to(old, make);
        if new != old {
            self.superseded(old.id(), new.id(), None);
        }
        new
    }

    /// Starts a rebuild of `dag` with its record. Its handles stay those of `dag` until
    /// [`Builder::end_rebuild`].
    pub(in crate::dag) fn begin_rebuild<'d>(&self, dag: &'d Dag) -> Option<&'d Provenance> {
        let (own, earlier) = (self.provenance.as_ref()?, dag.provenance.as_deref()?);
        own.replace(Provenance {
            authored: earlier.authored.clone(),
            steps: earlier.steps.clone(),
            fired: earlier.fired.clone(),
            sources: earlier.sources.clone(),
            by_name: earlier.by_name.clone(),
            ..Provenance::default()
        });
        Some(earlier)
    }

    /// Attributes the next calls to `owners`, whose node is being made again.
    #[cold]
    pub(in crate::dag) fn resume(&self, owners: &[usize]) {
        self.with_provenance(|provenance| provenance.scopes = vec![owners.into()]);
    }

    /// Runs `attempt`, and forgets the rules that fired in it if it gives nothing.
    pub(in crate::dag) fn tentatively<T>(&self, attempt: impl FnOnce() -> Option<T>) -> Option<T> {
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
    pub(in crate::dag) fn record_replacement(
        &self,
        node: Node<'_>,
        operands: &[Expr<'_>],
        result: NodeId,
    ) {
        let operands: Vec<NodeId> = operands.iter().map(|operand| operand.id()).collect();
        match node.kind() {
            NodeKind::Parameter(index) => {
                let name = &node.dag.parameters[index.index()].name;
                self.record_step(name.escape_debug(), &operands, Outcome::Bound, result);
            }
            NodeKind::Call(op) => self.record(op, &operands, Outcome::Replaced, result),
            _ => {}
        }
    }

    /// Moves the `earlier` record over to this builder's nodes. `copies` is by earlier slot, and
    /// has the null handle for what was not copied.
    #[cold]
    pub(in crate::dag) fn end_rebuild(&self, earlier: &Provenance, copies: &[NodeId]) {
        let copy = |id: NodeId| Some(copies[id.index()]).filter(|&id| id != NodeId::default());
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
            Body::Parameter(index, _) => {
                let parameters = self.parameters.borrow();
                parameters[index.index()].0.name.escape_debug().to_string()
            }
            Body::Call { op, .. } => self.call_text(op, arena.operands(id), depth).to_string(),
            Body::Temporary { index, .. } => format!("t{index}"),
        }
    }
}

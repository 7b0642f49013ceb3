//! Which authored node caused each call, and what the builder did with it.

use smallvec::SmallVec;

use super::{Builder, Expr, NodeId};
use crate::op::Op;
use crate::source::Location;

/// A node as its author wrote it.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// The author's name for it; a path with `/` inside graphs and inlined functions.
    pub name: String,
    pub location: Option<Location>,
}

/// What the builder did with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Created,
    Merged,
    Folded,
    Rewritten(&'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub origin: Option<usize>,
    pub op: Op,
    pub operands: SmallVec<[NodeId; 4]>,
    pub outcome: Outcome,
    pub result: NodeId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    /// Each authored node with the values that it gave.
    pub origins: Vec<(Origin, Vec<NodeId>)>,
    pub steps: Vec<Step>,
    open: Vec<usize>,
}

impl Provenance {
    pub(super) fn record(&mut self, op: Op, operands: &[NodeId], outcome: Outcome, result: NodeId) {
        let origin = self.open.last().copied();
        self.steps.push(Step {
            origin,
            op,
            operands: operands.into(),
            outcome,
            result,
        });
    }
}

impl Builder {
    /// Attributes calls to an authored node until the matching [`Builder::leave`]. Scopes nest.
    /// `origin` runs only if provenance was asked for.
    #[inline]
    pub(crate) fn enter(&self, origin: impl FnOnce() -> Origin) {
        if let Some(provenance) = &self.provenance {
            let origin = origin();
            let provenance = &mut *provenance.borrow_mut();
            provenance.open.push(provenance.origins.len());
            provenance.origins.push((origin, Vec::new()));
        }
    }

    /// Ends the innermost scope, whose authored node gave `results`.
    #[inline]
    pub(crate) fn leave<'b>(&'b self, results: impl IntoIterator<Item = Expr<'b>>) {
        if let Some(provenance) = &self.provenance {
            let results = results.into_iter().map(Expr::id).collect();
            let provenance = &mut *provenance.borrow_mut();
            if let Some(origin) = provenance.open.pop() {
                provenance.origins[origin].1 = results;
            }
        }
    }
}

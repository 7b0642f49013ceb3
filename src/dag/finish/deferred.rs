//! Rules that have to wait until a call's users are known.
//!
//! The builder works from the leaves up, so it cannot tell whether a `floor` or a square root will
//! follow. It applies at once only what changes nothing, and marks the calls at which a rule would
//! change a value. Those are offered to the rules again here, each with its slack.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::round::remade;
use super::{Copies, Graph, Slack};
use crate::dag::arena::Body;
use crate::dag::provenance::Outcome;
use crate::dag::rules::Change;
use crate::dag::{Builder, Expr, Math, NodeId};
use crate::material::{Filter, ParameterKind};

/// What one rule makes of a call is offered to the next, so many times at most in a round.
const TURNS: usize = 8;

#[derive(Clone)]
pub(in crate::dag) struct Deferrals {
    /// That of the call that is being rewritten.
    slack: Cell<Slack>,
    /// Whether a rule wants to see the call that is being made again.
    pub is_asked: Cell<bool>,
    /// A bit for each index.
    marks: RefCell<SmallVec<[u64; 4]>>,
}

impl Default for Deferrals {
    fn default() -> Deferrals {
        Deferrals {
            slack: Cell::new(Slack::NONE),
            is_asked: Cell::new(false),
            marks: RefCell::default(),
        }
    }
}

impl Deferrals {
    /// Marks the call that has just been made, if a rule has asked for that.
    #[inline]
    pub fn note(&self, id: NodeId) {
        if self.is_asked.get() {
            self.mark(id);
        }
    }

    #[cold]
    fn mark(&self, id: NodeId) {
        self.is_asked.set(false);
        let (mut marks, word) = (self.marks.borrow_mut(), id.index() / 64);
        if marks.len() <= word {
            marks.resize(word + 1, 0);
        }
        marks[word] |= 1 << (id.index() % 64);
    }

    /// The position of the first marked call.
    fn first_in(&self, order: &[NodeId]) -> Option<usize> {
        let marks = Some(self.marks.borrow()).filter(|marks| !marks.is_empty())?;
        order.iter().position(|&id| is_marked(&marks, id))
    }

    #[inline]
    pub fn has(&self, id: NodeId) -> bool {
        is_marked(&self.marks.borrow(), id)
    }
}

#[inline]
fn is_marked(marks: &[u64], id: NodeId) -> bool {
    let word = marks.get(id.index() / 64);
    word.is_some_and(|word| word >> (id.index() % 64) & 1 == 1)
}

impl Builder {
    /// Whether a rule may make this change to the call that it has matched.
    #[inline]
    pub(in crate::dag) fn permits(&self, change: impl FnOnce() -> Change) -> bool {
        self.options.math == Math::Aggressive || self.allows(change())
    }

    /// The same for a rule that works its change out from the call's slack.
    pub(in crate::dag) fn permits_where(&self, fits: impl FnOnce(Slack) -> bool) -> bool {
        let is_allowed = self.options.math == Math::Aggressive || fits(self.slack());
        self.deferrals.is_asked.set(!is_allowed);
        is_allowed
    }

    #[inline]
    fn slack(&self) -> Slack {
        match self.rewrite_depth.get() {
            1 => self.deferrals.slack.get(),
            _ => self.deferrals.slack.get().of_parts(),
        }
    }

    fn allows(&self, change: Change) -> bool {
        let is_allowed = self.slack().allows(change);
        let waits = !is_allowed && Slack::could_allow(change);
        self.deferrals.is_asked.set(waits);
        is_allowed
    }

    pub(super) fn with_slack<T>(&self, slack: Slack, make: impl FnOnce() -> T) -> T {
        let outer = self.deferrals.slack.replace(slack);
        let made = make();
        self.deferrals.slack.set(outer);
        made
    }

    /// A value that is about to be a result need not wait, which saves most materials the trip.
    pub(in crate::dag) fn settled_result<'b>(&'b self, value: Expr<'b>) -> Expr<'b> {
        self.settled_early(value, Slack::RESULT)
    }

    /// The arguments of a sample, whose coordinate `uv` need not wait either.
    #[cold]
    pub(in crate::dag) fn settled_coordinate<'b>(
        &'b self,
        sampler: Expr<'b>,
        uv: Expr<'b>,
        arguments: &[Expr<'b>],
    ) -> SmallVec<[Expr<'b>; 6]> {
        let mut arguments = SmallVec::from_slice(arguments);
        if self.is_filtering(sampler) {
            arguments[2] = self.settled_early(uv, Slack::FILTERED_COORDINATE);
        }
        arguments
    }

    #[inline]
    fn settled_early<'b>(&'b self, call: Expr<'b>, slack: Slack) -> Expr<'b> {
        match self.deferrals.has(call.id()) {
            true => self.on_behalf_of(call, || self.settled(call, || slack)),
            false => call,
        }
    }

    /// Whether a sampler never jumps from one texel to the next.
    fn is_filtering(&self, sampler: Expr<'_>) -> bool {
        let Body::Parameter(index, _) = self.arena.borrow()[sampler.id()].body else {
            return false;
        };
        matches!(self.parameters.borrow()[index.index()].0.kind,
            ParameterKind::Sampler(x) if [x.mag_filter, x.min_filter] == [Filter::Linear; 2])
    }

    /// The graph after the rules that have waited, unless none is allowed.
    pub(super) fn apply_deferred(&self, graph: &Graph) -> Option<Vec<NodeId>> {
        let rest = &graph.order[self.deferrals.first_in(&graph.order)?..];
        let slacks = graph.slacks(self);
        let mut copies = Copies::default();
        for &id in rest {
            let call = self.expr(id);
            let is_touched = copies.touches(call);
            if !is_touched && !self.deferrals.has(id) {
                continue;
            }
            self.resume_at(id);
            let copy = match is_touched {
                true => remade(call, &copies)?,
                false => call,
            };
            let copy = self.settled(copy, || slacks[id.index()]);
            if copy != call {
                copies.insert(call, copy, slacks.len());
            }
        }
        let copy = |id| copies.of(self.expr(id)).id();
        if self.provenance.is_some() {
            self.redirect(rest, copy);
        }
        let root = rest.last().filter(|_| !copies.is_empty())?;
        Some(self.arena.borrow().post_order(copy(*root)))
    }

    /// What the rules that have waited make of `call`, now that its slack is known.
    #[inline]
    pub(super) fn settled<'b>(&'b self, mut call: Expr<'b>, slack: impl Fn() -> Slack) -> Expr<'b> {
        for _ in 0..TURNS {
            match self
                .deferrals
                .has(call.id())
                .then(|| self.retry(call, slack()))
            {
                Some(Some(next)) => call = next,
                _ => break,
            }
        }
        call
    }

    fn retry<'b>(&'b self, call: Expr<'b>, slack: Slack) -> Option<Expr<'b>> {
        let op = call.op()?;
        let arguments: SmallVec<[Expr<'b>; 4]> = call.arguments().collect();
        let rewritten = self.with_slack(slack, || self.rewrite(op, call.ty(), &arguments));
        self.deferrals.is_asked.set(false);
        let (rule, result) = rewritten?;
        if self.provenance.is_some() {
            let operands: Vec<NodeId> = arguments.iter().map(|x| x.id()).collect();
            self.record(op, &operands, Outcome::Rewritten(rule), result.id());
        }
        Some(result)
    }
}

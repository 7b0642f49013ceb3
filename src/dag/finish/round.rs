//! One trip over the graph: who uses each node, and what has taken its place.

use smallvec::SmallVec;

use super::{Graph, Slack};
use crate::dag::rules::Change;
use crate::dag::{Builder, Expr, Math, NodeId};
use crate::op::Op;
use crate::value::Rate;

pub(super) struct Round<'b> {
    pub builder: &'b Builder,
    graph: &'b Graph,
    /// The calls that vary, operands first. No pass changes any other node, so the root is last.
    varying: Vec<NodeId>,
    /// By index, the one user, or the null handle for several. Only varying users are seen.
    users: Vec<Option<NodeId>>,
}

/// What a pass has changed.
#[derive(Default)]
pub(super) struct Copies {
    /// By index, with the null handle for a node that stays. Empty while all do.
    nodes: Vec<NodeId>,
    /// The calls that the pass itself replaced, in order. The other copies are of their users.
    replaced: Vec<NodeId>,
}

impl Copies {
    #[inline]
    pub fn of<'b>(&self, node: Expr<'b>) -> Expr<'b> {
        match self.nodes.get(node.id().index()) {
            Some(&copy) if copy != NodeId::default() => node.builder().expr(copy),
            _ => node,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Whether an argument of `call` has changed.
    #[inline]
    pub fn touches(&self, call: Expr<'_>) -> bool {
        if self.is_empty() {
            return false;
        }
        let arena = call.builder().arena.borrow();
        let has_changed = |id: &NodeId| self.nodes[id.index()] != NodeId::default();
        arena.operands(call.id()).iter().any(has_changed)
    }

    pub fn insert(&mut self, node: Expr<'_>, copy: Expr<'_>, arena_len: usize) {
        self.nodes.resize(arena_len, NodeId::default());
        self.nodes[node.id().index()] = copy.id();
    }
}

impl<'b> Round<'b> {
    pub fn new(builder: &'b Builder, graph: &'b Graph) -> Round<'b> {
        let order = &graph.order;
        let arena = builder.arena.borrow();
        let mut varying = Vec::with_capacity(order.len());
        varying.extend(order.iter().filter(|id| id.rate() == Rate::Varying));
        let mut users = vec![None; arena.len()];
        for &user in &varying {
            for operand in arena.operands(user) {
                let users = &mut users[operand.index()];
                *users = Some(users.map_or(user, |_| NodeId::default()));
            }
        }
        Round {
            builder,
            graph,
            varying,
            users,
        }
    }

    pub fn arena_len(&self) -> usize {
        self.users.len()
    }

    /// The calls that vary, operands first.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = Expr<'b>> {
        self.varying.iter().map(|&id| self.builder.expr(id))
    }

    /// The call that uses `node`, if there is just one edge to it.
    #[inline]
    pub fn sole_user(&self, node: Expr<'b>) -> Option<Expr<'b>> {
        let user = self.users[node.id().index()]?;
        (user != NodeId::default()).then(|| self.builder.expr(user))
    }

    /// What `make` gives in place of `call`, if the call's users allow the change.
    pub fn risking<T>(
        &self,
        call: Expr<'b>,
        change: impl FnOnce() -> Change,
        make: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        if self.builder.options.math == Math::Aggressive {
            return make();
        }
        let change = Some(change()).filter(|&change| Slack::could_allow(change))?;
        let slack = self.graph.slacks(self.builder)[call.id().index()];
        slack.allows(change).then_some(())?;
        self.builder.with_slack(slack.of_parts(), make)
    }

    /// Offers each varying call to `replace`, and makes the users of whatever changes again.
    pub fn rewrite(
        &self,
        mut replace: impl FnMut(Expr<'b>, &Copies) -> Option<Expr<'b>>,
    ) -> Option<Copies> {
        let mut copies = Copies::default();
        for call in self.calls() {
            let copy = match replace(call, &copies).map(|copy| copy.widen(call.ty())) {
                Some(copy) if copy != call => {
                    copies.replaced.push(call.id());
                    copy
                }
                _ if copies.touches(call) => remade(call, &copies)?,
                _ => continue,
            };
            let slack = || self.graph.slacks(self.builder)[call.id().index()];
            let copy = self.builder.settled(copy, slack);
            copies.insert(call, copy, self.arena_len());
        }
        (!copies.is_empty()).then_some(copies)
    }

    /// Tells the provenance of changes that are kept.
    pub fn record(&self, copies: &Copies, rule: &'static str) {
        if self.builder.provenance.is_none() {
            return;
        }
        let mut replaced = copies.replaced.iter().peekable();
        for call in self.calls().filter(|&call| copies.of(call) != call) {
            let rule = replaced.next_if_eq(&&call.id()).map(|_| rule);
            self.builder
                .superseded(call.id(), copies.of(call).id(), rule);
        }
    }
}

pub(super) fn remade<'b>(call: Expr<'b>, copies: &Copies) -> Option<Expr<'b>> {
    let arguments = call.arguments().map(|argument| copies.of(argument));
    Some(match call.op()? {
        // A weight may have turned out to be zero.
        op @ Op::Surface(_) => {
            let outputs = op.outputs().zip(call.arguments());
            // A range may have done the work of an output's clamp, and not hold any longer.
            let clamped = outputs.map(|(output, old)| match copies.of(old) {
                new if new != old && output.is_clamped() && !new.range().is_fraction() => {
                    (output, new.saturate())
                }
                new => (output, new),
            });
            call.builder().conformed_surface(clamped)
        }
        op => call
            .builder()
            .remake(op, &arguments.collect::<SmallVec<[Expr<'b>; 4]>>()),
    })
}

//! One trip over the graph: who uses each node, and what has taken its place.

use smallvec::SmallVec;

use crate::dag::{Builder, Expr, NodeId};
use crate::op::Op;
use crate::value::Rate;

pub(super) struct Round<'b> {
    pub builder: &'b Builder,
    /// The calls that vary, operands first. No pass changes any other node, so the root is last.
    varying: Vec<NodeId>,
    /// By slot, the one user, or the null handle for several. Only varying users are seen.
    users: Vec<Option<NodeId>>,
}

/// What a pass has changed.
#[derive(Default)]
pub(super) struct Copies {
    /// By slot, with the null handle for a node that stays. Empty while all do.
    nodes: Vec<NodeId>,
    /// The calls that the pass itself replaced, in order. The other copies are of their users.
    replaced: Vec<NodeId>,
}

impl Copies {
    #[inline]
    pub fn of<'b>(&self, node: Expr<'b>) -> Expr<'b> {
        match self.nodes.get(node.id().slot()) {
            Some(&copy) if copy != NodeId::default() => node.builder().expr(copy),
            _ => node,
        }
    }
}

impl<'b> Round<'b> {
    pub fn new(builder: &'b Builder, order: &[NodeId]) -> Round<'b> {
        let arena = builder.arena.borrow();
        let mut varying = Vec::with_capacity(order.len());
        varying.extend(order.iter().filter(|id| id.rate() == Rate::Varying));
        let mut users = vec![None; arena.len()];
        for &user in &varying {
            for operand in arena.operands(user) {
                let users = &mut users[operand.slot()];
                *users = Some(users.map_or(user, |_| NodeId::default()));
            }
        }
        Round {
            builder,
            varying,
            users,
        }
    }

    pub fn slot_count(&self) -> usize {
        self.users.len()
    }

    /// The calls that vary, operands first.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = Expr<'b>> {
        self.varying.iter().map(|&id| self.builder.expr(id))
    }

    /// The call that uses `node`, if there is just one edge to it.
    #[inline]
    pub fn sole_user(&self, node: Expr<'b>) -> Option<Expr<'b>> {
        let user = self.users[node.id().slot()]?;
        (user != NodeId::default()).then(|| self.builder.expr(user))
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
                _ if copies.nodes.is_empty() => continue,
                _ if call.arguments().all(|x| copies.of(x) == x) => continue,
                _ => remade(call, &copies)?,
            };
            copies.nodes.resize(self.slot_count(), NodeId::default());
            copies.nodes[call.id().slot()] = copy.id();
        }
        (!copies.nodes.is_empty()).then_some(copies)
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

fn remade<'b>(call: Expr<'b>, copies: &Copies) -> Option<Expr<'b>> {
    let arguments = call.arguments().map(|argument| copies.of(argument));
    Some(match call.op()? {
        // A weight may have turned out to be zero.
        op @ Op::Surface(_) => call
            .builder()
            .conformed_surface(op.outputs().zip(arguments)),
        op => call
            .builder()
            .apply(op, &arguments.collect::<SmallVec<[Expr<'b>; 4]>>()),
    })
}

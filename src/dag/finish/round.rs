//! One trip over the graph: who uses each node, and what has taken its place.

use smallvec::SmallVec;

use crate::dag::provenance::Outcome;
use crate::dag::{Builder, Expr, NodeId, Rule};
use crate::op::Op;
use crate::value::Rate;

#[derive(Clone, Copy, PartialEq)]
enum Users {
    None,
    One(NodeId),
    Several,
}

pub(super) struct Round<'b> {
    pub builder: &'b Builder,
    /// The calls that vary, operands first. No pass changes any other node, so the root is last.
    varying: Vec<NodeId>,
    /// By slot. Only varying users are seen.
    users: Vec<Users>,
}

/// What has taken the place of each node so far, by slot. Empty until something has.
pub(super) struct Copies(Vec<NodeId>);

impl Copies {
    pub fn of<'b>(&self, node: Expr<'b>) -> Expr<'b> {
        match self.0.get(node.id().slot()) {
            Some(&copy) if copy != NodeId::default() => node.builder().expr(copy),
            _ => node,
        }
    }
}

impl<'b> Round<'b> {
    pub fn new(builder: &'b Builder, order: &[NodeId]) -> Round<'b> {
        let arena = builder.arena.borrow();
        let mut varying = Vec::with_capacity(order.len());
        varying.extend(order.iter().filter(|&&id| arena[id].rate == Rate::Varying));
        let mut users = vec![Users::None; arena.len()];
        for &user in &varying {
            for operand in arena.operands(user) {
                let users = &mut users[operand.slot()];
                *users = if *users == Users::None {
                    Users::One(user)
                } else {
                    Users::Several
                };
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
    pub fn sole_user(&self, node: Expr<'b>) -> Option<Expr<'b>> {
        match self.users[node.id().slot()] {
            Users::One(user) => Some(self.builder.expr(user)),
            Users::None | Users::Several => None,
        }
    }

    /// Offers each varying call to `replace`, and makes the users of whatever changes again.
    /// Gives the new root, unless nothing changed.
    pub fn rewrite(
        &self,
        rule: &Rule,
        mut replace: impl FnMut(Expr<'b>, &Copies) -> Option<Expr<'b>>,
    ) -> Option<NodeId> {
        let builder = self.builder;
        let mut copies = Copies(Vec::new());
        for call in self.calls() {
            builder.resume_node(call.id());
            let copy = match replace(call, &copies) {
                Some(replacement) => {
                    let replacement = replacement.widen(call.ty());
                    if builder.provenance.is_some() {
                        let operands: Vec<NodeId> = call.arguments().map(Expr::id).collect();
                        let outcome = Outcome::Rewritten(rule.name());
                        builder.record(call.op()?, &operands, outcome, replacement.id());
                    }
                    replacement
                }
                None if copies.0.is_empty() => continue,
                None if call.arguments().all(|x| copies.of(x) == x) => continue,
                None => remade(call, &copies)?,
            };
            copies.0.resize(self.slot_count(), NodeId::default());
            copies.0[call.id().slot()] = copy.id();
        }
        let root = *copies.0.get(self.varying.last()?.slot())?;
        builder.supersede(&copies.0);
        Some(root).filter(|&root| root != NodeId::default())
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

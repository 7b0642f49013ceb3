//! Matching the left side of a law, and building the right.

use smallvec::SmallVec;

use super::{Assume, Condition, Law, MOST_ARGUMENTS, Place, Term};
use crate::dag::arena::{Arena, Body};
use crate::dag::{Builder, Expr, NodeId};
use crate::depends::Depends;
use crate::limits::LAW_TERMS;
use crate::op::Op;
use crate::value::{Rate, Value};

/// The node of each term.
type Nodes = [NodeId; LAW_TERMS];

/// A bit for each term that has its node. Going back to an earlier one undoes a choice of order.
type Bound = u64;
const _: () = assert!(LAW_TERMS <= Bound::BITS as usize);

impl Law<'_> {
    /// What takes the place of a call of [`Law::op`] with these arguments, in this order.
    /// `is_loaded` says that nobody has seen to it that the law ends.
    #[inline]
    pub fn apply<'b>(&self, arguments: &[Expr<'b>], is_loaded: bool) -> Option<Expr<'b>> {
        let (builder, left) = (arguments[0].builder(), usize::from(self.left));
        let mut nodes = [NodeId::default(); LAW_TERMS];
        let operands = arguments.iter().map(|argument| argument.id());
        let bound = bind(self.terms[left].arguments(), operands, 0, &mut nodes)?;
        self.match_below(left, bound, &mut nodes, &builder.arena.borrow())?;
        let applies = (self.assume == Assume::Nothing
            || builder.permits_where(|slack| self.fits(slack, &nodes, &builder.arena.borrow())))
            && (!is_loaded || builder.spend_fuel());
        applies.then(|| self.build(&mut nodes, builder))?
    }

    /// Matches the terms before `end`, from the last down, and then checks the conditions.
    fn match_below(
        &self,
        end: usize,
        mut bound: Bound,
        nodes: &mut Nodes,
        arena: &Arena,
    ) -> Option<()> {
        for (at, term) in self.terms[..end].iter().enumerate().rev() {
            let node = nodes[at];
            match *term {
                Term::Variable => {}
                Term::Literal(literal) => match arena[node].body {
                    Body::Constant(value) if self.is_literal(at, literal, value) => {}
                    _ => return None,
                },
                Term::Call(op, _) => {
                    (arena[node].op()? == op).then_some(())?;
                    let (places, operands) =
                        (term.arguments(), arena.operands(node).iter().copied());
                    if op.is_commutative() {
                        let in_order = bind(places, operands.clone(), bound, nodes);
                        let rest = in_order.and_then(|x| self.match_below(at, x, nodes, arena));
                        if rest.is_some() {
                            return rest;
                        }
                        bound = bind(places, operands.rev(), bound, nodes)?;
                    } else {
                        bound = bind(places, operands, bound, nodes)?;
                    }
                }
            }
        }
        let holds = |&(place, condition): &(Place, Condition)| {
            let node = nodes[usize::from(place)];
            match condition {
                Condition::Constant => node.rate() == Rate::Constant,
                Condition::NotVarying => node.rate() < Rate::Varying,
                Condition::Varying => node.rate() == Rate::Varying,
                Condition::SlowerThan(other) => node.rate() < nodes[usize::from(other)].rate(),
                Condition::Is(ty) => node.ty() == ty,
                Condition::Within(low, high) => {
                    let range = arena[node].range;
                    node.ty().width() > 0 && low <= range.low && range.high <= high
                }
            }
        };
        self.conditions.iter().all(holds).then_some(())
    }

    /// Whether a constant is the literal at `at`. A number stands for each lane of a vector,
    /// except as a part of a constructor, where that would move the parts after it.
    #[inline]
    fn is_literal(&self, at: usize, literal: Value, value: Value) -> bool {
        let is_same = |a: f32, b: f32| match self.assume {
            Assume::Nothing => a.to_bits() == b.to_bits(),
            _ => a == b,
        };
        let is_constructed = |user: &Term| {
            user.op() == Some(Op::Construct) && user.arguments().contains(&(at as Place))
        };
        match (literal, value) {
            (Value::Float(a), Value::Float(b)) => is_same(a, b),
            (Value::Float(a), _) => {
                value.ty().is_float()
                    && value.components().all(|b| is_same(a, b))
                    && !self.terms.iter().any(is_constructed)
            }
            _ => {
                let mut lanes = literal.components().zip(value.components());
                literal.ty() == value.ty() && lanes.all(|(a, b)| is_same(a, b))
            }
        }
    }

    /// Gives up where the right side does not suit the types that were matched.
    fn build<'b>(&self, nodes: &mut Nodes, builder: &'b Builder) -> Option<Expr<'b>> {
        for at in usize::from(self.left) + 1..self.terms.len() {
            let made = match &self.terms[at] {
                Term::Variable => return None,
                Term::Literal(value) => builder.constant(*value),
                term @ Term::Call(op, _) => {
                    let argument = |&place: &Place| builder.expr(nodes[usize::from(place)]);
                    let arguments: SmallVec<[_; MOST_ARGUMENTS]> =
                        term.arguments().iter().map(argument).collect();
                    // A derivative or a look-up must not move into a loop.
                    let is_looped =
                        |x: &Expr<'_>| x.depends().intersects(Depends::LOOPS | Depends::LIGHT);
                    if op.declaration().varying && arguments.iter().any(is_looped) {
                        return None;
                    }
                    let made = builder.try_apply(*op, &arguments).ok()?;
                    match self.assume {
                        Assume::Nothing => made,
                        _ => crate::dag::rules::finite(made)?,
                    }
                }
            };
            nodes[at] = made.id();
        }
        Some(builder.expr(nodes[usize::from(self.right)]))
    }
}

/// Gives each of `places` its operand. A variable that has a node must meet the same one again.
#[inline]
fn bind(
    places: &[Place],
    operands: impl ExactSizeIterator<Item = NodeId>,
    mut bound: Bound,
    nodes: &mut Nodes,
) -> Option<Bound> {
    (places.len() == operands.len()).then_some(())?;
    for (&place, operand) in places.iter().zip(operands) {
        let node = &mut nodes[usize::from(place)];
        if bound >> place & 1 == 1 && *node != operand {
            return None;
        }
        (*node, bound) = (operand, bound | 1 << place);
    }
    Some(bound)
}

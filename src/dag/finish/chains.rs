//! Sums and products whose partial results nothing else uses, and whose terms can thus be put in
//! any order.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Copies, Round};
use crate::dag::rules::{Change, finite, product};
use crate::dag::{Expr, NodeId};
use crate::op::Op;
use crate::value::Type;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sum,
    Product,
}

/// An addend or a factor.
#[derive(Clone, Copy)]
struct Term<'b> {
    value: Expr<'b>,
    is_negated: bool,
}

type Terms<'b> = SmallVec<[Term<'b>; 8]>;

struct Chain<'b> {
    kind: Kind,
    terms: Terms<'b>,
    /// How often a scalar is joined to a vector.
    broadcasts: usize,
}

/// Gathers the terms that do not vary into one, and the scalars into one.
pub(super) fn regroup(round: &Round<'_>) -> Option<Copies> {
    round.rewrite(|last, copies| {
        let kind = Kind::of(last)?;
        // A lone call has nothing to regroup, and most chains are that short.
        last.arguments()
            .find(|&argument| kind.is_link(round, argument))?;
        let chain = Chain::ending_at(round, last)?;
        let steady = chain
            .terms
            .iter()
            .filter(|term| !term.value.varies())
            .count();
        if steady < 2 && chain.broadcasts < 2 {
            return None;
        }
        let terms = chain
            .terms
            .iter()
            .map(|term| term.with(copies.of(term.value)));
        let joined = || Some(chain.kind.join_by_rate(terms)?.signed());
        round.risking(last, || chain.change(), joined)
    })
}

/// Takes out of a sum each factor that several of its terms have.
pub(super) fn factor(round: &Round<'_>) -> Option<Copies> {
    round.rewrite(|last, copies| {
        Kind::of(last).filter(|&kind| kind == Kind::Sum)?;
        let chain = Chain::ending_at(round, last)?;
        let groups = by_common_factor(round, &chain.terms)?;
        let terms = groups
            .iter()
            .map(|(factor, group)| factored(*factor, group, copies));
        let joined = || {
            let terms = terms.collect::<Option<Terms<'_>>>()?;
            Some(Kind::Sum.join_by_rate(terms)?.signed())
        };
        round.risking(last, || chain.change(), joined)
    })
}

/// The terms, each under the one of its factors that the most terms have. `None` if no two have one
/// in common.
fn by_common_factor<'b>(
    round: &Round<'b>,
    terms: &[Term<'b>],
) -> Option<Vec<(Expr<'b>, Terms<'b>)>> {
    let factors = |term: &Term<'b>| {
        let is_free = term.value.varies() && round.sole_user(term.value).is_some();
        let pair = is_free.then(|| term.value.operands(Op::Multiply)).flatten();
        pair.unwrap_or([term.value; 2])
    };
    let is_shared = |term: &&Term<'b>| factors(term).iter().any(|&x| round.sole_user(x).is_none());
    terms.iter().filter(is_shared).nth(1)?;
    let mut counts: HashMap<NodeId, usize> = HashMap::new();
    for [a, b] in terms.iter().map(factors) {
        *counts.entry(a.id()).or_default() += 1;
        *counts.entry(b.id()).or_default() += usize::from(a != b);
    }
    let mut places: HashMap<NodeId, usize> = HashMap::new();
    let mut groups: Vec<(Expr<'b>, Terms<'b>)> = Vec::new();
    for term in terms {
        let [a, b] = factors(term);
        let factor = if counts[&b.id()] > counts[&a.id()] {
            b
        } else {
            a
        };
        let place = *places.entry(factor.id()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((factor, Terms::new()));
        }
        groups[place].1.push(*term);
    }
    (groups.len() < terms.len()).then_some(groups)
}

/// The sum of `group`, each of whose terms is `factor` or a product with it.
fn factored<'b>(factor: Expr<'b>, group: &[Term<'b>], copies: &Copies) -> Option<Term<'b>> {
    if let [term] = group {
        return Some(term.with(copies.of(term.value)));
    }
    let cofactor = |term: &Term<'b>| match term.value.operands(Op::Multiply) {
        Some([a, b]) if term.value != factor => {
            term.with(copies.of(if a == factor { b } else { a }))
        }
        _ => term.with(factor.builder().constant(1.0)),
    };
    let sum = Kind::Sum.join_by_rate(group.iter().map(cofactor))?;
    Some(sum.with(product(copies.of(factor), sum.value)?))
}

impl<'b> Chain<'b> {
    /// The chain whose result is `last`, unless `last` is inside a longer one.
    fn ending_at(round: &Round<'b>, last: Expr<'b>) -> Option<Chain<'b>> {
        let kind = Kind::of(last)?;
        if round.sole_user(last).and_then(Kind::of) == Some(kind) {
            return None;
        }
        let mut chain = Chain {
            kind,
            terms: Terms::new(),
            broadcasts: 0,
        };
        let mut open: Terms<'b> = smallvec::smallvec![Term {
            value: last,
            is_negated: false
        }];
        while let Some(term) = open.pop() {
            let Term { value, is_negated } = term;
            if value != last && !kind.is_link(round, value) {
                chain.terms.push(term);
                continue;
            }
            let first = open.len();
            for (at, argument) in value.arguments().enumerate() {
                let flips = matches!((value.op()?, at), (Op::Subtract, 1) | (Op::Negate, _));
                chain.broadcasts += usize::from(argument.ty() != value.ty());
                open.push(Term {
                    value: argument,
                    is_negated: is_negated != flips,
                });
            }
            open[first..].reverse();
        }
        Some(chain)
    }

    /// What joining the terms in another order can do.
    fn change(&self) -> Change {
        let ranges = self.terms.iter().map(|term| match term.is_negated {
            true => term.value.range().negated(),
            false => term.value.range(),
        });
        match self.kind {
            Kind::Sum => Change::sum(ranges),
            Kind::Product => Change::product(ranges),
        }
    }
}

impl Kind {
    /// Whether a chain of this kind goes on through `value`.
    #[inline]
    fn is_link<'b>(self, round: &Round<'b>, value: Expr<'b>) -> bool {
        round.sole_user(value).is_some() && Kind::of(value) == Some(self)
    }

    #[inline]
    fn of(call: Expr<'_>) -> Option<Kind> {
        let kind = match call.op()? {
            Op::Add | Op::Subtract | Op::Negate => Kind::Sum,
            Op::Multiply => Kind::Product,
            _ => return None,
        };
        call.varies().then_some(kind)
    }

    /// Joins what does not vary, the scalars and the vectors among themselves, then with each other.
    fn join_by_rate<'b>(self, terms: impl IntoIterator<Item = Term<'b>>) -> Option<Term<'b>> {
        let [mut steady, mut scalars, mut vectors] = [None; 3];
        for term in terms {
            let group = match term.value.ty() {
                _ if !term.value.varies() => &mut steady,
                Type::Float => &mut scalars,
                _ => &mut vectors,
            };
            *group = Some(self.join(*group, term)?);
        }
        let is_scalar = steady.is_some_and(|term| term.value.ty() == Type::Float);
        let order = if is_scalar {
            [scalars, steady, vectors]
        } else {
            [scalars, vectors, steady]
        };
        let mut groups = order.into_iter().flatten();
        groups.try_fold(None, |joined, group| self.join(joined, group).map(Some))?
    }

    /// `None` if constants overflow.
    fn join<'b>(self, so_far: Option<Term<'b>>, next: Term<'b>) -> Option<Term<'b>> {
        let Some(so_far) = so_far else {
            return Some(next);
        };
        let (a, b) = (so_far.value, next.value);
        let value = match (self, so_far.is_negated, next.is_negated) {
            (Kind::Product, ..) => product(a, b)?,
            (Kind::Sum, false, true) => finite(a - b)?,
            (Kind::Sum, true, false) => finite(b - a)?,
            (Kind::Sum, ..) => finite(a + b)?,
        };
        Some(Term {
            value,
            is_negated: so_far.is_negated && next.is_negated,
        })
    }
}

impl<'b> Term<'b> {
    fn with(self, value: Expr<'b>) -> Term<'b> {
        Term { value, ..self }
    }

    fn signed(self) -> Expr<'b> {
        if self.is_negated {
            -self.value
        } else {
            self.value
        }
    }
}

//! Weighted sums that stay as simple as their terms allow.

use crate::closure::algebra::Algebra;
use crate::dag::Expr;
use crate::value::Rate;

/// A weight and a value.
pub(super) type Term<'b> = (Expr<'b>, Expr<'b>);

/// Adds up the weights of equal values, so that a texture is multiplied once.
pub(super) fn gathered<'b>(terms: &[Term<'b>]) -> Vec<Term<'b>> {
    let mut places = hashbrown::HashMap::new();
    let mut gathered: Vec<Term<'b>> = Vec::new();
    for &(weight, value) in terms {
        let place = *places.entry(value.id()).or_insert(gathered.len());
        match gathered.get_mut(place) {
            Some(known) => known.0 = known.0.plus(weight),
            None => gathered.push((weight, value)),
        }
    }
    gathered
}

/// The mean of values, each after its weight. Where all weights are 0, all count alike.
pub(super) fn mean<'b>(terms: &[Term<'b>]) -> Option<Expr<'b>> {
    let mut terms = gathered(terms).into_iter();
    let floored = |weight: Expr<'b>| weight.max(1e-12);
    let (weight, first) = terms.next()?;
    let add = |(total, mean): Term<'b>, (weight, value)| {
        let total = total + floored(weight);
        (total, mean.lerp(value, floored(weight) / total))
    };
    Some(terms.fold((floored(weight), first), add).1)
}

/// A constant that only rounding parts from 0 or 1 as that, so that it costs the pixel nothing.
pub(super) fn rounded(x: Expr<'_>) -> Expr<'_> {
    let known = settled(x).value();
    let is_near = |end: &f32| known.is_some_and(|x| x.components().all(|x| (x - end).abs() < 1e-6));
    ([0.0, 1.0].into_iter().find(is_near)).map_or(x, |end| x.literal(end))
}

/// `x`, as a literal if it is constant. What the rules decide must not depend on the optimiser.
pub(super) fn settled(x: Expr<'_>) -> Expr<'_> {
    let value = (x.rate() == Rate::Constant).then(|| x.default_value());
    (value.flatten()).map_or(x, |value| x.builder().constant(value))
}

//! How much light gets to each lobe through the mixes, products and layers above it.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::sums::settled;
use super::{albedo, tally};
use crate::closure::algebra::Algebra;
use crate::closure::lower;
use crate::dag::{Expr, NodeId};
use crate::op::Op;
use crate::op::closure::{Add, Call, Layer, LayerVolume, Mix, Multiply};
use crate::value::Type;

/// Where a lobe lies among the layers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Bottom,
    /// Above others, none of which has a highlight.
    AboveMatte,
    AboveHighlight,
}

/// Three shares of the light, each a scalar or a colour.
#[derive(Clone, Copy)]
pub(super) struct Shares<'b> {
    /// As if clear layers took nothing: how much of the surface is meant.
    pub cover: Expr<'b>,
    /// Of the light from the viewer's side.
    pub lit: Expr<'b>,
    /// Of what is seen through the surface.
    pub behind: Expr<'b>,
}

impl<'b> Shares<'b> {
    fn all(share: Expr<'b>) -> Shares<'b> {
        let [cover, lit, behind] = [share; 3];
        Shares { cover, lit, behind }
    }

    fn zip(self, other: Shares<'b>, join: impl Fn(Expr<'b>, Expr<'b>) -> Expr<'b>) -> Shares<'b> {
        Shares {
            cover: join(self.cover, other.cover),
            lit: join(self.lit, other.lit),
            behind: join(self.behind, other.behind),
        }
    }

    fn times(self, factor: Expr<'b>) -> Shares<'b> {
        self.zip(Shares::all(factor), Expr::times)
    }
}

/// A closure, with the light that gets to it. A lobe's own weight is included.
#[derive(Clone, Copy)]
pub(super) struct Reached<'b> {
    pub closure: Expr<'b>,
    pub place: Place,
    pub shares: Shares<'b>,
}

/// A BSDF as its neighbours in a stack see it.
#[derive(Clone, Copy)]
struct Outside<'b> {
    passing: Shares<'b>,
    has_highlight: bool,
}

type Outsides<'b> = HashMap<NodeId, Outside<'b>>;

/// The lobes of `bsdf` that can be seen, in an order that the graph alone decides.
pub(super) fn lobes(bsdf: Expr<'_>) -> Vec<Reached<'_>> {
    let order = operands_first(bsdf);
    let mut outsides = Outsides::new();
    for &closure in &order {
        outsides.insert(closure.id(), outside(closure, &outsides));
    }
    let ranks = HashMap::<_, _>::from_iter(order.iter().map(|x| x.id()).zip(0_usize..));
    let key = |part: &Reached<'_>| (ranks[&part.closure.id()], part.place);

    let root = Reached {
        closure: bsdf,
        place: Place::Bottom,
        shares: Shares::all(bsdf.literal(1.0)),
    };
    let (mut waiting, mut lobes) = (BTreeMap::from([(key(&root), root)]), Vec::new());
    while let Some((_, whole)) = waiting.pop_last() {
        if let Some(weight) = weight_of(whole.closure) {
            let shares = whole.shares.times(weight);
            lobes.push(Reached { shares, ..whole });
        }
        for part in parts(whole, &outsides) {
            let known = waiting.entry(key(&part));
            known
                .and_modify(|known| known.shares = known.shares.zip(part.shares, Expr::plus))
                .or_insert(part);
        }
    }
    lobes.retain(|lobe| !settled(lobe.shares.cover).is_all(0.0));
    lobes.reverse();
    lobes
}

/// Each BSDF under `root` once, after its operands.
fn operands_first(root: Expr<'_>) -> Vec<Expr<'_>> {
    let (mut order, mut seen) = (Vec::new(), hashbrown::HashSet::new());
    let mut stack = vec![(root, false)];
    while let Some((closure, is_ready)) = stack.pop() {
        if is_ready {
            order.push(closure);
        } else if seen.insert(closure.id()) {
            stack.push((closure, true));
            let operands = closure.arguments().filter(|x| x.ty() == Type::Bsdf);
            stack.extend(operands.map(|operand| (operand, false)));
        }
    }
    order
}

/// `None` unless the closure is a lobe.
fn weight_of(closure: Expr<'_>) -> Option<Expr<'_>> {
    let is_lobe = matches!(closure.op()?, Op::Closure(own) if own.is_lobe());
    let weight = closure.argument(0).filter(|_| is_lobe)?;
    Some(settled(weight.max(0.0)))
}

/// What a closure hands to its operands.
fn parts<'b>(whole: Reached<'b>, outsides: &Outsides<'b>) -> Vec<Reached<'b>> {
    let part = |closure, shares| Reached {
        closure,
        shares,
        ..whole
    };
    let shares = whole.shares;
    match whole.closure.closure() {
        Some(Call::Layer(Layer { top, base })) => {
            let place = match outsides[&base.id()].has_highlight {
                true => Place::AboveHighlight,
                false if base.closure().is_some_and(is_empty) => whole.place,
                false => whole.place.max(Place::AboveMatte),
            };
            let below = shares.zip(outsides[&top.id()].passing, Expr::times);
            let top = part(top, shares);
            vec![Reached { place, ..top }, part(base, below)]
        }
        Some(Call::LayerVolume(LayerVolume { top, base })) => {
            let behind = shares.behind.times(unabsorbed(base));
            vec![part(top, Shares { behind, ..shares })]
        }
        Some(Call::Mix(Mix { a, b, t })) => [(a, 1.0 - t), (b, t)]
            .map(|(closure, share)| part(closure, shares.times(settled(share))))
            .into(),
        Some(Call::Add(Add { a, b })) => vec![part(a, shares), part(b, shares)],
        Some(Call::Multiply(Multiply { a, b })) => {
            vec![part(a, shares.times(settled(b.narrowed().saturate())))]
        }
        _ => Vec::new(),
    }
}

fn is_empty(call: Call<Expr<'_>>) -> bool {
    matches!(call, Call::EmptyBsdf)
}

fn unabsorbed(vdf: Expr<'_>) -> Expr<'_> {
    (-lower::radiance(vdf)).exp()
}

fn outside<'b>(closure: Expr<'b>, known: &Outsides<'b>) -> Outside<'b> {
    let [zero, one] = [0.0, 1.0].map(|x| closure.literal(x));
    let of = |operand: Expr<'b>| known[&operand.id()];
    let joined = |a, b, join: &dyn Fn(Expr<'b>, Expr<'b>) -> Expr<'b>| {
        let (a, b) = (of(a), of(b));
        let passing = a.passing.zip(b.passing, |a, b| settled(join(a, b)));
        (passing, a.has_highlight || b.has_highlight)
    };
    let weight = weight_of(closure).unwrap_or(zero);
    let left = |albedo: Expr<'b>| (1.0 - albedo.times(weight)).max(0.0);
    let (passing, has_highlight) = match closure.closure() {
        Some(Call::EmptyBsdf) => (Shares::all(one), false),
        Some(Call::Layer(Layer { top, base })) => {
            let is_hidden = of(top).passing.cover.is_all(0.0);
            joined(top, if is_hidden { top } else { base }, &Expr::times)
        }
        Some(Call::LayerVolume(LayerVolume { top, base })) => {
            let mut outside = of(top);
            outside.passing.behind = outside.passing.behind.times(unabsorbed(base));
            return outside;
        }
        Some(Call::Mix(Mix { a, b, t })) => match settled(t) {
            t if t.is_all(0.0) => return of(a),
            t if t.is_all(1.0) => return of(b),
            t => joined(a, b, &|a, b| if a == b { a } else { a.lerp(b, t) }),
        },
        Some(Call::Add(Add { a, b })) => joined(a, b, &|a, b| (a + b - 1.0).max(0.0)),
        Some(Call::Multiply(Multiply { a, .. })) => return of(a),
        Some(Call::Sheen(lobe)) => {
            let lit = left(tally::fibres(lobe)[0]);
            let all = Shares::all(one);
            (Shares { lit, ..all }, false)
        }
        Some(Call::Custom(lobe)) => {
            let passing = one.lerp(lobe.throughput.narrowed(), weight);
            (Shares::all(settled(passing)), false)
        }
        Some(Call::Hair(_)) => (Shares::all(zero), true),
        call => match call.and_then(tally::Boundary::of) {
            Some(boundary) => {
                let reflects = boundary.reflects.times(weight);
                let has_highlight = !settled(reflects).is_all(0.0);
                if boundary.is_conductor {
                    (Shares::all(zero), has_highlight)
                } else {
                    let albedo = albedo::of_facets(boundary.facing, boundary.grazing).mean();
                    let (lit, behind) = (left(albedo.times(boundary.reflects)), left(albedo));
                    let cover = one;
                    (Shares { cover, lit, behind }, has_highlight)
                }
            }
            None => (Shares::all(zero), false),
        },
    };
    Outside {
        passing,
        has_highlight,
    }
}

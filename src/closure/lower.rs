//! From a graph of closures to arithmetic on the directions of light and view.
//!
//! Two loops do it. Going down, the weights of mixes and products are gathered into one scale for
//! each lobe, so that they cost a light nothing. Going up, lobes are lowered and layers joined.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::algebra::{Algebra, blend, shortcut, unless_at, zip};
use super::frame::Frame;
use super::{diffuse, hair, microfacet, sheen, subsurface};
use crate::dag::{Expr, NodeId};
use crate::op::Op;
use crate::op::closure::{Add, Call, Layer, LayerVolume, Mix, Multiply};
use crate::value::Type;

/// A scalar or a colour each for one light, for the environment's reflection, and for what is seen
/// through the surface.
pub(super) type Terms<'b> = [Expr<'b>; 3];

/// What a BSDF does with light.
#[derive(Clone, Copy)]
pub(super) struct Answer<'b> {
    /// What reaches the viewer, times the scale that was asked for.
    pub response: Terms<'b>,
    /// The share that is left for a layer below.
    pub throughput: Terms<'b>,
}

impl<'b> Answer<'b> {
    pub fn opaque(direct: Expr<'b>, ambient: Expr<'b>) -> Answer<'b> {
        let zero = direct.literal(0.0);
        Answer {
            response: [direct, ambient, zero],
            throughput: [zero; 3],
        }
    }

    fn from_array([a, b, c, x, y, z]: [Expr<'b>; 6]) -> Answer<'b> {
        Answer {
            response: [a, b, c],
            throughput: [x, y, z],
        }
    }

    fn to_array(self) -> [Expr<'b>; 6] {
        let ([a, b, c], [x, y, z]) = (self.response, self.throughput);
        [a, b, c, x, y, z]
    }
}

/// What is asked of a closure.
#[derive(Clone, Copy)]
struct Request<'b> {
    closure: Expr<'b>,
    /// `None` if it has several users, which then scale it themselves.
    scale: Option<Expr<'b>>,
    /// Whether anything lies below it.
    covers: bool,
}

/// The closures under `root`, each before its operands.
fn requests(root: Expr<'_>) -> Vec<Request<'_>> {
    let first = Request {
        closure: root,
        scale: Some(root.literal(1.0)),
        covers: false,
    };
    // A node is newer than its operands, so all its users have been heard when its turn comes.
    let mut waiting = BTreeMap::from([(root.id().index(), first)]);
    let mut requests = Vec::new();
    while let Some((_, request)) = waiting.pop_last() {
        for part in parts(request) {
            waiting
                .entry(part.closure.id().index())
                .and_modify(|known| {
                    (known.scale, known.covers) = (None, known.covers || part.covers)
                })
                .or_insert(part);
        }
        requests.push(request);
    }
    requests
}

/// What a closure asks of its operands. Only BSDFs are scaled on the way down.
fn parts<'b>(request: Request<'b>) -> impl Iterator<Item = Request<'b>> {
    let (whole, covers) = (request.closure, request.covers);
    let scale = request.scale.unwrap_or_else(|| whole.literal(1.0));
    let part = move |closure, scale, covers| Request {
        closure,
        scale: Some(scale),
        covers,
    };
    let parts = match whole.closure().filter(|_| whole.ty() == Type::Bsdf) {
        Some(Call::Layer(Layer { top, base })) => {
            vec![part(top, scale, true), part(base, scale, covers)]
        }
        Some(Call::Mix(Mix { a, b, t })) => {
            vec![
                part(a, scale.times(1.0 - t), covers),
                part(b, scale.times(t), covers),
            ]
        }
        Some(Call::Multiply(Multiply { a, b })) => {
            vec![part(a, scale.times(b.narrowed().saturate()), covers)]
        }
        _ => {
            let operands = whole.arguments().filter(|x| x.ty().is_closure());
            operands
                .map(|operand| part(operand, scale, covers))
                .collect()
        }
    };
    parts.into_iter()
}

#[derive(Default)]
struct Lowering<'b> {
    /// Each BSDF, and whether its response has been scaled.
    answers: HashMap<NodeId, (Answer<'b>, bool)>,
    /// The radiance of each EDF, and the absorption of each VDF.
    amounts: HashMap<NodeId, Expr<'b>>,
    /// Whether a lobe's reflectance has a dip. The reference lets that take from the other lobes.
    may_be_negative: bool,
}

/// What a BSDF sends to the viewer.
pub(super) fn response(bsdf: Expr<'_>) -> Terms<'_> {
    let lowering = Lowering::of(bsdf);
    let response = lowering.answers[&bsdf.id()].0.response;
    response.map(|term| {
        if lowering.may_be_negative {
            term.max(0.0)
        } else {
            term
        }
    })
}

/// What an EDF sends to the viewer.
pub(crate) fn radiance(edf: Expr<'_>) -> Expr<'_> {
    Lowering::of(edf).amounts[&edf.id()]
}

impl<'b> Lowering<'b> {
    fn of(root: Expr<'b>) -> Lowering<'b> {
        let mut this = Lowering::default();
        for request in requests(root).into_iter().rev() {
            let closure = request.closure;
            let call = closure
                .closure()
                .expect("only a closure's call has a closure's type");
            if closure.ty() == Type::Bsdf {
                this.may_be_negative |=
                    matches!(call, Call::Schlick(lobe) if !lobe.color82.is_all(1.0));
                let answer = root
                    .builder()
                    .attributed_to(closure, || this.answer(call, request));
                this.answers
                    .insert(closure.id(), (answer, request.scale.is_some()));
            } else {
                let amount = this.amount(call, closure.literal(0.0));
                this.amounts.insert(closure.id(), amount);
            }
        }
        this
    }

    fn amount(&self, call: Call<Expr<'b>>, zero: Expr<'b>) -> Expr<'b> {
        let of = |closure: Expr<'b>| self.amounts[&closure.id()];
        match call {
            Call::UniformEdf(emitter) => emitter.color.narrowed(),
            Call::AbsorptionVdf(volume) => volume.absorption.narrowed(),
            Call::SchlickEdf(emitter) => {
                let slant = 1.0 - Frame::new(zero.builder().input(Op::Normal)).cos_view;
                let [facing, grazing] = [emitter.color0, emitter.color90].map(Expr::narrowed);
                of(emitter.base).times(facing.lerp(grazing, slant.saturate().pow(emitter.exponent)))
            }
            Call::Mix(Mix { a, b, t }) => blend(t, || [of(a)], || [of(b)])[0],
            Call::Add(Add { a, b }) => of(a).plus(of(b)),
            Call::Multiply(Multiply { a, b }) => of(a).times(b.narrowed()),
            _ => zero,
        }
    }

    /// The answer that `part` asked for.
    fn part(&self, part: Request<'b>) -> Answer<'b> {
        match (self.answers[&part.closure.id()], part.scale) {
            ((answer, false), Some(scale)) => Answer {
                response: answer.response.map(|term| term.times(scale)),
                ..answer
            },
            ((answer, _), _) => answer,
        }
    }

    fn answer(&self, call: Call<Expr<'b>>, request: Request<'b>) -> Answer<'b> {
        let [zero, one] = [0.0, 1.0].map(|x| request.closure.literal(x));
        let mut parts = parts(request);
        let mut next = || self.part(parts.next().expect("each operand is a part"));
        // What nothing will use is not built.
        let below = |throughput: &dyn Fn() -> Terms<'b>| {
            if request.covers {
                throughput()
            } else {
                [zero; 3]
            }
        };
        let (response, throughput) = match call {
            Call::EmptyBsdf => ([zero; 3], [one; 3]),
            Call::BlackBsdf => ([zero; 3], [zero; 3]),
            Call::Multiply(_) => return next(),
            Call::Layer(_) => {
                let (top, base) = (next(), next());
                let seen = zip(base.response, top.throughput, Expr::times);
                let throughput = || zip(top.throughput, base.throughput, Expr::times);
                (zip(top.response, seen, Expr::plus), below(&throughput))
            }
            Call::LayerVolume(LayerVolume { base, .. }) => {
                let (top, passing) = (next(), [one, one, (-self.amounts[&base.id()]).exp()]);
                let throughput = || zip(top.throughput, passing, Expr::times);
                (zip(top.response, passing, Expr::times), below(&throughput))
            }
            Call::Mix(Mix { t, .. }) => {
                let (a, b) = (next(), next());
                let sum = |a, b| unless_at(t, 1.0, a).plus(unless_at(t, 0.0, b));
                let throughput = || blend(t, || a.throughput, || b.throughput);
                (zip(a.response, b.response, sum), below(&throughput))
            }
            Call::Add(_) => {
                let (a, b) = (next(), next());
                let throughput = || zip(a.throughput, b.throughput, |a, b| (a + b - 1.0).max(0.0));
                (zip(a.response, b.response, Expr::plus), below(&throughput))
            }
            _ => return lobe(call, request.closure, request.scale.unwrap_or(one)),
        };
        Answer {
            response,
            throughput,
        }
    }
}

/// A lobe, which the shader skips while a uniform weight is 0.
fn lobe<'b>(call: Call<Expr<'b>>, closure: Expr<'b>, scale: Expr<'b>) -> Answer<'b> {
    let authored = closure.argument(0).expect("a lobe has a weight");
    let lowered = || {
        let weight = authored.max(0.0);
        let scale = scale.times(weight);
        let answer = match call {
            Call::OrenNayar(lobe) => diffuse::oren_nayar(lobe, scale),
            Call::Burley(lobe) => diffuse::burley(lobe, scale),
            Call::Translucent(lobe) => diffuse::translucent(lobe, scale),
            Call::Custom(lobe) => diffuse::custom(lobe, weight, scale),
            Call::Subsurface(lobe) => subsurface::subsurface(lobe, scale),
            Call::Sheen(lobe) => sheen::sheen(lobe, weight, scale),
            Call::Dielectric(lobe) => microfacet::dielectric(lobe, weight, scale),
            Call::Conductor(lobe) => microfacet::conductor(lobe, scale),
            Call::Metal(lobe) => microfacet::metal(lobe, scale),
            Call::Schlick(lobe) => microfacet::schlick(lobe, weight, scale),
            Call::Hair(lobe) => hair::hair(lobe, scale),
            _ => unreachable!("every other BSDF combines closures"),
        };
        answer.to_array()
    };
    let absent = || {
        let is_opaque = matches!(closure.op(), Some(Op::Closure(lobe)) if lobe.is_opaque());
        let [zero, left] = [0.0, f32::from(!is_opaque)].map(|x| closure.literal(x));
        [zero, zero, zero, left, left, left]
    };
    Answer::from_array(shortcut(authored.above_zero(), lowered, absent))
}

//! The rules: which part of the fixed surface each lobe goes into, and with how much light.

use std::f32::consts::PI;

use super::reach::{Place, Reached, Shares};
use super::sums::settled;
use super::{Rule, albedo};
use crate::closure::algebra::{Algebra, when};
use crate::closure::fresnel::{Fresnel, artistic_ior, reflectance};
use crate::dag::{Builder, Expr};
use crate::depends::Depends;
use crate::op::Op;
use crate::op::closure::{Call, Conductor, Custom, Facets, Hair, OrenNayar, Sheen};

/// Light that takes the base colour.
#[derive(Clone, Copy)]
pub(super) struct Body<'b> {
    pub color: Expr<'b>,
    /// The factor on the colour that gives the albedo.
    pub amount: Expr<'b>,
    /// The same, as if clear layers took nothing.
    pub cover: Expr<'b>,
    pub normal: Expr<'b>,
}

/// A lobe of microfacets, whatever gives its reflectance.
#[derive(Clone, Copy)]
pub(super) struct Boundary<'b> {
    pub facing: Expr<'b>,
    pub grazing: Expr<'b>,
    pub tint: Expr<'b>,
    /// Only a dielectric has one.
    pub ior: Option<Expr<'b>>,
    /// 0 or 1.
    pub reflects: Expr<'b>,
    pub transmits: Expr<'b>,
    pub is_conductor: bool,
    pub facets: Facets<Expr<'b>>,
}

/// A boundary's reflection.
#[derive(Clone, Copy)]
pub(super) struct Highlight<'b> {
    pub boundary: Boundary<'b>,
    /// The factors on its reflectance, as for a [`Body`].
    pub amount: Expr<'b>,
    pub cover: Expr<'b>,
}

pub(super) struct Fuzz<'b> {
    pub albedo: Expr<'b>,
    pub alpha: Expr<'b>,
    pub normal: Expr<'b>,
}

/// The lobes of a graph, by the part of the surface that they go into.
pub(super) struct Tally<'b> {
    pub builder: &'b Builder,
    pub diffuse: Vec<Body<'b>>,
    pub translucent: Vec<Body<'b>>,
    pub glass: Vec<(Body<'b>, Boundary<'b>)>,
    pub metals: Vec<Highlight<'b>>,
    pub specular: Vec<Highlight<'b>>,
    pub coats: Vec<Highlight<'b>>,
    pub sheen: Vec<Fuzz<'b>>,
}

impl<'b> Tally<'b> {
    pub fn of(builder: &'b Builder, lobes: &[Reached<'b>]) -> Tally<'b> {
        let mut tally = Tally {
            builder,
            diffuse: Vec::new(),
            translucent: Vec::new(),
            glass: Vec::new(),
            metals: Vec::new(),
            specular: Vec::new(),
            coats: Vec::new(),
            sheen: Vec::new(),
        };
        for &lobe in lobes {
            tally.add(lobe, lobes.len() == 1);
        }
        // A surface that is all metal has no specular layer.
        if !tally.metals.is_empty() && tally.bodies().next().is_none() {
            tally.metals.append(&mut tally.specular);
        }
        tally
    }

    /// All that lies below the specular layer.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'b>> + Clone {
        let glass = self.glass.iter().map(|(body, _)| body);
        (self.diffuse.iter().chain(&self.translucent).chain(glass)).copied()
    }

    fn add(&mut self, reached: Reached<'b>, is_alone: bool) {
        let Shares { cover, lit, .. } = reached.shares;
        let body = |color: Expr<'b>, kept: Expr<'b>, normal| Body {
            color: color.narrowed(),
            amount: lit.times(kept),
            cover: cover.times(kept),
            normal,
        };
        let one = lit.literal(1.0);
        let mut diffuse = |color, kept, normal| {
            let (kept, rule) = match is_alone {
                true => (one, Rule::Matte),
                false => (kept, Rule::Diffuse),
            };
            self.diffuse.push(body(color, kept, normal));
            rule
        };
        let call = reached.closure.closure().expect("a lobe is a closure");
        let rule = match call {
            Call::OrenNayar(lobe) => diffuse(lobe.color, kept_by(lobe), lobe.normal),
            Call::Burley(lobe) => {
                diffuse(lobe.color, albedo::of_burley(lobe.roughness), lobe.normal)
            }
            Call::Subsurface(lobe) => diffuse(lobe.color, one, lobe.normal),
            Call::Custom(lobe) => {
                diffuse(color_of(lobe), one, lobe.normal);
                Rule::Custom
            }
            Call::Hair(lobe) => {
                diffuse(glow_of(lobe), one, lobe.normal);
                self.specular.push(Highlight {
                    boundary: Boundary::of_hair(lobe),
                    amount: lit.times(lobe.tint_r.narrowed()),
                    cover,
                });
                Rule::Hair
            }
            Call::Translucent(lobe) => {
                self.translucent.push(body(lobe.color, one, lobe.normal));
                Rule::Translucent
            }
            Call::Sheen(lobe) => {
                let [albedo, alpha] = fibres(lobe);
                self.sheen.push(Fuzz {
                    albedo: lobe.color.narrowed().times(lit * albedo),
                    alpha,
                    normal: lobe.normal,
                });
                Rule::Sheen
            }
            _ => {
                let boundary = Boundary::of(call).expect("every other lobe has facets");
                return self.add_boundary(reached, boundary);
            }
        };
        rule.record(reached.closure);
    }

    fn add_boundary(&mut self, reached: Reached<'b>, boundary: Boundary<'b>) {
        let Shares { cover, lit, behind } = reached.shares;
        let is_glass = !boundary.transmits.is_all(0.0);
        if is_glass {
            let albedo = albedo::of_facets(boundary.facing, boundary.grazing);
            let body = Body {
                color: boundary.tint,
                amount: (behind.times(boundary.transmits)).times((1.0 - albedo).max(0.0)),
                cover: cover.times(boundary.transmits),
                normal: boundary.facets.normal,
            };
            self.glass.push((body, boundary));
            Rule::Glass.record(reached.closure);
        }
        if boundary.reflects.is_all(0.0) {
            return;
        }
        // Schlick's lobe serves for both. It is a metal if nothing is seen through it.
        let is_opaque = boundary.ior.is_none() && !is_glass && reached.place == Place::Bottom;
        let (part, rule) = match reached.place {
            _ if boundary.is_conductor || is_opaque => (&mut self.metals, Rule::Metal),
            Place::AboveHighlight => (&mut self.coats, Rule::Coat),
            _ => (&mut self.specular, Rule::Specular),
        };
        let factor = boundary.tint.times(boundary.reflects);
        part.push(Highlight {
            boundary,
            amount: lit.times(factor),
            cover: cover.times(factor),
        });
        rule.record(reached.closure);
    }
}

impl<'b> Boundary<'b> {
    pub fn of(call: Call<Expr<'b>>) -> Option<Boundary<'b>> {
        let flag = |is_on: Expr<'b>| settled(is_on.to_float());
        Some(match call {
            Call::Dielectric(lobe) => Boundary {
                tint: settled(lobe.tint.max(0.0)).narrowed(),
                reflects: flag(lobe.reflects),
                transmits: flag(lobe.transmits),
                ..Boundary::dielectric(lobe.ior, lobe.facets)
            },
            Call::Schlick(lobe) => Boundary {
                grazing: lobe.color90.narrowed(),
                reflects: flag(lobe.reflects),
                transmits: flag(lobe.transmits),
                is_conductor: false,
                ..Boundary::conductor(lobe.color0, lobe.facets)
            },
            Call::Conductor(lobe) => Boundary::conductor(reflectivity_of(lobe), lobe.facets),
            Call::Metal(lobe) => Boundary::conductor(lobe.reflectivity.saturate(), lobe.facets),
            _ => return None,
        })
    }

    fn conductor(facing: Expr<'b>, facets: Facets<Expr<'b>>) -> Boundary<'b> {
        let one = facing.literal(1.0);
        Boundary {
            facing: facing.narrowed(),
            grazing: one,
            tint: one,
            ior: None,
            reflects: one,
            transmits: facing.literal(0.0),
            is_conductor: true,
            facets,
        }
    }

    fn dielectric(ior: Expr<'b>, facets: Facets<Expr<'b>>) -> Boundary<'b> {
        Boundary {
            ior: Some(ior),
            is_conductor: false,
            ..Boundary::conductor(reflectance(ior), facets)
        }
    }

    /// A fibre's highlight is as narrow along it as its cuticle is smooth, and wraps around it.
    fn of_hair(lobe: Hair<Expr<'b>>) -> Boundary<'b> {
        let along = lobe.roughness_r.lane(0).saturate().sqrt() * 0.5;
        let facets = Facets {
            roughness: along.extend(along.lerp(1.0, 0.5)),
            normal: lobe.normal,
            tangent: lobe.curve_direction,
            ..Facets::new(along.builder())
        };
        Boundary::dielectric(lobe.ior, facets)
    }
}

/// The albedo of a white sheen, and the α of ours that stands for it.
pub(super) fn fibres(lobe: Sheen<Expr<'_>>) -> [Expr<'_>; 2] {
    let ours = || {
        let alpha = lobe.roughness.saturate();
        [albedo::of_sheen(alpha), alpha]
    };
    when(lobe.zeltner, || albedo::of_fuzz(lobe.roughness), ours)
}

/// What a rough diffuse lobe keeps of its colour.
fn kept_by(lobe: OrenNayar<Expr<'_>>) -> Expr<'_> {
    if lobe.roughness.is_all(0.0) {
        return lobe.roughness.literal(1.0);
    }
    let [kept] = when(
        lobe.energy_compensation,
        || [albedo::of_compensated(lobe.color, lobe.roughness)],
        || [albedo::of_oren_nayar(lobe.roughness)],
    );
    kept
}

/// The albedo, or else that of a diffuse lobe which is as bright under a light straight above.
fn color_of(lobe: Custom<Expr<'_>>) -> Expr<'_> {
    if !settled(lobe.albedo).is_all(0.0) {
        return lobe.albedo;
    }
    let builder = lobe.albedo.builder();
    let from_above = builder.substitute(&[lobe.response], Depends::LIGHT, |call, _| {
        (call.op() == Some(Op::LightDirection)).then(|| lobe.normal.normalize())
    });
    // A toon's response is often its colour, with no division by π. Its hue must survive.
    let color = (from_above[0] * PI).max(0.0);
    color / largest(color).max(1.0)
}

/// The colour of the light that comes back after it has crossed a fibre twice.
fn glow_of(lobe: Hair<Expr<'_>>) -> Expr<'_> {
    let unabsorbed = (lobe.absorption_coefficient.max(0.0) * -2.0).exp();
    (lobe.tint_tt + lobe.tint_trt) * 0.125 * unabsorbed
}

pub(super) fn largest(color: Expr<'_>) -> Expr<'_> {
    match color.narrowed() {
        grey if grey.ty().width() == 1 => grey,
        color => color.lane(0).max(color.lane(1)).max(color.lane(2)),
    }
}

/// A conductor's reflectance at normal incidence. Exporters make its indices from that very
/// colour, and then neither the way there nor the way back need be computed.
fn reflectivity_of(lobe: Conductor<Expr<'_>>) -> Expr<'_> {
    let (ior, extinction) = (lobe.ior, lobe.extinction);
    let authored = || {
        let quotient = extinction.operands::<1>(Op::Sqrt)?[0].argument(0)?;
        let [_, divisor] = quotient.operands(Op::Divide)?;
        let [_, limited] = divisor.operands(Op::Subtract)?;
        let edge = ior.operands::<3>(Op::Lerp).map(|[_, _, edge]| edge);
        let edge = edge.unwrap_or_else(|| ior.literal([1.0; 3]));
        let colors = [limited.argument(0)?, limited];
        let is_source = |color| artistic_ior(color, edge) == [ior, extinction];
        colors.into_iter().any(is_source).then_some(limited)
    };
    authored().unwrap_or_else(|| Fresnel::Conductor { ior, extinction }.ends()[0])
}

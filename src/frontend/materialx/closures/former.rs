//! Closures that MaterialX had before 1.39, as its own upgrade reads them.

use super::lobes::{facets, nanometres};
use crate::dag::Expr;
use crate::frontend::materialx::{Input, definitions};
use crate::op::closure::{Call, Conductor, Dielectric, Facets, Metal, Schlick, Sheen};
use crate::value::Type::{Bsdf, Vdf};

/// A film reaches so many closures below it, which bounds the recursion and keeps a stack of films linear.
const FILM_REACH: usize = 64;

definitions! {
    // In 1.37 a lobe took what lies below it as an input.
    "dielectric_brdf" | "dielectric_btdf" (
        node, weight: float(1.0), tint: float3(1.0), ior: float(1.5), base, interior,
        roughness, normal, tangent, distribution,
    ) {
        let is_reflection = node.category() == "dielectric_brdf";
        let (reflects, transmits) = (node.expr(is_reflection), node.expr(!is_reflection));
        let facets = facets(roughness, normal, tangent, distribution);
        let lobe = Dielectric { weight, tint, ior, reflects, transmits, rough_film: node.expr(true), facets };
        lobe.call().over(if is_reflection { base.closure(Bsdf) } else { interior.closure(Vdf) })
    }
    "conductor_brdf" (
        node, weight: float(1.0), reflectivity: float3([0.944, 0.776, 0.373]),
        edge_color: float3([0.998, 0.981, 0.751]), roughness, normal, tangent, distribution,
    ) {
        Metal { weight, reflectivity, edge_color, facets: facets(roughness, normal, tangent, distribution) }.call()
    }
    "generalized_schlick_brdf" (
        node, weight: float(1.0), color0: float3(1.0), color90: float3(1.0), exponent: float(5.0),
        base: closure(Bsdf), roughness, normal, tangent, distribution,
    ) {
        let facets = facets(roughness, normal, tangent, distribution);
        Schlick { weight, color0, color90, exponent, facets, ..Schlick::new(node.builder()) }.call().over(base)
    }
    "sheen_brdf" (
        node, weight: float(1.0), color: float3(1.0), roughness: float(0.3), normal: normal(), base: closure(Bsdf),
    ) {
        Sheen { weight, color, roughness, normal, zeltner: node.expr(false) }.call().over(base)
    }

    // Until it is layered, a film is held by a lobe that neither reflects nor transmits.
    "thin_film_bsdf" | "thin_film_brdf" (node, thickness, ior: float(1.5), base) {
        let mut film = Dielectric { ior: node.expr(1.0), reflects: node.expr(false), ..Dielectric::new(node.builder()) };
        (film.facets.thinfilm_thickness, film.facets.thinfilm_ior) = (nanometres(thickness, 550.0), ior);
        if base.is_authored() { layer(film.call(), base) } else { film.call() }
    }
}

/// The BSDF `top` over the BSDF at `base`. A film becomes part of each reflecting lobe below it.
pub(super) fn layer<'b>(top: Expr<'b>, base: Input<'_, 'b>) -> Expr<'b> {
    let below = base.closure(Bsdf);
    let film = match top.closure() {
        Some(Call::Dielectric(lobe)) if lobe.reflects.is_all(0.0) && lobe.transmits.is_all(0.0) => {
            lobe.facets
        }
        _ => return top.over(below),
    };
    let mut reach = FILM_REACH;
    coated(below, &film, &mut reach).unwrap_or_else(|| {
        let message =
            format!("a thin film cannot lie over more than {FILM_REACH} closures, and is left out");
        base.warn(crate::Code::Limit, message);
        below
    })
}

fn coated<'b>(bsdf: Expr<'b>, film: &Facets<Expr<'b>>, reach: &mut usize) -> Option<Expr<'b>> {
    *reach = reach.checked_sub(1)?;
    let Facets {
        thinfilm_thickness,
        thinfilm_ior,
        ..
    } = *film;
    let coat = |facets| Facets {
        thinfilm_thickness,
        thinfilm_ior,
        ..facets
    };
    Some(match bsdf.closure()? {
        Call::Dielectric(lobe) if lobe.reflects.is_all(1.0) => Dielectric {
            facets: coat(lobe.facets),
            ..lobe
        }
        .call(),
        Call::Schlick(lobe) if lobe.reflects.is_all(1.0) => Schlick {
            facets: coat(lobe.facets),
            ..lobe
        }
        .call(),
        Call::Conductor(lobe) => Conductor {
            facets: coat(lobe.facets),
            ..lobe
        }
        .call(),
        Call::Metal(lobe) => Metal {
            facets: coat(lobe.facets),
            ..lobe
        }
        .call(),
        _ => {
            let operand = |x: Expr<'b>| {
                if x.ty() == Bsdf {
                    coated(x, film, reach)
                } else {
                    Some(x)
                }
            };
            let operands: Vec<_> = bsdf.arguments().map(operand).collect::<Option<_>>()?;
            bsdf.builder().apply(bsdf.op()?, &operands)
        }
    })
}

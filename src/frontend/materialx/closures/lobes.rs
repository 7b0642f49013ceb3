//! The BSDFs of the physically based library.

use crate::dag::Expr;
use crate::frontend::materialx::document::Key;
use crate::frontend::materialx::{Data, Input, definitions};
use crate::op::closure::{
    Burley, Conductor, Dielectric, Facets, Hair, OrenNayar, Schlick, Sheen, Subsurface, Translucent,
};

definitions! {
    "oren_nayar_diffuse_bsdf" | "diffuse_brdf" (
        node, weight: float(1.0), color: float3(0.18), roughness: float(0.0), normal: normal(),
        energy_compensation: boolean(false),
    ) {
        OrenNayar { weight, color, roughness, normal, energy_compensation }.call()
    }
    "burley_diffuse_bsdf" | "burley_diffuse_brdf" (
        node, weight: float(1.0), color: float3(0.18), roughness: float(0.0), normal: normal(),
    ) {
        Burley { weight, color, roughness, normal }.call()
    }
    "translucent_bsdf" | "diffuse_btdf" (node, weight: float(1.0), color: float3(1.0), normal: normal()) {
        Translucent { weight, color, normal }.call()
    }
    "subsurface_bsdf" | "subsurface_brdf" (
        node, weight: float(1.0), color: float3(0.18), radius: float3(1.0), normal: normal();
        anisotropy: lost(0.0),
    ) {
        Subsurface { weight, color, radius, normal }.call()
    }
    "sheen_bsdf" (
        node, weight: float(1.0), color: float3(1.0), roughness: float(0.3), normal: normal(), mode,
    ) {
        let zeltner = node.expr(mode.choice(&[("conty_kulla", false), ("zeltner", true)]));
        Sheen { weight, color, roughness, normal, zeltner }.call()
    }
    "dielectric_bsdf" (
        node, weight: float(1.0), tint: float3(1.0), ior: float(1.5), scatter_mode,
        roughness, thinfilm_thickness, thinfilm_ior, normal, tangent, retroreflective, distribution,
    ) {
        let [reflects, transmits] = scatters(scatter_mode);
        let facets = finished(facets(roughness, normal, tangent, distribution), thinfilm_thickness, thinfilm_ior, retroreflective);
        Dielectric { weight, tint, ior, reflects, transmits, rough_film: node.expr(true), facets }.call()
    }
    "conductor_bsdf" (
        node, weight: float(1.0), ior: float3([0.183, 0.421, 1.373]), extinction: float3([3.424, 2.346, 1.77]),
        roughness, thinfilm_thickness, thinfilm_ior, normal, tangent, retroreflective, distribution,
    ) {
        let facets = finished(facets(roughness, normal, tangent, distribution), thinfilm_thickness, thinfilm_ior, retroreflective);
        Conductor { weight, ior, extinction, facets }.call()
    }
    "generalized_schlick_bsdf" (
        node, weight: float(1.0), color0: float3(1.0), color82: float3(1.0), color90: float3(1.0),
        exponent: float(5.0), scatter_mode,
        roughness, thinfilm_thickness, thinfilm_ior, normal, tangent, retroreflective, distribution,
    ) {
        let [reflects, transmits] = scatters(scatter_mode);
        let facets = finished(facets(roughness, normal, tangent, distribution), thinfilm_thickness, thinfilm_ior, retroreflective);
        Schlick { weight, color0, color82, color90, exponent, reflects, transmits, facets }.call()
    }
    "chiang_hair_bsdf" (
        node, tint_r "tint_R": float3(1.0), tint_tt "tint_TT": float3(1.0), tint_trt "tint_TRT": float3(1.0),
        ior: float(1.55), roughness_r "roughness_R": float2(0.1), roughness_tt "roughness_TT": float2(0.05),
        roughness_trt "roughness_TRT": float2(0.2), cuticle_angle: float(0.5),
        absorption_coefficient: float3(0.0), normal: normal(), curve_direction: tangent(),
    ) {
        let weight = node.expr(1.0);
        Hair {
            weight, tint_r, tint_tt, tint_trt, ior, roughness_r, roughness_tt, roughness_trt,
            cuticle_angle, absorption_coefficient, normal, curve_direction,
        }.call()
    }
}

/// Whether the lobe reflects, and whether it transmits.
fn scatters<'b>(mode: Input<'_, 'b>) -> [Expr<'b>; 2] {
    let modes = [
        ("R", [true, false]),
        ("T", [false, true]),
        ("RT", [true, true]),
    ];
    mode.choice(&modes).map(|is_on| mode.node.expr(is_on))
}

/// Bare facets that reflect forwards.
pub(super) fn facets<'b>(
    roughness: Input<'_, 'b>,
    normal: Input<'_, 'b>,
    tangent: Input<'_, 'b>,
    distribution: Input<'_, 'b>,
) -> Facets<Expr<'b>> {
    distribution.choice(&[("ggx", ())]);
    Facets {
        roughness: roughness.float2(0.05),
        normal: normal.normal(),
        tangent: tangent.tangent(),
        ..Facets::new(roughness.node.builder())
    }
}

/// The facets with the inputs that 1.39 has added.
fn finished<'b>(
    bare: Facets<Expr<'b>>,
    thickness: Input<'_, 'b>,
    film_ior: Input<'_, 'b>,
    retroreflective: Input<'_, 'b>,
) -> Facets<Expr<'b>> {
    Facets {
        thinfilm_thickness: nanometres(thickness, 0.0),
        thinfilm_ior: film_ior.float(1.5),
        retroreflective: retroreflective.boolean(false),
        ..bare
    }
}

/// A length that is declared in nanometres. A literal that names its unit arrives in metres.
pub(super) fn nanometres<'b>(length: Input<'_, 'b>, default: f32) -> Expr<'b> {
    match length.data() {
        Data::Literal(literal, _) if literal.has(Key::Unit) => length.float(default) * 1e9,
        _ => length.float(default),
    }
}

//! Lama's nodes, as MaterialX defines them.

use std::f32::consts::TAU;

use crate::closure::{artistic_ior, reflectance, refraction};
use crate::dag::Expr;
use crate::frontend::materialx::{Geometry, Input, definitions};
use crate::op::closure::{
    AbsorptionVdf, Conductor, Dielectric, Facets, Metal, OrenNayar, Schlick, Sheen, Subsurface,
    Translucent, UniformEdf,
};
use crate::value::Type::Bsdf;

definitions! {
    "LamaAdd" (
        node, material1: same_closure(), material2: same_closure(), weight1: float(1.0), weight2: float(0.0),
    ) {
        material1 * weight1 + material2 * weight2
    }
    "LamaMix" (node, material1: same_closure(), material2: same_closure(), t "mix": float(0.0)) {
        material1.lerp(material2, t)
    }
    "LamaLayer" (
        node, top "materialTop": closure(Bsdf), base "materialBase": closure(Bsdf), share "topMix": float(1.0);
        thickness "topThickness": lost(0.0),
    ) {
        (top * share).over(base)
    }
    "LamaEmission" (node, color: float3(0.0)) { UniformEdf { color }.call() }

    "LamaDiffuse" (
        node, color: float3(0.18), roughness: float(0.0), normal: normal(),
        compensation "energyCompensation": float(1.0),
    ) {
        let (weight, roughness) = (node.expr(1.0), roughness * roughness * 0.5);
        let lobe = |is_on| OrenNayar { weight, color, roughness, normal, energy_compensation: node.expr(is_on) }.call();
        lobe(false).lerp(lobe(true), compensation)
    }
    "LamaTranslucent" (
        node, color: float3(0.18), normal: normal(); roughness: lost(0.0), compensation "energyCompensation",
    ) {
        Translucent { weight: node.expr(1.0), color, normal }.call()
    }
    "LamaSheen" (node, color: float3(1.0), roughness: float(0.1), normal: normal()) {
        let roughness = roughness * 0.9 + 0.1;
        Sheen { color, roughness: roughness * roughness, normal, ..Sheen::new(node.builder()) }.call()
    }
    "LamaSSS" (
        node, color: float3(0.18), normal: normal(), radius "sssRadius": float3(0.0),
        scale "sssScale": float(1.0), unit "sssUnitLength": float(0.00328);
        anisotropy "sssAnisotropy": lost(0.0), ior "sssIOR": lost(1.0), bleed "sssBleed": lost(0.0), mode: lost(0),
        // These steer a path tracer.
        method "sssMode", topology "sssFollowTopology", subset "sssSubset", rays "sssContinuationRays",
        inversion "albedoInversionMethod",
    ) {
        Subsurface { weight: node.expr(1.0), color, radius: radius * (scale * unit), normal }.call()
    }

    "LamaConductor" (
        node, tint: float3(1.0), mode "fresnelMode", ior "IOR": float3([0.18, 0.42, 1.37]),
        extinction: float3([3.42, 2.35, 1.77]), reflectivity: float3([0.945, 0.7772, 0.3737]),
        edge_color "edgeColor": float3([0.7137, 0.7373, 0.455]), roughness: float(0.1), normal: normal(),
        anisotropy: float(0.0), direction "anisotropyDirection", rotation "anisotropyRotation",
    ) {
        let facets = facets([roughness, stretched(roughness, anisotropy)], normal, direction, rotation);
        let weight = node.expr(1.0);
        let scientific = Conductor { weight, ior, extinction, facets }.call();
        is_artistic(mode).select(Metal { weight, reflectivity, edge_color, facets }.call(), scientific) * tint
    }
    "LamaDielectric" (
        node, tint "reflectionTint": float3(1.0), passing "transmissionTint": float3(1.0), mode "fresnelMode",
        ior "IOR": float(1.5), reflectivity: float(0.04), roughness: float(0.1), normal: normal(),
        anisotropy: float(0.0), direction, rotation,
        absorption "absorptionColor": float3(1.0), radius "absorptionRadius": float(1.0);
        scatter "scatterColor": lost(0.0), scatter_anisotropy "scatterAnisotropy",
    ) {
        let facets = facets([roughness, stretched(roughness, anisotropy)], normal, direction, rotation);
        let ior = is_artistic(mode).select(artistic_ior(reflectivity, node.expr(0.0))[0], ior);
        let inside = refraction(passing, ior, facets).over(AbsorptionVdf { absorption: absorption / radius }.call());
        Dielectric { tint, ior, facets, ..Dielectric::new(node.builder()) }.call().over(inside)
    }
    "LamaGeneralizedSchlick" (
        node, tint "reflectionTint": float3(1.0), passing "transmissionTint": float3(1.0), mode "fresnelMode",
        ior "IOR": float3(1.5), reflectivity: float3(0.04), color90 "reflectivity90": float3(1.0),
        profile "reflectivityProfile": float(0.2), roughness: float(0.1), normal: normal(),
        anisotropy: float(-1.0), direction "anisotropyDirection", rotation "anisotropyRotation",
        absorption "absorptionColor": float3(1.0), radius "absorptionRadius": float(1.0);
        scatter "scatterColor": lost(0.0), scatter_anisotropy "scatterAnisotropy",
    ) {
        let across = node.expr(0.0).less(anisotropy).select(anisotropy, roughness);
        let outside = Schlick {
            color0: is_artistic(mode).select(reflectivity, reflectance(ior)),
            color90,
            exponent: 1.0 / profile.max(1e-6),
            facets: facets([roughness, across], normal, direction, rotation),
            ..Schlick::new(node.builder())
        };
        let inside = Schlick { reflects: node.expr(false), transmits: node.expr(true), ..outside }.call();
        let inside = inside.over(AbsorptionVdf { absorption: absorption / radius }.call());
        (outside.call() * tint).over(inside * passing)
    }
    "LamaIridescence" (
        node, roughness: float(0.01), anisotropy: float(0.0), direction "anisotropyDirection",
        rotation "anisotropyRotation", share "relativeFilmThickness": float(0.5),
        thinnest "minFilmThickness": float(400.0), thickest "maxFilmThickness": float(800.0),
        thinfilm_ior "filmIOR": float(1.3),
    ) {
        let normal = node.expr(Geometry::WorldNormal);
        let bare = facets([roughness, stretched(roughness, anisotropy)], normal, direction, rotation);
        let facets = Facets { thinfilm_thickness: thinnest.lerp(thickest, share), thinfilm_ior, ..bare };
        // In MaterialX's shaders this film, with air on both sides, reflects nothing at normal incidence.
        let (ior, transmits, rough_film) = (node.expr(1.0), node.expr(true), node.expr(false));
        Dielectric { ior, transmits, rough_film, facets, ..Dielectric::new(node.builder()) }.call()
    }
}

fn is_artistic<'b>(fresnel_mode: Input<'_, 'b>) -> Expr<'b> {
    fresnel_mode.float(0.0).less(1.0)
}

/// The roughness along the bitangent: an anisotropy of -1 takes it to 0, and one of 1 to 1.
fn stretched<'b>(roughness: Expr<'b>, anisotropy: Expr<'b>) -> Expr<'b> {
    let room = anisotropy.less(0.0).select(roughness, 1.0 - roughness);
    if anisotropy.is_all(0.0) {
        return roughness;
    }
    (roughness + anisotropy * room).saturate()
}

fn facets<'b>(
    [along, across]: [Expr<'b>; 2],
    normal: Expr<'b>,
    direction: Input<'_, 'b>,
    turns: Input<'_, 'b>,
) -> Facets<Expr<'b>> {
    let roughness = along.extend(across);
    Facets {
        roughness: (roughness * roughness).max(1e-6),
        normal,
        tangent: direction.tangent(),
        rotation: turns.float(0.0) * TAU,
        ..Facets::new(normal.builder())
    }
}

//! Autodesk's Standard Surface, and the node that translates its inputs for `gltf_pbr`.

use std::f32::consts::TAU;

use super::graphs::model;
use super::layered::{Layered, lost_scattering, lost_under, not_shown, not_shown_under};
use super::outputs::{blend_mode, weighted};
use crate::closure::distil::albedo;
use crate::dag::Expr;
use crate::frontend::materialx::nodes::LUMA;
use crate::frontend::materialx::{Data, Geometry, Input, Kind, definitions};
use crate::material::{BlendMode, Output};
use crate::value::Type;

model! {
    "standard_surface" | "standard_surface_to_gltf_pbr" (
        node, inputs, base, base_color, metalness,
        specular, specular_color, specular_roughness, specular_ior "specular_IOR", specular_anisotropy, specular_rotation,
        transmission, transmission_color, transmission_depth, transmission_dispersion,
        subsurface, subsurface_color,
        sheen, sheen_color, sheen_roughness,
        coat, coat_color, coat_roughness, coat_normal, coat_affect_color, coat_affect_roughness,
        thin_film_thickness, thin_film_ior "thin_film_IOR",
        emission, emission_color, opacity, thin_walled, normal, tangent,
        diffuse_roughness, transmission_extra_roughness, subsurface_radius, subsurface_scale,
        coat_anisotropy, coat_rotation, coat_ior "coat_IOR";
        transmission_scatter, transmission_scatter_anisotropy, subsurface_anisotropy,
    ) {
        let is_first_revision = node.revision() == Some("1")
            || node.nodedef() == Some("ND_standard_surface_surfaceshader_100");
        let base_color = base_color.float3([if is_first_revision { 1.0 } else { 0.8 }; 3]);
        let dimmed = |color: Expr<'b>| if is_first_revision { color * base.float(0.8) } else { weighted(color, base) };
        let coat_weight = coat.optional(Type::Float);
        let affected = |amount: Input<'_, 'b>| coat_weight.and_then(|weight| Some((weight, amount.optional(Type::Float)?)));
        let gamma = affected(coat_affect_color).map(|(weight, amount)| 1.0 + weight.saturate() * amount);
        let deepened = |color: Expr<'b>| gamma.map_or(color, |gamma| color.max(0.0).pow(gamma));
        let color = dimmed(base_color);
        let diffuse = if gamma.is_some() { dimmed(deepened(base_color)) } else { color };
        not_shown(diffuse_roughness, 0.0);
        let diffuse = diffuse_roughness.weight().map_or(diffuse, |r| diffuse * albedo::of_oren_nayar(r));
        let mut surface = Layered::new(diffuse, thin_walled);
        if let Some(weight) = subsurface.optional(Type::Float) {
            surface.subsurface(weight, deepened(subsurface_color.float3(1.0)), 1.0);
            lost_scattering(subsurface, thin_walled);
            not_shown_under(subsurface, [(subsurface_radius, 1.0), (subsurface_scale, 1.0)]);
            lost_under(subsurface, [subsurface_anisotropy]);
        }
        if let Some(weight) = transmission.optional(Type::Float) {
            surface.transmission(weight, transmission_color, transmission_depth);
            if let Some(abbe) = transmission_dispersion.optional(Type::Float) {
                surface.outputs.write(Output::Dispersion, abbe.equal(0.0).select(0.0, 20.0 / abbe.max(1e-6)));
            }
            lost_under(transmission, [transmission_scatter, transmission_scatter_anisotropy]);
            not_shown_under(transmission, [(transmission_extra_roughness, 0.0)]);
        }
        if let Some(weight) = metalness.optional(Type::Float) {
            surface.metal(weight, color);
        }
        surface.outputs.copy(Output::Ior, specular_ior);
        if specular.is_authored() || specular_color.is_authored() {
            surface.specular(specular.float(1.0), node.expr(1.0), specular_color);
        }
        if let Some(thickness) = thin_film_thickness.optional(Type::Float) {
            surface.film(thickness.sign(), thickness, thin_film_ior.float(1.5), albedo::FILM_ON_CONDUCTOR);
        }
        if let Some(weight) = coat_weight {
            surface.coat(weight, coat_color, coat_roughness.float(0.1));
            surface.outputs.normal(Output::ClearcoatNormal, coat_normal);
            not_shown_under(coat, [(coat_ior, 1.5), (coat_anisotropy, 0.0)]);
            not_shown_under(coat_anisotropy, [(coat_rotation, 0.0)]);
        }
        if let Some(weight) = sheen.optional(Type::Float) {
            // Unlike ours, this sheen lies below transmission, metal and the coat.
            let covers = [transmission, metalness].into_iter().filter_map(|cover| cover.optional(Type::Float));
            let weight = covers.fold(weight, |weight, cover| weight * (1.0 - cover));
            surface.outputs.write(Output::SheenColor, surface.under_coat(sheen_color.float3(1.0) * weight));
            surface.outputs.write(Output::SheenRoughness, sheen_roughness.float(0.3).max(0.0).sqrt());
        }
        if let Some(weight) = emission.optional(Type::Float) {
            surface.outputs.write(Output::Emissive, surface.emitted(emission_color.float3(1.0) * weight, coat_ior, 1.5));
        }

        let outputs = &mut surface.outputs;
        let mut roughness = specular_roughness.float(0.2);
        if let Some((weight, amount)) = affected(coat_affect_roughness) {
            roughness = roughness.lerp(1.0, amount * weight * coat_roughness.float(0.1));
        }
        outputs.roughness(roughness, specular_anisotropy);
        if specular_anisotropy.is_authored() {
            let turns = specular_rotation.optional(Type::Float);
            outputs.anisotropy_rotation(turns.map(|turns| turns * -TAU), tangent);
        }
        outputs.normal(Output::Normal, normal);

        let alpha = opacity.is_authored().then(|| match opacity.any(1.0).ty().width() {
            1 => opacity.float(1.0),
            _ => opacity.float3(1.0).dot(LUMA),
        });
        if node.kind() == Kind::SurfaceShader {
            let base = base.float(if is_first_revision { 0.8 } else { 1.0 });
            let closures = node.closures(|| inputs.closures(base, base_color, alpha.unwrap_or_else(|| node.expr(1.0))));
            Data::from(surface.finish(alpha, opacity).with(closures))
        } else {
            let is_blended = blend_mode(opacity) == BlendMode::Blend;
            gltf_inputs(&surface, [
                ("alpha_out", alpha.unwrap_or_else(|| node.expr(1.0))),
                ("alpha_mode_out", node.expr(if is_blended { 2 } else { 0 })),
                ("emissive_out", surface.emitted(emission_color.float3(1.0), coat_ior, 1.5)),
                ("emissive_strength_out", emission.float(0.0)),
                ("normal_out", normal.float3(Geometry::WorldNormal)),
                ("tangent_out", tangent.float3(Geometry::WorldTangent)),
            ])
        }
    }
}

/// The outputs of the translation node: ours where `gltf_pbr` takes them as they are, and `others`.
fn gltf_inputs<'b>(surface: &Layered<'_, 'b>, others: [(&'static str, Expr<'b>); 6]) -> Data<'b> {
    const SAME: [(&str, Output); 18] = [
        ("metallic_out", Output::Metallic),
        ("roughness_out", Output::Roughness),
        ("specular_out", Output::Specular),
        ("specular_color_out", Output::SpecularColor),
        ("ior_out", Output::Ior),
        ("anisotropy_strength_out", Output::AnisotropyStrength),
        ("anisotropy_rotation_out", Output::AnisotropyRotation),
        ("transmission_out", Output::Transmission),
        ("attenuation_color_out", Output::AttenuationColor),
        ("attenuation_distance_out", Output::AttenuationDistance),
        ("sheen_color_out", Output::SheenColor),
        ("sheen_roughness_out", Output::SheenRoughness),
        ("clearcoat_out", Output::Clearcoat),
        ("clearcoat_roughness_out", Output::ClearcoatRoughness),
        ("iridescence_out", Output::Iridescence),
        ("iridescence_ior_out", Output::IridescenceIor),
        ("iridescence_thickness_out", Output::IridescenceThickness),
        ("dispersion_out", Output::Dispersion),
    ];
    let same = SAME.map(|(name, output)| (name, surface.outputs.get(output)));
    let layered = [
        ("base_color_out", surface.color),
        ("thickness_out", 1.0 - surface.thin_walled.float(0.0)),
    ];
    let all = same.into_iter().chain(layered).chain(others);
    Data::Outputs(all.map(|(name, value)| (name, value.into())).collect())
}

//! OpenPBR Surface.

use super::graphs::model;
use super::layered::{Layered, lost_scattering, lost_under, not_shown, not_shown_under};
use super::outputs::weighted;
use crate::closure::distil::albedo;
use crate::closure::{Algebra, reflectance};
use crate::dag::Expr;
use crate::frontend::materialx::definitions;
use crate::material::Output;
use crate::value::Type;

model! {
    "open_pbr_surface" (
        node, inputs, base_weight, base_color: float3([0.8; 3]), base_metalness,
        specular_weight, specular_color, specular_roughness: float(0.3), specular_ior, specular_roughness_anisotropy,
        transmission_weight, transmission_color, transmission_depth,
        dispersion_scale "transmission_dispersion_scale", abbe_number "transmission_dispersion_abbe_number",
        subsurface_weight, subsurface_color,
        fuzz_weight, fuzz_color, fuzz_roughness,
        coat_weight, coat_color, coat_roughness, coat_ior, coat_darkening,
        thin_film_weight, thin_film_thickness, thin_film_ior,
        emission_luminance, emission_color,
        geometry_opacity, thin_walled "geometry_thin_walled", geometry_normal, geometry_coat_normal, geometry_tangent,
        base_diffuse_roughness, transmission_scatter,
        subsurface_radius, subsurface_radius_scale, subsurface_scatter_anisotropy,
        coat_roughness_anisotropy, geometry_coat_tangent;
        transmission_scatter_anisotropy,
    ) {
        let color = weighted(base_color, base_weight);
        not_shown(base_diffuse_roughness, 0.0);
        let diffuse = base_diffuse_roughness.weight().map_or(color, |r| color * albedo::of_compensated(base_color, r));
        let mut surface = Layered::new(diffuse, thin_walled);
        let subsurface = subsurface_weight.optional(Type::Float).map(|weight| (weight, subsurface_color.float3([0.8; 3])));
        if let Some((weight, color)) = subsurface {
            // A thin wall scatters twice.
            let seen = thin_walled.optional(Type::Bool).map_or(color, |is_thin| is_thin.select(color * color, color));
            surface.subsurface(weight, seen, 0.5);
            lost_scattering(subsurface_weight, thin_walled);
            not_shown_under(subsurface_weight, [(subsurface_radius, 1.0)]);
            match thin_walled.differs(false) {
                true => not_shown_under(subsurface_weight, [(subsurface_scatter_anisotropy, 0.0)]),
                false => lost_under(subsurface_weight, [subsurface_scatter_anisotropy]),
            }
            if subsurface_weight.differs(0.0) {
                not_shown(subsurface_radius_scale, [1.0, 0.5, 0.25]);
            }
        }
        if let Some(weight) = transmission_weight.optional(Type::Float) {
            surface.transmission(weight, transmission_color, transmission_depth);
            if let Some(scale) = dispersion_scale.optional(Type::Float) {
                surface.outputs.write(Output::Dispersion, scale * (20.0 / abbe_number.float(20.0).max(1e-6)));
            }
            lost_under(transmission_weight, [transmission_scatter, transmission_scatter_anisotropy]);
        }
        let metalness = base_metalness.optional(Type::Float);
        if let Some(weight) = metalness {
            surface.metal(weight, weighted(color, specular_weight));
        }
        surface.outputs.copy(Output::Ior, specular_ior);
        if [specular_weight, specular_color, coat_weight].iter().any(|input| input.is_authored()) {
            let mut facing = specular_weight.float(1.0);
            if let Some(weight) = coat_weight.weight() {
                let ior = specular_ior.float(1.5);
                let relative = under_coat(ior, coat_ior.float(1.6), weight);
                facing = facing.times(reflectance(relative) / reflectance(ior).max(1e-6));
            }
            // Both lower the index, and a lower index dims the horizon far less.
            let strength = facing.saturate().pow(1.0 / 3.0);
            surface.specular(strength, facing / strength.max(1e-6), specular_color);
        }
        if let Some(weight) = thin_film_weight.optional(Type::Float) {
            surface.film(weight, thin_film_thickness.float(0.5) * 1000.0, thin_film_ior.float(1.4), 1.0);
        }
        let mut roughness = specular_roughness;
        if let Some(weight) = coat_weight.optional(Type::Float) {
            let dielectric = subsurface.map_or(base_color, |(weight, color)| base_color.lerp(color, weight));
            let below = metalness
                .map_or(dielectric, |metalness| dielectric.lerp(weighted(base_color, specular_weight), metalness));
            let darkening = darkening(below, coat_ior.float(1.6));
            surface.color = surface.color * node.expr(1.0).lerp(darkening, weighted(weight, coat_darkening));
            let coat_roughness = coat_roughness.float(0.0);
            roughness = roughness.lerp(roughened(roughness, coat_roughness), weight);
            surface.coat(weight, coat_color, coat_roughness);
            surface.outputs.normal(Output::ClearcoatNormal, geometry_coat_normal);
            not_shown_under(coat_weight, [(coat_ior, 1.6), (coat_roughness_anisotropy, 0.0)]);
            not_shown_under(coat_roughness_anisotropy, [(geometry_coat_tangent, 0.0)]);
        }

        let outputs = &mut surface.outputs;
        if let Some(anisotropy) = specular_roughness_anisotropy.optional(Type::Float) {
            let ratio = 1.0 - anisotropy.saturate();
            let wide = roughness * roughness * (2.0 / (1.0 + ratio * ratio)).sqrt();
            outputs.lobe_widths((wide * ratio).min(1.0), wide.min(1.0));
            outputs.anisotropy_rotation(None, geometry_tangent);
        } else {
            outputs.write(Output::Roughness, roughness);
        }
        outputs.normal(Output::Normal, geometry_normal);
        if let Some(weight) = fuzz_weight.optional(Type::Float) {
            let [reflected, alpha] = albedo::of_fuzz(fuzz_roughness.float(0.5));
            let scale = (weight * (reflected / albedo::of_sheen(alpha))).min(1.0);
            outputs.write(Output::SheenColor, fuzz_color.float3(1.0) * scale);
            outputs.write(Output::SheenRoughness, alpha.sqrt());
        }
        if let Some(luminance) = emission_luminance.optional(Type::Float) {
            let emitted = surface.emitted(emission_color.float3(1.0) * luminance, coat_ior, 1.6);
            surface.outputs.write(Output::Emissive, emitted);
        }
        surface.finish(geometry_opacity.optional(Type::Float), geometry_opacity).with(node.closures(|| inputs.closures()))
    }
}

/// The index of a base relative to what lies above it, which is a coat as far as that has weight.
pub(super) fn under_coat<'b>(base: Expr<'b>, coat: Expr<'b>, weight: Expr<'b>) -> Expr<'b> {
    base.lerp(base.max(coat) / base.min(coat), weight)
}

/// The roughness of a base that light reaches, and leaves, through a rough coat.
pub(super) fn roughened<'b>(base: Expr<'b>, coat: Expr<'b>) -> Expr<'b> {
    let [base, coat] = [base, coat].map(|roughness| roughness * roughness);
    (base * base + coat * coat * 2.0).min(1.0).sqrt().sqrt()
}

/// What is left of a base's colour as light bounces between it and the inside of the coat.
pub(super) fn darkening<'b>(albedo: Expr<'b>, coat_ior: Expr<'b>) -> Expr<'b> {
    let escaping = (1.0 - reflectance(coat_ior)) / (coat_ior * coat_ior);
    escaping / (1.0 - albedo * (1.0 - escaping))
}

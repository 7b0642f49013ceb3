//! The Disney principled model, as MaterialX defines it.

use super::graphs::model;
use super::layered::{not_shown, not_shown_under};
use super::outputs::Outputs;
use crate::closure::reflectance;
use crate::frontend::materialx::definitions;
use crate::material::{BlendMode, Output};
use crate::value::Type;

/// The reflectance at normal incidence when `specular` is 1.
pub(super) const FULL_REFLECTANCE: f32 = 0.08;
/// The model leaves its sheen at the default roughness of MaterialX's, which is ours squared.
const SHEEN_ALPHA: f32 = 0.3;

model! {
    "disney_principled" (
        node, inputs, color "baseColor": float3([0.16; 3]), metallic, roughness: float(0.5), anisotropic,
        specular, specular_tint "specularTint", sheen, sheen_tint "sheenTint",
        clearcoat, clearcoat_gloss "clearcoatGloss", transmission "specTrans", ior,
        subsurface, subsurface_distance "subsurfaceDistance";
    ) {
        let tinted = |amount| node.expr([1.0; 3]).lerp(color, amount);
        let mut outputs = Outputs::new(node);
        outputs.base_color(color, None);
        outputs.copy(Output::Metallic, metallic);
        outputs.roughness(roughness, anisotropic);
        outputs.copy(Output::Transmission, transmission);
        outputs.copy(Output::Ior, ior);
        // Here the reflection does not grow towards the horizon, nor with the index of refraction.
        outputs.write(Output::Specular, specular.float(0.5) * FULL_REFLECTANCE);
        let tint = specular_tint.weight().map_or(node.expr(1.0), tinted);
        outputs.write(Output::SpecularColor, tint / reflectance(ior.float(1.5)).max(1e-6));
        if let Some(weight) = sheen.optional(Type::Float) {
            let covers = [transmission, metallic].into_iter().filter_map(|cover| cover.weight());
            let weight = covers.fold(weight, |weight, cover| weight * (1.0 - cover));
            outputs.write(Output::SheenColor, tinted(sheen_tint.float(0.5)) * weight);
            outputs.write(Output::SheenRoughness, SHEEN_ALPHA.sqrt());
        }
        if let Some(weight) = clearcoat.optional(Type::Float) {
            outputs.write(Output::Clearcoat, weight);
            outputs.write(Output::ClearcoatRoughness, 1.0 - clearcoat_gloss.float(1.0));
        }
        not_shown(subsurface, 0.0);
        not_shown_under(subsurface, [(subsurface_distance, 1.0)]);
        outputs.finish(BlendMode::Opaque, &[]).with(node.closures(|| inputs.closures()))
    }
}

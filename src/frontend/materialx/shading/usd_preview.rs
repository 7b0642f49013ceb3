//! UsdPreviewSurface.

use super::graphs::model;
use super::outputs::{Outputs, blend_mode, threshold};
use crate::frontend::materialx::material::at_vertices;
use crate::frontend::materialx::{Surface, definitions};
use crate::material::{BlendMode, DEFAULT_REFLECTANCE, Output};
use crate::op::Op;
use crate::value::Type;

model! {
    "UsdPreviewSurface" (
        node, inputs, diffuse_color "diffuseColor": float3([0.18; 3]), emissive_color "emissiveColor",
        specular_workflow "useSpecularWorkflow", specular_color "specularColor", metallic, roughness, ior,
        clearcoat, clearcoat_roughness "clearcoatRoughness",
        opacity, opacity_threshold "opacityThreshold", normal, occlusion, opacity_mode "opacityMode", displacement;
    ) {
        let mut outputs = Outputs::new(node);
        outputs.base_color(diffuse_color, opacity.optional(Type::Float));
        outputs.copy(Output::Roughness, roughness);
        outputs.copy(Output::Emissive, emissive_color);
        outputs.copy(Output::AmbientOcclusion, occlusion);
        if specular_workflow.fixed(0) == 0 {
            outputs.copy(Output::Metallic, metallic);
            outputs.copy(Output::Ior, ior);
        } else {
            outputs.write(Output::SpecularColor, specular_color.float3(0.0) * DEFAULT_REFLECTANCE.recip());
        }
        let normal = normal.optional(Type::Float3).map(|normal| normal.normalize());
        if let Some(normal) = normal {
            outputs.write(Output::Normal, normal);
        }
        if let Some(weight) = clearcoat.optional(Type::Float) {
            outputs.write(Output::Clearcoat, weight);
            outputs.write(Output::ClearcoatRoughness, clearcoat_roughness.float(0.01));
            normal.into_iter().for_each(|normal| outputs.write(Output::ClearcoatNormal, normal));
        }

        let fixed = [specular_workflow, opacity_threshold, opacity_mode];
        let surface = match threshold(opacity_threshold, 0.0) {
            alpha_cutoff if alpha_cutoff > 0.0 => Surface { alpha_cutoff, ..outputs.finish(BlendMode::Masked, &fixed) },
            _ => outputs.finish(blend_mode(opacity), &fixed),
        };
        let offset = displacement.differs(0.0).then(|| node.builder().input(Op::ObjectNormal) * displacement.float(0.0));
        let displacement = offset.and_then(|offset| at_vertices(offset, displacement));
        Surface { displacement, ..surface.with(node.closures(|| inputs.closures())) }
    }
}

//! MaterialX's glTF model, whose inputs are our outputs.

use super::outputs::{Outputs, threshold, weighted};
use crate::closure::Fixed;
use crate::diagnostic::Code;
use crate::frontend::materialx::{Surface, definitions};
use crate::material::{BlendMode, Output};
use crate::value::Type;

definitions! {
    "gltf_pbr" (
        node, base_color: float3([1.0; 3]), metallic: float(1.0), roughness: float(1.0), normal, tangent, occlusion,
        alpha, alpha_mode, alpha_cutoff, emissive, emissive_strength, specular, specular_color, ior,
        transmission, thickness, attenuation_distance, attenuation_color, dispersion,
        iridescence, iridescence_ior, iridescence_thickness, sheen_color, sheen_roughness,
        clearcoat, clearcoat_roughness, clearcoat_normal, anisotropy_strength, anisotropy_rotation,
    ) {
        let mut outputs = Outputs::new(node);
        outputs.base_color(base_color, alpha.optional(Type::Float));
        outputs.write(Output::Metallic, metallic);
        outputs.write(Output::Roughness, roughness);
        outputs.normal(Output::Normal, normal);
        outputs.normal(Output::ClearcoatNormal, clearcoat_normal);
        let copies = [
            (Output::AmbientOcclusion, occlusion),
            (Output::Specular, specular),
            (Output::SpecularColor, specular_color),
            (Output::Ior, ior),
            (Output::Transmission, transmission),
            (Output::Thickness, thickness),
            (Output::AttenuationDistance, attenuation_distance),
            (Output::AttenuationColor, attenuation_color),
            (Output::Dispersion, dispersion),
            (Output::Iridescence, iridescence),
            (Output::IridescenceIor, iridescence_ior),
            (Output::SheenColor, sheen_color),
            (Output::SheenRoughness, sheen_roughness),
            (Output::Clearcoat, clearcoat),
            (Output::ClearcoatRoughness, clearcoat_roughness),
            (Output::AnisotropyStrength, anisotropy_strength),
        ];
        copies.into_iter().for_each(|(output, input)| outputs.copy(output, input));
        if let Some(color) = emissive.optional(Type::Float3) {
            outputs.write(Output::Emissive, weighted(color, emissive_strength));
        }
        if iridescence.is_authored() {
            outputs.write(Output::IridescenceThickness, iridescence_thickness.float(100.0));
        }
        if anisotropy_strength.is_authored() {
            outputs.anisotropy_rotation(anisotropy_rotation.optional(Type::Float), tangent);
        }

        let blend_mode = match alpha_mode.fixed(0) {
            0 => BlendMode::Opaque,
            1 => BlendMode::Masked,
            2 => BlendMode::Blend,
            other => {
                alpha_mode.warn(Code::InvalidValue, format!("`alpha_mode` is {other}, which is taken as 2, blended"));
                BlendMode::Blend
            }
        };
        let opacity = match blend_mode {
            BlendMode::Opaque => node.expr(1.0),
            BlendMode::Masked => alpha.float(1.0).step(alpha_cutoff.unexposed(0.5)),
            _ => alpha.float(1.0),
        };
        // MaterialX's graph leaves its volume unconnected.
        let output = |output| match output {
            Output::BaseColor => Some(base_color),
            Output::Thickness => None,
            _ => outputs.written(output),
        };
        let closures = node.closures(|| {
            let (normal, coat_normal, tangent) = (normal.normal(), clearcoat_normal.normal(), tangent.tangent());
            Fixed { output: &output, normal, coat_normal, tangent, rotation: anisotropy_rotation.float(0.0) }.closures(opacity)
        });
        Surface {
            alpha_cutoff: threshold(alpha_cutoff, 0.5),
            ..outputs.finish(blend_mode, &[alpha_mode, alpha_cutoff]).with(closures)
        }
    }
}

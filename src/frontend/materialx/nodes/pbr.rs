//! The nodes of the physically based library that give values rather than closures.

use super::compose::{Compose, EPSILON, polynomial};
use super::matrix::dot_each;
use crate::closure::artistic_ior;
use crate::dag::Expr;
use crate::frontend::materialx::definitions;
use crate::value::Type::{Float, Float2};

definitions! {
    "roughness_anisotropy" (node, roughness: float(0.0), anisotropy: weight()) {
        stretch(alpha(roughness), anisotropy)
    }
    "glossiness_anisotropy" (node, glossiness: float(1.0), anisotropy: optional(Float)) {
        stretch(alpha(1.0 - glossiness), anisotropy)
    }
    "roughness_dual" (node, roughness: float2(0.0)) {
        // A negative second roughness means the same as the first.
        alpha(roughness.lane(1).less(0.0).select(roughness.lane(0), roughness))
    }
    "open_pbr_anisotropy" (node, roughness: float(0.0), anisotropy: float(0.0)) {
        open_pbr_widths(roughness, anisotropy)
    }
    "blackbody" (node, temperature: float(5000.0)) { node.working_color(blackbody(temperature)) }
    "artistic_ior" (
        node, reflectivity: float3([0.944, 0.776, 0.373]),
        edge_color: float3([0.998, 0.981, 0.751]),
    ) {
        let [ior, extinction] = artistic_ior(reflectivity, edge_color).map(|color| node.working_color(color));
        [("ior", ior), ("extinction", extinction)]
    }

    // d'Eon et al., "An Energy-Conserving Hair Reflectance Model", 2011.
    "deon_hair_absorption_from_melanin" (
        node, melanin_concentration: float(0.25), melanin_redness: float(0.5),
        eumelanin_color: float3([0.657_704, 0.498_077, 0.254_107]),
        pheomelanin_color: float3([0.829_444, 0.670_32, 0.349_938]),
    ) {
        let pigment = eumelanin_color.log().lerp(pheomelanin_color.log(), melanin_redness);
        (pigment * (1.0 - melanin_concentration).max(1e-4).log()).max(0.0)
    }
    // Chiang et al., "A Practical and Controllable Hair and Fur Model", 2016.
    "chiang_hair_absorption_from_color" (node, color: float3(1.0), azimuthal_roughness: float(0.2)) {
        let fit = polynomial(azimuthal_roughness, [0.245, 5.574, -10.73, 2.532, -0.215, 5.969]);
        (color.clamp(0.001, 1.0).log() / fit).squared()
    }
    "chiang_hair_roughness" (
        node, longitudinal: float(0.1), azimuthal: float(0.2),
        scale_tt "scale_TT": float(0.5), scale_trt "scale_TRT": float(2.0),
    ) {
        let beta = longitudinal.extend(azimuthal).clamp(0.001, 1.0);
        let fit = (beta * [0.812, 1.194] + [0.726, 0.265]) * beta
            + beta.pow([20.0, 22.0]) * [3.7, 5.372];
        let lobe = |deviation: Expr<'b>| deviation.squared().extend(fit.lane(1));
        [
            ("roughness_R", lobe(fit.lane(0))),
            ("roughness_TT", lobe(fit.lane(0) * scale_tt)),
            ("roughness_TRT", lobe(fit.lane(0) * scale_trt)),
        ]
    }
}

/// The width of a microfacet distribution.
pub fn alpha(roughness: Expr<'_>) -> Expr<'_> {
    roughness.squared().clamp(EPSILON, 1.0)
}

/// The widths along the tangent and the bitangent.
pub fn stretch<'b>(alpha: Expr<'b>, anisotropy: Option<Expr<'b>>) -> Expr<'b> {
    let Some(anisotropy) = anisotropy else {
        return alpha.widen(Float2);
    };
    let aspect = (1.0 - anisotropy.clamp(0.0, 0.98)).sqrt();
    (alpha / aspect).min(1.0).extend(alpha * aspect)
}

/// The same in OpenPBR, which keeps the sum of their squares.
pub fn open_pbr_widths<'b>(roughness: Expr<'b>, anisotropy: Expr<'b>) -> Expr<'b> {
    let ratio = 1.0 - anisotropy;
    let along = roughness.squared() * (2.0 / (ratio.squared() + 1.0)).sqrt();
    along.extend(along * ratio)
}

/// The colour, at a luminance of 1, from the Planckian locus as fitted by Kang et al., 2002.
fn blackbody(kelvin: Expr<'_>) -> Expr<'_> {
    const XYZ_TO_RGB: [[f32; 3]; 3] = [
        [3.2406, -1.5372, -0.4986],
        [-0.9689, 1.8758, 0.0415],
        [0.0557, -0.204, 1.057],
    ];
    let t = 1000.0 / kelvin.clamp(800.0, 25000.0);
    let (is_red, is_warm) = (kelvin.less(2222.0), kelvin.less(4000.0));
    let x = is_warm.select(
        polynomial(t, [-0.266_123_9, -0.234_358, 0.877_695_6, 0.179_91]),
        polynomial(t, [-3.025_847, 2.107_038, 0.222_634_7, 0.240_39]),
    );
    let warm_y = is_red.select(
        polynomial(x, [-1.106_381_4, -1.348_110_2, 2.185_558_3, -0.202_196_84]),
        polynomial(x, [-0.954_947_6, -1.374_185_9, 2.091_37, -0.167_488_66]),
    );
    let cool_y = polynomial(x, [3.081_758, -5.873_387, 3.751_13, -0.370_014_82]);
    let y = is_warm.select(warm_y, cool_y);
    let xyz = x.extend(y).extend(1.0 - x - y) / y;
    dot_each(xyz, &XYZ_TO_RGB.map(|row| kelvin.builder().constant(row))).max(0.0)
}

//! Non-photorealistic shading.

use super::compose::{Compose, branch};
use super::math::reflect;
use crate::frontend::materialx::{Geometry, definitions};
use crate::op::Op;
use crate::value::Type::Float;

definitions! {
    "facingratio" (
        node, viewdirection: direction(Geometry::ViewDirection),
        normal: direction(Geometry::WorldNormal), faceforward: boolean(true), invert: boolean(false),
    ) {
        let cosine = viewdirection.dot(normal);
        let facing = branch(faceforward, || cosine.abs(), || -cosine);
        branch(invert, || 1.0 - facing, || facing)
    }
    "gooch_shade" (
        node, warm_color: float3([0.8, 0.8, 0.7]), cool_color: float3([0.3, 0.3, 0.8]),
        specular_intensity: optional(Float), shininess: float(64.0),
        light_direction: float3([1.0, -0.5, -0.5]),
    ) {
        let (light, normal) = (light_direction.normalize(), node.expr(Geometry::WorldNormal));
        let diffuse = warm_color.lerp(cool_color, normal.dot(light) * 0.5 + 0.5);
        let mirrored = reflect(node.expr(Geometry::ViewDirection), normal);
        let highlight = mirrored.dot(-light).max(0.0).pow(shininess);
        diffuse + highlight.then(Op::Multiply, specular_intensity)
    }
}

//! The image nodes that go with `gltf_pbr`.

use super::compose::Compose;
use super::image::{Fallback, Sampling, lookup, top_left};
use super::normal::{FLAT, Frame};
use super::transform::Placement;
use crate::dag::Expr;
use crate::frontend::materialx::{Input, Kind, definitions};
use crate::op::Op;
use crate::value::Type::{Float, Float2, Float4};

definitions! {
    "gltf_image" (
        node, file, factor: optional_wide(), default, texcoord, pivot, scale, rotate, offset,
        operationorder, uaddressmode, vaddressmode, filtertype,
    ) {
        // The definitions differ in this default.
        let order = operationorder.float(f32::from(node.kind() == Kind::Color4));
        let uv = place(texcoord, pivot.optional(Float2), [scale, rotate, offset], order);
        let sampling = Sampling::filtered(filtertype).addressed(uaddressmode, vaddressmode);
        lookup(file, uv, sampling, Fallback::zero(default)).then(Op::Multiply, factor)
    }
    "gltf_colorimage" (
        node, file, default, texcoord, pivot, scale, rotate, offset, uaddressmode, vaddressmode,
        filtertype, color: optional(Float4), geomcolor: optional(Float4); operationorder,
    ) {
        let uv = place(texcoord, pivot.optional(Float2), [scale, rotate, offset], node.expr(0.0));
        let sampling = Sampling::filtered(filtertype).addressed(uaddressmode, vaddressmode);
        let fallback = Fallback { kind: Kind::Color4, ..Fallback::zero(default) };
        let texel = lookup(file, uv, sampling, fallback);
        let color = texel.then(Op::Multiply, color).then(Op::Multiply, geomcolor);
        [("outcolor", color.truncate(3)), ("outa", color.lane(3))]
    }
    "gltf_normalmap" (
        node, file, default, texcoord, pivot, scale, rotate, offset, operationorder: float(0.0),
        uaddressmode, vaddressmode, filtertype,
    ) {
        let uv = place(texcoord, pivot.optional(Float2), [scale, rotate, offset], operationorder);
        let sampling = Sampling::filtered(filtertype).addressed(uaddressmode, vaddressmode);
        Frame::of_mesh(node).apply_map(lookup(file, uv, sampling, vector(default, FLAT)), None)
    }
    "gltf_iridescence_thickness" (
        node, file, default, texcoord, pivot, scale, rotate, offset, uaddressmode, vaddressmode,
        filtertype, thinnest "thicknessMin": float(100.0), thickest "thicknessMax": float(400.0),
    ) {
        // This definition alone has its default pivot at the bottom left.
        let uv = place(texcoord, Some(pivot.float2(0.0)), [scale, rotate, offset], node.expr(0.0));
        let sampling = Sampling::filtered(filtertype).addressed(uaddressmode, vaddressmode);
        // As glTF defines it. The reference exchanges the two ends.
        thinnest.lerp(thickest, lookup(file, uv, sampling, vector(default, [0.0; 4])).lane(1))
    }
    "gltf_anisotropy_image" (
        node, file, default, texcoord, pivot, scale, rotate, offset, uaddressmode, vaddressmode,
        filtertype, anisotropy_strength: optional(Float), anisotropy_rotation: optional(Float);
        operationorder,
    ) {
        let uv = place(texcoord, pivot.optional(Float2), [scale, rotate, offset], node.expr(0.0));
        let sampling = Sampling::filtered(filtertype).addressed(uaddressmode, vaddressmode);
        let texel = lookup(file, uv, sampling, vector(default, [1.0, 0.5, 1.0, 1.0]));
        let direction = texel.truncate(2) * 2.0 - 1.0;
        let angle = direction.lane(1).atan2(direction.lane(0));
        [
            ("anisotropy_strength_out", texel.lane(2).then(Op::Multiply, anisotropy_strength)),
            ("anisotropy_rotation_out", angle.then(Op::Add, anisotropy_rotation)),
        ]
    }
}

fn vector<'n, 'b>(input: Input<'n, 'b>, standard: [f32; 4]) -> Fallback<'n, 'b> {
    Fallback {
        input,
        standard,
        kind: Kind::Vector3,
    }
}

/// `KHR_texture_transform`, in glTF's own coordinates. There the default pivot is the origin.
fn place<'b>(
    texcoord: Input<'_, 'b>,
    pivot: Option<Expr<'b>>,
    [scale, rotate, offset]: [Input<'_, 'b>; 3],
    order: Expr<'b>,
) -> Expr<'b> {
    let placement = Placement {
        pivot: pivot.map(|pivot| pivot.through(Op::FlipV)),
        scale: scale.optional(Float2),
        rotate: rotate.optional(Float),
        offset: offset.optional(Float2),
    };
    placement.apply(top_left(texcoord), order)
}

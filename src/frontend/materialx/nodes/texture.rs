//! The image nodes, which differ in where they read.

use std::f32::consts::{PI, TAU};

use super::compose::{Compose, switch, weighted_sum};
use super::image::{Address, Fallback, Sampling, lookup, top_left};
use crate::dag::Expr;
use crate::frontend::materialx::{Geometry, definitions};
use crate::op::Op;
use crate::value::Type::{Float, Float2};

definitions! {
    "image" (
        node, file, default, texcoord, uaddressmode, vaddressmode, filtertype,
        layer: lost_text(), framerange: lost_text(); frameoffset: lost(0), frameendaction,
    ) {
        let sampling = Sampling::filtered(filtertype).addressed(uaddressmode, vaddressmode);
        lookup(file, top_left(texcoord), sampling, Fallback::zero(default))
    }
    "tiledimage" (
        node, file, default, texcoord, uvtiling: optional(Float2), uvoffset: optional(Float2),
        realworldimagesize: optional(Float2), realworldtilesize: optional(Float2), filtertype,
        framerange: lost_text(); frameoffset: lost(0), frameendaction,
    ) {
        let size = match realworldtilesize {
            Some(tile) => Some(tile.then(Op::Divide, realworldimagesize)),
            None => realworldimagesize.map(|image| 1.0 / image),
        };
        let uv = tile(texcoord.uv(), uvtiling, uvoffset).then(Op::Multiply, size);
        lookup(file, uv.through(Op::FlipV), Sampling::filtered(filtertype), Fallback::zero(default))
    }
    "latlongimage" (
        node, file, default, viewdir: float3([0.0, 0.0, 1.0]), rotation: optional(Float),
    ) {
        let centre = node.expr(0.5).then(Op::Add, rotation.map(|degrees| degrees / 360.0));
        let longitude = viewdir.lane(0).atan2(viewdir.lane(2));
        let angles = longitude.extend(viewdir.lane(1).asin());
        let uv = angles * [-1.0 / TAU, -1.0 / PI] + centre.extend(0.5);
        let address = [Address::Periodic, Address::Mirror];
        lookup(file, uv, Sampling { address, ..Sampling::default() }, Fallback::zero(default))
    }
    "triplanarprojection" (
        node, filex, filey, filez, default, position: position(),
        normal: direction(Geometry::ObjectNormal), upaxis: float(2.0), blend: optional(Float),
        filtertype, layerx: lost_text(), layery: lost_text(), layerz: lost_text(),
        framerange: lost_text(); frameoffset: lost(0), frameendaction,
    ) {
        let sampling = Sampling::filtered(filtertype);
        let projections = [(filex, 0), (filey, 1), (filez, 2)].map(|(file, axis)| {
            let uv = switch(upaxis, 3, |up| project(position, axis, up)).widen(Float2);
            lookup(file, uv.through(Op::FlipV), sampling, Fallback::zero(default))
        });
        let weights = normal.abs().to_weights();
        let sharpen = |blend: Expr<'b>| weights.pow(1.0 / blend.clamp(0.03, 1.0)).to_weights();
        weighted_sum(projections, blend.map_or(weights, sharpen))
    }
}

/// The coordinates of a tiled image or pattern.
pub(super) fn tile<'b>(
    texcoord: Expr<'b>,
    tiling: Option<Expr<'b>>,
    offset: Option<Expr<'b>>,
) -> Expr<'b> {
    texcoord
        .then(Op::Multiply, tiling)
        .then(Op::Subtract, offset)
}

/// The position as it is seen along `axis`, while the axis `up` points upwards.
fn project(position: Expr<'_>, axis: usize, up: usize) -> Expr<'_> {
    match (axis, up) {
        (0, 2) => position.swizzle("yz"),
        (0, _) => position.swizzle("zy"),
        (1, 0) => position.swizzle("zx"),
        (1, _) => position.swizzle("xz"),
        (_, 0) => position.swizzle("yx") * [-1.0, 1.0],
        _ => position.swizzle("xy"),
    }
}

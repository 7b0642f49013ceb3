//! Ramps and splits over the texture coordinates. The top is at v = 1.

use std::f32::consts::TAU;

use super::compose::{branch, largest_lane, switch};
use super::compositing::OPAQUE_BLACK;
use crate::dag::Expr;
use crate::frontend::materialx::definitions;

definitions! {
    "ramplr" (node, valuel: same(0.0), valuer: same(0.0), texcoord: uv()) {
        valuel.lerp(valuer, texcoord.lane(0).saturate())
    }
    "ramptb" (node, valuet: same(0.0), valueb: same(0.0), texcoord: uv()) {
        valueb.lerp(valuet, texcoord.lane(1).saturate())
    }
    "ramp4" (
        node, valuetl: same(0.0), valuetr: same(0.0), valuebl: same(0.0), valuebr: same(0.0),
        texcoord: uv(),
    ) {
        let uv = texcoord.saturate();
        valuebl.lerp(valuebr, uv.lane(0)).lerp(valuetl.lerp(valuetr, uv.lane(0)), uv.lane(1))
    }
    "splitlr" (
        node, valuel: same(0.0), valuer: same(0.0), center: float(0.5),
        texcoord: uv(),
    ) {
        texcoord.lane(0).less(center).select(valuel, valuer)
    }
    "splittb" (
        node, valuet: same(0.0), valueb: same(0.0), center: float(0.5),
        texcoord: uv(),
    ) {
        texcoord.lane(1).less(center).select(valueb, valuet)
    }

    "ramp_gradient" (
        node, x: float(0.0), interval1: float(0.0), interval2: float(1.0),
        color1: float4(OPAQUE_BLACK), color2: float4(1.0), interpolation: float(1.0),
        prev_color: float4(OPAQUE_BLACK), interval_num: float(1.0), num_intervals: float(2.0),
    ) {
        let stops = [(interval1, color1), (interval2, color2)];
        let segment = || segment(x, stops, interpolation, prev_color);
        branch(interval_num.less(num_intervals), segment, || prev_color)
    }
    "ramp" (
        node, texcoord: uv(), shape "type": float(0.0), interpolation: float(1.0),
        num_intervals: float(2.0), interval1: float(0.0), color1: float4(OPAQUE_BLACK),
        interval2, color2, interval3, color3, interval4, color4, interval5, color5,
        interval6, color6, interval7, color7, interval8, color8, interval9, color9,
        interval10, color10,
    ) {
        let stops = [
            (interval2, color2), (interval3, color3), (interval4, color4), (interval5, color5),
            (interval6, color6), (interval7, color7), (interval8, color8), (interval9, color9),
            (interval10, color10),
        ];
        let x = switch(shape, 4, |shape| position_on_ramp(texcoord, shape));
        let (mut start, mut result) = ((interval1, color1), color1);
        for (number, (interval, color)) in (1..).zip(stops) {
            let (end, before) = ((interval.float(1.0), color.float4(1.0)), result);
            let segment = || segment(x, [start, end], interpolation, before);
            result = branch(node.expr(number as f32).less(num_intervals), segment, || before);
            start = end;
        }
        result
    }
}

/// The shapes are standard, radial, circular and box.
fn position_on_ramp(uv: Expr<'_>, shape: usize) -> Expr<'_> {
    let from_centre = || uv - 0.5;
    match shape {
        0 => uv.lane(0),
        1 => from_centre().lane(0).atan2(from_centre().lane(1)) / TAU + 0.5,
        2 => from_centre().length() * 1.414,
        _ => largest_lane(from_centre().abs()) * 2.0,
    }
}

/// The colour between two stops and after them; up to the first it is `before`.
fn segment<'b>(
    x: Expr<'b>,
    [(start, from), (end, to)]: [(Expr<'b>, Expr<'b>); 2],
    interpolation: Expr<'b>,
    before: Expr<'b>,
) -> Expr<'b> {
    // Stops that coincide or are out of order make a step.
    let linear = || ((x - start) / (end - start).max(1e-20)).saturate();
    let t = switch(interpolation, 3, |interpolation| match interpolation {
        0 => linear(),
        1 => linear().smoothstep(0.0, 1.0),
        _ => x.step(end),
    });
    start.less(x).select(from.lerp(to, t), before)
}

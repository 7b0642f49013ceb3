//! The meanings of the colour ops.

use super::math;
use crate::value::Lanes;

#[inline(always)]
pub(crate) fn srgb_to_linear(x: f32) -> f32 {
    let curve = math::pow((math::max(x, 0.0) + 0.055) / 1.055, 2.4);
    if x > 0.04045 { curve } else { x / 12.92 }
}

#[inline(always)]
pub(crate) fn linear_to_srgb(x: f32) -> f32 {
    let curve = math::pow(math::max(x, 0.003_130_8), 1.0 / 2.4) * 1.055 - 0.055;
    if x > 0.003_130_8 { curve } else { x * 12.92 }
}

#[inline(always)]
pub(super) fn rgb_to_hsv([r, g, b, _]: Lanes) -> Lanes {
    let value = math::max(r, math::max(g, b));
    let chroma = value - math::min(r, math::min(g, b));
    let saturation = if value > 0.0 { chroma / value } else { 0.0 };
    let green_or_blue = if g >= value {
        (2.0, b - r)
    } else {
        (4.0, r - g)
    };
    let (sector, offset) = if r >= value {
        (0.0, g - b)
    } else {
        green_or_blue
    };
    let turn = (sector + offset / chroma) / 6.0;
    let hue = if turn < 0.0 { turn + 1.0 } else { turn };
    [
        if saturation > 0.0 { hue } else { 0.0 },
        saturation,
        value,
        0.0,
    ]
}

/// A negative saturation gives grey, as in MaterialX.
#[inline(always)]
pub(super) fn hsv_to_rgb([hue, saturation, value, _]: Lanes) -> Lanes {
    #[inline(always)]
    fn channel(turn: f32, saturation: f32, value: f32) -> f32 {
        let pure = math::saturate(((turn - turn.floor()) * 6.0 - 3.0).abs() - 1.0);
        value * (1.0 - math::max(saturation, 0.0) * (1.0 - pure))
    }
    [
        channel(hue, saturation, value),
        channel(hue + 2.0 / 3.0, saturation, value),
        channel(hue + 1.0 / 3.0, saturation, value),
        0.0,
    ]
}

//! Remapping values and correcting colours.

use super::compose::{Compose, branch, largest_lane};
use super::math::signed_power;
use crate::dag::Expr;
use crate::frontend::materialx::definitions;
use crate::op::Op;
use crate::value::Type::{Float, Float3};

/// The default luma coefficients, which are those of ACEScg.
pub(in crate::frontend::materialx) const LUMA: [f32; 3] = [0.272_228_7, 0.674_081_8, 0.053_689_5];

definitions! {
    "remap" (
        node, x "in": same(0.0), inlow: optional_wide(), inhigh: optional_wide(),
        outlow: optional_wide(), outhigh: optional_wide(),
    ) {
        Interval(inlow, inhigh).remap(x, Interval(outlow, outhigh))
    }
    "range" (
        node, x "in": same(0.0), inlow: optional_wide(), inhigh: optional_wide(),
        gamma: optional_wide(), outlow: optional_wide(), outhigh: optional_wide(),
        doclamp: boolean(false),
    ) {
        let (from, to) = (Interval(inlow, inhigh), Interval(outlow, outhigh));
        let mapped = match gamma {
            Some(_) => to.at(apply_gamma(from.remap(x, Interval::UNIT), gamma)),
            None => from.remap(x, to),
        };
        to.clamp_if(doclamp, mapped)
    }
    "smoothstep" (node, x "in": same(0.0), low: wide(0.0), high: wide(1.0)) {
        // Edges in the wrong order give a step at `high`, not a falling curve.
        x.smoothstep(low.min(high), high)
    }
    "contrast" (node, x "in": same(0.0), amount: optional_wide(), pivot) {
        amount.map_or(x, |amount| contrast(x, amount, pivot.wide(0.5)))
    }
    "luminance" (node, color "in": same(0.0), lumacoeffs: float3(LUMA)) {
        color.map_rgb(|rgb| rgb.dot(lumacoeffs))
    }
    "saturate" (node, color "in": same(0.0), amount: optional(Float), lumacoeffs: float3(LUMA)) {
        color.map_rgb(|rgb| saturate(rgb, amount, lumacoeffs))
    }
    "rgbtohsv" (node, color "in": same(0.0)) { color.map_rgb(|rgb| rgb.through(Op::RgbToHsv)) }
    "hsvtorgb" (node, color "in": same(0.0)) { color.map_rgb(|hsv| hsv.through(Op::HsvToRgb)) }
    "hsvadjust" (node, color "in": same(0.0), amount: optional(Float3)) {
        color.map_rgb(|rgb| adjust_hsv(rgb, amount))
    }
    "colorcorrect" (
        node, color "in", hue: optional(Float), saturation: optional(Float),
        gamma: optional(Float), lift: optional(Float), gain: optional(Float),
        amount "contrast": optional(Float), contrastpivot, exposure: optional(Float),
    ) {
        let white = node.expr([1.0, 1.0, 1.0, 0.0]).truncate(node.kind().width().max(3));
        color.same(white).map_rgb(|rgb| {
            let rgb = adjust_hsv(rgb, hue.map(|hue| hue.extend([1.0; 2])));
            let rgb = apply_gamma(saturate(rgb, saturation, node.expr(LUMA)), gamma);
            let rgb = Interval(lift, None).at(rgb).then(Op::Multiply, gain);
            let rgb = amount.map_or(rgb, |amount| contrast(rgb, amount, contrastpivot.float(0.5)));
            rgb.then(Op::Multiply, exposure.map(Expr::exp2))
        })
    }
}

/// The low and high end of an interval, which are 0 and 1 unless authored.
#[derive(Clone, Copy)]
pub(super) struct Interval<'b>(pub Option<Expr<'b>>, pub Option<Expr<'b>>);

impl<'b> Interval<'b> {
    const UNIT: Interval<'b> = Interval(None, None);

    /// `None` stands for 1.
    fn length(self) -> Option<Expr<'b>> {
        match self {
            Interval(Some(low), Some(high)) => Some(high - low),
            Interval(Some(low), None) => Some(1.0 - low),
            Interval(None, high) => high,
        }
    }

    /// The point that lies the fraction `t` from the low end to the high end.
    pub fn at(self, t: Expr<'b>) -> Expr<'b> {
        t.then(Op::Multiply, self.length()).then(Op::Add, self.0)
    }

    /// The point of `to` that corresponds to the point `x` of `self`.
    fn remap(self, x: Expr<'b>, to: Interval<'b>) -> Expr<'b> {
        let x = x.then(Op::Subtract, self.0);
        let scaled = match to.length() {
            // The lengths seldom vary, so their ratio is seldom computed for each pixel.
            Some(length) => x * length.then(Op::Divide, self.length()),
            None => x.then(Op::Divide, self.length()),
        };
        scaled.then(Op::Add, to.0)
    }

    pub fn clamp_if(self, condition: Expr<'b>, x: Expr<'b>) -> Expr<'b> {
        let end = |end: Option<Expr<'b>>, default: f32| {
            end.unwrap_or_else(|| x.builder().constant(default))
        };
        let clamped = || match self {
            Interval(None, None) => x.saturate(),
            Interval(low, high) => x.clamp(end(low, 0.0), end(high, 1.0)),
        };
        branch(condition, clamped, || x)
    }
}

fn apply_gamma<'b>(x: Expr<'b>, gamma: Option<Expr<'b>>) -> Expr<'b> {
    gamma.map_or(x, |gamma| signed_power(x, 1.0 / gamma))
}

fn contrast<'b>(x: Expr<'b>, amount: Expr<'b>, pivot: Expr<'b>) -> Expr<'b> {
    (x - pivot) * amount + pivot
}

fn saturate<'b>(rgb: Expr<'b>, amount: Option<Expr<'b>>, luma: Expr<'b>) -> Expr<'b> {
    amount.map_or(rgb, |amount| rgb.dot(luma).lerp(rgb, amount))
}

/// Adds to the hue, and multiplies saturation and value.
fn adjust_hsv<'b>(rgb: Expr<'b>, amount: Option<Expr<'b>>) -> Expr<'b> {
    let is_neutral = |amount: &Expr<'b>| amount.value() == Some([0.0, 1.0, 1.0].into());
    let Some(amount) = amount.filter(|amount| !is_neutral(amount)) else {
        // All that the way through HSV does: a colour with no positive channel turns grey.
        let value = largest_lane(rgb);
        return value.less_equal(0.0).select(value, rgb);
    };
    let factors = rgb.builder().constant(1.0).extend(amount.swizzle("yz"));
    let shift = amount.lane(0).extend([0.0; 2]);
    (rgb.through(Op::RgbToHsv) * factors + shift).through(Op::HsvToRgb)
}

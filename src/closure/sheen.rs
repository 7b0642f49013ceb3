//! The two models of sheen.

use std::f32::consts::{FRAC_1_PI, TAU};

use super::algebra::{Algebra, TINY, when};
use super::environment;
use super::frame::Frame;
use super::lower::Answer;
use crate::dag::Expr;
use crate::op::closure::Sheen;

pub(super) fn sheen<'b>(lobe: Sheen<Expr<'b>>, weight: Expr<'b>, scale: Expr<'b>) -> Answer<'b> {
    let frame = Frame::new(lobe.normal);
    let [albedo, height, shape] = when(
        lobe.zeltner,
        || zeltner(&frame, lobe.roughness.clamp(0.01, 1.0)),
        || conty_kulla(&frame, lobe.roughness.max(0.0)),
    );
    let color = lobe.color.narrowed().times(scale);
    let passing = (1.0 - albedo.times(weight)).max(0.0);
    Answer {
        throughput: [passing, passing, scale.literal(1.0)],
        ..Answer::opaque(
            color.times(height) * shape,
            color.times(albedo) * environment::irradiance(frame.normal),
        )
    }
}

/// The albedo, and the response as a factor without the light and one with it. Conty and Kulla,
/// "Production Friendly Microfacet Sheen BRDF", 2017, over the denominator of Neubelt and Pettineo.
fn conty_kulla<'b>(frame: &Frame<'b>, roughness: Expr<'b>) -> [Expr<'b>; 3] {
    let (view, light) = (frame.cos_view, frame.cos_light);
    let fit = view.series([
        roughness.series([
            [13.673, 1.0],
            [799.088_26, 442.782_1],
            [1_086.964_7, 3_045.550_8],
        ]),
        roughness.series([[-68.780_18, 61.577_46], [-905.000_6, 2_597.493_2]]),
        view.literal([60.289_56, 121.812_41]),
    ]);
    let power = 0.5 / roughness.max(0.005);
    let cos_squared = frame.half_height().max(0.0).square() / (frame.half_length_squared() + TINY);
    let fibres = (1.0 - cos_squared).saturate().pow(power);
    [
        (fit.lane(0) / fit.lane(1)).saturate(),
        (power + 1.0) * (0.25 * FRAC_1_PI),
        fibres * light / (light * (1.0 - view) + view),
    ]
}

/// The same for Zeltner, Burley and Chiang, "Practical Multiple-Scattering Sheen Using Linearly
/// Transformed Cosines", 2022, with MaterialX's fits of its tables.
fn zeltner<'b>(frame: &Frame<'b>, r: Expr<'b>) -> [Expr<'b>; 3] {
    let (view, light) = (frame.cos_view, frame.cos_light);
    let sharpness =
        r.series([0.037_942_4, 1.322_27, 1.0]) / (r * r.series([0.020_660_7, 1.584_91]));
    let peak = r * r.series([-0.193_854, -1.148_85, 1.7932, 0.0, -0.959_43]) / (r + 0.046_391);
    let floor = r * r.series([0.000_654_023, -0.020_781_8, 0.119_681])
        / r.series([1.262_64, -1.920_21, 1.0]);
    let bell = ((view - peak).square() * (sharpness.square() * -0.5)).exp();
    let albedo = (bell * (sharpness * TAU.sqrt().recip()) + floor).max(0.0);

    let squeeze = (view * (r * 2.581_26) + r.square() * 0.813_703)
        / ((view * 0.310_327 + r * 2.609_94) * view + 1.0);
    // The paper's shear over the sine of the view, which cancels the same in the view's tangent.
    let shear = (r - 1.0) * r.square() * r
        / ((view * (1.712_28 - r * 1.715_06) + (r.square() * 1.341_74 + 0.000_025_405_3))
            * (view + 1.0).sqrt());
    let cross = squeeze * shear * 2.0;
    let upright = shear.square() * (1.0 - view.square()) + 1.0 - squeeze.square() - cross * view;
    let length_squared = (light * upright + frame.cos_between() * cross) * light + squeeze.square();
    [
        albedo,
        albedo * squeeze.square() * FRAC_1_PI,
        frame.signed_cos_light.max(0.0) / length_squared.max(1e-12).square(),
    ]
}

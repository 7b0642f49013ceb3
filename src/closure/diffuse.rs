//! Diffuse lobes. None leaves light for a layer below.

use std::f32::consts::{FRAC_1_PI, PI};

use super::algebra::{Algebra, EPSILON, shortcut, when};
use super::environment;
use super::frame::Frame;
use super::lower::Answer;
use crate::dag::Expr;
use crate::op::closure::{Burley, Custom, OrenNayar, Translucent};

pub(super) fn oren_nayar<'b>(lobe: OrenNayar<Expr<'b>>, scale: Expr<'b>) -> Answer<'b> {
    let frame = Frame::new(lobe.normal);
    let (color, roughness) = (lobe.color.narrowed(), lobe.roughness);
    let scaled = color.times(scale);
    let rough = || {
        when(
            lobe.energy_compensation,
            || compensated(&frame, color, roughness, scale),
            || qualitative(&frame, scaled, roughness),
        )
    };
    let lambert = || [scaled * FRAC_1_PI, scaled];
    let [reflectance, albedo] = shortcut(roughness.abs().above_zero(), rough, lambert);
    Answer::opaque(
        reflectance * frame.cos_light,
        albedo * environment::irradiance(frame.normal),
    )
}

/// The cosine of the angle between light and view as seen along the normal, times both sines.
fn azimuth<'b>(frame: &Frame<'b>) -> Expr<'b> {
    frame.cos_between().max(EPSILON) - frame.cos_light * frame.cos_view
}

/// Oren and Nayar, "Generalization of Lambert's Reflectance Model", 1994.
fn qualitative<'b>(frame: &Frame<'b>, color: Expr<'b>, roughness: Expr<'b>) -> [Expr<'b>; 2] {
    let variance = roughness.square();
    let flat = FRAC_1_PI - variance / (variance + 0.33) * (0.5 * FRAC_1_PI);
    let backward = variance / (variance + 0.09) * (0.45 * FRAC_1_PI);
    let slope = azimuth(frame).max(0.0) / frame.cos_light.max(frame.cos_view);
    let fit = roughness.series([[1.0, 1.0], [-0.4297, -0.6076], [1.4385, 2.0315]])
        + frame.cos_view * (roughness * [-0.7632, -0.4993]);
    [
        color * (slope * backward + flat),
        color * (fit.lane(0) / fit.lane(1)).saturate(),
    ]
}

/// Portsmouth, Kutz and Hill, "EON: A Practical Energy-Preserving Rough Diffuse BRDF", 2024.
fn compensated<'b>(
    frame: &Frame<'b>,
    color: Expr<'b>,
    roughness: Expr<'b>,
    scale: Expr<'b>,
) -> [Expr<'b>; 2] {
    const MOST_LOSS: f32 = 0.5 - 2.0 / (3.0 * PI);
    const MEAN_LOSS: f32 = MOST_LOSS - (2.0 / 3.0 - 28.0 / (15.0 * PI));
    // What one bounce loses, in units of `rough`: the paper's fit, which is within 0.0005.
    let loss = |cos: Expr<'b>| {
        let fit = [
            MOST_LOSS,
            -0.057_108_53,
            -0.491_881_87,
            0.332_181_44,
            -0.071_442_99,
        ];
        (1.0 - cos).series(fit).max(0.0)
    };
    let flat = 1.0 / (1.0 + roughness * MOST_LOSS);
    let rough = roughness * flat;
    let lost = rough * MEAN_LOSS;
    let bounced = color.square() * (1.0 - lost) / (1.0 - color * lost).max(1e-3);
    let (once, bounced) = (color.times(scale), bounced.times(scale));
    let view_loss = loss(frame.cos_view) * rough;

    let azimuth = azimuth(frame);
    let slope = azimuth / azimuth.if_less(0.0, 1.0, frame.cos_light.max(frame.cos_view));
    let single = (slope * (rough * FRAC_1_PI) + flat * FRAC_1_PI).max(0.0);
    let multiple = bounced * (view_loss * (FRAC_1_PI / MEAN_LOSS));
    [
        once * single + multiple * loss(frame.cos_light),
        once.lerp(bounced, view_loss),
    ]
}

/// Burley, "Physically Based Shading at Disney", 2012, with Hill's fit of its albedo.
pub(super) fn burley<'b>(lobe: Burley<Expr<'b>>, scale: Expr<'b>) -> Answer<'b> {
    let frame = Frame::new(lobe.normal);
    let color = lobe.color.narrowed().times(scale);
    let [view, light] = [frame.cos_view, frame.cos_light].map(|cos| (1.0 - cos).pow(5.0));
    let rim = frame.half_length_squared() * (lobe.roughness * 0.5) - 0.5;
    let shape = (rim * light + 1.0) * (rim * view + 1.0) * frame.cos_light;
    let smooth = 0.976_19 - view * 0.488_095;
    let rough = frame
        .cos_view
        .series([1.557_54, -2.022_21, 2.562_83, -1.062_44]);
    Answer::opaque(
        color * FRAC_1_PI * shape,
        color * smooth.lerp(rough, lobe.roughness) * environment::irradiance(frame.normal),
    )
}

/// Lit from behind the authored normal, on whichever side the viewer is.
pub(super) fn translucent<'b>(lobe: Translucent<Expr<'b>>, scale: Expr<'b>) -> Answer<'b> {
    let behind = -lobe.normal.unit();
    let color = lobe.color.narrowed().times(scale);
    Answer::opaque(
        color * FRAC_1_PI * behind.dot(Frame::new(lobe.normal).light).saturate(),
        color * environment::irradiance(behind),
    )
}

pub(super) fn custom<'b>(lobe: Custom<Expr<'b>>, weight: Expr<'b>, scale: Expr<'b>) -> Answer<'b> {
    let irradiance = environment::irradiance(Frame::new(lobe.normal).normal);
    let passing = scale.literal(1.0).lerp(lobe.throughput.narrowed(), weight);
    Answer {
        throughput: [passing; 3],
        ..Answer::opaque(
            lobe.response.narrowed().times(scale),
            lobe.albedo.narrowed().times(scale).times(irradiance),
        )
    }
}

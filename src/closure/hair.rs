//! Chiang et al., "A Practical and Controllable Hair and Fur Model for Production Path Tracing", 2016.
//!
//! Light takes four paths: off the fibre, through it, once around inside, and more often. Here they
//! are the four lanes of a vector.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, PI, TAU};

use super::algebra::{Algebra, EPSILON};
use super::environment;
use super::frame::Frame;
use super::fresnel::Fresnel;
use super::lower::Answer;
use super::microfacet::{Albedo, mean_width};
use crate::dag::Expr;
use crate::op::Op;
use crate::op::closure::Hair;

fn cos_of(sin: Expr<'_>) -> Expr<'_> {
    (1.0 - sin.square()).max(0.0).sqrt()
}

/// The cubic fit that shader compilers use, which is within 0.0004. A narrow lobe shows its error,
/// so it is spelled out to give one result everywhere.
fn arcsine(x: Expr<'_>) -> Expr<'_> {
    let fit = x
        .abs()
        .series([FRAC_PI_2, FRAC_PI_4 - 1.0, 0.086_566_724, -0.031_029_55]);
    (FRAC_PI_2 - (1.0 - x.abs()).sqrt() * fit) * x.sign()
}

pub(super) fn hair<'b>(lobe: Hair<Expr<'b>>, scale: Expr<'b>) -> Answer<'b> {
    let frame = Frame::new(lobe.normal);
    Answer::opaque(direct(&lobe, &frame, scale), ambient(&lobe, &frame, scale))
}

fn direct<'b>(lobe: &Hair<Expr<'b>>, frame: &Frame<'b>, scale: Expr<'b>) -> Expr<'b> {
    let [fibre, _] = frame.tangents(lobe.curve_direction, scale.literal(0.0));
    let side = frame.normal.cross(fibre);
    let (sin_view, sin_light) = (frame.view.dot(fibre), frame.light.dot(fibre));
    let cos_view = cos_of(sin_view).max(EPSILON);
    let (view_side, light_side) = (frame.view.dot(side), frame.light.dot(side));

    // Where the view's ray meets the fibre's cross-section, and its angle inside.
    let ior = lobe.ior.max(EPSILON);
    let outside = (-view_side / cos_view).clamp(-1.0, 1.0);
    let slanted_ior = (ior.square() - sin_view.square()).max(EPSILON).sqrt();
    let inside = (outside * cos_view / slanted_ior).clamp(-1.0, 1.0);
    let path = cos_of(inside) * -2.0 / cos_of(sin_view / ior).max(EPSILON);
    let unabsorbed = (lobe.absorption_coefficient.narrowed().max(0.0) * path).exp();
    let reflected = Fresnel::Dielectric { ior }.at(frame.cos_view);
    let (through, round) = (
        (1.0 - reflected).square() * unabsorbed,
        unabsorbed * reflected,
    );
    let [r, tt, trt] = [lobe.tint_r, lobe.tint_tt, lobe.tint_trt]
        .map(|tint| tint.narrowed().max(0.0).times(scale) * FRAC_1_PI);
    let once_round = trt * through * round;
    // The reference spreads the last path by π / 2, not by 1 / 2π.
    let further = once_round * round * FRAC_PI_2 / (1.0 - round).max(EPSILON);

    let widths =
        [lobe.roughness_r, lobe.roughness_tt, lobe.roughness_trt].map(|x| x.clamp(0.001, 1.0));
    let lanes = |lane| {
        scale
            .builder()
            .apply(Op::Construct, &widths.map(|x| x.lane(lane)))
    };
    let tilt = (lobe.cuticle_angle * PI - FRAC_PI_2) * [2.0, -1.0, -4.0, 0.0];
    let along = longitudinal(
        [sin_view, cos_view],
        sin_light,
        tilt,
        lanes(0).swizzle("xyzz"),
    );

    let (view_up, light_up) = (frame.cos_view, frame.signed_cos_light);
    let azimuth = (light_up * view_side - view_up * light_side)
        .atan2(light_side * view_side + light_up * view_up);
    let exits = (arcsine(inside) * 2.0 + PI) * [0.0, 1.0, 2.0] - arcsine(outside) * 2.0;
    let paths = along.swizzle("xyz") * azimuthal(azimuth - exits, lanes(1));
    r * reflected * paths.lane(0)
        + tt * through * paths.lane(1)
        + once_round * paths.lane(2)
        + further * along.lane(3)
}

/// d'Eon's distribution along the fibre, for cuticles that tilt the light.
fn longitudinal<'b>(
    [sin_view, cos_view]: [Expr<'b>; 2],
    sin_light: Expr<'b>,
    tilt: Expr<'b>,
    variance: Expr<'b>,
) -> Expr<'b> {
    let (cos_light, sharpness) = (cos_of(sin_light), 1.0 / variance);
    let (sin, cos) = (tilt.sin(), tilt.cos());
    let sines = (sin_light * cos + cos_light * sin) * (sharpness * sin_view);
    let cosines = (cos_light * cos - sin_light * sin) * (sharpness * cos_view);
    // The logarithm of the Bessel function I₀: ten terms of its series, or else its asymptote.
    let mut terms = [1.0_f32; 10];
    for k in 1..terms.len() {
        terms[k] = terms[k - 1] / (4 * k * k) as f32;
    }
    let near = cosines.square().min(1e4).series(terms);
    let large = cosines.max(12.0);
    let far = large + 0.0625 / large;
    let pick = |far, near| sin.literal(12.0).if_less(cosines, far, near);
    let exponent = pick(far, sin.literal(0.0)) - sines - sharpness;
    let height = sharpness / (1.0 - (sharpness * -2.0).exp());
    exponent.exp() * pick(1.0 / (large * TAU).sqrt(), near) * height
}

/// The logistic distribution, cut to one turn around the fibre.
fn azimuthal<'b>(angle: Expr<'b>, width: Expr<'b>) -> Expr<'b> {
    let sharpness = (8.0 / PI).sqrt() / width;
    let tail = (sharpness * -PI).exp();
    let wrapped = angle - (angle * TAU.recip()).round() * TAU;
    let falling = (wrapped.abs() * -sharpness).exp();
    falling * (sharpness * (1.0 + tail) / (1.0 - tail)) / (falling + 1.0).square()
}

/// As in the reference, the environment sees one glossy lobe of the mean tint and roughness.
fn ambient<'b>(lobe: &Hair<Expr<'b>>, frame: &Frame<'b>, scale: Expr<'b>) -> Expr<'b> {
    let widths = (lobe.roughness_r + lobe.roughness_tt + lobe.roughness_trt) / 3.0;
    let alpha = mean_width(widths.narrowed().clamp(EPSILON, 1.0));
    let (albedo, fresnel) = (
        Albedo::new(frame.cos_view, alpha),
        Fresnel::Dielectric { ior: lobe.ior },
    );
    let reflected =
        albedo.between(fresnel.ends()) * albedo.compensation(fresnel.at(frame.cos_view));
    let tint = (lobe.tint_r + lobe.tint_tt + lobe.tint_trt) / 3.0;
    tint.narrowed().times(scale) * reflected * environment::radiance(frame.mirrored(), alpha)
}

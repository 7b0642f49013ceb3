//! Diffusion below the surface: Burley's profile, integrated around a ring with the surface's
//! curvature (Penner, "Pre-Integrated Skin Shading", 2011).
//!
//! The ring's weights do not depend on the light, and its 32 samples pair up across the normal. So
//! a light costs 16 maxima, four at a time.

use std::f32::consts::{FRAC_1_PI, PI};

use super::algebra::{Algebra, TINY};
use super::environment;
use super::frame::Frame;
use super::lower::Answer;
use crate::dag::Expr;
use crate::op::closure::Subsurface;
use crate::op::{Op, math};

/// A function of the angles of the samples on one side of the normal.
fn samples(function: impl Fn(f32) -> f32) -> [[f32; 4]; 4] {
    let angle = |sample: usize| (sample as f32 + 0.5) * (PI / 16.0);
    std::array::from_fn(|group| std::array::from_fn(|at| function(angle(4 * group + at))))
}

pub(super) fn subsurface<'b>(lobe: Subsurface<Expr<'b>>, scale: Expr<'b>) -> Answer<'b> {
    let (builder, frame) = (scale.builder(), Frame::new(lobe.normal));
    let change = |x: Expr<'b>| {
        let [across, down] = [Op::Ddx, Op::Ddy].map(|op| builder.apply(op, &[x]).abs());
        (across + down).length()
    };
    let curvature = change(lobe.normal) / (change(builder.input(Op::Position)) + TINY);
    let falloff = -1.0 / 3.0 / lobe.radius.narrowed().max(0.1) / curvature.max(0.01);

    // max(cos(θ + x), 0) + max(cos(θ - x), 0) is u + max(|u|, v), for u = cos θ cos x and v = sin θ sin x.
    let cos = frame.signed_cos_light;
    let sin = (1.0 - cos.square()).max(0.0).sqrt();
    let (cosines, sines) = (samples(math::cos), samples(math::sin));
    let lit: [Expr<'b>; 4] = std::array::from_fn(|group| {
        let u = cos * cosines[group];
        u + u.abs().max(sin * sines[group])
    });

    let chords = samples(|angle| 2.0 * math::sin(angle * 0.5));
    let wrapped = |falloff: Expr<'b>| {
        let weights = chords.map(|chord| {
            let far = (falloff * chord).exp();
            (far.square() + 1.0) * far * chord.map(f32::recip)
        });
        let total = (weights[0] + weights[1] + weights[2] + weights[3]).dot([1.0; 4]);
        let sum = (1..4).fold(weights[0].dot(lit[0]), |sum, at| {
            sum + weights[at].dot(lit[at])
        });
        (sum, total)
    };
    let (sum, total) = match falloff.ty().width() {
        1 => wrapped(falloff),
        _ => {
            let [r, g, b] = [0, 1, 2].map(|lane| wrapped(falloff.lane(lane)));
            let join = |lanes: [Expr<'b>; 3]| builder.apply(Op::Construct, &lanes);
            (join([r.0, g.0, b.0]), join([r.1, g.1, b.1]))
        }
    };
    let color = lobe.color.narrowed().times(scale);
    Answer::opaque(
        color * (0.5 * FRAC_1_PI) / total * sum,
        color * environment::irradiance(frame.normal),
    )
}

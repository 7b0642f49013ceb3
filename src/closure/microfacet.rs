//! Lobes of GGX microfacets, with height-correlated masking (Heitz, 2014) and Turquin's
//! compensation for the energy of further bounces (2019).

use std::f32::consts::TAU;

use super::algebra::{Algebra, EPSILON, blend, when};
use super::environment;
use super::film::Film;
use super::frame::Frame;
use super::fresnel::{Fresnel, Incidence, artistic_ior};
use super::lower::Answer;
use crate::dag::Expr;
use crate::op::closure::{Conductor, Dielectric, Facets, Metal, Schlick};

/// Below this width a highlight is too small to be hit, and its height would overflow.
const NARROWEST: f32 = 1e-6;

pub(super) fn dielectric<'b>(
    lobe: Dielectric<Expr<'b>>,
    weight: Expr<'b>,
    scale: Expr<'b>,
) -> Answer<'b> {
    let boundary = Boundary::new(
        lobe.facets,
        Fresnel::Dielectric { ior: lobe.ior },
        Some(lobe.rough_film),
    );
    let color = lobe.tint.narrowed().max(0.0).times(scale);
    let passing = |albedo: Expr<'b>| 1.0 - albedo;
    boundary.answer(
        [lobe.reflects, lobe.transmits],
        lobe.ior,
        color,
        weight,
        passing,
    )
}

pub(super) fn conductor<'b>(lobe: Conductor<Expr<'b>>, scale: Expr<'b>) -> Answer<'b> {
    let (ior, extinction) = (lobe.ior.narrowed(), lobe.extinction.narrowed());
    let boundary = Boundary::new(lobe.facets, Fresnel::Conductor { ior, extinction }, None);
    let [direct, _] = boundary.direct(scale);
    Answer::opaque(direct, boundary.ambient(scale))
}

pub(super) fn metal<'b>(lobe: Metal<Expr<'b>>, scale: Expr<'b>) -> Answer<'b> {
    let [ior, extinction] = artistic_ior(lobe.reflectivity.narrowed(), lobe.edge_color.narrowed());
    let Metal { weight, facets, .. } = lobe;
    conductor(
        Conductor {
            weight,
            ior,
            extinction,
            facets,
        },
        scale,
    )
}

pub(super) fn schlick<'b>(
    lobe: Schlick<Expr<'b>>,
    weight: Expr<'b>,
    scale: Expr<'b>,
) -> Answer<'b> {
    let fresnel = Fresnel::schlick([lobe.color0, lobe.color82, lobe.color90], lobe.exponent);
    let amplitude = fresnel.ends()[0].mean().clamp(0.01, 0.99).sqrt();
    let ior = (1.0 + amplitude) / (1.0 - amplitude);
    let passing = |albedo: Expr<'b>| 1.0 - albedo.mean();
    Boundary::new(lobe.facets, fresnel, None).answer(
        [lobe.reflects, lobe.transmits],
        ior,
        scale,
        weight,
        passing,
    )
}

/// What one bounce off the facets reflects of an even sky: MaterialX's rational fit.
#[derive(Clone, Copy)]
pub(super) struct Albedo<'b> {
    /// The shares of the reflectance at normal incidence and at the horizon.
    shares: [Expr<'b>; 2],
    /// What further bounces add, as a share of the first, if the facets reflect all.
    regained: Expr<'b>,
}

impl<'b> Albedo<'b> {
    pub fn new(cos_view: Expr<'b>, alpha: Expr<'b>) -> Albedo<'b> {
        // By the power of the cosine, then by that of α: two dividends and their divisors.
        const FIT: [[[f32; 4]; 3]; 3] = [
            [
                [0.1003, 0.9345, 1.0, 1.0],
                [9.748, 2.229, 8.263, 15.94],
                [-8.245, -0.7684, -7.507, 41.26],
            ],
            [
                [-0.6303, -2.323, -1.765, 0.2281],
                [-2.038, -3.748, 11.53, -55.83],
                [19.99, 0.2913, 15.86, 300.2],
            ],
            [
                [29.34, 1.424, 28.96, 13.08],
                [-26.44, 1.436, -36.11, 54.9],
                [-5.448, 0.6286, 33.37, -285.1],
            ],
        ];
        let fit = cos_view.series(FIT.map(|row| alpha.series(row)));
        let shares = (fit.swizzle("xy") / fit.swizzle("zw")).saturate();
        let shares = [shares.lane(0), shares.lane(1)];
        let regained = 1.0 / (shares[0] + shares[1]) - 1.0;
        Albedo { shares, regained }
    }

    pub fn between(self, [facing, grazing]: [Expr<'b>; 2]) -> Expr<'b> {
        facing
            .times(self.shares[0])
            .plus(grazing.times(self.shares[1]))
    }

    /// The factor that further bounces give facets of this reflectance.
    pub fn compensation(self, reflectance: Expr<'b>) -> Expr<'b> {
        reflectance * self.regained + 1.0
    }
}

/// The one width that stands for two.
pub(super) fn mean_width(widths: Expr<'_>) -> Expr<'_> {
    match widths.ty().width() {
        1 => widths,
        _ => (widths.lane(0) * widths.lane(1)).sqrt(),
    }
}

/// Facets with their reflectance, and all about them that does not depend on the light.
struct Boundary<'b> {
    facets: Facets<Expr<'b>>,
    fresnel: Fresnel<'b>,
    film: Film<'b>,
    film_share: Expr<'b>,
    frame: Frame<'b>,
    /// A scalar if the facets are isotropic.
    widths: Expr<'b>,
    alpha: Expr<'b>,
    albedo: Albedo<'b>,
    /// What one bounce reflects of the sky; that and further bounces; the factor between the two.
    sky: [Expr<'b>; 3],
}

impl<'b> Boundary<'b> {
    fn new(
        facets: Facets<Expr<'b>>,
        fresnel: Fresnel<'b>,
        rough_film: Option<Expr<'b>>,
    ) -> Boundary<'b> {
        let frame = Frame::new(facets.normal);
        let widths = facets.roughness.narrowed().clamp(EPSILON, 1.0);
        let alpha = mean_width(widths);
        let albedo = Albedo::new(frame.cos_view, alpha);
        let (thickness, ior) = (facets.thinfilm_thickness, facets.thinfilm_ior);
        let film = Film {
            thickness,
            ior,
            base: fresnel,
        };
        let (zero, one) = (alpha.literal(0.0), alpha.literal(1.0));
        let [film_share] = when(
            thickness.above_zero(),
            || [facets.thinfilm_weight],
            || [zero],
        );
        let compensated = |once: Expr<'b>, mirror| {
            let factor = albedo.compensation(mirror);
            [once, once * factor, factor]
        };
        let plain = || compensated(albedo.between(fresnel.ends()), fresnel.at(frame.cos_view));
        // A smooth film keeps its colours, which the fit would wash out.
        let coated = || {
            let mirror = film.at(frame.cos_view);
            let is_kept = rough_film.unwrap_or_else(|| one.literal(true));
            let [facing] = when(is_kept, || [film.at(one)], || [zero]);
            compensated(
                mirror.lerp(albedo.between([facing, one]), alpha.sqrt()),
                mirror,
            )
        };
        let sky = blend(film_share, plain, coated);
        Boundary {
            facets,
            fresnel,
            film,
            film_share,
            frame,
            widths,
            alpha,
            albedo,
            sky,
        }
    }

    /// The answer of a lobe that may reflect and transmit. `passing` gives what an albedo leaves.
    fn answer(
        &self,
        [reflects, transmits]: [Expr<'b>; 2],
        ior: Expr<'b>,
        color: Expr<'b>,
        weight: Expr<'b>,
        passing: impl Fn(Expr<'b>) -> Expr<'b>,
    ) -> Answer<'b> {
        let (zero, one) = (ior.literal(0.0), ior.literal(1.0));
        let taken = self.albedo.between(self.fresnel.ends()).times(weight);
        let left = |compensation: Expr<'b>| passing(taken * compensation).max(0.0);
        let sky_left = left(self.sky[2]);
        let reflected = || {
            let [direct, compensation] = self.direct(color);
            [direct, self.ambient(color), left(compensation), sky_left]
        };
        let [direct, ambient, direct_left, ambient_left] =
            when(reflects, reflected, || [zero, zero, one, one]);
        let refracted = || {
            let behind = environment::transmission(self.frame.refracted(ior), self.alpha);
            [color.times((1.0 - self.sky[0]).max(0.0)) * behind]
        };
        let [transmitted] = when(transmits, refracted, || [zero]);
        Answer {
            response: [direct, ambient, transmitted],
            throughput: [direct_left, ambient_left, sky_left],
        }
    }

    fn ambient(&self, color: Expr<'b>) -> Expr<'b> {
        let frame = self.frame.retroreflective(self.facets.retroreflective);
        color.times(self.sky[1]) * environment::radiance(frame.mirrored(), self.alpha)
    }

    /// The response to the light, and the compensation that is part of it.
    fn direct(&self, color: Expr<'b>) -> [Expr<'b>; 2] {
        let frame = self.frame.retroreflective(self.facets.retroreflective);
        let cos2 = (frame.half_length_squared() * 0.25).saturate();
        let incidence = Incidence {
            cos: cos2.sqrt(),
            cos2,
        };
        let compensated = |reflectance: Expr<'b>| {
            let factor = self.albedo.compensation(reflectance);
            [reflectance * factor, factor]
        };
        let [reflectance, compensation] = blend(
            self.film_share,
            || compensated(self.fresnel.at(incidence)),
            || compensated(self.film.at(incidence.cos)),
        );
        let widths = self.widths.max(NARROWEST);
        let alpha2 = match widths.ty().width() {
            1 => widths.square(),
            _ => widths.lane(0) * widths.lane(1),
        };
        let highlight = self.highlight(&frame, widths, alpha2);
        let height = color.times(alpha2 * TAU.recip());
        // Scalars first, so that a colour is multiplied once.
        let response = match height.ty().width() {
            1 => highlight * height * reflectance,
            _ => highlight * reflectance * height,
        };
        [response, compensation]
    }

    /// The distribution times the masking, over 4 cos(view), but for the factor α² / 2π. It needs
    /// no unit half vector, and one division.
    fn highlight(&self, frame: &Frame<'b>, widths: Expr<'b>, alpha2: Expr<'b>) -> Expr<'b> {
        let (half, height) = (frame.half(), frame.half_height());
        // From the half vector's sideways part, as 1 - cos² would lose a narrow highlight to rounding.
        let sideways = if widths.ty().width() == 1 {
            let flat = half - frame.normal * height;
            flat.dot(flat)
        } else {
            let [along, across] = frame.tangents(self.facets.tangent, self.facets.rotation);
            let aspect = widths.lane(1) / widths.lane(0);
            half.dot(along).square() * aspect + half.dot(across).square() * (1.0 / aspect)
        };
        let spread = height.square() * alpha2 + sideways;
        let (view, light) = (frame.cos_view, frame.cos_light);
        let [view_mask, light_mask] =
            [view, light].map(|cos| (cos.square() * (1.0 - alpha2) + alpha2).sqrt());
        let masking = light_mask * view + view_mask * light;
        frame.half_length_squared().square() * light / (spread.square() * masking + 1e-35)
    }
}

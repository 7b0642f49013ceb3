//! How much of the light a smooth boundary reflects.

use super::algebra::{Algebra, TINY};
use crate::dag::Expr;

/// A model of reflectance. Its inputs are scalars or colours.
#[derive(Clone, Copy)]
pub(super) enum Fresnel<'b> {
    Dielectric {
        ior: Expr<'b>,
    },
    Conductor {
        ior: Expr<'b>,
        extinction: Expr<'b>,
    },
    /// Schlick's curve with Hoffman's dip near 82 degrees. A deep dip reaches a little below 0.
    Schlick {
        facing: Expr<'b>,
        grazing: Expr<'b>,
        exponent: Expr<'b>,
        dip: Expr<'b>,
    },
}

/// The share of light that a dielectric reflects at normal incidence.
pub(crate) fn reflectance(ior: Expr<'_>) -> Expr<'_> {
    ((ior - 1.0) / (ior + 1.0)).square()
}

/// A metal's index of refraction and extinction: Gulbrandsen, "Artist Friendly Metallic Fresnel", 2014.
pub(crate) fn artistic_ior<'b>(reflectivity: Expr<'b>, edge_color: Expr<'b>) -> [Expr<'b>; 2] {
    let r = reflectivity.clamp(0.0, 0.99);
    let (highest, lowest) = ((1.0 + r.sqrt()) / (1.0 - r.sqrt()), (1.0 - r) / (1.0 + r));
    let ior = highest.lerp(lowest, edge_color);
    let squared = ((ior + 1.0).square() * r - (ior - 1.0).square()) / (1.0 - r);
    [ior, squared.max(0.0).sqrt()]
}

impl<'b> Fresnel<'b> {
    pub fn schlick(colors: [Expr<'b>; 3], exponent: Expr<'b>) -> Fresnel<'b> {
        const SIN: f32 = 6.0 / 7.0;
        const DEPTH: f32 = 7.0 / (SIN * SIN * SIN * SIN * SIN * SIN);
        let [facing, tint, grazing] = colors.map(|color| color.narrowed().max(0.0));
        let plain = facing.lerp(grazing, exponent.literal(SIN).pow(exponent));
        Fresnel::Schlick {
            facing,
            grazing,
            exponent,
            dip: plain.times((1.0 - tint) * DEPTH),
        }
    }

    /// The reflectance at normal incidence and at the horizon.
    pub fn ends(self) -> [Expr<'b>; 2] {
        match self {
            Fresnel::Dielectric { ior } => [reflectance(ior), ior.literal(1.0)],
            Fresnel::Conductor { ior, extinction } => {
                let [near, far] =
                    [ior.abs() - 1.0, ior.abs() + 1.0].map(|n| n.square() + extinction.square());
                [near / far, ior.literal(1.0)]
            }
            Fresnel::Schlick {
                facing, grazing, ..
            } => [facing, grazing],
        }
    }

    /// The reflectance of unpolarised light, for a cosine between 0 and 1. Each takes one division.
    pub fn at(self, cos: Expr<'b>) -> Expr<'b> {
        match self {
            Fresnel::Dielectric { ior } => {
                // Past the critical angle this is 0, which makes the result 1.
                let inner = (cos.square() + (ior.square() - 1.0)).max(0.0).sqrt();
                let (sum, difference) = (inner + cos, inner - cos);
                let (above, below) = (
                    (sum * cos - 1.0).square(),
                    (difference * cos + 1.0).square(),
                );
                difference.square() * (above + below) / (sum.square() * below * 2.0 + TINY)
            }
            Fresnel::Conductor { ior, extinction } => {
                let (cos2, sin2) = (cos.square(), 1.0 - cos.square());
                let real = (ior.square() - extinction.square()) - sin2;
                let modulus = (real.square() + (ior * extinction * 2.0).square()).sqrt();
                let cross = (modulus + real).max(0.0).sqrt() * (cos * std::f32::consts::SQRT_2);
                let (across, along) = (modulus + cos2, modulus * cos2 + sin2.square());
                ((across - cross) * along / ((across + cross) * (cross * sin2 + along) + TINY))
                    .saturate()
            }
            Fresnel::Schlick {
                facing,
                grazing,
                exponent,
                dip,
            } => {
                let slant = (1.0 - cos).saturate();
                let curve = slant.pow(exponent.max(0.0)).times(grazing - facing) + facing;
                curve - dip.times(slant.square().square() * slant.square() * cos)
            }
        }
    }
}

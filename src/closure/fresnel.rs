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

/// The cosine of an angle of incidence, from 0 to 1, and its square. Most models need only that,
/// which spares a light a square root.
#[derive(Clone, Copy)]
pub(super) struct Incidence<'b> {
    pub cos: Expr<'b>,
    pub cos2: Expr<'b>,
}

impl<'b> From<Expr<'b>> for Incidence<'b> {
    fn from(cos: Expr<'b>) -> Incidence<'b> {
        Incidence {
            cos,
            cos2: cos.square(),
        }
    }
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

    /// The reflectance of unpolarised light. Each model takes one division at most.
    pub fn at(self, incidence: impl Into<Incidence<'b>>) -> Expr<'b> {
        let Incidence { cos, cos2 } = incidence.into();
        match self {
            Fresnel::Conductor { ior, extinction } if extinction.is_all(0.0) => {
                Fresnel::Dielectric { ior }.at(Incidence { cos, cos2 })
            }
            Fresnel::Dielectric { ior } => {
                let excess = ior.square() - 1.0;
                // At the critical angle the result has reached 1.
                let cos2 = if excess.range().low >= 0.0 {
                    cos2
                } else {
                    cos2.max(-excess)
                };
                let (sin2, product2) = (1.0 - cos2, (cos2 + excess) * cos2);
                // Of the two cosines, the inner one times the index.
                let product = product2.sqrt();
                let divisor = ((cos2 + product) * 2.0 + excess) * (product + sin2);
                (product2 + sin2.square()) * excess.square() / (divisor.square() + TINY)
            }
            Fresnel::Conductor { ior, extinction } => {
                let sin2 = 1.0 - cos2;
                let real = (ior.square() - extinction.square()) - sin2;
                let modulus = (real.square() + (ior * extinction * 2.0).square()).sqrt();
                let cross = ((modulus + real).max(0.0) * (cos2 * 2.0)).sqrt();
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

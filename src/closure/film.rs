//! Interference in a thin film: Belcour and Barla, "A Practical Extension to Microfacet Theory for
//! the Modeling of Varying Iridescence", 2017, to the second order.
//!
//! Each boundary's reflection is kept as a complex amplitude. Its powers then give the phase shifts
//! of all orders, so no angle is ever taken, and one sine and cosine serve both polarisations.

use std::f32::consts::PI;

use super::algebra::{Algebra, TINY};
use super::fresnel::{Fresnel, reflectance};
use crate::dag::Expr;
use crate::op::Op;

/// The Fourier transform of the eye's response as four Gaussians: X, Y, Z, and X's second. Their
/// heights are divided by Y's integral; positions and variances are for nanometres.
const HEIGHTS: [f32; 4] = [0.846_590_1, 1.000_221_8, 1.001_122_5, 0.153_868_37];
const POSITIONS: [f32; 4] = [1.681e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3];
const VARIANCES: [f32; 4] = [4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9];
/// To CIE RGB, with the white of equal energy.
const XYZ_TO_RGB: [[f32; 3]; 3] = [
    [2.370_674_3, -0.900_040_5, -0.470_633_8],
    [-0.513_885, 1.425_303_6, 0.088_581_4],
    [0.005_298_2, -0.014_694_9, 1.009_396_8],
];

/// A real and an imaginary part, each a scalar or a colour.
#[derive(Clone, Copy)]
struct Complex<'b>(Expr<'b>, Expr<'b>);

impl<'b> Complex<'b> {
    fn scaled(self, factor: Expr<'b>) -> Complex<'b> {
        Complex(self.0.times(factor), self.1.times(factor))
    }

    fn squared(self) -> Complex<'b> {
        let Complex(re, im) = self;
        Complex(re.square() - im.square(), re.times(im) * 2.0)
    }

    fn norm_squared(self) -> Expr<'b> {
        self.0.square().plus(self.1.square())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Film<'b> {
    /// In nanometres.
    pub thickness: Expr<'b>,
    pub ior: Expr<'b>,
    pub base: Fresnel<'b>,
}

impl<'b> Film<'b> {
    /// The reflectance of film and base together.
    pub fn at(self, cos: Expr<'b>) -> Expr<'b> {
        let ior = self.ior.max(1.0);
        let sin2 = 1.0 - cos.square();
        // The cosine inside the film, times its index.
        let inner = (cos.square() + (ior.square() - 1.0)).max(1e-12).sqrt();
        let across = (cos - inner) / (cos + inner);
        let along = across * (cos * inner - sin2) / (cos * inner + sin2);
        let [below_along, below_across] = self.base_amplitudes(ior, inner, sin2);

        let [p, s] = [(along, below_along), (across, below_across)].map(|(top, below)| {
            let (first, second) = (top.square(), below.norm_squared());
            let entering = 1.0 - first;
            let escaping = entering.square() * second / (1.0 - first * second).max(1e-6);
            let round_trip = below.scaled(top);
            let orders = [round_trip, round_trip.squared()];
            (
                first + escaping,
                orders.map(|order| order.scaled(escaping - entering)),
            )
        });

        let phase = inner * (self.thickness * (4.0 * PI));
        let angle = phase * POSITIONS;
        let wave = Complex(angle.cos(), angle.sin());
        let fade = (phase.square() * VARIANCES.map(|variance| -variance)).exp();
        let orders = [(wave, fade), (wave.squared(), fade.square().square())];
        let fringes = (0..2).fold(cos.literal(0.0), |sum, order| {
            let ((wave, fade), (p, s)) = (orders[order], (p.1[order], s.1[order]));
            let (re, im) = (to_gaussians(p.0.plus(s.0)), to_gaussians(p.1.plus(s.1)));
            sum.plus((wave.0 * re - wave.1.times(im)) * fade)
        }) * HEIGHTS;
        let xyz = (p.0 + s.0) * 0.5 + fringes.swizzle("xyz");
        let xyz = (xyz.lane(0) + fringes.lane(3)).extend(xyz.swizzle("yz"));
        let rgb = XYZ_TO_RGB.map(|row| xyz.dot(row));
        cos.builder().apply(Op::Construct, &rgb).saturate()
    }

    /// What the base reflects back into the film, polarised along the plane of incidence and across.
    fn base_amplitudes(self, ior: Expr<'b>, inner: Expr<'b>, sin2: Expr<'b>) -> [Complex<'b>; 2] {
        let (zero, cos) = (ior.literal(0.0), inner / ior);
        let index = match self.base {
            Fresnel::Dielectric { ior } => Complex(ior, zero),
            Fresnel::Conductor { ior, extinction } => Complex(ior, extinction),
            Fresnel::Schlick { facing, .. } => {
                // The margin keeps rounding from deciding between a base and a film of one index.
                let sign = facing
                    .clamp(0.01, 0.99)
                    .if_less(reflectance(ior) * 0.99999, -1.0, 1.0);
                let amplitude = (self.base.at(cos) * 0.5).saturate().sqrt() * sign;
                return [Complex(amplitude, zero); 2];
            }
        };
        // `root` is the base's index times its cosine, which is complex too.
        let permittivity = index.squared();
        let real = permittivity.0 - sin2;
        let modulus = Complex(real, permittivity.1).norm_squared().sqrt();
        let part = |twice: Expr<'b>| (twice * 0.5).max(0.0).sqrt();
        let root = Complex(part(modulus + real), part(modulus - real));
        // (a - b) / (a + b), from |a|², |b|² and the product of a with the conjugate of b.
        let ratio = |a: Expr<'b>, b: Expr<'b>, product: Complex<'b>| {
            Complex(a - b, product.1 * 2.0).scaled(1.0 / (a + b + product.0 * 2.0 + TINY))
        };
        let product = Complex(
            (permittivity.0 * root.0).plus(permittivity.1.times(root.1)),
            permittivity.1.times(root.0) - permittivity.0 * root.1,
        );
        [
            ratio(
                permittivity.norm_squared() * cos.square(),
                modulus * ior.square(),
                product.scaled(inner),
            ),
            ratio(modulus, inner.square(), root.scaled(inner)),
        ]
    }
}

/// A colour's lanes in the order of the four Gaussians.
fn to_gaussians(x: Expr<'_>) -> Expr<'_> {
    if x.ty().width() == 1 {
        x
    } else {
        x.swizzle("xyzx")
    }
}

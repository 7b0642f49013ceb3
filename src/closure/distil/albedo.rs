//! How much lobes reflect of an even sky, in the mean over directions of view. The fixed surface
//! cannot depend on the view, so these are what it is fitted to. The shading models use them too.

use crate::closure::algebra::Algebra;
use crate::dag::Expr;
use crate::material::DEFAULT_REFLECTANCE;

/// What facets of middling roughness reflect of their reflectance at normal incidence.
pub(crate) const FACING: f32 = 0.88;
/// The same of their reflectance at the horizon.
pub(crate) const GRAZING: f32 = 0.04;
/// The albedo of clear facets of the default index, such as the surface's coat.
pub(crate) const CLEAR: f32 = DEFAULT_REFLECTANCE * FACING + GRAZING;
/// Keeps a divisor from 0, and is too small to be seen.
pub(super) const LEAST: f32 = 1e-6;
/// What black counts for, so that black lobes have shares too.
pub(super) const DARKEST: f32 = 1e-3;

/// The albedo of facets with these two reflectances.
pub(crate) fn of_facets<'b>(facing: Expr<'b>, grazing: Expr<'b>) -> Expr<'b> {
    let part = |reflectance: Expr<'b>, share| reflectance.times(reflectance.literal(share));
    part(facing, FACING).plus(part(grazing, GRAZING))
}

/// What Oren and Nayar's lobe keeps of its colour.
pub(crate) fn of_oren_nayar(roughness: Expr<'_>) -> Expr<'_> {
    let variance = roughness.square();
    1.0 - variance * 0.38 / (variance + 0.33)
}

/// The same with energy compensation, whose further bounces deepen the colour.
pub(crate) fn of_compensated<'b>(color: Expr<'b>, roughness: Expr<'b>) -> Expr<'b> {
    color.literal(1.0).lerp(color, roughness * 0.2)
}

/// What Burley's lobe keeps of its colour.
pub(super) fn of_burley(roughness: Expr<'_>) -> Expr<'_> {
    (roughness - 0.5) * 0.12 + 1.0
}

/// The albedo of Conty and Kulla's sheen, which is the surface's.
pub(crate) fn of_sheen(alpha: Expr<'_>) -> Expr<'_> {
    alpha * 0.28 / (alpha + 0.06) + 0.003
}

/// The albedo of Zeltner's sheen, and the α of ours that hugs the horizon as closely.
pub(crate) fn of_fuzz(roughness: Expr<'_>) -> [Expr<'_>; 2] {
    let r = roughness.saturate();
    [r.square() / (r * 0.8 + 1.25), r.pow(2.5)]
}

/// How strong a film's colours are on a dielectric. They fade as the two indices meet.
pub(crate) fn film_contrast<'b>(film: Expr<'b>, base: Expr<'b>) -> Expr<'b> {
    ((film - base).abs() * 30.0 / (film + base).max(LEAST)).saturate()
}

/// The same on a conductor, which a film dims less than it dims the surface's metal.
pub(crate) const FILM_ON_CONDUCTOR: f32 = 0.5;

/// The share of the light that `b` has in a mix of two colours. Between blacks it is `t`.
pub(crate) fn share_of_light<'b>(a: Expr<'b>, b: Expr<'b>, t: Expr<'b>) -> Expr<'b> {
    let [a, b] = [a, b].map(|color| color.mean().max(DARKEST));
    t * (b / a.lerp(b, t).max(LEAST))
}

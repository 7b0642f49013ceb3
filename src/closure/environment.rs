//! The light of the surroundings. Unless a host says otherwise, the sky is 1 in every direction.

use super::algebra::Algebra;
use crate::dag::Expr;

/// The radiance from `direction`, blurred by facets of the width `alpha`.
pub(super) fn radiance<'b>(direction: Expr<'b>, _alpha: Expr<'b>) -> Expr<'b> {
    direction.literal(1.0)
}

/// The same, seen through the surface.
pub(super) fn transmission<'b>(direction: Expr<'b>, _alpha: Expr<'b>) -> Expr<'b> {
    direction.literal(1.0)
}

/// The radiance of a white diffuse surface with this normal.
pub(super) fn irradiance(normal: Expr<'_>) -> Expr<'_> {
    normal.literal(1.0)
}

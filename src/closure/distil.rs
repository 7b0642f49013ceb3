//! The fixed surface that stands for a graph of closures.

use super::{Closures, lower};
use crate::dag::Expr;
use crate::material::Output;
use crate::op::closure::Call;

/// A matte surface with the colour of a lone diffuse lobe, and the graph's emission and opacity.
pub(crate) fn distil(closures: Closures<'_>) -> Expr<'_> {
    let builder = closures.bsdf.builder();
    let color = match closures.bsdf.closure() {
        Some(Call::OrenNayar(lobe)) => lobe.color * lobe.weight,
        Some(Call::Burley(lobe)) => lobe.color * lobe.weight,
        Some(Call::EmptyBsdf | Call::BlackBsdf) => builder.constant([0.0; 3]),
        _ => builder.constant([0.5; 3]),
    };
    builder.surface([
        (Output::BaseColor, color.extend(closures.opacity)),
        (Output::Roughness, builder.constant(1.0)),
        (Output::Specular, builder.constant(0.0)),
        (Output::Emissive, lower::radiance(closures.edf)),
    ])
}

//! The fixed surface that stands for a graph of closures.
//!
//! `reach` finds how much light gets to each lobe. `tally` sorts the lobes, each by a named [`Rule`],
//! into the parts that the surface has. `fit` then solves for the outputs with which those parts
//! reflect as much. All of it is builder calls, so parameters and textures stay live.

pub(crate) mod albedo;
mod compare;
mod fit;
mod reach;
mod sums;
mod tally;

pub(crate) use compare::{SIDES, side_by_side};

use super::{Closures, lower};
use crate::dag::Expr;
use crate::material::Output;

/// What a lobe can become. `docs/shading-models.md` lists the rules.
#[derive(Clone, Copy)]
enum Rule {
    Matte,
    Diffuse,
    Translucent,
    Metal,
    Specular,
    Coat,
    Glass,
    Sheen,
    Hair,
    Custom,
}

impl Rule {
    /// Notes for `explain` that `lobe` went into the outputs of this rule.
    fn record(self, lobe: Expr<'_>) {
        let (name, outputs) = match self {
            Rule::Matte => ("distil-matte", "base_color"),
            Rule::Diffuse => ("distil-diffuse", "base_color"),
            Rule::Translucent => ("distil-translucent", "base_color, diffuse_transmission"),
            Rule::Metal => ("distil-metal", "base_color, metallic, roughness"),
            Rule::Specular => ("distil-specular", "specular, ior, roughness"),
            Rule::Coat => ("distil-coat", "clearcoat"),
            Rule::Glass => ("distil-glass", "base_color, transmission, ior"),
            Rule::Sheen => ("distil-sheen", "sheen_color"),
            Rule::Hair => ("distil-hair", "base_color, specular, anisotropy_strength"),
            Rule::Custom => ("distil-custom", "base_color"),
        };
        lobe.builder().record_distilled(name, lobe, outputs);
    }
}

/// The call of the surface that looks most like `closures`.
pub(crate) fn distil(closures: Closures<'_>) -> Expr<'_> {
    let builder = closures.bsdf.builder();
    let tally = tally::Tally::of(builder, &reach::lobes(closures.bsdf));
    let mut outputs = fit::outputs(&tally, closures.opacity);
    outputs.push((Output::Emissive, lower::radiance(closures.edf)));
    builder.surface(outputs)
}

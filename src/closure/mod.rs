//! What closures mean. Each lobe is written once, as builder calls on the directions of light and
//! view, so lowering is a rebuild, and CSE, hoisting and every back end serve it.
//!
//! The values are those of MaterialX's GLSL generator, with its analytic fits of albedo.

mod algebra;
mod diffuse;
pub(crate) mod distil;
mod environment;
mod film;
mod fixed;
mod frame;
mod fresnel;
mod hair;
mod lower;
mod microfacet;
mod root;
mod sheen;
mod subsurface;

pub(crate) use algebra::{Algebra, when};
pub(crate) use distil::distil;
pub(crate) use fixed::{Fixed, of_surface, output_of};
pub(crate) use fresnel::{artistic_ior, reflectance};

use crate::dag::Expr;
use crate::op::closure::{Dielectric, Facets};

/// How a material answers light.
#[derive(Clone, Copy)]
pub(crate) struct Closures<'b> {
    pub bsdf: Expr<'b>,
    pub edf: Expr<'b>,
    pub opacity: Expr<'b>,
}

/// A dielectric that only transmits.
pub(crate) fn refraction<'b>(tint: Expr<'b>, ior: Expr<'b>, facets: Facets<Expr<'b>>) -> Expr<'b> {
    let builder = tint.builder();
    let (weight, reflects, transmits) = (
        builder.constant(1.0),
        builder.constant(false),
        builder.constant(true),
    );
    Dielectric {
        weight,
        tint,
        ior,
        reflects,
        transmits,
        rough_film: builder.constant(true),
        facets,
    }
    .call()
}

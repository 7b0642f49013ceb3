//! The pattern nodes of the standard libraries, by topic, with colour spaces and units.
//!
//! One definition serves all type signatures of a node. An input whose default changes nothing
//! is read as an `Option`, so that it costs no builder call unless it is authored.

mod adjustment;
mod blur;
mod channel;
mod color_space;
mod compose;
mod compositing;
mod conditional;
mod geometry;
mod gltf;
mod hextile;
mod image;
mod math;
mod matrix;
mod noise;
mod normal;
mod npr;
mod pbr;
mod ramp;
mod shape;
mod texture;
mod transform;
mod unit;
mod usd;

pub(super) use adjustment::LUMA;
pub(super) use color_space::ColorSpace;
pub(super) use compose::Compose;
#[cfg(feature = "usd")]
pub(in crate::frontend) use geometry::uv_set;
pub(super) use pbr::{alpha, open_pbr_widths, stretch};
pub(super) use unit::unit_scale;

use super::Definition;

macro_rules! topics {
    ($($topic:ident),* $(,)?) => {
        /// The definition of a pattern node.
        pub(super) fn find(category: &str) -> Option<&'static Definition> {
            None$(.or_else(|| $topic::find(category)))*
        }

        /// Every category that [`find`] knows.
        pub(super) fn categories() -> impl Iterator<Item = &'static str> {
            [$($topic::CATEGORIES),*].into_iter().flatten().copied()
        }
    };
}

// The most used come first.
topics! {
    math, texture, channel, compositing, geometry, normal, adjustment, conditional, transform,
    noise, gltf, usd, ramp, shape, matrix, hextile, pbr, npr, color_space, blur,
}

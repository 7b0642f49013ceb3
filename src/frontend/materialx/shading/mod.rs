//! Shading models, as closures and as our fixed surface. `docs/shading-models.md` lists each mapping.
//!
//! A layer whose weight is not authored costs no builder call.

mod adapters;
mod disney;
mod gltf_pbr;
mod graphs;
mod layered;
mod open_pbr;
mod outputs;
mod standard_surface;
mod usd_preview;

pub(super) use adapters::of_closures;

use super::Definition;

/// The definition of a node whose type is `surfaceshader`.
pub(super) fn find(category: &str) -> Option<&'static Definition> {
    standard_surface::find(category)
        .or_else(|| open_pbr::find(category))
        .or_else(|| gltf_pbr::find(category))
        .or_else(|| usd_preview::find(category))
        .or_else(|| disney::find(category))
        .or_else(|| adapters::find(category))
}

/// Every category that [`find`] knows.
pub(super) fn categories() -> impl Iterator<Item = &'static str> {
    let modules = [
        standard_surface::CATEGORIES,
        open_pbr::CATEGORIES,
        gltf_pbr::CATEGORIES,
        usd_preview::CATEGORIES,
        disney::CATEGORIES,
        adapters::CATEGORIES,
    ];
    modules.into_iter().flatten().copied()
}

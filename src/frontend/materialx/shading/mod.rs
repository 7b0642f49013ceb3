//! Shading models, mapped onto our surface.

mod unlit;

use super::Definition;

/// The definition of a node whose type is `surfaceshader`.
pub(super) fn find(category: &str) -> Option<&'static Definition> {
    unlit::find(category)
}

/// Every category that [`find`] knows.
pub(super) fn categories() -> impl Iterator<Item = &'static str> {
    [unlit::CATEGORIES].into_iter().flatten().copied()
}

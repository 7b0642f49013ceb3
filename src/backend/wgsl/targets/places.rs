//! The numbers of resources in the languages that have no groups.

use naga::{AddressSpace, ImageClass, Module, ResourceBinding, StorageAccess, TypeInner};

use super::names::COPY_STRIDE;
use crate::backend::wgsl::{BUFFERS, Layout, ResourceKind};

/// The buffer in which MSL finds the lengths of runtime-sized arrays. Further buffers follow it.
pub(super) const SIZES_BUFFER: u32 = BUFFERS.len() as u32;

/// A resource of the material or of the host.
pub(super) struct Place {
    pub name: String,
    /// Where the module has it.
    pub at: ResourceBinding,
    /// Where the engine has it, which differs for the copy of a texture.
    pub original: ResourceBinding,
    /// Its class of register in HLSL: `b`, `t`, `s` or `u`.
    pub class: char,
    pub is_array: bool,
    pub kind: ResourceKind,
    pub slot: u32,
}

/// The material's resources keep the numbers of its reflection, and the others follow.
pub(super) fn of(module: &Module, layout: &Layout) -> Vec<Place> {
    let mut places = Vec::<Place>::new();
    for (_, global) in module.global_variables.iter() {
        let (Some(at), Some(name)) = (global.binding, global.name.clone()) else {
            continue;
        };
        let (inner, is_array) = match module.types[global.ty].inner {
            TypeInner::BindingArray { base, .. } => (&module.types[base].inner, true),
            ref inner => (inner, false),
        };
        let (kind, class) = match (inner, global.space) {
            (TypeInner::Sampler { .. }, _) => (ResourceKind::Sampler, 's'),
            (
                TypeInner::Image {
                    class: ImageClass::Storage { .. },
                    ..
                },
                _,
            ) => (ResourceKind::Texture, 'u'),
            (TypeInner::Image { .. }, _) => (ResourceKind::Texture, 't'),
            (_, AddressSpace::Storage { access }) if access.contains(StorageAccess::STORE) => {
                (ResourceKind::Buffer, 'u')
            }
            (_, AddressSpace::Storage { .. }) => (ResourceKind::Buffer, 't'),
            _ => (ResourceKind::Buffer, 'b'),
        };
        // Only a copy has the name of another global.
        let is_copied = |own: &&Place| at.binding >= COPY_STRIDE && own.name == name;
        let original = places.iter().find(is_copied).map_or(at, |own| own.at);
        places.push(Place {
            name,
            at,
            original,
            class,
            is_array,
            kind,
            slot: 0,
        });
    }
    places.sort_by_key(|own| (own.at.group != layout.material_group, own.original, own.at));
    let mut next = [SIZES_BUFFER + 1, 0, 0];
    for own in layout.resources() {
        next[own.kind as usize] = next[own.kind as usize].max(own.index + 1);
    }
    for place in &mut places {
        let key = (place.at.group, place.at.binding, place.kind);
        let own = layout
            .resources()
            .find(|own| (own.group, own.binding, own.kind) == key);
        place.slot = own.map(|own| own.index).unwrap_or_else(|| {
            next[place.kind as usize] += 1;
            next[place.kind as usize] - 1
        });
    }
    places
}

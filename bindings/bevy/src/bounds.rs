//! Room for the position offset in the bounds by which Bevy culls.

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;

use crate::material::MatdagMaterial;

/// An entity's bounds before and after they were grown.
#[derive(Component, Clone, Copy, PartialEq)]
pub(crate) struct Grown {
    from: Aabb,
    to: Aabb,
}

type Bounded = (
    Entity,
    &'static MeshMaterial3d<MatdagMaterial>,
    &'static GlobalTransform,
    &'static mut Aabb,
    Option<&'static Grown>,
);

pub(crate) fn grow(
    mut commands: Commands,
    materials: Res<Assets<MatdagMaterial>>,
    mut meshes: Query<Bounded>,
) {
    for (entity, material, transform, mut bounds, earlier) in &mut meshes {
        let properties = materials.get(material).and_then(MatdagMaterial::properties);
        let Some(offset) = properties.and_then(|own| own.render_state.max_position_offset) else {
            continue;
        };
        // Bounds that are not ours have been computed anew.
        let ours = earlier.filter(|earlier| earlier.to == *bounds);
        let from = ours.map_or(*bounds, |ours| ours.from);
        // The offset is in world space, and the bounds are in the mesh's.
        let scale = Vec3A::from(transform.scale()).abs().max(Vec3A::splat(1e-6));
        let half_extents = from.half_extents + offset.abs() / scale;
        let to = Aabb {
            half_extents,
            ..from
        };
        if bounds.set_if_neq(to) {
            commands.entity(entity).try_insert(Grown { from, to });
        }
    }
}

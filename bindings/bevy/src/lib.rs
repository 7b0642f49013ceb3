#![doc = include_str!("../README.md")]

mod bind_group;
mod bounds;
mod files;
mod loader;
mod material;
mod pipeline;
mod program;
mod textures;
mod update;
mod value;
mod vertex;
mod wgsl;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy::render::erased_render_asset::prepare_erased_assets;
use bevy::render::render_asset::prepare_assets;
use bevy::render::renderer::RenderDevice;
use bevy::render::texture::GpuImage;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};

pub use loader::{MatdagLoader, MatdagLoaderSettings};
pub use matdag;
pub use material::MatdagMaterial;
pub use update::MatdagGlobals;
pub use value::ParameterValue;
pub use vertex::attribute;

/// Loads and draws [`MatdagMaterial`]s. Add it after Bevy's `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct MatdagPlugin;

impl Plugin for MatdagPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(MaterialPlugin::<MatdagMaterial>::default())
            .preregister_asset_loader::<MatdagLoader>(loader::EXTENSIONS)
            .init_resource::<MatdagGlobals>()
            .add_systems(
                PostUpdate,
                (
                    (update::keep_edits, update::follow_parents, update::pack)
                        .chain()
                        .before(AssetEventSystems),
                    bounds::grow
                        .after(VisibilitySystems::CalculateBounds)
                        .before(VisibilitySystems::CheckVisibility),
                ),
            );
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            // The order also has a reloaded material bind its new images.
            let free = bind_group::free_outdated
                .in_set(RenderSystems::PrepareAssets)
                .after(prepare_assets::<GpuImage>)
                .before(prepare_erased_assets::<MeshMaterial3d<MatdagMaterial>>);
            render_app
                .init_gpu_resource::<bind_group::Samplers>()
                .add_systems(Render, free);
        }
    }

    fn finish(&self, app: &mut App) {
        let device = app.world().get_resource::<RenderDevice>();
        let limits = device.map(RenderDevice::limits).unwrap_or_default();
        app.register_asset_loader(MatdagLoader::new(limits));
    }
}

//! An app with no window, which draws into an image.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use bevy::app::{Plugins, PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PipelineCache, TextureFormat};
use bevy::render::settings::WgpuSettings;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy_matdag::{MatdagMaterial, MatdagPlugin};

pub struct Offscreen {
    pub app: App,
    target: Handle<Image>,
}

impl Offscreen {
    /// It has one `Camera3d`, and its clock stands still. The caller sets up the log.
    pub fn new<M>(
        assets: &Path,
        [width, height]: [u32; 2],
        device: WgpuSettings,
        scene: impl Plugins<M>,
    ) -> Offscreen {
        let plugins = DefaultPlugins
            .set(AssetPlugin {
                file_path: assets.to_string_lossy().into(),
                watch_for_changes_override: Some(false),
                ..default()
            })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin {
                render_creation: device.into(),
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .disable::<LogPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, MatdagPlugin))
            .add_plugins(scene)
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        while app.plugins_state() == PluginsState::Adding {
            std::thread::yield_now();
        }
        app.finish();
        app.cleanup();
        let world = app.world_mut();
        let image = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
        let target = world.add_asset(image);
        let to_image = RenderTarget::Image(target.clone().into());
        let plain = (Tonemapping::None, DebandDither::Disabled);
        world.spawn((Camera3d::default(), to_image, plain));
        Offscreen { app, target }
    }

    /// The picture, once all materials are loaded and all pipelines are made.
    pub fn picture(&mut self) -> Result<Image> {
        let mut calm_frames = 0;
        while calm_frames < 3 {
            self.frame()?;
            calm_frames = if self.is_busy() { 0 } else { calm_frames + 1 };
        }
        let (sender, receiver) = mpsc::channel();
        let screenshot = Screenshot::image(self.target.clone());
        let send = move |shot: On<ScreenshotCaptured>| _ = sender.send(shot.image.clone());
        self.app.world_mut().spawn(screenshot).observe(send);
        loop {
            self.frame()?;
            if let Ok(picture) = receiver.try_recv() {
                return Ok(picture);
            }
        }
    }

    fn frame(&mut self) -> Result {
        self.app.update();
        match self.app.should_exit() {
            Some(_) => Err("the renderer has failed".into()),
            None => Ok(()),
        }
    }

    fn is_busy(&mut self) -> bool {
        let world = self.app.world_mut();
        let mut worn = world.query::<&MeshMaterial3d<MatdagMaterial>>();
        let server = world.resource::<AssetServer>();
        let is_loading = worn
            .iter(world)
            .any(|own| server.load_state(&own.0).is_loading());
        let pipelines = self
            .app
            .sub_app(RenderApp)
            .world()
            .resource::<PipelineCache>();
        is_loading || pipelines.waiting_pipelines().next().is_some()
    }
}

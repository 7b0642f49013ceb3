//! A folder of assets, an app without a renderer, and the log.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};
use std::{fs, io};

use bevy::log::{Level, tracing_subscriber};
use bevy::prelude::*;
use bevy_matdag::{MatdagMaterial, MatdagPlugin};
use matdag::Instance;

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}

/// A graph asset with these members.
pub fn asset(members: &str) -> String {
    format!("{{ \"version\": 1,\n{members} }}")
}

/// The members of a graph asset that samples so many textures.
pub fn sum_of_textures(count: usize) -> String {
    let textures = (0..count).map(|at| format!(r#", "t{at}": {{ "type": "texture2d" }}"#));
    let samples = (0..count).map(|at| format!(" + sample_texture2d(t{at}, s, texcoord0())"));
    format!(
        r#""parameters": {{ "s": {{ "type": "sampler" }}{} }},
        "outputs": {{ "surface_color": {{ "expr": "0{}" }} }}"#,
        String::from_iter(textures),
        String::from_iter(samples)
    )
}

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Log;

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        print!("{}", String::from_utf8_lossy(bytes));
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start_log() {
    static ONCE: Once = Once::new();
    let log = tracing_subscriber::fmt()
        .with_max_level(Level::WARN)
        .with_ansi(false);
    ONCE.call_once(|| log.with_writer(|| Log).init());
}

/// All tests share the log, so `text` should name something of the caller's.
pub fn is_logged(text: &str) -> bool {
    String::from_utf8_lossy(&LOG.lock().unwrap()).contains(text)
}

/// Runs frames until `is_done`, which waits for other threads.
#[track_caller]
pub fn run_until(app: &mut App, mut is_done: impl FnMut(&World) -> bool) {
    let start = Instant::now();
    loop {
        app.update();
        if is_done(app.world()) {
            return;
        }
        assert!(start.elapsed().as_secs() < 300, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn instance<'w>(world: &'w World, handle: &Handle<MatdagMaterial>) -> Option<&'w Instance> {
    world
        .resource::<Assets<MatdagMaterial>>()
        .get(handle)?
        .instance()
}

pub fn edit<T>(
    app: &mut App,
    handle: &Handle<MatdagMaterial>,
    change: impl FnOnce(&mut MatdagMaterial) -> T,
) -> T {
    let mut materials = app.world_mut().resource_mut::<Assets<MatdagMaterial>>();
    change(&mut materials.get_mut(handle).unwrap())
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
}

/// An app that loads and watches the assets in `folder`.
pub fn app(folder: &Path) -> App {
    start_log();
    let assets = AssetPlugin {
        file_path: folder.canonicalize().unwrap().to_string_lossy().into(),
        watch_for_changes_override: Some(true),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), assets, MatdagPlugin))
        .init_asset::<Image>()
        .init_asset::<Mesh>()
        .init_asset::<Shader>()
        .finish();
    app
}

/// The material once it has loaded, or the error.
pub fn load(app: &mut App, path: &str) -> Result<Handle<MatdagMaterial>, String> {
    let server = app.world().resource::<AssetServer>().clone();
    let handle = server.load(path.to_owned());
    run_until(app, |_| !server.load_state(&handle).is_loading());
    match server.load_state(&handle) {
        bevy::asset::LoadState::Failed(error) => Err(error.to_string()),
        _ => Ok(handle),
    }
}

//! What the test modules share.

pub mod algebra;
pub mod meshes;
pub mod random_graph;
pub mod surfaces;

use std::path::{Path, PathBuf};

/// A file of `fixtures/`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(name)
}

/// A file or folder of `../shared`, which must exist.
pub fn shared(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared")
        .join(name);
    assert!(path.exists(), "this test needs {}", path.display());
    path
}

/// The files under `folder` with this extension, sorted.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// What a run of the binary gave.
#[cfg(feature = "cli")]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

#[cfg(feature = "cli")]
impl Run {
    pub fn of(command: &mut std::process::Command) -> Run {
        let output = command.output().unwrap();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

/// Runs the binary in the crate's folder.
#[cfg(feature = "cli")]
pub fn matdag(arguments: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> Run {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_matdag"));
    Run::of(
        command
            .args(arguments)
            .current_dir(env!("CARGO_MANIFEST_DIR")),
    )
}

/// The binary with the words of `line` as its arguments, to run in `folder`.
#[cfg(feature = "cli")]
pub fn command_in(folder: &Path, line: &str) -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_matdag"));
    command.args(line.split_whitespace()).current_dir(folder);
    command
}

/// Imports and compiles with the default options.
pub fn compile_source(source: &matdag::Source) -> matdag::CompiledMaterial {
    let imported = matdag::import(source, &Default::default()).unwrap();
    matdag::compile(&imported.dag, &Default::default()).unwrap()
}

/// Runs `work` on 256 KiB of stack, which recursion on the depth of a graph would overflow.
pub fn on_a_small_stack<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(work).unwrap().join().unwrap()
}

#[track_caller]
pub fn assert_near(got: &[f32], want: &[f32], tolerance: f32) {
    let near = got.len() == want.len()
        && got
            .iter()
            .zip(want)
            .all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "got {got:?}, want {want:?}");
}

/// Imports a source with provenance.
pub fn traced(source: &matdag::Source, build: matdag::BuildOptions) -> matdag::Dag {
    let mut options = matdag::ImportOptions::default();
    options.build = build;
    options.build.provenance = true;
    matdag::import(source, &options).unwrap().dag
}

/// A name that means something in HTML, JSON, DOT and line-based text.
pub const HOSTILE: &str = "</script><!--\"q\" \\N &lt; {木目}\n<b>";

/// An asset whose name and parameter are [`HOSTILE`]. Its node has a `!` after that.
pub fn hostile_asset() -> matdag::Source {
    let node = format!("{HOSTILE}!");
    let asset = serde_json::json!({
        "version": 1,
        "name": HOSTILE,
        "shading_model": "unlit",
        "parameters": { HOSTILE: { "type": "float", "default": 2 } },
        "nodes": { &node: { "op": "pow", "a": { "op": "vertex_color" }, "b": HOSTILE } },
        "outputs": { "surface_color": node },
    });
    matdag::Source::from_text("hostile.json", format!("{asset:#}"))
}

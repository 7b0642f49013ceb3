//! Exports, read back by our own importers and judged by the formats' own tools.

mod asset;
mod gltf;
mod materialx;

use std::path::{Path, PathBuf};
use std::process::Command;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::export::{ExportOptions, export};
use matdag::{Dag, FileSystem, ImportOptions, Source, ir};

use crate::common::{Run, files_under, fixture, matdag, shared};

/// A material and the folder of its images.
struct Loaded {
    dag: Dag,
    folder: PathBuf,
}

impl Loaded {
    fn open(path: &Path) -> Loaded {
        let mut options = ImportOptions::default();
        options.srgb_textures = true;
        let imported = matdag::import(&Source::open(path).unwrap(), &options);
        Loaded {
            dag: imported
                .unwrap_or_else(|error| panic!("{path:?}: {error}"))
                .dag,
            folder: path.parent().unwrap().into(),
        }
    }

    fn built(dag: Dag) -> Loaded {
        Loaded {
            dag,
            folder: fixture(""),
        }
    }

    fn from_text(name: &str, text: &str) -> Loaded {
        Loaded::built(crate::common::surfaces::import(name, text).dag)
    }

    /// Writes the files, and gives the messages.
    fn export(&self, to: &Path, size: u32) -> String {
        let mut options = ExportOptions::default();
        (options.image_folder, options.size) = (self.folder.clone(), size);
        let exported = export(std::slice::from_ref(&self.dag), to, &options).unwrap();
        exported
            .files()
            .for_each(|(path, bytes)| std::fs::write(path, bytes).unwrap());
        exported
            .diagnostics()
            .iter()
            .map(|own| format!("{own}\n"))
            .collect()
    }

    /// The lanes of each result at all points, by the result's name.
    fn values(&self, dag: &Dag, points: &[Point]) -> Vec<(String, Vec<f32>)> {
        let program = ir::linearize(dag);
        let mut evaluator = Evaluator::new(&program);
        let unread = evaluator.load_images(&self.folder, &FileSystem);
        assert!(unread.is_empty(), "{unread:?}");
        let values = evaluator.evaluate(points);
        let lanes = |result| {
            (0..points.len())
                .flat_map(|at| values.get(at, result).components())
                .collect()
        };
        let names = program.result_names().enumerate();
        names
            .map(|(result, name)| (name.to_owned(), lanes(result)))
            .collect()
    }
}

fn points() -> Vec<Point> {
    let point = |index: u8| {
        let [u, v] =
            [0.618_034, 0.414_213_57].map(|step| 0.05 + 0.9 * (f32::from(index) * step).fract());
        let mut point = Point::at_uv([u, v]);
        (point.position, point.view, point.color) =
            ([u, v, 0.3], [1.0, 0.2, 3.0], [v, 0.5, u, 1.0]);
        point
    };
    (1..=12).map(point).collect()
}

/// The largest difference, which is relative above 1.
fn distance(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    let each = a
        .iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs() / a.abs().max(1.0));
    each.max_by(f32::total_cmp).unwrap()
}

/// Every material among the fixtures.
fn examples() -> Vec<PathBuf> {
    let files =
        ["json", "mtlx", "gltf", "usda"].map(|extension| files_under(&fixture(""), extension));
    let is_material = |path: &PathBuf| {
        let is_example = !path
            .components()
            .any(|own| matches!(own.as_os_str().to_str(), Some("conformance" | "frozen")));
        let imported = || matdag::import(&Source::open(path).ok()?, &Default::default()).ok();
        is_example && imported().is_some_and(|own| own.dag.shading_model().is_some())
    };
    let examples = Vec::from_iter(files.into_iter().flatten().filter(is_material));
    assert!(examples.len() > 35, "{examples:?}");
    examples
}

/// Exports our examples and those of MaterialX with the command, and runs a script of this folder on the results.
fn validate(extension: &str, program: &str, script: &str) {
    let (folder, mut files) = (tempfile::tempdir().unwrap(), Vec::new());
    let theirs = files_under(&shared("corpus/materialx-examples"), "mtlx");
    for (number, example) in [examples(), theirs].concat().iter().enumerate() {
        let out = folder.path().join(format!(
            "{number}-{}.{extension}",
            example.file_stem().unwrap().display()
        ));
        let run = matdag([
            Path::new("export"),
            example,
            Path::new("--size=8"),
            Path::new("-o"),
            &out,
        ]);
        assert_eq!(run.code, Some(0), "{example:?}: {}", run.stderr);
        files.push(out);
    }
    let script = fixture("../tests/suite/export").join(script);
    let run = Run::of(Command::new(program).arg(script).args(&files));
    assert_eq!(
        run.stdout,
        format!("{} valid\n", files.len()),
        "{}",
        run.stderr
    );
}

#[test]
#[ignore = "needs ../shared and node, with the package gltf-validator"]
fn khronos_finds_no_error_in_any_example() {
    validate("glb", "node", "validate.cjs");
}

#[test]
#[ignore = "needs ../shared and python3, with the package MaterialX"]
fn materialx_validates_every_example_and_generates_its_shader() {
    validate("mtlx", "python3", "validate.py");
}

#[test]
fn the_command_spares_its_input_and_knows_its_formats() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("gold.mtlx");
    std::fs::copy(fixture("looks/gold.mtlx"), &source).unwrap();
    let to = |out: &Path| matdag([Path::new("export"), &source, Path::new("-o"), out]).code;
    assert_eq!(to(&source), Some(1));
    assert_eq!(
        std::fs::read(&source).unwrap(),
        std::fs::read(fixture("looks/gold.mtlx")).unwrap()
    );
    assert_eq!(to(&folder.path().join("gold.obj")), Some(2));
}

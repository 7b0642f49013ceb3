//! Our WGSL against the naga that Bevy has, and against the command line.

use std::path::{Path, PathBuf};
use std::process::Command;

use matdag::{CompileOptions, Dag, Source};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::common::*;
use crate::random_graph::{Graph, seeds};

/// The examples' paths in the folder of fixtures.
fn examples() -> Vec<PathBuf> {
    let folders = [
        "",
        "gallery",
        "looks",
        "closures",
        "materialx",
        "three_ways",
    ];
    let folders = folders
        .into_iter()
        .chain(cfg!(feature = "usd").then_some("usd"));
    let in_folder = |folder| {
        let entries = std::fs::read_dir(fixtures().join(folder)).unwrap();
        entries.map(move |entry| Path::new(folder).join(entry.unwrap().file_name()))
    };
    let is_material = |path: &PathBuf| path.extension().is_some_and(|own| own != "png");
    let paths = Vec::from_iter(folders.flat_map(in_folder).filter(is_material));
    assert!(paths.len() >= 40);
    paths
}

fn assert_valid(dag: &Dag, options: &CompileOptions, what: &str) {
    for variant in matdag::compile(dag, options).unwrap().variants() {
        let wgsl = variant.shader().library_with(|_| false);
        let module = naga::front::wgsl::parse_str(&wgsl);
        let module =
            module.unwrap_or_else(|error| panic!("{what}: {}", error.emit_to_string(&wgsl)));
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
        if let Err(error) = validator.validate(&module) {
            panic!("{what}: {}", error.emit_to_string(&wgsl));
        }
    }
}

#[test]
fn the_examples_pass_bevys_naga_with_and_without_lighting() {
    let mut options = CompileOptions::default();
    for path in examples() {
        let source = Source::open(fixtures().join(&path)).unwrap();
        let dag = matdag::import(&source, &Default::default()).unwrap().dag;
        for lighting in [false, true] {
            options.lighting = lighting;
            assert_valid(&dag, &options, &path.to_string_lossy());
        }
    }
}

#[test]
fn random_graphs_pass_bevys_naga() {
    for seed in seeds(100) {
        for graph in [Graph::plain(seed), Graph::awkward(seed)] {
            let dag = graph.material(&Default::default());
            assert_valid(&dag, &Default::default(), &format!("seed {seed}"));
        }
    }
}

#[test]
#[ignore = "needs the command line, built in the checkout or named by MATDAG"]
fn the_examples_have_the_wgsl_of_the_command_line() {
    let built = fixtures().join("../target/debug/matdag");
    let matdag = std::env::var_os("MATDAG").map_or(built, PathBuf::from);
    let mut app = app(&fixtures());
    for path in examples() {
        let run = Command::new(&matdag)
            .arg("compile")
            .arg(fixtures().join(&path))
            .output()
            .unwrap();
        let handle = load(&mut app, &path.to_string_lossy()).unwrap();
        let wgsl = instance(app.world(), &handle).unwrap().shader().wgsl();
        assert_eq!(wgsl, String::from_utf8_lossy(&run.stdout), "{path:?}");
    }
}

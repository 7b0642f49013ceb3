//! Values recorded from the GLSL generator of MaterialX 1.39.5, against ours on the CPU.
//!
//! `fixtures/conformance` has a few cases of each node from the full kit, in the same layout.

use std::path::Path;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{BuildOptions, Dag, FileSystem, ImportOptions, Source};
use serde::Deserialize;

use crate::common::fixture;

#[derive(Deserialize)]
struct Case {
    id: String,
    file: String,
    output: String,
    tolerance: f32,
    /// For each point; `None` where the reference is undefined or unstable.
    values: Vec<Option<Vec<f32>>>,
}

impl Case {
    /// The first point at which `dag` is out of tolerance.
    fn fault(&self, dag: &Dag, folder: &Path, points: &[Point]) -> Option<String> {
        let mut evaluator = Evaluator::new(&matdag::ir::linearize(dag));
        // Some cases name an absent image on purpose.
        _ = evaluator.load_images(folder, &FileSystem);
        let values = evaluator.evaluate(points);
        let is_close =
            |(got, want): (&f32, &f32)| (got - want).abs() <= self.tolerance * want.abs().max(1.0);
        self.values.iter().enumerate().find_map(|(point, want)| {
            let want = want.as_ref()?;
            let got: Vec<f32> = values.at(point).flat_map(|x| x.components()).collect();
            let agrees = got.len() == want.len() && got.iter().zip(want).all(is_close);
            (!agrees).then(|| format!("{} at point {point}: {got:?} is not {want:?}", self.id))
        })
    }
}

/// Runs each case of a set as a class and as an instance.
fn check(root: &Path, set: &str, build: BuildOptions) {
    let points = matdag::read_points(&Source::open(root.join("points.json")).unwrap()).unwrap();
    let cases = std::fs::read_to_string(root.join(set).join("expected.jsonl")).unwrap();
    assert!(!cases.is_empty());
    let mut options = ImportOptions::default();
    options.build = build;
    let mut faults = Vec::new();
    for line in cases.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let file = root.join(set).join(&case.file);
        options.output = Some(case.output.clone());
        let class = match matdag::import(&Source::open(&file).unwrap(), &options) {
            Ok(imported) => imported.dag,
            Err(error) => panic!("{}: {error}", case.id),
        };
        for dag in [&class, &class.instantiate().unwrap()] {
            faults.extend(case.fault(dag, file.parent().unwrap(), &points));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_node_gives_the_reference_values() {
    check(&fixture("conformance"), "nodes", BuildOptions::default());
}

#[test]
fn each_node_gives_the_reference_values_unoptimized() {
    check(
        &fixture("conformance"),
        "nodes",
        BuildOptions::unoptimized(),
    );
}

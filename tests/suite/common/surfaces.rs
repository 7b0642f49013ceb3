//! What the tests of the front ends share: text in, a surface or diagnostics out.

use std::io;
use std::path::Path;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{Dag, Diagnostic, ImportOptions, Imported, Resolver, Source, ir};

use crate::common::fixture;

/// Imports `text` as if it were the file `name` in `fixtures/`.
pub fn import(name: &str, text: &str) -> Imported {
    let source = Source::from_text(fixture(name), text);
    matdag::import(&source, &ImportOptions::default()).unwrap()
}

pub fn import_fixture(name: &str) -> Dag {
    import(name, &std::fs::read_to_string(fixture(name)).unwrap()).dag
}

/// Each output's name and lanes at `point`. Images are read from `folder` in `fixtures/`.
pub fn surface_in(folder: &str, dag: &Dag, point: Point) -> Vec<(String, Vec<f32>)> {
    let program = ir::linearize(dag);
    #[cfg_attr(not(feature = "images"), expect(unused_mut))]
    let mut evaluator = Evaluator::new(&program);
    let _folder = fixture(folder);
    #[cfg(feature = "images")]
    assert!(
        evaluator
            .load_images(&_folder, &matdag::FileSystem)
            .is_empty()
    );
    let values = evaluator.evaluate(&[point]);
    let names = program.result_names().map(str::to_owned);
    names
        .zip(values.at(0).map(|value| value.components().collect()))
        .collect()
}

pub fn is_close(found: &[f32], expected: &[f32]) -> bool {
    let near = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-5 * b.abs().max(1.0);
    found.len() == expected.len() && found.iter().zip(expected).all(near)
}

#[track_caller]
pub fn assert_outputs(dag: &Dag, point: Point, expected: &[(&str, &[f32])]) {
    let surface = surface_in("", dag, point);
    for (name, expected) in expected {
        let found = surface.iter().find(|(own, _)| own == name);
        let is_right = found.is_some_and(|(_, found)| is_close(found, expected));
        assert!(is_right, "`{name}` should be {expected:?} in {surface:?}");
    }
}

pub fn parameter_names(dag: &Dag) -> Vec<&str> {
    dag.parameters()
        .iter()
        .map(|parameter| &*parameter.name)
        .collect()
}

pub fn messages(diagnostics: &[Diagnostic]) -> Vec<&str> {
    diagnostics.iter().map(Diagnostic::message).collect()
}

/// Files in memory, by path.
pub struct Memory<P = &'static str>(pub Vec<(P, Vec<u8>)>);

impl<P: AsRef<Path> + Send + Sync> Resolver for Memory<P> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|(own, _)| own.as_ref() == path);
        Ok(file.ok_or(io::ErrorKind::NotFound)?.1.clone())
    }
}

impl Memory {
    /// Imports the first file.
    pub fn import(self) -> Result<Imported, matdag::Error> {
        let source = Source::from_bytes(self.0[0].0, self.0[0].1.clone());
        let mut options = ImportOptions::default();
        options.resolver = std::sync::Arc::new(self);
        matdag::import(&source, &options)
    }
}

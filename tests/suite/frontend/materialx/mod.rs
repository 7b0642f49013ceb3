//! The MaterialX front end: documents in; values, parameters and diagnostics out.

#[cfg(feature = "images")]
mod conformance;
mod conversion;
mod custom_nodes;
mod definitions;
mod documents;
mod faults;
mod files;
mod materials;
mod nodes;
mod quirks;

use std::sync::Arc;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{Code, Diagnostic, Error, ImportOptions, Imported, ParameterKind, Source};

use crate::common::surfaces::{self, Memory};

/// A 1.39 document whose body starts on line 2.
fn document(body: &str) -> String {
    format!("<materialx version=\"1.39\">\n{body}\n</materialx>")
}

/// Imports the value at `output`, or the first material.
fn import_with(
    text: &str,
    output: Option<&str>,
    files: &[(&str, &str)],
) -> Result<Imported, Error> {
    let mut options = ImportOptions::default();
    options.output = output.map(str::to_owned);
    let files = files
        .iter()
        .map(|&(name, text)| (name.to_owned(), text.into()));
    options.resolver = Arc::new(Memory(files.collect()));
    matdag::import(&Source::from_text("main.mtlx", text), &options)
}

fn import(body: &str, output: &str) -> Result<Imported, Error> {
    import_with(&document(body), Some(output), &[])
}

/// Every result at the MaterialX texcoord (0.25, 0.75), component by component.
fn components(imported: &Imported) -> Vec<f32> {
    let evaluator = Evaluator::new(&matdag::ir::linearize(&imported.dag));
    let values = evaluator.evaluate(&[Point::at_uv([0.25, 0.25])]);
    values.at(0).flat_map(|value| value.components()).collect()
}

#[track_caller]
fn assert_gives(imported: Result<Imported, Error>, wanted: &[f32], warnings: &[Code]) {
    let imported = imported.unwrap();
    let found = components(&imported);
    let is_close =
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(is_close, "{found:?} is not {wanted:?}");
    assert_eq!(
        codes(&imported.warnings),
        warnings,
        "{:#?}",
        imported.warnings
    );
}

fn codes(diagnostics: &[Diagnostic]) -> Vec<Code> {
    diagnostics.iter().map(Diagnostic::code).collect()
}

#[track_caller]
fn refusal(imported: Result<Imported, Error>) -> String {
    imported.unwrap_err().to_string()
}

fn parameter_names(imported: &Imported) -> Vec<&str> {
    surfaces::parameter_names(&imported.dag)
}

fn image_files(imported: &Imported) -> Vec<&str> {
    let files = imported
        .dag
        .parameters()
        .iter()
        .filter_map(|parameter| match &parameter.kind {
            ParameterKind::Texture(texture) => texture.file.as_deref(),
            _ => None,
        });
    files.collect()
}

/// A node `c` that holds one literal.
fn constant(ty: &str, attributes: &str) -> String {
    format!(
        r#"<constant name="c" type="{ty}"><input name="value" type="{ty}" {attributes}/></constant>"#
    )
}

/// A float node that adds two inputs, each given by its attributes.
fn add(name: &str, in1: &str, in2: &str) -> String {
    format!(
        r#"<add name="{name}" type="float"><input name="in1" type="float" {in1}/><input name="in2" type="float" {in2}/></add>"#
    )
}

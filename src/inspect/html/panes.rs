//! What stands beside the graph: source, instructions, WGSL, the trace and the variants.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use crate::compile::{CompiledMaterial, VariantKey};
use crate::dag::provenance::Provenance;
use crate::inspect::analysis::{Analysis, step_title};
use crate::ir::ValueId;
use crate::material::ParameterIndex;
use crate::source::Location;

/// A browser crawls with more rows than this in a pane, or longer ones.
const ROWS: usize = 20_000;
const COLUMNS: usize = 400;

/// Rows, and the number of those left out.
#[derive(Serialize)]
pub(super) struct Pane<T> {
    rows: Vec<T>,
    omitted: usize,
}

impl<T> FromIterator<T> for Pane<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Pane<T> {
        let mut rest = rows.into_iter();
        Pane {
            rows: rest.by_ref().take(ROWS).collect(),
            omitted: rest.count(),
        }
    }
}

impl Pane<String> {
    pub fn of(lines: impl Iterator<Item = impl AsRef<str>>) -> Pane<String> {
        let cut = |line: &str| match line.char_indices().nth(COLUMNS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.to_owned(),
        };
        lines.map(|line| cut(line.as_ref())).collect()
    }
}

/// The files that authored nodes are in, and those nodes with their lines and fates.
pub(super) fn source(analysis: &Analysis, provenance: &Provenance) -> (Vec<Value>, Vec<Value>) {
    let mut paths: Vec<&Path> = Vec::new();
    let (mut files, mut origins) = (Vec::new(), Vec::new());
    for (owner, authored) in provenance.authored.iter().enumerate().take(ROWS) {
        let place = authored.origin.location.as_ref().map(|location| {
            let source = location.source();
            let file = paths
                .iter()
                .position(|&path| path == source.path())
                .unwrap_or_else(|| {
                    // The name alone, because the page may be passed on.
                    let name = source
                        .path()
                        .file_name()
                        .unwrap_or_default()
                        .to_string_lossy();
                    files.push(json!({ "name": name, "lines": Pane::of(source.text().lines()) }));
                    paths.push(source.path());
                    paths.len() - 1
                });
            json!({ "file": file, "first": location.line() - 1, "last": last_line(location) - 1 })
        });
        let fates = authored
            .fates()
            .map(|fate| analysis.fate_text(provenance, owner, fate));
        let fates: Vec<String> = fates.collect();
        origins.push(json!({ "name": authored.origin.name, "place": place, "fates": fates }));
    }
    (files, origins)
}

fn last_line(location: &Location) -> usize {
    let end = location.span().end;
    location.source().locate(end..end).line()
}

pub(super) fn instructions(analysis: &Analysis) -> Pane<String> {
    let program = analysis.compiled.ir();
    let values = (0..program.instructions().len() as u32).map(ValueId);
    Pane::of(values.map(|value| program.instruction_text(value).to_string()))
}

pub(super) fn trace(analysis: &Analysis, provenance: &Provenance) -> Pane<Value> {
    let steps = provenance.steps.iter().map(|step| {
        json!({
            "title": step_title(step),
            "before": step.before,
            "after": step.after,
            "origins": step.owners[..],
            "node": step.result.map(|id| analysis.dag.row(id)),
        })
    });
    steps.collect()
}

/// Each variant with the settings of the switches that pick it. The first is the one shown.
pub(super) fn variants(compiled: &CompiledMaterial) -> Vec<Value> {
    let flags = |key: &VariantKey| {
        let name = |switch: ParameterIndex| &compiled.parameters()[switch.index()].name;
        let flags = key
            .iter()
            .map(|&(switch, on)| format!("--set {}={on}", name(switch)));
        flags.collect::<Vec<_>>().join(" ")
    };
    let variants = compiled.variants().iter().map(|variant| {
        let estimates = variant.shader().estimates();
        json!({
            "settings": variant.keys().iter().map(flags).collect::<Vec<_>>(),
            "reason": variant.reason(),
            "hash": variant.shader().hash().to_string(),
            "instructions": estimates.instructions,
            "samples": estimates.texture_samples,
        })
    });
    variants.collect()
}

//! JSON dumps of either stage.
//!
//! A dump is built with nothing switched on, so it stays the DAG that was dumped. The options that
//! it records come into force afterwards, for variants and instances.

mod nodes;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Import;
use crate::dag::{self, BuildOptions, Dag};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::ir;
use crate::material::Domain;
use crate::source::{Location, Source};

#[derive(Deserialize)]
struct Header {
    format: String,
}

/// Whether a JSON file is a dump of either stage: those have a top-level `format` key.
pub(super) fn recognizes(text: &str) -> bool {
    // The search is far quicker than parsing, and spares graph assets a second pass. A dump that
    // is cut short does not parse, but its error should still come from this reader.
    text.contains("\"format\"")
        && (serde_json::from_str::<Header>(text).is_ok()
            || text
                .trim_start_matches(['{', ' ', '\t', '\r', '\n'])
                .starts_with("\"format\""))
}

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    let dag = read(import).and_then(|dag| cut_out(dag, import.options.output.as_deref()));
    let dag = dag
        .map_err(|error| import.diagnostics.extend(error.into_diagnostics()))
        .ok()?;
    import.choose(std::iter::once(dag.properties().name.as_str()))?;
    Some(dag)
}

fn read(import: &mut Import<'_>) -> Result<Dag, Error> {
    let (source, wanted) = (import.source, &import.options.build);
    let header: Header =
        serde_json::from_str(source.text()).map_err(|error| source.json_error(&error))?;
    let mut verbatim = BuildOptions::unoptimized();
    verbatim.provenance = wanted.provenance;
    let (dag, recorded) = match header.format.as_str() {
        dag::wire::FORMAT => nodes::read(import, &verbatim)?,
        ir::wire::FORMAT => {
            let (program, recorded) = ir::wire::read(source)?;
            let recorded = recorded.map(|options| options.over(wanted));
            (
                ir::lift(&program, &verbatim)?,
                recorded.unwrap_or(wanted.clone()),
            )
        }
        other => {
            let error = Diagnostic::error(Code::UnknownFormat, format!("`{other}` is no format"));
            let error = error.suggesting(other, [dag::wire::FORMAT, ir::wire::FORMAT]);
            return Err(error.with_help("a graph asset has no `format` key").into());
        }
    };
    let differs = |other: &BuildOptions| {
        (wanted.math, wanted.rules.disabled()) != (other.math, other.rules.disabled())
    };
    let adds_rules = wanted.rules.files().next().is_some();
    if adds_rules || differs(&recorded) && differs(&BuildOptions::default()) {
        let message = "a dump is already built, and keeps the options that it records";
        let warning = Diagnostic::warning(Code::Dropped, message);
        import.report(warning.with_help("dump the authored file again with these options"));
    }
    Ok(dag.with_options(recorded))
}

/// The lambda of a surface output, or of a node by its name in the text dump.
fn cut_out(dag: Dag, name: Option<&str>) -> Result<Dag, Error> {
    let is_whole = |name: &&str| dag.domain() == Domain::Lambda && dag.properties().name == *name;
    let Some(name) = name.filter(|name| !is_whole(name)) else {
        return Ok(dag);
    };
    let output = dag
        .named_parts()
        .find_map(|(own, id)| (own == name).then_some(id));
    let numbered = || Some(dag.nodes().nth(name.strip_prefix('n')?.parse().ok()?)?.id());
    let node = output.or_else(numbered).ok_or_else(|| {
        Diagnostic::error(Code::UnknownOutput, format!("the dump has no `{name}`"))
            .suggesting(name, dag.named_parts().map(|(name, _)| name))
            .with_help("name an output of the surface, or a node such as `n3`")
    })?;
    dag.lambda(node)
}

/// The place of each element of the list under a top-level key.
fn places(source: &Source, key: &str) -> Vec<Location> {
    let elements = || -> Option<Vec<&RawValue>> {
        let document: HashMap<String, &RawValue> = serde_json::from_str(source.text()).ok()?;
        serde_json::from_str(document.get(key)?.get()).ok()
    };
    let elements = elements().into_iter().flatten();
    elements.map(|raw| source.locate_slice(raw.get())).collect()
}

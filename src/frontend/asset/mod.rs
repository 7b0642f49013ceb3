//! The graph asset, our own format.
//!
//! `files` loads the asset and its imports, `function`, `resolve` and `infix` turn their JSON into
//! `graph`s, and `build` and `call` run those through the builder. Each step goes on past a fault.

mod bind;
mod build;
mod call;
mod files;
mod function;
mod graph;
mod host;
mod infix;
mod item;
mod keys;
mod material;
mod matrix;
mod order;
mod outputs;
mod parameter;
mod place;
mod problems;
mod render_state;
mod repeat;
mod resolve;
#[cfg(feature = "schema")]
pub(super) mod schema;
mod stage;
mod standard;
mod write;

use super::Import;
use super::json::Json;
use crate::dag::{Builder, Dag, Math, NodeId};
use crate::diagnostic::Code;
use crate::limits;
use crate::material::Properties;
use function::Library;
use keys::AssetKeys;
use problems::Problems;

const VERSION: i64 = 1;

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    import_within(import, limits::NODES)
}

fn import_within(import: &mut Import<'_>, node_limit: usize) -> Option<Dag> {
    let mut builder = Builder::new(&import.options.build);
    let mut problems = Problems::default();
    let built = read(import, &mut builder, node_limit, &mut problems);
    for problem in problems.into_sorted(import.source.path()) {
        import.report(problem);
    }
    let (root, properties) = built?;
    import.finish(builder, root, properties)
}

fn read(
    import: &mut Import<'_>,
    builder: &mut Builder,
    node_limit: usize,
    problems: &mut Problems,
) -> Option<(NodeId, Properties)> {
    let files = files::load(import, problems);
    let roots = files.iter().map(|file| file.document.root());
    let keys: Vec<_> = roots.map(|root| AssetKeys::read(root, problems)).collect();
    let asset = keys.first()?;
    let stem = import.source.stem();
    let name = problems.optional(asset.name, Json::string).unwrap_or(&stem);
    let output = import.options.output.as_deref();

    let material_keys = [
        asset.outputs,
        asset.nodes,
        asset.parameters,
        asset.shading_model,
        asset.custom_outputs,
    ];
    let is_library =
        asset.functions.or(asset.externs).is_some() && material_keys.iter().all(Option::is_none);
    import.is_library = is_library;
    if !is_library {
        import.choose([name].into_iter())?;
    }
    if !is_library && asset.outputs.is_none() && output.is_none() {
        let root = files[0].document.root();
        problems.add(root.error(Code::MissingOutput, "the asset has no `outputs`"));
    }
    if let Some(math) = problems.optional(asset.math, |json| json.one_of(Math::ALL, Math::name)) {
        builder.adopt_math(math);
    }
    let properties = material::properties(name, asset, problems);
    let mut library = Library::read(&files, &keys, problems);
    let root = material::build(builder, &mut library, asset, output, node_limit, problems)?;
    // A library is chosen from last, so that listing its materials checks it.
    if is_library && problems.is_empty() {
        import.choose([].into_iter())?;
    }
    Some((root.id(), properties))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::{Goal, ImportOptions};
    use crate::source::Source;

    /// The real limit takes seconds to reach in a debug build.
    #[test]
    fn functions_that_double_on_different_arguments_stop_at_the_node_limit() {
        let function = |level: usize| {
            let call = |op| {
                format!(
                    r#"{{"call": "f{}", "x": {{"op": "{op}", "x": "x"}}}}"#,
                    level + 1
                )
            };
            let result = match level {
                40 => r#""x""#.to_owned(),
                _ => format!(
                    r#"{{"op": "add", "a": {}, "b": {}}}"#,
                    call("sin"),
                    call("cos")
                ),
            };
            format!(r#""f{level}": {{"inputs": {{"x": {{"type": "float"}}}}, "result": {result}}}"#)
        };
        let functions = (0..=40).map(function).collect::<Vec<_>>().join(",");
        let outputs = r#"{"metallic": {"call": "f0", "x": {"op": "time"}}}"#;
        let text =
            format!(r#"{{"version": 1, "functions": {{{functions}}}, "outputs": {outputs}}}"#);
        let (source, options) = (Source::from_text("a.json", text), ImportOptions::default());
        let mut import = Import::new(&source, &options, Goal::Dag);

        assert!(import_within(&mut import, 5000).is_none());
        let messages: Vec<_> = import
            .diagnostics
            .iter()
            .map(|error| error.message())
            .collect();
        assert_eq!(
            messages,
            ["with `metallic` inlined, the graph has more than 5000 nodes"]
        );
    }
}

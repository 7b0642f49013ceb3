//! The material of an asset: its properties, parameters and outputs.

use super::build::{Build, mismatch};
use super::function::Library;
use super::item::Item;
use super::keys::{AssetKeys, members, repeated};
use super::parameter::{self, Declared};
use super::problems::Problems;
use super::resolve::Scope;
use crate::dag::{Builder, Expr};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::json::Json;
use crate::material::{BlendMode, Output, ParameterKind, Properties, ShadingModel};
use crate::op::Op;
use crate::value::Type;

pub(super) fn properties(name: &str, keys: &AssetKeys<'_>, problems: &mut Problems) -> Properties {
    let default = Properties::new(name);
    let blend_mode = problems.optional(keys.blend_mode, |json| {
        json.one_of(BlendMode::ALL, BlendMode::name)
    });
    let alpha_cutoff = problems.optional(keys.alpha_cutoff, Json::float);
    let permutation_budget =
        problems.optional(keys.permutation_budget, |json| match json.whole()? {
            0 => Err(json.mismatch("at least 1")),
            budget => Ok(budget),
        });
    let (render_state, double_sided) = super::render_state::read(keys, problems);
    Properties {
        blend_mode: blend_mode.unwrap_or(default.blend_mode),
        alpha_cutoff: alpha_cutoff.unwrap_or(default.alpha_cutoff),
        double_sided,
        render_state,
        permutation_budget,
        ..default
    }
}

/// Builds the surface, or if `output` names a node or parameter, that.
pub(super) fn build<'b, 'd>(
    builder: &'b Builder,
    library: &mut Library<'d>,
    keys: &AssetKeys<'d>,
    output: Option<&str>,
    node_limit: usize,
    problems: &mut Problems,
) -> Option<Expr<'b>> {
    let parameters: Vec<_> = members(keys.parameters, problems)
        .map(|json| (json, parameter::read(json, problems)))
        .collect();
    let mut switches = parameters.iter().filter(|(_, declared)| {
        let kind = declared.as_ref().and_then(Declared::kind);
        matches!(kind, Some(ParameterKind::StaticSwitch { .. }))
    });
    if let (None, Some((json, _))) = (keys.permutation_budget, switches.next()) {
        let message = format!(
            "the static switch `{}` needs a `permutation_budget` in the asset",
            json.key()
        );
        problems.add(json.key_error(Code::PermutationBudget, message));
    }
    let outputs = outputs(keys, problems);

    let mut scope = Scope::new(library, 0, problems);
    for (json, parameter) in &parameters {
        match parameter.as_ref().and_then(Declared::kind) {
            Some(ParameterKind::Enum { values, .. }) => scope.declare_input(*json, values),
            _ => scope.declare_input(*json, &[]),
        }
    }
    let graph = scope.resolve(keys.nodes, outputs.iter().map(|&(json, _)| json));
    library.read_bodies(&graph, problems);

    let (names, inputs): (Vec<_>, Vec<_>) = parameters
        .into_iter()
        .map(|(json, parameter)| {
            (
                json.key(),
                parameter.map(|parameter| parameter.declare(builder)),
            )
        })
        .unzip();
    let mut build = Build::new(builder, library, node_limit, problems);
    let frame = build.run(&graph, &inputs, Type::Float);
    let mut written = Vec::with_capacity(outputs.len());
    for (result, (json, output)) in graph.results.iter().zip(outputs) {
        match output.zip(build.argument(result, json.key(), &frame)) {
            Some((output, Item::Value(value))) if output.accepts(value.ty()) => {
                written.push((output, value));
            }
            Some((output, item)) => {
                let error = mismatch(result, "outputs", output.ty(), &item);
                build.problems.add(error);
            }
            None => {}
        }
    }
    let Some(wanted) = output else {
        return Some(builder.surface(written));
    };
    // A node hides an output of the same name.
    let nodes = graph.nodes[..graph.named_count]
        .iter()
        .map(|node| node.name);
    let outputs = written
        .iter()
        .map(|&(output, value)| (output.name(), Some(Item::Value(value))));
    let named = nodes
        .zip(frame.nodes.iter().cloned())
        .chain(names.into_iter().zip(inputs.iter().cloned()))
        .chain(outputs);
    let found = named
        .clone()
        .find(|&(name, _)| name == wanted)
        .ok_or_else(|| {
            Diagnostic::error(Code::UnknownName, format!("there is no node `{wanted}`"))
                .suggesting(wanted, named.map(|(name, _)| name))
        });
    Some(match build.problems.check(found)?.1? {
        Item::Value(value) => value,
        several => builder.apply(Op::Tuple, &Vec::from_iter(several.values())),
    })
}

/// The members of `outputs`, each with the output that it writes unless it is faulty.
fn outputs<'d>(keys: &AssetKeys<'d>, problems: &mut Problems) -> Vec<(Json<'d>, Option<Output>)> {
    let has_color = keys
        .outputs
        .is_some_and(|json| json.get(Output::SurfaceColor.name()).is_some());
    let implied = if has_color {
        ShadingModel::Unlit
    } else {
        ShadingModel::Standard
    };
    let model = problems.optional(keys.shading_model, |json| {
        json.one_of(ShadingModel::ALL, ShadingModel::name)
    });
    let model = model.unwrap_or(implied);
    if let Some(json) = keys
        .outputs
        .filter(|_| model == ShadingModel::Unlit && !has_color)
    {
        let message = "an unlit material needs the output `surface_color`";
        problems.add(json.key_error(Code::MissingOutput, message));
    }
    let known = Output::ALL
        .iter()
        .filter(|&&output| (output == Output::SurfaceColor) == (model == ShadingModel::Unlit));
    let mut outputs = Vec::new();
    let mut seen = 0;
    for json in members(keys.outputs, problems) {
        let name = json.key();
        let output = problems.check(match known.clone().find(|output| output.name() == name) {
            Some(output) if seen & output.bit() != 0 => Err(repeated(json)),
            Some(&output) => Ok(output),
            None => Err(json
                .key_error(
                    Code::UnknownOutput,
                    format!("the {model} shading model has no output `{name}`"),
                )
                .suggesting(name, known.clone().map(|output| output.name()))),
        });
        seen |= output.map_or(0, Output::bit);
        outputs.push((json, output));
    }
    outputs
}

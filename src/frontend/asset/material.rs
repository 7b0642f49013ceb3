//! The material of an asset: its properties, parameters and outputs.

use super::build::Build;
use super::function::Library;
use super::item::Item;
use super::keys::{AssetKeys, members};
use super::outputs;
use super::parameter::{self, Declared};
use super::problems::Problems;
use super::resolve::Scope;
use crate::dag::{Builder, Expr};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::json::Json;
use crate::material::{BlendMode, ParameterKind, Properties};
use crate::op::Op;
use crate::value::Type;

pub(super) fn properties(name: &str, keys: &AssetKeys<'_>, problems: &mut Problems) -> Properties {
    let default = Properties::new(name);
    let blend_mode = problems.optional(keys.blend_mode, |json| {
        json.one_of(BlendMode::ALL, BlendMode::name)
    });
    let opacity = keys
        .outputs
        .and_then(|json| json.get(crate::Port::Opacity.name()));
    let blend_mode = blend_mode.or(opacity.map(|_| BlendMode::Blend));
    let alpha_cutoff = keys
        .alpha_cutoff
        .filter(|&json| !outputs::is_computed(json));
    let alpha_cutoff = problems.optional(alpha_cutoff, Json::float);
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
    let outputs = outputs::read(keys, problems);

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
    let results = graph.results.iter().zip(outputs);
    let written = results.filter_map(|(result, (_, target))| build.written(result, target, &frame));
    let written: Vec<_> = written.collect();
    let Some(wanted) = output else {
        return Some(outputs::root(builder, &written));
    };
    // A node hides an output of the same name.
    let nodes = graph.nodes[..graph.named_count]
        .iter()
        .map(|node| node.name);
    let outputs = written
        .iter()
        .map(|&(target, value)| (target.name(), Some(Item::Value(value))));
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

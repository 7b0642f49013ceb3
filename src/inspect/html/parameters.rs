//! The parameters, with what their controls need.

use serde::Serialize;

use super::files::{Files, Span};
use crate::dag::Dag;
use crate::material::{Parameter, ParameterKind, Scope};
use crate::value::Type;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry<'d> {
    name: &'d str,
    label: Option<&'d str>,
    group: Option<&'d str>,
    #[serde(rename = "type")]
    ty: Type,
    scope: Scope,
    is_switch: bool,
    is_color: bool,
    /// Whether `--mode instance` has made a constant of it.
    is_baked: bool,
    /// The lanes of the default; none for a texture or a sampler.
    lanes: Vec<f32>,
    min: Option<f32>,
    max: Option<f32>,
    /// The names of an enum.
    choices: &'d [String],
    files: &'d [String],
    span: Option<Span>,
}

/// The parameters of `authored`, of which `dag` may have lost some.
pub(super) fn describe<'d>(dag: &Dag, authored: &'d Dag, files: &mut Files) -> Vec<Entry<'d>> {
    let shader = authored.provenance.as_deref().and_then(|provenance| {
        let mut owners = authored.nodes().rev().take(2);
        let owner = owners.find_map(|node| provenance.owners(node.id()).first())?;
        files.of_node(provenance.authored[*owner].origin.location.as_ref()?)
    });
    let entry = |parameter: &'d Parameter| {
        let (name, value) = (parameter.name.as_str(), parameter.default_value());
        Entry {
            name,
            label: parameter.label.as_deref(),
            group: parameter.group.as_deref(),
            ty: parameter.ty(),
            scope: parameter.scope,
            is_switch: parameter.is_static_switch(),
            is_color: parameter.is_color,
            is_baked: dag.find_parameter(name).is_none(),
            lanes: value.iter().flat_map(|own| own.components()).collect(),
            min: parameter.min,
            max: parameter.max,
            choices: match &parameter.kind {
                ParameterKind::Enum { values, .. } => values,
                _ => &[],
            },
            files: match &parameter.kind {
                ParameterKind::Texture(texture) => texture.names(),
                _ => &[],
            },
            span: (files.of_member("parameters", name)).or_else(|| files.of_path(name, shader)),
        }
    };
    authored.parameters().iter().map(entry).collect()
}

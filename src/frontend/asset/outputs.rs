//! What a material writes: the surface's outputs, the ports beside them, and custom outputs.

use hashbrown::HashSet;

use super::build::{Build, Frame, mismatch};
use super::graph::Argument;
use super::item::{Item, Shape};
use super::keys::{AssetKeys, members, repeated};
use super::problems::Problems;
use crate::dag::{Builder, Expr};
use crate::depends::Depends;
use crate::diagnostic::Code;
use crate::frontend::json::Json;
use crate::material::{Interface, Output, Port, ShadingModel};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target<'d> {
    Output(Output),
    Port(Port),
    Custom(&'d str),
}

impl<'d> Target<'d> {
    pub fn name(self) -> &'d str {
        match self {
            Target::Output(output) => output.name(),
            Target::Port(port) => port.name(),
            Target::Custom(name) => name,
        }
    }
}

/// Each argument that the asset writes, with its target unless that is faulty.
pub(super) fn read<'d>(
    keys: &AssetKeys<'d>,
    problems: &mut Problems,
) -> Vec<(Json<'d>, Option<Target<'d>>)> {
    let model = shading_model(keys, problems);
    let is_unlit = model == ShadingModel::Unlit;
    let own = (Output::ALL.iter()).filter(|&&output| (output == Output::SurfaceColor) == is_unlit);
    let ports = Port::AUTHORED
        .into_iter()
        .filter(|port| !(is_unlit && port.is_lighting()));
    let known = (own.map(|&output| Target::Output(output))).chain(ports.map(Target::Port));
    let mut written: Vec<(_, Option<Target<'d>>)> = Vec::new();
    for json in members(keys.outputs, problems) {
        let name = json.key();
        let target = match known.clone().find(|target| target.name() == name) {
            Some(target) if written.iter().any(|&(_, own)| own == Some(target)) => {
                Err(repeated(json))
            }
            Some(target) => Ok(target),
            None => {
                let message = format!("the {model} shading model has no output `{name}`");
                let error = json.key_error(Code::UnknownOutput, message);
                Err(error.suggesting(name, known.clone().map(Target::name)))
            }
        };
        written.push((json, problems.check(target)));
    }
    let find = |port| written.iter().find(|own| own.1 == Some(Target::Port(port)));
    if let (Some((json, _)), None) = (find(Port::Opacity), find(Port::Bsdf)) {
        let error = json.key_error(Code::UnknownOutput, "the output `opacity` goes with `bsdf`");
        problems.add(error.with_help("without closures, write the alpha of `base_color`"));
    }
    let cutoff = keys.alpha_cutoff.filter(|&json| is_computed(json));
    written.extend(cutoff.map(|json| (json, Some(Target::Port(Port::AlphaCutoff)))));
    let mut seen = HashSet::new();
    for json in members(keys.custom_outputs, problems) {
        let named = match seen.insert(json.key()) {
            true => Interface::check_custom_output(json.key()),
            false => Err(repeated(json)),
        };
        let named = problems.check(named.map_err(|error| error.at(json.key_location())));
        written.push((json, named.map(|()| Target::Custom(json.key()))));
    }
    written
}

/// Whether `json` is a name or a node, and no literal.
pub(super) fn is_computed(json: Json<'_>) -> bool {
    json.is_object() || json.as_str().is_some()
}

fn shading_model(keys: &AssetKeys<'_>, problems: &mut Problems) -> ShadingModel {
    let color = (keys.outputs).and_then(|json| json.get(Output::SurfaceColor.name()));
    let model = problems.optional(keys.shading_model, |json| {
        json.one_of(ShadingModel::ALL, ShadingModel::name)
    });
    match (model, color, keys.outputs) {
        (None, Some(_), _) => return ShadingModel::Unlit,
        (Some(ShadingModel::Unlit), None, Some(outputs)) => {
            let message = "an unlit material needs the output `surface_color`";
            problems.add(outputs.key_error(Code::MissingOutput, message));
        }
        _ => {}
    }
    model.unwrap_or(ShadingModel::Standard)
}

impl<'b, 'd> Build<'_, 'b, 'd> {
    /// The value of `argument`, if `target` can take it.
    pub fn written(
        &mut self,
        argument: &Argument<'d>,
        target: Option<Target<'d>>,
        frame: &Frame<'_, 'b, 'd>,
    ) -> Option<(Target<'d>, Expr<'b>)> {
        let (item, target) = (self.argument(argument, argument.input, frame)?, target?);
        let (value, lacks) = match (target, &item) {
            (Target::Output(output), &Item::Value(value)) if output.accepts(value.ty()) => {
                (Ok(value), Depends::LIGHT)
            }
            (Target::Output(output), _) => {
                let error = mismatch(argument, "outputs", output.ty(), &item);
                (Err(error), Depends::LIGHT)
            }
            (Target::Port(port), _) => {
                let value = item.fitted(Shape::Value(port.ty())).and_then(|x| x.value());
                let error = || mismatch(argument, "outputs", port.ty(), &item);
                (value.ok_or_else(error), port.lacks())
            }
            (Target::Custom(_), _) => {
                let value = item.value().filter(|value| value.ty().width() > 0);
                let error = || mismatch(argument, "custom_outputs", "a scalar or a vector", &item);
                (value.ok_or_else(error), Depends::LIGHT)
            }
        };
        let value = self.problems.check(value)?;
        let is_shared = value.depends().without(Depends::MATERIAL) == Depends::NOTHING;
        if target == Target::Port(Port::AlphaCutoff) && !is_shared {
            let message = "`alpha_cutoff` can depend only on parameters of the scope `material`";
            let error = argument.place.error(Code::Stage, message);
            let error = error.with_help("subtract what varies from the alpha");
            self.problems.add(error.on_node(target.name()));
            return None;
        }
        let user = format_args!("`{}`", target.name());
        Some((target, self.within_stage(value, lacks, user)?))
    }
}

pub(super) fn root<'b>(builder: &'b Builder, written: &[(Target<'_>, Expr<'b>)]) -> Expr<'b> {
    let (mut outputs, mut ports, mut custom) = (Vec::new(), Vec::new(), Vec::new());
    for &(target, value) in written {
        match target {
            Target::Output(output) => outputs.push((output, value)),
            Target::Port(port) => ports.push((port, value)),
            Target::Custom(name) => custom.push((name, value)),
        }
    }
    builder.distilled_material(outputs, ports, custom)
}

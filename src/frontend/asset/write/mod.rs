//! Writing a material as a graph asset.

mod nodes;
mod parameter;
mod text;

use std::borrow::Cow;

use self::nodes::Writer;
use self::text::{Object, constant, number, quoted};
use crate::dag::{Dag, Math};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::{Extern, Output, ParameterKind, Port};
use crate::value::Value;

impl Dag {
    /// The material as the text of a graph asset, with a line for each node. Images keep their
    /// names, so call [`Dag::rebase_images`] before saving it away from its source.
    ///
    /// ```
    /// use matdag::{Dag, Op, Output, Properties, Source};
    ///
    /// let dag = Dag::build(Properties::new("pulse"), |b| {
    ///     b.surface([(Output::Emissive, b.input(Op::Time).sin() * b.parameter("power", 2.0))])
    /// })?;
    /// let again = matdag::import(&Source::from_text("pulse.json", dag.to_asset()?), &Default::default())?;
    /// assert_eq!(again.dag.root().structural_hash(), dag.root().structural_hash());
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn to_asset(&self) -> Result<String, Error> {
        if let Some(what) = beyond_assets(self) {
            let message = format!("a graph asset cannot hold {what}");
            return Err(Diagnostic::error(Code::Unsupported, message).into());
        }
        let mut dag = Cow::Borrowed(self);
        if !self.temporaries().is_empty() {
            let mut options = self.options().clone();
            options.use_temporaries = false;
            dag = Cow::Owned(self.rebuild(&options)?);
        }
        Ok(asset(&dag).block() + "\n")
    }
}

fn beyond_assets(dag: &Dag) -> Option<String> {
    let is_finite = |kind: &ParameterKind| match kind {
        ParameterKind::Value(value) => value.is_finite(),
        ParameterKind::Texture(texture) => Value::Float4(texture.fallback).is_finite(),
        _ => true,
    };
    let parameters = dag.parameters().iter();
    let names = parameters.clone().map(|own| own.name.as_str());
    let mut names = (names.chain(dag.externs().iter().map(|own| own.name.as_str())))
        .chain(dag.custom_outputs().map(|(name, _)| name));
    if dag.shading_model().is_none() {
        Some("a value without a surface".into())
    } else if dag.port(Port::Direct).is_some() {
        Some("lighting that has been lowered".into())
    } else if dag.port(Port::Opacity).is_some() && dag.port(Port::Bsdf).is_none() {
        Some("`opacity` without `bsdf`".into())
    } else if names.any(|name| name == "editor") {
        Some("the name `editor`".into())
    } else {
        let infinite = parameters.into_iter().find(|own| !is_finite(&own.kind))?;
        Some(format!(
            "the default of `{}`, which is not finite",
            infinite.name
        ))
    }
}

fn asset(dag: &Dag) -> Object {
    let mut writer = Writer::new(dag);
    let mut body = writer.material();
    let mut argument = |id| writer.argument(id, &mut body);
    let (mut outputs, mut custom) = (Object::default(), Object::default());
    // Beside a `bsdf`, an output that is left out would be distilled from it.
    let is_distilled = dag.port(Port::Bsdf).or(dag.port(Port::Edf)).is_some();
    let is_unlit = dag.output(Output::SurfaceColor).is_some();
    for &output in Output::ALL
        .iter()
        .filter(|&&own| (own == Output::SurfaceColor) == is_unlit)
    {
        let default = constant(output.default_value());
        let json = dag.output(output).map_or(default.clone(), &mut argument);
        if json != default || is_distilled || is_unlit {
            outputs.add(output.name(), json);
        }
    }
    // An unlit material emits its colour, whatever closures it came with.
    let is_written =
        |port: &Port| Port::AUTHORED.contains(port) && !(is_unlit && port.is_lighting());
    for (port, id) in dag.ports().filter(|(port, _)| is_written(port)) {
        outputs.add(port.name(), argument(id));
    }
    for (name, id) in dag.custom_outputs() {
        custom.add(name, argument(id));
    }
    let properties = dag.properties();
    let fixed_cutoff =
        (properties.blend_mode.has_cutoff()).then(|| number(properties.alpha_cutoff));
    let cutoff = dag.port(Port::AlphaCutoff).map(argument).or(fixed_cutoff);

    let (mut parameters, mut externs) = (Object::default(), Object::default());
    for own in dag.parameters() {
        parameters.add(&own.name, parameter::declaration(own));
    }
    for own in dag.externs() {
        externs.add(&own.name, signature(own));
    }
    let math = Some(dag.options().math).filter(|&math| math != Math::default());
    let mut keys = Object::default()
        .with("version", super::VERSION)
        .with("name", quoted(&properties.name))
        .with_some("math", math.map(quoted))
        .with("blend_mode", quoted(properties.blend_mode))
        .with_some("alpha_cutoff", cutoff)
        .with_some("double_sided", properties.double_sided.then_some(true))
        .with_some("permutation_budget", properties.permutation_budget);
    let settings = properties.render_state.settings();
    for (key, json) in settings.filter(|&(key, _)| key != "cull" || !properties.double_sided) {
        keys.add(key, json);
    }
    keys.with_block("parameters", &parameters)
        .with_block("externs", &externs)
        .with_block("functions", &writer.functions)
        .with_block("nodes", &body.nodes)
        .with("outputs", outputs.block())
        .with_block("custom_outputs", &custom)
}

/// Each call has a fallback of its own, so the declaration's is never used.
fn signature(host: &Extern) -> String {
    let typed = |name: &str| Object::default().with("type", quoted(name));
    let mut inputs = Object::default();
    for (name, ty) in &host.inputs {
        inputs.add(name, typed(ty.name()).line());
    }
    let fallback = constant(Value::from_lanes(host.ty, [0.0; 4]));
    let keys = typed(host.ty.name()).with("inputs", inputs.line());
    keys.with("fallback", fallback).line()
}

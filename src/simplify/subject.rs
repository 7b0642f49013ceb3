//! The material under study: how a plan of edits is built, priced and evaluated.

use super::SimplifyOptions;
use super::cases::Case;
use super::edit::{Change, Edit, Purpose, Rebuild};
use super::error::Reading;
use super::host::Host;
use crate::backend::Backend;
use crate::backend::cpu::{Attributes, Evaluator, Values};
use crate::backend::wgsl::Estimates;
use crate::compile::CompileOptions;
use crate::dag::{BuildOptions, Builder, Dag, Node, NodeKind};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::images::Stack;
use crate::ir::linearize;
use crate::material::{Parameter, Port, TextureShape};

/// The lights that the cost of a lit pixel includes.
const LIGHTS: u32 = 4;
/// What a layer of the fixed surface costs the host, which lights it.
const LAYER_COST: u32 = 64;
/// Work at the vertices is not free: the pixels to a vertex, and what interpolating a value costs.
const PIXELS_A_VERTEX: u32 = 8;
const INTERPOLATION_COST: u32 = 8;

pub(super) struct Subject<'o> {
    pub dag: Dag,
    pub options: &'o SimplifyOptions,
    pub host: Host,
    /// The parameters with a value that the shader reads.
    pub parameters: Vec<Parameter>,
    images: Vec<(String, Stack)>,
    /// The textures with no image, to which the host may bind any.
    pub blanks: Vec<(String, TextureShape)>,
    /// The original's. Nothing is gained by lowering it, so that offsets stay.
    vertex_cost: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Price {
    /// As the shader's estimates give it.
    pub cost: u32,
    /// With the shares of the host, the vertex stage and the other variants. The search lowers this.
    pub total: u32,
}

impl<'o> Subject<'o> {
    /// Fixes parameters and loads the images, with a warning for each that cannot be read.
    pub fn new(
        dag: &Dag,
        options: &'o SimplifyOptions,
    ) -> Result<(Subject<'o>, Vec<Diagnostic>), Error> {
        if dag.shading_model().is_none() || dag.port(Port::Direct).is_some() {
            let message = "only a material whose lighting has not been lowered can be simplified";
            return Err(Diagnostic::error(Code::Unsupported, message).into());
        }
        let dag = with_fixed(dag, &options.fixed)?;
        let drawn = drawn(&dag, options.lit);
        let (host, read) = (Host::new(&dag, &drawn), read_by(&dag, &drawn));
        let mut subject = Subject {
            dag,
            options,
            host,
            parameters: Vec::new(),
            images: Vec::new(),
            blanks: Vec::new(),
            vertex_cost: 0,
        };
        subject.vertex_cost = estimates(&subject.build(&[], Purpose::Price)?)?.vertex_cost;
        let (evaluator, mut warnings) = with_images(subject.evaluator(&[])?, options);
        warnings.extend(caveats(subject.dag.options()));
        for parameter in read {
            let name = parameter.name.clone();
            if let Some(stack) = evaluator.stack(&name) {
                subject.images.push((name, stack.clone()));
            } else if let Some(shape) = TextureShape::of(parameter.ty()) {
                subject.blanks.push((name, shape));
            } else if parameter.default_value().is_some() {
                subject.parameters.push(parameter);
            }
        }
        Ok((subject, warnings))
    }

    /// The nodes that the shader needs, operands first.
    pub fn drawn(&self) -> Vec<Node<'_>> {
        drawn(&self.dag, self.options.lit)
    }

    /// The options for a build that is thrown away.
    pub fn trial_options(&self) -> BuildOptions {
        BuildOptions {
            provenance: false,
            ..self.dag.options().clone()
        }
    }

    pub fn build(&self, plan: &[&Edit], purpose: Purpose) -> Result<Dag, Error> {
        let builder = match purpose {
            Purpose::Result => Builder::new(self.dag.options()),
            _ => Builder::new(&self.trial_options()),
        };
        let root = Rebuild::new(self, &builder, purpose).run(plan).id();
        let dag = builder.finish(root, self.dag.properties().clone())?;
        if self.options.lit && purpose != Purpose::Result {
            dag.lower()
        } else {
            Ok(dag)
        }
    }

    pub fn price(&self, plan: &[&Edit]) -> Result<Price, Error> {
        let mut price = self.price_for(plan, Purpose::Price)?;
        if self.parameters.iter().any(Parameter::is_static_switch) {
            let all = self.price_for(plan, Purpose::PriceOfAll)?;
            price.total = price.total.saturating_add(all.total);
        }
        Ok(price)
    }

    fn price_for(&self, plan: &[&Edit], purpose: Purpose) -> Result<Price, Error> {
        let dag = self.build(plan, purpose)?;
        let estimates = estimates(&dag)?;
        let (cost, layers) = if self.options.lit {
            let lights = estimates.light_cost.saturating_mul(LIGHTS);
            (estimates.prepare_cost.saturating_add(lights), 0)
        } else {
            (estimates.cost, dag.layers().iter().count() as u32)
        };
        let moved = estimates.vertex_cost.saturating_sub(self.vertex_cost) / PIXELS_A_VERTEX;
        let varyings = plan.iter().filter(|edit| edit.is_at_vertices()).count() as u32;
        let total =
            cost.saturating_add(layers * LAYER_COST + moved + varyings * INTERPOLATION_COST);
        Ok(Price { cost, total })
    }

    pub fn evaluator(&self, plan: &[&Edit]) -> Result<Evaluator, Error> {
        let mut evaluator = Evaluator::new(&linearize(&self.build(plan, Purpose::Measure)?));
        for edit in plan {
            if let Change::Bake(baked) = &edit.change {
                evaluator.set_stack(&baked.name, Some(baked.stack.clone()));
            }
        }
        Ok(evaluator)
    }

    /// The results of any form of the material in this case.
    pub fn evaluate(&self, evaluator: &mut Evaluator, case: &Case) -> Values {
        for (name, stack) in &self.images {
            evaluator.set_stack(name, Some(stack.clone()));
        }
        for ((name, _), stack) in self.blanks.iter().zip(&case.stand_ins) {
            evaluator.set_stack(name, stack.clone());
        }
        let names = self.parameters.iter().map(|own| own.name.as_str());
        evaluator.set_all(names.zip(case.values.iter().copied()));
        let neighbour = |at, by| case.pixels.neighbour(at, by);
        evaluator.evaluate_among(&case.pixels.points, &Attributes::default(), &neighbour)
    }

    pub fn read(&self, evaluator: &mut Evaluator, case: &Case) -> Reading {
        let values = self.evaluate(evaluator, case);
        let taps = case.pixels.taps;
        Reading::new(evaluator.program(), &values, taps, self.options.lit)
    }
}

/// What a user might take the options of the build to mean here, and they do not.
fn caveats(options: &BuildOptions) -> impl Iterator<Item = Diagnostic> {
    let laws = options.rules.loaded().next().map(|_| {
"errors are measured from the material as the loaded laws leave it, so a false law adds to them"
});
    let prices = options
        .cost_model
        .as_ref()
        .map(|_| "steps are chosen by the cost of the shader's estimates, not by the cost model");
    let messages = laws.into_iter().chain(prices);
    messages.map(|message| Diagnostic::warning(Code::Unsupported, message))
}

fn estimates(dag: &Dag) -> Result<Estimates, Error> {
    Ok(CompileOptions::default()
        .generate(&linearize(dag))?
        .estimates())
}

fn with_fixed(dag: &Dag, fixed: &[String]) -> Result<Dag, Error> {
    let parameters = dag.parameters();
    for name in fixed {
        let own = &parameters[Parameter::require(parameters, name)?.index()];
        if own.default_value().is_none() {
            let message = format!("`{name}` is {}, and cannot be fixed", own.ty());
            return Err(Diagnostic::error(Code::TypeMismatch, message).into());
        }
    }
    let options = BuildOptions {
        use_temporaries: false,
        ..dag.options().clone()
    };
    let is_fixed = |own: &Parameter| fixed.contains(&own.name);
    let dag = dag.rebuild(&options)?;
    let mut dag = dag.specialize(|own| own.default_value().filter(|_| is_fixed(own)))?;
    dag.retain_parameters(|own| !is_fixed(own));
    Ok(dag)
}

/// The nodes that a shader with or without lighting needs, operands first.
pub(super) fn drawn(dag: &Dag, lit: bool) -> Vec<Node<'_>> {
    let mut is_drawn = vec![false; dag.arena_len()];
    let ports = dag.ports().filter(|(port, _)| lit || !port.is_lighting());
    let has_closures = dag.port(Port::Bsdf).and(dag.port(Port::Edf)).is_some();
    let surface = (!(lit && has_closures)).then(|| dag.surface().id());
    let custom = dag.custom_outputs().map(|(_, id)| id);
    for id in ports.map(|(_, id)| id).chain(surface).chain(custom) {
        is_drawn[id.index()] = true;
    }
    for node in dag.nodes().rev() {
        for operand in node.operands() {
            is_drawn[operand.index()] |= is_drawn[node.id().index()];
        }
    }
    Vec::from_iter(dag.nodes().filter(|node| is_drawn[node.id().index()]))
}

/// The parameters among `nodes`.
pub(super) fn read_by(dag: &Dag, nodes: &[Node<'_>]) -> Vec<Parameter> {
    let parameter = |node: &Node<'_>| match node.kind() {
        NodeKind::Parameter(index) => Some(dag.parameters()[index.index()].clone()),
        _ => None,
    };
    nodes.iter().filter_map(parameter).collect()
}

#[cfg(feature = "images")]
fn with_images(mut own: Evaluator, options: &SimplifyOptions) -> (Evaluator, Vec<Diagnostic>) {
    let warnings = own.load_images(&options.image_folder, &*options.resolver);
    (own, warnings)
}

#[cfg(not(feature = "images"))]
fn with_images(own: Evaluator, _: &SimplifyOptions) -> (Evaluator, Vec<Diagnostic>) {
    (own, Vec::new())
}

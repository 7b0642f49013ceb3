//! Making a graph node by node. Each call reports its own mistake, at the line that made it.

use std::sync::Arc;

use matdag::dag::NodeId;
use matdag::{
    Closure, Code, Dag, Diagnostic, Expr, Extern, Op, Output, Parameter, ParameterKind, Port,
    Properties, Sampler, Texture,
};
use parking_lot::ReentrantMutex;
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;

use crate::failure::{Failure, Result};
use crate::graph::Graph;
use crate::options::BuildOptions;
use crate::values::{Literal, named, to_python};

/// A node of a builder. Python keeps track of which.
#[pyclass(frozen, from_py_object, module = "matdag._native")]
#[derive(Clone, Copy)]
pub struct Handle(NodeId);

type Named = Vec<(String, Handle)>;

/// The lock is taken again by the body of a loop.
#[pyclass(frozen, module = "matdag._native")]
pub struct Builder(ReentrantMutex<matdag::Builder>);

impl Builder {
    fn with<T>(&self, work: impl FnOnce(&matdag::Builder) -> Result<T>) -> Result<T> {
        // Waiting with the GIL for a thread that needs it would never end.
        let busy = || PyRuntimeError::new_err("another thread is using this builder");
        let builder = self.0.try_lock().ok_or_else(busy)?;
        let made = work(&builder);
        builder.take_mistake().map_or(made, |own| Err(own.into()))
    }

    fn make(&self, node: impl FnOnce(&matdag::Builder) -> Expr<'_>) -> Result<Handle> {
        self.with(|builder| Ok(Handle(node(builder).id())))
    }

    /// Tries a declaration on its own first. A faulty one could not be taken back, and would make
    /// every later graph fail.
    fn declare(&self, parameter: Parameter) -> Result<Handle> {
        Dag::build(Properties::default(), |trial| {
            trial.declare(parameter.clone());
            trial.constant(0.0)
        })?;
        self.make(|builder| builder.declare(parameter))
    }

    /// Finishes a copy, so that building can go on.
    fn finish(
        &self,
        py: Python<'_>,
        properties: Properties,
        root: impl FnOnce(&matdag::Builder) -> Expr<'_> + Send,
    ) -> Result<Graph> {
        let builder = self.with(|builder| Ok(builder.clone()))?;
        py.detach(move || {
            let root = root(&builder).id();
            builder.take_mistake().map_or(Ok(()), Err)?;
            Ok(Graph::new(
                builder.finish(root, properties)?,
                Arc::default(),
            ))
        })
    }
}

fn exprs<'b>(builder: &'b matdag::Builder, handles: &[Handle]) -> Vec<Expr<'b>> {
    handles.iter().map(|own| builder.expr(own.0)).collect()
}

fn handles(exprs: &[Expr<'_>]) -> Vec<Handle> {
    exprs.iter().map(|own| Handle(own.id())).collect()
}

/// The ops that have no method of their own in Python.
fn ops() -> impl Iterator<Item = Op> {
    let closures = Closure::ALL.iter().map(|&closure| Op::Closure(closure));
    let fixed = Op::FIXED.iter().copied();
    fixed.chain(closures).chain([Op::Construct, Op::PerVertex])
}

#[pymethods]
impl Builder {
    #[new]
    fn new(options: &BuildOptions) -> Builder {
        Builder(ReentrantMutex::new(matdag::Builder::new(&options.0)))
    }

    /// Each op with the names of its arguments.
    #[staticmethod]
    fn signatures() -> Vec<(&'static str, Vec<&'static str>)> {
        let names = |op: Op| (0..).map_while(|at| op.argument_name(at)).collect();
        ops().map(|op| (op.name(), names(op))).collect()
    }

    /// The type, the width and the rate.
    fn describe(&self, node: Handle) -> Result<(&'static str, usize, &'static str)> {
        self.with(|builder| {
            let own = builder.expr(node.0);
            Ok((own.ty().name(), own.ty().width(), own.rate().name()))
        })
    }

    fn value<'py>(&self, py: Python<'py>, node: Handle) -> Result<Option<Bound<'py, PyAny>>> {
        let value = self.with(|builder| Ok(builder.expr(node.0).value()))?;
        Ok(value.map(|own| to_python(py, own)).transpose()?)
    }

    fn constant(&self, value: Literal) -> Result<Handle> {
        let value = value.value()?;
        self.make(|builder| builder.constant(value))
    }

    fn apply(&self, op: &str, arguments: Vec<Handle>) -> Result<Handle> {
        let unknown = || Diagnostic::error(Code::UnknownOp, format!("there is no op `{op}`"));
        let op = Op::from_name(op).ok_or_else(unknown)?;
        self.make(|builder| builder.apply(op, &exprs(builder, &arguments)))
    }

    fn closure(&self, closure: &str, inputs: Named) -> Result<Handle> {
        let closure = named("closure", closure)?;
        self.make(|builder| {
            let inputs = inputs.iter().map(|(name, x)| (&**name, builder.expr(x.0)));
            builder.closure(closure, &Vec::from_iter(inputs))
        })
    }

    #[staticmethod]
    fn is_closure(op: &str) -> bool {
        Closure::from_name(op).is_some()
    }

    fn swizzle(&self, node: Handle, letters: &str) -> Result<Handle> {
        self.make(|builder| builder.expr(node.0).swizzle(letters))
    }

    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn parameter(
        &self,
        name: String,
        default: Literal,
        scope: &str,
        color: bool,
        range: (Option<f32>, Option<f32>),
        label: Option<String>,
        group: Option<String>,
    ) -> Result<Handle> {
        let mut parameter = Parameter::new(name, ParameterKind::Value(default.value()?));
        (parameter.scope, parameter.is_color) = (named("scope", scope)?, color);
        (parameter.min, parameter.max) = range;
        (parameter.label, parameter.group) = (label, group);
        self.declare(parameter)
    }

    fn choice(&self, name: String, values: Vec<String>, default: u32) -> Result<Handle> {
        let kind = ParameterKind::Enum { values, default };
        self.declare(Parameter::new(name, kind))
    }

    fn switch(&self, name: String, default: bool, reason: Option<String>) -> Result<Handle> {
        let kind = ParameterKind::StaticSwitch { default, reason };
        self.declare(Parameter::new(name, kind))
    }

    fn texture(
        &self,
        name: String,
        files: Vec<String>,
        shape: &str,
        semantic: Option<&str>,
    ) -> Result<Handle> {
        let semantic = semantic.map(|own| named("semantic", own)).transpose()?;
        let texture = Texture::new(semantic).with_files(named("shape", shape)?, files);
        self.declare(Parameter::new(name, ParameterKind::Texture(texture)))
    }

    fn sampler(&self, name: String, address: &str, filter: &str) -> Result<Handle> {
        let mut sampler = Sampler::default();
        [sampler.address_u, sampler.address_v, sampler.address_w] = [named("address", address)?; 3];
        [sampler.mag_filter, sampler.min_filter] = [named("filter", filter)?; 2];
        sampler.mipmap_filter = sampler.mag_filter;
        self.declare(Parameter::new(name, ParameterKind::Sampler(sampler)))
    }

    fn call_extern(&self, name: String, inputs: Named, fallback: Handle) -> Result<Handle> {
        self.with(|builder| {
            let (names, arguments): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
            let (arguments, fallback) = (exprs(builder, &arguments), builder.expr(fallback.0));
            let inputs = names.into_iter().zip(arguments.iter().map(|own| own.ty()));
            let declared = Extern::new(name, inputs, fallback.ty());
            // As for a parameter.
            Dag::build(Properties::default(), |trial| {
                trial.declare_extern(declared.clone());
                trial.constant(0.0)
            })?;
            let callee = builder.declare_extern(declared);
            Ok(Handle(
                builder.call_extern(callee, &arguments, fallback).id(),
            ))
        })
    }

    /// `body` takes the index and the state, and gives the condition to stop and the next state.
    fn repeat(
        &self,
        count: u32,
        start: Vec<Handle>,
        body: Bound<'_, PyAny>,
    ) -> Result<Vec<Handle>> {
        self.with(|builder| {
            let open = builder.repeat(count, &exprs(builder, &start));
            let round = || -> Result<(Option<Handle>, Vec<Handle>)> {
                builder.take_mistake().map_or(Ok(()), Err)?;
                let given = body.call1((Handle(open.index().id()), handles(open.state())))?;
                Ok(given.extract()?)
            };
            match round() {
                Ok((until, next)) => {
                    let until = until.map(|own| builder.expr(own.0));
                    Ok(handles(&open.end(until, &exprs(builder, &next))))
                }
                Err(failure) => {
                    let state = open.state().to_vec();
                    open.end(Some(builder.constant(true)), &state);
                    Err(failure)
                }
            }
        })
    }

    /// A lambda.
    fn values(&self, py: Python<'_>, name: String, results: Vec<Handle>) -> Result<Graph> {
        self.finish(py, Properties::new(name), |builder| {
            match exprs(builder, &results)[..] {
                [one] => one,
                ref several => builder.apply(Op::Tuple, several),
            }
        })
    }

    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn material(
        &self,
        py: Python<'_>,
        name: String,
        written: Named,
        custom_outputs: Named,
        blend_mode: &str,
        alpha_cutoff: f32,
        double_sided: bool,
        permutation_budget: Option<u32>,
    ) -> Result<Graph> {
        let mut properties = Properties::new(name);
        properties.blend_mode = named("blend_mode", blend_mode)?;
        (properties.alpha_cutoff, properties.double_sided) = (alpha_cutoff, double_sided);
        properties.permutation_budget = permutation_budget;
        let (mut outputs, mut ports) = (Vec::new(), Vec::new());
        for (name, Handle(id)) in written {
            match (Output::from_name(&name), Port::from_name(&name)) {
                (Some(output), _) => outputs.push((output, id)),
                (_, Some(port)) if Port::AUTHORED.contains(&port) => ports.push((port, id)),
                _ => return Err(unknown_output(&name)),
            }
        }
        self.finish(py, properties, |b| {
            let custom = custom_outputs
                .iter()
                .map(|(name, x)| (&**name, b.expr(x.0)));
            b.distilled_material(
                outputs.iter().map(|&(own, id)| (own, b.expr(id))).collect(),
                ports.iter().map(|&(own, id)| (own, b.expr(id))).collect(),
                custom.collect(),
            )
        })
    }
}

fn unknown_output(name: &str) -> Failure {
    let outputs = Output::ALL.iter().map(|output| output.name());
    let known = Vec::from_iter(outputs.chain(Port::AUTHORED.map(Port::name))).join(", ");
    PyTypeError::new_err(format!("a material has no output `{name}`; it has {known}")).into()
}

//! The only way to make a node: typecheck, fold, order operands, rewrite, intern.

use std::cell::{Cell, RefCell};

use super::arena::{Arena, Interned};
use super::finish::Deferrals;
use super::provenance::{Outcome, Provenance};
use super::{BuildOptions, Dag, Expr, NodeId, rules};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::{
    Interface, Parameter, ParameterIndex, ParameterKind, Properties, Sampler, Texture,
};
use crate::op::{Op, TypeError};
use crate::value::{Type, Value};

/// Rules build their results through the builder, so they nest. Past this depth calls are
/// interned as they stand, which ends any rewriting and bounds the stack.
const REWRITE_DEPTH: u8 = 12;

/// Makes the nodes of one [`Dag`]: up to 67 million.
///
/// Operators and methods of [`Expr`] never fail on the spot: the first mistake is kept, and
/// [`Builder::finish`] returns it.
#[derive(Clone)]
pub struct Builder {
    pub(super) arena: RefCell<Arena>,
    pub(super) options: BuildOptions,
    pub(super) parameters: RefCell<Vec<(Parameter, NodeId)>>,
    pub(super) provenance: Option<RefCell<Provenance>>,
    pub(super) deferrals: Deferrals,
    pub(super) fuel: rules::Fuel,
    /// Its externs are in order of declaration.
    pub(super) interface: RefCell<Interface>,
    pub(super) open_loops: Cell<usize>,
    mistake: RefCell<Option<Diagnostic>>,
    pub(super) rewrite_depth: Cell<u8>,
}

impl std::fmt::Debug for Builder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Builder");
        fields
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

impl Default for Builder {
    fn default() -> Builder {
        Builder::new(&BuildOptions::default())
    }
}

impl Builder {
    /// An empty builder.
    pub fn new(options: &BuildOptions) -> Builder {
        Builder {
            arena: RefCell::new(Arena::with_capacity(127)),
            options: options.clone(),
            parameters: RefCell::new(Vec::with_capacity(16)),
            provenance: options.provenance.then(RefCell::default),
            deferrals: Deferrals::default(),
            fuel: rules::Fuel::default(),
            interface: RefCell::default(),
            open_loops: Cell::new(0),
            mistake: RefCell::default(),
            rewrite_depth: Cell::new(0),
        }
    }

    /// The options in force.
    pub fn options(&self) -> &BuildOptions {
        &self.options
    }

    /// The number of nodes made so far, reachable or not.
    pub(crate) fn node_count(&self) -> usize {
        self.arena.borrow().len()
    }

    /// A literal.
    #[inline]
    pub fn constant(&self, value: impl Into<Value>) -> Expr<'_> {
        self.literal(value.into())
    }

    fn literal(&self, value: Value) -> Expr<'_> {
        self.expr(self.arena.borrow_mut().constant(value))
    }

    /// Geometry, time or view: an op with no arguments, such as [`Op::TexCoord0`].
    pub fn input(&self, op: Op) -> Expr<'_> {
        self.apply(op, &[])
    }

    /// Declares a parameter of any kind. Its name must be new.
    pub fn declare(&self, parameter: Parameter) -> Expr<'_> {
        let mut parameters = self.parameters.borrow_mut();
        let index = ParameterIndex(parameters.len() as u32);
        let id = self.arena.borrow_mut().parameter(
            index,
            parameter.ty(),
            parameter.scope,
            &parameter.name,
        );
        parameters.push((parameter, id));
        self.expr(id)
    }

    /// The default of the parameter that this node is.
    pub(crate) fn declared_default(&self, id: NodeId) -> Option<Value> {
        let super::arena::Body::Parameter(index, _) = self.arena.borrow()[id].body else {
            return None;
        };
        self.parameters.borrow()[index.index()].0.default_value()
    }

    /// Declares a scalar, vector or boolean parameter.
    pub fn parameter(&self, name: impl Into<String>, default: impl Into<Value>) -> Expr<'_> {
        self.declare(Parameter::new(name, ParameterKind::Value(default.into())))
    }

    /// Declares a texture parameter.
    pub fn texture(&self, name: impl Into<String>, texture: Texture) -> Expr<'_> {
        self.declare(Parameter::new(name, ParameterKind::Texture(texture)))
    }

    /// Declares a sampler parameter.
    pub fn sampler(&self, name: impl Into<String>, sampler: Sampler) -> Expr<'_> {
        self.declare(Parameter::new(name, ParameterKind::Sampler(sampler)))
    }

    /// Calls `op`. A type error is kept for [`Builder::finish`].
    pub fn apply<'b>(&'b self, op: Op, arguments: &[Expr<'b>]) -> Expr<'b> {
        self.try_apply(op, arguments)
            .unwrap_or_else(|error| self.fail(error.into()))
    }

    /// Calls `op`, and returns a type error at once. An integer is converted where a float is
    /// wanted, and a scalar is widened where a vector is.
    #[inline(always)]
    pub fn try_apply<'b>(&'b self, op: Op, arguments: &[Expr<'b>]) -> Result<Expr<'b>, TypeError> {
        if arguments
            .iter()
            .any(|argument| !std::ptr::eq(argument.builder(), self))
        {
            let message = format!("an argument of `{op}` comes from another builder");
            return Ok(self.fail(Diagnostic::error(Code::UnknownName, message)));
        }
        match op.typecheck_by(arguments, |argument| argument.ty()) {
            Ok(ty) => Ok(self.make(op, ty, arguments)),
            Err(_) => self.call_converted(op, arguments),
        }
    }

    #[cold]
    fn call_converted<'b>(&'b self, op: Op, arguments: &[Expr<'b>]) -> Result<Expr<'b>, TypeError> {
        if let Some((closure, arguments)) = self.as_closure_call(op, arguments) {
            return self.try_apply(closure, &arguments);
        }
        let widest = arguments.iter().map(|argument| argument.ty().width()).max();
        let convert = |(at, argument): (usize, &Expr<'b>)| {
            argument.widen(op.converted(at, argument.ty(), widest.unwrap_or(0)))
        };
        let arguments: Vec<Expr<'b>> = arguments.iter().enumerate().map(convert).collect();
        let ty = op.typecheck_by(&arguments, |argument| argument.ty())?;
        Ok(self.make(op, ty, &arguments))
    }

    /// Makes a call that is known to have the type `ty`.
    pub(super) fn make<'b>(&'b self, op: Op, ty: Type, arguments: &[Expr<'b>]) -> Expr<'b> {
        let (exchanged, unflipped);
        let arguments = match *arguments {
            [a, b] if op.is_commutative() && self.goes_before(b, a) => {
                exchanged = [b, a];
                &exchanged[..]
            }
            [_, sampler, uv, ..] if op.is_sample() && self.deferrals.has(uv.id()) => {
                unflipped = self.settled_coordinate(sampler, uv, arguments);
                &unflipped[..]
            }
            _ => arguments,
        };
        let operands = || arguments.iter().map(|argument| argument.id());
        let (result, outcome) = if let Some(value) = self.fold(op, ty, arguments) {
            (self.constant(value), Outcome::Folded)
        } else if let Some((rule, result)) = self.rewrite(op, ty, arguments) {
            (result, Outcome::Rewritten(rule))
        } else {
            let (id, interned) = self
                .arena
                .borrow_mut()
                .call(op, ty, operands(), self.options.cse);
            self.deferrals.note(id);
            let outcome = if interned == Interned::New {
                Outcome::Created
            } else {
                Outcome::Merged
            };
            (self.expr(id), outcome)
        };
        if self.provenance.is_some() {
            self.record(op, &operands().collect::<Vec<_>>(), outcome, result.id());
        }
        result
    }

    /// The canonical order: the higher rate first, so that constants end up on the right.
    #[inline]
    pub(super) fn goes_before(&self, a: Expr<'_>, b: Expr<'_>) -> bool {
        if a.rate() != b.rate() {
            return a.rate() > b.rate();
        }
        let arena = self.arena.borrow();
        let key = |id| (arena[id].shape, arena[id].names);
        key(a.id()) < key(b.id())
    }

    #[inline]
    fn fold(&self, op: Op, ty: Type, arguments: &[Expr<'_>]) -> Option<Value> {
        if !self.options.fold || arguments.len() > 4 {
            return None;
        }
        let mut values = [arguments.first()?.value()?; 4];
        for (value, argument) in values.iter_mut().zip(arguments).skip(1) {
            *value = argument.value()?;
        }
        op.fold(ty, &values[..arguments.len()])
    }

    #[inline]
    pub(super) fn rewrite<'b>(
        &'b self,
        op: Op,
        ty: Type,
        arguments: &[Expr<'b>],
    ) -> Option<(&'static str, Expr<'b>)> {
        if self.options.rules.is_empty() || self.rewrite_depth.get() == REWRITE_DEPTH {
            return None;
        }
        rules::rewrite(self, op, ty, arguments)
    }

    /// Runs a rule, whose own calls are one level deeper.
    #[inline]
    pub(super) fn nested<T>(&self, rule: impl FnOnce() -> T) -> T {
        self.rewrite_depth.update(|depth| depth + 1);
        let result = rule();
        self.rewrite_depth.update(|depth| depth - 1);
        result
    }

    /// The node behind a handle, which is from this builder or from one that it is a clone of.
    /// Using it panics if the handle is another's and too large.
    #[inline]
    pub fn expr(&self, id: NodeId) -> Expr<'_> {
        Expr::new(self, id)
    }

    /// Keeps the first mistake, and gives a stand-in that lets building go on.
    #[cold]
    pub(crate) fn fail(&self, mistake: Diagnostic) -> Expr<'_> {
        self.mistake.borrow_mut().get_or_insert(mistake);
        self.constant(0.0)
    }

    /// Takes the kept mistake, so that a front end can report it at the author's node.
    pub fn take_mistake(&self) -> Option<Diagnostic> {
        self.mistake.borrow_mut().take()
    }

    /// Ends building. With a surface as `root` the DAG is a material, otherwise a lambda.
    pub fn finish(self, root: NodeId, properties: Properties) -> Result<Dag, Error> {
        let order = self.reached_by(root);
        let order = order.and_then(|order| self.check_structure(&order).map(|()| order));
        let order = order.map(|order| self.improve_beside_closures(order, properties.blend_mode));
        let order = self.mistake.into_inner().map_or(order, Err)?;
        let mut arena = self.arena.into_inner();
        arena.seal();
        // Sorted, so that the order of authoring leaves no trace.
        let mut parameters = self.parameters.into_inner();
        parameters.sort_unstable_by(|(a, _), (b, _)| a.name.cmp(&b.name));
        for (index, &(_, id)) in parameters.iter().enumerate() {
            arena.renumber_parameter(id, ParameterIndex(index as u32));
        }
        let parameters: std::sync::Arc<[Parameter]> = parameters
            .into_iter()
            .map(|(parameter, _)| parameter)
            .collect();
        Parameter::check_list(&parameters)?;
        properties.check()?;
        let interface = super::externs::settle(self.interface.into_inner(), &mut arena, &order)?;
        let mut dag = Dag::new(arena, order, properties, parameters, self.options);
        dag.interface = interface;
        if let Some(mut provenance) = self.provenance.map(RefCell::into_inner) {
            provenance.settle(&dag);
            dag.provenance = Some(Box::new(provenance));
        }
        Ok(if dag.options.use_temporaries {
            dag.with_temporaries()
        } else {
            dag
        })
    }

    /// The nodes that `root` reaches, each after its operands.
    fn reached_by(&self, root: NodeId) -> Result<Vec<NodeId>, Diagnostic> {
        let arena = self.arena.borrow();
        let ty = root.ty();
        if ty.is_closure() {
            let message = format!("a {ty} is a closure, and has no value of its own");
            return Err(Diagnostic::error(Code::TypeMismatch, message));
        }
        let can_be_root = ty.width() > 0 || ty == Type::Surface;
        if root.index() >= arena.len() || !(can_be_root || arena[root].op() == Some(Op::Tuple)) {
            let message = "the root must be a surface, a value or a tuple from this builder";
            return Err(Diagnostic::error(Code::TypeMismatch, message));
        }
        Ok(arena.post_order(root))
    }
}

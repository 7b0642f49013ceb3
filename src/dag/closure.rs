//! Making and reading calls of closures.

use super::{Builder, Expr, NodeId, Parts};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{BlendMode, Port, Ports};
use crate::op::Op;
use crate::op::closure::{Call, Closure, Omitted};
use crate::op::signature::Accepts;
use crate::value::Type;

impl Builder {
    /// Calls a closure with inputs by name. Those left out have their defaults.
    ///
    /// Closures are combined by `+`, `*`, [`Expr::lerp`], [`Expr::select`] and [`Expr::over`].
    ///
    /// ```
    /// use matdag::{Builder, Closure, Type};
    ///
    /// let b = Builder::default();
    /// let paint = b.closure(Closure::OrenNayar, &[("color", b.constant([0.8, 0.1, 0.1]))]);
    /// let varnish = b.closure(Closure::Dielectric, &[("weight", b.constant(0.0))]);
    /// assert_eq!(paint.ty(), Type::Bsdf);
    /// assert_eq!(varnish.over(paint), paint);
    /// ```
    pub fn closure<'b>(&'b self, closure: Closure, inputs: &[(&str, Expr<'b>)]) -> Expr<'b> {
        let names = closure.declaration().arguments.iter().map(|input| input.0);
        let mut given = vec![None; names.len()];
        for &(name, value) in inputs {
            let Some(at) = names.clone().position(|own| own == name) else {
                let message = format!("`{closure}` has no input named `{name}`");
                let error = Diagnostic::error(Code::UnknownInput, message);
                return self.fail(error.suggesting(name, names));
            };
            given[at] = Some(value);
        }
        self.apply(Op::Closure(closure), &self.with_defaults(closure, &given))
    }

    /// The arguments of `closure`, with a default for each that is `None` or past the end.
    pub(crate) fn with_defaults<'b>(
        &'b self,
        closure: Closure,
        given: &[Option<Expr<'b>>],
    ) -> Vec<Expr<'b>> {
        let types = || given.iter().flatten().map(|argument| argument.ty());
        let shared = types().find(|ty| ty.is_closure()).unwrap_or(Type::Bsdf);
        let inputs = closure.declaration().arguments.iter();
        let argument = |(at, (&(_, accepts), &omitted)): (usize, (&(_, Accepts), _))| {
            let own = given.get(at).copied().flatten();
            own.unwrap_or_else(|| self.omitted_input(omitted, accepts.exact().unwrap_or(shared)))
        };
        inputs
            .zip(closure.defaults())
            .enumerate()
            .map(argument)
            .collect()
    }

    pub(crate) fn omitted_input(&self, omitted: Omitted, ty: Type) -> Expr<'_> {
        match omitted {
            Omitted::Literal(value) => self.constant(value),
            Omitted::Normal => self.input(Op::Normal),
            Omitted::Tangent => self.input(Op::Tangent).swizzle("xyz"),
            Omitted::Empty => self.empty(ty),
        }
    }

    /// The closure of type `ty` that does nothing.
    pub(crate) fn empty(&self, ty: Type) -> Expr<'_> {
        self.input(Op::Closure(Closure::empty(ty)))
    }

    /// Finishes a graph as if it had no closures, so that they make no difference to a shader
    /// without lighting. They wait for [`Builder::improved`].
    pub(super) fn improve_beside_closures(
        &self,
        order: Vec<NodeId>,
        blend_mode: BlendMode,
    ) -> Vec<NodeId> {
        const AUTHORED: [Port; 3] = [Port::Bsdf, Port::Edf, Port::Opacity];
        let root = self.expr(order[order.len() - 1]);
        let has_closures = |ports: Ports| ports.contains(Port::Bsdf) || ports.contains(Port::Edf);
        if !matches!(root.op(), Some(Op::Material(ports)) if has_closures(ports)) {
            return self.improve(order, blend_mode);
        }
        let mut parts = Parts::of(root);
        let closures = AUTHORED.map(|port| (port, parts[port].take()));
        let plain = parts.join();
        let improved = self.improved(plain, blend_mode);
        if improved == plain {
            return order;
        }
        let mut parts = Parts::of(improved);
        closures
            .into_iter()
            .for_each(|(port, value)| parts[port] = value);
        let root = parts.join().id();
        self.arena.borrow().post_order(root)
    }

    /// The root of the graph after the finishing passes.
    pub(crate) fn improved<'b>(&'b self, root: Expr<'b>, blend_mode: BlendMode) -> Expr<'b> {
        let order = self.arena.borrow().post_order(root.id());
        let order = self.improve(order, blend_mode);
        self.expr(order[order.len() - 1])
    }

    /// The closure and its arguments that a call stands for, if it does arithmetic on closures or
    /// leaves a closure's last arguments out.
    pub(super) fn as_closure_call<'b>(
        &'b self,
        op: Op,
        arguments: &[Expr<'b>],
    ) -> Option<(Op, Vec<Expr<'b>>)> {
        let is = |x: Expr<'_>| x.ty().is_closure();
        let (closure, arguments) = match (op, arguments) {
            (Op::Add, &[a, b]) if is(a) || is(b) => (Closure::Add, vec![a, b]),
            (Op::Multiply, &[a, b] | &[b, a]) if is(a) => (Closure::Multiply, vec![a, b]),
            (Op::Lerp, &[a, b, t]) if is(a) || is(b) => (Closure::Mix, vec![a, b, t]),
            (Op::Select, &[p, b, a]) if p.ty() == Type::Bool && (is(a) || is(b)) => {
                (Closure::Mix, vec![a, b, p.to_float()])
            }
            (Op::Closure(Closure::Layer), &[top, base]) if base.ty() == Type::Vdf => {
                (Closure::LayerVolume, vec![top, base])
            }
            (Op::Closure(closure), _) if arguments.len() < closure.defaults().len() => {
                let given: Vec<_> = arguments.iter().copied().map(Some).collect();
                (closure, self.with_defaults(closure, &given))
            }
            _ => return None,
        };
        Some((Op::Closure(closure), arguments))
    }
}

impl<'b> Expr<'b> {
    /// This BSDF as a layer over `base`, which is a BSDF or a VDF.
    pub fn over(self, base: Expr<'b>) -> Expr<'b> {
        let closure = match base.ty() {
            Type::Vdf => Closure::LayerVolume,
            _ => Closure::Layer,
        };
        self.builder().apply(Op::Closure(closure), &[self, base])
    }

    /// The inputs by name, if the node is a closure.
    pub(crate) fn closure(self) -> Option<Call<Expr<'b>>> {
        match self.op()? {
            Op::Closure(closure) => Some(Call::new(closure, self.arguments())),
            _ => None,
        }
    }
}

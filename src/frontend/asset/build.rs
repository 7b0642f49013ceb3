//! Running resolved graphs through the builder, which typechecks them.
//!
//! An item is `None` where a fault has been reported, so that its users add no further errors.

use smallvec::SmallVec;

use super::call::{Caller, Signatures};
use super::function::Library;
use super::graph::{Argument, Callee, Graph, Node, Operand};
use super::item::{Item, Shape};
use super::matrix;
use super::problems::Problems;
use super::stage::Source;
use crate::dag::provenance::Origin;
use crate::dag::{Builder, Expr};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::formula::SWIZZLE;
use crate::frontend::inliner::Inliner;
use crate::op::{Op, Swizzle};
use crate::value::Type;

pub(super) type Items<'b, 'd> = SmallVec<[Option<Item<'b, 'd>>; 5]>;

pub(super) struct Build<'a, 'b, 'd> {
    pub builder: &'b Builder,
    pub library: &'a Library<'d>,
    pub problems: &'a mut Problems,
    pub signatures: Signatures<'d>,
    /// Whether a call gives the function's body. If not, it gives a stand-in of its type.
    pub inlines: bool,
    pub inliner: Inliner<Caller<'a, 'b, 'd>>,
    pub sources: Vec<Source<'b, 'd>>,
    is_full: bool,
}

/// The items of one run of a graph.
pub(super) struct Frame<'i, 'b, 'd> {
    pub inputs: &'i [Option<Item<'b, 'd>>],
    /// What the inputs of type `floats` are.
    floats: Type,
    pub nodes: Vec<Option<Item<'b, 'd>>>,
}

impl<'a, 'b, 'd> Build<'a, 'b, 'd> {
    /// Checks the library. Only a faultless one is inlined, so inlining finds no faults of type.
    pub fn new(
        builder: &'b Builder,
        library: &'a Library<'d>,
        node_limit: usize,
        problems: &'a mut Problems,
    ) -> Build<'a, 'b, 'd> {
        let signatures = Signatures::check(library, problems);
        Build {
            inlines: problems.is_empty(),
            inliner: Inliner::new(node_limit),
            signatures,
            ..Build::with_stand_ins(builder, library, problems)
        }
    }

    pub fn with_stand_ins(
        builder: &'b Builder,
        library: &'a Library<'d>,
        problems: &'a mut Problems,
    ) -> Build<'a, 'b, 'd> {
        Build {
            builder,
            library,
            problems,
            signatures: Signatures::default(),
            inlines: false,
            inliner: Inliner::new(usize::MAX),
            sources: Vec::new(),
            is_full: false,
        }
    }

    /// Builds every node of `graph`.
    pub fn run<'i>(
        &mut self,
        graph: &'a Graph<'d>,
        inputs: &'i [Option<Item<'b, 'd>>],
        floats: Type,
    ) -> Frame<'i, 'b, 'd> {
        let mut frame = Frame {
            inputs,
            floats,
            nodes: vec![None; graph.nodes.len()],
        };
        // What the standard library makes belongs to the node that called it.
        let is_traced = self.builder.options().provenance && self.standard_call().is_none();
        for &at in &graph.order {
            let node = &graph.nodes[at];
            if !self.has_room_for(node) || node.part.is_some() && self.problems.is_full() {
                break;
            }
            if is_traced {
                self.builder.enter(|| self.origin(node));
            }
            let item = self.node(node, graph.arguments_of(node), &frame);
            if is_traced {
                // A step of a node is no result of it.
                let results = item.iter().filter(|_| node.part.is_none());
                self.builder.leave(results.flat_map(Item::values));
            }
            frame.nodes[at] = item;
        }
        frame
    }

    fn has_room_for(&mut self, node: &'a Node<'d>) -> bool {
        self.inliner.spend(1, self.builder);
        if let Some(limit) = self.inliner.passed_limit(self.builder)
            && !std::mem::replace(&mut self.is_full, true)
        {
            let outermost = self.inliner.open().first().map(|caller| caller.node);
            let Node { json, name, .. } = *outermost.unwrap_or(node);
            let message = format!("with `{name}` inlined, the graph has more than {limit} nodes");
            self.problems
                .add(json.key_error(Code::Limit, message).on_node(name));
        }
        !self.is_full
    }

    fn origin(&self, node: &Node<'d>) -> Origin {
        let mut name = self.inliner.path(node.name);
        if node.is_inline && node.json.key() != node.name {
            name = format!("{name}/{}", node.json.key());
        }
        Origin {
            name,
            location: Some(node.json.key_location()),
        }
    }

    fn node(
        &mut self,
        node: &'a Node<'d>,
        arguments: &[Argument<'d>],
        frame: &Frame<'_, 'b, 'd>,
    ) -> Option<Item<'b, 'd>> {
        let items = arguments
            .iter()
            .map(|argument| self.argument(argument, node.name, frame));
        let mut items: Items<'b, 'd> = items.collect();
        match node.callee? {
            Callee::Op(op) => self.op(node, op, arguments, items),
            Callee::Function(function) => self.call(node, function, arguments, items),
            Callee::Repeat(repeat) => self.repeat(node, repeat, arguments, items),
            Callee::Same => items.pop()?,
            Callee::Input(input) => match &frame.inputs[input as usize] {
                Some(Item::Omitted) => {
                    let name = node.json.get("type")?.as_str()?;
                    let shape = Shape::of_inputs().find(|shape| shape.name() == name)?;
                    let shape = shape.given(frame.floats);
                    self.fit(items.pop()??, shape, &arguments[0], node.name)
                }
                given => given.clone(),
            },
            Callee::Convert(shape) => self.composite(node, shape.name(), items, |parts| {
                matrix::converted(shape, parts)
            }),
            Callee::WithFallback => self.with_fallback(node, arguments, items),
            Callee::Transpose => {
                self.composite(node, "transpose", items, |x| matrix::transposed(&x[0]))
            }
        }
    }

    fn op(
        &mut self,
        node: &'a Node<'d>,
        op: Op,
        arguments: &[Argument<'d>],
        mut items: Items<'b, 'd>,
    ) -> Option<Item<'b, 'd>> {
        if let Op::Closure(closure) = op {
            let given = Vec::from_iter(items.iter().map(|item| item.as_ref()?.value()));
            if let Some(at) = closure.misplaced_light(&given) {
                let Argument { place, input, .. } = arguments[at];
                let message = format!(
                    "`{input}` of `{}` depends on the light, which only `response` of `custom_bsdf` may",
                    node.name
                );
                let error = place.error(Code::TypeMismatch, message);
                return self
                    .problems
                    .check(Err(error.on_node(node.name).on_input(input)));
            }
            let filled = self.builder.with_defaults(closure, &given);
            for (item, default) in items.iter_mut().zip(filled) {
                if matches!(item, Some(Item::Omitted)) {
                    *item = Some(Item::Value(default));
                }
            }
        }
        let values = items.iter().map(|item| item.as_ref()?.value());
        let Some(mut values) = values.collect::<Option<SmallVec<[Expr<'b>; 5]>>>() else {
            return self.composite(node, op.name(), items, |items| matrix::apply(op, items));
        };
        let is_lit =
            |x: &Expr<'b>| !x.ty().is_closure() && x.depends().intersects(crate::Depends::LIGHT);
        if !matches!(op, Op::Closure(_))
            && values.iter().any(|x| x.ty().is_closure())
            && let Some(at) = values.iter().position(is_lit)
        {
            let message = format!(
                "`{}` weighs a closure by the light; only `response` of `custom_bsdf` may read it",
                node.name
            );
            let error = arguments[at].place.error(Code::Stage, message);
            return self.problems.check(Err(error.on_node(node.name)));
        }
        match (op, values.first().map(|value| value.ty())) {
            (Op::NormalDecode, Some(Type::Float4)) => values[0] = values[0].swizzle("rgb"),
            (Op::PerVertex, Some(ty)) if ty.is_float() || ty == Type::Int => {
                let user = format_args!("the `per_vertex` of `{}`", node.name);
                let value = self.within_stage(values[0], Depends::BEYOND_VERTICES, user)?;
                let value = Item::Value(value.per_vertex());
                return self.take_mistake(node).map(|()| value);
            }
            // An `int` input that was given a float holds a whole float.
            (Op::ToFloat, Some(Type::Float)) => return Some(Item::Value(values[0])),
            _ => {}
        }
        let called = self.builder.try_apply(op, &values).map_err(|error| {
            let message = format!("in `{}`, {error}", node.name);
            let error = match error.argument().map(|at| arguments[at]) {
                Some(Argument { place, input, .. }) => place
                    .error_of_count(Code::TypeMismatch, message)
                    .on_input(input),
                None => node.place().error_of_count(Code::TypeMismatch, message),
            };
            match op {
                Op::Xor if node.part.is_some() => error.with_help("a power is `pow(a, b)`"),
                _ => error,
            }
            .on_node(node.name)
        });
        let value = self.problems.check(called)?;
        self.note_source(op, value, node);
        Some(Item::Value(value))
    }

    /// Reports a mistake that the builder has kept as one of `node`.
    pub fn take_mistake(&mut self, node: &'a Node<'d>) -> Option<()> {
        let Some(mistake) = self.builder.take_mistake() else {
            return Some(());
        };
        let (name, place) = self.blamed(node);
        let message = format!("in `{name}`, {}", mistake.message());
        self.problems
            .add(place.error(mistake.code(), message).on_node(name));
        None
    }

    /// A call that the builder cannot typecheck, since it has no type for a matrix or a record.
    fn composite(
        &mut self,
        node: &Node<'d>,
        callee: &str,
        items: Items<'b, 'd>,
        apply: impl FnOnce(&[Item<'b, 'd>]) -> Option<Item<'b, 'd>>,
    ) -> Option<Item<'b, 'd>> {
        let items: Vec<_> = items.into_iter().collect::<Option<_>>()?;
        let result = apply(&items).ok_or_else(|| {
            let (name, types) = (node.name, Vec::from_iter(items.iter().map(Item::to_string)));
            let message = format!(
                "in `{name}`, `{callee}` cannot take {}",
                types.join(" and ")
            );
            let error = node.place().error_of_count(Code::TypeMismatch, message);
            items.iter().fold(error.on_node(name), hinting_at_results)
        });
        self.problems.check(result)
    }

    /// `item` as `shape`, for an argument of `user`.
    pub fn fit(
        &mut self,
        item: Item<'b, 'd>,
        shape: Shape,
        argument: &Argument<'d>,
        user: &str,
    ) -> Option<Item<'b, 'd>> {
        let fitted = match (argument.operand, shape) {
            (Some(Operand::Literal(value)), Shape::Value(Type::Int))
                if value.ty() == Type::Float =>
            {
                let [number, ..] = value.lanes();
                let whole = Some(number as i32).filter(|&whole| whole as f32 == number);
                whole.map(|whole| Item::Value(self.builder.constant(whole)))
            }
            _ => item.fitted(shape),
        };
        let fitted = fitted.ok_or_else(|| mismatch(argument, user, shape, &item));
        self.problems.check(fitted)
    }

    /// The item of an argument of the node or output `user`.
    pub fn argument(
        &mut self,
        argument: &Argument<'d>,
        user: &str,
        frame: &Frame<'_, 'b, 'd>,
    ) -> Option<Item<'b, 'd>> {
        let item = match argument.operand? {
            Operand::Literal(value) => Item::Value(self.builder.constant(value)),
            Operand::Node(node) => frame.nodes[node as usize].clone()?,
            Operand::Input(input) => frame.inputs[input as usize].clone()?,
            Operand::InputIs(input, value) => {
                let index = frame.inputs[input as usize].as_ref()?.value()?;
                Item::Value(index.equal(value as f32))
            }
            Operand::Omitted => Item::Omitted,
        };
        let Some(member) = argument.member else {
            return Some(item);
        };
        let picked = self.member(&item, member);
        self.problems
            .check(picked.ok_or_else(|| no_member(argument, user, &item, member)))
    }

    fn member(&self, item: &Item<'b, 'd>, member: &str) -> Option<Item<'b, 'd>> {
        if let Some((_, result)) = item.members().iter().find(|&&(name, _)| name == member) {
            return Some(result.clone());
        }
        let swizzle = Swizzle::parse(member)?;
        let picked = match item {
            Item::Value(value) => self.builder.try_apply(Op::Swizzle(swizzle), &[*value]).ok(),
            _ if swizzle.width() == 1 => item.columns().get(swizzle.lanes().next()?).copied(),
            _ => None,
        };
        picked.map(Item::Value)
    }
}

#[cold]
fn no_member(argument: &Argument<'_>, user: &str, of: &Item<'_, '_>, member: &str) -> Diagnostic {
    let (place, text) = (argument.place, argument.place.text());
    let error = match of {
        Item::Value(_) if Swizzle::parse(member).is_none() => {
            let message = format!("`{member}` in `{text}` is not {SWIZZLE}");
            place.error(Code::InvalidValue, message)
        }
        Item::Value(_) => {
            let message = format!("in `{user}`, `{text}` picks lanes that a {of} does not have");
            place.error(Code::TypeMismatch, message)
        }
        Item::Matrix(_) => {
            let message = format!("in `{user}`, `{text}` picks no column of a {of}");
            place.error(Code::TypeMismatch, message)
        }
        Item::Record(_) | Item::Omitted => {
            let message = format!("in `{user}`, `{text}` picks none of {of}");
            let names = of.members().iter().map(|&(name, _)| name);
            (place.error(Code::UnknownOutput, message)).suggesting(member, names)
        }
    };
    match argument.input {
        "" => error.on_node(user),
        input => error.on_node(user).on_input(input),
    }
}

fn hinting_at_results(error: Diagnostic, item: &Item<'_, '_>) -> Diagnostic {
    match item.members() {
        [(name, _), ..] => error.with_help(format!("pick one, as with `.{name}`")),
        [] => error,
    }
}

/// The error for an argument of the wrong type.
#[cold]
pub(super) fn mismatch(
    argument: &Argument<'_>,
    user: &str,
    wanted: impl std::fmt::Display,
    found: &Item<'_, '_>,
) -> Diagnostic {
    let Argument { place, input, .. } = *argument;
    let message = format!("`{input}` of `{user}` must be {wanted}, not {found}");
    let error = place.error_of_count(Code::TypeMismatch, message);
    hinting_at_results(error.on_node(user).on_input(input), found)
}

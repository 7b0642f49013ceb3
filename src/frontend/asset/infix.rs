//! An `expr`, whose terms become nodes like any others.

use super::bind::{Arguments, Given};
use super::graph::{Argument, Callee, Node, Operand};
use super::item::Shape;
use super::keys::repeated;
use super::place::Place;
use super::resolve::{Scope, op_named, op_names, unknown_name};
use crate::diagnostic::{Code, Diagnostic};
use crate::formula::{Formula, Term, TermKind, named_constant};
use crate::frontend::json::Json;
use crate::limits;
use crate::op::Op;
use crate::value::Type;

/// What can be called in an `expr` beside ops and functions.
fn conversions() -> impl Iterator<Item = (&'static str, Callee)> {
    let vectors = [Type::Float, Type::Float2, Type::Float3, Type::Float4].map(Shape::Value);
    let matrices = Shape::MATRICES.map(|(_, shape)| shape);
    let shapes = vectors.into_iter().chain(matrices);
    let converters = shapes.map(|shape| (shape.name(), Callee::Convert(shape)));
    converters.chain([
        ("transpose", Callee::Transpose),
        ("with_fallback", Callee::WithFallback),
    ])
}

impl<'d> Scope<'_, 'd> {
    /// The value of `text`, which the string `json` of `node` holds.
    pub fn formula(
        &mut self,
        json: Json<'d>,
        text: &'d str,
        node: &Node<'d>,
    ) -> Option<Argument<'d>> {
        let formula = Formula::parse(text).map_err(|error| {
            let place = Place::Part(json, &text[error.span()]);
            Diagnostic::from(error).at(place.location())
        });
        let formula = self.check(node, formula)?;
        let terms = formula.terms();
        let earlier = self.library.terms.get();
        self.library.terms.set(earlier + terms.len());
        if earlier + terms.len() > limits::TERMS {
            let limit = limits::TERMS;
            let message = format!("the expressions have more terms than the limit of {limit}");
            if earlier <= limit {
                self.problems.add(json.key_error(Code::Limit, message));
            }
            return None;
        }
        let mut made: Vec<Argument<'d>> = Vec::with_capacity(terms.len());
        for term in terms {
            if self.problems.is_full() {
                return None;
            }
            let argument = self.term(json, term, terms, &made, node);
            made.push(argument);
        }
        made.pop()
    }

    /// The value of `term`, given those that were `made` of the earlier `terms`.
    fn term(
        &mut self,
        json: Json<'d>,
        term: &Term<'d>,
        terms: &[Term<'d>],
        made: &[Argument<'d>],
        node: &Node<'d>,
    ) -> Argument<'d> {
        let part = |text| Place::Part(json, text);
        let place = part(term.text);
        let values = term.arguments.iter().map(|&at| made[at as usize]);
        let mut arguments = Arguments::new();
        let callee = match term.kind {
            TermKind::Literal(value) => {
                return Argument::new(place, "", Some(Operand::Literal(value)));
            }
            TermKind::Name(name) => return Argument::new(place, "", self.name(place, name, node)),
            TermKind::Member(member) => {
                return self.pick(made[term.arguments[0] as usize], member, place, node);
            }
            TermKind::Operator(op) => {
                arguments.extend(values.enumerate().map(|(at, argument)| Argument {
                    input: op.argument_name(at).unwrap_or_default(),
                    ..argument
                }));
                Some(Callee::Op(op))
            }
            TermKind::Call(name) => {
                let callee = self.callee(part(name), name, node);
                let labels = term.arguments.iter().map(|&at| terms[at as usize].label);
                let given = values.clone().zip(labels);
                let given = given.map(|(value, label)| Given::Term(value, label.map(part)));
                match callee {
                    Some(callee) => self.bind(node, part(name), callee, &[], given, &mut arguments),
                    None => arguments.extend(values),
                }
                callee
            }
        };
        self.add_part(node, place, callee, &arguments)
    }

    fn name(&mut self, place: Place<'d>, name: &str, node: &Node<'d>) -> Option<Operand> {
        let found = self
            .named(name)
            .or_else(|| named_constant(name).map(Operand::Literal));
        if found.is_none() {
            let mut error = unknown_name(place, name, node);
            if Op::from_name(name).is_some_and(Op::is_input) {
                error = error.with_help(format!("write `{name}()`"));
            }
            self.add_unknown_name(error, name);
        }
        found
    }

    /// A function hides an op of its name, so that a new op changes no asset.
    fn callee(&mut self, place: Place<'d>, name: &'d str, node: &Node<'d>) -> Option<Callee> {
        let library = self.library;
        if name.contains('.') || library.defines(self.file, name) {
            let function = library.find(self.file, place, name, node, self.problems);
            return function.map(Callee::Function);
        }
        let conversion = || conversions().find(|&(own, _)| own == name);
        let found = op_named(name).map(Callee::Op);
        let found = found.or_else(|| conversion().map(|(_, callee)| callee));
        if found.is_none() {
            let message = format!("there is no op or function `{name}`");
            let error = place.error(Code::UnknownOp, message).on_node(node.name);
            let names = op_names().chain(conversions().map(|(name, _)| name));
            let names: Vec<_> = names.chain(library.names(self.file)).collect();
            let error = super::standard::hinting(error, name);
            self.problems.add_unknown(error, name, names.into_iter());
        }
        found
    }

    /// An `expr` is the only key of its node.
    pub fn refuse_other_keys(&mut self, node: &Node<'d>, expr: Json<'d>) {
        for member in node.json.children().filter(|&member| member != expr) {
            let error = match member.key() {
                "expr" => repeated(member),
                key => member
                    .key_error(Code::UnknownKey, format!("unknown key `{key}`"))
                    .with_help("`expr` is the only key of its node"),
            };
            self.problems.add(error.on_node(node.name));
        }
    }
}

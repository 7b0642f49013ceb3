//! Matching the arguments that a call gives, by name or in order, with the callee's inputs.

use smallvec::{SmallVec, smallvec};

use super::function::Fallback;
use super::graph::{Argument, Callee, Node, Operand};
use super::item::Shape;
use super::place::Place;
use super::resolve::{Scope, about};
use crate::diagnostic::Code;
use crate::frontend::json::Json;
use crate::op::Op;

pub(super) type Arguments<'d> = SmallVec<[Argument<'d>; 5]>;

#[derive(Clone, Copy)]
pub(super) enum Given<'d> {
    /// A member of a node's object.
    Member(Json<'d>),
    /// An argument in an `expr`, with the place of its label.
    Term(Argument<'d>, Option<Place<'d>>),
}

pub(super) fn input_names<'n>(op: Op) -> impl Iterator<Item = &'n str> {
    (0..).map_while(move |index| op.argument_name(index))
}

impl<'d> Scope<'_, 'd> {
    fn inputs_of(&self, callee: Callee) -> SmallVec<[&'d str; 8]> {
        match callee {
            Callee::Op(op) => input_names(op).collect(),
            Callee::Function(function) => self.library.functions[function].names().collect(),
            Callee::Repeat(repeat) => repeat.inputs(self.library),
            Callee::Convert(Shape::Matrix(columns, _)) => {
                input_names(Op::Construct).take(columns.into()).collect()
            }
            Callee::Convert(_) => input_names(Op::Construct).collect(),
            Callee::WithFallback => smallvec!["x", "fallback"],
            Callee::Transpose | Callee::Same | Callee::Input(_) => smallvec!["x"],
        }
    }

    /// What stands for the input at `index` when a call leaves it out.
    fn default_of(&self, callee: Callee, index: usize, name: &str) -> Option<Operand> {
        if let Callee::Repeat(repeat) = callee {
            return repeat.default_of(self.library, name);
        }
        let Callee::Function(function) = callee else {
            return matches!(callee, Callee::Op(Op::Closure(_))).then_some(Operand::Omitted);
        };
        match self.library.functions[function].inputs[index].default? {
            Fallback::Literal(value) => Some(Operand::Literal(value)),
            Fallback::Node => Some(Operand::Omitted),
        }
    }

    /// Puts what `node` gives to the callee that `head` names into signature order. The keys in
    /// `settings` are allowed beside the inputs, and have been read.
    pub fn bind(
        &mut self,
        node: &Node<'d>,
        head: Place<'d>,
        callee: Callee,
        settings: &[&'d str],
        given: impl Iterator<Item = Given<'d>>,
        arguments: &mut Arguments<'d>,
    ) {
        let mut keys = self.inputs_of(callee);
        let count = keys.len();
        keys.extend_from_slice(settings);
        let takes = || {
            let shown = keys[..count].iter().chain(settings.iter().skip(1));
            match Vec::from_iter(shown.copied()).join("`, `").as_str() {
                "" => format!("`{}` takes no inputs", head.text()),
                inputs => format!("`{}` takes `{inputs}`", head.text()),
            }
        };
        let (name, mut in_order) = (node.name, 0);
        let mut bound: SmallVec<[Option<Given<'d>>; 8]> = smallvec![None; keys.len()];
        for one in given {
            if matches!(one, Given::Term(..)) && self.problems.is_full() {
                break;
            }
            let label = match one {
                Given::Member(json) => Place::Key(json),
                Given::Term(_, Some(label)) => label,
                Given::Term(argument, None) => {
                    if let Some(free) = bound.get_mut(in_order).filter(|accepts| accepts.is_none())
                    {
                        *free = Some(one);
                        in_order += 1;
                        continue;
                    }
                    let message = format!("in `{name}`, `{}` gets too many arguments", head.text());
                    let error = argument.place.error_of_count(Code::UnknownInput, message);
                    let error = match error.help() {
                        Some(_) => error,
                        None => error.with_help(takes()),
                    };
                    self.problems.add(error.on_node(name));
                    break;
                }
            };
            let key = label.text();
            let error = match keys.iter().position(|&known| known == key) {
                Some(at) if bound[at].replace(one).is_none() => continue,
                Some(_) => label.error(Code::Duplicate, format!("the key `{key}` is given twice")),
                None => {
                    let message = format!("`{name}` has no input named `{key}`");
                    let error = label.error(Code::UnknownInput, message);
                    let error = error.suggesting(key, keys.iter().copied());
                    error.with_help(takes())
                }
            };
            self.problems.add(about(error, node, key));
        }
        let fewest = match callee {
            Callee::Op(Op::Construct) => 2,
            Callee::Convert(Shape::Value(_)) => 1,
            _ => count,
        };
        let last = (fewest..count).rfind(|&at| bound[at].is_some());
        let used = last.map_or(fewest, |last| last + 1);
        for (at, &input) in keys[..used].iter().enumerate() {
            arguments.push(match bound[at] {
                Some(Given::Member(json)) => self.argument(json, node),
                Some(Given::Term(argument, _)) => Argument { input, ..argument },
                None => {
                    let default = self.default_of(callee, at, input);
                    if default.is_none() {
                        let message = format!("`{name}` lacks its input `{input}`");
                        let error = head.error(Code::MissingInput, message).with_help(takes());
                        self.problems.add(about(error, node, input));
                    }
                    Argument::new(head, input, default)
                }
            });
        }
    }
}

//! `externs`: functions that the host's WGSL defines. Their body is the fallback.

use super::build::{Build, Frame, Items, mismatch};
use super::function::{Fallback, Function, read_input};
use super::graph::{Argument, Node};
use super::item::{Item, Shape};
use super::keys::{ExternKeys, members};
use super::problems::Problems;
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::json::Json;
use crate::material::Extern;
use crate::op::Op;
use crate::value::Type;

/// What an extern can take and give.
pub(super) const TYPES: &[Type] = &[
    Type::Float,
    Type::Float2,
    Type::Float3,
    Type::Float4,
    Type::Int,
    Type::Bool,
];

impl<'d> Function<'d> {
    pub fn read_extern(json: Json<'d>, file: usize, problems: &mut Problems) -> Function<'d> {
        let keys = ExternKeys::read(json, problems);
        let inputs = members(keys.inputs, problems).map(|json| read_input(json, problems));
        let inputs: Vec<_> = inputs.collect();
        let object = Some(json).filter(|json| json.is_object());
        let ty = problems.optional(object, |json| {
            json.require("type")?.one_of(TYPES, Type::name)
        });
        let fallback = problems.optional(object, |json| json.require("fallback"));
        let mut signature = Vec::new();
        for input in &inputs {
            match input.shape {
                Some(Shape::Value(ty)) if TYPES.contains(&ty) => {
                    signature.push((input.json.key(), ty));
                }
                Some(shape) => {
                    let message = format!("the extern `{}` cannot take a {shape}", json.key());
                    problems.add(input.json.key_error(Code::TypeMismatch, message));
                }
                None => {}
            }
        }
        let host = ty.map(|ty| Extern::new(json.key(), signature, ty));
        if let Some(Err(error)) = host.as_ref().map(Extern::check) {
            problems.add(error.at(json.key_location()));
        }
        Function {
            json,
            file,
            inputs,
            nodes: keys.nodes,
            results: Vec::from_iter(fallback.filter(|_| host.is_some())),
            gives_record: false,
            host,
            body: None,
        }
    }
}

impl<'a, 'b, 'd> Build<'a, 'b, 'd> {
    /// The first of `items`, the call of an extern, with the second as its fallback.
    pub fn with_fallback(
        &mut self,
        node: &Node<'d>,
        arguments: &[Argument<'d>],
        mut items: Items<'b, 'd>,
    ) -> Option<Item<'b, 'd>> {
        let (fallback, item) = (items.pop()??, items.pop()??);
        // While functions are checked, each call is a stand-in.
        let is_call = |x: &Expr<'b>| !self.inlines || matches!(x.op(), Some(Op::Extern(_)));
        let wrong = || mismatch(&arguments[0], node.name, "the call of an extern", &item);
        let call = item.value().filter(is_call).ok_or_else(wrong);
        let call = self.problems.check(call)?;
        let fallback = self.fit(fallback, Shape::Value(call.ty()), &arguments[1], node.name)?;
        Some(Item::Value(match (call.op(), call.arguments().nth(1)) {
            (Some(op @ Op::Extern(_)), Some(passed)) => {
                self.builder.apply(op, &[fallback.value()?, passed])
            }
            _ => call,
        }))
    }

    /// The call of `host`, which `function` declares and whose body has run in `frame`.
    pub fn call_host(
        &mut self,
        function: &Function<'d>,
        host: &Extern,
        frame: &Frame<'_, 'b, 'd>,
    ) -> Option<Item<'b, 'd>> {
        let (name, result) = (
            function.json.key(),
            function.body.as_ref()?.results.first()?,
        );
        let fallback = self.argument(result, name, frame)?;
        let fallback = self.fit(fallback, Shape::Value(host.ty), result, name)?;
        if !self.inlines {
            return Some(Shape::Value(host.ty).stand_in(self.builder));
        }
        // The inputs whose default is a node are the first nodes of the body.
        let mut defaulted = frame.nodes.iter();
        let inputs = function.inputs.iter().zip(frame.inputs);
        let arguments = inputs.map(|(input, given)| match input.default {
            Some(Fallback::Node) => defaulted.next()?.as_ref()?.value(),
            _ => given.as_ref()?.value(),
        });
        let arguments: Vec<_> = arguments.collect::<Option<_>>()?;
        let callee = self.builder.declare_extern(host.clone());
        let call = (self.builder).call_extern(callee, &arguments, fallback.value()?);
        Some(Item::Value(call))
    }
}

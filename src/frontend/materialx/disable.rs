//! Nodes that their input `disable` switches off. Their other inputs are never built.

use super::context::Context;
use super::document::{Class, DISABLE, Element, Key};
use super::walk::{Walk, Work};
use super::{Data, Geometry, Kind, literal};
use crate::dag::IntoExpr;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::Value;

pub(super) enum Switched<'b> {
    Done(Data<'b>),
    /// The frame goes on, with the data for the last of its arguments if that is known.
    Waiting(Option<Data<'b>>),
}

impl<'b> Walk<'b> {
    /// Decides the work of the top frame, whose one argument is the input `disable`.
    #[cold]
    pub fn switch(&mut self, node: Element<'b>, scope: usize, user: Element<'b>) -> Switched<'b> {
        let context = self.context;
        let is_off = self
            .arguments
            .pop()
            .is_some_and(|x| context.is_set(x.port, &x.data));
        let (work, port) = match is_off.then(|| context.bypass(node, user)) {
            Some(Ok(port)) => (Some(Work::Forward), Some(port)),
            Some(Err(default)) => return Switched::Done(default),
            None => (self.work(node, user), None),
        };
        let Some((frame, work)) = self.frames.last_mut().zip(work) else {
            return Switched::Done(Data::Failed);
        };
        frame.work = work;
        let exposure = self.exposure(node, scope);
        Switched::Waiting(port.and_then(|port| self.follow(port, 0, scope, exposure)))
    }
}

impl<'b> Context<'b> {
    #[inline]
    pub fn switch_of(&self, node: Element<'b>) -> Option<Element<'b>> {
        self.document
            .has_switches
            .then(|| self.input_of(node, DISABLE))?
    }

    fn input_of(&self, node: Element<'b>, name: &str) -> Option<Element<'b>> {
        self.with_bases(node)
            .find_map(|x| x.child(Class::Input, name))
    }

    fn is_set(&self, port: Element<'b>, data: &Data<'b>) -> bool {
        let value = self.peek_converted(data).map(|value| value.default_value());
        if let Some(None) = value {
            let message = "this input must be the same at every point";
            self.report(port, Diagnostic::error(Code::Unsupported, message));
        }
        value.flatten().is_some_and(|value| value.lanes()[0] != 0.0)
    }

    /// The input that a disabled node hands on, or else the default of its output.
    fn bypass(&self, node: Element<'b>, user: Element<'b>) -> Result<Element<'b>, Data<'b>> {
        let given = |name| {
            self.input_of(node, name)
                .filter(|x| x.is_connected() || x.has(Key::Value))
        };
        let zero = || match node.kind() {
            Kind::MultiOutput => self.builder.constant(0.0).into(),
            _ => self.zero(node).map_or(Data::Absent, Data::from),
        };
        if let Some(output) = self.declared_output(node, user) {
            let default = || {
                let text = output.get(Key::Default)?;
                let value = match output.kind() {
                    Kind::Boolean => literal::boolean(text).ok()?,
                    kind => Value::from_floats(&literal::numbers(text, kind).ok()?.components)?,
                };
                Some(
                    self.as_described(output, self.builder.constant(value))
                        .into(),
                )
            };
            let input = output.get(Key::DefaultInput).and_then(given);
            return input.ok_or_else(|| default().unwrap_or_else(zero));
        }
        let normal = || Geometry::WorldNormal.into_expr(self.builder).into();
        match node.category() {
            "normalmap" | "bump" => given("normal").ok_or_else(normal),
            "place2d" => given("texcoord").ok_or_else(zero),
            "heighttonormal" | "hextilednormalmap" => {
                Err(self.builder.constant([0.5, 0.5, 1.0]).into())
            }
            "not" => Err(self.builder.constant(true).into()),
            _ => {
                let mut candidates = ["in1", "in", "bg", "iny", "base"]
                    .into_iter()
                    .filter_map(given);
                candidates
                    .find(|x| x.type_name() == node.type_name())
                    .ok_or_else(zero)
            }
        }
    }
}

//! Nodes that have a type and nothing else.

use super::{Builder, Expr};
use crate::material::{Parameter, ParameterIndex, ParameterKind, Scope};
use crate::value::Type;

impl Builder {
    /// An unknown of any type, with which a front end checks types. It must not reach a [`Dag`](super::Dag).
    pub(crate) fn stand_in(&self, ty: Type) -> Expr<'_> {
        let mut parameters = self.parameters.borrow_mut();
        let index = ParameterIndex(parameters.len() as u32);
        let id = self
            .arena
            .borrow_mut()
            .parameter(index, ty, Scope::Material, "");
        parameters.push((Parameter::new("", ParameterKind::Value(false.into())), id));
        self.expr(id)
    }
}

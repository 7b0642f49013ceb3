//! Naming the node that reads what is not known where its value is needed.

use hashbrown::HashSet;

use super::build::Build;
use super::function::Library;
use super::graph::Node;
use super::place::Place;
use crate::dag::Expr;
use crate::depends::Depends;
use crate::diagnostic::Code;
use crate::op::Op;

/// A call that brings in what only a pixel or a light has.
pub(super) struct Source<'b, 'd> {
    op: Op,
    value: Expr<'b>,
    name: String,
    place: Place<'d>,
}

impl<'b, 'd> Build<'_, 'b, 'd> {
    /// Remembers that `node` made `value` with `op`, if that could be out of place somewhere.
    #[inline]
    pub fn note_source(&mut self, op: Op, value: Expr<'b>, node: &Node<'d>) {
        // A sample can do without derivatives.
        if op
            .declaration()
            .depends
            .intersects(Depends::BEYOND_VERTICES)
            && !op.is_sample()
        {
            let (name, place) = self.blamed(node);
            self.sources.push(Source {
                op,
                value,
                name,
                place,
            });
        }
    }

    /// The depth of the open call that entered the standard library.
    pub fn standard_call(&self) -> Option<usize> {
        let Library {
            files, functions, ..
        } = self.library;
        let mut open = self.inliner.open().iter();
        open.position(|caller| files[functions[caller.function].file].is_built_in)
    }

    /// The name of `node` after those of its callers, and its place. Inside the standard library,
    /// they are those of the author's call.
    pub fn blamed(&self, node: &Node<'d>) -> (String, Place<'d>) {
        let Some(depth) = self.standard_call() else {
            return (self.inliner.path(node.name), node.place());
        };
        let callers = &self.inliner.open()[..=depth];
        let names = Vec::from_iter(callers.iter().map(|caller| caller.node.name));
        (names.join("/"), callers[depth].node.place())
    }

    /// `value`, unless it needs any of what `user` `lacks`.
    pub fn within_stage(
        &mut self,
        value: Expr<'b>,
        lacks: Depends,
        user: impl std::fmt::Display,
    ) -> Option<Expr<'b>> {
        if self.sources.is_empty() || !value.depends().intersects(lacks) {
            return Some(value);
        }
        let calls = self.builder.calls_under(&[value], lacks);
        let under: HashSet<_> = calls.iter().map(|call| call.id()).collect();
        let is_misplaced = |source: &&Source<'b, 'd>| {
            let needs = source.op.declaration().depends;
            needs.intersects(lacks) && under.contains(&source.value.id())
        };
        // A loop remakes the derivatives in it, so one of the same op is the next best guess. What
        // has no source at all is left to the builder's own check.
        let is_remade = |source: &&Source<'b, 'd>| {
            source.op.declaration().depends.intersects(lacks)
                && source.value.depends().is_in_loop()
                && calls.iter().any(|call| call.op() == Some(source.op))
        };
        let Some(Source {
            op, name, place, ..
        }) = (self.sources.iter().find(is_misplaced))
            .or_else(|| self.sources.iter().find(is_remade))
        else {
            return Some(value);
        };
        let message = match op.declaration().depends.intersects(Depends::LIGHT) {
            true => format!("`{name}` uses `{op}`, but {user} knows no light"),
            false => format!(
                "`{name}` uses `{op}`, which needs a pixel, but {user} is computed for each vertex"
            ),
        };
        (self.problems).add(place.error(Code::Stage, message).on_node(name));
        None
    }
}

//! Naming the node that reads what is not known where its value is needed.

use hashbrown::HashSet;

use super::build::Build;
use super::function::Library;
use super::graph::Node;
use crate::dag::Expr;
use crate::depends::Depends;
use crate::diagnostic::Code;

/// A call that brings in what only a pixel or a light has, with the author's node that made it.
pub(super) type Sources<'a, 'b, 'd> = Vec<(Expr<'b>, &'a Node<'d>)>;

/// What the op of `call` itself depends on. A sample can do without derivatives.
fn own_needs(call: Expr<'_>) -> Depends {
    let op = call.op().filter(|op| !op.is_sample());
    op.map_or(Depends::NOTHING, |op| op.declaration().depends)
}

impl<'a, 'b, 'd> Build<'a, 'b, 'd> {
    /// Remembers that `node` made `value`, if that could be out of place somewhere.
    #[inline]
    pub fn note_source(&mut self, value: Expr<'b>, node: &'a Node<'d>) {
        if own_needs(value).intersects(Depends::BEYOND_VERTICES) {
            self.sources.push((value, self.authored(node)));
        }
    }

    /// `node` or, inside the standard library, the node that called it.
    pub fn authored(&self, node: &'a Node<'d>) -> &'a Node<'d> {
        let Library {
            files, functions, ..
        } = self.library;
        let mut open = self.inliner.open().iter();
        let entry = open.find(|caller| files[functions[caller.function].file].is_built_in);
        entry.map_or(node, |caller| caller.node)
    }

    /// `value`, unless it needs any of what `user` `lacks`.
    pub fn within_stage(
        &mut self,
        value: Expr<'b>,
        lacks: Depends,
        user: impl std::fmt::Display,
    ) -> Option<Expr<'b>> {
        if !value.depends().intersects(lacks) {
            return Some(value);
        }
        let under = self.builder.calls_under(&[value], lacks).into_iter();
        let misplaced = under.filter(|&call| own_needs(call).intersects(lacks));
        let misplaced: HashSet<_> = misplaced.map(Expr::id).collect();
        let mut sources = self.sources.iter();
        // What a rule has remade has no source, and is left to the builder's own check.
        let Some(&(call, node)) = sources.find(|(call, _)| misplaced.contains(&call.id())) else {
            return Some(value);
        };
        let (name, op) = (node.name, call.op()?);
        let message = match own_needs(call).intersects(Depends::LIGHT) {
            true => format!("`{name}` uses `{op}`, but {user} knows no light"),
            false => format!(
                "`{name}` uses `{op}`, which needs a pixel, but {user} is computed for each vertex"
            ),
        };
        let error = node.place().error(Code::Stage, message).on_node(name);
        self.problems.add(error);
        None
    }
}

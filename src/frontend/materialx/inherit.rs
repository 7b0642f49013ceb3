//! Nodes that take the inputs which they do not set from another node.

use super::context::Context;
use super::document::{Class, Element, Key};
use super::walk::Walk;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;

impl Element<'_> {
    /// Before 1.38 it is a shader's material that names the base.
    #[inline]
    pub fn may_inherit(self) -> bool {
        self.has(Key::Inherit) || self.class() == Class::ShaderRef
    }
}

impl Walk<'_> {
    /// Gives the top frame the ports of its next base, if it has one.
    #[cold]
    pub fn turn_to_next_base(&mut self) -> Option<()> {
        let (context, frame) = (self.context, self.frames.last_mut()?);
        let (node, count) = (frame.element, usize::from(frame.bases_read) + 1);
        let base = std::iter::successors(Some(node), |&x| context.base_of(x)).nth(count)?;
        if count == limits::NESTING {
            let message = format!("`{}` inherits from itself, or too deeply", node.name());
            context.report_at(node, Key::Inherit, Diagnostic::error(Code::Cycle, message));
            return None;
        }
        (frame.ports, frame.bases_read) = (base.children(), count as u8);
        self.inliner.spend(count, self.context.builder);
        Some(())
    }

    /// Whether one of the arguments from `first` on fills `ordinal`.
    pub fn is_given(&self, ordinal: usize, first: usize) -> bool {
        self.arguments[first..].iter().any(|x| x.ordinal == ordinal)
    }
}

impl<'b> Context<'b> {
    /// A node, then those that it inherits from.
    pub fn with_bases(&self, node: Element<'b>) -> impl Iterator<Item = Element<'b>> {
        let is_node = matches!(node.class(), Class::Node | Class::ShaderRef);
        let base = move |&x: &Element<'b>| (is_node && x.may_inherit()).then(|| self.base_of(x))?;
        std::iter::successors(Some(node), base).take(limits::NESTING)
    }

    /// The node of the same category that `node` inherits from.
    fn base_of(&self, node: Element<'b>) -> Option<Element<'b>> {
        let is_alike = |base: &Element<'b>| base.category() == node.category();
        let owner = node.parent()?;
        if node.class() == Class::ShaderRef {
            let materials = self.bases(owner).skip(1);
            return (materials.flat_map(|x| x.children_of(Class::ShaderRef))).find(is_alike);
        }
        let name = node.get(Key::Inherit)?;
        let base = self.names.find(owner, name, node).filter(is_alike);
        if base.is_none() {
            let message = format!("there is no `{}` node `{name}` to inherit from", node.tag());
            let warning = Diagnostic::warning(Code::UnknownName, message);
            self.report_at(node, Key::Inherit, warning);
        }
        base
    }
}

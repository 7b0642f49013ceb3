//! The values of the `[token]`s in file names.

use std::iter::successors;

use super::context::Context;
use super::document::{Class, Element, Key};
use crate::limits;

/// The position of a [`Caller`] in [`Context::callers`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallerId(u32);

/// A custom node that sets tokens for its graph.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    node: u32,
    /// The next such node around this one.
    outer: Option<CallerId>,
}

impl<'b> Context<'b> {
    /// What supplies tokens to the graph of the custom node `node`.
    pub fn caller(&self, node: Element<'b>, outer: Option<CallerId>) -> Option<CallerId> {
        let sets_tokens = |node: Element<'b>| node.children_of(Class::Token).next().is_some();
        if !self.with_bases(node).any(sets_tokens) {
            return outer;
        }
        let (callers, ids) = &mut *self.callers.borrow_mut();
        Some(*ids.entry((node.id, outer)).or_insert_with(|| {
            callers.push(Caller {
                node: node.id,
                outer,
            });
            CallerId(callers.len() as u32 - 1)
        }))
    }

    /// The value of the token `name` as seen from `place`.
    pub fn token(
        &self,
        name: &str,
        place: Element<'b>,
        caller: Option<CallerId>,
    ) -> Option<&'b str> {
        let handed_down = |&(token, caller): &(Element<'b>, _)| {
            self.find_token(
                token.get(Key::InterfaceName)?,
                token.parent()?.parent()?,
                caller,
            )
        };
        let chain = successors(self.find_token(name, place, caller), handed_down);
        let (token, _) = chain.take(limits::NESTING).last()?;
        token
            .get(Key::Value)
            .or(token.has_empty_value().then_some(""))
    }

    /// A token of the caller; else of what encloses `place` or defines that; else of what encloses
    /// the callers. With it comes the caller of the graph that it lies in.
    fn find_token(
        &self,
        name: &str,
        place: Element<'b>,
        caller: Option<CallerId>,
    ) -> Option<(Element<'b>, Option<CallerId>)> {
        let own = |holder: Element<'b>| {
            let token = match holder.class() {
                Class::NodeDef => self.bases(holder).find_map(|x| x.child(Class::Token, name)),
                _ => self
                    .with_bases(holder)
                    .find_map(|x| x.child(Class::Token, name)),
            };
            token.filter(|x| x.has(Key::Value) || x.has(Key::InterfaceName) || x.has_empty_value())
        };
        let around = |place: Element<'b>| {
            let with_definition = |scope| [Some(scope), self.names.definition_of(scope)];
            place
                .lineage()
                .flat_map(with_definition)
                .flatten()
                .find_map(own)
        };
        let (callers, _) = &*self.callers.borrow();
        let at = |id: Option<CallerId>| id.map(|CallerId(id)| callers[id as usize]);
        let innermost = at(caller);
        (innermost.and_then(|x| Some((own(self.document.element(x.node))?, x.outer))))
            .or_else(|| Some((around(place)?, caller)))
            .or_else(|| {
                successors(innermost, |x| at(x.outer))
                    .find_map(|x| Some((around(self.document.element(x.node))?, x.outer)))
            })
    }
}

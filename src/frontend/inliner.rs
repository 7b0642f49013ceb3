//! Inlining a call of a graph: an asset's function, or a MaterialX definition.
//!
//! A front end walks its own graphs. This decides whether a body is entered at all, remembers what
//! it gave, bounds the work, and names what is made inside.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::dag::Builder;
use crate::limits;

/// The memo starts afresh at this size, so that a graph which keeps doubling meets the node limit
/// before it fills the memory.
const MOST_REMEMBERED: usize = 1 << 16;

/// A call, as its front end keeps it while the body is built.
pub(super) trait Call {
    /// What makes two calls give the same result: the body and its arguments.
    type Signature: Eq + Hash;
    /// What a body gives.
    type Result: Clone;

    /// What tells one body from another.
    fn body(&self) -> usize;
    /// The name of the calling node.
    fn name(&self) -> &str;
}

/// What becomes of a call.
pub(super) enum Entry<R> {
    /// Its body is to be built, and the result given to [`Inliner::leave`].
    Entered,
    /// An equal call has given this.
    Known(R),
    /// Its body is that of an open call.
    Recursive,
    /// It would nest deeper than [`limits::NESTING`].
    TooDeep,
}

pub(super) struct Inliner<C: Call> {
    /// The calls whose bodies are being built, outermost first.
    open: Vec<C>,
    signatures: Vec<Option<C::Signature>>,
    results: HashMap<C::Signature, C::Result>,
    /// The work done, in authored nodes.
    work: usize,
    limit: usize,
}

impl<C: Call> Inliner<C> {
    pub fn new(limit: usize) -> Inliner<C> {
        Inliner {
            open: Vec::new(),
            signatures: Vec::new(),
            results: HashMap::new(),
            work: 0,
            limit,
        }
    }

    /// The calls whose bodies are being built, outermost first.
    #[inline]
    pub fn open(&self) -> &[C] {
        &self.open
    }

    /// Opens `call` if it needs building. One with no signature is never taken for another.
    pub fn enter(&mut self, call: C, signature: Option<C::Signature>) -> Entry<C::Result> {
        if let Some(known) = signature.as_ref().and_then(|key| self.results.get(key)) {
            Entry::Known(known.clone())
        } else if self.open.iter().any(|open| open.body() == call.body()) {
            Entry::Recursive
        } else if self.open.len() == limits::NESTING {
            Entry::TooDeep
        } else {
            self.open.push(call);
            self.signatures.push(signature);
            Entry::Entered
        }
    }

    /// Closes the innermost call, whose body gave `result`.
    pub fn leave(&mut self, result: &C::Result) -> Option<C> {
        if let Some(signature) = self.signatures.pop()? {
            if self.results.len() == MOST_REMEMBERED {
                self.results.clear();
            }
            self.results.insert(signature, result.clone());
        }
        self.open.pop()
    }

    /// Counts the work of `nodes` authored nodes.
    #[inline]
    pub fn spend(&mut self, nodes: usize, builder: &Builder) {
        // Provenance stores the path of calls with each node.
        let path = usize::from(builder.options().provenance) * self.open.len();
        self.work += nodes * (1 + path);
    }

    /// The limit, once the work or the graph has passed it.
    #[inline]
    pub fn passed_limit(&self, builder: &Builder) -> Option<usize> {
        (self.work.max(builder.node_count()) > self.limit).then_some(self.limit)
    }

    /// The name for provenance of the node `name` in the innermost body: it follows its callers'.
    pub fn path(&self, name: &str) -> String {
        let names: Vec<&str> = self.open.iter().map(C::name).chain([name]).collect();
        names.join("/")
    }
}

//! What ends loaded laws that would go on for ever.
//!
//! The depth of rewriting is not enough. A law whose right side matches it twice would double the
//! work at each level, and one that waits for finishing would double the graph in each round.

use std::cell::Cell;

use crate::dag::Builder;
use crate::limits;

/// How often loaded laws may still fire.
#[derive(Clone)]
pub(in crate::dag) struct Fuel {
    for_call: Cell<usize>,
    for_graph: Cell<usize>,
}

impl Default for Fuel {
    fn default() -> Fuel {
        Fuel {
            for_call: Cell::new(0),
            for_graph: Cell::new(usize::MAX),
        }
    }
}

impl Fuel {
    /// For a call that no rule has made.
    pub fn refill(&self) {
        self.for_call.set(limits::FIRINGS);
    }

    /// Runs the finishing of a graph of so many nodes, whose rounds share one supply.
    pub fn rationed<T>(&self, nodes: usize, finish: impl FnOnce() -> T) -> T {
        let outer = self.for_graph.replace(limits::FIRINGS + 2 * nodes);
        let finished = finish();
        self.for_graph.set(outer);
        finished
    }
}

impl Builder {
    /// Whether a loaded law may fire once more.
    pub(super) fn spend_fuel(&self) -> bool {
        let tanks = [&self.fuel.for_call, &self.fuel.for_graph];
        let has_fuel = tanks.iter().all(|tank| tank.get() > 0) && self.node_count() < limits::NODES;
        for tank in tanks {
            tank.update(|left| left - usize::from(has_fuel));
        }
        has_fuel
    }
}

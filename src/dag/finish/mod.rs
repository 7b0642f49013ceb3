//! The finishing rebuild: rewrites that need to know who uses a node.
//!
//! A round applies one pass to the varying nodes, in the builder that made them, and makes again
//! only what lies above a change. It is kept if the cost falls. Rounds go on until no pass gains,
//! which is why finishing twice changes nothing.
//!
//! In fast math a rewrite may change a value only as far as its users allow: `slack` works that
//! out, and `deferred` applies the rules that had to wait for it.

mod affine;
mod chains;
mod deferred;
mod lanes;
mod passing;
mod round;
mod slack;

use std::cell::OnceCell;

pub(super) use deferred::Deferrals;
pub(super) use slack::{Slack, scaled};

use super::arena::Arena;
use super::{Assume, Builder, CostModel, NodeId, PixelCost, Rule};
use crate::material::BlendMode;
use crate::op::Op;
use crate::value::Rate;
use round::{Copies, Round};

pub(super) const RULES: &[Rule] = &[
    Rule::finishing(
        "drop-lanes",
        Assume::Nothing,
        "sin(x * a).x => sin(x.x * a.x)",
    ),
    Rule::finishing(
        "regroup",
        Assume::Rounding,
        "(x * a) * (y * b) => (x * y) * (a * b)\n\
         (x + a) - (y + b) => (x - y) + (a - b)\n\
         (position * s) * t => position * (s * t)",
    ),
    Rule::finishing(
        "factor",
        Assume::Rounding,
        "x * y + x * z => x * (y + z)\n\
         x * a - y * a => (x - y) * a\n\
         x + x * a => x * (1 + a)",
    ),
    Rule::finishing(
        "merge-affine",
        Assume::Rounding,
        "(x * a + b) * c => x * (a * c) + b * c\n\
         (x + a) * b + c => x * b + (a * b + c)",
    ),
];

/// The pass of each of [`RULES`]. It gives nothing if it changes nothing.
const PASSES: [fn(&Round<'_>) -> Option<Copies>; RULES.len()] = [
    lanes::drop_unused,
    chains::regroup,
    chains::factor,
    affine::merge,
];

/// Rounds that change the graph may visit so many nodes, and so many more for each that it has.
/// That keeps finishing linear. Only a large graph in which each gain uncovers one more gets there.
const ALLOWANCE: (usize, usize) = (1 << 20, 16);

/// The graph between two rounds.
struct Graph {
    /// Operands first and the root last.
    order: Vec<NodeId>,
    blend_mode: BlendMode,
    slacks: OnceCell<Vec<Slack>>,
}

impl Graph {
    fn new(order: Vec<NodeId>, blend_mode: BlendMode) -> Graph {
        Graph {
            order,
            blend_mode,
            slacks: OnceCell::new(),
        }
    }

    /// By index. Most graphs are never asked.
    fn slacks(&self, builder: &Builder) -> &[Slack] {
        self.slacks.get_or_init(|| {
            let is_masked = self.blend_mode.has_cutoff() || self.blend_mode == BlendMode::Dithered;
            slack::of_graph(&builder.arena.borrow(), &self.order, is_masked)
        })
    }
}

impl Builder {
    /// The finished form of the graph whose nodes are `order`, operands first and the root last.
    pub(super) fn improve(&self, order: Vec<NodeId>, blend_mode: BlendMode) -> Vec<NodeId> {
        self.fuel
            .rationed(order.len(), || self.run_rounds(order, blend_mode))
    }

    fn run_rounds(&self, order: Vec<NodeId>, blend_mode: BlendMode) -> Vec<NodeId> {
        let mut allowance = ALLOWANCE.0 + ALLOWANCE.1 * order.len();
        let (mut graph, mut first) = (Graph::new(order, blend_mode), 0);
        while allowance > 0 {
            let order = if let Some(order) = self.apply_deferred(&graph) {
                allowance = allowance.saturating_sub(order.len());
                order
            } else if let Some((pass, order)) = self.cheaper(&graph, first, &mut allowance) {
                // The passes take turns, since one that has just run seldom gains again at once.
                first = pass + 1;
                order
            } else {
                break;
            };
            graph = Graph::new(order, blend_mode);
        }
        graph.order
    }

    /// The first pass that lowers the cost, going round from the pass `first`, and its result.
    fn cheaper(
        &self,
        graph: &Graph,
        first: usize,
        allowance: &mut usize,
    ) -> Option<(usize, Vec<NodeId>)> {
        let order = &graph.order[..];
        let (rules, math) = (&self.options.rules, self.options.math);
        let may_gain = (!rules.is_empty()).then(|| may_gain(&self.arena.borrow(), order))?;
        let passes = (first..RULES.len()).chain(0..first);
        let mut passes = passes
            .filter(|&at| may_gain[at] && rules.has_pass(at, math))
            .peekable();
        passes.peek()?;
        let round = Round::new(self, graph);
        let cost = |order: &[NodeId]| self.arena.borrow().cost(order, self.cost_model());
        passes.find_map(|at| {
            self.tentatively(|| {
                let copies = PASSES[at](&round)?;
                *allowance = allowance.saturating_sub(order.len());
                let root = copies.of(self.expr(*order.last()?));
                let rebuilt = self.arena.borrow().post_order(root.id());
                (*allowance > 0 && cost(&rebuilt) < cost(order)).then(|| {
                    round.record(&copies, RULES[at].name());
                    (at, rebuilt)
                })
            })
        })
    }

    fn cost_model(&self) -> &dyn CostModel {
        self.options.cost_model.as_deref().unwrap_or(&PixelCost)
    }
}

/// For each pass, whether the graph has the two varying calls in a row that it starts from.
fn may_gain(arena: &Arena, order: &[NodeId]) -> [bool; RULES.len()] {
    let varying_op = |id: NodeId| (id.rate() == Rate::Varying).then(|| arena[id].op())?;
    let is_sum = |op| matches!(op, Op::Add | Op::Subtract | Op::Negate);
    let (mut has_lanes, mut has_chain, mut has_terms, mut has_run) = (false, false, false, false);
    for &id in order {
        let Some(op) = varying_op(id).filter(|op| op.is_linear() || matches!(op, Op::Swizzle(_)))
        else {
            continue;
        };
        let (mut varying, mut has_linear) = (0, false);
        for &operand in arena.operands(id) {
            let Some(inner) = varying_op(operand) else {
                continue;
            };
            varying += 1;
            has_linear |= inner.is_linear();
            has_lanes |= !op.is_linear() && (inner.is_lanewise() || inner == Op::Construct);
            has_chain |= is_sum(op) && is_sum(inner) || (op, inner) == (Op::Multiply, op);
        }
        has_terms |= is_sum(op) && varying == 2;
        has_run |= op.is_linear() && has_linear && varying == 1;
    }
    [has_lanes, has_chain, has_terms, has_run]
}

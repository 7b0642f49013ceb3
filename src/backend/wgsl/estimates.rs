//! What a shader costs.

use crate::ir::ValueId;
use crate::ir::split::{Step, StepKind};
use crate::op::Op;
use crate::op::calls::Calls;

/// The work for one pixel, with every branch taken and every loop run to its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimates {
    /// Operations as they are written, not counting loads, constants and writes.
    pub instructions: u32,
    /// The samples of textures that they take.
    pub texture_samples: u32,
    /// Their total [`Op::cost`]. Fractal noise counts by its octaves, if their number is a literal.
    pub cost: u32,
    /// The cost for each vertex, apart from that.
    pub vertex_cost: u32,
    /// With lighting, the cost of preparing a pixel and answering the environment.
    pub prepare_cost: u32,
    /// With lighting, the cost of each light.
    pub light_cost: u32,
}

impl Estimates {
    /// Of all the steps.
    pub(crate) fn new(steps: &[Step]) -> Estimates {
        Estimates::of(steps, (0..steps.len() as u32).map(ValueId))
    }

    pub(super) fn of(steps: &[Step], values: impl Iterator<Item = ValueId>) -> Estimates {
        let mut estimates = Estimates::default();
        for value in values.filter(|value| !steps[value.index()].depends.is_in_loop()) {
            estimates.add(steps, value, 1);
        }
        estimates
    }

    #[inline]
    fn add(&mut self, steps: &[Step], value: ValueId, times: u32) {
        let step = &steps[value.index()];
        match step.work() {
            None
            | Some(Op::LoopState(_) | Op::LoopIndex(_) | Op::LoopResult(_) | Op::PerVertex) => {}
            Some(op) => {
                let literal = |at: usize| match steps[step.operands[at].index()].kind {
                    StepKind::Constant(value) => Some(value),
                    _ => None,
                };
                self.instructions += 1;
                self.texture_samples = self
                    .texture_samples
                    .saturating_add(times * u32::from(op.is_sample()));
                self.cost = self
                    .cost
                    .saturating_add(times.saturating_mul(op.cost_of_call(step.ty, literal)));
                if let Op::Repeat(of) = op {
                    self.add_rounds(steps, value, times * of.count());
                }
            }
        }
    }

    fn add_rounds(&mut self, steps: &[Step], repeat: ValueId, times: u32) {
        for value in steps.rounds(repeat).iter().flat_map(|rounds| rounds.body()) {
            self.add(steps, value, times);
        }
    }
}

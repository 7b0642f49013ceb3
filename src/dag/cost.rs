//! What a DAG costs to run.

use std::fmt::Debug;

use super::Dag;
use crate::op::Op;
use crate::source::Source;
use crate::value::{Rate, Type};

/// How often work for a light is counted, so that no rewrite moves work into the loop over lights.
const LIGHTS: u64 = 8;

/// Prices calls. A finishing rebuild is kept only if it lowers the sum of the prices.
pub trait CostModel: Debug + Send + Sync {
    /// The price of one call of `op` whose result has this type and rate.
    fn cost(&self, op: Op, ty: Type, rate: Rate) -> u32;

    /// The file that the model was read from, if its `Debug` form shows all that was read. A cook
    /// with such a model is cached, and depends on the file.
    fn source(&self) -> Option<&Source> {
        None
    }
}

/// The default cost model. A call made for each pixel costs [`Op::cost`], and one more for being
/// an instruction at all. Inputs are free, and so is uniform work, which is hoisted to the CPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct PixelCost;

impl CostModel for PixelCost {
    #[inline]
    fn cost(&self, op: Op, ty: Type, rate: Rate) -> u32 {
        if is_instruction(op, ty, rate) {
            op.cost(ty) + 1
        } else {
            0
        }
    }
}

/// Whether a call is work for each pixel.
#[inline]
pub(super) fn is_instruction(op: Op, ty: Type, rate: Rate) -> bool {
    rate == Rate::Varying && !op.is_input() && ty.width() > 0
}

impl Dag {
    /// The sum of the prices of the calls that the root reaches. Work for a light counts 8 times.
    pub fn cost(&self, model: &dyn CostModel) -> u64 {
        self.arena.cost(&self.order, model)
    }
}

impl super::arena::Arena {
    pub(super) fn cost(&self, nodes: &[super::NodeId], model: &dyn CostModel) -> u64 {
        let price = |&id: &super::NodeId| {
            let once = u64::from(model.cost(self[id].op()?, id.ty(), id.rate()));
            let is_lit = self[id].depends().intersects(crate::Depends::LIGHT);
            Some(if is_lit { once * LIGHTS } else { once })
        };
        nodes.iter().filter_map(price).sum()
    }
}

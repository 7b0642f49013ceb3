//! Which work is put under an `if`.
//!
//! A value's guard is the set of conditions that all hold wherever it is used. Only conditions of
//! uniform rate count, so sampling stays in uniform control flow. A guard is one conjunction, so
//! blocks never nest, however deep the selects do.

use smallvec::SmallVec;

use crate::ir::ValueId;
use crate::ir::split::Step;
use crate::op::Op;
use crate::value::Rate;

/// The least cost that is worth a branch, in the units of [`Op::cost`].
pub(crate) const BRANCH_COST: u32 = 16;

/// Bit `2 * n` says that condition `n` is true, and the next bit that it is false.
pub(super) type Guard = u128;

#[derive(Default)]
pub(super) struct Guards {
    conditions: SmallVec<[ValueId; 8]>,
    /// By value; empty if nothing is guarded.
    guards: Vec<Guard>,
}

/// The condition of a select that a branch could stand in for.
fn uniform_condition(list: &[Step], step: &Step) -> Option<ValueId> {
    let is_select = step.op() == Some(Op::Select) && step.rate() == Rate::Varying;
    // A loop is guarded as a whole.
    let condition = (is_select && !step.depends.is_in_loop()).then(|| step.operands[0])?;
    (list[condition.index()].rate() == Rate::Uniform).then_some(condition)
}

fn bits(mut guard: Guard) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (guard != 0).then(|| guard.trailing_zeros() as usize)?;
        guard &= guard - 1;
        Some(bit)
    })
}

impl Guards {
    pub fn new(list: &[Step]) -> Guards {
        if !list.iter().any(|x| uniform_condition(list, x).is_some()) {
            return Guards::default();
        }
        let mut this = Guards {
            conditions: SmallVec::new(),
            guards: vec![Guard::MAX; list.len()],
        };
        let mut costs = [0_u32; Guard::BITS as usize];
        for (at, step) in list.iter().enumerate().rev() {
            // Conditions must be at hand for every block, so only varying work is guarded.
            let Some(op) = step.op().filter(|_| step.rate() == Rate::Varying) else {
                this.guards[at] = 0;
                step.operands
                    .iter()
                    .for_each(|x| this.guards[x.index()] = 0);
                continue;
            };
            let guard = this.guards[at];
            bits(guard).for_each(|bit| costs[bit] += op.cost(step.ty));
            let when_true = uniform_condition(list, step).map_or(0, |x| this.bit_of(x));
            let arms = [0, when_true, when_true << 1].into_iter().cycle();
            for (operand, arm) in step.operands.iter().zip(arms) {
                this.guards[operand.index()] &= guard | arm;
            }
        }
        let worthwhile = bits(Guard::MAX).filter(|&bit| costs[bit] >= BRANCH_COST);
        let worthwhile = worthwhile.fold(0, |guard, bit| guard | 1 << bit);
        if worthwhile == 0 {
            return Guards::default();
        }
        this.guards
            .iter_mut()
            .for_each(|guard| *guard &= worthwhile);
        this
    }

    /// The guard for `condition` being true; none once the bits have run out.
    fn bit_of(&mut self, condition: ValueId) -> Guard {
        let known = self.conditions.iter().position(|&own| own == condition);
        let number = known.unwrap_or(self.conditions.len());
        let bit = Guard::checked_shl(1, 2 * number as u32);
        if known.is_none() && bit.is_some() {
            self.conditions.push(condition);
        }
        bit.unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.guards.is_empty()
    }

    pub fn of(&self, value: ValueId) -> Guard {
        self.guards.get(value.index()).copied().unwrap_or(0)
    }

    /// The conditions of a guard, each with the value that it must have.
    pub fn terms(&self, guard: Guard) -> impl Iterator<Item = (ValueId, bool)> {
        bits(guard).map(|bit| (self.conditions[bit / 2], bit % 2 == 0))
    }
}

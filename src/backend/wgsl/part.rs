//! The share of a shader's steps that one function computes.

use super::guards::Guards;
use crate::ir::ValueId;
use crate::ir::split::Step;
use crate::op::Op;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    Computed,
    /// It comes from another function.
    Given,
}

pub(super) struct Part {
    /// What the function hands on.
    pub results: Vec<ValueId>,
    pub is_vertex_stage: bool,
    needs: Vec<Need>,
}

impl Part {
    /// What `results` need at a pixel, down to the values that are `given`.
    pub fn at_pixel(
        steps: &[Step],
        guards: &Guards,
        results: Vec<ValueId>,
        given: impl Fn(ValueId) -> bool,
    ) -> Part {
        Part::new(steps, guards, results, false, given)
    }

    /// What `results` need at a vertex.
    pub fn at_vertex(steps: &[Step], guards: &Guards, results: Vec<ValueId>) -> Part {
        Part::new(steps, guards, results, true, |_| false)
    }

    fn new(
        steps: &[Step],
        guards: &Guards,
        results: Vec<ValueId>,
        is_vertex_stage: bool,
        given: impl Fn(ValueId) -> bool,
    ) -> Part {
        let mut needs = vec![Need::Nothing; steps.len()];
        let mut stack = results.clone();
        while let Some(value) = stack.pop() {
            let (need, step) = (&mut needs[value.index()], &steps[value.index()]);
            if *need != Need::Nothing {
                continue;
            } else if given(value) {
                *need = Need::Given;
                continue;
            }
            *need = Need::Computed;
            if is_vertex_stage || step.op() != Some(Op::PerVertex) {
                stack.extend(&*step.operands);
            }
            stack.extend(
                guards
                    .terms(guards.of(value))
                    .map(|(condition, _)| condition),
            );
        }
        Part {
            results,
            is_vertex_stage,
            needs,
        }
    }

    #[inline]
    pub fn computes(&self, value: ValueId) -> bool {
        self.needs[value.index()] == Need::Computed
    }

    pub fn computed(&self) -> impl Iterator<Item = ValueId> {
        self.with(Need::Computed)
    }

    pub fn given(&self) -> impl Iterator<Item = ValueId> {
        self.with(Need::Given)
    }

    fn with(&self, need: Need) -> impl Iterator<Item = ValueId> {
        let needs = (0..).map(ValueId).zip(&self.needs);
        needs.filter_map(move |(value, &own)| (own == need).then_some(value))
    }
}

//! Loops on the tape. A batch takes each round together, and a point that has left keeps its state.

use super::tape::{Action, LaneId, Lowering, Step, ZERO};
use crate::ir::ValueId;
use crate::op::Op;
use crate::op::calls::Calls;

impl Lowering<'_> {
    /// The recursion is as deep as loops nest.
    pub(super) fn repeat(&mut self, repeat: ValueId) {
        let list = self.program.instructions();
        let rounds = list.rounds(repeat).expect("the value is a loop");
        let depth = usize::from(rounds.of.depth().0);
        let mut state = Vec::with_capacity(rounds.start.len());
        for &value in &rounds.start {
            let mut lanes = self.lanes_of(value);
            for lane in &mut lanes[..list[value.index()].ty().width()] {
                *lane = self.push(Action::Copy, [*lane])[0];
            }
            state.push(lanes);
        }
        let has_left = self.push(Action::Zero, [])[0];
        self.states.insert(repeat, state.clone());
        self.open_loops[depth] = repeat;

        let (begin, outside) = (self.tape.steps.len(), self.lanes_made);
        let count = rounds.of.count();
        self.push(
            Action::Loop {
                count,
                depth,
                length: 0,
            },
            [],
        );
        rounds.test.iter().for_each(|&value| self.lower(value));
        let until = self.lanes_of(rounds.until)[0];
        let leaves = self.push(Action::Call(Op::Or), [has_left, until])[0];
        self.push(Action::Assign, [has_left, leaves]);
        self.push(Action::Leave, [has_left]);
        rounds.rest.iter().for_each(|&value| self.lower(value));
        // All are chosen before any is assigned, since one may be the next value of another.
        let mut assignments = Vec::new();
        for (&value, old) in rounds.next.iter().zip(state) {
            for (old, new) in old
                .into_iter()
                .zip(self.lanes_of(value))
                .filter(|&(old, _)| old != ZERO)
            {
                assignments.push([
                    old,
                    self.push(Action::Call(Op::Select), [has_left, old, new])[0],
                ]);
            }
        }
        for assignment in assignments {
            self.push(Action::Assign, assignment);
        }

        let read = self.tape.steps[begin..]
            .iter()
            .flat_map(|step| &step.inputs);
        let mut kept: Vec<LaneId> = read.copied().filter(|&lane| lane < outside).collect();
        kept.sort_unstable();
        kept.dedup();
        self.push(Action::End, kept);
        // A round may not run, so what it has filled in is of no use afterwards.
        for step in &self.tape.steps[begin..] {
            if let Action::Fill(value, _) = step.action {
                self.lanes[value.index()] = None;
            }
        }
    }
}

/// Gives each loop the number of its steps, once those that nothing reads have gone.
pub(super) fn measure(steps: &mut [Step]) {
    let mut open = Vec::new();
    for at in 0..steps.len() {
        match steps[at].action {
            Action::Loop { .. } => open.push(at),
            Action::End => {
                let begin = open.pop().expect("a loop ends after it begins");
                if let Action::Loop { length, .. } = &mut steps[begin].action {
                    *length = at - begin;
                }
            }
            _ => {}
        }
    }
}

//! The slopes of a loop's state are further state. A loop grows by those that are asked for, and
//! its last form takes the place of the earlier ones, so that it runs once.

use super::{Differentiator, Slope, Waiting, Want, or_zero, unpack};
use crate::dag::Expr;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::op::{Loop, Op, StateValue};

pub(super) type LoopNumber = usize;

pub(super) struct Grown<'b> {
    /// The innermost loop whose state it reads.
    within: Option<LoopNumber>,
    of: Loop,
    last_form: Expr<'b>,
    /// The number of values that it had at first.
    own: usize,
    /// For each further value, the position and the axis of which it is the slope.
    slopes: Vec<(usize, Op)>,
    until: Expr<'b>,
    /// Both may still lack the latest slopes.
    start: Vec<Expr<'b>>,
    next: Vec<Expr<'b>>,
}

impl<'b> Grown<'b> {
    pub fn has_slopes(&self) -> bool {
        !self.slopes.is_empty()
    }

    /// The value that holds the slope of another. That of a slope is zero, or a round that reads
    /// its own slope would need ever higher ones.
    fn slope_of(&mut self, value: StateValue, axis: Op) -> Option<StateValue> {
        let wanted = (value.position() < self.own).then_some((value.position(), axis))?;
        let known = self.slopes.iter().position(|&own| own == wanted);
        let at = known.unwrap_or_else(|| {
            self.slopes.push(wanted);
            self.slopes.len() - 1
        });
        Some(StateValue {
            position: (self.own + at) as u8,
            ..value
        })
    }
}

impl<'b> Differentiator<'b> {
    /// The loop, of `within` and those around it, in whose body the node is computed.
    pub(super) fn owner(&self, within: Option<LoopNumber>, node: Expr<'b>) -> Option<LoopNumber> {
        let depth = node.depends().innermost_loop()?;
        let mut outwards = std::iter::successors(within, |&own| self.loops[own].within);
        outwards.find(|&own| self.loops[own].of.depth() == depth)
    }

    fn number_of(&mut self, within: Option<LoopNumber>, repeat: Expr<'b>) -> Option<LoopNumber> {
        let op @ Op::Repeat(of) = repeat.op()? else {
            return None;
        };
        let [start, until, next] = repeat.operands(op)?;
        let within = self.owner(within, repeat);
        Some(*self.forms.entry((within, repeat.id())).or_insert_with(|| {
            let start = unpack(start);
            self.loops.push(Grown {
                within,
                of,
                last_form: repeat,
                own: start.len(),
                slopes: Vec::new(),
                until,
                start,
                next: unpack(next),
            });
            self.loops.len() - 1
        }))
    }

    pub(super) fn later_form(&self, repeat: Expr<'b>) -> Option<Expr<'b>> {
        let grown = &self.loops[*self.forms.get(&(None, repeat.id()))?];
        Some(grown.last_form).filter(|last| last.id() > repeat.id())
    }

    pub(super) fn explicit_loop(
        &mut self,
        within: Option<LoopNumber>,
        repeat: Expr<'b>,
    ) -> Result<Expr<'b>, Waiting> {
        let number = self.number_of(within, repeat).expect("the node is a loop");
        let operands = self.operands(Some(number), repeat, Want::Explicit)?;
        let grown = &mut self.loops[number];
        grown.start.splice(..grown.own, unpack(operands[0]));
        grown.until = operands[1];
        grown.next.splice(..grown.own, unpack(operands[2]));
        self.grow(number)
    }

    pub(super) fn state_slope(
        &mut self,
        number: LoopNumber,
        value: StateValue,
        axis: Op,
    ) -> Slope<'b> {
        let slope = self.loops[number].slope_of(value, axis)?;
        Some(self.builder.input(Op::LoopState(slope)))
    }

    pub(super) fn result_slope(
        &mut self,
        within: Option<LoopNumber>,
        result: Expr<'b>,
        value: StateValue,
        axis: Op,
    ) -> Result<Slope<'b>, Waiting> {
        let number = result
            .argument(0)
            .and_then(|repeat| self.number_of(within, repeat));
        let slope = number.and_then(|number| self.loops[number].slope_of(value, axis));
        let Some((number, slope)) = number.zip(slope) else {
            return Ok(None);
        };
        let repeat = self.grow(number)?;
        Ok(Some(self.builder.apply(Op::LoopResult(slope), &[repeat])))
    }

    /// The loop with all the slopes that have been asked for, and those that they need.
    fn grow(&mut self, number: LoopNumber) -> Result<Expr<'b>, Waiting> {
        let builder = self.builder;
        while let grown = &self.loops[number]
            && let Some(&(position, axis)) = grown.slopes.get(grown.start.len() - grown.own)
        {
            let [start, next] = [grown.start[position], grown.next[position]];
            let wanted = [start, next].map(|value| Some((value, Want::Slope(axis))));
            let slopes = self.get_all(Some(number), wanted.into_iter())?;
            self.loops[number].start.push(or_zero(slopes[0], start));
            self.loops[number].next.push(or_zero(slopes[1], next));
        }
        let grown = &mut self.loops[number];
        if grown.start.len() > limits::CARRIED_VALUES {
            let (count, limit) = (grown.start.len(), limits::CARRIED_VALUES);
            let message = format!(
                "with its derivatives a loop has {count} values of state; the limit is {limit}"
            );
            return Ok(builder.fail(Diagnostic::error(Code::Limit, message)));
        }
        let operands = [
            builder.pack(&grown.start),
            grown.until,
            builder.pack(&grown.next),
        ];
        let (form, within) = (builder.apply(Op::Repeat(grown.of), &operands), grown.within);
        grown.last_form = form;
        self.forms
            .entry((self.owner(within, form), form.id()))
            .or_insert(number);
        Ok(form)
    }
}

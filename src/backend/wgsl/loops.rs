//! The statements of a loop. Its state is a `var` for each value, named after the loop's own.

use super::body::Body;
use super::text::{Text, type_name};
use crate::ir::ValueId;
use crate::op::calls::Calls;

pub(super) fn state(text: &mut Text, repeat: ValueId, position: usize) -> &mut Text {
    text.push("v").number(repeat.0).push("_").number(position)
}

impl Body<'_> {
    /// Declares the state ahead of a block that holds the loop, so that it outlives the block.
    pub(super) fn declare_state(&mut self, repeat: ValueId) {
        let start = self.steps.unpack(self.steps[repeat.index()].operands[0]);
        for (position, &value) in start.iter().enumerate() {
            let ty = type_name(self.steps[value.index()].ty);
            state(self.text.push("    var "), repeat, position)
                .push(": ")
                .push(ty)
                .push(";\n");
        }
    }

    /// The recursion is as deep as loops nest.
    pub(super) fn repeat(&mut self, repeat: ValueId, indent: usize, is_declared: bool) {
        let rounds = self.steps.rounds(repeat).expect("the value is a loop");
        for (position, &value) in rounds.start.iter().enumerate() {
            self.text
                .indent(indent)
                .push(if is_declared { "" } else { "var " });
            state(self.text, repeat, position).push(" = ");
            self.operand(value).push(";\n");
        }
        let (depth, count) = (rounds.of.depth().0, rounds.of.count());
        self.loops[usize::from(depth)] = repeat;
        let header = format!("for (var i{depth} = 0; i{depth} < {count}; i{depth}++) {{\n");
        self.text.indent(indent).push(&header);
        self.statements(&rounds.test, indent + 1);
        if self.literal(rounds.until) != Some(false.into()) {
            self.text.indent(indent + 1).push("if ");
            self.operand(rounds.until).push(" {\n");
            self.text.indent(indent + 2).push("break;\n");
            self.text.indent(indent + 1).push("}\n");
        }
        self.statements(&rounds.rest, indent + 1);
        for (position, &value) in rounds.next.iter().enumerate() {
            state(self.text.indent(indent + 1), repeat, position).push(" = ");
            self.operand(value).push(";\n");
        }
        self.text.indent(indent).push("}\n");
    }
}

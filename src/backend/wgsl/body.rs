//! The statements of a function: one for each call of a list.

use std::cell::OnceCell;

use super::guards::Guards;
use super::part::Part;
use super::text::{Text, type_name};
use super::vertex::Interpolated;
use super::{gradients, loops, resources, shortcuts};
use crate::ir::ValueId;
use crate::ir::split::{Step, StepKind};
use crate::limits;
use crate::op::Op;
use crate::op::calls::Calls;
use crate::op::range::Range;
use crate::value::{Rate, Type, Value};

/// Writes the values of one list, into one function or several.
pub(super) struct Body<'a> {
    pub text: &'a mut Text,
    pub steps: &'a [Step],
    pub guards: Guards,
    pub interpolated: &'a Interpolated,
    /// By depth, the loops that are being written.
    pub loops: [ValueId; limits::LOOP_DEPTH as usize],
    is_vertex_stage: bool,
    /// By value, whether it is a `var`; empty if none is.
    variables: Vec<bool>,
    /// By value, once a shortcut has asked.
    ranges: OnceCell<Vec<Range>>,
    /// By value, where in the text it is defined or first used; empty unless asked for.
    pub offsets: Vec<Option<usize>>,
}

impl<'a> Body<'a> {
    pub fn new(text: &'a mut Text, steps: &'a [Step], interpolated: &'a Interpolated) -> Body<'a> {
        let (variables, ranges, offsets) = Default::default();
        Body {
            text,
            steps,
            guards: Guards::new(steps),
            interpolated,
            loops: [ValueId(0); _],
            is_vertex_stage: false,
            variables,
            ranges,
            offsets,
        }
    }

    pub fn forget_variables(&mut self) {
        self.variables.clear();
    }

    /// Starts a function with the values of `part`, or with all. The writes are the caller's.
    pub fn compute(&mut self, part: Option<&Part>) {
        self.forget_variables();
        self.is_vertex_stage = part.is_some_and(|part| part.is_vertex_stage);
        let steps = self.steps;
        let calls = (0..).map(ValueId).zip(steps).filter(|&(value, step)| {
            step.work().is_some()
                && !step.depends.is_in_loop()
                && part.is_none_or(|part| part.computes(value))
        });
        for (_, call) in calls.clone().filter(|(_, x)| x.rate() == Rate::Constant) {
            call.operands
                .iter()
                .for_each(|&operand| self.defer_to_run_time(operand));
        }
        if self.guards.is_empty() {
            return calls.for_each(|(value, _)| self.statement(value, 1));
        }
        let guards = std::mem::take(&mut self.guards);
        let mut order: Vec<ValueId> = calls.map(|(value, _)| value).collect();
        order.sort_by_key(|value| steps[value.index()].rate() == Rate::Varying);
        // Only a select can use a guarded value without being guarded. What is always computed
        // moves ahead of the blocks up to there, or it would cut them in two.
        let joins = |&x: &ValueId| guards.of(x) == 0 && steps[x.index()].op() == Some(Op::Select);
        for stretch in order.split_inclusive_mut(joins) {
            stretch.sort_by_key(|value| (joins(value), guards.of(*value) != 0));
        }
        self.guarded(&order, &guards, part.map_or(&[], |part| &part.results));
        self.guards = guards;
    }

    /// Compilers evaluate calls on literals, even behind a `let`, and refuse results such as
    /// 1/0. They do not look behind a `var`.
    fn defer_to_run_time(&mut self, value: ValueId) {
        if let Some(constant) = self.literal(value) {
            self.declare(value)
                .push(" = ")
                .literal(constant)
                .push(";\n");
        }
    }

    /// The value, if a use of it is written as a literal.
    pub fn literal(&self, value: ValueId) -> Option<Value> {
        match self.steps[value.index()].kind {
            StepKind::Constant(constant) if !self.is_variable(value) => Some(constant),
            _ => None,
        }
    }

    /// Puts each run of values with one guard in a block. `results` are used after them all.
    fn guarded(&mut self, order: &[ValueId], guards: &Guards, results: &[ValueId]) {
        let steps = self.steps;
        let blocks = order.chunk_by(|&a, &b| guards.of(a) == guards.of(b));
        let mut last_block = vec![0; steps.len()];
        for (number, block) in blocks.clone().enumerate() {
            let operands = block
                .iter()
                .flat_map(|value| &*steps[value.index()].operands);
            operands.for_each(|operand| last_block[operand.index()] = number);
        }
        // A pack or a loop's body uses its operands wherever its own user stands.
        let indirect = steps
            .iter()
            .filter(|x| x.op() == Some(Op::Pack) || x.depends.is_in_loop());
        for value in indirect.flat_map(|step| &*step.operands).chain(results) {
            last_block[value.index()] = usize::MAX;
        }
        for (number, block) in blocks.enumerate() {
            let guard = guards.of(block[0]);
            if guard == 0 {
                self.statements(block, 1);
                continue;
            }
            for &value in block
                .iter()
                .filter(|value| last_block[value.index()] > number)
            {
                match steps[value.index()].ty {
                    Type::Tuple => {
                        self.make_variable(value);
                        self.declare_state(value);
                    }
                    ty => {
                        _ = self
                            .declare(value)
                            .push(": ")
                            .push(type_name(ty))
                            .push(";\n")
                    }
                }
            }
            for (at, (condition, holds)) in guards.terms(guard).enumerate() {
                self.text.push(if at == 0 { "    if " } else { " && " });
                self.text.push(if holds { "" } else { "!" });
                self.operand(condition);
            }
            self.text.push(" {\n");
            self.statements(block, 2);
            self.text.push("    }\n");
        }
    }

    fn make_variable(&mut self, value: ValueId) {
        self.variables.resize(self.steps.len(), false);
        self.variables[value.index()] = true;
    }

    fn declare(&mut self, value: ValueId) -> &mut Text {
        self.make_variable(value);
        self.text.push("    var v").number(value.0)
    }

    fn is_variable(&self, value: ValueId) -> bool {
        self.variables.get(value.index()) == Some(&true)
    }

    /// Notes the end of the text as the place of `value`, unless it has one.
    #[inline]
    pub fn mark(&mut self, value: ValueId) {
        if let Some(offset @ None) = self.offsets.get_mut(value.index()) {
            *offset = Some(self.text.source.len());
        }
    }

    pub fn statements(&mut self, values: &[ValueId], indent: usize) {
        values
            .iter()
            .for_each(|&value| self.statement(value, indent));
    }

    #[inline]
    fn statement(&mut self, value: ValueId, indent: usize) {
        let call = &self.steps[value.index()];
        self.mark(value);
        match call.op().expect("only calls have statements") {
            Op::Pack => {}
            Op::Repeat(_) => self.repeat(value, indent, self.is_variable(value)),
            op => {
                let keyword = if self.is_variable(value) {
                    "v"
                } else {
                    "let v"
                };
                self.text
                    .indent(indent)
                    .push(keyword)
                    .number(value.0)
                    .push(" = ");
                self.call(op, call, value);
                self.text.push(";\n");
            }
        }
    }

    fn call(&mut self, op: Op, call: &Step, value: ValueId) {
        match op {
            Op::Swizzle(swizzle) if self.steps[call.operands[0].index()].ty.width() > 1 => {
                self.operand(call.operands[0])
                    .push(".")
                    .source
                    .extend(swizzle.letters());
            }
            Op::Swizzle(_) => self.widened(call.operands[0], call.ty),
            Op::Construct => {
                self.text.push(type_name(call.ty));
                self.arguments(call.operands[0], &call.operands[1..]);
            }
            Op::Extern(index) => {
                self.text.push("material_extern").number(index.index());
                self.arguments(call.operands[0], &self.steps.unpack(call.operands[1]));
            }
            Op::PerVertex if self.is_vertex_stage => _ = self.operand(call.operands[0]),
            Op::PerVertex => self.interpolated.read(self.text, value, ""),
            Op::Ddx | Op::Ddy if self.text.dialect.has_gradients => {
                let (of, suffix) = (call.operands[0], gradients::suffix(op));
                match self.steps[of.index()].op() {
                    Some(Op::PerVertex) => self.interpolated.read(self.text, of, suffix),
                    _ => _ = self.operand(of).push(suffix),
                }
            }
            Op::LoopIndex(depth) => _ = self.text.push("i").number(depth.0),
            Op::LoopState(x) => {
                _ = loops::state(self.text, self.loops[usize::from(x.depth.0)], x.position())
            }
            Op::LoopResult(x) => _ = loops::state(self.text, call.operands[0], x.position()),
            _ => self.template(
                shortcuts::template(op, call, self.steps, &self.ranges),
                call,
            ),
        }
    }

    fn arguments(&mut self, first: ValueId, rest: &[ValueId]) {
        self.text.push("(");
        self.operand(first);
        for &operand in rest {
            self.text.push(", ");
            self.operand(operand);
        }
        self.text.push(")");
    }

    fn template(&mut self, mut rest: &str, call: &Step) {
        while let Some(at) = rest
            .bytes()
            .position(|byte| matches!(byte, b'#' | b'$' | b'@'))
        {
            self.text.push(&rest[..at]);
            let (marker, next) = (rest.as_bytes()[at], rest.as_bytes()[at + 1]);
            let argument = || call.operands[usize::from(next - b'0')];
            match (marker, next) {
                (b'@', _) => self.text.helper(&rest[at + 1..], call.ty),
                (b'$', b'T') => _ = self.text.push(type_name(call.ty)),
                (b'$', _) => self.widened(argument(), call.ty),
                _ => _ = self.operand(argument()),
            }
            rest = &rest[at + if marker == b'@' { 1 } else { 2 }..];
        }
        self.text.push(rest);
    }

    fn widened(&mut self, value: ValueId, ty: Type) {
        if self.steps[value.index()].ty == ty {
            self.operand(value);
        } else {
            self.text.push(type_name(ty)).push("(");
            self.operand(value).push(")");
        }
    }

    /// Writes a use of `value`. Literals, uniforms and inputs need no name.
    pub fn operand(&mut self, value: ValueId) -> &mut Text {
        self.mark(value);
        let Step { kind, ty, .. } = self.steps[value.index()];
        match kind {
            StepKind::Constant(constant) if !self.is_variable(value) => self.text.literal(constant),
            StepKind::Load(bound) => resources::read(self.text, bound, ty, self.is_vertex_stage),
            StepKind::Call(op) if op.is_input() => self.text.push(op.declaration().wgsl),
            _ => self.text.push("v").number(value.0),
        }
    }
}

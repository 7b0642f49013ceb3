//! The statements of a function: one for each call of a list.

use std::cell::OnceCell;

use super::guards::Guards;
use super::shortcuts;
use super::text::{Text, type_name};
use crate::ir::{Instruction, InstructionKind, ValueId};
use crate::op::Op;
use crate::op::range::Range;
use crate::value::{Rate, Type};

/// Writes the values of one list.
pub(super) struct Body<'a> {
    pub text: &'a mut Text,
    list: &'a [Instruction],
    /// By value, whether it is a `var`; empty if none is.
    variables: Vec<bool>,
    /// By value, once a shortcut has asked.
    ranges: OnceCell<Vec<Range>>,
    /// By value, where in the text it is defined or first used; empty unless asked for.
    pub offsets: Vec<Option<usize>>,
}

impl<'a> Body<'a> {
    pub fn new(text: &'a mut Text, list: &'a [Instruction]) -> Body<'a> {
        let (variables, ranges, offsets) = Default::default();
        Body {
            text,
            list,
            variables,
            ranges,
            offsets,
        }
    }

    /// Computes every value, and leaves the writes to the caller.
    pub fn compute(&mut self) {
        let list = self.list;
        let calls = (0..).map(ValueId).zip(list);
        let calls = calls.filter(|(_, x)| x.op().is_some_and(|op| !op.is_input()));
        for (_, call) in calls
            .clone()
            .filter(|(_, call)| call.rate == Rate::Constant)
        {
            call.operands()
                .iter()
                .for_each(|&operand| self.defer_to_run_time(operand));
        }
        let guards = Guards::new(list);
        if guards.is_empty() {
            return calls.for_each(|(value, _)| self.statement(value, "    "));
        }
        let mut order: Vec<ValueId> = calls.map(|(value, _)| value).collect();
        order.sort_by_key(|value| list[value.index()].rate == Rate::Varying);
        // Only a select can use a guarded value without being guarded. What is always computed
        // moves ahead of the blocks up to there, or it would cut them in two.
        let joins = |&x: &ValueId| guards.of(x) == 0 && list[x.index()].op() == Some(Op::Select);
        for stretch in order.split_inclusive_mut(joins) {
            stretch.sort_by_key(|value| (joins(value), guards.of(*value) != 0));
        }
        self.guarded(&order, &guards);
    }

    /// Compilers evaluate calls on literals, even behind a `let`, and refuse results such as
    /// 1/0. They do not look behind a `var`.
    fn defer_to_run_time(&mut self, value: ValueId) {
        if let InstructionKind::Constant(constant) = self.list[value.index()].kind
            && !self.is_variable(value)
        {
            self.declare(value)
                .push(" = ")
                .literal(constant)
                .push(";\n");
        }
    }

    /// Puts each run of values with one guard in a block.
    fn guarded(&mut self, order: &[ValueId], guards: &Guards) {
        let blocks = order.chunk_by(|&a, &b| guards.of(a) == guards.of(b));
        let mut last_block = vec![0; self.list.len()];
        for (number, block) in blocks.clone().enumerate() {
            let operands = block
                .iter()
                .flat_map(|value| self.list[value.index()].operands());
            operands.for_each(|operand| last_block[operand.index()] = number);
        }
        for (number, block) in blocks.enumerate() {
            let guard = guards.of(block[0]);
            if guard == 0 {
                block
                    .iter()
                    .for_each(|&value| self.statement(value, "    "));
                continue;
            }
            for &value in block
                .iter()
                .filter(|value| last_block[value.index()] > number)
            {
                let ty = type_name(self.list[value.index()].ty);
                self.declare(value).push(": ").push(ty).push(";\n");
            }
            for (at, (condition, holds)) in guards.terms(guard).enumerate() {
                self.text.push(if at == 0 { "    if " } else { " && " });
                self.text.push(if holds { "" } else { "!" });
                self.operand(condition);
            }
            self.text.push(" {\n");
            block
                .iter()
                .for_each(|&value| self.statement(value, "        "));
            self.text.push("    }\n");
        }
    }

    fn declare(&mut self, value: ValueId) -> &mut Text {
        self.variables.resize(self.list.len(), false);
        self.variables[value.index()] = true;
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

    #[inline]
    fn statement(&mut self, value: ValueId, indent: &str) {
        self.mark(value);
        self.text.push(indent);
        if !self.is_variable(value) {
            self.text.push("let ");
        }
        self.text.push("v").number(value.0).push(" = ");
        self.call(&self.list[value.index()]);
        self.text.push(";\n");
    }

    fn call(&mut self, call: &Instruction) {
        match call.op().expect("only calls have statements") {
            Op::Swizzle(swizzle) if self.list[call.operands[0].index()].ty.width() > 1 => {
                self.operand(call.operands[0])
                    .push(".")
                    .source
                    .extend(swizzle.letters());
            }
            Op::Swizzle(_) => self.widened(call.operands[0], call.ty),
            Op::Construct => {
                self.text.push(type_name(call.ty)).push("(");
                self.operand(call.operands[0]);
                for &operand in &call.operands[1..] {
                    self.text.push(", ");
                    self.operand(operand);
                }
                self.text.push(")");
            }
            op => self.template(shortcuts::template(op, call, self.list, &self.ranges), call),
        }
    }

    fn template(&mut self, mut rest: &str, call: &Instruction) {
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
        if self.list[value.index()].ty == ty {
            self.operand(value);
        } else {
            self.text.push(type_name(ty)).push("(");
            self.operand(value).push(")");
        }
    }

    /// Writes a use of `value`. Literals, uniforms and inputs need no name.
    pub fn operand(&mut self, value: ValueId) -> &mut Text {
        self.mark(value);
        let Instruction { kind, ty, .. } = self.list[value.index()];
        match kind {
            InstructionKind::Constant(constant) if !self.is_variable(value) => {
                self.text.literal(constant)
            }
            InstructionKind::LoadParameter(number) => match ty {
                _ if ty.is_texture() => self.text.push("material_texture").number(number.0),
                Type::Sampler => self.text.push("material_sampler").number(number.0),
                Type::Bool => self
                    .text
                    .push("bool(material_uniforms.u")
                    .number(number.0)
                    .push(")"),
                _ => self.text.push("material_uniforms.u").number(number.0),
            },
            InstructionKind::Call(op) if op.is_input() => self.text.push(op.declaration().wgsl),
            _ => self.text.push("v").number(value.0),
        }
    }
}

//! The op table's templates hold for all arguments. Where more is known of them, WGSL's own
//! functions do.

use std::cell::OnceCell;

use crate::ir::split::{self, Step, StepKind};
use crate::op::Op;
use crate::op::range::Range;
use crate::value::Lanes;

/// The cheapest template that agrees with the op's meaning for these operands.
pub(super) fn template(
    op: Op,
    call: &Step,
    list: &[Step],
    ranges: &OnceCell<Vec<Range>>,
) -> &'static str {
    let operand = |at: usize| &list[call.operands[at].index()];
    let lanes = 0..call.ty.width();
    let all = |at: usize, holds: fn(f32) -> bool| {
        literal(operand(at)).is_some_and(|x| lanes.clone().all(|lane| holds(x[lane])))
    };
    let range = |at: usize| ranges.get_or_init(|| split::ranges(list))[call.operands[at].index()];
    let is_never_zero = |at: usize| all(at, |x| x != 0.0) || range(at).gap() > 0.0;
    let rises_from = |at: usize| match (literal(operand(at)), literal(operand(at + 1))) {
        (Some(low), Some(high)) => lanes.clone().all(|lane| low[lane] < high[lane]),
        _ => false,
    };
    match op {
        Op::Pow if all(0, |a| a > 0.0) || all(1, |b| b != b.floor()) => "pow($0, $1)",
        // `abs` is free, and a GPU's own rounding may take a base just below its range.
        Op::Pow if all(1, |b| b != 0.0) && range(0).low >= 0.0 => "pow(abs($0), $1)",
        Op::Pow if all(1, |b| b != 0.0 && b % 2.0 == 0.0) => "pow(abs($0), $1)",
        Op::Pow if all(1, |b| b.abs() % 2.0 == 1.0) => "sign(#0) * pow(abs($0), $1)",
        Op::Pow if range(0).low >= 0.0 => "select(pow(abs($0), $1), $T(1.0), $1 == $T())",
        Op::Smoothstep if rises_from(0) => "smoothstep($0, $1, $2)",
        Op::Clamp if rises_from(1) => "clamp($0, $1, $2)",
        Op::Atan2 if is_never_zero(0) => "atan2($0, $1)",
        _ => op.declaration().wgsl,
    }
}

fn literal(step: &Step) -> Option<Lanes> {
    match step.kind {
        StepKind::Constant(value) => Some(value.broadcast()),
        _ => None,
    }
}

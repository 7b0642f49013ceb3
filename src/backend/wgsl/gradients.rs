//! The derivatives that a host gives: the fields `_ddx` and `_ddy` beside each input that varies.

use std::collections::BTreeSet;

use super::outline;
use super::text::Text;
use crate::depends::Depends;
use crate::ir::{InstructionKind, Program};
use crate::op::Op;

pub(super) const SUFFIXES: [&str; 2] = ["_ddx", "_ddy"];

pub(super) fn suffix(axis: Op) -> &'static str {
    SUFFIXES[usize::from(axis == Op::Ddy)]
}

impl Program {
    /// Whether it takes the derivative of more than an input.
    pub(crate) fn needs_neighbours(&self) -> bool {
        self.instructions().iter().any(|call| match call.op() {
            Some(Op::Ddx | Op::Ddy) => {
                let of = &self[call.operands()[0]];
                let is_given = match of.kind() {
                    InstructionKind::Call(op) => op.is_input() || op == Op::PerVertex,
                    _ => true,
                };
                !(is_given && of.depends().intersects(Depends::VERTEX))
            }
            op => op.and_then(Op::explicit_samples).is_some(),
        })
    }
}

pub(super) fn declare(text: &mut Text, field: &str, ty: &str) {
    for suffix in SUFFIXES {
        text.push("    ")
            .push(field)
            .push(suffix)
            .push(": ")
            .push(ty)
            .push(",\n");
    }
}

/// The derivatives that a library reads, such as `uv0_ddx` or `interpolated_ddy[0]`, in order.
pub(super) fn used(library: &str) -> BTreeSet<&str> {
    let is_derivative = |field: &&str| SUFFIXES.iter().any(|suffix| field.contains(suffix));
    outline::inputs(library).filter(is_derivative).collect()
}

/// The statements that fill those fields of `in`. `change` is given each input and its axis.
pub(super) fn fill(library: &str, change: impl Fn(&str, usize) -> String) -> String {
    let statement = |field: &str| {
        let axis = usize::from(field.contains(SUFFIXES[1]));
        format!(
            "    in.{field} = {};\n",
            change(&field.replace(SUFFIXES[axis], ""), axis)
        )
    };
    used(library).into_iter().map(statement).collect()
}

/// The statements with which a fragment shader fills them.
pub(crate) fn from_neighbours(library: &str) -> String {
    fill(library, |input, axis| {
        format!("{}(in.{input})", ["dpdx", "dpdy"][axis])
    })
}

//! Comparisons, choices and logic.

use smallvec::{SmallVec, smallvec};

use super::compose::switch;
use super::matrix;
use crate::dag::Expr;
use crate::frontend::materialx::{Data, Input, Kind, Node, definitions};
use crate::value::Type;

definitions! {
    "ifgreater" (node, value1: float(1.0), value2: float(0.0), in1, in2) {
        choose(node, value2.less(value1), in1, in2)
    }
    "ifgreatereq" (node, value1: float(1.0), value2: float(0.0), in1, in2) {
        choose(node, value2.less_equal(value1), in1, in2)
    }
    "ifequal" (node, value1, value2, in1, in2) { choose(node, equal(node, value1, value2), in1, in2) }
    // Only in 1.36.
    "compare" (node, intest: float(0.0), cutoff: float(0.0), in1, in2) {
        choose(node, cutoff.less_equal(intest), in2, in1)
    }
    "switch" (node, which: float(0.0), in1, in2, in3, in4, in5, in6, in7, in8, in9, in10) {
        let inputs = [in1, in2, in3, in4, in5, in6, in7, in8, in9, in10];
        // With only five inputs, a literal beyond them meant the first.
        let overshoots = which.value().is_some_and(|which| which.lanes()[0] >= 5.0);
        let which = if overshoots && node.is_before(39) { node.expr(0.0) } else { which };
        let count = inputs.iter().rposition(|input| input.is_authored()).unwrap_or(0) + 1;
        let cases: Vec<_> = inputs[..count].iter().map(|&input| rows(node, input)).collect();
        by_row(node, |row| switch(which, count, |case| cases[case][row]))
    }

    "and" (node, in1: boolean(false), in2: boolean(false)) { in1 & in2 }
    "or" (node, in1: boolean(false), in2: boolean(false)) { in1 | in2 }
    "xor" (node, in1: boolean(false), in2: boolean(false)) { in1 ^ in2 }
    "not" (node, x "in": boolean(false)) { !x }
}

fn equal<'b>(node: &Node<'b>, a: Input<'_, 'b>, b: Input<'_, 'b>) -> Expr<'b> {
    let on_booleans = match a.kind().or(b.kind()) {
        Some(kind) => kind == Kind::Boolean,
        None => node.nodedef().is_some_and(|name| name.ends_with('B')),
    };
    if on_booleans {
        return !(a.boolean(false) ^ b.boolean(false));
    }
    let default = f32::from(node.kind() == Kind::Boolean);
    a.float(default).equal(b.float(0.0))
}

/// The signatures that give a boolean have no branches, and give the condition itself.
fn choose<'b>(
    node: &Node<'b>,
    condition: Expr<'b>,
    if_true: Input<'_, 'b>,
    if_false: Input<'_, 'b>,
) -> Data<'b> {
    if node.kind() == Kind::Boolean && !if_true.is_authored() && !if_false.is_authored() {
        return condition.into();
    }
    let (if_true, if_false) = (rows(node, if_true), rows(node, if_false));
    by_row(node, |row| condition.select(if_true[row], if_false[row]))
}

/// A branch, which is zero by default: the rows of a matrix, or one value.
fn rows<'b>(node: &Node<'b>, input: Input<'_, 'b>) -> SmallVec<[Expr<'b>; 4]> {
    match node.kind() {
        Kind::Boolean => smallvec![input.boolean(false)],
        kind if kind.is_matrix() => SmallVec::from_slice(&matrix::read(input, kind.width(), 0.0)),
        _ => smallvec![input.same(0.0)],
    }
}

fn by_row<'b>(node: &Node<'b>, row: impl Fn(usize) -> Expr<'b>) -> Data<'b> {
    let kind = node.kind();
    if kind.is_matrix() {
        let ty = kind.ty().unwrap_or(Type::Float4);
        Data::Matrix((0..kind.width()).map(|at| row(at).widen(ty)).collect())
    } else {
        row(0).into()
    }
}

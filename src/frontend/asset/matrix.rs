//! Arithmetic on matrices, as arithmetic on their columns.

use std::rc::Rc;

use smallvec::SmallVec;

use super::item::{Item, Shape};
use crate::dag::Expr;
use crate::op::Op;
use crate::value::Type;

/// `op` on arguments of which one is a matrix; `None` if it has no such meaning.
pub(super) fn apply<'b, 'd>(op: Op, arguments: &[Item<'b, 'd>]) -> Option<Item<'b, 'd>> {
    use Item::{Matrix, Value};
    let each = |columns: &[Expr<'b>], change: &dyn Fn(Expr<'b>) -> Expr<'b>| {
        Matrix(columns.iter().copied().map(change).collect())
    };
    let is_scalar = |x: &Expr<'_>| matches!(x.ty(), Type::Float | Type::Int);
    Some(match (op, arguments) {
        (Op::Multiply, [Matrix(m), Value(x)] | [Value(x), Matrix(m)]) if is_scalar(x) => {
            each(m, &|column| column * *x)
        }
        (Op::Divide, [Matrix(m), Value(x)]) if is_scalar(x) => each(m, &|column| column / *x),
        (Op::Negate, [Matrix(m)]) => each(m, &|column| -column),
        (Op::Multiply, [Matrix(m), Value(v)]) if v.ty().width() == m.len() => Value(times(m, *v)),
        (Op::Multiply, [Value(v), Matrix(m)]) if v.ty() == m[0].ty() => {
            Value(joined(m.iter().map(|&column| v.dot(column))))
        }
        (Op::Multiply, [Matrix(a), Matrix(b)]) if b[0].ty().width() == a.len() => {
            each(b, &|column| times(a, column))
        }
        (Op::Add | Op::Subtract, [a @ Matrix(_), b]) if a.shape() == b.shape() => {
            let pairs = a.columns().iter().zip(b.columns());
            Matrix(
                pairs
                    .map(|(&a, &b)| a.builder().apply(op, &[a, b]))
                    .collect(),
            )
        }
        (Op::Select, [Value(x), a, b]) if x.ty() == Type::Bool && a.shape()? == b.shape()? => {
            let pairs = a.columns().iter().zip(b.columns());
            Matrix(pairs.map(|(&a, &b)| x.select(a, b)).collect())
        }
        _ => return None,
    })
}

fn times<'b>(columns: &[Expr<'b>], vector: Expr<'b>) -> Expr<'b> {
    let term = |lane: usize| columns[lane] * vector.lane(lane);
    (1..columns.len()).fold(term(0), |sum, lane| sum + term(lane))
}

fn joined<'b>(lanes: impl Iterator<Item = Expr<'b>>) -> Expr<'b> {
    let lanes: SmallVec<[Expr<'b>; 4]> = lanes.collect();
    lanes[0].builder().apply(Op::Construct, &lanes)
}

pub(super) fn transposed<'b, 'd>(item: &Item<'b, 'd>) -> Option<Item<'b, 'd>> {
    let Item::Matrix(columns) = item else {
        return None;
    };
    let row = |lane| joined(columns.iter().map(|column| column.lane(lane)));
    Some(Item::Matrix(
        (0..columns[0].ty().width()).map(row).collect(),
    ))
}

/// A vector from lanes or from one scalar, or a matrix from columns.
pub(super) fn converted<'b, 'd>(shape: Shape, parts: &[Item<'b, 'd>]) -> Option<Item<'b, 'd>> {
    let values = parts.iter().map(Item::value);
    match (shape, parts) {
        (Shape::Matrix(_, ty), _) => {
            let columns = values.map(|value| value.filter(|value| value.ty() == ty));
            columns.collect::<Option<Rc<_>>>().map(Item::Matrix)
        }
        (_, [only]) => Item::Value(only.value()?.to_float()).fitted(shape),
        _ => {
            let values: SmallVec<[Expr<'b>; 4]> = values.collect::<Option<_>>()?;
            let vector = values[0].builder().try_apply(Op::Construct, &values).ok()?;
            Item::Value(vector).fitted(shape)
        }
    }
}

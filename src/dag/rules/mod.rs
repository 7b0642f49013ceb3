//! Rewrite rules, applied as each call is made.

use super::{Builder, Expr};
use crate::op::Op;
use crate::value::Type;

/// The name and result of the first rule that applies to a call. Operands are typechecked and in
/// canonical order. The builder widens a scalar result to `ty`.
pub(super) fn rewrite<'b>(
    _builder: &'b Builder,
    op: Op,
    ty: Type,
    operands: &[Expr<'b>],
) -> Option<(&'static str, Expr<'b>)> {
    match (op, operands) {
        (Op::Multiply, &[x, one]) if one.is_all(1.0) => Some(("multiply-one", x)),
        (Op::Swizzle(swizzle), &[x]) if x.ty() == ty && swizzle.lanes().eq(0..ty.width()) => {
            Some(("swizzle-identity", x))
        }
        (Op::Select, &[condition, yes, no]) => {
            let condition = condition.value()?;
            Some((
                "select-constant",
                if condition == true.into() { yes } else { no },
            ))
        }
        _ => None,
    }
}

//! Making one multiply and one add of any run of scales and offsets.

use smallvec::SmallVec;

use super::{Copies, Round};
use crate::dag::Expr;
use crate::dag::rules::Affine;
use crate::op::Op;
use crate::value::Rate;

pub(super) fn merge(round: &Round<'_>) -> Option<Copies> {
    let model = round.builder.cost_model();
    let price = |op, call: Expr<'_>| u64::from(model.cost(op, call.ty(), Rate::Varying));
    round.rewrite(|last, copies| {
        let mut input = Affine::input_of(last)?;
        if round.sole_user(last).and_then(Affine::input_of).is_some() {
            return None;
        }
        let mut run: SmallVec<[Expr<'_>; 8]> = smallvec::smallvec![last];
        while let Some(inner) = round.sole_user(input).and_then(|_| Affine::input_of(input)) {
            run.push(std::mem::replace(&mut input, inner));
        }
        let cost: u64 = run
            .iter()
            .filter_map(|&call| Some(price(call.op()?, call)))
            .sum();
        if run.len() < 2 || cost <= price(Op::Multiply, last) + price(Op::Add, last) {
            return None;
        }
        let calls = || run.iter().rev().copied();
        let merged = || {
            let map = calls().try_fold(Affine::identity(round.builder), Affine::then)?;
            Some(map.of(copies.of(input)))
        };
        round.risking(last, || Affine::change(calls()), merged)
    })
}

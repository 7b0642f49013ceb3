//! Cutting the computation of one lane out of a list, as the opacity function needs.

use smallvec::{SmallVec, smallvec};

use super::{Sink, Step, StepKind};
use crate::depends::Depends;
use crate::ir::{Operands, ValueId};
use crate::op::{Op, Swizzle};
use crate::value::{Type, Value};

/// Asks for a whole value, where 0 to 3 ask for a lane.
const WHOLE: usize = 4;

/// A value of the list, with the lane that is wanted.
type Part = (ValueId, usize);

/// The list that writes one lane of `value` as its result, and reads only what that lane needs.
/// With it comes the value of `list` that each of its steps was made for.
pub(crate) fn lane_program(
    list: &[Step],
    value: ValueId,
    lane: usize,
) -> (Vec<Step>, Vec<ValueId>) {
    let list = &list[..=value.index()];
    let root = part(list, value, lane);
    let mut wanted = vec![0_u8; list.len()];
    wanted[value.index()] = 1 << root.1;
    for at in (0..list.len()).rev() {
        // A lane may be picked from the whole, which is therefore asked for last and made first.
        for lane in 0..=WHOLE {
            if wanted[at] >> lane & 1 == 1 {
                for (source, lane) in sources(list, (ValueId(at as u32), lane)) {
                    wanted[source.index()] |= 1 << lane;
                }
            }
        }
    }

    let (mut cut, mut made_for) = (Vec::new(), Vec::new());
    let mut places = vec![[ValueId(0); WHOLE + 1]; list.len()];
    for (at, step) in list.iter().enumerate() {
        for lane in (0..=WHOLE).rev().filter(|lane| wanted[at] >> lane & 1 == 1) {
            let sources = sources(list, (ValueId(at as u32), lane)).into_iter();
            let operands = sources.map(|(source, lane)| places[source.index()][lane]);
            places[at][lane] = emit(&mut cut, step, lane, operands.collect());
            made_for.resize(cut.len(), ValueId(at as u32));
        }
    }
    let result = places[value.index()][root.1];
    Step::write(Sink::Result(0), result, &cut).onto(&mut cut);
    (cut, made_for)
}

fn part(list: &[Step], value: ValueId, lane: usize) -> Part {
    let is_vector = list[value.index()].ty.width() > 1;
    (value, if is_vector { lane } else { WHOLE })
}

/// The parts that a part is made from.
fn sources(list: &[Step], (value, lane): Part) -> SmallVec<[Part; 4]> {
    let step = &list[value.index()];
    let operands = step.operands.iter().copied();
    match step.kind {
        StepKind::Call(Op::Swizzle(swizzle)) if picks_one(step, lane) => {
            let picked = swizzle.lanes().nth(lane % WHOLE).expect("the lane exists");
            smallvec![part(list, step.operands[0], picked)]
        }
        _ if lane == WHOLE => operands.map(|operand| (operand, WHOLE)).collect(),
        StepKind::Constant(_) => SmallVec::new(),
        StepKind::Call(Op::Construct) => {
            let lanes_of =
                |x: ValueId| (0..list[x.index()].ty.width()).map(move |at| part(list, x, at));
            operands.flat_map(lanes_of).nth(lane).into_iter().collect()
        }
        StepKind::Call(op) if op.is_lanewise() => {
            operands.map(|operand| part(list, operand, lane)).collect()
        }
        _ => smallvec![(value, WHOLE)],
    }
}

fn picks_one(step: &Step, lane: usize) -> bool {
    lane != WHOLE || step.ty.width() == 1
}

fn emit(cut: &mut Vec<Step>, step: &Step, lane: usize, operands: Operands) -> ValueId {
    let (kind, ty) = match step.kind {
        StepKind::Call(Op::Swizzle(_) | Op::Construct) if picks_one(step, lane) => {
            return operands[0];
        }
        kind if lane == WHOLE => (kind, step.ty),
        StepKind::Constant(value) => {
            return Step::constant(Value::Float(value.lanes()[lane])).onto(cut);
        }
        StepKind::Call(op) if op.is_lanewise() => (step.kind, Type::Float),
        _ => {
            let pick = Swizzle::new([lane]).expect("a lane is below four");
            (StepKind::Call(Op::Swizzle(pick)), Type::Float)
        }
    };
    // One lane of a varying vector may be constant.
    let depends = match kind {
        StepKind::Call(op) => {
            let each = operands.iter().map(|operand| cut[operand.index()].depends);
            op.depends(each.fold(Depends::NOTHING, Depends::and))
        }
        _ => step.depends,
    };
    Step {
        kind,
        ty,
        depends,
        operands,
    }
    .onto(cut)
}

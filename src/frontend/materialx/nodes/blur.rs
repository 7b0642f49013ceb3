//! `blur`, which builds its input again at nine places around the point.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::compose::Compose;
use crate::dag::{Expr, NodeId};
use crate::diagnostic::Code;
use crate::frontend::materialx::definitions;
use crate::limits;
use crate::op::Op;
use crate::value::Rate;
use crate::value::Type::Float;

/// The distance between the three taps along each axis, as a fraction of the kernel's size.
const SPACING: f32 = 1.0 / 3.0;

definitions! {
    "blur" (node, x "in": same(0.0), size: optional(Float), filtertype) {
        let middle = filtertype.choice(&[("box", 1.0 / 3.0), ("gaussian", 0.5)]);
        let Some(size) = size.filter(|size| !size.is_all(0.0)) else { return x.into() };
        match varying_calls(x) {
            Some(calls) if calls.iter().any(|&call| is_uv(call)) => blur(x, &calls, size, middle),
            Some(_) => x,
            None => {
                let limit = limits::BLURRED_NODES;
                node.warn(Code::Dropped, format!("an input of over {limit} nodes is not blurred"));
                x
            }
        }
    }
}

fn is_uv(call: Expr<'_>) -> bool {
    matches!(call.op(), Some(Op::TexCoord0 | Op::TexCoord1))
}

fn arguments(call: Expr<'_>) -> impl Iterator<Item = Expr<'_>> {
    (0..).map_while(move |index| call.argument(index))
}

/// The varying calls that `root` reaches, each after its arguments; `None` if they are too many.
fn varying_calls(root: Expr<'_>) -> Option<Vec<Expr<'_>>> {
    let mut seen = HashSet::new();
    let (mut calls, mut stack) = (Vec::new(), vec![(root, false)]);
    while let Some((call, has_arguments)) = stack.pop() {
        if has_arguments {
            calls.push(call);
        } else if call.rate() == Rate::Varying && seen.insert(call.id()) {
            stack.push((call, true));
            stack.extend(arguments(call).map(|argument| (argument, false)));
        }
        if seen.len() > limits::BLURRED_NODES {
            return None;
        }
    }
    Some(calls)
}

/// The last of `calls` with the UV sets moved by `offset`.
fn shifted<'b>(calls: &[Expr<'b>], offset: Expr<'b>) -> Option<Expr<'b>> {
    let mut copies: HashMap<NodeId, Expr<'b>> = HashMap::with_capacity(calls.len());
    for &call in calls {
        let copy_of = |argument: Expr<'b>| *copies.get(&argument.id()).unwrap_or(&argument);
        let arguments: SmallVec<[_; 5]> = arguments(call).map(copy_of).collect();
        let copy = call.builder().apply(call.op()?, &arguments);
        copies.insert(call.id(), copy.then(Op::Add, is_uv(call).then_some(offset)));
    }
    copies.remove(&calls.last()?.id())
}

/// `middle` is the weight of the middle tap along each axis; the other two share the rest.
fn blur<'b>(x: Expr<'b>, calls: &[Expr<'b>], size: Expr<'b>, middle: f32) -> Expr<'b> {
    let along = |tap: &dyn Fn(f32) -> Expr<'b>| {
        let sides = tap(-SPACING) + tap(SPACING);
        sides * ((1.0 - middle) / 2.0) + tap(0.0) * middle
    };
    along(&|v| along(&|u| shifted(calls, size * [u, v]).unwrap_or(x)))
}

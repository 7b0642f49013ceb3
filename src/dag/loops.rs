//! Loops. A body is made of ordinary nodes, whose leaves are the state and the index. So it shares
//! whatever depends on neither with the rest of the DAG, and that is computed before the loop.

use hashbrown::{HashMap, HashSet};

use super::{Builder, Expr};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::op::calls::Calls;
use crate::op::{Loop, LoopDepth, Op, StateValue};
use crate::value::{Type, Value};

/// A loop whose body is being made. Loops must [end](OpenLoop::end) in reverse order.
#[derive(Debug)]
#[must_use = "a loop must end"]
pub struct OpenLoop<'b> {
    builder: &'b Builder,
    of: Loop,
    start: Vec<Expr<'b>>,
    state: Vec<Expr<'b>>,
}

impl Builder {
    /// Begins a loop of at most `count` rounds, whose state is `start` at first.
    ///
    /// ```
    /// use matdag::backend::cpu::{Evaluator, Point};
    /// use matdag::{Dag, Properties, Value, ir};
    ///
    /// let dag = Dag::build(Properties::default(), |b| {
    ///     let halving = b.repeat(32, &[b.parameter("from", 10.0)]);
    ///     let x = halving.state()[0];
    ///     halving.end(Some(x.less(3.0)), &[x / 2.0])[0]
    /// })?;
    /// let values = Evaluator::new(&ir::linearize(&dag)).evaluate(&[Point::default()]);
    /// assert_eq!(values.get(0, 0), Value::Float(2.5));
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn repeat<'b>(&'b self, count: u32, start: &[Expr<'b>]) -> OpenLoop<'b> {
        let depth = self.open_loops.replace(self.open_loops.get() + 1);
        for (what, number, limit) in [
            ("rounds", count as usize, limits::LOOP_ROUNDS as usize),
            ("values of state", start.len(), limits::CARRIED_VALUES),
            ("levels of nesting", depth + 1, limits::LOOP_DEPTH.into()),
        ] {
            if number > limit {
                let message = format!("the loop has {number} {what}; the limit is {limit}");
                self.fail(Diagnostic::error(Code::Limit, message));
            }
        }
        let depth = LoopDepth(depth.min(usize::from(limits::LOOP_DEPTH) - 1) as u8);
        let carried = |&value: &Expr<'b>| match value.ty() {
            Type::Int => value.to_float(),
            ty if ty.width() > 0 => value,
            ty => {
                let message = format!("a {ty} cannot be the state of a loop");
                self.fail(Diagnostic::error(Code::TypeMismatch, message))
            }
        };
        let start: Vec<_> = start.iter().map(carried).collect();
        let state = values(depth, &start).map(|value| self.input(Op::LoopState(value)));
        OpenLoop {
            builder: self,
            of: Loop::new(depth, count.min(limits::LOOP_ROUNDS) as u16),
            state: state.collect(),
            start,
        }
    }
}

impl super::Dag {
    /// The nodes, for finding the bodies of loops and the values of packs.
    pub(crate) fn calls(&self) -> &impl Calls<Id = super::NodeId> {
        &self.arena
    }
}

fn values(depth: LoopDepth, start: &[Expr<'_>]) -> impl Iterator<Item = StateValue> {
    start
        .iter()
        .enumerate()
        .map(move |(position, value)| StateValue {
            depth,
            position: position as u8,
            ty: value.ty(),
        })
}

impl<'b> OpenLoop<'b> {
    /// The state at the start of a round.
    pub fn state(&self) -> &[Expr<'b>] {
        &self.state
    }

    /// The number of the round, an integer from 0.
    pub fn index(&self) -> Expr<'b> {
        self.builder.input(Op::LoopIndex(self.of.depth()))
    }

    /// Gives the state after the loop. Before each round, the loop stops if `until` holds. If not,
    /// the state becomes `next`.
    ///
    /// Neighbouring pixels may leave in different rounds, and then have no derivatives. So in such
    /// a loop, and in one inside another, samples, `ddx` and `ddy` use those of the first round.
    pub fn end(self, until: Option<Expr<'b>>, next: &[Expr<'b>]) -> Vec<Expr<'b>> {
        let (builder, depth) = (self.builder, self.of.depth());
        builder.open_loops.update(|open| open - 1);
        let until = until.unwrap_or_else(|| builder.constant(false));
        let mut body = vec![until];
        body.extend(
            next.iter()
                .zip(&self.start)
                .map(|(next, start)| next.widen(start.ty())),
        );
        if let Some(message) = self.misfit(until, next.len(), &body[1..]) {
            builder.fail(Diagnostic::error(Code::TypeMismatch, message));
            return self.start;
        } else if self.of.count() == 0 || until.value() == Some(Value::Bool(true)) {
            return self.start;
        }
        if depth.0 > 0 || !self.is_uniform(until) {
            body = self.with_first_derivatives(&body);
        }
        let operands = [builder.pack(&self.start), body[0], builder.pack(&body[1..])];
        let repeat = builder.apply(Op::Repeat(self.of), &operands);
        let checked = builder.arena.borrow().check_rounds(repeat.id(), 1, &mut 0);
        if let Err(mistake) = checked {
            builder.fail(mistake);
        }
        let results = values(depth, &self.start).map(Op::LoopResult);
        results.map(|op| builder.apply(op, &[repeat])).collect()
    }

    fn misfit(&self, until: Expr<'b>, count: usize, next: &[Expr<'b>]) -> Option<String> {
        if until.ty() != Type::Bool {
            return Some(format!("`until` must be bool, not {}", until.ty()));
        } else if count != self.start.len() {
            let wanted = self.start.len();
            return Some(format!(
                "the state has {wanted} values, and a round gives {count}"
            ));
        }
        let mut types = self.start.iter().zip(next).map(|(a, b)| (a.ty(), b.ty()));
        let (start, next) = types.find(|(start, next)| start != next)?;
        Some(format!(
            "the state starts as {start}, and a round gives {next}"
        ))
    }

    /// Whether a compiler can tell that all pixels leave in one round.
    fn is_uniform(&self, until: Expr<'b>) -> bool {
        let own = Depends::on_loop(self.of.depth());
        let arena = self.builder.arena.borrow();
        let calls = arena.reached([until.id()], own, &mut HashSet::new());
        let reads_state = |&id: &_| matches!(arena.op_of(id), Some(Op::LoopState(_)));
        let others = until.depends().without(own | Depends::MATERIAL);
        others == Depends::NOTHING && !calls.iter().any(reads_state)
    }

    fn with_first_derivatives(&self, body: &[Expr<'b>]) -> Vec<Expr<'b>> {
        let (builder, depth) = (self.builder, self.of.depth());
        let own = Depends::on_loop(depth);
        let calls = builder.calls_under(body, own);
        let differentiated: Vec<_> = calls.iter().filter_map(|x| x.differentiated()).collect();
        let first = builder.substitute(&differentiated, own, |call, _| match call.op()? {
            Op::LoopState(x) if x.depth == depth => Some(self.start[x.position()]),
            Op::LoopIndex(x) if x == depth => Some(builder.constant(0)),
            _ => None,
        });
        let first: HashMap<_, _> = differentiated.iter().map(|x| x.id()).zip(first).collect();
        builder.substitute(body, own, |call, operands| {
            let first = first[&call.differentiated()?.id()];
            let derivatives = [Op::Ddx, Op::Ddy].map(|op| builder.apply(op, &[first]));
            Some(builder.with_derivatives(call.op()?, operands, derivatives))
        })
    }
}

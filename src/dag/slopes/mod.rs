//! Differentiating a DAG along the screen, so that a pixel needs no neighbours.
//!
//! Afterwards `ddx` and `ddy` stand only on inputs, where a host can give their values, and every
//! sample has explicit gradients. Slopes are made on demand, from a stack of tasks.

mod chain;
mod loops;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Builder, Dag, Expr, NodeId, Parts};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::limits;
use crate::material::Port;
use crate::op::Op;
use crate::op::calls::Calls;
use chain::Slope;
use loops::{Grown, LoopNumber};

impl Dag {
    /// The DAG with no need for neighbouring pixels. Its `ddx` and `ddy` take only inputs, named
    /// attributes and `per_vertex` values, which count as linear across a pixel.
    ///
    /// ```
    /// use matdag::{Dag, Op, Properties};
    ///
    /// let dag = Dag::build(Properties::default(), |b| b.apply(Op::Ddx, &[b.input(Op::ViewDepth).sin()]))?;
    /// let chained = Dag::build(Properties::default(), |b| {
    ///     b.input(Op::ViewDepth).cos() * b.apply(Op::Ddx, &[b.input(Op::ViewDepth)])
    /// })?;
    /// assert_eq!(dag.differentiate()?.root().structural_hash(), chained.root().structural_hash());
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn differentiate(&self) -> Result<Dag, Error> {
        if !self.root().depends().intersects(Depends::PIXEL) {
            return Ok(self.clone());
        }
        let builder = Builder::new(&self.options);
        let root = builder.copy(self, self.root, |_, _| None);
        let root = Differentiator::new(&builder).explicit(root)?.id();
        builder.finish(root, self.properties.clone())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Want {
    /// The node, with no need for neighbours.
    Explicit,
    /// The slope of an explicit node, along the axis of [`Op::Ddx`] or [`Op::Ddy`].
    Slope(Op),
    /// The node, with each loop under it in the last form that it has grown to.
    Merged,
}

/// Loops share the nodes of their bodies, so such a node means something only `within` one of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Task {
    within: Option<LoopNumber>,
    node: NodeId,
    want: Want,
}

/// What a task needs first is now on the stack.
struct Waiting;

struct Differentiator<'b> {
    builder: &'b Builder,
    stack: Vec<Task>,
    done: HashMap<Task, Slope<'b>>,
    loops: Vec<Grown<'b>>,
    /// The loop of each form of each [`Op::Repeat`], by the loop around it.
    forms: HashMap<(Option<LoopNumber>, NodeId), LoopNumber>,
}

impl<'b> Differentiator<'b> {
    fn new(builder: &'b Builder) -> Differentiator<'b> {
        Differentiator {
            builder,
            stack: Vec::new(),
            done: HashMap::new(),
            loops: Vec::new(),
            forms: HashMap::new(),
        }
    }

    fn explicit(mut self, root: Expr<'b>) -> Result<Expr<'b>, Diagnostic> {
        let root = self.run(root, Want::Explicit)?;
        if !self.loops.iter().any(Grown::has_slopes) {
            return Ok(root);
        } else if !matches!(root.op(), Some(Op::Material(_))) {
            return self.run(root, Want::Merged);
        }
        // The vertex stage keeps its loops as they were.
        let mut parts = Parts::of(root);
        let offset = parts[Port::PositionOffset].take();
        let mut parts = Parts::of(self.run(parts.join(), Want::Merged)?);
        parts[Port::PositionOffset] = offset;
        Ok(parts.join())
    }

    fn run(&mut self, root: Expr<'b>, want: Want) -> Result<Expr<'b>, Diagnostic> {
        loop {
            if let Ok(result) = self.get(None, root, want) {
                return Ok(result.unwrap_or(root));
            }
            while let Some(&task) = self.stack.last() {
                if self.builder.node_count() > limits::NODES {
                    let limit = limits::NODES;
                    let message = format!("the derivatives need more than {limit} nodes");
                    return Err(Diagnostic::error(Code::Limit, message));
                } else if self.done.contains_key(&task) {
                    self.stack.pop();
                } else if let Ok(result) = self.attempt(task) {
                    self.done.insert(task, result);
                }
            }
        }
    }

    /// The result of a task. `None` is a slope of zero, or a node that stays as it is.
    fn get(
        &mut self,
        within: Option<LoopNumber>,
        node: Expr<'b>,
        want: Want,
    ) -> Result<Slope<'b>, Waiting> {
        let depends = node.depends();
        let has_work = match want {
            Want::Explicit => depends.intersects(Depends::PIXEL),
            Want::Slope(_) => {
                node.ty().is_float()
                    && depends.intersects(Depends::VERTEX | Depends::PIXEL | Depends::LOOPS)
            }
            Want::Merged => {
                depends.intersects(Depends::STRUCTURE) && node.op() != Some(Op::PerVertex)
            }
        };
        if !has_work {
            return Ok(None);
        }
        let task = Task {
            within: self.owner(within, node),
            node: node.id(),
            want,
        };
        self.done.get(&task).copied().ok_or_else(|| {
            self.stack.push(task);
            Waiting
        })
    }

    /// Asks for all at once, so that a task is tried only a few times.
    fn get_all(
        &mut self,
        within: Option<LoopNumber>,
        wanted: impl Iterator<Item = Option<(Expr<'b>, Want)>>,
    ) -> Result<SmallVec<[Slope<'b>; 6]>, Waiting> {
        let each =
            wanted.map(|own| own.map_or(Ok(None), |(node, want)| self.get(within, node, want)));
        SmallVec::<[_; 6]>::from_iter(each).into_iter().collect()
    }

    fn operands(
        &mut self,
        within: Option<LoopNumber>,
        node: Expr<'b>,
        want: Want,
    ) -> Result<SmallVec<[Expr<'b>; 6]>, Waiting> {
        let remade = self.get_all(within, node.arguments().map(|x| Some((x, want))))?;
        let pairs = node.arguments().zip(remade);
        Ok(pairs.map(|(old, new)| new.unwrap_or(old)).collect())
    }

    fn attempt(&mut self, Task { within, node, want }: Task) -> Result<Slope<'b>, Waiting> {
        let (builder, node) = (self.builder, self.builder.expr(node));
        let op = match (node.op(), want) {
            (op, Want::Slope(axis)) => {
                return builder.attributed_to(node, || self.slope(within, node, op, axis));
            }
            (None, _) => return Ok(None),
            (Some(Op::Repeat(_)), Want::Explicit) => {
                return self.explicit_loop(within, node).map(Some);
            }
            (Some(Op::Repeat(_)), _) if let Some(last) = self.later_form(node) => {
                return Ok(self.get(None, last, want)?.or(Some(last)));
            }
            (Some(op), _) => op,
        };
        let operands = self.operands(within, node, want)?;
        let differentiated = node.differentiated().filter(|_| want == Want::Explicit);
        let Some(old) = differentiated else {
            let has_changed = !node.arguments().eq(operands.iter().copied());
            return Ok(
                has_changed.then(|| builder.on_behalf_of(node, || builder.remake(op, &operands)))
            );
        };
        let of = self.get(within, old, want)?.unwrap_or(old);
        let axes = [Op::Ddx, Op::Ddy].into_iter();
        let wanted =
            axes.map(|axis| (op == axis || op.is_sample()).then_some((of, Want::Slope(axis))));
        let slopes = self.get_all(within, wanted)?;
        Ok(Some(builder.on_behalf_of(node, || {
            builder.with_derivatives(op, &operands, [0, 1].map(|at| or_zero(slopes[at], of)))
        })))
    }

    fn slope(
        &mut self,
        within: Option<LoopNumber>,
        node: Expr<'b>,
        op: Option<Op>,
        axis: Op,
    ) -> Result<Slope<'b>, Waiting> {
        let builder = self.builder;
        let op = match op {
            Some(Op::PixelCoordinates) => {
                let step = [Op::Ddx, Op::Ddy].map(|own| f32::from(own == axis));
                return Ok(Some(builder.constant(step)));
            }
            Some(Op::LoopState(value)) => {
                return Ok(within.and_then(|own| self.state_slope(own, value, axis)));
            }
            Some(Op::LoopResult(value)) => return self.result_slope(within, node, value, axis),
            Some(op) if !op.is_input() && op != Op::PerVertex => op,
            _ => return Ok(Some(builder.apply(axis, &[node]))),
        };
        let mut arguments: SmallVec<[Expr<'b>; 6]> = node.arguments().collect();
        if let Some(pack) = matches!(op, Op::Extern(_)).then(|| arguments.remove(1)) {
            arguments.extend(unpack(pack));
        }
        let each = arguments.iter().enumerate();
        let wanted = each.map(|(at, &x)| chain::moves(op, at).then_some((x, Want::Slope(axis))));
        let slopes = self.get_all(within, wanted)?;
        if slopes.iter().all(Option::is_none) {
            return Ok(None);
        }
        let slope =
            chain::of_call(op, node, &arguments, &slopes).filter(|slope| !slope.is_all(0.0));
        Ok(slope.map(|slope| slope.widen(node.ty())))
    }
}

fn or_zero<'b>(slope: Slope<'b>, of: Expr<'b>) -> Expr<'b> {
    slope.unwrap_or_else(|| of.builder().constant(0.0).widen(of.ty()))
}

fn unpack(pack: Expr<'_>) -> Vec<Expr<'_>> {
    let builder = pack.builder();
    let values = builder.arena.borrow().unpack(pack.id());
    values.into_iter().map(|id| builder.expr(id)).collect()
}

//! Moving work to where a pixel has no neighbours: the vertex stage, and the inside of loops.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{Builder, Expr, NodeId};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::op::Op;
use crate::op::calls::Calls;
use crate::op::texture::Access;
use crate::value::{Rate, Type};

/// The place of the coordinates among the arguments of a sample.
const COORDINATES: usize = 2;

impl<'b> Expr<'b> {
    /// The value computed for each vertex, and interpolated. Samples in it read the first mip level.
    pub fn per_vertex(self) -> Expr<'b> {
        let builder = self.builder();
        let value = self.widen(Type::Float).without_derivatives(Depends::PIXEL);
        if value.rate() != Rate::Varying || value.op() == Some(Op::PerVertex) {
            return value;
        }
        let lacks = Depends::BEYOND_VERTICES | Depends::LOOPS;
        let checked = builder
            .arena
            .borrow()
            .check_stage(value.id(), lacks, "per_vertex");
        match checked {
            Ok(()) => builder.apply(Op::PerVertex, &[value]),
            Err(mistake) => builder.fail(mistake),
        }
    }

    /// The argument whose derivatives the call takes from neighbouring pixels.
    pub(crate) fn differentiated(self) -> Option<Expr<'b>> {
        match self.op()? {
            Op::Ddx | Op::Ddy => self.argument(0),
            op => op.explicit_samples().and(self.argument(COORDINATES)),
        }
    }

    /// The value with the samples that depend on any of `within` at the first mip level.
    pub(super) fn without_derivatives(self, within: Depends) -> Expr<'b> {
        let builder = self.builder();
        builder.substitute(&[self], within, |call, operands| {
            let op = call.op()?;
            // A loop has given its samples the derivatives of its first round.
            if within == Depends::PIXEL
                && op.access() == Some(Access::Gradient)
                && let [rest @ .., ddx, ddy] = operands
                && (ddx.depends() | ddy.depends()).intersects(within)
            {
                let zero = builder.constant(0.0).widen(ddx.ty());
                return Some(builder.apply(op, &[rest, &[zero, zero]].concat()));
            }
            let of = call.differentiated()?;
            if op.is_sample() {
                let zero = builder.constant(0.0).widen(of.ty());
                return Some(builder.with_derivatives(op, operands, [zero; 2]));
            }
            let message = format!("`{op}` cannot take what depends on a light");
            (of.depends().intersects(Depends::LIGHT))
                .then(|| builder.fail(Diagnostic::error(Code::Stage, message)))
        })[0]
    }
}

impl Builder {
    /// The call of `op`, whose [differentiated](Expr::differentiated) argument has these derivatives.
    pub(crate) fn with_derivatives<'b>(
        &'b self,
        op: Op,
        operands: &[Expr<'b>],
        [ddx, ddy]: [Expr<'b>; 2],
    ) -> Expr<'b> {
        let mut operands = operands.to_vec();
        let Some([at_level, with_gradients]) = op.explicit_samples() else {
            return if op == Op::Ddx { ddx } else { ddy };
        };
        let bias = operands.pop_if(|_| op.access() == Some(Access::Bias));
        if ddx.is_all(0.0) && ddy.is_all(0.0) {
            operands.push(self.constant(0.0));
            return self.apply(at_level, &operands);
        }
        operands.extend([ddx, ddy].map(|x| bias.map_or(x, |bias| x * bias.exp2())));
        self.apply(with_gradients, &operands)
    }

    /// What `roots` reach through nodes that depend on any of `within`, operands first.
    pub(crate) fn calls_under<'b>(&'b self, roots: &[Expr<'b>], within: Depends) -> Vec<Expr<'b>> {
        let roots = roots.iter().map(|root| root.id());
        let reached = self
            .arena
            .borrow()
            .reached(roots, within, &mut HashSet::new());
        reached.into_iter().map(|id| self.expr(id)).collect()
    }

    /// `roots` made again in place. `replace` sees each node that depends on any of `within`, with
    /// its new operands, and may give a node to take its place.
    pub(crate) fn substitute<'b>(
        &'b self,
        roots: &[Expr<'b>],
        within: Depends,
        mut replace: impl FnMut(Expr<'b>, &[Expr<'b>]) -> Option<Expr<'b>>,
    ) -> Vec<Expr<'b>> {
        let mut copies: HashMap<NodeId, Expr<'b>> = HashMap::new();
        let copy_of = |copies: &HashMap<_, _>, x: Expr<'b>| *copies.get(&x.id()).unwrap_or(&x);
        for call in self.calls_under(roots, within) {
            let operands: SmallVec<[_; 6]> =
                call.arguments().map(|x| copy_of(&copies, x)).collect();
            let remade = || {
                let has_changed = !call.arguments().eq(operands.iter().copied());
                Some(self.remake(call.op().filter(|_| has_changed)?, &operands))
            };
            if let Some(copy) = replace(call, &operands).or_else(remade) {
                if self.provenance.is_some() {
                    self.superseded(call.id(), copy.id(), None);
                }
                copies.insert(call.id(), copy);
            }
        }
        roots.iter().map(|&root| copy_of(&copies, root)).collect()
    }
}

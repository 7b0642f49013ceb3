//! The structure that spans several calls: packs, the bodies of loops, and the rules that they
//! and the stages keep. A DAG and an instruction list share it.

use std::hash::Hash;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::{Loop, Op};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::material::{Extern, Port};
use crate::value::{Rate, Type};

/// A loop, with the values that each round computes, operands first. What depends on no state of
/// this loop is not among them, and nor is the body of a loop inside it.
pub(crate) struct Rounds<Id> {
    pub of: Loop,
    pub start: SmallVec<[Id; 8]>,
    /// What `until` needs.
    pub test: Vec<Id>,
    pub until: Id,
    /// What `next` needs besides.
    pub rest: Vec<Id>,
    pub next: SmallVec<[Id; 8]>,
}

impl<Id: Copy> Rounds<Id> {
    pub fn body(&self) -> impl Iterator<Item = Id> {
        self.test.iter().chain(&self.rest).copied()
    }
}

/// Values, each of which comes after its operands in the order of `Id`.
pub(crate) trait Calls {
    type Id: Copy + Ord + Hash;

    fn op_of(&self, id: Self::Id) -> Option<Op>;
    fn type_of(&self, id: Self::Id) -> Type;
    fn depends_of(&self, id: Self::Id) -> Depends;
    fn operands_of(&self, id: Self::Id) -> &[Self::Id];

    /// The values of an [`Op::Pack`].
    fn unpack(&self, pack: Self::Id) -> SmallVec<[Self::Id; 8]> {
        let mut values = SmallVec::from_slice(self.operands_of(pack));
        // One past the limit, so that a longer chain is refused without being read.
        while let Some(&last) = values
            .last()
            .filter(|_| values.len() <= limits::CARRIED_VALUES)
            && self.op_of(last) == Some(Op::Pack)
        {
            values.pop();
            values.extend_from_slice(self.operands_of(last));
        }
        values
    }

    /// What `roots` reach through values that depend on any of `within`, but for those that
    /// have been `seen`. Operands come first.
    fn reached(
        &self,
        roots: impl IntoIterator<Item = Self::Id>,
        within: Depends,
        seen: &mut HashSet<Self::Id>,
    ) -> Vec<Self::Id> {
        let (mut found, mut stack) = (Vec::new(), Vec::from_iter(roots));
        while let Some(id) = stack.pop() {
            if self.depends_of(id).intersects(within) && seen.insert(id) {
                found.push(id);
                stack.extend(self.operands_of(id));
            }
        }
        found.sort_unstable();
        found
    }

    /// The loop, if `id` is one.
    fn rounds(&self, id: Self::Id) -> Option<Rounds<Self::Id>> {
        let (Op::Repeat(of), &[start, until, next]) = (self.op_of(id)?, self.operands_of(id))
        else {
            return None;
        };
        let mut seen = HashSet::new();
        let mut own = |root| {
            let mut values = self.reached([root], Depends::on_loop(of.depth()), &mut seen);
            values.retain(|&x| self.depends_of(x).innermost_loop() == Some(of.depth()));
            values
        };
        Some(Rounds {
            of,
            start: self.unpack(start),
            test: own(until),
            until,
            rest: own(next),
            next: self.unpack(next),
        })
    }

    /// Checks what the types of a call's operands do not settle. `written` counts the values in
    /// the bodies of loops, which a back end writes once for each loop that has them.
    fn check_call(
        &self,
        id: Self::Id,
        externs: &[Extern],
        written: &mut usize,
    ) -> Result<(), Diagnostic> {
        let operands = self.operands_of(id);
        let types = |pack: Self::Id| {
            let values = (self.op_of(pack) == Some(Op::Pack)).then(|| self.unpack(pack))?;
            let types: Vec<Type> = values.iter().map(|&x| self.type_of(x)).collect();
            let are_values = types.iter().all(|ty| ty.width() > 0);
            (are_values && types.len() <= limits::CARRIED_VALUES).then_some(types)
        };
        let Some(op) = self.op_of(id) else {
            return Ok(());
        };
        let fits = match op {
            Op::Extern(index) => externs.get(index.index()).is_some_and(|own| {
                let inputs = own.inputs.iter().map(|input| input.1).collect();
                own.ty == self.type_of(id) && types(operands[1]) == Some(inputs)
            }),
            Op::PerVertex => {
                let lacks = Depends::BEYOND_VERTICES | Depends::LOOPS;
                return self.check_stage(operands[0], lacks, "per_vertex");
            }
            Op::LoopResult(value) => {
                let start = matches!(self.op_of(operands[0]), Some(Op::Repeat(_)))
                    .then(|| types(self.operands_of(operands[0])[0]));
                start
                    .flatten()
                    .is_some_and(|x| x.get(value.position()) == Some(&value.ty))
            }
            Op::Repeat(own) => {
                let is_outer = |x| {
                    self.depends_of(x)
                        .innermost_loop()
                        .is_none_or(|depth| depth.0 < own.depth().0)
                };
                let state = types(operands[0]).filter(|_| is_outer(id) && is_outer(operands[0]));
                if state.is_some() && state == types(operands[2]) {
                    return self.check_rounds(id, 1, written);
                }
                false
            }
            _ => true,
        };
        let misfit = || {
            Diagnostic::error(
                Code::TypeMismatch,
                format!("`{op}` does not fit its arguments"),
            )
        };
        fits.then_some(()).ok_or_else(misfit)
    }

    /// Checks that a result can be computed where it is wanted. A custom output has no port, and
    /// nor has an output of the surface.
    fn check_result(&self, id: Self::Id, port: Option<Port>, name: &str) -> Result<(), Diagnostic> {
        let is_bound = self.op_of(id).is_none() && self.depends_of(id) != Depends::VERTEX;
        if port == Some(Port::AlphaCutoff)
            && !is_bound
            && self.depends_of(id).rate() == Rate::Varying
        {
            let message =
                "`alpha_cutoff` must be a parameter, or depend on those of the material alone";
            return Err(Diagnostic::error(Code::Stage, message));
        }
        let unknown = port.map_or(Depends::LIGHT, Port::lacks) | Depends::LOOPS;
        self.check_stage(id, unknown, name)
    }

    /// Checks a loop that runs `outer` times. The recursion is as deep as loops nest.
    fn check_rounds(
        &self,
        id: Self::Id,
        outer: u32,
        written: &mut usize,
    ) -> Result<(), Diagnostic> {
        let Some(rounds) = self.rounds(id) else {
            return Ok(());
        };
        let total = outer.saturating_mul(rounds.of.count());
        *written += rounds.test.len() + rounds.rest.len();
        if total > limits::LOOP_ROUNDS {
            let limit = limits::LOOP_ROUNDS;
            let message = format!("nested loops run {total} rounds; the limit is {limit}");
            return Err(Diagnostic::error(Code::Limit, message));
        } else if *written > limits::NODES {
            let message = format!(
                "the loops have more than the limit of {} nodes",
                limits::NODES
            );
            return Err(Diagnostic::error(Code::Limit, message));
        }
        for value in rounds.body() {
            if let Some(Op::LoopState(state)) = self.op_of(value)
                && rounds.start.get(state.position()).map(|&x| self.type_of(x)) != Some(state.ty)
            {
                let message = "a loop reads a value that its state does not have";
                return Err(Diagnostic::error(Code::TypeMismatch, message));
            }
            self.check_rounds(value, total, written)?;
        }
        Ok(())
    }

    /// A value under `id` that brings in any of `unknown` by itself.
    fn culprit(&self, mut id: Self::Id, unknown: Depends) -> Option<Self::Id> {
        let brings = |id: &Self::Id| self.depends_of(*id).intersects(unknown);
        while let Some(operand) = self.operands_of(id).iter().copied().find(brings) {
            id = operand;
        }
        Some(id).filter(brings)
    }

    /// Checks that `id` can be computed for `user`, where nothing of `unknown` is at hand.
    fn check_stage(&self, id: Self::Id, unknown: Depends, user: &str) -> Result<(), Diagnostic> {
        // A loop's body reads its state by right, so that is the last thing to blame.
        let culprit = (self.culprit(id, unknown.without(Depends::LOOPS)))
            .or_else(|| self.culprit(id, unknown));
        let Some((op, depends)) = culprit.and_then(|x| Some((self.op_of(x)?, self.depends_of(x))))
        else {
            return Ok(());
        };
        let cause = if depends.intersects(Depends::LIGHT) {
            "only a lobe knows a light"
        } else if depends.intersects(Depends::PIXEL) {
            "the vertex stage has no pixels"
        } else {
            "it has a value only inside its loop"
        };
        let message = format!("`{user}` cannot use `{}`: {cause}", op.name());
        Err(Diagnostic::error(Code::Stage, message))
    }
}

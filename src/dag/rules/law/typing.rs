//! The types at which a law can apply. A variable has none of its own, unless a condition says so.

use smallvec::SmallVec;

use super::read::Reading;
use super::{Condition, Law, MOST_ARGUMENTS, Term};
use crate::diagnostic::{Code, Diagnostic};
use crate::formula::Fault;
use crate::op::Op;
use crate::op::signature::Accepts;
use crate::value::Type;

/// The type of each term, or the first term that has none.
type Typing = Result<Vec<Type>, (usize, Diagnostic)>;

/// The types in which `op` takes arguments that have these.
pub(super) fn converted(op: Op, given: &[Type]) -> SmallVec<[Type; MOST_ARGUMENTS]> {
    let widest = given.iter().map(|ty| ty.width()).max().unwrap_or(0);
    let given = given.iter().enumerate();
    given
        .map(|(at, &ty)| op.converted(at, ty, widest))
        .collect()
}

impl Law<'_> {
    /// Each way to make some variables scalars and the others vectors of one width, or booleans.
    pub(super) fn typings(&self) -> impl Iterator<Item = Typing> {
        use Type::*;
        let demands = Vec::from_iter(self.variables().map(|at| self.demand(at)));
        let choices = 0..1usize << demands.len();
        let wides = [Float, Float2, Float3, Float4, Bool].into_iter();
        let all = wides.flat_map(move |wide| choices.clone().map(move |choice| (wide, choice)));
        all.map(move |(wide, choice)| {
            let demands = demands.iter().enumerate();
            self.typing(demands.map(|(at, own)| own.unwrap_or([wide, Float])[choice >> at & 1]))
        })
    }

    /// The two types that a variable is tried at, if a condition or the left side decides that.
    fn demand(&self, variable: usize) -> Option<[Type; 2]> {
        let stated = self
            .conditions_on(variable)
            .find_map(|condition| match condition {
                Condition::Is(ty) => Some([ty; 2]),
                _ => None,
            });
        let of_user = |user: &Term| {
            let uses = user
                .arguments()
                .iter()
                .zip(user.op()?.declaration().arguments);
            let mut uses = uses.filter(|&(&place, _)| usize::from(place) == variable);
            uses.find_map(|(_, &(_, accepts))| match accepts {
                Accepts::Discrete => Some([Type::Bool, Type::Int]),
                _ => accepts.exact().map(|ty| [ty; 2]),
            })
        };
        stated.or_else(|| {
            self.terms[..=usize::from(self.left)]
                .iter()
                .find_map(of_user)
        })
    }

    fn typing(&self, mut variables: impl Iterator<Item = Type>) -> Typing {
        let mut types: Vec<Type> = Vec::with_capacity(self.terms.len());
        for (at, term) in self.terms.iter().enumerate() {
            let ty = match term {
                Term::Variable => variables.next().expect("each variable is given a type"),
                Term::Literal(value) => value.ty(),
                Term::Call(op, _) => {
                    let given = term.arguments().iter().map(|&x| types[usize::from(x)]);
                    let taken = converted(*op, &Vec::from_iter(given));
                    op.typecheck(&taken).map_err(|error| (at, error.into()))?
                }
            };
            types.push(ty);
        }
        let [left, right] = [self.left, self.right].map(|at| types[usize::from(at)]);
        if left == right || left.is_float() && matches!(right, Type::Int | Type::Float) {
            return Ok(types);
        }
        let message = format!("the left side is {left}, and the right is {right}");
        Err((types.len(), Diagnostic::error(Code::TypeMismatch, message)))
    }
}

impl<'t> Reading<'t> {
    /// Refuses a law that has no typing, with the fault of the first that came furthest.
    pub(super) fn check_types(&self) -> Result<(), Fault<'t>> {
        let law = self.law();
        let mut furthest: Option<(usize, Diagnostic)> = None;
        for typing in law.typings() {
            match typing {
                Ok(_) => return Ok(()),
                Err(fault) if furthest.as_ref().is_none_or(|x| x.0 < fault.0) => {
                    furthest = Some(fault)
                }
                Err(_) => {}
            }
        }
        furthest.map_or(Ok(()), |(at, error)| {
            let part = self.parts.get(at).copied().unwrap_or(self.text);
            Err(Fault { part, error })
        })
    }
}

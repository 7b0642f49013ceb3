//! Laws that are written as text, in the language of `docs/rules.md`.
//!
//! `read` makes a [`Law`] of a line, and `apply` rewrites with it. The built-in `.rules` files are
//! read ahead of time, into `tables`, so that no program parses them.

mod apply;
mod file;
mod fuel;
#[cfg(test)]
mod generate;
mod read;
mod risk;
mod samples;
pub(super) mod tables;
mod typing;
mod verify;

pub(super) use file::read_file;
pub(in crate::dag) use fuel::Fuel;
pub use verify::{Finding, Verdict};

use super::Assume;
use super::declare::Shape;
use crate::op::Op;
use crate::value::{Type, Value};

/// The position of a term in its law.
type Place = u8;

/// The most arguments of an op that gives a value.
const MOST_ARGUMENTS: usize = 6;

/// Two sides as one list, in which each term follows its arguments.
#[derive(Clone, Copy, Debug)]
pub(super) struct Law<'a> {
    /// The left side comes first, and is a tree but for its variables. The right may use its terms.
    terms: &'a [Term],
    /// The whole of each side. The left is a call.
    left: Place,
    right: Place,
    conditions: &'a [(Place, Condition)],
    assume: Assume,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    Variable,
    Literal(Value),
    Call(Op, Places),
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Places {
    count: u8,
    places: [Place; MOST_ARGUMENTS],
}

/// What must be known of a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Condition {
    Constant,
    NotVarying,
    Varying,
    /// Its rate is below that of this variable.
    SlowerThan(Place),
    Is(Type),
    /// Each lane that is not NaN lies between these, or on one.
    Within(f32, f32),
}

impl Term {
    const fn call(op: Op, arguments: &[Place]) -> Term {
        let (count, mut places) = (arguments.len() as u8, [0; MOST_ARGUMENTS]);
        let (used, _) = places.split_at_mut(arguments.len());
        used.copy_from_slice(arguments);
        Term::Call(op, Places { count, places })
    }

    #[inline]
    const fn arguments(&self) -> &[Place] {
        match self {
            Term::Call(_, own) => own.places.split_at(own.count as usize).0,
            Term::Variable | Term::Literal(_) => &[],
        }
    }

    const fn op(&self) -> Option<Op> {
        match self {
            Term::Call(op, _) => Some(*op),
            Term::Variable | Term::Literal(_) => None,
        }
    }
}

impl Law<'_> {
    /// The op of the whole left side.
    pub const fn op(&self) -> Op {
        let op = self.terms[self.left as usize].op();
        op.expect("a left side is a call")
    }

    /// What `dispatch` can tell of the left side's argument at `position`.
    pub const fn shape(&self, position: usize) -> Shape {
        let arguments = self.terms[self.left as usize].arguments();
        if position >= arguments.len() {
            return Shape::Any;
        }
        let place = arguments[position];
        match self.terms[place as usize] {
            Term::Call(op, _) => Shape::Call(op.kind()),
            Term::Literal(value) if value.ty().width() == 1 => Shape::Literal(value.lanes()[0]),
            Term::Literal(_) => Shape::Constant,
            Term::Variable => self.shape_of_variable(place),
        }
    }

    const fn shape_of_variable(&self, variable: Place) -> Shape {
        let mut rest = self.conditions;
        while let [(place, condition), later @ ..] = rest {
            match condition {
                _ if *place != variable => {}
                Condition::Constant => return Shape::Constant,
                Condition::NotVarying | Condition::SlowerThan(_) => return Shape::NotVarying,
                _ => {}
            }
            rest = later;
        }
        Shape::Any
    }

    fn variables(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.terms.len()).filter(|&at| self.terms[at] == Term::Variable)
    }

    fn conditions_on(&self, variable: usize) -> impl Iterator<Item = Condition> {
        let conditions = self.conditions.iter();
        conditions.filter_map(move |&(at, own)| (usize::from(at) == variable).then_some(own))
    }
}

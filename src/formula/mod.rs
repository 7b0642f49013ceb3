//! Infix text: the language of a graph asset's `expr`, and of the laws of rules.
//!
//! A formula is a flat list in which each term follows its arguments, so its users are loops.

mod lines;
mod parse;
mod token;

use std::ops::Range;

use smallvec::SmallVec;

use crate::diagnostic::{Code, Diagnostic};
use crate::op::{Op, Swizzle};
use crate::value::Value;
pub(crate) use lines::{Fault, is_name, read_lines};

/// Parsed infix text, such as `lerp(a, b, 0.5).xy * 2`.
///
/// ```
/// use matdag::{Builder, Formula, Step, Value};
///
/// let builder = Builder::default();
/// let result = Formula::parse("max(side * side, 4) - 1")?.fold(|step, arguments| match step {
///     Step::Literal(value) => builder.constant(value),
///     Step::Op(op) => builder.apply(op, arguments),
///     _ => builder.constant(3.0),
/// })?;
/// assert_eq!(result.value(), Some(Value::Float(8.0)));
/// # Ok::<(), matdag::FormulaError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Formula<'t> {
    text: &'t str,
    /// Never empty. The last is the whole.
    terms: Vec<Term<'t>>,
}

/// One subexpression. Its strings are slices of the formula's text, which gives their place.
#[derive(Clone, Debug)]
pub(crate) struct Term<'t> {
    pub kind: TermKind<'t>,
    pub text: &'t str,
    /// The input that it is passed to, as in `power: 5`.
    pub label: Option<&'t str>,
    /// Earlier terms.
    pub arguments: SmallVec<[u32; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TermKind<'t> {
    Literal(Value),
    Name(&'t str),
    /// An operator, or the brackets of a vector.
    Operator(Op),
    /// A call of what has this name, which may have dots.
    Call(&'t str),
    /// Lanes, a result, a column or an enum's value, picked from the one argument.
    Member(&'t str),
}

/// What [`Formula::fold`] meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Step<'t> {
    /// A number, a vector of numbers, or a boolean.
    Literal(Value),
    /// A name, to which the caller gives a meaning.
    Name(&'t str),
    /// An operator, a swizzle or a call of an op.
    Op(Op),
}

/// A fault in a formula, with its place in the text.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{diagnostic}")]
pub struct FormulaError {
    diagnostic: Diagnostic,
    span: Range<usize>,
}

impl FormulaError {
    /// The fault at `part`, which is a slice of `text`.
    fn new(text: &str, part: &str, diagnostic: Diagnostic) -> FormulaError {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let span = start..start + part.len();
        FormulaError { diagnostic, span }
    }

    /// The range of bytes in the formula's text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

/// The cause alone: whoever knows the formula's file adds the place.
impl From<FormulaError> for Diagnostic {
    fn from(error: FormulaError) -> Diagnostic {
        error.diagnostic
    }
}

impl<'t> Formula<'t> {
    /// Reads `text`, up to its first fault of syntax.
    pub fn parse(text: &'t str) -> Result<Formula<'t>, FormulaError> {
        Formula::parse_until(text, &[""], "an operator").map(|(formula, _)| formula)
    }

    /// Reads the start of `text`, and gives the rest, whose first token is one of `ends`. The end
    /// of the text is `""`. If any other token follows, the fault says what was `wanted`.
    pub(crate) fn parse_until(
        text: &'t str,
        ends: &[&str],
        wanted: &str,
    ) -> Result<(Formula<'t>, &'t str), FormulaError> {
        parse::terms(text, ends, wanted).map(|(terms, rest)| (Formula { text, terms }, rest))
    }

    pub(crate) fn text(&self) -> &'t str {
        self.text
    }

    pub(crate) fn terms(&self) -> &[Term<'t>] {
        &self.terms
    }

    /// Calls `make` for each subexpression, with what it gave for the arguments, and returns what
    /// it gives for the whole. Every call must be of an op, with its arguments in order.
    pub fn fold<T: Clone>(
        &self,
        mut make: impl FnMut(Step<'t>, &[T]) -> T,
    ) -> Result<T, FormulaError> {
        let mut made: Vec<T> = Vec::with_capacity(self.terms.len());
        for term in &self.terms {
            let step = self.step(term)?;
            let arguments = term.arguments.iter().map(|&at| made[at as usize].clone());
            let arguments: SmallVec<[T; 4]> = arguments.collect();
            made.push(make(step, &arguments));
        }
        Ok(made.swap_remove(self.terms.len() - 1))
    }

    pub(crate) fn step(&self, term: &Term<'t>) -> Result<Step<'t>, FormulaError> {
        let fault = |part, error| FormulaError::new(self.text, part, error);
        if let Some(label) = term.label {
            let error = Diagnostic::error(Code::Syntax, "arguments go in order here, not by name");
            return Err(fault(label, error));
        }
        match term.kind {
            TermKind::Literal(value) => Ok(Step::Literal(value)),
            TermKind::Name(name) => Ok(Step::Name(name)),
            TermKind::Operator(op) => Ok(Step::Op(op)),
            TermKind::Call(name) => Op::from_name(name).map(Step::Op).ok_or_else(|| {
                let error = Diagnostic::error(Code::UnknownOp, format!("there is no op `{name}`"));
                let names = Op::FIXED.iter().map(|op| op.name());
                fault(name, error.suggesting(name, names))
            }),
            TermKind::Member(lanes) => match Swizzle::parse(lanes) {
                Some(swizzle) => Ok(Step::Op(Op::Swizzle(swizzle))),
                None => {
                    let message = format!("`{lanes}` is not {SWIZZLE}");
                    let error = Diagnostic::error(Code::InvalidValue, message);
                    Err(fault(term.text, error))
                }
            },
        }
    }
}

/// The value of a name that every formula knows.
pub(crate) fn named_constant(name: &str) -> Option<Value> {
    match name {
        "pi" => Some(std::f32::consts::PI.into()),
        "tau" => Some(std::f32::consts::TAU.into()),
        _ => None,
    }
}

/// What a message calls a swizzle.
pub(crate) const SWIZZLE: &str = "one to four letters from `xyzw` or `rgba`";

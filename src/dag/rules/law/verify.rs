//! Looking for values at which the two sides of a law differ.

use std::collections::BTreeSet;
use std::fmt;
use std::iter::{repeat, repeat_n};

use fastrand::Rng;
use smallvec::SmallVec;

use super::read::Reading;
use super::risk::Rounds;
use super::typing::converted;
use super::{Assume, Law, MOST_ARGUMENTS, Term, samples};
use crate::dag::rules::{CLOSURES, Rule};
use crate::dag::{BuildOptions, Builder, Expr, Math};
use crate::named_enum::named_enum;
use crate::op::Op;
use crate::value::{Type, Value};

/// The tries for a law, which its typings share, and the fewest for one typing.
const TRIES: (usize, usize) = (1024, 32);
/// So many tries must meet the law's assumption.
const ENOUGH: usize = 20;
/// How often the sides are computed with other roundings, to see what rounding can explain.
const SHAKES: usize = 32;
/// What the sides may differ by in any case, as a part of the largest lane.
const TOLERANCE: f32 = 16.0 * f32::EPSILON;

named_enum! {
    /// What [`Rule::verify`] makes of a law.
    pub enum Finding {
        /// The sides agree on all the values that were tried.
        Holds = "holds",
        /// They differ by more than the law's assumption allows.
        False = "false",
        /// They agree, but a built-in rule rewrites part of the left side before it can match.
        Unreachable = "unreachable",
        /// They cannot be compared.
        Untested = "untested",
    }
}

/// The outcome of testing one law. Its `Display` form is a short report.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The name of the law's rule.
    pub rule: &'static str,
    /// The law.
    pub law: &'static str,
    /// What was found.
    pub finding: Finding,
    /// The counterexample or the reason; empty for a law that holds.
    pub detail: String,
}

impl Verdict {
    /// Whether there is a counterexample.
    pub fn is_false(&self) -> bool {
        self.finding == Finding::False
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Verdict {
            rule,
            law,
            finding,
            detail,
        } = self;
        match finding {
            Finding::Holds => write!(f, "`{rule}` holds: {law}"),
            _ => write!(f, "`{rule}` is {finding}: {law}\n    {detail}"),
        }
    }
}

impl Rule {
    /// Tests each law on a thousand seeded sets of values, at each width, as far as the rule's
    /// assumption and the law's conditions allow. That finds most false laws, and proves none.
    ///
    /// ```
    /// let mut rules = matdag::dag::RuleSet::none();
    /// rules.load(&matdag::Source::from_text("new.rules", "drop-abs: abs(x) => x"))?;
    /// assert!(rules.loaded().flat_map(|rule| rule.verify()).all(|verdict| verdict.is_false()));
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn verify(&self) -> Vec<Verdict> {
        let verdict = |law| {
            let (finding, detail) = match Reading::new(law) {
                _ if self.group == CLOSURES => (Finding::Untested, "a closure has no value".into()),
                Err(fault) => (Finding::Untested, fault.error.message().into()),
                Ok(mut reading) => {
                    reading.assume = self.assume;
                    reading.examine(self.is_text())
                }
            };
            Verdict {
                rule: self.name,
                law,
                finding,
                detail,
            }
        };
        self.laws().map(verdict).collect()
    }
}

impl Reading<'_> {
    fn examine(&self, is_pattern: bool) -> (Finding, String) {
        let law = self.law();
        let mut ops = law.terms.iter().filter_map(Term::op);
        if let Some(op) = ops.find(|op| op.declaration().varying && !op.is_input()) {
            return (
                Finding::Untested,
                format!("`{op}` needs more than its arguments' values"),
            );
        }
        let typings = BTreeSet::from_iter(law.typings().flatten());
        let tries = (TRIES.0 / typings.len()).max(TRIES.1);
        let (rng, mut fair) = (&mut Rng::with_seed(1), 0);
        let each = |count| typings.iter().flat_map(move |types| repeat_n(types, count));
        // Simple values go first, and most of all at the narrowest types.
        let narrowest = typings.iter().take(1).cycle().take(TRIES.0 / 8);
        let simple = narrowest.chain(each(tries / 8)).zip(repeat(true));
        for (types, is_simple) in simple.chain(each(tries - tries / 4).zip(repeat(false))) {
            let values = law.try_values(types, is_simple, rng);
            let Some(values) = values.filter(|values| law.is_assumed(values)) else {
                continue;
            };
            if !law.agrees(&values, rng) {
                return (Finding::False, self.counterexample(&values));
            }
            fair += 1;
        }
        let rewritten = || {
            let parts = typings.iter().map(|types| self.rewritten_part(types));
            parts.collect::<Option<Vec<_>>>()?.pop()
        };
        match is_pattern.then(rewritten).flatten() {
            _ if fair < ENOUGH => (
                Finding::Untested,
                "too few values meet its conditions and assumption".into(),
            ),
            Some(detail) => (Finding::Unreachable, detail),
            None => (Finding::Holds, String::new()),
        }
    }

    fn counterexample(&self, values: &[Value]) -> String {
        let law = self.law();
        let mut seen = BTreeSet::new();
        let is_leaf = |term: &Term| *term == Term::Variable || term.op().is_some_and(Op::is_input);
        let leaves =
            (0..values.len()).filter(|&at| is_leaf(&law.terms[at]) && seen.insert(self.parts[at]));
        let given = Vec::from_iter(leaves.map(|at| format!("{} = {}", self.parts[at], values[at])));
        let [left, right] = law.sides(values);
        format!(
            "with {}, the left side is {left} and the right is {right}",
            given.join(", ")
        )
    }

    /// Says which inner call of the left side no graph has, whatever the level of math.
    fn rewritten_part(&self, types: &[Type]) -> Option<String> {
        let builder = Builder::new(&BuildOptions {
            math: Math::Strict,
            provenance: true,
            ..BuildOptions::default()
        });
        let law = self.law();
        let mut made: Vec<Expr<'_>> = Vec::new();
        for (at, term) in law.terms[..usize::from(law.left)].iter().enumerate() {
            let arguments = Vec::from_iter(term.arguments().iter().map(|&x| made[usize::from(x)]));
            made.push(match *term {
                Term::Variable => {
                    builder.parameter(self.parts[at], Value::from_lanes(types[at], [0.0; 4]))
                }
                Term::Literal(value) => builder.constant(value),
                Term::Call(op, _) => builder.apply(op, &arguments),
            });
            if made[at].op() != term.op() {
                let rule = *builder.provenance.as_ref()?.borrow().fired.last()?;
                return Some(format!(
                    "`{rule}` rewrites `{}` before the law sees it",
                    self.parts[at]
                ));
            }
        }
        None
    }
}

impl Law<'_> {
    /// The value of each term, for random variables and inputs.
    fn try_values(&self, types: &[Type], is_simple: bool, rng: &mut Rng) -> Option<Vec<Value>> {
        let (mut values, point) = (Vec::with_capacity(types.len()), rng.u64(..));
        for (at, term) in self.terms.iter().enumerate() {
            values.push(match *term {
                Term::Variable => self.sample(at, types[at], is_simple, rng)?,
                Term::Literal(value) => value,
                Term::Call(op, _) if op.is_input() => samples::input(op, types[at], point)?,
                Term::Call(op, _) => evaluate(op, arguments(term, &values))?,
            });
        }
        Some(values)
    }

    /// The left side's value, and the right's in the same type.
    fn sides(&self, values: &[Value]) -> [Value; 2] {
        let [left, right] = [self.left, self.right].map(|at| values[usize::from(at)]);
        [left, Value::from_lanes(left.ty(), right.broadcast())]
    }

    /// Whether the law makes a claim for these values. Unless it assumes nothing, that takes a
    /// finite left side with no NaN in it, and no overflow or underflow on either side.
    fn is_assumed(&self, values: &[Value]) -> bool {
        let is_in_range = |(term, value): (&Term, &Value)| {
            let scales = matches!(
                term.op(),
                Some(Op::Multiply | Op::Divide | Op::Pow | Op::Exp | Op::Exp2)
            );
            value.components().enumerate().all(|(lane, x)| {
                let was_normal =
                    || arguments(term, values).all(|x| x.broadcast()[lane].is_normal());
                match x == 0.0 || x.is_infinite() {
                    true => !(scales && was_normal()),
                    false => x.is_nan() || (1e-18..1e18).contains(&x.abs()),
                }
            })
        };
        let left = &values[..=usize::from(self.left)];
        self.assume == Assume::Nothing
            || self.sides(values)[0].is_finite()
                && !left.iter().flat_map(Value::components).any(f32::is_nan)
                && self.terms.iter().zip(values).all(is_in_range)
    }

    fn agrees(&self, values: &[Value], rng: &mut Rng) -> bool {
        let [left, right] = self.sides(values);
        let (gap, size) = (
            distance(left, right),
            left.components().map(f32::abs).fold(0.0, f32::max),
        );
        let explains = |_| {
            let shaken = self.shaken(values, rng).map(|values| self.sides(&values));
            shaken.is_some_and(|[a, b]| gap <= 4.0 * (distance(a, left) + distance(b, right)))
        };
        match self.assume {
            Assume::Nothing => left.is_identical(&right),
            Assume::Finite => gap == 0.0,
            Assume::Rounding => {
                right.is_finite() && (gap <= TOLERANCE * size || (0..SHAKES).any(explains))
            }
        }
    }

    /// The values again, with each rounding going another way.
    fn shaken(&self, values: &[Value], rng: &mut Rng) -> Option<Vec<Value>> {
        let mut shake = |value: Value, does: bool| {
            let nudge = |x: f32| x * (1.0 + f32::from(rng.i8(-2..=2)) * f32::EPSILON);
            match does && value.ty().is_float() {
                true => Value::from_lanes(value.ty(), value.lanes().map(nudge)),
                false => value,
            }
        };
        let mut values = values.to_vec();
        for (at, term) in self.terms.iter().enumerate() {
            if let Some(op) = term.op().filter(|op| !op.is_input()) {
                let given = arguments(term, &values).enumerate();
                let value = evaluate(
                    op,
                    given.map(|(at, x)| shake(x, self.rounds_argument(term, at))),
                )?;
                let is_exact = op == Op::Add && is_exact_sum(value, arguments(term, &values));
                values[at] = shake(value, !is_exact && self.rounds(term) != Rounds::Nothing);
            }
        }
        Some(values)
    }
}

fn arguments(term: &Term, values: &[Value]) -> impl Iterator<Item = Value> {
    term.arguments().iter().map(|&at| values[usize::from(at)])
}

/// Such a sum excuses no tie, as in `floor(2.5 + 0.5)`.
fn is_exact_sum(sum: Value, terms: impl Iterator<Item = Value>) -> bool {
    let lanes = |value: Value| value.broadcast().map(f64::from);
    let mut rest = lanes(sum);
    for term in terms.map(lanes) {
        rest = std::array::from_fn(|lane| rest[lane] - term[lane]);
    }
    rest[..sum.ty().width()].iter().all(|&x| x == 0.0)
}

/// `op` of these, converted as the builder would.
fn evaluate(op: Op, arguments: impl Iterator<Item = Value>) -> Option<Value> {
    let mut arguments = SmallVec::<[Value; MOST_ARGUMENTS]>::from_iter(arguments);
    op.evaluate(&arguments).or_else(|| {
        let types = converted(op, &Vec::from_iter(arguments.iter().map(Value::ty)));
        for (argument, ty) in arguments.iter_mut().zip(types) {
            *argument = Value::from_lanes(ty, argument.broadcast());
        }
        op.evaluate(&arguments)
    })
}

/// The largest difference between two lanes; infinite for a NaN.
fn distance(a: Value, b: Value) -> f32 {
    let lanes = a.components().zip(b.components());
    lanes
        .map(|(a, b)| (a - b).abs().min(f32::INFINITY))
        .fold(0.0, f32::max)
}

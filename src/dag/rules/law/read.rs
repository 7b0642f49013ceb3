//! Reading `left => right if conditions assumes assumption`.

use smallvec::SmallVec;

use super::{Assume, Condition, Law, MOST_ARGUMENTS, Place, Term};
use crate::diagnostic::Code;
use crate::formula::{Fault, Formula, Step, named_constant};
use crate::limits;
use crate::op::Op;
use crate::value::{Type, Value};

/// A law, with the text that each of its terms came from.
pub(super) struct Reading<'t> {
    /// All but the assumption.
    pub text: &'t str,
    pub parts: Vec<&'t str>,
    pub assume: Assume,
    terms: Vec<Term>,
    left: Place,
    right: Place,
    conditions: Vec<(Place, Condition)>,
    variables: Vec<(&'t str, Place)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

const CONDITIONS: &str = "a condition is like `x in 0..1`, `x > 0`, `a is uniform`, \
    `a is slower than x` or `s is float`";

impl<'t> Reading<'t> {
    pub fn new(line: &'t str) -> Result<Reading<'t>, Fault<'t>> {
        let formula = |text: &'t str, ends, wanted| {
            Formula::parse_until(text, ends, wanted).map_err(|error| Fault::of_formula(text, error))
        };
        let (left, rest) = formula(line, &["=>"], "an operator or `=>`")?;
        let rest = &rest["=>".len()..];
        let (right, rest) = formula(
            rest,
            &["", "if", "assumes"],
            "an operator, `if` or `assumes`",
        )?;
        let (conditions, assumed) = split_at_word(rest, "assumes");
        let mut reading = Reading {
            text: line[..line.len() - rest.len() + conditions.len()].trim_end(),
            parts: Vec::new(),
            assume: assumed.map_or(Ok(Assume::Rounding), assumption)?,
            terms: Vec::new(),
            left: 0,
            right: 0,
            conditions: Vec::new(),
            variables: Vec::new(),
        };
        within(
            line,
            "terms",
            left.terms().len() + right.terms().len(),
            limits::LAW_TERMS,
        )?;
        reading.left = reading.side(&left, Side::Left)?;
        reading.check_left()?;
        reading.right = reading.side(&right, Side::Right)?;
        let lists = conditions.strip_prefix("if").into_iter();
        let clauses = lists.flat_map(|list| list.split(',').flat_map(|x| x.split("&&")));
        for mut clause in clauses {
            while let (first, Some(rest)) = split_at_word(clause, "and") {
                reading.condition(first.trim())?;
                clause = rest;
            }
            reading.condition(clause.trim())?;
        }
        reading.check_types()?;
        Ok(reading)
    }

    pub fn law(&self) -> Law<'_> {
        Law {
            terms: &self.terms,
            left: self.left,
            right: self.right,
            conditions: &self.conditions,
            assume: self.assume,
        }
    }

    /// Adds the terms of a side, and gives the place of the whole.
    fn side(&mut self, formula: &Formula<'t>, side: Side) -> Result<Place, Fault<'t>> {
        let mut places: Vec<Place> = Vec::new();
        for term in formula.terms() {
            let arguments = term.arguments.iter().map(|&at| places[at as usize]);
            let arguments: SmallVec<[Place; MOST_ARGUMENTS]> = arguments.collect();
            let step = formula.step(term);
            let place = match step.map_err(|error| Fault::of_formula(formula.text(), error))? {
                Step::Literal(value) => self.push(Term::Literal(value), term.text),
                Step::Name(name) => self.name(name, side)?,
                Step::Op(op) => self.call(op, &arguments, term.text, side)?,
            };
            places.push(place);
        }
        Ok(places[places.len() - 1])
    }

    fn push(&mut self, term: Term, part: &'t str) -> Place {
        self.terms.push(term);
        self.parts.push(part);
        (self.terms.len() - 1) as Place
    }

    fn name(&mut self, name: &'t str, side: Side) -> Result<Place, Fault<'t>> {
        if let Some(value) = named_constant(name) {
            return Ok(self.push(Term::Literal(value), name));
        }
        self.variable(name).or_else(|unknown| {
            if side == Side::Right {
                return Err(unknown);
            }
            within(
                name,
                "variables",
                self.variables.len() + 1,
                limits::LAW_VARIABLES,
            )?;
            let place = self.push(Term::Variable, name);
            self.variables.push((name, place));
            Ok(place)
        })
    }

    fn variable(&self, name: &'t str) -> Result<Place, Fault<'t>> {
        let known = self.variables.iter().find(|(own, _)| *own == name);
        known.map(|&(_, place)| place).ok_or_else(|| {
            let message = format!("`{name}` is not a variable of the left side");
            Fault::new(name, Code::UnknownName, message)
        })
    }

    fn call(
        &mut self,
        op: Op,
        arguments: &[Place],
        part: &'t str,
        side: Side,
    ) -> Result<Place, Fault<'t>> {
        let fault = |code, message: String| Err(Fault::new(part, code, message));
        if !Op::FIXED.contains(&op) && !matches!(op, Op::Swizzle(_) | Op::Construct) {
            return fault(
                Code::Unsupported,
                format!("a law is about values, not `{op}`"),
            );
        }
        if arguments.len() > MOST_ARGUMENTS {
            let message = format!("`{op}` cannot take {} arguments", arguments.len());
            return fault(Code::TypeMismatch, message);
        }
        // The builder folds these, so a graph has only the result.
        let literal = |&place: &Place| match self.terms[usize::from(place)] {
            Term::Literal(value) => Some(value),
            _ => None,
        };
        let literals: Option<Vec<Value>> = arguments.iter().map(literal).collect();
        if let Some(value) = literals.and_then(|literals| op.evaluate(&literals)) {
            if !value.is_finite() {
                return fault(Code::NonFinite, format!("`{part}` is {value}"));
            }
            let first = self.terms.len() - arguments.len();
            self.terms.truncate(first);
            self.parts.truncate(first);
            return Ok(self.push(Term::Literal(value), part));
        }
        let term = Term::call(op, arguments);
        if side == Side::Right {
            let left = usize::from(self.left);
            // It might not be known in the stage of the call that is rewritten.
            if op.declaration().varying && !self.terms[..=left].iter().any(|x| x.op() == Some(op)) {
                return fault(
                    Code::Stage,
                    format!("the left side has no `{op}`, so the right cannot"),
                );
            }
            let is_equal = |&at: &usize| at != left && self.terms[at] == term;
            if let Some(at) = (0..self.terms.len()).find(is_equal) {
                return Ok(at as Place);
            }
        }
        Ok(self.push(term, part))
    }

    fn check_left(&self) -> Result<(), Fault<'t>> {
        let left = usize::from(self.left);
        if self.terms[left].arguments().is_empty() {
            let message = "the left side must be a call whose arguments are not all literals";
            return Err(Fault::new(self.parts[left], Code::Syntax, message));
        }
        let ops = self.terms.iter().filter_map(Term::op);
        let commutative = ops.filter(|op| op.is_commutative()).count();
        let what = "commutative calls on its left side";
        within(
            self.parts[left],
            what,
            commutative,
            limits::LAW_COMMUTATIONS,
        )
    }

    fn condition(&mut self, clause: &'t str) -> Result<(), Fault<'t>> {
        let unreadable = || {
            let message = match clause {
                "" => "a condition is missing".to_owned(),
                _ => format!("`{clause}` is not a condition"),
            };
            Fault::new(clause, Code::Syntax, message).with_help(CONDITIONS)
        };
        let end = clause.find(|x: char| !x.is_alphanumeric() && x != '_');
        let (name, test) = clause.split_at(end.filter(|&end| end > 0).ok_or_else(unreadable)?);
        let test = test.trim_start();
        let conditions = match Vec::from_iter(test.split_whitespace())[..] {
            ["is", "slower", "than", other] => vec![Condition::SlowerThan(self.variable(other)?)],
            ["is", ref words @ ..] if !words.is_empty() => words
                .iter()
                .copied()
                .map(quality)
                .collect::<Result<_, _>>()?,
            _ => vec![bounds(test).ok_or_else(unreadable)??],
        };
        let place = self.variable(name)?;
        self.conditions
            .extend(conditions.into_iter().map(|own| (place, own)));
        within(
            clause,
            "conditions",
            self.conditions.len(),
            limits::LAW_TERMS,
        )
    }
}

fn within<'t>(part: &'t str, what: &str, count: usize, limit: usize) -> Result<(), Fault<'t>> {
    let message = || format!("the law has more {what} than the limit of {limit}");
    (count <= limit)
        .then_some(())
        .ok_or_else(|| Fault::new(part, Code::Limit, message()))
}

/// The text before the first `word` that stands alone, and any after it.
fn split_at_word<'t>(text: &'t str, word: &str) -> (&'t str, Option<&'t str>) {
    match text.split_whitespace().find(|&own| own == word) {
        Some(found) => {
            let (before, rest) = text.split_at(found.as_ptr().addr() - text.as_ptr().addr());
            (before, Some(&rest[word.len()..]))
        }
        None => (text, None),
    }
}

fn assumption(text: &str) -> Result<Assume, Fault<'_>> {
    let text = text.trim();
    Assume::from_name(text).ok_or_else(|| {
        let message = format!("`{text}` is not `nothing`, `finite` or `rounding`");
        Fault::new(text, Code::InvalidValue, message).with_help("the assumption ends the line")
    })
}

/// What a word after `is` asks for.
fn quality(word: &str) -> Result<Condition, Fault<'_>> {
    let rates = [
        ("constant", Condition::Constant),
        ("uniform", Condition::NotVarying),
        ("varying", Condition::Varying),
    ];
    let types = Type::ALL.iter().filter(|ty| ty.width() > 0);
    let known = rates
        .into_iter()
        .chain(types.map(|&ty| (ty.name(), Condition::Is(ty))));
    let found = known.clone().find(|&(name, _)| name == word);
    found.map(|(_, condition)| condition).ok_or_else(|| {
        Fault::new(
            word,
            Code::UnknownName,
            format!("`{word}` is no rate or type"),
        )
        .suggesting(known.map(|(name, _)| name))
        .with_help(CONDITIONS)
    })
}

/// `in LOW..HIGH`, or a comparison with a number; `None` if `test` is neither.
fn bounds(test: &str) -> Option<Result<Condition, Fault<'_>>> {
    const ENDLESS: f32 = f32::INFINITY;
    let signs = ["in ", ">=", "<=", ">", "<"];
    let (sign, rest) = signs
        .iter()
        .find_map(|&x| Some((x, test.strip_prefix(x)?)))?;
    let ends = match sign {
        ">=" => number(rest).map(|low| (low, ENDLESS)),
        "<=" => number(rest).map(|high| (-ENDLESS, high)),
        ">" => number(rest).map(|low| (low.next_up(), ENDLESS)),
        "<" => number(rest).map(|high| (-ENDLESS, high.next_down())),
        _ => {
            let (low, high) = rest.split_once("..")?;
            number(low).and_then(|low| Ok((low, number(high)?)))
        }
    };
    Some(ends.and_then(|(low, high)| match low <= high {
        true => Ok(Condition::Within(low, high)),
        false => Err(Fault::new(test, Code::InvalidValue, "the range is empty")),
    }))
}

/// A bound, such as `-0.5` or `pi / 2`.
fn number(text: &str) -> Result<f32, Fault<'_>> {
    let text = text.trim();
    let value = Formula::parse(text).and_then(|formula| {
        formula.fold(|step, arguments: &[Option<Value>]| match step {
            Step::Literal(value) => Some(value),
            Step::Name(name) => named_constant(name),
            Step::Op(op) => op.evaluate(&arguments.iter().copied().collect::<Option<Vec<_>>>()?),
        })
    });
    match value.map_err(|error| Fault::of_formula(text, error))? {
        Some(Value::Float(x)) if x.is_finite() => Ok(x),
        _ => Err(Fault::new(
            text,
            Code::InvalidValue,
            format!("`{text}` is not a number"),
        )),
    }
}

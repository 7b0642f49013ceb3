//! Finding the rules that may match a call, by a few table look-ups.
//!
//! Each node falls into a class, and tables built at compile time give the cases that accept an op,
//! or a class at an argument's position. Their intersection is nearly always empty.

use super::declare::{self, Shape};
use super::law::Law;
use super::{BUILT_IN, Method, RULE_COUNT};
use crate::dag::arena::{Body, Record};
use crate::dag::{Builder, Expr};
use crate::op::{Op, OpKind};
use crate::value::{Rate, Type};

const ZERO: usize = 0;
const ONE: usize = 1;
const OTHER_CONSTANT: usize = 2;
const PARAMETER: usize = 3;
/// From here each kind of op has two classes, the second for calls that vary.
const CALLS: usize = 4;
const CLASSES: usize = CALLS + 2 * OpKind::COUNT;

/// Arguments past these are not filtered.
const POSITIONS: usize = 4;

#[inline]
fn class(node: &Record, rate: Rate) -> usize {
    match node.body {
        Body::Call { op, .. } => {
            CALLS + 2 * op.kind() as usize + usize::from(rate == Rate::Varying)
        }
        Body::Constant(_) if node.range.low == node.range.high => literal_class(node.range.low),
        Body::Constant(_) => OTHER_CONSTANT,
        Body::Parameter(..) | Body::Temporary { .. } => PARAMETER,
    }
}

const fn literal_class(value: f32) -> usize {
    match value {
        0.0 => ZERO,
        1.0 => ONE,
        _ => OTHER_CONSTANT,
    }
}

const fn accepts(shape: Shape, class: usize) -> bool {
    match shape {
        Shape::Any | Shape::Lanewise => true,
        Shape::Literal(value) => class == literal_class(value),
        Shape::Constant => class < PARAMETER,
        Shape::NotVarying => class < CALLS || (class - CALLS).is_multiple_of(2),
        Shape::Call(kind) => class >= CALLS && (class - CALLS) / 2 == kind as usize,
    }
}

/// One law of a built-in rule.
#[derive(Clone, Copy)]
enum Case {
    Text(&'static Law<'static>),
    Code(&'static declare::Case),
}

impl Case {
    /// The case at `at` of the rule at this position, if it has so many.
    const fn of(rule: usize, at: usize) -> Option<Case> {
        match BUILT_IN[rule].method {
            Method::Text(laws) if at < laws.len() => Some(Case::Text(&laws[at])),
            Method::Cases(cases) if at < cases.len() => Some(Case::Code(&cases[at])),
            _ => None,
        }
    }

    const fn call(self) -> Shape {
        match self {
            Case::Text(law) => Shape::Call(law.op().kind()),
            Case::Code(case) => case.call,
        }
    }

    const fn argument(self, position: usize) -> Shape {
        match self {
            Case::Text(law) => law.shape(position),
            Case::Code(case) if position < case.arguments.len() => case.arguments[position],
            Case::Code(_) => Shape::Any,
        }
    }

    #[inline]
    fn apply<'b>(self, op: Op, arguments: &[Expr<'b>]) -> Option<Expr<'b>> {
        match self {
            Case::Text(law) => law.apply(arguments, false),
            Case::Code(case) => (case.apply)(op, arguments),
        }
    }
}

const CASE_COUNT: usize = {
    let (mut count, mut rule, mut at) = (0, 0, 0);
    while rule < RULE_COUNT {
        match Case::of(rule, at) {
            Some(_) => (count, at) = (count + 1, at + 1),
            None => (rule, at) = (rule + 1, 0),
        }
    }
    count
};

/// A bit for each case.
type CaseSet = [u64; CASE_COUNT.div_ceil(64)];

struct Tables {
    /// Each case with the position of its rule.
    cases: [(usize, Case); CASE_COUNT],
    /// By kind of op, then by whether the call gives a vector.
    by_op: [[CaseSet; 2]; OpKind::COUNT],
    by_argument: [[CaseSet; CLASSES]; POSITIONS],
}

static TABLES: Tables = {
    let mut tables = Tables {
        cases: [(0, Case::of(0, 0).expect("a rule has a law")); _],
        by_op: [[[0; _]; _]; _],
        by_argument: [[[0; _]; _]; _],
    };
    let (mut next, mut rule) = (0, 0);
    while rule < RULE_COUNT {
        let mut at = 0;
        while let Some(case) = Case::of(rule, at) {
            tables.enter(next, rule, case);
            (next, at) = (next + 1, at + 1);
        }
        rule += 1;
    }
    tables
};

impl Tables {
    const fn enter(&mut self, number: usize, rule: usize, case: Case) {
        self.cases[number] = (rule, case);
        let (word, bit) = (number / 64, 1 << (number % 64));
        if let Shape::Call(kind) = case.call() {
            self.by_op[kind as usize][0][word] |= bit;
            self.by_op[kind as usize][1][word] |= bit;
        }
        let mut ops = Op::FIXED;
        while let (Shape::Lanewise, [op, later @ ..]) = (case.call(), ops) {
            if op.declaration().lanewise {
                self.by_op[op.kind() as usize][1][word] |= bit;
            }
            ops = later;
        }
        let mut position = 0;
        while position < POSITIONS {
            let (shape, mut class) = (case.argument(position), 0);
            while class < CLASSES {
                if accepts(shape, class) {
                    self.by_argument[position][class][word] |= bit;
                }
                class += 1;
            }
            position += 1;
        }
    }

    #[inline(always)]
    fn narrow(&self, cases: CaseSet, position: usize, class: usize) -> CaseSet {
        let accepting = &self.by_argument[position][class];
        std::array::from_fn(|word| cases[word] & accepting[word])
    }
}

/// The name and result of the first rule that rewrites a call of type `ty`, whose arguments are
/// typechecked and in canonical order.
#[inline]
pub(in crate::dag) fn rewrite<'b>(
    builder: &'b Builder,
    op: Op,
    ty: Type,
    arguments: &[Expr<'b>],
) -> Option<(&'static str, Expr<'b>)> {
    let of_op = TABLES.by_op[op.kind() as usize][usize::from(ty.width() > 1)];
    let arena = builder.arena.borrow();
    let class = |argument: &Expr<'_>| class(&arena[argument.id()], argument.rate());
    let [in_order, exchanged] = match arguments {
        [] => return None,
        [a, b] if op.is_commutative() => {
            let both = |a, b| TABLES.narrow(TABLES.narrow(of_op, 0, a), 1, b);
            let (a, b) = (class(a), class(b));
            [both(a, b), both(b, a)]
        }
        _ => {
            let leading = arguments.iter().take(POSITIONS).enumerate();
            [
                leading.fold(of_op, |cases, (at, x)| TABLES.narrow(cases, at, class(x))),
                [0; _],
            ]
        }
    };
    drop(arena);
    let any = in_order
        .iter()
        .chain(&exchanged)
        .fold(0, |any, word| any | word);
    if any == 0 && !builder.options.rules.has_custom() {
        return None;
    }
    try_cases(builder, op, ty, arguments, &in_order, &exchanged)
}

#[inline(never)]
fn try_cases<'b>(
    builder: &'b Builder,
    op: Op,
    ty: Type,
    arguments: &[Expr<'b>],
    in_order: &CaseSet,
    exchanged: &CaseSet,
) -> Option<(&'static str, Expr<'b>)> {
    let (rules, math) = (&builder.options.rules, builder.options.math);
    let mut attempts = Attempts {
        builder,
        ty,
        is_deferred: false,
    };
    if rules.has_custom()
        && let Some(rewritten) = attempts.custom(op, arguments)
    {
        return Some(rewritten);
    }
    for (word, (&in_order, &exchanged)) in in_order.iter().zip(exchanged).enumerate() {
        let mut left = in_order | exchanged;
        while left != 0 {
            let bit = left.trailing_zeros() as usize;
            left &= left - 1;
            let (rule, case) = TABLES.cases[64 * word + bit];
            let Some(rule) = rules.built_in(rule, math) else {
                continue;
            };
            if in_order >> bit & 1 == 1
                && let Some(result) = attempts.run(|| case.apply(op, arguments))
            {
                return Some((rule.name, result));
            }
            if exchanged >> bit & 1 == 1
                && let Some(result) = attempts.run(|| case.apply(op, &[arguments[1], arguments[0]]))
            {
                return Some((rule.name, result));
            }
        }
    }
    builder.deferrals.is_asked.set(attempts.is_deferred);
    None
}

/// Tries rules on one call of type `ty`.
struct Attempts<'b> {
    builder: &'b Builder,
    ty: Type,
    /// Whether one wants to see the call again when its users are known.
    is_deferred: bool,
}

impl<'b> Attempts<'b> {
    #[inline]
    fn run(&mut self, rule: impl FnOnce() -> Option<Expr<'b>>) -> Option<Expr<'b>> {
        let result = self.builder.nested(|| Some(rule()?.widen(self.ty)));
        self.is_deferred |= self.builder.deferrals.is_asked.take();
        result.filter(|result| result.ty() == self.ty)
    }

    /// The rules that were added, which are in no table.
    #[inline(never)]
    fn custom(&mut self, op: Op, arguments: &[Expr<'b>]) -> Option<(&'static str, Expr<'b>)> {
        let builder = self.builder;
        if builder.rewrite_depth.get() == 0 {
            builder.fuel.refill();
        }
        let exchanged = op.is_commutative().then(|| [arguments[1], arguments[0]]);
        let orders = [Some(arguments), exchanged.as_ref().map(|pair| &pair[..])];
        let mut rules = builder.options.rules.custom(builder.options.math);
        rules.find_map(|rule| {
            let result = match rule.method {
                Method::Custom(apply) => self.run(|| apply(op, arguments)),
                Method::Text(laws) => laws.iter().filter(|law| law.op() == op).find_map(|law| {
                    let mut orders = orders.into_iter().flatten();
                    orders.find_map(|arguments| self.run(|| law.apply(arguments, true)))
                }),
                Method::Cases(_) | Method::Finish => None,
            };
            Some((rule.name, result?))
        })
    }
}

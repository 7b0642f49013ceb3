//! Rewrite rules, filed by topic. A rule is a line of a `.rules` file, which `law` reads. One that
//! needs code, or states its own change, is in the notation that `declare.rs` explains.
//!
//! A rule points one way, takes constant time, and never adds work for a pixel, however often the
//! operands that it looks into are used elsewhere. What needs use counts is in `finish`.

mod affine;
mod arithmetic;
mod change;
mod choice;
mod closures;
mod declare;
mod dispatch;
mod geometry;
mod idempotence;
mod inverses;
mod lanes;
mod law;
mod logic;
mod powers;
mod ranges;
mod reassociation;
mod set;

pub(super) use affine::Affine;
pub(super) use change::Change;
pub(super) use dispatch::rewrite;
pub(crate) use geometry::is_unit;
pub(super) use lanes::pick;
pub(super) use law::Fuel;
pub use law::{Finding, Verdict};
pub(super) use reassociation::{finite, product};
pub use set::RuleSet;

use super::{Expr, Math, finish};
use crate::named_enum::named_enum;
use crate::op::Op;

named_enum! {
    /// What a rule needs to be right. Fast math applies a built-in rule only where that holds, or
    /// where no result shows that it does not.
    pub enum Assume {
        /// Nothing: every bit is kept, and any NaN stays a NaN. Only these apply in strict math.
        Nothing = "nothing",
        /// No value is infinite or NaN, and the sign of a zero does not matter.
        Finite = "finite",
        /// That, and results may be rounded differently.
        Rounding = "rounding",
    }
}

/// Sees a call with its arguments, and may give the node that takes its place.
type Apply = for<'b> fn(Op, &[Expr<'b>]) -> Option<Expr<'b>>;

/// A named rewrite, with its laws and what they assume.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    name: &'static str,
    group: &'static str,
    /// One a line.
    laws: &'static str,
    assume: Assume,
    method: Method,
}

#[derive(Clone, Copy, Debug)]
enum Method {
    /// The laws themselves, as they were read.
    Text(&'static [law::Law<'static>]),
    /// One for each law.
    Cases(&'static [declare::Case]),
    Custom(Apply),
    /// A pass of the finishing rebuild.
    Finish,
}

/// The group of rules that have no other.
const CUSTOM: &str = "custom";
const CLOSURES: &str = closures::RULES[0].group;

/// Where two rules match a call, the earlier one fires.
const GROUPS: [&[Rule]; 18] = [
    law::tables::ARITHMETIC,
    arithmetic::RULES,
    law::tables::POWERS,
    powers::RULES,
    law::tables::IDEMPOTENCE,
    idempotence::RULES,
    law::tables::CHOICE,
    choice::RULES,
    law::tables::LOGIC,
    logic::RULES,
    inverses::RULES,
    geometry::RULES,
    ranges::RULES,
    lanes::RULES,
    law::tables::REASSOCIATION,
    reassociation::RULES,
    closures::RULES,
    finish::RULES,
];

const RULE_COUNT: usize = {
    let (mut count, mut group) = (0, 0);
    while group < GROUPS.len() {
        count += GROUPS[group].len();
        group += 1;
    }
    count
};

static BUILT_IN: [Rule; RULE_COUNT] = {
    let mut rules = [GROUPS[0][0]; RULE_COUNT];
    let (mut next, mut group) = (0, 0);
    while group < GROUPS.len() {
        let (_, free) = rules.split_at_mut(next);
        free.split_at_mut(GROUPS[group].len())
            .0
            .copy_from_slice(GROUPS[group]);
        next += GROUPS[group].len();
        group += 1;
    }
    rules
};

impl Rule {
    /// A rule of your own, in the group `custom`, for [`RuleSet::add`]. One that needs no code is
    /// simpler as text, for [`RuleSet::load`].
    ///
    /// `apply` sees each call that has arguments and does not fold. Those of a commutative op are
    /// in canonical order, so a constant comes last. What it builds is rewritten in turn. A scalar
    /// result is widened to the call's type, and a result of any other type is ignored. Unless
    /// math is strict, the rule is trusted wherever it matches.
    ///
    /// ```
    /// use matdag::dag::{Assume, Rule};
    /// use matdag::{BuildOptions, Op};
    ///
    /// let mut options = BuildOptions::default();
    /// options.rules.add(Rule::new("double", "x + x => x * 2", Assume::Nothing, |op, arguments| {
    ///     match (op, arguments) {
    ///         (Op::Add, &[x, y]) if x == y => Some(x * 2.0),
    ///         _ => None,
    ///     }
    /// }));
    /// ```
    pub const fn new(
        name: &'static str,
        law: &'static str,
        assume: Assume,
        apply: for<'b> fn(Op, &[Expr<'b>]) -> Option<Expr<'b>>,
    ) -> Rule {
        Rule {
            name,
            group: CUSTOM,
            laws: law,
            assume,
            method: Method::Custom(apply),
        }
    }

    /// The entry of a pass of the finishing rebuild.
    pub(super) const fn finishing(name: &'static str, assume: Assume, laws: &'static str) -> Rule {
        Rule {
            name,
            group: "finish",
            laws,
            assume,
            method: Method::Finish,
        }
    }

    /// The rules that come with the crate, in the order in which they are tried.
    pub fn built_in() -> &'static [Rule] {
        &BUILT_IN
    }

    /// What switches, traces and reports call the rule.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The topic that the rule is filed under. It can be switched as a whole.
    pub const fn group(&self) -> &'static str {
        self.group
    }

    /// What the rule does, such as `x * 1 => x`.
    pub fn laws(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.laws.lines()
    }

    /// What the laws assume.
    pub const fn assumes(&self) -> Assume {
        self.assume
    }

    /// Whether the laws are all that there is to the rule. Otherwise it is code, and they are
    /// examples of what that does.
    pub const fn is_text(&self) -> bool {
        matches!(self.method, Method::Text(_))
    }

    fn holds_in(&self, math: Math) -> bool {
        math != Math::Strict || self.assume == Assume::Nothing
    }
}

//! Which rules are switched on.

use super::{BUILT_IN, RULE_COUNT, Rule};
use crate::dag::Math;
use crate::diagnostic::{Code, Diagnostic};

/// The name that switches every rule.
const EVERY_RULE: &str = "rules";

/// A choice of the built-in rules, and any rules of your own.
/// [`BuildOptions::disable`](crate::BuildOptions::disable) switches them by name.
#[derive(Clone, Debug)]
pub struct RuleSet {
    /// A bit for each built-in rule that is on.
    built_in: u128,
    custom: Vec<(Rule, bool)>,
}

impl RuleSet {
    /// Every built-in rule.
    pub const fn all() -> RuleSet {
        RuleSet {
            built_in: u128::MAX >> (128 - RULE_COUNT),
            custom: Vec::new(),
        }
    }

    /// No rule.
    pub const fn none() -> RuleSet {
        RuleSet {
            built_in: 0,
            custom: Vec::new(),
        }
    }

    /// Adds a rule made by [`Rule::new`]. It is tried before the built-in ones.
    pub fn add(&mut self, rule: Rule) {
        self.custom.push((rule, true));
    }

    /// Switches a rule off.
    pub(crate) fn remove(&mut self, rule: &Rule) {
        // A rule that the set does not have is off already.
        drop(self.switch(rule.name, false));
    }

    /// The rules that are on and hold in `math`.
    pub fn active(&self, math: Math) -> impl Iterator<Item = &Rule> {
        let built_in = (0..RULE_COUNT).filter_map(move |at| self.built_in(at, math));
        self.custom(math)
            .chain(built_in.map(|rule| -> &Rule { rule }))
    }

    #[inline]
    pub(in crate::dag) fn is_empty(&self) -> bool {
        self.built_in == 0 && self.custom.is_empty()
    }

    pub(crate) fn has_custom(&self) -> bool {
        !self.custom.is_empty()
    }

    #[inline]
    pub(super) fn custom(&self, math: Math) -> impl Iterator<Item = &Rule> {
        let active = self
            .custom
            .iter()
            .filter(move |(rule, on)| *on && rule.holds_in(math));
        active.map(|(rule, _)| rule)
    }

    /// The built-in rule at this position, if it is active.
    #[inline]
    pub(super) fn built_in(&self, at: usize, math: Math) -> Option<&'static Rule> {
        Some(&BUILT_IN[at]).filter(|rule| self.built_in >> at & 1 == 1 && rule.holds_in(math))
    }

    /// Whether the finishing pass at this position of `finish::RULES`, the last group, is active.
    pub(in crate::dag) fn has_pass(&self, pass: usize, math: Math) -> bool {
        self.built_in(RULE_COUNT - crate::dag::finish::RULES.len() + pass, math)
            .is_some()
    }

    /// Names that switch off just the built-in rules that are off here.
    pub(crate) fn disabled(&self) -> Vec<&'static str> {
        if self.built_in == 0 {
            return vec![EVERY_RULE];
        }
        let off = (0..RULE_COUNT).filter(|at| self.built_in >> at & 1 == 0);
        off.map(|at| BUILT_IN[at].name).collect()
    }

    pub(in crate::dag) fn switch(&mut self, name: &str, on: bool) -> Result<(), Diagnostic> {
        let names = |rule: &Rule| [rule.name, rule.group, EVERY_RULE];
        let known = BUILT_IN
            .iter()
            .chain(self.custom.iter().map(|(rule, _)| rule));
        let known = known.flat_map(names).chain(["cse", "fold", "hoist"]);
        if !known.clone().any(|own| own == name) {
            let error = Diagnostic::error(
                Code::UnknownName,
                format!("there is no rule or group `{name}`"),
            );
            return Err(error
                .suggesting(name, known)
                .with_help("`matdag rules` lists them"));
        }
        for (at, rule) in BUILT_IN.iter().enumerate() {
            if names(rule).contains(&name) {
                self.built_in = self.built_in & !(1 << at) | u128::from(on) << at;
            }
        }
        for (rule, is_on) in &mut self.custom {
            if names(rule).contains(&name) {
                *is_on = on;
            }
        }
        Ok(())
    }
}

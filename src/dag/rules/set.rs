//! Which rules are switched on.

use super::{BUILT_IN, CUSTOM, RULE_COUNT, Rule, law};
use crate::dag::Math;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::limits;
use crate::source::Source;

/// The name that switches every rule.
const EVERY_RULE: &str = "rules";

/// A choice of the built-in rules, and any rules of your own.
/// [`BuildOptions::disable`](crate::BuildOptions::disable) switches them by name.
#[derive(Clone)]
pub struct RuleSet {
    /// A bit for each built-in rule that is on.
    built_in: u128,
    custom: Vec<(Rule, bool)>,
    files: Vec<Source>,
}

/// Part of the cook's key, so it shows the laws and not where they came from.
impl std::fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let RuleSet {
            built_in,
            custom,
            files: _,
        } = self;
        let mut fields = f.debug_struct("RuleSet");
        fields
            .field("built_in", built_in)
            .field("custom", custom)
            .finish_non_exhaustive()
    }
}

impl RuleSet {
    /// Every built-in rule.
    pub const fn all() -> RuleSet {
        RuleSet {
            built_in: u128::MAX >> (128 - RULE_COUNT),
            custom: Vec::new(),
            files: Vec::new(),
        }
    }

    /// No rule.
    pub const fn none() -> RuleSet {
        RuleSet {
            built_in: 0,
            custom: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Adds a rule made by [`Rule::new`]. It is tried before the built-in ones.
    pub fn add(&mut self, rule: Rule) {
        self.custom.push((rule, true));
    }

    /// Adds the rules of a text, each a line `name: left => right`, or none if it has a fault. They
    /// are tried before the built-in ones, and their group is the file's name without its extension.
    /// Each distinct rule stays in memory until the program ends.
    ///
    /// ```
    /// use matdag::{BuildOptions, Dag, Op, Properties, Source};
    ///
    /// let mut options = BuildOptions::default();
    /// let law = "pythagoras: sin(x) * sin(x) + cos(x) * cos(x) => 1";
    /// options.rules.load(&Source::from_text("mine.rules", law))?;
    /// let dag = Dag::build_with(Properties::default(), &options, |b| {
    ///     let time = b.input(Op::Time);
    ///     time.cos() * time.cos() + time.sin() * time.sin()
    /// })?;
    /// assert_eq!(dag.root().kind(), matdag::dag::NodeKind::Constant(1.0.into()));
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn load(&mut self, source: &Source) -> Result<(), Error> {
        let room = limits::LAWS.saturating_sub(self.loaded().flat_map(Rule::laws).count());
        let is_taken = |name: &str| name == CUSTOM || self.switches().any(|own| own == name);
        let rules = law::read_file(source, room, is_taken)?;
        rules.into_iter().for_each(|rule| self.add(rule));
        self.files.push(source.clone());
        Ok(())
    }

    /// The rules that [`RuleSet::load`] has added, be they on or off.
    pub fn loaded(&self) -> impl Iterator<Item = &Rule> {
        self.custom
            .iter()
            .map(|(rule, _)| rule)
            .filter(|rule| rule.is_text())
    }

    /// The texts that they came from.
    pub fn files(&self) -> impl Iterator<Item = &Source> {
        self.files.iter()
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

    pub(in crate::dag) fn has_code(&self) -> bool {
        self.custom.iter().any(|(rule, _)| !rule.is_text())
    }

    pub(super) fn has_custom(&self) -> bool {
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

    /// Every name that switches something, some more than once.
    fn switches(&self) -> impl Iterator<Item = &'static str> + Clone {
        let rules = BUILT_IN
            .iter()
            .chain(self.custom.iter().map(|(rule, _)| rule));
        rules.flat_map(names).chain(["cse", "fold", "hoist"])
    }

    pub(in crate::dag) fn switch(&mut self, name: &str, on: bool) -> Result<(), Diagnostic> {
        if !self.switches().any(|own| own == name) {
            let error = Diagnostic::error(
                Code::UnknownName,
                format!("there is no rule or group `{name}`"),
            );
            return Err(error
                .suggesting(name, self.switches())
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

/// What switches a rule.
fn names(rule: &Rule) -> [&'static str; 3] {
    [rule.name, rule.group, EVERY_RULE]
}

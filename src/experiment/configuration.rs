//! The settings that an experiment compares.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::dag::{BuildOptions, Math, Rule};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Schedule;

const NAMES: [&str; 6] = ["none", "cse", "folding", "strict", "fast", "aggressive"];

/// One way to compile, with the name that reports give it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Configuration {
    /// What reports call it.
    pub name: String,
    /// How the DAG is built.
    pub options: BuildOptions,
    /// The linearizer's schedule; the default one if `None`.
    pub schedule: Option<Arc<dyn Schedule>>,
    /// The name of the configuration that its ratios refer to; the first if `None`.
    pub baseline: Option<String>,
}

impl Configuration {
    /// A configuration with the default schedule.
    pub fn new(name: impl Into<String>, options: BuildOptions) -> Configuration {
        Configuration {
            name: name.into(),
            options,
            schedule: None,
            baseline: None,
        }
    }

    /// `none`, `cse`, `folding`, `strict` and `fast`. Each adds to the one before.
    pub fn standard() -> Vec<Configuration> {
        Configuration::standard_with(&BuildOptions::default())
    }

    /// The same, with the cost model of `own` and the rules that were added to it. Those are on
    /// where the built-in ones are.
    pub fn standard_with(own: &BuildOptions) -> Vec<Configuration> {
        let named = Configuration::named(own);
        named
            .filter(|x| x.options.math != Math::Aggressive)
            .collect()
    }

    fn named(own: &BuildOptions) -> impl Iterator<Item = Configuration> {
        NAMES.into_iter().enumerate().map(|(level, name)| {
            let mut options = own.clone();
            (options.cse, options.fold, options.hoist) = (level > 0, level > 1, level > 1);
            options.math = Math::from_name(name).unwrap_or_default();
            let switched = match level > 2 {
                true => options.enable("rules"),
                false => options.disable("rules"),
            };
            switched.expect("it names every rule");
            Configuration::new(name, options)
        })
    }

    /// Reads a standard configuration or `aggressive`, with changes: `fast,-finish,+factor`. `+` and
    /// `-` take what [`BuildOptions::enable`] does. `NAME=` in front gives a shorter name.
    pub fn parse(text: &str) -> Result<Configuration, Diagnostic> {
        Configuration::parse_with(text, &BuildOptions::default())
    }

    /// The same, where `own` counts as in [`Configuration::standard_with`].
    pub fn parse_with(text: &str, own: &BuildOptions) -> Result<Configuration, Diagnostic> {
        let (name, recipe) = text.split_once('=').unwrap_or((text, text));
        let mut parts = recipe.split(',').map(str::trim);
        let base = parts.next().unwrap_or_default();
        let found = Configuration::named(own).find(|known| known.name == base);
        let Some(Configuration { mut options, .. }) = found else {
            let message = format!(
                "a configuration starts with one of {}, not `{base}`",
                NAMES.join(", ")
            );
            return Err(Diagnostic::error(Code::UnknownName, message).suggesting(base, NAMES));
        };
        for part in parts {
            match part.split_at_checked(1) {
                Some(("+", switch)) => options.enable(switch)?,
                Some(("-", switch)) => options.disable(switch)?,
                _ => {
                    return Err(Diagnostic::error(
                        Code::Syntax,
                        format!("`{part}` needs `+` or `-` in front"),
                    ));
                }
            }
        }
        Ok(Configuration::new(name.trim(), options))
    }

    /// The text from which [`Configuration::parse_with`] makes these options again.
    pub fn recipe(&self) -> String {
        let named = Vec::from_iter(Configuration::named(&self.options));
        let every = &named.last().expect("there are six").options;
        let same_math = named.iter().filter(|x| x.options.math == self.options.math);
        let recipes = same_math.map(|base| {
            let changes = changes(&base.options, &self.options, every);
            Vec::from_iter([base.name.clone()].into_iter().chain(changes))
        });
        let shortest = recipes.min_by_key(Vec::len);
        shortest.expect("each level has a name").join(",")
    }

    /// This configuration, then for each of its rules the same without that rule.
    pub fn leave_one_out(&self) -> Vec<Configuration> {
        self.then_each_without(self.rules().map(Rule::name))
    }

    /// This configuration, then the same without each of CSE, folding, hoisting and its groups of rules.
    pub fn leave_one_group_out(&self) -> Vec<Configuration> {
        let passes = passes(&self.options).into_iter();
        let mut seen = BTreeSet::new();
        let groups = self.rules().map(Rule::group).filter(|&x| seen.insert(x));
        self.then_each_without(
            passes
                .filter_map(|(name, on)| on.then_some(name))
                .chain(groups),
        )
    }

    /// This configuration less one switch, with itself as the baseline.
    pub fn without(&self, switch: &str) -> Result<Configuration, Diagnostic> {
        let mut other = self.clone();
        other.name = format!("{},-{switch}", self.name);
        other.baseline = Some(self.name.clone());
        other.options.disable(switch)?;
        Ok(other)
    }

    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.options.rules.active(self.options.math)
    }

    fn then_each_without<'s>(&self, switches: impl Iterator<Item = &'s str>) -> Vec<Configuration> {
        let others = switches.map(|switch| self.without(switch).expect("the switch is its own"));
        [self.clone()].into_iter().chain(others).collect()
    }
}

/// The switches that are no rules.
fn passes(options: &BuildOptions) -> [(&'static str, bool); 3] {
    [
        ("cse", options.cse),
        ("fold", options.fold),
        ("hoist", options.hoist),
    ]
}

/// The switches that lead from one set of options to the other, among the rules of `every`.
fn changes(from: &BuildOptions, to: &BuildOptions, every: &BuildOptions) -> Vec<String> {
    let switch = |name, on| format!("{}{name}", if on { '+' } else { '-' });
    let passes = passes(from).into_iter().zip(passes(to));
    let changed = passes.filter(|(before, after)| before != after);
    let mut changes = Vec::from_iter(changed.map(|(_, (name, on))| switch(name, on)));

    // A material may name a level of its own, so rules count even where they do not hold.
    let math = Math::Aggressive;
    let [before, after] =
        [from, to].map(|x| BTreeSet::from_iter(x.rules.active(math).map(Rule::name)));
    let rules = Vec::from_iter(every.rules.active(math));
    let mut seen = BTreeSet::new();
    for group in rules
        .iter()
        .map(|rule| rule.group())
        .filter(|&x| seen.insert(x))
    {
        let names = rules
            .iter()
            .filter(|x| x.group() == group)
            .map(|x| x.name());
        let is_changed = |name: &&str| before.contains(name) != after.contains(name);
        if names.clone().all(|name| is_changed(&name)) {
            changes.push(switch(
                group,
                names.clone().any(|name| after.contains(name)),
            ));
        } else {
            changes.extend(
                names
                    .filter(is_changed)
                    .map(|name| switch(name, after.contains(name))),
            );
        }
    }
    changes
}

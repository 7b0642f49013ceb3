//! Every rule against its own laws: it fires on the left side and gives the right. `laws::verifying`
//! checks that the two sides agree.

use std::collections::BTreeSet;

use matdag::dag::{Assume, Rule};
use matdag::{BuildOptions, Math, ir};

use crate::common::algebra::{self, Bounded};

struct Law<'a> {
    sides: [&'a str; 2],
    bounded: Bounded<'a>,
}

impl<'a> Law<'a> {
    fn parse(text: &'a str) -> Option<Law<'a>> {
        let (left, right) = text.split_once(" => ")?;
        let (right, condition) = right.split_once(" if ").unwrap_or((right, ""));
        // The letters of the variables meet any other condition.
        let bounded = condition.split_once(" in ").and_then(|(name, range)| {
            let (low, high) = range.split_once("..")?;
            Some((name, low.parse().ok()?, high.parse().ok()?))
        });
        let sides = [left, right];
        Some(Law { sides, bounded })
    }

    /// The widths of the variables at which `rule` fires on the left side.
    fn widths_fired(&self, rule: &Rule) -> Result<Vec<usize>, String> {
        let mut options = BuildOptions::default();
        options.provenance = true;
        options.math = match rule.assumes() {
            Assume::Nothing => Math::Strict,
            _ => Math::Aggressive,
        };
        if rule.group() == "custom" {
            options.rules.add(*rule);
        }
        let mut widths = Vec::new();
        for width in 1..=4 {
            let lambda = |text| algebra::lambda(text, width, self.bounded, &options);
            let Some(left) =
                lambda(self.sides[0]).filter(|dag| dag.rewrites().any(|name| name == rule.name()))
            else {
                continue;
            };
            // A scalar that the left side widens may not suit the right.
            let Some(right) = lambda(self.sides[1]) else {
                continue;
            };
            let splat = format!(
                "({}).{}",
                self.sides[1],
                &"xxxx"[..left.root().ty().width()]
            );
            let right = if right.root().ty() == left.root().ty() {
                Some(right)
            } else {
                lambda(&splat)
            };
            let got = ir::linearize(&left);
            if right.is_none_or(|right| ir::linearize(&right).to_string() != got.to_string()) {
                return Err(format!("at width {width} it gives\n{got}"));
            }
            widths.push(width);
        }
        Ok(widths)
    }
}

fn check(rule: &Rule, text: &str) -> Result<(), String> {
    let law = Law::parse(text).ok_or("it cannot be read")?;
    match law.widths_fired(rule)?.is_empty() {
        true => Err("it does not fire".into()),
        false => Ok(()),
    }
}

#[test]
fn every_rule_obeys_its_laws() {
    let mut faults = String::new();
    // Closures have no values to compare; `closure::rules` shades them.
    for rule in Rule::built_in()
        .iter()
        .filter(|rule| rule.group() != "closures")
    {
        assert!(rule.laws().count() > 0, "`{}` has no law", rule.name());
        for law in rule.laws() {
            if let Err(fault) = check(rule, law) {
                faults += &format!("{}: {law}: {fault}\n", rule.name());
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_law_that_is_not_what_its_rule_does_fails() {
    let fault = |law, assume| {
        let rule = Rule::new("first", law, assume, |op, arguments| {
            (op == matdag::Op::Add).then(|| arguments[0])
        });
        check(&rule, law).err().unwrap_or_default()
    };
    assert_eq!(fault("x + 0 => x", Assume::Finite), "");
    assert!(fault("x + 0 => y", Assume::Finite).contains("it gives"));
    assert_eq!(fault("x * 1 => x", Assume::Finite), "it does not fire");
}

#[test]
fn no_two_switches_share_a_name() {
    let groups: BTreeSet<_> = Rule::built_in().iter().map(Rule::group).collect();
    let mut names = BTreeSet::from(["cse", "fold", "hoist", "rules", "custom"]);
    for name in groups
        .into_iter()
        .chain(Rule::built_in().iter().map(Rule::name))
    {
        assert!(names.insert(name), "`{name}` names two things");
    }
}

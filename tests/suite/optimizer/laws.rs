//! Every rule against its own laws: it fires on the left side and gives the right, and the two
//! sides agree on awkward values.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use matdag::dag::{Assume, Rule};
use matdag::{BuildOptions, Builder, Math, Value, ir};

use crate::common::algebra::{self, Bounded, same_bits};
use crate::common::random_graph::AWKWARD;

const SAMPLES: usize = 200;

struct Law<'a> {
    sides: [&'a str; 2],
    bounded: Bounded<'a>,
}

impl<'a> Law<'a> {
    fn parse(text: &'a str) -> Option<Law<'a>> {
        let (left, right) = text.split_once(" => ")?;
        let Some((right, condition)) = right.split_once(" if ") else {
            return Some(Law {
                sides: [left, right],
                bounded: None,
            });
        };
        let (name, range) = condition.split_once(" in ")?;
        let (low, high) = range.split_once("..")?;
        Some(Law {
            sides: [left, right],
            bounded: Some((name, low.parse().ok()?, high.parse().ok()?)),
        })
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

    fn random_value(&self, name: &str, width: usize, is_awkward: bool, rng: &mut Rng) -> Value {
        let mut number = || match (self.bounded, rng.u8(..8)) {
            (Some((own, low, high)), choice) if own == name => [low, high]
                .get(usize::from(choice))
                .copied()
                .unwrap_or(low + (high - low) * rng.f32()),
            (_, 0..4) if is_awkward => AWKWARD[rng.usize(..AWKWARD.len())],
            (_, 4..7) if is_awkward => [0.0, 1.0, -1.0][rng.usize(..3)],
            _ => rng.f32() * 5.0 - 1.0,
        };
        match name {
            "p" | "q" => rng.bool().into(),
            "normal" => [2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0].into(),
            "tangent" => [3.0 / 7.0, -6.0 / 7.0, 2.0 / 7.0, -1.0].into(),
            _ => Value::from_floats(&[0; 4].map(|_| number())[..algebra::width_of(name, width)])
                .unwrap(),
        }
    }

    /// Whether the sides agree on random values; `None` if those break the assumption.
    fn try_once(&self, assume: Assume, width: usize, rng: &mut Rng) -> Option<Result<(), String>> {
        let mut options = BuildOptions::unoptimized();
        options.fold = true;
        let (builder, is_awkward) = (Builder::new(&options), rng.u8(..4) > 0);
        let mut values = BTreeMap::new();
        let [left, right] = self.sides.map(|side| {
            algebra::parse(&builder, side, |name| {
                let value = values.entry(name.to_owned());
                builder.constant(
                    *value.or_insert_with(|| self.random_value(name, width, is_awkward, rng)),
                )
            })
        });
        let lanes = || {
            left.iter()
                .chain(&right)
                .flat_map(|x| x.value().unwrap().components())
        };
        let want = left.last()?.value()?;
        let got = right.last()?.widen(want.ty()).value()?;
        let within = |error| {
            want.components()
                .zip(got.components())
                .all(|(a, b)| (a - b).abs() <= error)
        };
        let agree = match assume {
            Assume::Nothing => same_bits(want, got),
            _ if !lanes().all(f32::is_finite) => return None,
            Assume::Finite => within(0.0),
            _ if underflows(&left) => return None,
            _ => within(4e-6 * lanes().map(f32::abs).fold(1.0, f32::max)),
        };
        Some(
            agree
                .then_some(())
                .ok_or_else(|| format!("{want} is not {got} for {values:?}")),
        )
    }
}

/// Whether a formula leaves the range in which floats have their full precision: at the bottom, or
/// at the top in a square that an op takes inside itself.
fn underflows(steps: &[matdag::Expr<'_>]) -> bool {
    let lanes = || steps.iter().flat_map(|x| x.value().unwrap().components());
    let is_tiny = |x: f32| x != 0.0 && x.abs() < 1e-18;
    lanes().any(|x| x.is_subnormal())
        || lanes().any(is_tiny) && lanes().any(|x| x == 0.0 || x.abs() > 1e18)
}

fn check(rule: &Rule, text: &str) -> Result<(), String> {
    let law = Law::parse(text).ok_or("it cannot be read")?;
    let widths = law.widths_fired(rule)?;
    if widths.is_empty() {
        return Err("it does not fire".into());
    }
    let rng = &mut Rng::with_seed(4);
    let tries = widths
        .iter()
        .cycle()
        .take(SAMPLES)
        .filter_map(|&width| law.try_once(rule.assumes(), width, rng));
    match tries.collect::<Result<Vec<()>, _>>()?.len() {
        0..20 => Err("too few values meet its assumption".into()),
        _ => Ok(()),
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
fn a_false_law_fails() {
    let fault = |law, assume| {
        let rule = Rule::new("first", law, assume, |op, arguments| {
            (op == matdag::Op::Add).then(|| arguments[0])
        });
        check(&rule, law).err().unwrap_or_default()
    };
    assert_eq!(fault("x + 0 => x", Assume::Finite), "");
    assert!(fault("x + 0 => x", Assume::Nothing).contains("-0.0"));
    assert!(fault("x + 0.001 => x", Assume::Rounding).contains("is not"));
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

//! What a law matches, how it is switched, and that rewriting ends.

use matdag::dag::{Rule, RuleSet};
use matdag::{BuildOptions, Dag, Math, Op, Properties, Source};

use super::{PYTHAGORAS, assert_rewrites, fires, lambda, with_rules};
use crate::common::on_a_small_stack;

fn matches(law: &str, formula: &str) -> bool {
    fires(law, Math::Aggressive, formula)
}

#[test]
fn a_repeated_variable_is_one_expression() {
    let options = with_rules(&format!("law: {PYTHAGORAS}"), Math::Fast);
    assert_rewrites(
        &options,
        "sin(y * a) * sin(y * a) + cos(a * y) * cos(a * y)",
        "[1, 1, 1]",
    );
    assert_rewrites(&options, "cos(s) * cos(s) + sin(s) * sin(s)", "1");
    assert!(!matches(PYTHAGORAS, "sin(x) * sin(x) + cos(y) * cos(y)"));
    assert!(!matches(PYTHAGORAS, "sin(x) * sin(y) + cos(x) * cos(x)"));
}

#[test]
fn commutative_calls_match_in_every_order() {
    let options = with_rules(
        "law: min(m, n) + max(m, k) * n => m - n / k",
        Math::Aggressive,
    );
    for names in ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx", "axy", "xay"] {
        let [m, n, k] = [0, 1, 2].map(|at| &names[at..=at]);
        let formula = format!("{n} * max({k}, {m}) + min({n}, {m})");
        assert_rewrites(&options, &formula, &format!("{m} - {n} / {k}"));
    }
    assert!(!matches("sin(x) - cos(x) => x", "cos(x) - sin(x)"));
}

#[test]
fn a_condition_that_fails_in_one_order_is_tried_in_the_other() {
    for law in [
        "sin(m * n) => m if n is uniform",
        "sin(n * m) => m if n is uniform",
    ] {
        assert_rewrites(
            &with_rules(&format!("law: {law}"), Math::Aggressive),
            "sin(x * a)",
            "x",
        );
    }
}

#[test]
fn conditions_decide_by_rate_type_and_range() {
    for (condition, yes, no) in [
        ("n is constant", "A", "a"),
        ("n is uniform", "a", "y"),
        ("n is uniform", "A", "y"),
        ("n is varying", "y", "a"),
        ("n is slower than m", "a", "y"),
        ("n is float", "s", "y"),
        ("n is uniform float3", "a", "i"),
        ("n in 0..1", "saturate(y)", "saturate(y) * 1.01"),
        ("n in -pi / 2..pi / 2", "sin(y)", "sin(y) * 2"),
        ("n >= 0", "abs(y)", "y"),
        ("n > 0", "abs(y) + 0.1", "abs(y)"),
        ("n <= 1 and n is varying", "sin(y)", "sin(a)"),
        ("n < 1, n is varying", "sin(y) * 0.5", "sin(y)"),
    ] {
        let law = format!("atan2(m, n) => m if {condition}");
        assert!(
            matches(&law, &format!("atan2(x, {yes})")),
            "{condition}: {yes}"
        );
        assert!(
            !matches(&law, &format!("atan2(x, {no})")),
            "{condition}: {no}"
        );
    }
}

#[test]
fn literals_are_folded_and_stand_for_each_lane() {
    let law = "sin(x + 2 * pi) => sin(x)";
    assert!(matches(law, "sin(x + 6.2831855)"));
    assert!(matches(law, "sin(x + [6.2831855, 6.2831855, 6.2831855])"));
    assert!(!matches(law, "sin(x + [6.2831855, 6.2831855, 1])"));
    assert!(matches("length([0, x]) => abs(x)", "length([0, s])"));
    assert!(!matches("length([0, x]) => abs(x)", "length([[0, 0], s])"));
    assert!(matches("atan2(x, 0) => x", "atan2(x, -0)"));
    assert!(!matches("atan2(x, 0) => x assumes nothing", "atan2(x, -0)"));
}

#[test]
fn a_law_is_left_out_where_its_right_side_cannot_be_built() {
    let law = "length(x * k) => length(x) * abs(k)";
    assert!(matches(law, "length(x * s)"));
    assert!(!matches(law, "length(x * y)"));
    let law = "sin(x * m) * n => sin(x) * (m * n)";
    assert!(matches(law, "sin(x * 3) * 3"));
    assert!(!matches(law, "sin(x * 1e30) * 1e30"));
}

#[test]
fn loaded_rules_are_switched_by_name_and_by_file() {
    let formula = "sin(s) * sin(s) + cos(s) * cos(s) + tan(-t)";
    let text = format!("pythagoras: {PYTHAGORAS}\nodd: tan(-x) => -tan(x) assumes nothing");
    let fired = |math, off: &[&str]| {
        let mut options = with_rules(&text, math);
        off.iter().for_each(|name| options.disable(name).unwrap());
        let dag = lambda(formula, &options);
        ["pythagoras", "odd"].map(|name| dag.rewrites().filter(|&x| x == name).count())
    };
    assert_eq!(fired(Math::Aggressive, &[]), [1, 1]);
    assert_eq!(fired(Math::Strict, &[]), [0, 1]);
    assert_eq!(fired(Math::Aggressive, &["odd"]), [1, 0]);
    assert_eq!(fired(Math::Aggressive, &["mine"]), [0, 0]);
    assert_eq!(fired(Math::Aggressive, &["rules"]), [0, 0]);
}

#[test]
fn a_file_that_is_named_like_a_switch_gets_the_group_custom() {
    for (file, group) in [
        ("new.txt", "new"),
        ("logic.rules", "custom"),
        ("odd", "custom"),
        ("a,b", "custom"),
    ] {
        let mut rules = RuleSet::all();
        rules
            .load(&Source::from_text(file, "odd: tan(-x) => -tan(x)"))
            .unwrap();
        assert_eq!(Vec::from_iter(rules.loaded().map(Rule::group)), [group]);
    }
}

#[test]
fn a_rule_that_is_loaded_again_takes_no_more_memory() {
    let name = |text| {
        with_rules(text, Math::Fast)
            .rules
            .loaded()
            .next()
            .unwrap()
            .name()
    };
    assert!(std::ptr::eq(
        name("again: tan(-x) => -tan(x)"),
        name("# Edited.\nagain: tan(-x) => -tan(x)")
    ));
}

#[test]
fn sets_that_would_loop_end_and_keep_the_value() {
    for text in [
        "swap: x + y => y + x",
        "there: x * 2 => x + x\nback: x + x => x * 2",
        "one: sin(x) => -sin(-x)\ntwo: -x => 0 - x\nthree: 0 - x => x * -1",
        "against-built-in: x * x => pow(x, 2)",
        "grow: sin(x) => 2 * sin(x * 0.5) * sin(x * 0.5 + pi / 2)",
        "burst: max(x, y) => max(max(max(x, y), max(y, x)), max(max(x, min(x, y)), max(y, min(x, y)))) assumes nothing",
    ] {
        for (math, cse) in [
            (Math::Fast, true),
            (Math::Fast, false),
            (Math::Aggressive, true),
        ] {
            let mut options = with_rules(text, math);
            options.cse = cse;
            let dag = on_a_small_stack(move || {
                Dag::build_with(Properties::default(), &options, |b| {
                    let x = b.parameter("x", 0.7).saturate();
                    (x.sin() + x * 2.0 + x * x).max(x)
                })
            });
            let dag = dag.unwrap();
            assert!(
                dag.rewrites().next().is_some() && dag.nodes().len() < 2000,
                "{text}"
            );
            let mut plain = BuildOptions::unoptimized();
            plain.fold = true;
            let value = dag
                .rebuild(&plain)
                .unwrap()
                .instantiate()
                .unwrap()
                .root()
                .kind();
            let matdag::dag::NodeKind::Constant(matdag::Value::Float(got)) = value else {
                panic!("{value:?}");
            };
            assert!(
                (got - (0.7f32.sin() + 1.4 + 0.49)).abs() < 1e-3,
                "{text}: {got}"
            );
        }
    }
}

#[test]
fn a_law_fires_at_every_place_of_a_large_graph() {
    let options = with_rules("law: sin(x) * cos(x) => sin(2 * x) * 0.5", Math::Fast);
    let dag = Dag::build_with(Properties::default(), &options, |b| {
        let angles = (2..300).map(|n| b.input(Op::Time) + n as f32);
        angles
            .map(|x| x.sin() * x.cos())
            .reduce(|x, y| x.max(y))
            .unwrap()
    });
    assert_eq!(dag.unwrap().rewrites().filter(|&x| x == "law").count(), 298);
}

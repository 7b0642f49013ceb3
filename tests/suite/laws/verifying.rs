//! Telling true laws from false ones.

use matdag::Math;
use matdag::dag::{Finding, Rule, Verdict};

use super::{PYTHAGORAS, with_rules};

fn verdict(law: &str) -> Verdict {
    let options = with_rules(&format!("law: {law}"), Math::Fast);
    options
        .rules
        .loaded()
        .flat_map(Rule::verify)
        .next()
        .unwrap()
}

#[test]
fn true_laws_hold_even_where_they_are_ill_conditioned() {
    for law in [
        PYTHAGORAS,
        "sin(x + y) => sin(x) * cos(y) + cos(x) * sin(y)",
        "sin(x + pi) => -sin(x)",
        "sin(x) / cos(x) => tan(x)",
        "acos(cos(x)) => x if x in 0..3",
        "exp(x) * exp(y) => exp(x + y)",
        "log(x) + log(y) => log(x * y)",
        "log(x * y) => log(x) + log(y) if x > 0, y > 0",
        "pow(x, m) * pow(x, n) => pow(x, m + n) if x > 0",
        "(x + y) * (x - y) => x * x - y * y",
        "floor(x / 3) => floor(x * (1 / 3))",
        "fract(fract(x)) => fract(x)",
        "x + (y - x) * t => lerp(x, y, t)",
        "dot(cross(x, y), x) => 0",
        "length(x) * length(x) => dot(x, x)",
        "dot(normal(), tangent().xyz) => 0",
        "sin(x) => x - x * x * x / 6 if x in -0.05..0.05",
        "min(x, y) + max(x, y) => x + y assumes finite",
        "x + x => x * 2 assumes nothing",
        "!(p & q) => !p | !q assumes nothing",
        "to_float(p) * to_float(p) => to_float(p) if p is bool assumes nothing",
    ] {
        let verdict = verdict(law);
        assert_eq!(verdict.finding, Finding::Holds, "{verdict}");
    }
}

#[test]
fn false_laws_get_a_counterexample() {
    for law in [
        "sin(x) * sin(x) - cos(x) * cos(x) => 1",
        "sin(x) * sin(x) + cos(y) * cos(y) => 1",
        "sqrt(x * x) => x",
        "log(x * y) => log(x) + log(y)",
        "x + 0.000001 => x",
        "x / 3 => x * 0.3333",
        "sin(x) => x if x in -0.1..0.1",
        "min(x, 1000) => x",
        "saturate(x) => x if x in 0..1.01",
        "step(x, y) => 1 - step(y, x)",
        "fract(-x) => 1 - fract(x)",
        "length(x) => abs(x.x) + abs(x.y)",
        "dot(x, x) => x.x * x.x + x.y * x.y",
        "to_float(p) * to_float(p) => to_float(p)",
        "!(p & q) => !p & !q",
        "x / 3 => x * (1 / 3) assumes finite",
        "x + 0 => x assumes nothing",
        "x - x => 0 assumes nothing",
        "abs(x) => x if x in 0..1 assumes nothing",
        "min(time(), 5) => time()",
        "min(length(position()), 4) => length(position())",
        "min(x, 65504) => x",
        "floor(x + 0.5) => round(x)",
    ] {
        assert!(verdict(law).is_false(), "{law}");
    }
    assert_eq!(
        verdict("abs(x) => x if x in -1..-1").to_string(),
        "`law` is false: abs(x) => x if x in -1..-1\n    \
        with x = -1.0, the left side is 1.0 and the right is -1.0"
    );
}

#[test]
fn what_cannot_be_tested_is_not_called_true() {
    for law in [
        "ddx(-x) => -ddx(x)",
        "sample_texture2d(t, s, uv) * 0 => 0",
        "sqrt(x) => 1 if x < 0",
    ] {
        assert_eq!(verdict(law).finding, Finding::Untested, "{law}");
    }
}

#[test]
fn a_left_side_that_no_graph_has_is_pointed_out() {
    let verdict = verdict("pow(sin(x), 2) + pow(cos(x), 2) => 1");
    assert_eq!(verdict.finding, Finding::Unreachable);
    assert!(
        verdict
            .detail
            .contains("`small-power` rewrites `pow(sin(x), 2)`"),
        "{verdict}"
    );
}

#[test]
fn every_built_in_law_of_values_holds() {
    // `closure::rules` shades the others.
    let rules = Rule::built_in().iter().filter(|x| x.group() != "closures");
    let others = rules
        .flat_map(Rule::verify)
        .filter(|x| x.finding != Finding::Holds);
    let others = String::from_iter(others.map(|verdict| format!("{verdict}\n")));
    assert!(others.is_empty(), "{others}");
}

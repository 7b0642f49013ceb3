//! Comparing two materials.

use matdag::inspect::{Diff, diff};
use matdag::{CompileOptions, Dag};

use super::explain::asset;

fn compare(a: &Dag, b: &Dag) -> Diff {
    diff(a, b, &CompileOptions::default()).unwrap()
}

#[test]
fn diff_ignores_names_and_order_but_mentions_defaults() {
    let a = asset(
        r#""x": { "op": "sin", "x": "u" }, "y": { "op": "multiply", "a": "x", "b": "p" }"#,
        r#""ior": "y""#,
    );
    let b = asset(
        r#""k": { "op": "multiply", "a": "q", "b": { "op": "sin", "x": "u" } }"#,
        r#""ior": "k""#,
    );
    let diff = compare(&a, &b);
    assert!(
        diff.differing_outputs().is_empty() && diff.shares_shader(),
        "{diff}"
    );
    assert!(
        diff.to_string()
            .contains("A: \"p\": float = 2.0\n  B: \"q\": float = 3.0"),
        "{diff}"
    );
}

#[test]
fn diff_finds_where_two_outputs_part() {
    let material = |op: &str, more: &str| {
        let nodes = format!(
            r#""x": {{ "op": "{op}", "x": "u" }}, "y": {{ "op": "atan2", "y": "v", "x": "x" }}"#
        );
        asset(&nodes, &format!(r#""ior": "y"{more}"#))
    };
    let diff = compare(
        &material("sin", ""),
        &material("cos", r#", "dispersion": "p""#),
    );
    assert_eq!(diff.differing_outputs(), ["ior", "dispersion"]);
    let text = diff.to_string();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines[0], "ior differs at atan2.x");
    assert!(
        lines[1].contains("= sin(") && lines[1].ends_with(r#"in "x""#),
        "{text}"
    );
    assert!(lines[2].contains("= cos("), "{text}");
    assert_eq!(lines[3], "dispersion is only in B");
    assert_eq!(lines.last(), Some(&"the two need different shaders"));
}

#[test]
fn diff_tells_one_parameter_from_two() {
    let material = |second: &str| {
        let nodes = format!(r#""y": {{ "op": "lerp", "a": "p", "b": "u", "t": "{second}" }}"#);
        asset(&nodes, r#""ior": "y""#)
    };
    assert_eq!(
        compare(&material("p"), &material("q")).differing_outputs(),
        ["ior"]
    );
}

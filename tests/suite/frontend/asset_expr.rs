//! `expr`: what infix text means, and where its faults are shown.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{BuildOptions, Code, Formula, ImportOptions, Source, ir, limits};
use serde_json::json;

use super::asset_errors::{check, refusal};
use crate::common::surfaces::{assert_outputs, import, is_close};
use crate::common::{on_a_small_stack, traced};

/// Every lane of the node `it`, which must not depend on the optimiser.
#[track_caller]
pub fn assert_node(asset: &serde_json::Value, point: Point, expected: &[f32]) {
    for build in [BuildOptions::default(), BuildOptions::unoptimized()] {
        let mut options = ImportOptions::default();
        (options.build, options.output) = (build, Some("it".into()));
        let source = Source::from_text("a.json", asset.to_string());
        let dag = matdag::import(&source, &options).unwrap().dag;
        let values = Evaluator::new(&ir::linearize(&dag)).evaluate(&[point]);
        let found: Vec<f32> = values.at(0).flat_map(|value| value.components()).collect();
        let it = &asset["nodes"]["it"];
        assert!(
            is_close(&found, expected),
            "{it} is {found:?}, not {expected:?}"
        );
    }
}

fn asset(expr: &str) -> serde_json::Value {
    json!({
        "version": 1,
        "parameters": {
            "two": { "type": "float", "default": 2 },
            "v": { "type": "float3", "default": [1, 2, 3] },
            "n": { "type": "int", "default": 7 },
            "mode": { "type": "enum", "values": ["low", "high"], "default": "high" },
            "odd name.x": { "type": "float2", "default": [4, 5] },
            "größe": { "type": "float", "default": 9 },
        },
        "functions": { "mad": {
            "inputs": { "a": { "type": "float" }, "b": { "type": "float", "default": 10 }, "c": { "type": "float", "default": 0.5 } },
            "result": { "expr": "a * b + c" },
        } },
        "nodes": { "it": { "expr": expr } },
    })
}

#[test]
fn operators_bind_as_in_c() {
    let cases: [(_, &[f32]); _] = [
        ("1 + two * 3", &[7.0]),
        ("(1 + two) * 3", &[9.0]),
        ("10 - two - 3", &[5.0]),
        ("12 / two / 3", &[2.0]),
        ("-two * -3 - -1", &[7.0]),
        ("+two--two", &[4.0]),
        ("-n % 4", &[1.0]),
        ("1 + 1 >= two", &[1.0]),
        ("3 > two", &[1.0]),
        ("two > two", &[0.0]),
        ("two != 2", &[0.0]),
        ("true || true && false", &[1.0]),
        ("!(two < 1) && two <= 2", &[1.0]),
        ("true ^ two == 2", &[0.0]),
        ("two < 1 ? 10 : two < 3 ? 20 : 30", &[20.0]),
        ("mode.high ? v : 0", &[1.0, 2.0, 3.0]),
    ];
    for (expr, expected) in cases {
        assert_node(&asset(expr), Point::default(), expected);
    }
}

#[test]
fn literals_names_members_and_calls() {
    let cases: [(_, &[f32]); _] = [
        (".5 + 1. + 1e1 + 25E-2 + 1.0f", &[12.75]),
        ("2.xx", &[2.0, 2.0]),
        ("tau / pi", &[2.0]),
        ("[v.zy, -1, two,]", &[3.0, 2.0, -1.0, 2.0]),
        ("float3(two) + float3(v.xy, 0)", &[3.0, 4.0, 2.0]),
        ("(v * 2).bgr.xy.y + v[2]", &[7.0]),
        ("`odd name.x`.y * größe", &[45.0]),
        ("texcoord0().yx\n\t* 4", &[3.0, 1.0]),
        ("clamp(v, high: 2.5, low: two)", &[2.0, 2.0, 2.5]),
        ("mad(two)", &[20.5]),
        ("mad(two, 3, mad(1))", &[16.5]),
        ("mad(two, c: n)", &[27.0]),
    ];
    for (expr, expected) in cases {
        assert_node(&asset(expr), Point::at_uv([0.25, 0.75]), expected);
    }
}

#[test]
fn an_expr_gives_the_graph_that_nodes_give() {
    let listing = |color: &str| {
        let text = format!(r#"{{"version": 1, "outputs": {{"emissive": {color}}}}}"#);
        ir::linearize(&import("a.json", &text).dag).to_string()
    };
    assert_eq!(
        listing(r#"{"op": "sin", "x": {"expr": "time() * [1, 2, 3]"}}"#),
        listing(r#"{"op": "sin", "x": {"op": "multiply", "a": {"op": "time"}, "b": [1, 2, 3]}}"#),
    );
}

#[test]
fn inputs_may_be_named_like_the_keys_of_other_nodes() {
    let text = r#"{"version": 1, "functions": {"sin": {
        "inputs": {"expr": {"type": "float"}, "repeat": {"type": "float"}},
        "result": {"expr": "expr / repeat"}}},
        "outputs": {"metallic": {"call": "sin", "expr": 1, "repeat": 4}, "roughness": {"expr": "sin(1, 8)"}}}"#;
    let expected: [(_, &[f32]); _] = [("metallic", &[0.25]), ("roughness", &[0.125])];
    assert_outputs(&import("a.json", text).dag, Point::default(), &expected);
}

#[test]
fn a_fault_is_shown_at_its_place_in_the_text() {
    let cases = [
        ("two +", Code::Syntax, "", "ends where a value"),
        ("(two", Code::Syntax, "", "`)`"),
        ("two 3", Code::Syntax, "3", "an operator"),
        ("max(1; 2)", Code::Syntax, ";", "`,` or `)`"),
        ("2x", Code::Syntax, "2x", "not a number"),
        ("two * 0,5", Code::Syntax, ",", "decimal comma"),
        ("two ** 2", Code::Syntax, "**", "pow(a, b)"),
        ("two − 1", Code::Syntax, "−", "the operators"),
        ("1 < two <= 3", Code::Syntax, "<=", "do not chain"),
        ("1e39", Code::InvalidValue, "1e39", "32-bit"),
        ("größe + tow", Code::UnknownName, "tow", "mean `two`"),
        ("time * 2", Code::UnknownName, "time", "`time()`"),
        ("1 + sine(two)", Code::UnknownOp, "sine", "mean `sin`"),
        ("fresnel()", Code::UnknownOp, "fresnel", "matdag:std"),
        ("mode.hihg", Code::UnknownName, "mode.hihg", "mean `high`"),
        ("1 + v.xw", Code::TypeMismatch, "v.xw", "lanes"),
        ("v + v.xy * 2", Code::TypeMismatch, "v.xy * 2", "float2"),
        ("two ^ 2", Code::TypeMismatch, "two", "pow(a, b)"),
        ("mad(v)", Code::TypeMismatch, "v", "must be float"),
        ("min(two)", Code::MissingInput, "min", "`b`"),
        ("min(two, 0,5)", Code::UnknownInput, "5", "too many"),
        ("mad(1, d: 2)", Code::UnknownInput, "d", "`a`, `b`, `c`"),
        ("mad(1, a: 2)", Code::Duplicate, "a", "twice"),
        (
            "float3(v, 1)",
            Code::TypeMismatch,
            "float3(v, 1)",
            "float3 and",
        ),
    ];
    for (expr, code, place, words) in cases {
        let mut asset = asset(expr);
        asset["outputs"] = json!({});
        let error = refusal(&asset.to_string());
        let [problem] = error.diagnostics() else {
            panic!("{error}")
        };
        let at = problem.location().unwrap();
        let found = (problem.code(), &at.source().text()[at.span()]);
        assert_eq!(found, (code, place), "{error}");
        assert_eq!(problem.node(), Some("it"));
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn places_allow_for_json_escapes() {
    // The second name is an escaped surrogate pair, and the last has an escape inside it.
    check(
        r#"{"version": 1, "outputs": {"ior": {"expr":
"\u0031\n\/\ta + `\ud83d\ude00` * b\u0061d"}}}"#,
        &[
            "2:14 unknown-name ior",
            "2:18 unknown-name ior",
            "2:35 unknown-name ior",
        ],
    );
}

#[test]
fn cycles_and_stray_keys_are_found() {
    check(
        r#"{"version": 1, "outputs": {"ior": "a * 2"}, "nodes": {
"a": {"expr": "1 + sin(b)"},
"b": {"expr": "a.x.x", "x": 1},
"c": {"expr": 1}}}"#,
        &[
            "1:35 unknown-name ior.ior",
            "2:1 cycle a",
            "3:24 unknown-key b",
            "4:15 invalid-value c",
        ],
    );
}

#[test]
fn length_is_free_and_depth_has_a_limit() {
    on_a_small_stack(|| {
        let sum = format!("two{}", " + two".repeat(9_999));
        assert_node(&asset(&sum), Point::default(), &[20_000.0]);
    });
    let nested = |open: &str, depth| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
    assert!(Formula::parse(&nested("abs(", limits::NESTING - 1)).is_ok());
    let too_much = [
        nested("(", 100_000),
        nested("abs(", limits::NESTING),
        "-".repeat(100_000),
        "[".repeat(100_000),
        "p ? 1 : ".repeat(1000),
        " ".repeat(limits::FORMULA_BYTES) + "1",
    ];
    for text in too_much {
        let error = matdag::Diagnostic::from(Formula::parse(&text).unwrap_err());
        assert_eq!(error.code(), Code::Limit);
    }
}

#[test]
fn any_text_parses_or_is_refused_at_a_place_in_it() {
    let pieces: Vec<_> = "( ) [ ] , . : ? - ! + * < == && ` é 1 2.5 e x f( x.y \u{a0}"
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(12);
    let mut parsed = 0;
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..8))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        match Formula::parse(&text).and_then(|formula| formula.fold(|_, _| ())) {
            Ok(()) => parsed += 1,
            Err(error) => assert!(text.get(error.span()).is_some(), "{text}"),
        }
    }
    assert!(parsed > 100);
}

#[test]
fn the_steps_of_an_expr_and_of_the_standard_library_belong_to_its_node() {
    let text = r#"{"version": 1, "imports": {"std": "matdag:std"},
        "nodes": {"wave": {"expr": "sin(std.pan([3, 1]).x)"}}, "outputs": {"ior": "wave"}}"#;
    let dag = traced(&Source::from_text("a.json", text), BuildOptions::default());
    let multiply = dag.nodes().find(|x| x.op() == Some(matdag::Op::Multiply));
    let origins = dag.origins(multiply.unwrap().id());
    assert_eq!(Vec::from_iter(origins), ["wave"]);
}

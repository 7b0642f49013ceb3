//! Faulty graph assets: each problem once, with its place.

use matdag::{Code, Diagnostic, Error};

use crate::common::surfaces::{Memory, messages};

pub fn refusal(text: &str) -> Error {
    Memory(vec![("a.json", text.into())]).import().unwrap_err()
}

/// `line:column code node.input -> suggestion`
fn summary(problem: &Diagnostic) -> String {
    let at = problem.location().unwrap();
    let part =
        |before, part: Option<&str>| part.map_or(String::new(), |part| format!("{before}{part}"));
    let (node, input, suggestion) = (
        part(" ", problem.node()),
        part(".", problem.input()),
        part(" -> ", problem.suggestion()),
    );
    format!(
        "{}:{} {}{node}{input}{suggestion}",
        at.line(),
        at.column(),
        problem.code()
    )
}

#[track_caller]
pub fn check(text: &str, expected: &[&str]) {
    let error = refusal(text);
    assert_eq!(
        Vec::from_iter(error.diagnostics().iter().map(summary)),
        expected,
        "{error}"
    );
}

#[test]
fn one_run_reports_every_problem() {
    check(
        r#"{"version": 1,
"blendmode": "blend",
"parameters": {
"tint": {"type": "float3", "default": [1, 1]},
"map": {"type": "texture2d", "semantic": "normals"},
"on": {"type": "static_switch"}},
"nodes": {
"a": {"op": "mutliply", "a": "tnit", "b": 1},
"b": {"op": "clamp", "x": 1, "low": 0, "hihg": 1},
"c": {"op": "add", "a": "tint", "b": [1, 2]},
"d": {"op": "sin", "x": "tint.w", "x": 1},
"tint": {"op": "time"},
"fine": {"op": "add", "a": "a", "b": "c"}},
"outputs": {
"roughnes": 1,
"metallic": "tint"}}"#,
        &[
            "2:1 unknown-key -> blend_mode",
            "4:39 type-mismatch",
            "5:42 invalid-value -> normal",
            "6:1 permutation-budget",
            "8:13 unknown-op a -> multiply",
            "8:30 unknown-name a.a -> tint",
            "9:13 missing-input b.high",
            "9:40 unknown-input b.hihg -> high",
            "10:38 type-mismatch c.b",
            "11:35 duplicate d.x",
            "12:1 duplicate tint",
            "15:1 unknown-output -> roughness",
            "16:13 type-mismatch outputs.metallic",
        ],
    );
}

#[test]
fn each_cycle_is_reported_with_its_path() {
    let error = refusal(
        r#"{"version": 1, "outputs": {"metallic": "user"}, "nodes": {
        "user": {"op": "sin", "x": "b"},
        "a": {"op": "sin", "x": {"op": "cos", "x": "b"}},
        "b": {"op": "sin", "x": "c.x"},
        "c": {"op": "sin", "x": "a"},
        "unused": {"op": "sin", "x": "unused"}}}"#,
    );
    let expected = [
        "`a` depends on itself: a -> b -> c -> a",
        "`unused` depends on itself: unused -> unused",
    ];
    assert_eq!(messages(error.diagnostics()), expected);
}

#[test]
fn a_function_is_checked_once_whether_or_not_it_is_called() {
    check(
        r#"{"version": 1, "functions": {
"twice": {"inputs": {"x": {"type": "float2"}}, "result": {"op": "cross", "a": "x", "b": 1}},
"never": {"result": "gain"},
"good": {"inputs": {"x": {"type": "float"}}, "result": "x"}},
"parameters": {"gain": {"type": "float2"}},
"outputs": {
"metallic": {"call": "twice", "x": 1},
"roughness": {"call": "twice", "x": 2},
"normal": {"call": "good", "x": "gain"},
"emissive": {"call": "good"},
"ior": {"call": "goof"}}}"#,
        &[
            "2:79 type-mismatch result.a",
            "3:21 unknown-name result.result",
            "9:33 type-mismatch normal.x",
            "10:22 missing-input emissive.x",
            "11:17 unknown-name ior -> good",
        ],
    );
}

#[test]
fn recursion_and_import_cycles_are_reported_with_their_paths() {
    let asset = r#"{"version": 1, "imports": {"b": "b.json"}, "outputs": {}, "functions": {"f": {"result": {"call": "b.g"}}}}"#;
    let b = r#"{"version": 1, "imports": {"a": "x/../a.json"}, "functions": {"g": {"result": {"call": "a.f"}}}}"#;
    let error = Memory(vec![("a.json", asset.into()), ("b.json", b.into())])
        .import()
        .unwrap_err();
    let expected = [
        "files import each other: a.json -> b.json -> a.json",
        "the function `f` is recursive: f -> g -> f",
    ];
    assert_eq!(messages(error.diagnostics()), expected);
}

#[test]
fn a_missing_import_is_one_problem() {
    check(
        r#"{"version": 1, "imports": {"b": "b.json"}, "outputs": {"ior": {"call": "b.f"}}}"#,
        &["1:33 io"],
    );
}

#[test]
fn outputs_must_suit_the_shading_model() {
    check(
        r#"{"version": 1, "shading_model": "unlit", "outputs": {"base_color": 1}}"#,
        &["1:42 missing-output", "1:54 unknown-output"],
    );
    check(
        r#"{"version": 1, "shading_model": "standard", "outputs": {"surface_color": 1}}"#,
        &["1:57 unknown-output -> base_color"],
    );
    check(r#"{"version": 1}"#, &["1:1 missing-output"]);
}

#[test]
fn files_of_the_wrong_shape_are_refused() {
    check("[1]", &["1:1 invalid-value"]);
    check("{}", &["1:1 missing-key"]);
    check(r#"{"version": 2, "novelty": 1}"#, &["1:13 version"]);
    check(
        r#"{"version": 1, "outputs": {}, "outputs": {}}"#,
        &["1:31 duplicate"],
    );
    check(
        r#"{"version": 1, "outputs": {"ior": 1e39}}"#,
        &["1:35 invalid-value ior.ior"],
    );
    check("{\"version\": 1,\n\"outputs\": {},\n}", &["3:1 syntax"]);
}

#[test]
fn a_decimal_comma_is_named() {
    for value in ["0,5", r#""0,5""#, "[0,5, 0,25]", "[0,5, 0,5, 0,5]"] {
        let error = refusal(&format!(
            r#"{{"version": 1, "outputs": {{"emissive": {value}}}}}"#
        ));
        assert!(error.to_string().contains("decimal comma"), "{error}");
    }
}

#[test]
fn deep_nesting_and_deep_calls_meet_a_limit() {
    let nested = format!(
        "{}1{}",
        r#"{"op": "sin", "x": "#.repeat(200),
        "}".repeat(200)
    );
    let calls = (0..200).map(|at| format!(r#""f{at}": {{"result": {{"call": "f{}"}}}}, "#, at + 1));
    let functions = format!(r#"{{{}"f200": {{"result": 1}}}}"#, String::from_iter(calls));
    for (functions, output) in [("{}", &*nested), (&*functions, r#"{"call": "f0"}"#)] {
        let error = refusal(&format!(
            r#"{{"version": 1, "functions": {functions}, "outputs": {{"ior": {output}}}}}"#
        ));
        assert_eq!(
            Vec::from_iter(error.diagnostics().iter().map(Diagnostic::code)),
            [Code::Limit]
        );
    }
}

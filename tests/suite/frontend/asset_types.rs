//! Several results, `int` and `floats` inputs, nodes as defaults, matrices and colours.

use matdag::backend::cpu::Point;
use matdag::{Instance, Source, Value};
use serde_json::json;

use super::asset_errors::check;
use super::asset_expr::assert_node;
use crate::common::compile_source;
use crate::common::surfaces::{Memory, assert_outputs, import, parameter_names};

#[track_caller]
fn assert_it(it: serde_json::Value, expected: &[f32]) {
    let asset = json!({
        "version": 1,
        "parameters": {
            "n": { "type": "int", "default": 3 },
            "m": { "type": "float3x2", "default": [[1, 2], [3, 4], [5, 6]] },
            "unit": { "type": "float2x2" },
        },
        "functions": {
            "split": {
                "inputs": { "x": { "type": "floats" } },
                "results": { "whole": { "expr": "floor(x)" }, "x": { "expr": "fract(x)" } },
            },
            "again": { "inputs": { "x": { "type": "float2" } }, "result": { "call": "split", "x": "x" } },
            "times": { "inputs": { "count": { "type": "int", "default": 2 } }, "result": { "expr": "to_float(count) * 1.5" } },
            "place": {
                "inputs": {
                    "uv": { "type": "float2", "default": { "op": "texcoord0" } },
                    "height": { "type": "float", "default": { "expr": "uv.x + uv.y" } },
                },
                "result": { "expr": "[uv, height]" },
            },
            "apply": { "inputs": { "by": { "type": "float3x2" } }, "result": { "expr": "by * [1, 10, 100]" } },
        },
        "nodes": { "parts": { "call": "split", "x": [1.25, 2.5] }, "it": it },
    });
    assert_node(&asset, Point::at_uv([0.25, 0.5]), expected);
}

#[test]
fn several_results_are_picked_by_name() {
    assert_it(
        json!({ "op": "add", "a": "parts.whole.yx", "b": "parts.x" }),
        &[2.25, 1.5],
    );
    assert_it(
        json!({ "expr": "split(7.5).whole + again(parts.x * 3).x.y" }),
        &[7.5],
    );
    assert_it(json!({ "expr": "parts" }), &[1.0, 2.0, 0.25, 0.5]);
}

#[test]
fn an_int_input_takes_integers_and_the_whole_part_of_floats() {
    assert_it(json!({ "call": "times" }), &[3.0]);
    assert_it(json!({ "call": "times", "count": 4 }), &[6.0]);
    assert_it(
        json!({ "expr": "[times(n), times(n + 1), times(-n / 2)]" }),
        &[4.5, 6.0, -1.5],
    );
}

#[test]
fn a_default_may_be_a_node_and_use_other_inputs() {
    assert_it(json!({ "call": "place" }), &[0.25, 0.5, 0.75]);
    assert_it(
        json!({ "expr": "place(uv: 2) + place(height: 9)" }),
        &[2.25, 2.5, 13.0],
    );
}

#[test]
fn matrices_multiply_as_in_wgsl() {
    let cases: [(_, &[f32]); _] = [
        ("apply(m)", &[531.0, 642.0]),
        ("[1, 10] * m", &[21.0, 43.0, 65.0]),
        ("transpose(m) * [1, 10]", &[21.0, 43.0, 65.0]),
        (
            "float2x2([0, 1], [-1, 0]) * m",
            &[-2.0, 1.0, -4.0, 3.0, -6.0, 5.0],
        ),
        ("(unit * n - unit / 2) * m[1] + m.z", &[12.5, 16.0]),
        ("(n > 5 ? m : -m)[0]", &[-1.0, -2.0]),
    ];
    for (expr, expected) in cases {
        assert_it(json!({ "expr": expr }), expected);
    }
}

#[test]
fn a_matrix_is_set_whole_or_by_column() {
    let text = r#"{"version": 1, "parameters": {"m": {"type": "float3x2"}},
        "outputs": {"emissive": {"expr": "[m * [1, 10, 100], 0]"}}}"#;
    let mut dag = import("a.json", text).dag;
    assert_eq!(parameter_names(&dag), ["m[0]", "m[1]", "m[2]"]);
    assert_outputs(&dag, Point::default(), &[("emissive", &[1.0, 10.0, 0.0])]);
    dag.set_default_from_text("m", "1,2, 3,4, 5,6").unwrap();
    assert_outputs(
        &dag,
        Point::default(),
        &[("emissive", &[531.0, 642.0, 0.0])],
    );
    assert!(dag.set_default_from_text("m", "1 2 3 4").is_err());

    let child = r#"{"format": "matdag-instance", "version": 1, "parent": "a.json",
        "values": {"m": [[0, 0], [0, 1], [2, 0]]}}"#;
    let files = vec![("b.json", child.into()), ("a.json", text.into())];
    let dag = Memory(files).import().unwrap().dag;
    assert_outputs(&dag, Point::default(), &[("emissive", &[200.0, 10.0, 0.0])]);

    let mut instance = Instance::new(compile_source(&Source::from_text("a.json", text)));
    let columns = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
    instance.set_matrix("m", &columns).unwrap();
    assert_eq!(instance.value("m[2]"), Some(Value::Float2([5.0, 6.0])));
    assert!(instance.set_matrix("m", &[[0.0; 3]; 2]).is_err());
    instance.set_from_text("m", "[[0,0],[7,8],[0,0]]").unwrap();
    assert_eq!(instance.value("m[1]"), Some(Value::Float2([7.0, 8.0])));
}

#[test]
fn misuse_names_the_node() {
    check(
        r#"{"version": 1, "functions": {
"pair": {"results": {"first": 1, "second": 2}},
"both": {"result": 1, "results": {"a": {"call": "pair"}}},
"whole": {"inputs": {"n": {"type": "int"}}, "result": "n"},
"wide": {"inputs": {"x": {"type": "floats"}}, "result": {"expr": "x + [1, 2]"}},
"round": {"inputs": {"a": {"type": "float", "default": "a"}}, "result": "a"},
"narrow": {"inputs": {"a": {"type": "float", "default": {"op": "normal"}}}, "result": "a"}},
"parameters": {"m": {"type": "float2x2", "default": [1, 0, 0, 1]}},
"nodes": {"p": {"call": "pair"}},
"outputs": {
"metallic": "p",
"roughness": "p.secnd",
"ior": {"expr": "p + 1"},
"specular": {"call": "whole", "n": 1.5},
"normal": {"expr": "m * normal()"}}}"#,
        &[
            "3:10 duplicate",
            "3:40 type-mismatch results.a",
            "5:71 type-mismatch result.b",
            "6:22 cycle a",
            "7:57 type-mismatch a.default",
            "8:53 invalid-value",
            "11:13 type-mismatch outputs.metallic",
            "12:14 unknown-output roughness.roughness -> second",
            "13:18 type-mismatch ior",
            "14:36 type-mismatch specular.n",
            "15:21 type-mismatch normal",
        ],
    );
}

#[test]
fn colours_and_groups_reach_reflection_through_a_cooked_file() {
    let text = r##"{"version": 1, "outputs": {"base_color": "paint"}, "parameters": {
        "paint": {"type": "color4", "default": "#FF800033", "group": "Coat"},
        "grey": {"type": "color4", "default": 0.5},
        "map": {"type": "texture2d", "group": "Coat"}}}"##;
    // 128 of 255 is 0.21586 in linear light, and alpha is not decoded.
    let mut dag = import("a.json", text).dag;
    assert_outputs(
        &dag,
        Point::default(),
        &[("base_color", &[1.0, 0.21586, 0.0, 0.2])],
    );
    dag.set_default_from_text("paint", "0.1, 0.2, 0.3").unwrap();
    assert_outputs(
        &dag,
        Point::default(),
        &[("base_color", &[0.1, 0.2, 0.3, 1.0])],
    );
    assert!(dag.set_default_from_text("paint", "#+f8000").is_err());

    let child = r##"{"format": "matdag-instance", "version": 1, "parent": "a.json", "values": {"paint": "#0080ff"}}"##;
    let files = vec![("b.json", child.into()), ("a.json", text.into())];
    let dag = Memory(files).import().unwrap().dag;
    assert_outputs(
        &dag,
        Point::default(),
        &[("base_color", &[0.0, 0.21586, 1.0, 1.0])],
    );

    let cooked = compile_source(&Source::from_text("a.json", text)).to_cooked();
    let material = matdag::CompiledMaterial::from_cooked(&cooked).unwrap();
    let listed = &serde_json::to_value(material.reflection()).unwrap()["parameters"];
    assert_eq!(listed[0]["default"], json!([0.5, 0.5, 0.5, 1.0]));
    assert_eq!(
        [&listed[1]["group"], &listed[1]["color"]],
        [&json!("Coat"), &json!(null)]
    );
    assert_eq!(
        [&listed[2]["group"], &listed[2]["color"]],
        [&json!("Coat"), &json!(true)]
    );
    check(
        r##"{"version": 1, "outputs": {}, "parameters": {"a": {"type": "color3", "default": "#ff800033"}}}"##,
        &["1:81 invalid-value"],
    );
}

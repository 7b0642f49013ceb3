//! What a graph asset has beside its surface: scopes, externs, offsets and custom outputs.

use matdag::backend::cpu::Point;
use matdag::{Scope, Type};

use super::asset_errors::check;
use crate::common::surfaces::{assert_outputs, import};

#[test]
fn every_part_of_a_material_is_evaluated() {
    let text = r#"{
      "version": 1, "blend_mode": "masked", "alpha_cutoff": "cut", "max_position_offset": 0.2,
      "parameters": {
        "cut": { "type": "float", "default": 0.375 },
        "wind": { "type": "float3", "scope": "global", "default": [0.2, 0, 0] },
        "fade": { "type": "float", "scope": "object", "default": 0.5 },
        "wet": { "type": "float", "scope": "vertex", "default": 0.25 },
        "ground": { "type": "texture2d_array", "fallback": [1, 0.5, 0, 1] },
        "linear": { "type": "sampler" }
      },
      "externs": {
        "scene_depth": { "inputs": { "at": { "type": "float2" } }, "type": "float", "fallback": { "expr": "10 + at.x" } }
      },
      "functions": {
        "halve": { "inputs": { "state": { "type": "float" } }, "result": { "expr": "state / 2" } },
        "small": { "inputs": { "state": { "type": "float" } }, "result": { "expr": "state < 3" } }
      },
      "nodes": {
        "uv": { "op": "texcoord0" },
        "depth": { "call": "scene_depth", "at": { "op": "screen_uv" } },
        "walk": { "repeat": "halve", "count": 32, "until": "small", "state": "depth" },
        "texel": { "op": "sample_texture2d_array", "texture": "ground", "sampler": "linear", "uv": "uv", "layer": 1 }
      },
      "outputs": {
        "base_color": { "expr": "texel * fade" },
        "roughness": { "expr": "per_vertex(wet + texel.g)" },
        "position_offset": { "expr": "wind * sin(time() + position().x)" },
        "depth_offset": "wet"
      },
      "custom_outputs": { "outline": { "expr": "depth - walk" }, "is_wet": { "expr": "wet > 0" } }
    }"#;
    let dag = import("a.json", text).dag;
    let mut point = Point::default();
    (point.screen_uv, point.time) = ([0.5, 0.0], std::f32::consts::FRAC_PI_6);
    let expected: [(_, &[f32]); _] = [
        ("base_color", &[0.5, 0.25, 0.0, 0.5]),
        ("roughness", &[0.75]),
        ("position_offset", &[0.1, 0.0, 0.0]),
        ("depth_offset", &[0.25]),
        ("alpha_cutoff", &[0.375]),
        ("outline", &[10.5 - 10.5 / 4.0]),
        ("is_wet", &[1.0]),
    ];
    assert_outputs(&dag, point, &expected);
    let scopes = dag.parameters().iter().map(|parameter| parameter.scope);
    use Scope::{Global, Material, Object, Vertex};
    assert_eq!(
        Vec::from_iter(scopes),
        [Material, Object, Material, Material, Vertex, Global]
    );
    assert_eq!(dag.externs()[0].inputs, [("at".to_owned(), Type::Float2)]);
    let cooked = matdag::compile(&dag, &Default::default())
        .unwrap()
        .to_cooked();
    let material = matdag::CompiledMaterial::from_cooked(&cooked).unwrap();
    let reflection = serde_json::to_string(&material.reflection()).unwrap();
    assert!(reflection.contains(r#""max_position_offset":0.2"#));
}

#[test]
fn an_extern_takes_defaults_and_has_nodes() {
    let text = r#"{"version": 1, "outputs": {"emissive": {"expr": "host(gain: 3) + host(1, 2, 4)"}},
      "externs": {"host": {"type": "float3", "nodes": {"sum": {"expr": "at.x + at.y + level"}}, "fallback": {"expr": "sum * gain"},
        "inputs": {"level": {"type": "int", "default": 2}, "at": {"type": "float2", "default": {"op": "texcoord0"}}, "gain": {"type": "float"}}}}}"#;
    let dag = import("a.json", text).dag;
    assert_outputs(
        &dag,
        Point::at_uv([0.25, 0.75]),
        &[("emissive", &[29.0; 3])],
    );
}

#[test]
fn what_only_a_pixel_has_is_refused_at_its_node() {
    let cases = [
        (r#""position_offset": "far""#, "2:19 stage slope"),
        (r#""ior": {"expr": "per_vertex(far)"}"#, "2:19 stage slope"),
        (r#""position_offset": "edge""#, "4:18 stage edge"),
        (r#""position_offset": "side""#, "5:19 stage side"),
        (
            r#""position_offset": {"call": "inner"}"#,
            "7:35 stage position_offset/result",
        ),
        (r#""emissive": "lamp""#, "6:9 stage lamp"),
    ];
    for (output, expected) in cases {
        let text = r#"{"version": 1, "imports": {"std": "matdag:std"}, "nodes": {
"slope":{"expr": "ddx(position().y)"},
"far": {"expr": "sin(slope) * 2"},
"edge":{"expr": "std.fwidth(position())"},
"side": {"expr": "front_facing() ? 1 : 0"},
"lamp": {"op": "light_direction"}},
"functions": {"inner": {"result": {"op": "ddy", "x": {"expr": "normal()"}}}},
"outputs": {OUTPUT}}"#;
        check(&text.replace("OUTPUT", output), &[expected]);
    }
}

#[test]
fn faulty_declarations_are_shown_at_their_place() {
    check(
        r#"{"version": 1, "max_position_offset": -1, "alpha_cutoff": {"op": "time"}, "parameters": {
"a": {"type": "float", "scope": "globl"},
"b": {"type": "texture2d", "scope": "object"},
"c": {"type": "bool", "scope": "vertex"}},
"externs": {
"loop": {"type": "float", "fallback": 1},
"bare": {"type": "float"},
"wide": {"type": "float", "fallback": [1, 2]},
"image": {"type": "float", "fallback": 1, "inputs": {"map": {"type": "texture2d"}}}},
"outputs": {"position_offset": [1, 2]},
"custom_outputs": {"normal": 1, "map": "b", "map": 1}}"#,
        &[
            "1:39 invalid-value",
            "1:59 stage alpha_cutoff",
            "2:33 invalid-value -> global",
            "3:28 unknown-key",
            "4:32 type-mismatch",
            "6:1 invalid-value",
            "7:9 missing-key",
            "8:39 type-mismatch wide.fallback",
            "9:54 type-mismatch",
            "10:32 type-mismatch outputs.position_offset",
            "11:20 duplicate",
            "11:40 type-mismatch custom_outputs.map",
            "11:45 duplicate",
        ],
    );
}

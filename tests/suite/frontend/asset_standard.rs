//! The standard library. Every expected value is worked out by hand.

use matdag::backend::cpu::Point;
use matdag::ir;
use serde_json::{Value, json};

use super::asset_expr::assert_node;
use crate::common::surfaces::import;

const LIBRARY: &str = include_str!("../../../src/frontend/asset/standard.json");

/// Calls, without their `std.`, at [`point`].
const CASES: &[(&str, &[f32])] = &[
    ("inverse_lerp(2, 6, [3, 8])", &[0.25, 1.5]),
    ("remap(3, 2, 6, 10, [30, 6])", &[15.0, 9.0]),
    (
        "linearstep([2, 2, 3, 4], [6, 2.5, 3, 4], 3)",
        &[0.25, 1.0, 1.0, 0.0],
    ),
    ("posterize([0.3, 0.8], 4)", &[0.25, 0.75]),
    ("triangle_wave([0.125, 0.5, -0.25])", &[0.25, 1.0, 0.5]),
    // The neighbours are 1/1024 away along u and along v.
    ("fwidth(dot(texcoord0(), [1024, -2048]))", &[3.0]),
    (
        "antialiased_step([255.75, 300], texcoord0().x * 1024)",
        &[0.75, 0.0],
    ),
    ("distance([1, 1, 1], [3, 4, 7])", &[7.0]),
    ("reflect()", &[0.6, 0.0, 0.8]),
    // Snell: the sine goes from 0.6 to 0.8, or past 1.
    ("refract(eta: 4 / 3)", &[0.8, 0.0, -0.6]),
    ("refract(eta: 2)", &[0.0; 3]),
    ("fresnel()", &[0.00032]),
    ("fresnel(2, [0.5, 1])", &[0.52, 1.0]),
    ("rotate2d([3, 1], pi / 2, [1, 1])", &[1.0, 3.0]),
    // A third of a turn about the diagonal takes x to y, y to z and z to x.
    ("rotate3d([1, 2, 3], [5, 5, 5], tau / 3)", &[3.0, 1.0, 2.0]),
    ("luminance([1, 1, 0])", &[0.9278]),
    ("desaturate([0, 1, 0], 0.5)", &[0.3576, 0.8576, 0.3576]),
    ("hue_shift([1, 0, 0], 0.5)", &[0.0, 1.0, 1.0]),
    ("screen(0.5, [0.5, 0])", &[0.75, 0.5]),
    ("overlay([0.25, 0.75], 0.2)", &[0.1, 0.6]),
    ("scale_normal([0.6, 0, 0.8], 16 / 9)", &[0.8, 0.0, 0.6]),
    // Two tilts about one axis add up: sin 2a = 0.96, cos 2a = 0.28.
    (
        "blend_normals([0.6, 0, 0.8], [0.6, 0, 0.8])",
        &[0.96, 0.0, 0.28],
    ),
    ("to_world([1, 2, 3])", &[1.0, 2.0, 3.0]),
    ("to_tangent([1, 2, 3])", &[1.0, 2.0, 3.0]),
    // It rises by 2 along the tangent, and by 2 against the bitangent.
    (
        "height_to_normal(dot(texcoord0(), [2, 2])) * 3",
        &[-2.0, 2.0, 1.0],
    ),
    ("pan([1, -2])", &[2.25, -3.5]),
    ("polar([0.5, 0.25])", &[0.25, 0.75]),
    // Frame 18 of 12 is frame 6: the third of the second row.
    ("flipbook(4, 3, 18.5)", &[0.5625, 0.5]),
    ("flipbook(7, 2, 7, 0)", &[0.0, 0.5]),
    ("flipbook(4, 2, -1, 0)", &[0.75, 0.5]),
    ("triplanar_weights(2, [-0.6, 0, 0.8])", &[0.36, 0.0, 0.64]),
    (
        "triplanar(map, linear, normal: [0.6, 0.8, 0])",
        &[0.1, 0.2, 0.3, 0.4],
    ),
    ("parallax(0.2)", &[0.4, 0.5]),
    // The ground is 0.9 of the depth down, and the ray goes 0.75 across for each unit down.
    ("parallax_occlusion(map, linear, 0.2)", &[0.385, 0.5, 0.1]),
    // From (-0.5, 0, 1) the ray meets the right wall after 2.5, at a corner with the back one.
    ("interior()", &[1.0, 0.0, -1.0]),
    ("interior([3.7, 0.25])", &[1.0, 0.5, 0.2]),
    ("checker([-0.5, 2.5])", &[1.0]),
    // The matrix has the rows 0 8 2 10, 12 4 14 6, 3 11 1 9 and 15 7 13 5.
    ("dither([2.5, 1.5])", &[14.5 / 16.0]),
    ("dither([5.5, 2.5])", &[11.5 / 16.0]),
    ("depth_fade(4.5, 2)", &[0.25]),
    ("disc(0.5, 0.5)", &[0.5]),
    ("height_blend(0.5, 0.55, 0.5)", &[0.75]),
    ("height_blend(0, 1, 0)", &[0.0]),
    ("dissolve(0, 0)", &[1.0, 0.0]),
    ("dissolve(0.4755, 0.5)", &[1.0, 0.75]),
    ("dissolve(1, 1).alpha", &[0.0]),
];

/// The camera looks along (0.6, 0, -0.8) at a plane that faces +z.
fn point() -> Point {
    let mut point = Point::at_uv([0.25, 0.5]);
    (point.view, point.time) = ([-3.0, 0.0, 4.0], 2.0);
    point
}

fn asset(call: &str) -> Value {
    json!({
        "version": 1,
        "imports": { "std": "matdag:std" },
        "parameters": {
            "map": { "type": "texture2d", "fallback": [0.1, 0.2, 0.3, 0.4] },
            "linear": { "type": "sampler" },
        },
        "nodes": { "it": { "expr": format!("std.{call}") } },
    })
}

#[test]
fn every_function_gives_its_value() {
    for (call, expected) in CASES {
        assert_node(&asset(call), point(), expected);
    }
}

#[test]
fn tangent_space_follows_the_surface() {
    let mut wall = Point::default();
    (wall.normal, wall.tangent) = ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0, 1.0]);
    assert_node(&asset("to_world([1, 2, 3])"), wall, &[3.0, 1.0, 2.0]);
    assert_node(&asset("to_tangent([1, 2, 3])"), wall, &[2.0, 3.0, 1.0]);
}

#[test]
fn every_function_is_tested_and_documented_with_its_inputs() {
    let manual = include_str!("../../../docs/standard-library.md");
    let library: Value = serde_json::from_str(LIBRARY).unwrap();
    let functions = library["functions"].as_object().unwrap();
    for (name, function) in functions.iter().filter(|(name, _)| !name.starts_with('_')) {
        let opening = format!("{name}(");
        let is_tested = CASES.iter().any(|(call, _)| call.starts_with(&opening));
        assert!(is_tested, "`{name}` has no test");
        let mut rows = manual.lines().filter_map(|row| row.strip_prefix("| `"));
        let row = rows.find_map(|row| row.strip_prefix(&opening));
        let row = row.unwrap_or_else(|| panic!("the manual lacks `{name}`"));
        for input in function["inputs"].as_object().unwrap().keys() {
            let signature = row.split('`').next().unwrap();
            assert!(
                signature.contains(input),
                "the manual lacks `{name}.{input}`"
            );
        }
    }
}

#[test]
fn importing_it_adds_nothing_to_a_material() {
    let with = |imports| {
        let asset =
            json!({ "version": 1, "imports": imports, "outputs": { "ior": { "op": "time" } } });
        let imported = import("a.json", &asset.to_string());
        assert!(imported.dependencies.is_empty());
        ir::linearize(&imported.dag).to_string()
    };
    assert_eq!(with(json!({ "std": "matdag:std" })), with(json!({})));
}

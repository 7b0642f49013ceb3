//! Graph assets that are valid. Every expected value is worked out by hand.

use std::fmt::Write;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{
    AddressMode, BlendMode, Filter, ImportOptions, Layer, Op, ParameterKind, ShadingModel, Source,
    TextureEncoding, Value, ir,
};

use crate::common::surfaces::{Memory, assert_outputs, import, import_fixture};
use crate::common::{fixture, on_a_small_stack};

#[test]
#[cfg(feature = "images")]
fn the_painted_metal_follows_its_texture_and_switch() {
    let mut dag = import_fixture("painted_metal.json");
    dag.set_default_from_text("albedo", "quad.png").unwrap();
    let green = Point::at_uv([0.75, 0.25]);
    assert_outputs(
        &dag,
        green,
        &[("base_color", &[0.0, 0.1, 0.0, 0.8]), ("roughness", &[0.3])],
    );
    dag.set_default("worn", true).unwrap();
    assert_outputs(&dag, green, &[("roughness", &[0.3 + 0.6 * 0.3 * 0.8])]);
}

#[test]
#[cfg(feature = "images")]
fn a_base_colour_is_decoded_from_srgb_and_a_normal_map_is_not() {
    // The tiling of 4 by 2 takes this point to the grey texel, 128 of 255.
    let grey = Point::at_uv([0.1875, 0.375]);
    let mut textured = import_fixture("textured.json");
    textured
        .set_default_from_text("albedo", "quad.png")
        .unwrap();
    assert_outputs(
        &textured,
        grey,
        &[("base_color", &[0.21586, 0.21586, 0.21586, 0.0])],
    );

    let mut mapped = import_fixture("normal_mapped.json");
    mapped.set_default_from_text("relief", "quad.png").unwrap();
    assert_outputs(&mapped, grey, &[("normal", &[0.57735; 3])]);
    mapped.set_default("strength", 2.0).unwrap();
    let blue = Point::at_uv([0.0625, 0.375]);
    assert_outputs(
        &mapped,
        blue,
        &[("normal", &[-2.0 / 3.0, -2.0 / 3.0, 1.0 / 3.0])],
    );
}

#[test]
fn the_unlit_and_vertex_colour_fixtures() {
    let unlit = import_fixture("unlit.json");
    assert_eq!(unlit.shading_model(), Some(ShadingModel::Unlit));
    assert_outputs(
        &unlit,
        Point::at_uv([0.0, 0.5]),
        &[("surface_color", &[0.55, 0.3, 0.5, 1.0])],
    );

    let mut point = Point::default();
    point.color = [1.0, 0.5, 0.25, 0.5];
    assert_outputs(
        &import_fixture("vertex_color.json"),
        point,
        &[("base_color", &[0.5, 0.4, 0.25, 0.5])],
    );
}

#[test]
fn the_masked_fixture() {
    let dag = import_fixture("masked.json");
    let properties = dag.properties();
    assert_eq!(
        (
            properties.blend_mode,
            properties.alpha_cutoff,
            properties.double_sided
        ),
        (BlendMode::Masked, 0.35, true)
    );
    let point = Point::at_uv([0.8 / 24.0, 0.9 / 12.0]);
    assert_outputs(&dag, point, &[("base_color", &[0.9, 0.7, 0.3, 0.5])]);
}

#[test]
fn the_procedural_fixture_and_its_enum() {
    let mut dag = import_fixture("procedural.json");
    let mut point = Point::default();
    point.position = [0.0, 0.0, 0.0625];
    assert_outputs(
        &dag,
        point,
        &[
            ("base_color", &[0.5, 0.28, 0.11, 1.0]),
            ("roughness", &[0.25]),
        ],
    );
    dag.set_default_from_text("finish", "raw").unwrap();
    assert_outputs(&dag, point, &[("roughness", &[0.75])]);
}

#[test]
fn written_layers_are_live() {
    let dag = import_fixture("layers.json");
    assert_eq!(
        Vec::from_iter(dag.layers().iter()),
        [Layer::Ior, Layer::Clearcoat, Layer::Sheen]
    );
    assert_outputs(
        &dag,
        Point::default(),
        &[
            ("clearcoat_roughness", &[0.08]),
            ("clearcoat_normal", &[0.0, 0.0, 1.0]),
        ],
    );
}

#[test]
fn functions_are_imported_and_take_defaults() {
    let source = Source::open(fixture("functions.json")).unwrap();
    let imported = matdag::import(&source, &ImportOptions::default()).unwrap();
    assert_eq!(imported.dependencies, [fixture("library/patterns.json")]);
    // In a band both ways, and on a thread one way: half gold, half green.
    let point = Point::at_uv([0.1 / 16.0, 0.3 / 8.0]);
    assert_outputs(
        &imported.dag,
        point,
        &[("base_color", &[0.46, 0.35, 0.055, 1.0])],
    );

    let library = Source::open(fixture("library/patterns.json")).unwrap();
    assert!(
        matdag::material_names(&library, &ImportOptions::default())
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_file_that_is_imported_twice_is_read_once() {
    let asset = r#"{"version": 1, "imports": {"a": "lib/a.json", "b": ".\\b.json"},
        "outputs": {"metallic": {"call": "a.f"}, "roughness": {"call": "b.f"}}}"#;
    let a = r#"{"version": 1, "imports": {"b": "../b.json"}, "functions": {"f": {"result": {"call": "b.f"}}}}"#;
    let b = r#"{"version": 1, "functions": {"f": {"result": 0.25}}}"#;
    let files = vec![
        ("m.json", asset.into()),
        ("lib/a.json", a.into()),
        ("./b.json", b.into()),
    ];
    let imported = Memory(files).import().unwrap();
    assert_eq!(imported.dependencies.len(), 2);
    assert_outputs(
        &imported.dag,
        Point::default(),
        &[("metallic", &[0.25]), ("roughness", &[0.25])],
    );
}

#[test]
fn equal_calls_are_inlined_once() {
    let mut functions = r#""f40": {"inputs": {"x": {"type": "float"}}, "result": "x"}"#.to_owned();
    for level in 0..40 {
        let call = format!(r#"{{"call": "f{}", "x": "x"}}"#, level + 1);
        let result = format!(r#"{{"op": "add", "a": {call}, "b": {call}}}"#);
        write!(
            functions,
            r#", "f{level}": {{"inputs": {{"x": {{"type": "float"}}}}, "result": {result}}}"#
        )
        .unwrap();
    }
    let outputs = r#"{"emissive": {"call": "f0", "x": {"op": "time"}}}"#;
    let dag = import(
        "a.json",
        &format!(r#"{{"version": 1, "functions": {{{functions}}}, "outputs": {outputs}}}"#),
    )
    .dag;
    let mut point = Point::default();
    point.time = 1.0;
    assert_outputs(&dag, point, &[("emissive", &[2f32.powi(40); 3])]);
}

#[test]
fn a_long_chain_loads_on_a_small_stack() {
    const LENGTH: usize = 20_000;
    let mut nodes = format!(r#""n{LENGTH}": {{"op": "time"}}"#);
    for at in 0..LENGTH {
        write!(nodes, r#", "n{at}": {{"op": "sin", "x": "n{}"}}"#, at + 1).unwrap();
    }
    let text =
        format!(r#"{{"version": 1, "nodes": {{{nodes}}}, "outputs": {{"metallic": "n0"}}}}"#);
    let count_sines = move || {
        import("a.json", &text)
            .dag
            .nodes()
            .filter(|node| node.op() == Some(Op::Sin))
            .count()
    };
    assert_eq!(on_a_small_stack(count_sines), LENGTH);
}

#[test]
fn a_named_node_becomes_a_lambda() {
    let text = r#"{"version": 1, "nodes": {
        "a.b": {"op": "construct", "x": [1, 2], "y": 3e0, "editor": {"at": [0, 0]}},
        "né": {"op": "swizzle", "lanes": "yx", "x": {"op": "add", "a": "a.b.zy", "b": 0.5}},
        "editor": "ignored"
    }}"#;
    let mut options = ImportOptions::default();
    options.output = Some("né".into());
    let dag = matdag::import(&Source::from_text("a.json", text), &options)
        .unwrap()
        .dag;
    let values = Evaluator::new(&ir::linearize(&dag)).evaluate(&[Point::default()]);
    assert_eq!(values.get(0, 0), Value::Float2([2.5, 3.5]));
}

#[test]
fn parameters_keep_their_settings() {
    let text = r#"{"version": 1.0, "outputs": {}, "parameters": {
        "a": {"type": "float3", "default": 2, "label": "A \"b\"", "min": -1, "max": 4},
        "count": {"type": "int", "default": 3.0},
        "map": {"type": "texture2d", "file": "x\\y.png", "encoding": "srgb", "fallback": [0, 1, 0, 1]},
        "point": {"type": "sampler", "address_v": "clamp", "mag_filter": "nearest"}
    }}"#;
    let dag = import("stem.json", text).dag;
    assert_eq!(dag.properties().name, "stem");
    let [a, count, map, point] = dag.parameters() else {
        panic!("four parameters are declared")
    };
    assert_eq!(a.default_value(), Some(Value::Float3([2.0; 3])));
    assert_eq!(
        (a.label.as_deref(), a.min, a.max),
        (Some("A \"b\""), Some(-1.0), Some(4.0))
    );
    assert_eq!(count.default_value(), Some(Value::Int(3)));
    let (ParameterKind::Texture(map), ParameterKind::Sampler(point)) = (&map.kind, &point.kind)
    else {
        panic!("a texture and a sampler are declared")
    };
    assert_eq!(
        (map.file.as_deref(), map.encoding, map.fallback),
        (Some("x/y.png"), TextureEncoding::Srgb, [0.0, 1.0, 0.0, 1.0])
    );
    assert_eq!(
        (point.address_u, point.address_v, point.mag_filter),
        (AddressMode::Repeat, AddressMode::Clamp, Filter::Nearest)
    );
}

#[test]
fn the_frozen_asset_opens_whole() {
    let dag = import_fixture("frozen/asset-1.json");
    let own = dag.properties();
    assert_eq!(
        (
            &*own.name,
            own.blend_mode,
            own.alpha_cutoff,
            own.double_sided,
            own.permutation_budget
        ),
        ("every_key", BlendMode::Masked, 0.25, true, Some(2))
    );
    assert_eq!(dag.parameters().len(), 7);
    let outputs: [(_, &[f32]); _] = [
        ("base_color", &[0.5, 0.5, 0.25, 0.75]),
        ("metallic", &[1.0]),
        ("roughness", &[0.1]),
        ("emissive", &[1.5; 3]),
    ];
    assert_outputs(&dag, Point::default(), &outputs);
}

#[test]
fn the_manual_lists_every_op_with_its_inputs_and_every_output() {
    let manual = include_str!("../../../docs/graph-assets.md");
    for op in Op::FIXED {
        let inputs = Vec::from_iter((0..).map_while(|at| op.argument_name(at)));
        let entry = match inputs[..] {
            [] => format!("| `{op}` |"),
            _ => format!("| `{op}({})` |", inputs.join(", ")),
        };
        assert!(manual.contains(&entry), "the manual lacks {entry}");
    }
    let ops = manual
        .split_once("## Ops")
        .unwrap()
        .1
        .lines()
        .filter(|line| line.starts_with("| `"));
    assert_eq!(
        ops.count(),
        Op::FIXED.len() + ["construct", "swizzle"].len()
    );
    for output in matdag::Output::ALL {
        assert!(
            manual.contains(&format!("| `{output}` | {} |", output.ty())),
            "the manual lacks {output}"
        );
    }
}

#[test]
#[cfg(feature = "schema")]
fn the_schema_knows_keys_and_the_inputs_of_each_op() {
    use serde_json::{Value, json};
    let schema: Value = serde_json::from_str(&matdag::asset_schema()).unwrap();
    assert_eq!(
        schema["properties"]["blend_mode"]["enum"],
        json!([
            "opaque",
            "masked",
            "blend",
            "additive",
            "premultiplied",
            "multiply",
            "dithered",
            "alpha_to_coverage"
        ])
    );
    assert_eq!(schema["additionalProperties"], false);
    let rules = schema["definitions"]["node"]["else"]["allOf"]
        .as_array()
        .unwrap();
    let select = rules
        .iter()
        .find(|rule| rule["if"]["properties"]["op"]["const"] == "select");
    assert_eq!(
        select.unwrap()["then"]["required"],
        json!(["condition", "true", "false"])
    );
}

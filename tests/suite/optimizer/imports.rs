//! What the optimiser leaves of the patterns that importers produce.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{BlendMode, CompiledMaterial, Rate, Source};

use super::properties::keeps_the_picture;
use crate::common::compile_source;

fn compile(file: &str, text: &str) -> CompiledMaterial {
    compile_source(&Source::from_text(file, text))
}

/// A MaterialX material. Each line is `NAME CATEGORY TYPE` and inputs `NAME:TYPE=VALUE`, where
/// `@NODE` is a connection. The shader is called `s`.
fn materialx(lines: &[&str]) -> CompiledMaterial {
    let input = |input: &str| {
        let [name, ty, value] = input.split([':', '=']).collect::<Vec<_>>()[..] else {
            panic!("{input}");
        };
        let key = if value.starts_with('@') {
            "nodename"
        } else {
            "value"
        };
        format!(
            r#"<input name="{name}" type="{ty}" {key}="{}"/>"#,
            value.trim_start_matches('@')
        )
    };
    let node = |line: &&str| {
        let [name, category, ty, ref inputs @ ..] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        let inputs: String = inputs.iter().copied().map(input).collect();
        format!(r#"<{category} name="{name}" type="{ty}">{inputs}</{category}>"#)
    };
    let material = ["m surfacematerial material surfaceshader:surfaceshader=@s"];
    let body: String = lines.iter().chain(&material).map(node).collect();
    compile(
        "a.mtlx",
        &format!(r#"<materialx version="1.39">{body}</materialx>"#),
    )
}

/// A graph asset with a `texel`, the parameters `tint` and `gain`, and this surface colour.
fn asset(blend_mode: &str, color: &str) -> CompiledMaterial {
    let text = format!(
        r#"{{"version": 1, "blend_mode": "{blend_mode}",
        "parameters": {{"image": {{"type": "texture2d"}}, "linear": {{"type": "sampler"}},
            "tint": {{"type": "float4", "default": 1}}, "gain": {{"type": "float", "default": 1}}}},
        "nodes": {{"texel": {{"op": "sample_texture2d", "texture": "image", "sampler": "linear", "uv": {{"op": "texcoord0"}}}}}},
        "outputs": {{"surface_color": {color}}}}}"#
    );
    compile("a.json", &text)
}

/// The ops that a pixel pays for.
fn work(material: &CompiledMaterial) -> Vec<&'static str> {
    let instructions = material.ir().instructions().iter();
    let ops = instructions
        .filter(|x| x.rate() == Rate::Varying)
        .filter_map(|x| x.op());
    let is_work = |op: &matdag::Op| op.cost(matdag::Type::Float) > 0;
    ops.filter(is_work).map(|op| op.name()).collect()
}

const IMAGE: &str = "i image color3 file:filename=a.png";
const SHOW_C: &str = "s surface_unlit surfaceshader emission_color:color3=@c";

#[test]
fn the_flips_of_texcoord_and_image_cancel() {
    let plain = materialx(&[
        "uv texcoord vector2",
        "c image color3 file:filename=a.png texcoord:vector2=@uv",
        SHOW_C,
    ]);
    assert_eq!(work(&plain), ["sample_texture2d"]);
    let tiled = materialx(&[
        "c tiledimage color3 file:filename=a.png uvtiling:vector2=2,3",
        SHOW_C,
    ]);
    assert_eq!(work(&tiled), ["multiply", "add", "sample_texture2d"]);
}

#[test]
fn a_normal_map_never_visits_world_space() {
    let material = materialx(&[
        "i image vector3 file:filename=a.png",
        "n normalmap vector3 in:vector3=@i",
        "s standard_surface surfaceshader normal:vector3=@n",
    ]);
    let work = work(&material);
    assert!(work.contains(&"normal_decode"), "{work:?}");
    assert!(!work.iter().any(|op| op.contains("world")), "{work:?}");
}

#[test]
fn a_colour_space_there_and_back_is_gone() {
    let gamma = materialx(&[
        IMAGE,
        "l g22_rec709_to_lin_rec709 color3 in:color3=@i",
        "c power color3 in1:color3=@l in2:float=0.45454545",
        SHOW_C,
    ]);
    assert_eq!(work(&gamma), ["sample_texture2d", "max"]);
    let srgb = asset(
        "opaque",
        r#"{"op": "linear_to_srgb", "x": {"op": "srgb_to_linear", "x": "texel"}}"#,
    );
    assert_eq!(work(&srgb), ["sample_texture2d"]);
}

#[test]
fn a_tint_and_a_gain_are_one_multiply() {
    let color =
        r#"{"op": "multiply", "a": {"op": "multiply", "a": "texel", "b": "tint"}, "b": "gain"}"#;
    assert_eq!(
        work(&asset("opaque", color)),
        ["sample_texture2d", "multiply"]
    );
}

#[test]
fn opacity_is_proved_where_it_holds_for_every_instance() {
    let wave = |floor| {
        let alpha =
            format!(r#"{{"op": "add", "a": {{"op": "fract", "x": "texel.a"}}, "b": {floor}}}"#);
        format!(r#"{{"op": "construct", "x": "tint.rgb", "y": {alpha}}}"#)
    };
    let cases = [
        ("blend", r#""tint.rgb""#.to_owned(), true),
        ("masked", r#""texel.rgb""#.to_owned(), true),
        ("masked", wave(0.5), true),
        ("masked", wave(0.4), false),
        ("blend", wave(0.5), false),
        ("blend", r#""tint""#.to_owned(), false),
        ("additive", r#""texel.rgb""#.to_owned(), false),
    ];
    for (mode, color, is_opaque) in cases {
        let (material, twin) = (asset(mode, &color), asset("opaque", &color));
        let reflection = serde_json::to_value(material.reflection()).unwrap();
        let signs = [
            material.shader().opacity().is_none(),
            reflection["opacity"]["mode"] == "opaque",
            material.wgsl() == twin.wgsl(),
            material.shader().hash() == twin.shader().hash(),
        ];
        assert_eq!(signs, [is_opaque; 4], "{mode} {color}");
        assert_eq!(reflection["blend_mode"], mode);
    }
}

#[test]
fn an_opacity_that_varies_above_one_is_not_blended() {
    let blend_mode = |least: f32| {
        let material = materialx(&[
            "i image float file:filename=a.png",
            &format!("o max float in1:float=@i in2:float={least}"),
            "s surface_unlit surfaceshader opacity:float=@o",
        ]);
        material.properties().blend_mode
    };
    assert_eq!(
        [1.0, 0.9].map(blend_mode),
        [BlendMode::Opaque, BlendMode::Blend]
    );
}

#[test]
fn a_normal_map_in_the_mesh_frame_is_seen_without_merging() {
    let text = r#"<materialx version="1.38">
        <normal name="n" type="vector3"><input name="space" type="string" value="world"/></normal>
        <normalmap name="map" type="vector3">
            <input name="in" type="vector3" value="0.5, 0.9, 0.8"/>
            <input name="normal" type="vector3" nodename="n"/>
        </normalmap>
        <output name="o" type="vector3" nodename="map"/></materialx>"#;
    let mut options = matdag::ImportOptions::default();
    options.output = Some("o".into());
    let mut point = Point::default();
    (point.normal, point.tangent) = ([0.0, 0.0, 1.0], [1.0, 0.0, 0.0, -1.0]);
    for build in [options.build.clone(), matdag::BuildOptions::unoptimized()] {
        options.build = build;
        let imported = matdag::import(&Source::from_text("a.mtlx", text), &options).unwrap();
        let evaluator = Evaluator::new(&matdag::ir::linearize(&imported.dag));
        let got = evaluator.evaluate(&[point]).get(0, 0);
        assert!(keeps_the_picture([0.0, -0.8, 0.6].into(), got), "{got}");
    }
}

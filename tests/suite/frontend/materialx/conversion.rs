//! Colour spaces and units. The expected colours are OpenColorIO's, or worked out by hand.

use matdag::TextureEncoding;

use super::*;
use crate::common::assert_near;

/// 0.5 on the sRGB curve.
const GREY: [f32; 3] = [0.214_041; 3];

fn in_acescg(body: &str, output: &str) -> Vec<f32> {
    let text = format!(r#"<materialx version="1.39" colorspace="acescg">{body}</materialx>"#);
    components(&import_with(&text, Some(output), &[]).unwrap())
}

#[test]
fn the_names_of_opencolorio_are_known() {
    for (name, wanted) in [
        ("sRGB Encoded Rec.709 (sRGB)", [0.073, 0.033, 0.010]),
        ("Gamma 2.2 Rec.709 - Texture", [0.071, 0.029, 0.006]),
        ("ocio:g24_rec709_scene", [0.056, 0.021, 0.004]),
        ("ACES2065-1", [0.491, 0.182, 0.082]),
        ("ACEScc", [0.069, 0.009, 0.002]),
        ("ACEScct", [0.069, 0.009, 0.000]),
        ("Linear Rec.2020", [0.373, 0.188, 0.086]),
        ("lin_ciexyzd65_scene", [0.615, 0.089, 0.082]),
        ("", [0.3, 0.2, 0.1]),
    ] {
        let node = constant(
            "color3",
            &format!(r#"value="0.3,0.2,0.1" colorspace="{name}""#),
        );
        let body = format!(r#"<nodegraph name="g" colorspace="g18_rec709">{node}</nodegraph>"#);
        let imported = import(&body, "g/c").unwrap();
        assert_near(&components(&imported), &wanted, 6e-4);
        assert!(imported.warnings.is_empty(), "{name}");
    }
}

#[test]
fn patterns_are_computed_in_the_working_space() {
    let body = r#"<multiply name="n" type="color3"><input name="in1" type="color3" value="1,1,0"/>
        <input name="in2" type="color3" value="0,1,1"/></multiply>
        <extract name="x" type="float"><input name="in" type="color3" nodename="n"/><input name="index" type="integer" value="1"/></extract>
        <surface_unlit name="s" type="surfaceshader"><input name="emission_color" type="color3" nodename="n"/></surface_unlit>"#;
    let green = [-0.621_792, 1.140_805, -0.128_969];
    assert_near(&in_acescg(body, "x"), &[1.0], 0.0);
    assert_near(&in_acescg(body, "n"), &green, 1e-5);
    assert_near(&in_acescg(body, "s")[..3], &green, 1e-5);
}

#[test]
fn a_colour_of_another_space_enters_the_working_space() {
    let body = constant("color3", r#"value="1,0,0" colorspace="lin_rec709""#)
        + r#"<extract name="x" type="float"><input name="in" type="color3" nodename="c"/></extract>"#;
    assert_near(&in_acescg(&body, "x"), &[0.613_097], 1e-5);
    assert_near(&in_acescg(&body, "c"), &[1.0, 0.0, 0.0], 0.0);
}

#[test]
fn a_port_describes_what_comes_through_the_interface() {
    let graph = |ty: &str, outer: &str, inner: &str| {
        let node = constant(ty, &format!(r#"interfacename="i" {inner}"#));
        let input = format!(r#"<input name="i" type="{ty}" value="0.5,0.5,0.5" {outer}/>"#);
        import(
            &format!(r#"<nodegraph name="g">{input}{node}</nodegraph>"#),
            "g/c",
        )
    };
    let srgb = r#"colorspace="srgb_texture""#;
    assert_gives(graph("color3", "", srgb), &GREY, &[]);
    assert_gives(graph("color3", srgb, srgb), &GREY, &[]);
    assert_gives(graph("vector3", "", r#"unit="foot""#), &[0.1524; 3], &[]);
}

#[test]
fn the_default_of_an_image_has_its_own_colour_space() {
    let image = |file: &str, default: &str| {
        let body = format!(
            r#"<image name="i" type="color3"><input name="file" type="filename" value="a.png" colorspace="{file}"/>
            <input name="default" type="color3" value="0.5,0.5,0.5" colorspace="{default}"/></image>"#
        );
        import(&body, "i")
    };
    for space in ["srgb_texture", "g22_ap1", "ACEScc", "ACEScct"] {
        assert_gives(image(space, "lin_rec709"), &[0.5; 3], &[]);
    }
    assert_gives(image("none", "srgb_texture"), &GREY, &[]);
}

#[test]
fn a_vertex_colour_is_in_the_space_of_its_node() {
    let body = r#"<geomcolor name="a" type="color3" colorspace="srgb_texture"/>
        <geompropvalue name="b" type="color3" colorspace="srgb_texture"><input name="geomprop" type="string" value="Cd"/></geompropvalue>"#;
    let mut point = Point::default();
    point.color = [0.5; 4];
    for output in ["a", "b"] {
        let program = matdag::ir::linearize(&import(body, output).unwrap().dag);
        let values = Evaluator::new(&program).evaluate(&[point]);
        let found = Vec::from_iter(values.at(0).flat_map(|value| value.components()));
        assert_near(&found, &GREY, 1e-5);
    }
}

#[test]
fn a_usd_texture_obeys_its_source_colour_space_and_only_integers_get_an_srgb_format() {
    let read = |file: &str, space: &str| {
        let body = format!(
            r#"<UsdUVTexture name="t" type="multioutput"><input name="file" type="filename" value="{file}"/>
            <input name="sourceColorSpace" type="string" value="{space}"/></UsdUVTexture>
            <output name="o" type="color3" nodename="t" output="rgb"/>"#
        );
        let mut options = ImportOptions::default();
        (options.output, options.srgb_textures) = (Some("o".into()), true);
        let dag = matdag::import(&Source::from_text("a.mtlx", document(&body)), &options)
            .unwrap()
            .dag;
        let texture = dag.parameters().iter().find_map(|x| match &x.kind {
            ParameterKind::Texture(x) => Some((x.encoding, x.color_space.is_some())),
            _ => None,
        });
        texture.unwrap()
    };
    assert_eq!(read("a.png", "sRGB"), (TextureEncoding::Srgb, false));
    assert_eq!(read("a.png", "auto"), (TextureEncoding::Srgb, false));
    assert_eq!(read("a.png", "raw"), (TextureEncoding::Linear, false));
    assert_eq!(read("a.exr", "auto"), (TextureEncoding::Linear, false));
    assert_eq!(read("a.exr", "sRGB"), (TextureEncoding::Linear, true));
}

#[test]
fn a_value_is_converted_to_the_unit_that_its_definition_declares() {
    let call = |input: &str| {
        let body = format!(
            r#"<nodedef name="ND_f" node="f"><input name="a" type="float" value="3" unit="centimeter"/><output name="out" type="float"/></nodedef>
            <nodegraph name="NG_f" nodedef="ND_f"><output name="out" type="float" interfacename="a"/></nodegraph>
            <f name="n" type="float">{input}</f>"#
        );
        import(&body, "n")
    };
    assert_gives(call(""), &[3.0], &[]);
    assert_gives(
        call(r#"<input name="a" type="float" value="2"/>"#),
        &[2.0],
        &[],
    );
    let inches = r#"<input name="a" type="float" value="2" unit="inch"/>"#;
    assert_gives(call(inches), &[5.08], &[]);
}

//! The fixed surface of closure graphs. Expected values are worked out by hand.

use std::f32::consts::{FRAC_PI_2, PI};

use matdag::{ImportOptions, Layer, Output, inspect};

use super::*;
use crate::common::surfaces::{assert_outputs, import, surface_in};

const RED: &str = "oren_nayar_diffuse_bsdf(1, [0.8, 0.2, 0.1])";
/// Of the perceptual roughness 0.5.
const RED_METAL: &str = "artistic_conductor_bsdf(1, [0.8, 0.2, 0.1], 1, 0.25)";
const GLOSS: &str = "dielectric_bsdf(1, 1, 1.5, true, false, true, 0.25)";
const RED_BASE: (&str, &[f32]) = ("base_color", &[0.8, 0.2, 0.1, 1.0]);

/// Checks some outputs, and that the surface has just these layers.
#[track_caller]
fn check(bsdf: &str, layers: &[Layer], expected: &[(&str, &[f32])]) {
    let dag = of_formula(bsdf);
    assert_outputs(&dag, Point::default(), expected);
    assert_eq!(Vec::from_iter(dag.layers().iter()), layers, "{bsdf}");
}

#[test]
fn one_diffuse_lobe_is_a_matte_surface_of_its_colour() {
    let matte: [(&str, &[f32]); 4] = [
        RED_BASE,
        ("metallic", &[0.0]),
        ("roughness", &[1.0]),
        ("specular", &[0.0]),
    ];
    check(RED, &[Layer::Specular], &matte);
    for lobe in [
        "oren_nayar_diffuse_bsdf",
        "burley_diffuse_bsdf",
        "subsurface_bsdf",
    ] {
        let rough = format!("{lobe}(0.5, [1.6, 0.4, 0.2], 0.7)");
        check(&rough, &[Layer::Specular], &matte);
    }
    let black: [(&str, &[f32]); 1] = [("base_color", &[0.0, 0.0, 0.0, 1.0])];
    check("empty_bsdf()", &[Layer::Specular], &black);
}

#[test]
fn the_surfaces_own_stack_comes_back_as_it_was() {
    let plastic = format!("layer({GLOSS}, {RED})");
    check(&plastic, &[], &[RED_BASE, ("roughness", &[0.5])]);
    check(RED_METAL, &[], &[RED_BASE, ("metallic", &[1.0])]);
    let base = format!("lerp({plastic}, {RED_METAL}, 0.25)");
    check(&base, &[], &[RED_BASE, ("metallic", &[0.25])]);
    let coat = "dielectric_bsdf(0.5, 1, 1.5, true, false, true, 0.01)";
    check(
        &format!("layer({coat}, layer(sheen_bsdf(0.5, [1, 0.5, 0], 0.25), {base}))"),
        &[Layer::Clearcoat, Layer::Sheen],
        &[
            RED_BASE,
            ("metallic", &[0.25]),
            ("roughness", &[0.5]),
            ("clearcoat", &[0.5]),
            ("clearcoat_roughness", &[0.1]),
            ("sheen_color", &[0.5, 0.25, 0.0]),
            ("sheen_roughness", &[0.5]),
        ],
    );
}

#[test]
fn a_mix_of_diffuse_and_conductor_is_metallic_by_its_share_of_the_light() {
    let mix = format!("lerp({RED}, {RED_METAL}, 0.75)");
    check(&mix, &[Layer::Specular], &[RED_BASE, ("metallic", &[0.75])]);
    // The metal gives 0.4 of 0.5.
    let unequal = "lerp(oren_nayar_diffuse_bsdf(1, 0.2), artistic_conductor_bsdf(1, 0.8), 0.5)";
    check(unequal, &[Layer::Specular], &[("metallic", &[0.8])]);
    // ((n - 1)² + k²) / ((n + 1)² + k²)
    let half: [(&str, &[f32]); 1] = [("base_color", &[0.5, 0.5, 0.5, 1.0])];
    check("conductor_bsdf(1, 1, 2)", &[], &half);
}

#[test]
fn light_passes_through_glass_and_leaves() {
    check(
        "dielectric_bsdf(1, 1, 1.33, true, true, true, 0.04)",
        &[Layer::Ior, Layer::Transmission, Layer::Volume],
        &[
            ("base_color", &[1.0; 4]),
            ("transmission", &[1.0]),
            ("ior", &[1.33]),
            ("roughness", &[0.2]),
        ],
    );
    let refraction = "dielectric_bsdf(1, 1, 1.5, false, true)";
    let absorbing = of_formula(&format!("layer({refraction}, absorption_vdf([0, 1, 2]))"));
    let color = [1.0, (-1.0_f32).exp(), (-2.0_f32).exp(), 1.0];
    assert_outputs(&absorbing, Point::default(), &[("base_color", &color)]);
    check(
        &format!("lerp({RED}, translucent_bsdf(1, [0.8, 0.2, 0.1]), 0.25)"),
        &[Layer::Specular, Layer::DiffuseTransmission],
        &[
            RED_BASE,
            ("diffuse_transmission", &[0.25]),
            ("diffuse_transmission_color", &[0.8, 0.2, 0.1]),
        ],
    );
}

#[test]
fn the_wider_way_of_a_highlight_is_the_direction_of_the_anisotropy() {
    for (widths, angle) in [("[0.4375, 0.25]", 0.0), ("[0.25, 0.4375]", FRAC_PI_2)] {
        check(
            &format!("conductor_bsdf(1, 1, 2, {widths})"),
            &[Layer::Anisotropy],
            &[
                ("roughness", &[0.5]),
                ("anisotropy_strength", &[0.5]),
                ("anisotropy_rotation", &[angle]),
            ],
        );
    }
}

#[test]
fn custom_lobes_and_hair_keep_their_colour() {
    let response = "[0.1, 0.2, 0.3] * max(dot(normal(), light_direction()), 0)";
    let with_albedo = format!("custom_bsdf(1, {response}, [0.8, 0.2, 0.1])");
    check(&with_albedo, &[Layer::Specular], &[RED_BASE]);
    let lambert = [0.1 * PI, 0.2 * PI, 0.3 * PI, 1.0];
    let without = format!("custom_bsdf(1, {response})");
    check(&without, &[Layer::Specular], &[("base_color", &lambert)]);

    let brown = "chiang_hair_bsdf(1, 1, 1, 1, 1.55, 0.1, 0.05, 0.2, 0.5, [0.4, 0.7, 1.4])";
    let hair = of_formula(brown);
    let color = &surface_in("", &hair, Point::default())[0].1;
    assert!(color[0] > color[1] && color[1] > color[2], "{color:?}");
    assert!(hair.layers().contains(Layer::Anisotropy));
}

#[test]
fn parameters_and_patterns_stay_live_and_are_finite_at_their_ends() {
    let members = format!(
        r#""parameters": {{ "coat": {{ "type": "float", "default": 0 }} }},
        "outputs": {{ "bsdf": {{ "expr":
            "layer(dielectric_bsdf(coat), lerp(layer({GLOSS}, {RED}), {RED_METAL}, texcoord0().x))" }} }}"#
    );
    let mut dag = asset(&members).unwrap();
    for coat in [0.0, 0.5, 1.0_f32] {
        dag.set_default_from_text("coat", &coat.to_string())
            .unwrap();
        for u in [0.0, 0.25, 1.0] {
            let point = Point::at_uv([u, 0.0]);
            let expected = [RED_BASE, ("metallic", &[u]), ("clearcoat", &[coat])];
            assert_outputs(&dag, point, &expected);
            let all = surface_in("", &dag, point);
            assert!(all.iter().flat_map(|x| &x.1).all(|x| x.is_finite()));
        }
    }
}

#[test]
fn the_optimiser_does_not_decide_which_rule_applies() {
    let rough = "oren_nayar_diffuse_bsdf(1, 0.5, 1)";
    for bsdf in [
        format!("lerp({rough}, {RED_METAL}, 1 - 1)"),
        format!("layer({GLOSS}, lerp({RED}, {RED_METAL}, 0))"),
        format!("layer({GLOSS}, layer(dielectric_bsdf(0), layer({RED}, {RED_METAL})))"),
        format!("layer(generalized_schlick_bsdf(1, 0.5), empty_bsdf()) + {RED} * 0"),
    ] {
        let text =
            format!(r#"{{ "version": 1, "outputs": {{ "bsdf": {{ "expr": "{bsdf}" }} }} }}"#);
        let mut options = ImportOptions::default();
        options.build = BuildOptions::unoptimized();
        let plain = matdag::import(&Source::from_text("a.json", text), &options);
        let optimised = surface_in("", &of_formula(&bsdf), Point::default());
        let expected = Vec::from_iter(optimised.iter().map(|(name, x)| (&name[..], &x[..])));
        assert_outputs(&plain.unwrap().dag, Point::default(), &expected);
    }
}

/// A principled shader as exporters spell it, with a colour that varies.
#[test]
fn a_conductor_that_was_made_from_a_colour_gets_that_colour_back() {
    let text = r#"<materialx version="1.39">
        <geomcolor name="paint" type="color3"/>
        <artistic_ior name="indices" type="multioutput">
          <input name="reflectivity" type="color3" nodename="paint"/>
          <input name="edge_color" type="color3" value="1, 1, 1"/></artistic_ior>
        <extract name="red" type="float"><input name="in" type="color3" nodename="paint"/></extract>
        <roughness_anisotropy name="widths" type="vector2">
          <input name="roughness" type="float" nodename="red"/>
          <input name="anisotropy" type="float" value="0"/></roughness_anisotropy>
        <conductor_bsdf name="metal" type="BSDF">
          <input name="ior" type="color3" nodename="indices" output="ior"/>
          <input name="extinction" type="color3" nodename="indices" output="extinction"/>
          <input name="roughness" type="vector2" nodename="widths"/></conductor_bsdf>
        <surface name="s" type="surfaceshader"><input name="bsdf" type="BSDF" nodename="metal"/></surface>
        </materialx>"#;
    let dag = import("a.mtlx", text).dag;
    let mut point = Point::default();
    point.color = [0.8, 0.2, 0.1, 1.0];
    assert_outputs(&dag, point, &[RED_BASE, ("roughness", &[0.8])]);
    assert_eq!(dag.layers().iter().count(), 0);
    let color = dag.lambda(dag.output(Output::BaseColor).unwrap()).unwrap();
    assert!(
        color
            .nodes()
            .all(|node| node.op() != Some(matdag::Op::Sqrt))
    );
}

#[test]
fn explain_names_the_rules() {
    let mut options = ImportOptions::default();
    options.build.provenance = true;
    let source = Source::open(crate::common::fixture("closures/lacquer.json")).unwrap();
    let dag = matdag::import(&source, &options).unwrap().dag;
    let explain = |node| inspect::explain(&dag, node, &Default::default()).unwrap();
    assert!(explain(Some("coat")).contains("rule distil-coat: dielectric_bsdf"));
    for rule in ["distil-diffuse", "distil-metal", "; in flakes"] {
        assert!(explain(None).contains(rule), "{rule}");
    }
}

#[test]
fn a_deep_graph_that_shares_its_parts_is_walked_once() {
    let nodes = (1..=2000).map(|at| {
        format!(
            r#""n{at}": {{ "expr": "n{0} * 0.25 + n{0} * 0.75" }}"#,
            at - 1
        )
    });
    let members = format!(
        r#""nodes": {{ "n0": {{ "expr": "{RED}" }}, {} }}, "outputs": {{ "bsdf": "n2000" }}"#,
        Vec::from_iter(nodes).join(", ")
    );
    let dag = crate::common::on_a_small_stack(move || asset(&members).unwrap());
    assert_outputs(&dag, Point::default(), &[RED_BASE]);
}

#[test]
fn directions_of_anisotropy_are_averaged_as_axes() {
    let mix = |first: f32, widths: &str, second: f32| {
        of_formula(&format!(
            "lerp(conductor_bsdf(roughness: [0.4375, 0.25], rotation: {first}), \
                conductor_bsdf(roughness: {widths}, rotation: {second}), 0.5)"
        ))
    };
    let alike: [(&str, &[f32]); 3] = [
        ("roughness", &[0.5]),
        ("anisotropy_strength", &[0.5]),
        ("anisotropy_rotation", &[0.25]),
    ];
    for (widths, turn) in [("[0.4375, 0.25]", PI), ("[0.25, 0.4375]", FRAC_PI_2)] {
        assert_outputs(&mix(0.25, widths, 0.25 + turn), Point::default(), &alike);
    }
    let round = (0.5 + 0.4375_f32.sqrt()) / 2.0;
    let crossed = mix(0.0, "[0.4375, 0.25]", FRAC_PI_2);
    assert_outputs(&crossed, Point::default(), &[("roughness", &[round])]);
}

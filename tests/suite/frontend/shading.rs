//! MaterialX's shading models on our surface. Every expected value is worked out by hand.

use std::f32::consts::FRAC_PI_2;

use matdag::backend::cpu::Point;
use matdag::{BlendMode, Imported, Layer};

use crate::common::surfaces::{assert_outputs, import, parameter_names};

/// A shader's element. `inputs` is `name=value; ...`; a value `@node` is a connection to a vector.
fn element(model: &str, name: &str, inputs: &str) -> String {
    let input = |input: &str| {
        let (name, value) = input.trim().split_once('=').unwrap();
        let (ty, key) = match value {
            _ if value.starts_with('@') => ("vector3", "nodename"),
            "true" | "false" => ("boolean", "value"),
            _ if value.contains(',') => ("color3", "value"),
            _ => ("float", "value"),
        };
        format!(
            r#"<input name="{name}" type="{ty}" {key}="{}"/>"#,
            value.trim_start_matches('@')
        )
    };
    let inputs = String::from_iter(inputs.split_terminator(';').map(input));
    format!(r#"<{model} name="{name}" type="surfaceshader">{inputs}</{model}>"#)
}

fn document(elements: &str) -> Imported {
    let text = format!(
        r#"<materialx version="1.39"><position name="p" type="vector3"/>{elements}
        <surfacematerial name="m" type="material"><input name="surfaceshader" type="surfaceshader" nodename="s"/></surfacematerial>
        </materialx>"#
    );
    import("a.mtlx", &text)
}

fn shader(model: &str, inputs: &str) -> Imported {
    document(&element(model, "s", inputs))
}

#[track_caller]
fn check(model: &str, inputs: &str, expected: &[(&str, &[f32])]) {
    assert_outputs(&shader(model, inputs).dag, Point::default(), expected);
}

#[test]
fn each_model_has_its_own_defaults() {
    let defaults = [
        ("standard_surface", 0.8, 0.0, 0.2),
        ("open_pbr_surface", 0.8, 0.0, 0.3),
        ("gltf_pbr", 1.0, 1.0, 1.0),
        ("UsdPreviewSurface", 0.18, 0.0, 0.5),
        ("disney_principled", 0.16, 0.0, 0.5),
    ];
    for (model, grey, metallic, roughness) in defaults {
        check(
            model,
            "",
            &[
                ("base_color", &[grey, grey, grey, 1.0]),
                ("metallic", &[metallic]),
                ("roughness", &[roughness]),
            ],
        );
        // Disney's reflection does not grow towards the horizon.
        let layer = (model == "disney_principled").then_some(Layer::Specular);
        assert!(shader(model, "").dag.layers().iter().eq(layer), "{model}");
    }
}

#[test]
fn standard_surface_layers() {
    let model = "standard_surface";
    check(
        model,
        "base=0.5; base_color=1,0.5,0; coat=0.5; coat_color=0.6,0.2,1",
        &[
            ("base_color", &[0.4, 0.15, 0.0, 1.0]),
            ("clearcoat", &[0.5]),
            ("clearcoat_roughness", &[0.1]),
        ],
    );
    check(
        model,
        "coat=0.5; coat_color=0,0,0",
        &[("base_color", &[0.4, 0.4, 0.4, 1.0]), ("clearcoat", &[0.5])],
    );
    check(
        model,
        "transmission=0.5; transmission_color=0,1,0; transmission_dispersion=40",
        &[
            ("base_color", &[0.4, 0.9, 0.4, 1.0]),
            // The glass gives 1/3 of light where the diffuse lobe gives 0.8.
            ("transmission", &[1.0 / 3.4]),
            ("thickness", &[1.0]),
            ("dispersion", &[0.5]),
        ],
    );
    check(
        model,
        "transmission=1; transmission_color=0,1,0; transmission_depth=2",
        &[
            ("base_color", &[1.0; 4]),
            ("attenuation_color", &[0.0, 1.0, 0.0]),
            ("attenuation_distance", &[2.0]),
        ],
    );
    check(
        model,
        "subsurface=0.25; subsurface_color=0,0,1; thin_walled=true",
        &[
            ("base_color", &[0.6, 0.6, 0.85, 1.0]),
            ("diffuse_transmission", &[0.25]),
        ],
    );
    check(
        model,
        "sheen=0.5; sheen_roughness=0.25; thin_film_thickness=300; thin_film_IOR=1.3; emission=2; emission_color=1,0.5,0",
        &[
            ("sheen_color", &[0.5; 3]),
            ("sheen_roughness", &[0.5]),
            ("emissive", &[2.0, 1.0, 0.0]),
            ("iridescence", &[1.0]),
            ("iridescence_thickness", &[300.0]),
            ("iridescence_ior", &[1.3]),
        ],
    );
    // An aspect of 0.5 makes alphas of 0.5 and 0.125.
    check(
        model,
        "specular_roughness=0.5; specular_anisotropy=0.75; specular_rotation=0.25",
        &[
            ("roughness", &[0.125f32.sqrt()]),
            ("anisotropy_strength", &[(0.375f32 / 0.875).sqrt()]),
            ("anisotropy_rotation", &[-FRAC_PI_2]),
        ],
    );
    check(
        model,
        "opacity=0,1,0",
        &[("base_color", &[0.8, 0.8, 0.8, 0.674_081_8])],
    );
}

#[test]
fn the_translation_node_feeds_gltf_pbr() {
    let translation = element(
        "standard_surface_to_gltf_pbr",
        "t",
        "base=0.5; sheen=1; sheen_roughness=0.25",
    );
    let gltf = r#"<gltf_pbr name="s" type="surfaceshader">
        <input name="base_color" type="color3" nodename="t" output="base_color_out"/>
        <input name="roughness" type="float" nodename="t" output="sheen_roughness_out"/></gltf_pbr>"#;
    let dag = document(&(translation.replace("surfaceshader", "multioutput") + gltf)).dag;
    assert_outputs(
        &dag,
        Point::default(),
        &[("base_color", &[0.4, 0.4, 0.4, 1.0]), ("roughness", &[0.5])],
    );
}

#[test]
fn open_pbr_layers() {
    let model = "open_pbr_surface";
    // A coat of index 2 lets (1 - 1/9) / 4 = 2/9 escape, which darkens an albedo of 0.5 by 4/11.
    check(
        model,
        "base_color=1,0.5,0; coat_weight=1; coat_ior=2; coat_roughness=0.1",
        &[
            ("base_color", &[1.0, 2.0 / 11.0, 0.0, 1.0]),
            ("clearcoat", &[1.0]),
            ("roughness", &[0.0083f32.powf(0.25)]),
        ],
    );
    check(
        model,
        "transmission_weight=1; transmission_dispersion_scale=0.5; transmission_dispersion_abbe_number=40",
        &[("transmission", &[1.0]), ("dispersion", &[0.25])],
    );
    check(
        model,
        "fuzz_weight=1; fuzz_roughness=0.0625; thin_film_weight=0.5; thin_film_thickness=0.3; geometry_opacity=0.5",
        &[
            ("sheen_roughness", &[0.03125]),
            ("iridescence", &[0.5]),
            ("iridescence_thickness", &[300.0]),
            ("base_color", &[0.8, 0.8, 0.8, 0.5]),
        ],
    );
}

#[test]
fn metal_covers_the_layers_below_it() {
    let gold: &[(&str, &[f32])] = &[("base_color", &[1.0, 0.8, 0.3, 1.0])];
    for below in ["transmission=1", "subsurface=1; subsurface_color=0,1,0"] {
        let inputs = format!("base_color=1,0.8,0.3; metalness=1; {below}");
        check("standard_surface", &inputs, gold);
    }
    for below in ["transmission_weight=1", "subsurface_weight=1"] {
        let inputs = format!("base_color=1,0.8,0.3; base_metalness=1; {below}");
        check("open_pbr_surface", &inputs, gold);
    }
    let sheen = "sheen=1; metalness=0.75";
    check("standard_surface", sheen, &[("sheen_color", &[0.25; 3])]);
    let dull = "base_metalness=1; specular_weight=0.5";
    let grey = [0.4, 0.4, 0.4, 1.0];
    check("open_pbr_surface", dull, &[("base_color", &grey)]);
}

#[test]
fn a_coat_tints_and_roughens_what_lies_below_it() {
    check(
        "standard_surface",
        "transmission=1; emission=2; coat=1; coat_color=1,0.5,0",
        &[
            ("base_color", &[1.0, 0.5, 0.0, 1.0]),
            // The coat reflects 0.04 * 0.88 + 0.04 back.
            ("emissive", &[1.8496, 0.9248, 0.0]),
        ],
    );
    check(
        "standard_surface",
        "coat=1; coat_roughness=0.5; coat_affect_color=1; coat_affect_roughness=1",
        &[
            ("base_color", &[0.64, 0.64, 0.64, 1.0]),
            ("roughness", &[0.6]),
        ],
    );
    check(
        "open_pbr_surface",
        "emission_luminance=10; coat_weight=1; coat_color=0,0,0; specular_roughness=0.6",
        &[("emissive", &[0.0; 3]), ("roughness", &[0.6])],
    );
}

#[test]
fn what_the_surface_cannot_show_still_takes_its_light() {
    let model = "standard_surface";
    let rough = 0.8 * (1.0 - 0.38 / 1.33);
    let color = [rough, rough, rough, 1.0];
    check(model, "diffuse_roughness=1", &[("base_color", &color)]);
    let tinted: [(&str, &[f32]); 2] = [("specular", &[0.5]), ("specular_color", &[2.0, 1.0, 0.0])];
    check(model, "specular_color=1,0.5,0", &tinted);
    // A film of its base's index has no colours.
    let unseen = "thin_film_thickness=300; thin_film_IOR=1.5";
    check(model, unseen, &[("iridescence", &[0.0])]);
    // A base does not reflect below a coat of its own index.
    let model = "open_pbr_surface";
    check(
        model,
        "coat_weight=1; coat_ior=1.5",
        &[("specular", &[0.0])],
    );
    let weak: [(&str, &[f32]); 2] = [("specular", &[0.5]), ("specular_color", &[0.25; 3])];
    check(model, "specular_weight=0.125", &weak);
}

#[test]
fn inputs_at_their_defaults_change_nothing() {
    let inputs = [
        (
            "standard_surface",
            "diffuse_roughness=0; specular=1; specular_color=1,1,1; transmission=0; subsurface=0;
            coat=0; thin_film_thickness=0; metalness=0.25",
        ),
        (
            "open_pbr_surface",
            "base_diffuse_roughness=0; specular_weight=1; specular_color=1,1,1; transmission_weight=0;
            subsurface_weight=0; coat_weight=0; thin_film_weight=0; base_metalness=0.25",
        ),
    ];
    for (model, inputs) in inputs {
        let plain: [(&str, &[f32]); 4] = [
            ("base_color", &[0.8, 0.8, 0.8, 1.0]),
            ("metallic", &[0.25]),
            ("specular", &[1.0]),
            ("specular_color", &[1.0; 3]),
        ];
        check(model, inputs, &plain);
    }
}

#[test]
fn open_pbr_anisotropy_keeps_the_mean_square_width() {
    // The widths are 0.25 * sqrt(2 / 1.25) and half of that.
    let wide = 0.1f32.sqrt();
    check(
        "open_pbr_surface",
        "specular_roughness=0.5; specular_roughness_anisotropy=0.5",
        &[
            ("roughness", &[(wide / 2.0).sqrt()]),
            ("anisotropy_strength", &[(wide / (2.0 - wide)).sqrt()]),
        ],
    );
}

#[test]
fn usd_disney_and_unlit() {
    check(
        "UsdPreviewSurface",
        "useSpecularWorkflow=1; specularColor=0.04,0.08,0.4; metallic=1; normal=0,3,4",
        &[
            ("specular_color", &[1.0, 2.0, 10.0]),
            ("metallic", &[0.0]),
            ("normal", &[0.0, 0.6, 0.8]),
        ],
    );
    check(
        "disney_principled",
        "baseColor=1,0,0; specular=1; specularTint=0.5; sheen=1; clearcoat=1; clearcoatGloss=0.75",
        &[
            ("specular", &[0.08]),
            ("specular_color", &[25.0, 12.5, 12.5]),
            ("sheen_color", &[1.0, 0.5, 0.5]),
            ("clearcoat_roughness", &[0.25]),
        ],
    );
    check(
        "surface_unlit",
        "emission=2; emission_color=1,0.5,0; opacity=0.5",
        &[("surface_color", &[2.0, 1.0, 0.0, 0.5])],
    );
}

#[test]
fn world_space_directions_arrive_in_tangent_space() {
    let dag = shader(
        "gltf_pbr",
        "normal=@p; tangent=@p; anisotropy_strength=1; anisotropy_rotation=1",
    )
    .dag;
    let mut point = Point::default();
    // The bitangent is +z.
    (point.normal, point.tangent, point.position) =
        ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0, 1.0], [0.8, 0.0, 0.6]);
    assert_outputs(
        &dag,
        point,
        &[
            ("normal", &[0.0, 0.6, 0.8]),
            ("anisotropy_rotation", &[1.0 + FRAC_PI_2]),
        ],
    );
}

#[test]
fn the_blend_mode_follows_the_default_values() {
    let cases = [
        ("standard_surface", "opacity=1,1,1", BlendMode::Opaque, 0.5),
        ("standard_surface", "opacity=1,0.5,1", BlendMode::Blend, 0.5),
        ("standard_surface", "opacity=@p", BlendMode::Blend, 0.5),
        (
            "open_pbr_surface",
            "transmission_weight=1",
            BlendMode::Opaque,
            0.5,
        ),
        ("gltf_pbr", "alpha=0.5", BlendMode::Opaque, 0.5),
        (
            "gltf_pbr",
            "alpha_mode=1; alpha_cutoff=0.3",
            BlendMode::Masked,
            0.3,
        ),
        ("UsdPreviewSurface", "opacity=0.5", BlendMode::Blend, 0.5),
        (
            "UsdPreviewSurface",
            "opacity=0.5; opacityThreshold=0.2",
            BlendMode::Masked,
            0.2,
        ),
    ];
    for (model, inputs, mode, cutoff) in cases {
        let dag = shader(model, inputs).dag;
        assert_eq!(
            (dag.properties().blend_mode, dag.properties().alpha_cutoff),
            (mode, cutoff),
            "{model} {inputs}"
        );
    }
}

#[test]
fn only_a_loss_that_matters_gets_a_warning() {
    let warned = |inputs| {
        let warnings = shader("standard_surface", inputs).warnings;
        Vec::from_iter(
            warnings
                .iter()
                .map(|warning| warning.message().split('`').nth(1).unwrap().to_owned()),
        )
    };
    assert!(
        warned("diffuse_roughness=0; subsurface=0; subsurface_radius=1,2,3; coat_IOR=2").is_empty()
    );
    assert_eq!(
        warned("diffuse_roughness=1; coat=1; coat_IOR=2"),
        ["diffuse_roughness", "coat_IOR"]
    );
    assert_eq!(
        warned("subsurface=1; subsurface_radius=1,2,3"),
        ["subsurface", "subsurface_radius"]
    );
}

#[test]
fn authored_inputs_are_parameters_even_without_effect() {
    let dag = shader(
        "gltf_pbr",
        "roughness=0.5; clearcoat_roughness=0.2; emissive_strength=2; alpha_mode=2",
    )
    .dag;
    assert_eq!(
        parameter_names(&dag),
        ["clearcoat_roughness", "emissive_strength", "roughness"]
    );
    assert!(!dag.layers().contains(Layer::Clearcoat));
}

#[test]
fn a_mix_of_shaders_mixes_their_outputs() {
    let coated = element(
        "gltf_pbr",
        "a",
        "roughness=0.2; clearcoat=1; clearcoat_roughness=0.4",
    );
    let glowing = element("surface_unlit", "b", "emission_color=4,0,0");
    let mix = r#"<mix name="s" type="surfaceshader"><input name="bg" type="surfaceshader" nodename="a"/>
        <input name="fg" type="surfaceshader" nodename="b"/><input name="mix" type="float" value="0.25"/></mix>"#;
    assert_outputs(
        &document(&[&coated, &glowing, mix].concat()).dag,
        Point::default(),
        &[
            ("base_color", &[0.75, 0.75, 0.75, 1.0]),
            ("emissive", &[1.0, 0.0, 0.0]),
            ("clearcoat", &[0.75]),
            ("clearcoat_roughness", &[0.4]),
        ],
    );
}

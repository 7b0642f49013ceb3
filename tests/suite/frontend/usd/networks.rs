//! Shaders, node graphs, interfaces and variants.

use super::*;

#[test]
fn text_and_crate_give_the_same_materials() {
    for source in ["crate.usda", "crate.usdc"].map(stage) {
        let names = matdag::material_names(&source, &ImportOptions::default()).unwrap();
        assert_eq!(names, ["/Crate/Looks/Paint", "/Crate/Looks/Steel"]);
        let paint = matdag::import(&source, &taking("Paint")).unwrap();
        assert!(paint.warnings.is_empty(), "{:?}", paint.warnings);
        assert_eq!(paint.dag.properties().name, "/Crate/Looks/Paint");
        let wanted = ["/sampler/linear_repeat_repeat", "Wear/file", "ior", "tint"];
        assert_eq!(parameter_names(&paint.dag), wanted);
        let wear = textures(&paint.dag)[0];
        assert_eq!(
            (wear.file.as_deref(), &wear.color_space),
            (Some("../quad.png"), &None)
        );

        let steel = matdag::import(&source, &taking("Looks/Steel")).unwrap().dag;
        assert_eq!(
            parameter_names(&steel),
            ["Finish/polish", "base_color", "metalness"]
        );
        let grey = [0.214_041, 0.214_041, 0.214_041, 1.0];
        assert_outputs(
            &steel,
            Point::default(),
            &[("base_color", &grey), ("roughness", &[0.5])],
        );
    }
}

#[test]
fn any_attribute_can_be_the_output() {
    let mut options = taking("Paint");
    options.output = Some("Place.outputs:result".into());
    let dag = matdag::import(&stage("crate.usda"), &options).unwrap().dag;
    let evaluator = matdag::backend::cpu::Evaluator::new(&matdag::ir::linearize(&dag));
    // USD's (0.25, 0) is doubled, and turned counter-clockwise.
    let values = evaluator.evaluate(&[Point::at_uv([0.25, 1.0])]);
    let found = Vec::from_iter(values.at(0).flat_map(|x| x.components()));
    crate::common::assert_near(&found, &[0.0, 0.5], 1e-6);
}

#[test]
fn a_variant_is_selected_everywhere_or_on_one_prim() {
    let tint = |variant: &[&str]| {
        let mut options = taking("Paint");
        options.variants = variant.iter().map(|&x| x.to_owned()).collect();
        let dag = matdag::import(&stage("crate.usdc"), &options)?.dag;
        let tint = dag.parameters().iter().find(|x| x.name == "tint");
        Ok::<_, Error>(tint.unwrap().default_value().unwrap())
    };
    assert_eq!(tint(&[]).unwrap(), [1.0, 0.0, 0.0].into());
    for blue in ["paint=blue", "/Crate{paint=blue}"] {
        assert_eq!(tint(&[blue]).unwrap(), [0.0, 0.0, 1.0].into());
    }
    for wrong in ["paint=green", "/Other{paint=blue}", "blue"] {
        assert!(tint(&[wrong]).unwrap_err().to_string().contains(wrong));
    }
}

#[test]
fn an_interface_input_without_a_value_leaves_the_shader_its_own() {
    let inputs = "float inputs:roughness = 0.25\nfloat inputs:roughness.connect = </M.inputs:empty>
        float inputs:metallic.connect = </M.inputs:ior>\nfloat inputs:ior.timeSamples = {1: 2, 5: 3}";
    let body = material(
        "UsdPreviewSurface",
        inputs,
        "float inputs:empty\nfloat inputs:ior = 0.5",
    );
    let imported = import(&body).unwrap();
    assert_eq!(parameter_names(&imported.dag), ["/ior", "ior", "roughness"]);
    let wanted: [(_, &[_]); 3] = [
        ("roughness", &[0.25]),
        ("metallic", &[0.5]),
        ("ior", &[2.0]),
    ];
    assert_outputs(&imported.dag, Point::default(), &wanted);
    assert_eq!(codes(&imported.warnings), [Code::Dropped]);
}

#[test]
fn a_colour_image_is_srgb_unless_it_says_otherwise() {
    let space = |body: String| textures(&import(&body).unwrap().dag)[0].color_space.clone();
    assert_eq!(space(textured("a.png")).as_deref(), Some("srgb_texture"));
    assert_eq!(space(textured("a.exr")), None);
    let tagged = textured("a.png").replace("a.png@", "a.png@ (colorSpace = \"lin_ap1_scene\")");
    assert_eq!(space(tagged).as_deref(), Some("acescg"));
}

#[test]
fn a_prim_hands_its_colour_space_down() {
    let color = "color3f inputs:diffuseColor = (0.5, 0.5, 0.5)";
    let body = material(
        "UsdPreviewSurface",
        color,
        "uniform token colorSpace:name = \"srgb_rec709_scene\"",
    );
    let grey = [0.214_041, 0.214_041, 0.214_041, 1.0];
    assert_outputs(
        &import(&body).unwrap().dag,
        Point::default(),
        &[("base_color", &grey)],
    );
}

#[test]
fn closures_are_told_apart_by_their_ids() {
    let diffuse = "color3f inputs:color = (0.25, 0.5, 0.75)\ntoken outputs:out";
    let bsdf = shader("B", "ND_oren_nayar_diffuse_bsdf", diffuse);
    let body = material(
        "ND_surface",
        "token inputs:bsdf.connect = </M/B.outputs:out>",
        &bsdf,
    );
    let color: &[f32] = &[0.25, 0.5, 0.75, 1.0];
    assert_outputs(
        &import(&body).unwrap().dag,
        Point::default(),
        &[("base_color", color)],
    );
}

#[test]
fn a_shader_for_another_renderer_stops_only_its_material() {
    let foreign = material("PxrSurface", "", "").replace("outputs:surface", "outputs:ri:surface");
    let body = foreign.replace("/M/", "/Ri/").replace("\"M\"", "\"Ri\"") + &textured("a.png");
    let source = Source::from_bytes("a.usd", layer(&body));
    let outcomes = matdag::with_materials(&source, &ImportOptions::default(), |materials| {
        Vec::from_iter(
            materials
                .iter()
                .map(|x| x.import().map(drop).map_err(|x| x.to_string())),
        )
    });
    let outcomes = outcomes.unwrap();
    assert!(
        outcomes[0]
            .as_ref()
            .unwrap_err()
            .contains("`/Ri/S`, a `PxrSurface`")
    );
    assert_eq!(outcomes[1], Ok(()));
}

#[test]
fn a_short_name_must_be_unique() {
    let body = "def \"A\" {\ndef Material \"M\" {}\n}\ndef \"B\" {\ndef Material \"M\" {}\n}";
    let error = matdag::import(&Source::from_bytes("a.usda", layer(body)), &taking("M"));
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("may be `/A/M` or `/B/M`")
    );
}

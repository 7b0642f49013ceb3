//! glTF materials. Every expected value is worked out by hand from the specifications.

use matdag::backend::cpu::Point;
use matdag::{BlendMode, Code, ImportOptions, Imported, Op, ParameterKind, ShadingModel, Source};

use crate::common::surfaces::{Memory, assert_outputs, import, messages, parameter_names};
use crate::common::{files_under, shared};

/// A file with one material. Texture 0 is `quad.png`, and texture 1 the same, clamped.
fn file(material: &str, more: &str) -> String {
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "materials": [{material}], "images": [{{"uri": "qu%61d.png"}}],
        "textures": [{{"source": 0}}, {{"source": 0, "sampler": 0}}],
        "samplers": [{{"wrapS": 33071, "wrapT": 33071, "magFilter": 9728}}] {more}}}"#
    )
}

fn material(material: &str) -> Imported {
    import("a.gltf", &file(material, ""))
}

fn glb(json: &str, binary: &[u8]) -> Vec<u8> {
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let chunks = [
        &length(json.len()),
        b"JSON",
        json.as_bytes(),
        &length(binary.len()),
        b"BIN\0",
        binary,
    ]
    .concat();
    [
        &b"glTF"[..],
        &length(2),
        &length(12 + chunks.len()),
        &chunks,
    ]
    .concat()
}

#[test]
fn an_empty_material_is_a_rough_white_metal() {
    let dag = material("{}").dag;
    assert_outputs(
        &dag,
        Point::default(),
        &[
            ("base_color", &[1.0; 4]),
            ("metallic", &[1.0]),
            ("roughness", &[1.0]),
        ],
    );
    assert_eq!(
        (dag.parameters().len(), dag.layers().iter().count()),
        (0, 0)
    );
}

#[test]
#[cfg(feature = "images")]
fn each_texture_gives_its_own_lanes() {
    let dag = material(
        r#"{"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}, "roughnessFactor": 0.5},
        "occlusionTexture": {"index": 0, "strength": 0.25},
        "emissiveFactor": [1, 0.5, 1], "emissiveTexture": {"index": 0},
        "extensions": {
          "KHR_materials_emissive_strength": {"emissiveStrength": 4},
          "KHR_materials_specular": {"specularTexture": {"index": 0}, "specularColorTexture": {"index": 0}},
          "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": {"index": 0}, "clearcoatNormalTexture": {"index": 0},
            "clearcoatRoughnessFactor": 0.3, "clearcoatRoughnessTexture": {"index": 0}},
          "KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1], "sheenColorTexture": {"index": 0},
            "sheenRoughnessFactor": 0.5, "sheenRoughnessTexture": {"index": 0}},
          "KHR_materials_transmission": {"transmissionFactor": 0.5, "transmissionTexture": {"index": 0}},
          "KHR_materials_volume": {"thicknessFactor": 2, "thicknessTexture": {"index": 0}, "attenuationDistance": 3},
          "KHR_materials_iridescence": {"iridescenceFactor": 1, "iridescenceTexture": {"index": 0}, "iridescenceThicknessTexture": {"index": 0}},
          "KHR_materials_anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 1, "anisotropyTexture": {"index": 0}},
          "KHR_materials_dispersion": {"dispersion": 0.7},
          "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.5, "diffuseTransmissionTexture": {"index": 0}}
        }}"#,
    );
    assert_eq!(messages(&dag.warnings), [""; 0]);
    let (third, eighth_turn) = (3f32.sqrt().recip(), std::f32::consts::FRAC_PI_4);
    let [red, green, blue, grey] =
        [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]].map(Point::at_uv);
    assert_outputs(
        &dag.dag,
        red,
        &[
            ("ambient_occlusion", &[1.0]),
            ("clearcoat", &[1.0]),
            ("transmission", &[0.5]),
            ("iridescence", &[1.0]),
            ("iridescence_thickness", &[100.0]),
            ("anisotropy_rotation", &[1.0 - eighth_turn]),
        ],
    );
    assert_outputs(
        &dag.dag,
        green,
        &[
            ("metallic", &[0.0]),
            ("roughness", &[0.5]),
            ("ambient_occlusion", &[0.75]),
            ("emissive", &[0.0, 2.0, 0.0]),
            ("specular", &[0.8]),
            ("clearcoat", &[0.0]),
            ("clearcoat_roughness", &[0.3]),
            ("clearcoat_normal", &[-third, third, -third]),
            ("sheen_roughness", &[0.4]),
            ("thickness", &[2.0]),
            ("attenuation_distance", &[3.0]),
            ("iridescence_thickness", &[400.0]),
            ("dispersion", &[0.7]),
            ("diffuse_transmission", &[0.4]),
        ],
    );
    assert_outputs(
        &dag.dag,
        blue,
        &[("metallic", &[1.0]), ("anisotropy_strength", &[0.5])],
    );
    assert_outputs(
        &dag.dag,
        grey,
        &[
            ("specular_color", &[0.21586; 3]),
            ("sheen_color", &[0.21586; 3]),
            ("metallic", &[0.50196]),
        ],
    );
}

#[test]
#[cfg(feature = "images")]
fn each_texture_has_its_own_transform_uv_set_and_sampler() {
    let dag = material(
        r#"{"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 1, "texCoord": 1},
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform":
          {"texCoord": 0, "scale": [2, 4], "rotation": 1.5707963, "offset": [0.5, 0.5]}}}}}"#,
    );
    // Scaled to (0.25, 0.25), turned to (0.25, -0.25), and moved to the green texel.
    let mut point = Point::at_uv([0.125, 0.0625]);
    point.uv1 = [-0.25, 1.25];
    assert_outputs(
        &dag.dag,
        point,
        &[
            ("base_color", &[0.0, 1.0, 0.0, 0.8]),
            ("emissive", &[0.0, 0.0, 1.0]),
        ],
    );
}

#[test]
fn a_packed_texture_is_sampled_once() {
    let dag = material(r#"{"occlusionTexture": {"index": 0}, "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}}"#).dag;
    assert_eq!(
        parameter_names(&dag),
        ["metallicRoughnessTexture", "sampler0"]
    );
    assert_eq!(
        dag.nodes()
            .filter(|node| node.op() == Some(Op::SampleTexture2D))
            .count(),
        1
    );
}

#[test]
fn a_normal_map_has_two_scales() {
    let info =
        r#"{"index": 0, "scale": 2, "extensions": {"KHR_texture_transform": {"scale": [3, 3]}}}"#;
    let dag = material(&format!(r#"{{"normalTexture": {info}}}"#)).dag;
    assert_eq!(
        parameter_names(&dag),
        [
            "normalTexture",
            "normalTexture/scale",
            "normalTexture/transform/scale",
            "sampler0"
        ]
    );
}

#[test]
fn specular_glossiness_replaces_its_fallback() {
    let imported = material(
        r#"{"pbrMetallicRoughness": {"metallicFactor": 1}, "extensions": {"KHR_materials_pbrSpecularGlossiness":
        {"diffuseFactor": [0.1, 0.2, 0.3, 1], "specularFactor": [0.04, 0.4, 1], "glossinessFactor": 0.75}}}"#,
    );
    assert_outputs(
        &imported.dag,
        Point::default(),
        &[
            ("base_color", &[0.1, 0.2, 0.3, 1.0]),
            ("metallic", &[0.0]),
            ("roughness", &[0.25]),
            ("specular_color", &[1.0, 10.0, 25.0]),
        ],
    );
    assert!(imported.warnings.is_empty());
}

#[test]
fn an_unlit_material_takes_the_colours_of_its_mesh() {
    let unlit = r#"{"extensions": {"KHR_materials_unlit": {}}, "alphaMode": "BLEND", "doubleSided": true,
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.5], "roughnessFactor": 0.9}}"#;
    let mesh = r#", "meshes": [{"primitives": [{"material": 0, "attributes": {"COLOR_0": 0}}]}]"#;
    let mut point = Point::default();
    point.color = [0.5; 4];
    assert_outputs(
        &material(unlit).dag,
        point,
        &[("surface_color", &[1.0, 0.5, 0.0, 0.5])],
    );
    let Imported { dag, warnings, .. } = import("a.gltf", &file(unlit, mesh));
    assert_outputs(&dag, point, &[("surface_color", &[0.5, 0.25, 0.0, 0.25])]);
    assert_eq!(dag.shading_model(), Some(ShadingModel::Unlit));
    assert_eq!(
        (
            dag.properties().blend_mode,
            dag.properties().double_sided,
            warnings.len()
        ),
        (BlendMode::Blend, true, 0)
    );
}

#[test]
fn what_is_left_out_is_a_warning_unless_it_is_required() {
    let odd = r#"{"normalTexture": {"index": 0, "texCoord": 4}, "alphamode": "MASK", "alphaCutoff": null, "extensions": {"X_fur": {}}}"#;
    let expected = [
        "`normalTexture` uses UV set 4; there are only 0 to 3, so 0 is taken",
        "unknown key `alphamode`, which is ignored",
        "`alphaCutoff` is null, and is taken as absent",
        "the extension `X_fur` is unknown, and is left out",
    ];
    assert_eq!(messages(&material(odd).warnings), expected);
    let requiring = |name| {
        Memory(vec![(
            "a.gltf",
            file(odd, &format!(r#", "extensionsRequired": ["{name}"]"#)).into(),
        )])
        .import()
    };
    assert!(requiring("KHR_draco_mesh_compression").is_ok());
    assert!(
        requiring("X_fur")
            .unwrap_err()
            .to_string()
            .contains("requires the unknown extension `X_fur`")
    );
}

#[test]
fn any_object_may_have_extensions_and_metadata_is_passed_over() {
    let text = r#"{"extensions": {"KHR_xmp_json_ld": {"packet": 0}, "KHR_materials_ior": {"extensions": {}}},
        "pbrMetallicRoughness": {"extensions": {"X_fur": {}}}}"#;
    assert_eq!(
        messages(&material(text).warnings),
        ["the extension `X_fur` is unknown, and is left out"]
    );
}

#[test]
fn absent_and_equal_names_are_made_unique() {
    let source = Source::from_text(
        "a.gltf",
        file(r#"{"name": "a"}, {"name": "a"}, {}, {"name": "a_1"}"#, ""),
    );
    let names = matdag::material_names(&source, &ImportOptions::default()).unwrap();
    assert_eq!(names, ["a", "a_1_1", "material_2", "a_1"]);
}

#[test]
fn embedded_images_are_found_in_every_place() {
    let json = |image: &str, buffer: &str| {
        format!(
            r#"{{"asset": {{"version": "2.0"}}, "materials": [{{"normalTexture": {{"index": 0}}}}], "images": [{image}],
            "textures": [{{"extensions": {{"EXT_texture_webp": {{"source": 0}}}}}}], "buffers": [{buffer}],
            "bufferViews": [{{"buffer": 0, "byteOffset": 1, "byteLength": 2}}]}}"#
        )
    };
    let in_view = r#"{"bufferView": 0}"#;
    let files = [
        ("a.GLB", glb(&json(in_view, "{}"), b"Man!")),
        ("a.gltf", json(in_view, r#"{"uri": "a.bin"}"#).into()),
        (
            "a.gltf",
            json(
                in_view,
                r#"{"uri": "data:application/octet-stream;base64,TWFu"}"#,
            )
            .into(),
        ),
        (
            "a.gltf",
            json(r#"{"uri": "data:image/webp;base64,YW4="}"#, "{}").into(),
        ),
    ];
    for file in files {
        let dag = Memory(vec![file, ("a.bin", b"\xffan".into())])
            .import()
            .unwrap()
            .dag;
        let ParameterKind::Texture(texture) = &dag.parameters()[0].kind else {
            panic!("the texture comes first")
        };
        assert_eq!(texture.embedded.as_deref(), Some(&b"an"[..]));
    }
    let short = Memory(vec![("a.glb", glb(&json(in_view, "{}"), b"M"))])
        .import()
        .unwrap();
    assert!(short.warnings[0].message().contains("runs past the buffer"));
}

#[test]
fn what_exporters_write_for_nothing_counts_as_absent() {
    let imported = material(
        r#"{"alphaMode": "mask", "normalTexture": {"index": -1},
        "pbrMetallicRoughness": {"baseColorFactor": [0.2, 0.4, 0.6], "metallicRoughnessTexture": {}},
        "extensions": {"KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 0}}}"#,
    );
    let endless = matdag::Output::AttenuationDistance.default_value();
    assert_outputs(
        &imported.dag,
        Point::default(),
        &[
            ("base_color", &[0.2, 0.4, 0.6, 1.0]),
            (
                "attenuation_distance",
                &Vec::from_iter(endless.components()),
            ),
        ],
    );
    assert_eq!(imported.dag.properties().blend_mode, BlendMode::Masked);
    let blamed = imported
        .warnings
        .iter()
        .map(|x| x.message().split('`').nth(1).unwrap());
    assert_eq!(
        Vec::from_iter(blamed),
        [
            "baseColorFactor",
            "normalTexture",
            "metallicRoughnessTexture",
            "attenuationDistance"
        ]
    );
}

#[test]
fn a_file_of_bare_meshes_has_the_default_material() {
    let mesh = r#", "meshes": [{"primitives": [{"attributes": {"COLOR_0": 0}}]}]"#;
    let dag = import("a.gltf", &file("", mesh)).dag;
    let mut point = Point::default();
    point.color = [0.5; 4];
    assert_outputs(
        &dag,
        point,
        &[("base_color", &[0.5; 4]), ("metallic", &[1.0])],
    );
    assert_eq!(dag.properties().name, "default");
}

#[test]
fn an_image_that_can_be_decoded_is_preferred() {
    let text = r#"{"asset": {"version": "2.0"}, "materials": [{"normalTexture": {"index": 0}}],
        "images": [{"uri": "a.dds"}, {"uri": "b"}, {"uri": "c.webp"}], "textures": [{"source": 0,
        "extensions": {"KHR_texture_basisu": {"source": 1}, "EXT_texture_webp": {"source": 2}}}]}"#;
    let dag = import("a.gltf", text).dag;
    let ParameterKind::Texture(texture) = &dag.parameters()[0].kind else {
        panic!("the texture comes first")
    };
    assert_eq!(texture.file.as_deref(), Some("c.webp"));
}

#[test]
fn damaged_files_are_refused() {
    let code = |name, bytes| {
        Memory(vec![(name, bytes)])
            .import()
            .unwrap_err()
            .diagnostics()[0]
            .code()
    };
    let whole = glb(&file("{}", ""), b"");
    for length in 0..whole.len() {
        assert_eq!(code("a.glb", whole[..length].to_vec()), Code::Corrupt);
    }
    let mut lying = whole.clone();
    lying[12..16].fill(0xff);
    assert_eq!(code("a.glb", lying), Code::Corrupt);
    assert_eq!(
        code(
            "a.gltf",
            r#"{"asset": {"version": "1.0"}, "materials": {}}"#.into()
        ),
        Code::Version
    );
    assert_eq!(
        code(
            "a.gltf",
            file(r#"{"normalTexture": {"index": 2}}"#, "").into()
        ),
        Code::UnknownName
    );
    assert_eq!(
        code("a.gltf", file(r#"{"emissiveFactor": [1, 1]}"#, "").into()),
        Code::TypeMismatch
    );
}

#[test]
#[ignore = "needs ../shared"]
fn every_material_of_the_corpus_imports() {
    let folder = shared("corpus/gltf");
    let files = [files_under(&folder, "gltf"), files_under(&folder, "glb")].concat();
    assert_eq!(files.len(), 44);
    for file in files {
        let (source, mut options) = (Source::open(file).unwrap(), ImportOptions::default());
        let names = matdag::material_names(&source, &options).unwrap();
        assert!(!names.is_empty());
        for name in names {
            options.material = Some(name);
            matdag::import(&source, &options).unwrap();
        }
    }
}

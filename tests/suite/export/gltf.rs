use std::path::Path;

use matdag::{Dag, Mesh, Op, Output, Properties, Sampler, Source, Texture, TextureSemantic};
use serde_json::{Value as Json, json};

use super::{Loaded, distance, points};
use crate::common::{assert_near, fixture, matdag};

/// Exports as text, and checks every output of what is read back.
fn round_trip(source: &Loaded, points: &[matdag::backend::cpu::Point]) -> (Json, String) {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.gltf");
    let messages = source.export(&out, 64);
    let back = Loaded::open(&out);
    let got = back.values(&back.dag, points);
    for (name, want) in source.values(&source.dag.instantiate().unwrap(), points) {
        let got = &got.iter().find(|own| own.0 == name).expect(&name).1;
        assert!(
            distance(&want, got) < 0.01,
            "{name}: {want:?} became {got:?}"
        );
    }
    (
        serde_json::from_slice(&std::fs::read(out).unwrap()).unwrap(),
        messages,
    )
}

#[test]
fn constants_become_factors() {
    let dag = Dag::build(Properties::new("lamp"), |b| {
        b.surface([
            (Output::Roughness, b.parameter("wear", 0.2)),
            (Output::Emissive, b.constant([4.0, 2.0, 1.0])),
            (Output::Clearcoat, b.constant(0.7)),
        ])
    });
    let (document, messages) = round_trip(&Loaded::built(dag.unwrap()), &points());
    let material = &document["materials"][0];
    assert_eq!(material["pbrMetallicRoughness"]["roughnessFactor"], 0.2);
    assert_eq!(material["emissiveFactor"], json!([1.0, 0.5, 0.25]));
    assert_eq!(
        document["extensionsUsed"],
        json!(["KHR_materials_clearcoat", "KHR_materials_emissive_strength"])
    );
    assert_eq!((&document["images"], &*messages), (&Json::Null, ""));
}

#[test]
fn the_looks_without_patterns_need_no_image() {
    for look in ["gold", "glass", "velvet", "rubber"] {
        let (document, messages) = round_trip(
            &Loaded::open(&fixture(&format!("looks/{look}.mtlx"))),
            &points(),
        );
        assert!(
            document["images"].is_null() && messages.contains("off its closures"),
            "{look}: {messages}"
        );
    }
}

#[test]
fn a_plain_texture_is_passed_on_untouched_with_its_transform() {
    let dag = Dag::build(Properties::new("wall"), |b| {
        let sampler = b.sampler("sampler", Sampler::default());
        let uv = b.input(Op::TexCoord0).swizzle("yx") * [2.0, -3.0] + 0.25;
        let sample = |file, semantic| {
            b.texture(file, Texture::new(Some(semantic)).with_file(file))
                .sample(sampler, uv)
        };
        let normal = sample("bricks_normal.png", TextureSemantic::Normal);
        b.surface([
            (
                Output::BaseColor,
                sample("bricks.png", TextureSemantic::BaseColor).swizzle("rgb") * 0.5,
            ),
            (Output::Normal, normal.swizzle("rgb").normal_decode(0.5)),
        ])
    });
    let (document, messages) = round_trip(&Loaded::built(dag.unwrap()), &points());
    assert_eq!(messages, "");
    let info = &document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
    assert_eq!(
        info["extensions"]["KHR_texture_transform"]["scale"],
        json!([3.0, 2.0])
    );
    for (at, file) in ["bricks.png", "bricks_normal.png"].into_iter().enumerate() {
        let view = document["images"][at]["bufferView"].as_u64().unwrap() as usize;
        assert_eq!(
            document["bufferViews"][view]["byteLength"],
            fixture(file).metadata().unwrap().len()
        );
    }
}

#[test]
fn smooth_patterns_are_baked_and_packed_within_a_hundredth() {
    let dag = Dag::build(Properties::new("waves"), |b| {
        let uv = b.input(Op::TexCoord0);
        let [u, v] = [0, 1].map(|lane| (uv.lane(lane) * 3.0).sin() * 0.6 + 0.2);
        b.surface([
            (Output::BaseColor, u.extend(v).extend(0.1)),
            (Output::Metallic, u),
            (Output::Roughness, v),
            (Output::Normal, (uv - 0.5).extend(1.0).normalize()),
            (Output::AmbientOcclusion, u),
            (Output::Emissive, v * 5.0),
            (Output::Specular, u),
            (Output::SheenColor, v),
            (Output::SheenRoughness, u),
            (Output::Iridescence, b.constant(1.0)),
            (Output::IridescenceThickness, u * 300.0 + 200.0),
            (Output::AnisotropyStrength, v),
            (Output::AnisotropyRotation, u),
        ])
    });
    let (_, messages) = round_trip(&Loaded::built(dag.unwrap()), &points());
    assert!(
        messages.contains("`metallic` and `roughness` baked at 64 by 64: the error is 0.00"),
        "{messages}"
    );
}

#[test]
fn a_solid_pattern_is_baked_on_the_sphere_and_losses_are_named() {
    let dag = Dag::build(Properties::new("solid"), |b| {
        let height = b.input(Op::Position).lane(1) * 0.25 + 0.5;
        b.surface([
            (Output::Roughness, height),
            (Output::Metallic, b.input(Op::Time)),
        ])
    });
    let sphere = Mesh::sphere(8);
    let points = Vec::from_iter((20..130).step_by(7).map(|at| sphere.vertex(at)));
    let (_, messages) = round_trip(&Loaded::built(dag.unwrap()), &points);
    assert!(messages.contains("cannot follow `time`"), "{messages}");
}

#[test]
fn a_vertex_color_stays_on_the_mesh() {
    let (document, _) = round_trip(&Loaded::open(&fixture("vertex_color.json")), &points());
    assert!(document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"].is_number());
}

#[test]
fn a_stage_keeps_its_geometry_and_bindings() {
    let folder = tempfile::tempdir().unwrap();
    let (stage, out) = (fixture("usd/crate.usda"), folder.path().join("crate.glb"));
    let run = matdag([
        Path::new("export"),
        &stage,
        Path::new("--size=8"),
        Path::new("-o"),
        &out,
    ]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    let [want, got] = [&stage, &out].map(|path| {
        matdag::import_scene(&Source::open(path).unwrap(), &Default::default()).unwrap()
    });
    assert!(want.meshes.len() > 1 && want.meshes.len() == got.meshes.len());
    let corners = |mesh: &Mesh| {
        Vec::from_iter(
            mesh.triangles
                .as_flattened()
                .iter()
                .flat_map(|&at| mesh.positions[at as usize]),
        )
    };
    for (want, got) in want.meshes.iter().zip(&got.meshes) {
        assert_eq!(want.material, got.material);
        assert_near(&corners(got), &corners(want), 1e-6);
    }
}

#[test]
fn a_cutoff_that_is_a_parameter_has_its_present_value() {
    let asset = r#"{ "version": 1, "parameters": { "cut": { "type": "float", "default": 0.25 } },
        "outputs": { "base_color": [1, 0, 0, 0.3] }, "blend_mode": "masked", "alpha_cutoff": "cut" }"#;
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.gltf");
    assert_eq!(Loaded::from_text("a.json", asset).export(&out, 8), "");
    assert_eq!(Loaded::open(&out).dag.properties().alpha_cutoff, 0.25);
}

#[test]
fn an_index_of_0_and_a_turned_anisotropy_texture_are_passed_on() {
    let extensions = json!({
        "KHR_materials_ior": { "ior": 0.0 },
        "KHR_materials_anisotropy": {
            "anisotropyStrength": 0.5, "anisotropyRotation": 1.0, "anisotropyTexture": { "index": 0 },
        },
    });
    let source = json!({
        "asset": { "version": "2.0" },
        "images": [{ "uri": "bricks_normal.png" }],
        "textures": [{ "source": 0 }],
        "materials": [{ "extensions": extensions }],
    });
    let (document, messages) =
        round_trip(&Loaded::from_text("a.gltf", &source.to_string()), &points());
    assert_eq!(
        (&document["materials"][0]["extensions"], &*messages),
        (&extensions, "")
    );
}

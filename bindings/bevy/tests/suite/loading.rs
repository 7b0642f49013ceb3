//! Each format through the asset server, and what is refused.

use std::fs;

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use bevy_matdag::{MatdagLoaderSettings, MatdagMaterial};
use matdag::cook::{CookOptions, cook};
use matdag::{Code, Value};

use crate::common::*;

fn name(app: &App, handle: &Handle<MatdagMaterial>) -> String {
    let material = instance(app.world(), handle).unwrap().material();
    material.properties().name.clone()
}

#[test]
fn each_format_loads_with_its_images() {
    let mut app = app(&fixtures());
    for (path, expected) in [
        ("looks/brass.mtlx", "brass"),
        ("painted_metal.json", "painted_metal"),
        ("frozen/cooked-1.mdag", "painted_metal"),
        ("frozen/instance-1.json", "blue_paint"),
        ("three_ways/tiles.gltf", "tiles"),
        #[cfg(feature = "usd")]
        ("usd/crate.usdc", "/Crate/Looks/Paint"),
        #[cfg(feature = "usd")]
        ("usd/crate.usda#/Crate/Looks/Steel", "/Crate/Looks/Steel"),
    ] {
        let handle = load(&mut app, path).unwrap();
        assert_eq!(name(&app, &handle), expected);
        assert!(!is_logged(&format!("{path}: warning[image]")), "{path}");
    }
}

#[test]
fn a_broken_material_stops_no_other_of_its_file() {
    let material = |name: &str, node: &str| {
        format!(
            r#"<{node} name="{name}_shader" type="surfaceshader"/>
            <surfacematerial name="{name}" type="material">
              <input name="surfaceshader" type="surfaceshader" nodename="{name}_shader"/>
            </surfacematerial>"#
        )
    };
    let all = [
        material("a", "gltf_pbr"),
        material("b", "gltf_pbrr"),
        material("c", "gltf_pbr"),
    ];
    let folder = Folder::new();
    for file in ["three.mtlx", "picked.mtlx"] {
        folder.write(
            file,
            format!("<materialx version=\"1.39\">{}</materialx>", all.concat()),
        );
    }
    let mut app = app(folder.path());
    let last = load(&mut app, "three.mtlx#c").unwrap();
    assert_eq!(name(&app, &last), "c");
    assert!(is_logged("three.mtlx:4:"));

    let pick = |settings: &mut MatdagLoaderSettings| settings.material = Some("c".into());
    let server = app.world().resource::<AssetServer>();
    let picked = server
        .load_builder()
        .with_settings(pick)
        .load("picked.mtlx");
    run_until(&mut app, |world| instance(world, &picked).is_some());
    assert_eq!(name(&app, &picked), "c");
}

#[test]
fn bad_input_is_an_error_that_names_its_file() {
    let folder = Folder::new();
    let unlit = |color: &str| asset(&format!(r#""outputs": {{ "surface_color": {color} }}"#));
    folder.write("typo.json", unlit(r#"{ "op": "vertex_colour" }"#));
    folder.write("empty.mtlx", "");
    folder.write("library.mtlx", r#"<materialx version="1.39"/>"#);
    folder.write(
        "orphan.json",
        asset(r#""format": "matdag-instance", "parent": "../outside.json""#),
    );
    folder.write("notes.txt", "a material");
    folder.write("greedy.json", asset(&sum_of_textures(17)));
    for file in ["frozen/cooked-2.mdag", "usd/crate.usdc"] {
        let bytes = fs::read(fixtures().join(file)).unwrap();
        folder.write(file, &bytes[..bytes.len() / 2]);
    }
    folder.write("plain.json", unlit("1"));
    let mut options = CookOptions::default();
    options.compile.prefix = "own_".into();
    cook(
        &[folder.path().join("plain.json")],
        folder.path().join("cooked"),
        &options,
        |_, _| {},
    )
    .unwrap();

    let mut app = app(folder.path());
    for (path, expected) in [
        ("typo.json", "typo.json:2:39: error[unknown-op]"),
        ("empty.mtlx", "empty.mtlx:1:1: error["),
        ("library.mtlx", "library.mtlx: error[no-material]"),
        ("orphan.json", "outside the folder of assets"),
        ("notes.txt", "notes.txt: error[unknown-format]"),
        ("greedy.json", "needs 17 textures, and the device has 16"),
        ("frozen/cooked-2.mdag", "cooked-2.mdag: error[corrupt]"),
        ("usd/crate.usdc", "crate.usdc: error["),
        ("cooked/plain.mdag", "cooked with `--prefix`"),
    ] {
        let error = load(&mut app, path).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn what_is_left_out_gets_a_warning() {
    let folder = Folder::new();
    folder.write(
        "cloth.json",
        asset(
            r#""parameters": { "weave": { "type": "texture2d", "file": "lost.png" }, "s": { "type": "sampler" } },
            "externs": { "wetness": { "inputs": {}, "type": "float", "fallback": 0.5 } },
            "outputs": {
                "base_color": { "expr": "sample_texture2d(weave, s, texcoord0())" },
                "roughness": { "expr": "wetness()" },
                "sheen_color": [1, 0, 0]
            }"#,
        ),
    );
    load(&mut app(folder.path()), "cloth.json").unwrap();
    assert!(is_logged("cannot read the image `lost.png`"));
    assert!(is_logged("in `cloth`, Bevy's lighting has no sheen"));
    assert!(is_logged(
        "in `cloth`, the extern `wetness` gives its fallback"
    ));
}

#[test]
fn parameters_take_bevys_types_and_refuse_others() {
    let mut app = app(&fixtures());
    let toon = load(&mut app, "gallery/toon.json").unwrap();
    edit(&mut app, &toon, |toon| {
        toon.set("lit", LinearRgba::new(0.1, 0.2, 0.3, 0.4))
            .unwrap();
        toon.set("shade", Vec3::X).unwrap();
        toon.set("bands", 5).unwrap();
        toon.reset("bands");
        let values =
            ["lit", "shade", "bands"].map(|name| toon.instance().unwrap().value(name).unwrap());
        assert_eq!(
            values,
            [
                [0.1, 0.2, 0.3].into(),
                [1.0, 0.0, 0.0].into(),
                Value::Int(3)
            ]
        );

        let refusals = [
            toon.set("lid", 1.0),
            toon.set("line", Vec2::ONE),
            toon.set("line", Handle::<Image>::default()),
            toon.set("line", f32::NAN),
        ];
        let codes = refusals.map(|result| result.unwrap_err().diagnostics()[0].code());
        assert_eq!(
            codes,
            [
                Code::UnknownName,
                Code::TypeMismatch,
                Code::TypeMismatch,
                Code::InvalidValue
            ]
        );
    });
}

#[test]
fn bounds_grow_once_by_the_offset() {
    let mut app = app(&fixtures());
    let grass = load(&mut app, "gallery/wind_foliage.json").unwrap();
    let doubled = GlobalTransform::from_scale(Vec3::splat(2.0));
    let bounds = Aabb::from_min_max(Vec3::NEG_ONE, Vec3::ONE);
    let entity = app
        .world_mut()
        .spawn((MeshMaterial3d(grass), doubled, bounds))
        .id();
    for _ in 0..3 {
        app.update();
        let grown = app.world().get::<Aabb>(entity).unwrap();
        assert_eq!(grown.half_extents, Vec3A::splat(1.25));
    }
}

//! Declaring textures and samplers, and giving them other images.

use std::path::Path;

use matdag::{Instance, Source};
use serde_json::json;

use super::Case;

fn cube() -> Instance {
    let texture = json!({ "type": "texture_cube", "files": ["a", "b", "c", "d", "e", "f"] });
    let case = Case::new(texture, "sample_texture_cube", "direction=xyz");
    case.with("anisotropy", 4).instance(Path::new("maps"))
}

#[test]
fn a_declaration_that_cannot_work_is_refused() {
    for (parameter, wanted) in [
        (
            json!({ "type": "texture_cube", "files": ["a", "b"] }),
            "takes six images",
        ),
        (
            json!({ "type": "texture2d", "files": ["a", "b"] }),
            "takes one image",
        ),
        (
            json!({ "type": "texture3d", "files": [] }),
            "from 1 to 2048",
        ),
        (
            json!({ "type": "texture3d", "files": ["a"], "file": "a" }),
            "not both",
        ),
        (
            json!({ "type": "sampler", "anisotropy": 17 }),
            "from 1 to 16",
        ),
        (
            json!({ "type": "sampler", "anisotropy": 2, "mag_filter": "nearest" }),
            "linear",
        ),
    ] {
        let asset = json!({ "version": 1, "parameters": { "p": parameter }, "outputs": {} });
        let source = Source::from_text("test.json", asset.to_string());
        let error = matdag::import(&source, &Default::default()).unwrap_err();
        assert!(error.diagnostics()[0].location().is_some());
        assert!(error.to_string().contains(wanted), "{error}");
    }
}

#[test]
fn reflection_and_the_list_tell_the_shape_the_files_and_the_anisotropy() {
    let cube = cube();
    let reflection = serde_json::to_value(cube.material().reflection()).unwrap();
    assert_eq!(reflection["textures"][0]["type"], "texture_cube");
    assert_eq!(reflection["textures"][0]["files"][5], "f");
    assert_eq!(reflection["samplers"][0]["anisotropy"], 4);
    let list = cube.material().ir();
    assert!(
        list.to_string()
            .contains(r#""t": texture_cube linear = ["a", "b","#)
    );
    let loaded = matdag::import(
        &Source::from_text("ir.json", list.to_json()),
        &Default::default(),
    );
    assert_eq!(loaded.unwrap().dag.parameters(), list.parameters());

    let volume = Case::new(json!({ "type": "texture3d" }), "sample_texture3d", "uv=xyz");
    let volume = volume.instance(Path::new(""));
    assert_ne!(
        volume.shader().layout().hash(),
        cube.shader().layout().hash()
    );
}

#[test]
fn an_instance_replaces_all_the_faces_and_saves_them() {
    let mut cube = cube();
    assert_eq!(cube.images("t")[1], Path::new("maps/b"));
    assert!(cube.set_textures("t", ["x", "y"]).is_err());
    cube.set_from_text("t", "1,2,3,4,5,6").unwrap();
    assert_eq!(cube.images("t")[5], Path::new("maps/6"));

    let saved = cube.to_asset("parent.json", "");
    let mut restored = self::cube();
    restored
        .apply_asset(&Source::from_text("saved.json", saved))
        .unwrap();
    assert_eq!(restored.images("t"), cube.images("t"));
    let baked = Instance::new(cube.to_material()).with_image_folder("maps");
    assert_eq!(baked.images("t"), cube.images("t"));

    cube.set_texture("t", "sky.ktx2").unwrap();
    assert_eq!(cube.images("t"), [Path::new("sky.ktx2")]);
}

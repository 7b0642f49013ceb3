//! What graph assets and meshes say of ports and vertex data.

use matdag::{BlendMode, Code, Source};

fn import(members: &str) -> Result<matdag::Imported, matdag::Error> {
    let text = format!(r#"{{ "version": 1, {members} }}"#);
    matdag::import(&Source::from_text("test.json", text), &Default::default())
}

#[test]
fn an_opacity_makes_an_asset_blended_unless_it_says_otherwise() {
    let outputs = r#""outputs": { "bsdf": { "op": "oren_nayar_diffuse_bsdf" }, "opacity": 0.25 }"#;
    let mode = |members: &str| import(members).unwrap().dag.properties().blend_mode;
    assert_eq!(mode(outputs), BlendMode::Blend);
    assert_eq!(
        mode(&format!(r#""blend_mode": "masked", {outputs}"#)),
        BlendMode::Masked
    );
}

#[test]
fn a_closure_cannot_be_weighed_by_the_light() {
    let error = import(
        r#""nodes": { "lit": { "op": "multiply", "a": { "op": "oren_nayar_diffuse_bsdf" }, "b": { "op": "light_direction" } } },
        "outputs": { "bsdf": "lit" }"#,
    );
    let error = error.unwrap_err();
    let first = &error.diagnostics()[0];
    assert_eq!((first.code(), first.node()), (Code::Stage, Some("lit")));
}

#[cfg(feature = "usd")]
#[test]
fn a_usd_mesh_has_its_colour_and_uv_sets_by_their_usual_names() {
    let stage = r#"#usda 1.0
def Mesh "leaf" {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    color3f[] primvars:Cd = [(0, 1, 0)]
    texCoord2f[] primvars:st2 = [(0.5, 0.25)]
    double[] primvars:wear = [0.5]
    rel material:binding:collection:all
}"#;
    let scene =
        matdag::import_scene(&Source::from_text("leaf.usda", stage), &Default::default()).unwrap();
    let mesh = &scene.meshes[0];
    assert_eq!(mesh.colors[0], [0.0, 1.0, 0.0, 1.0]);
    assert_eq!([mesh.uvs[0][0], mesh.uvs[2][0]], [[0.5, 0.75]; 2]);
    assert_eq!(mesh.attributes["wear"][0], 0.5.into());
    assert!(scene.warnings[0].message().contains("binds a collection"));
}

#[test]
fn a_derivative_in_a_loop_of_the_vertex_stage_is_blamed_on_its_node() {
    let error = import(
        r#""functions": {
            "blur": { "inputs": { "state": { "type": "float" } }, "result": { "expr": "state + ddx(state)" } },
            "far": { "inputs": { "state": { "type": "float" } }, "result": { "expr": "3 < state" } }
        },
        "nodes": { "walk": { "repeat": "blur", "count": 4, "until": "far", "state": { "expr": "position().x" } } },
        "outputs": { "position_offset": "walk" }"#,
    );
    let error = error.unwrap_err();
    let first = &error.diagnostics()[0];
    assert!(first.message().contains("`ddx`"), "{error}");
    assert_eq!(first.node(), Some("walk/result"));
}

#[cfg(feature = "cli")]
#[test]
fn a_cook_that_fails_writes_over_no_image() {
    let folder = tempfile::tempdir().unwrap();
    let [source, image, out] =
        ["broken.json", "wood.png", "out"].map(|name| folder.path().join(name));
    std::fs::write(&source, "{").unwrap();
    std::fs::write(&image, "texels").unwrap();
    let [source, path, out] = [&source, &image, &out].map(|path| path.to_str().unwrap());
    let run = crate::common::matdag(["cook", source, "-o", out, "--depfile", path]);
    assert!(run.stderr.contains("is an image"), "{}", run.stderr);
    assert_eq!(std::fs::read(image).unwrap(), b"texels");
}

//! What a host with its own pipelines asks of a material.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use matdag::{ImportOptions, Instance, Layer, ParameterKind, Resolver, Source};

use crate::common::compile_source;

fn instance(members: &str) -> Instance {
    let text = format!(r#"{{ "version": 1, {members} }}"#);
    Instance::new(compile_source(&Source::from_text("test.json", text)))
}

#[test]
fn a_layer_is_off_while_its_weight_is_zero_everywhere() {
    let mut glass = instance(
        r#""shading_model": "standard",
        "parameters": { "frost": { "type": "float", "default": 1 } },
        "outputs": {
            "transmission": { "expr": "1 - frost" },
            "clearcoat": { "expr": "texcoord0().x * frost" }
        }"#,
    );
    let layers = |instance: &Instance| Vec::from_iter(instance.layers().iter());
    assert_eq!(layers(&glass), [Layer::Clearcoat]);
    glass.set("frost", 0.5).unwrap();
    assert_eq!(layers(&glass), [Layer::Clearcoat, Layer::Transmission]);
}

#[test]
fn the_varyings_are_what_the_pixels_read() {
    let marked = instance(
        r#""shading_model": "unlit",
        "parameters": { "wear": { "type": "float", "scope": "vertex", "default": 0 } },
        "outputs": { "surface_color": { "expr": "texcoord1().x * wear + instance_index()" } }"#,
    );
    let expected = [("uv1".into(), "vec2f"), ("further[0]".into(), "vec4f")];
    assert_eq!(marked.shader().varyings(), expected);
}

#[test]
fn a_parents_image_is_found_where_paths_stay_relative() {
    struct Archive;
    impl Resolver for Archive {
        fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
            let wood = r#"{ "version": 1, "outputs": { "roughness": 1 },
                "parameters": { "grain": { "type": "texture2d", "file": "grain.png" } } }"#;
            Ok(wood.into())
        }

        fn identify(&self, path: &Path) -> PathBuf {
            path.strip_prefix("kinds/..").unwrap_or(path).into()
        }
    }
    let mut options = ImportOptions::default();
    options.resolver = Arc::new(Archive);
    let oak = r#"{ "format": "matdag-instance", "version": 1, "parent": "../wood.json" }"#;
    let imported = matdag::import(&Source::from_text("kinds/oak.json", oak), &options).unwrap();
    let ParameterKind::Texture(grain) = &imported.dag.parameters()[0].kind else {
        panic!("it is a texture");
    };
    assert_eq!(grain.file.as_deref(), Some("../grain.png"));
}

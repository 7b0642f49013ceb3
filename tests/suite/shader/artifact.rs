//! What belongs to the WGSL, and what to the instruction list.

use matdag::{Op, Source};

use super::reflect;
use crate::common::compile_source;

/// It uses a parameter of each type that needs no variant.
const LAMP: &str = r#"{
  "version": 1, "shading_model": "standard",
  "parameters": {
    "gloss": { "type": "float", "default": 0.5 },
    "glow": { "type": "float3", "default": [1, 1, 0] },
    "kind": { "type": "enum", "values": ["glass", "metal"], "default": "metal" },
    "linear": { "type": "sampler" },
    "map": { "type": "texture2d", "semantic": "base_color" },
    "on": { "type": "bool", "default": true }
  },
  "outputs": {
    "base_color": { "op": "sample_texture2d", "texture": "map", "sampler": "linear", "uv": { "op": "texcoord0" } },
    "metallic": "kind",
    "roughness": "gloss",
    "emissive": { "op": "select", "condition": "on", "true": "glow", "false": 0 }
  }
}"#;

#[test]
fn evaluate_material_returns_a_surface_and_only_the_fragment_previews_it() {
    let lamp = compile_source(&Source::from_text("lamp.json", LAMP));
    let library = lamp.shader().library();
    assert!(library.contains("fn evaluate_material(in: MaterialInput) -> MaterialSurface {"));
    let preview = "surface.base_color.rgb + surface.emissive";
    assert!(lamp.wgsl().contains(preview) && !library.contains(preview));
    let mut instructions = lamp.ir().instructions().iter();
    assert!(instructions.all(|x| x.op() != Some(Op::Add)));
    assert!(library.contains("textureSample(") && !lamp.ir().to_json().contains("textureSample"));
}

#[test]
fn scalars_vectors_textures_enums_and_booleans_need_no_variant() {
    let reflection = reflect(&compile_source(&Source::from_text("lamp.json", LAMP)));
    let parameters = reflection["parameters"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(parameters.iter().map(|x| &x["type"])),
        ["float", "float3", "enum", "sampler", "texture2d", "bool"]
    );
    assert!(parameters.iter().all(|x| x["used"] == true));
    assert_eq!(reflection["variants"].as_array().unwrap().len(), 1);
}

//! glTF files with meshes, made on the spot.

use base64::Engine;
use matdag::{Error, Scene, Source};
use serde_json::{Value, json};

/// The corners of the square from 0 to 1 that faces +z: bottom left, then anticlockwise.
pub const SQUARE: [f32; 12] = [0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.];

/// A file with one node and one fan of triangles, with these attributes and their widths.
pub fn fan(attributes: &[(&str, usize, &[f32])]) -> Value {
    let (mut bytes, mut accessors, mut names) = (Vec::new(), Vec::new(), serde_json::Map::new());
    for &(name, width, numbers) in attributes {
        names.insert(name.into(), accessors.len().into());
        let ty = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        accessors.push(json!({ "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "count": numbers.len() / width, "type": ty }));
        bytes.extend(numbers.iter().flat_map(|x| x.to_le_bytes()));
    }
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "sheet", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": names, "mode": 6 }] }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [buffer(&bytes)],
    })
}

pub fn buffer(bytes: &[u8]) -> Value {
    let data = base64::engine::general_purpose::STANDARD.encode(bytes);
    json!({ "byteLength": bytes.len(), "uri": format!("data:application/octet-stream;base64,{data}") })
}

/// [`SQUARE`], upright in the part of the image from `low` to `high` in both u and v.
pub fn square(low: f32, high: f32) -> Value {
    let uvs = [low, high, high, high, high, low, low, low];
    fan(&[("POSITION", 3, &SQUARE), ("TEXCOORD_0", 2, &uvs)])
}

pub fn read(file: &Value) -> Result<Scene, Error> {
    matdag::import_scene(
        &Source::from_text("mesh.gltf", format!("{file:#}")),
        &Default::default(),
    )
}

//! The meshes of glTF files.

use matdag::{Code, Value};
use serde_json::json;

use crate::common::assert_near;
use crate::common::meshes::{SQUARE, buffer, fan, read, square};

#[test]
fn absent_normals_are_flat_and_tangents_follow_the_uvs() {
    let mesh = &read(&square(0.0, 1.0)).unwrap().meshes[0];
    assert_eq!((&*mesh.name, mesh.triangles.len()), ("sheet", 2));
    assert_eq!(mesh.normals, [[0.0, 0.0, 1.0]; 4]);
    assert_eq!(mesh.tangents, [[1.0, 0.0, 0.0, 1.0]; 4]);

    let mirrored = [1., 1., 0., 1., 0., 0., 1., 0.];
    let mirrored = read(&fan(&[
        ("POSITION", 3, &SQUARE),
        ("TEXCOORD_0", 2, &mirrored),
    ]));
    assert_eq!(
        mirrored.unwrap().meshes[0].tangents,
        [[-1.0, 0.0, 0.0, -1.0]; 4]
    );
}

#[test]
fn nodes_place_their_meshes_and_materials_have_the_importer_s_names() {
    let mut file = square(0.0, 1.0);
    file["nodes"] = json!([
        { "translation": [1, 2, 3], "rotation": [0, 0, 0.707, 0.707], "children": [1] },
        { "scale": [-2, 1, 1], "translation": [1, 0, 0], "mesh": 0 },
        { "mesh": 0 },
    ]);
    file["materials"] = json!([{ "name": "oak" }, { "name": "oak", "doubleSided": true }]);
    file["meshes"][0]["primitives"][0]["material"] = json!(1);
    let [mesh] = &read(&file).unwrap().meshes[..] else {
        panic!("only what is in the scene is read");
    };
    // A quarter turn about z takes x to y.
    let matrix = [
        0., -2., 0., 0., -1., 0., 0., 0., 0., 0., 1., 0., 1., 3., 3., 1.,
    ];
    assert_near(mesh.transform.as_flattened(), &matrix, 1e-6);
    assert!(mesh.is_mirrored() && mesh.double_sided);
    assert_eq!(mesh.material.as_deref(), Some("oak_1"));
}

#[test]
fn interleaved_normalised_and_sparse_numbers_are_decoded() {
    let mut file = fan(&[
        ("POSITION", 3, &SQUARE),
        ("_WET", 1, &[0.0, 0.25, 0.5, 1.0]),
    ]);
    // Four colours at a stride of 4; the strip's indices; a sparse index, and its value.
    let bytes = [
        255, 0, 51, 9, 0, 0, 0, 9, 0, 0, 0, 9, 0, 0, 0, 9, 0, 1, 3, 2, 1, 0, 102, 255,
    ];
    file["buffers"].as_array_mut().unwrap().push(buffer(&bytes));
    (file["bufferViews"].as_array_mut().unwrap()).extend([
        json!({ "buffer": 1, "byteLength": 16, "byteStride": 4 }),
        json!({ "buffer": 1, "byteOffset": 16, "byteLength": 8 }),
    ]);
    let sparse = json!({ "count": 1, "indices": { "bufferView": 2, "byteOffset": 4, "componentType": 5121 }, "values": { "bufferView": 2, "byteOffset": 5 } });
    (file["accessors"].as_array_mut().unwrap()).extend([
        json!({ "bufferView": 1, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC3", "sparse": sparse }),
        json!({ "bufferView": 2, "componentType": 5121, "count": 4, "type": "SCALAR" }),
    ]);
    let primitive = &mut file["meshes"][0]["primitives"][0];
    primitive["attributes"]["COLOR_0"] = json!(2);
    (primitive["indices"], primitive["mode"]) = (json!(3), json!(5));
    let mesh = &read(&file).unwrap().meshes[0];
    let at = |position| {
        mesh.positions
            .iter()
            .position(|&own| own == position)
            .unwrap()
    };
    assert_eq!(mesh.colors[at([0.0; 3])], [1.0, 0.0, 0.2, 1.0]);
    assert_eq!(mesh.colors[at([1.0, 0.0, 0.0])], [0.0, 0.4, 1.0, 1.0]);
    assert_eq!(
        mesh.attribute("wet").unwrap()[at([1.0, 1.0, 0.0])],
        Value::Float(0.5)
    );
    assert_eq!(mesh.normals, [[0.0, 0.0, 1.0]; 4]);
}

#[test]
fn a_faulty_file_is_refused_at_its_place() {
    let faults = [
        ("/accessors/0/count", json!(6), Code::Corrupt),
        ("/accessors/0/count", json!(1_u64 << 40), Code::Limit),
        ("/accessors/1/count", json!(3), Code::Corrupt),
        ("/accessors/0/type", json!("VEC2"), Code::TypeMismatch),
        (
            "/accessors/0/componentType",
            json!(5124),
            Code::InvalidValue,
        ),
        ("/bufferViews/0/byteLength", json!(999), Code::Corrupt),
        ("/buffers/0/uri", json!("absent.bin"), Code::Io),
        ("/nodes/0", json!({ "children": [0] }), Code::Cycle),
        ("/nodes/0", json!({ "scale": [1, 1] }), Code::InvalidValue),
        ("/nodes/0/mesh", json!(1), Code::UnknownName),
        ("/meshes/0/primitives/0/mode", json!(4), Code::Corrupt),
    ];
    for (pointer, value, code) in faults {
        let mut file = square(0.0, 1.0);
        // With 6 positions the UVs are too few.
        *file.pointer_mut(pointer).unwrap() = value;
        let error = read(&file).unwrap_err();
        let first = &error.diagnostics()[0];
        assert!(
            first.code() == code && first.location().is_some(),
            "{pointer}: {error}"
        );
    }
    let infinite = read(&fan(&[("POSITION", 3, &[f32::INFINITY; 9])]));
    assert!(infinite.unwrap_err().to_string().contains("not finite"));
    let mut compressed = square(0.0, 1.0);
    compressed["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert_eq!(
        read(&compressed).unwrap_err().diagnostics()[0].code(),
        Code::Unsupported
    );
}

#[test]
fn what_is_left_out_is_a_warning() {
    let mut file = square(0.0, 1.0);
    file["meshes"][0]["primitives"][0]["mode"] = json!(1);
    file["meshes"][0]["weights"] = json!([0.5]);
    let scene = read(&file).unwrap();
    assert_eq!((scene.meshes.len(), scene.warnings.len()), (0, 2));
}

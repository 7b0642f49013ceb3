//! A stage's geometry.

use super::*;

fn scene(body: &str) -> matdag::Scene {
    matdag::import_scene(
        &Source::from_bytes("a.usda", layer(body)),
        &ImportOptions::default(),
    )
    .unwrap()
}

#[test]
fn a_mesh_comes_in_a_piece_for_each_material() {
    for source in ["crate.usda", "crate.usdc"].map(stage) {
        let scene = matdag::import_scene(&source, &ImportOptions::default()).unwrap();
        assert_eq!((scene.is_z_up, scene.metres_per_unit), (true, 1.0));
        let [lid, plate] = &scene.meshes[..] else {
            panic!("{scene:?}")
        };
        assert_eq!(
            (&*lid.name, lid.material.as_deref()),
            ("/Crate/Lid", Some("/Crate/Looks/Paint"))
        );
        assert_eq!(plate.material.as_deref(), Some("/Crate/Looks/Steel"));
        assert_eq!(
            plate.transform[2..],
            [[0.0, 0.0, 2.0, 0.0], [0.0, 0.0, 2.0, 1.0]]
        );
        assert_eq!(plate.triangles, [[0, 1, 2], [0, 2, 3]]);
        assert_eq!(plate.positions[..2], [[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
        assert_eq!(
            plate.uvs[..2],
            [vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]], vec![]]
        );
        assert_eq!(plate.normals, [[0.0, 0.0, 1.0]; 4]);
        assert_eq!(plate.colors, [[0.0, 0.0, 1.0, 1.0]; 4]);
    }
}

#[test]
fn a_concave_left_handed_face_is_covered_once() {
    let arrow = scene(
        "def Mesh \"A\" {\ntoken orientation = \"leftHanded\"\nint[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]\npoint3f[] points = [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)]\n}",
    );
    let mesh = &arrow.meshes[0];
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|x| mesh.positions[x as usize]);
        ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
    };
    assert_eq!(
        Vec::from_iter(mesh.triangles.iter().map(area)),
        [-2.0, -2.0]
    );
    assert_eq!(mesh.normals[0], [0.0, 0.0, -1.0]);
}

#[test]
fn what_is_hidden_is_passed_over_and_what_is_faulty_is_a_warning() {
    let scene = scene(
        "def \"Hidden\" {\ntoken visibility = \"invisible\"\ndef Sphere \"S\" {}\n}\ndef Cube \"C\" {}
        def Mesh \"M\" {\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n}",
    );
    let blamed = Vec::from_iter(scene.warnings.iter().map(|x| x.node().unwrap()));
    assert_eq!((scene.meshes.len(), blamed), (0, vec!["/C", "/M"]));
}

#[test]
fn a_material_is_read_without_the_geometry() {
    let points = "(1, 2, 3), ".repeat(100) + "(4, 5, -.-)";
    let body = format!(
        "def Mesh \"Faulty\" {{\npoint3f[] points = [{points}]\n}}\n{}",
        textured("a.png")
    );
    assert!(import(&body).is_ok());
    assert!(
        matdag::import_scene(
            &Source::from_bytes("a.usda", layer(&body)),
            &ImportOptions::default()
        )
        .is_err()
    );
}

#[test]
fn a_sphere_is_a_mesh_and_other_primvars_are_attributes() {
    let scene = scene(
        "def Sphere \"S\" {\ndouble radius = 3\n}
        def Mesh \"M\" {\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]
        point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
        float[] primvars:wet = [0, 0.5, 1] (interpolation = \"vertex\")\n}",
    );
    let [sphere, triangle] = &scene.meshes[..] else {
        panic!("{:?}", scene.warnings)
    };
    let is_on_it = |&[x, y, z]: &[f32; 3]| (x.hypot(y).hypot(z) - 3.0).abs() < 1e-5;
    assert!(sphere.triangles.len() > 100 && sphere.positions.iter().all(is_on_it));
    assert_eq!(
        triangle.attribute("/geomprop/wet").unwrap(),
        [0.0, 0.5, 1.0].map(matdag::Value::Float)
    );
}

#[test]
fn of_several_names_for_a_uv_set_the_material_picks_one() {
    // The u of each set is the place of its primvar among `names`.
    let sets = |names: &[&str], read: &[&str]| {
        let primvar = |(u, name)| format!("texCoord2f[] primvars:{name} = [({u}, 0)]\n");
        let reader = |(at, name)| {
            format!(
                "string inputs:n{at} = \"{name}\"\ndef Shader \"R{at}\" {{\nstring inputs:varname.connect = </M.inputs:n{at}>\n}}\n"
            )
        };
        let scene = scene(&format!(
            "def Mesh \"A\" {{\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]
            point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\nrel material:binding = </M>\n{}}}
            def Material \"M\" {{\n{}}}",
            String::from_iter(names.iter().enumerate().map(primvar)),
            String::from_iter(read.iter().enumerate().map(reader)),
        ));
        let sets = scene.meshes[0].uvs.iter().filter_map(|set| set.first());
        (
            Vec::from_iter(sets.map(|uv| uv[0] as u8)),
            scene.warnings.len(),
        )
    };
    assert_eq!(sets(&["UVMap", "st"], &[]), (vec![1, 0], 0));
    assert_eq!(sets(&["UVMap", "st"], &["UVMap"]), (vec![0, 1], 0));
    assert_eq!(sets(&["st", "st1", "own"], &["own"]), (vec![2, 1, 0], 0));
    assert_eq!(sets(&["UVMap", "st"], &["UVMap", "st"]), (vec![1, 0], 1));
    let five = ["st", "st1", "st2", "st3", "uv"];
    assert_eq!(sets(&five, &[]), (vec![0, 1, 2, 3], 1));
}

#[test]
fn a_primvar_is_read_whole_where_no_output_is_declared() {
    let stage = layer(
        r#"def Material "M" {
            token outputs:surface.connect = </M/S.outputs:surface>
            def Shader "S" {
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor.connect = </M/Texture.outputs:rgb>
                color3f inputs:emissiveColor.connect = </M/Color.outputs:result>
            }
            def Shader "Texture" {
                uniform token info:id = "UsdUVTexture"
                asset inputs:file = @a.png@
                float2 inputs:st.connect = </M/Moved.outputs:result>
            }
            def Shader "Moved" {
                uniform token info:id = "UsdTransform2d"
                float2 inputs:in.connect = </M/Uv.outputs:result>
                float2 inputs:scale = (2, 3)
                # float2 outputs:result
            }
            def Shader "Uv" {
                uniform token info:id = "UsdPrimvarReader_float2"
                string inputs:varname = "st1"
                # float2 outputs:result
            }
            def Shader "Color" {
                uniform token info:id = "UsdPrimvarReader_float3"
                string inputs:varname = "displayColor"
                # float3 outputs:result
            }
        }"#,
    );
    let stage = String::from_utf8(stage).unwrap();
    let [bare, declared] = [stage.clone(), stage.replace("# float", "float")].map(|text| {
        let dag = crate::common::surfaces::import("a.usda", &text).dag;
        matdag::ir::linearize(&dag).to_string()
    });
    assert_eq!(bare, declared);
}

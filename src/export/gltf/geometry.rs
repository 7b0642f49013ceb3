//! Meshes as glTF's nodes and accessors.

use std::array;
use std::f32::consts::FRAC_1_SQRT_2;

use serde_json::{Value as Json, json};

use super::file::{Document, numbers};
use crate::backend::cpu::Point;
use crate::mesh::{IDENTITY, Mesh, Scene, upright};
use crate::op::vector::{cross, dot, normalize};
use crate::value::Lanes;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// The node of a mesh. glTF multiplies the base colour by any vertex colours, so they are written
/// only if the material `has_colors`.
pub(super) fn node(
    mesh: &Mesh,
    material: usize,
    has_colors: bool,
    document: &mut Document,
) -> usize {
    let mut vertices = Vec::from_iter((0..mesh.positions.len()).map(|at| mesh.vertex(at)));
    let mut triangles = mesh.triangles.clone();
    let mut node = json!({ "name": mesh.name });
    if !is_rigid_or_scaled(mesh.transform) {
        vertices.iter_mut().for_each(|own| place(own, mesh));
        if mesh.is_mirrored() {
            triangles.iter_mut().for_each(|own| own.reverse());
        }
    } else if mesh.transform != IDENTITY {
        node["matrix"] = numbers(mesh.transform.as_flattened());
    }
    for vertex in &mut vertices {
        let [x, y, z] = vertex.normal;
        let [x, y, z, _] = normalize([x, y, z, 0.0]);
        vertex.normal = if (x + y + z).is_finite() {
            [x, y, z]
        } else {
            [0.0, 0.0, 1.0]
        };
        vertex.tangent = upright(Some(vertex.tangent), vertex.normal);
        vertex.color = vertex.color.map(|x| x.clamp(0.0, 1.0));
    }
    let mut attributes = json!({
        "POSITION": accessor(&vertices, |own| own.position, document),
        "NORMAL": accessor(&vertices, |own| own.normal, document),
        "TANGENT": accessor(&vertices, |own| own.tangent, document),
        "TEXCOORD_0": accessor(&vertices, |own| own.uv, document),
    });
    if !mesh.uvs[1].is_empty() {
        attributes["TEXCOORD_1"] = accessor(&vertices, |own| own.uv1, document).into();
    }
    if has_colors {
        attributes["COLOR_0"] = accessor(&vertices, |own| own.color, document).into();
    }
    let corners = triangles.as_flattened();
    let bytes = Vec::from_iter(corners.iter().flat_map(|x| x.to_le_bytes()));
    let indices = json!({
        "bufferView": document.view(&bytes, Some(INDICES)),
        "componentType": UNSIGNED_INT, "count": corners.len(), "type": "SCALAR",
    });
    let indices = document.intern("accessors", indices);
    let primitive = json!({ "attributes": attributes, "indices": indices, "material": material });
    node["mesh"] = (document.intern("meshes", json!({ "primitives": [primitive] }))).into();
    document.push("nodes", node)
}

/// The scene of `nodes`, turned and scaled into glTF's world: y is up, and a unit is a metre.
pub(super) fn scene(mut nodes: Vec<usize>, source: Option<&Scene>, document: &mut Document) {
    if nodes.is_empty() {
        document.push("scenes", json!({}));
        return;
    }
    if let Some(source) = source.filter(|own| own.is_z_up || own.metres_per_unit != 1.0) {
        let scale = numbers(&[source.metres_per_unit; 3]);
        let mut world = json!({ "name": "world", "children": nodes, "scale": scale });
        if source.is_z_up {
            world["rotation"] = numbers(&[-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]);
        }
        nodes = vec![document.push("nodes", world)];
    }
    document.push("scenes", json!({ "nodes": nodes }));
}

fn accessor<const N: usize>(
    vertices: &[Point],
    attribute: impl Fn(&Point) -> [f32; N],
    document: &mut Document,
) -> usize {
    let finite = |x: f32| if x.is_finite() { x } else { 0.0 };
    let values = Vec::from_iter(vertices.iter().map(|own| attribute(own).map(finite)));
    let bound = |pick: fn(f32, f32) -> f32| {
        let lane = |lane| values.iter().map(|own| own[lane]).reduce(pick);
        Json::from_iter((0..N).map(lane))
    };
    let bytes = Vec::from_iter(values.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
    let accessor = json!({
        "bufferView": document.view(&bytes, Some(VERTICES)),
        "componentType": FLOAT, "count": values.len(), "type": format!("VEC{N}"),
        "min": bound(f32::min), "max": bound(f32::max),
    });
    document.intern("accessors", accessor)
}

/// A node's matrix may not shear or flatten.
fn is_rigid_or_scaled([x, y, z, _]: [Lanes; 4]) -> bool {
    let [x, y, z] = [x, y, z].map(normalize);
    [dot(x, y), dot(y, z), dot(z, x)]
        .iter()
        .all(|cos| cos.abs() < 1e-6)
}

/// Takes a vertex into the world.
fn place(vertex: &mut Point, mesh: &Mesh) {
    let [x, y, z, origin] = mesh.transform;
    let through = |[a, b, c]: [Lanes; 3], v: &[f32]| -> [f32; 3] {
        array::from_fn(|lane| a[lane] * v[0] + b[lane] * v[1] + c[lane] * v[2])
    };
    let side = if mesh.is_mirrored() { -1.0 } else { 1.0 };
    let (moved, [tx, ty, tz]) = (
        through([x, y, z], &vertex.position),
        through([x, y, z], &vertex.tangent),
    );
    vertex.position = array::from_fn(|lane| moved[lane] + origin[lane]);
    vertex.normal =
        through([cross(y, z), cross(z, x), cross(x, y)], &vertex.normal).map(|x| x * side);
    vertex.tangent = [tx, ty, tz, vertex.tangent[3] * side];
}

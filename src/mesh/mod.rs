//! Triangle meshes, as a file places them and binds materials to them.

pub(crate) mod polygon;
pub(crate) mod shapes;
mod tangents;
mod vertices;

use std::collections::BTreeMap;

#[cfg(feature = "images")]
pub(crate) use tangents::upright;

use crate::diagnostic::Diagnostic;
use crate::value::Value;

pub(crate) const IDENTITY: [[f32; 4]; 4] = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0],
];

/// The visible geometry of a file, as [`import_scene`](crate::import_scene) reads it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The meshes in the file's order.
    pub meshes: Vec<Mesh>,
    /// The length of a unit of the world.
    pub metres_per_unit: f32,
    /// Whether z points up in the world, and not y.
    pub is_z_up: bool,
    /// What was left out.
    pub warnings: Vec<Diagnostic>,
}

impl Scene {
    /// Keeps only the meshes that wear `material`, unless none does.
    pub fn narrow_to(&mut self, material: &str) {
        let wears = |mesh: &Mesh| mesh.material.as_deref() == Some(material);
        if self.meshes.iter().any(wears) {
            self.meshes.retain(wears);
        }
    }
}

/// Triangles with one material. Each list of attributes has an item for each vertex, or none.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// In USD, the path of the mesh or of its `GeomSubset`; in glTF, the name of its node or mesh.
    pub name: String,
    /// Its material, by a name that is valid as [`ImportOptions::material`](crate::ImportOptions).
    pub material: Option<String>,
    /// The columns of the matrix from object space to the world.
    pub transform: [[f32; 4]; 4],
    /// Whether the backs of its triangles are to be drawn.
    pub double_sided: bool,
    /// The vertices of each triangle, counter-clockwise in object space.
    pub triangles: Vec<[u32; 3]>,
    /// In object space.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length, in object space. They are computed if the file has none.
    pub normals: Vec<[f32; 3]>,
    /// In object space; `w` is the handedness. They are MikkTSpace's if the file has none.
    pub tangents: Vec<[f32; 4]>,
    /// The UV sets, with the origin at the top left.
    pub uvs: [Vec<[f32; 2]>; 4],
    /// Linear colour and alpha.
    pub colors: Vec<[f32; 4]>,
    /// The second vertex colour.
    pub second_colors: Vec<[f32; 4]>,
    /// Further attributes, by the file's names for them.
    pub attributes: BTreeMap<String, Vec<Value>>,
}

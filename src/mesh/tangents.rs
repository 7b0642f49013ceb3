//! The normals and tangents that a file leaves out.

use bevy_mikktspace::{Geometry, TangentSpace};

use super::Mesh;
use super::polygon::{area, unit};
use crate::op::vector::{dot, normalize};

impl Mesh {
    /// Gives it flat normals if it has none, and then MikkTSpace's tangents for the first UV set.
    /// That may split vertices.
    pub(crate) fn complete(&mut self) {
        if self.normals.is_empty() {
            let flat = |triangle: &[u32; 3]| {
                [unit(area(triangle.iter().map(|&at| self.positions[at as usize]))); 3]
            };
            let corners = Vec::from_iter(self.triangles.iter().flat_map(flat));
            self.tangents.clear();
            self.normals = self.split_by(&corners);
        }
        if !self.tangents.is_empty() {
            return;
        }
        let mut corners = Corners {
            mesh: self,
            tangents: vec![None; 3 * self.triangles.len()],
        };
        let numbers = [self.positions.as_flattened(), self.uvs[0].as_flattened()];
        if !self.uvs[0].is_empty() && numbers.into_iter().flatten().all(|x| x.is_finite()) {
            // What it fails to give has no direction in UV space, and any tangent will do.
            _ = bevy_mikktspace::generate_tangents(&mut corners);
        }
        let normals = self
            .triangles
            .as_flattened()
            .iter()
            .map(|&at| self.normals[at as usize]);
        let tangents = corners.tangents.into_iter().zip(normals);
        let tangents = Vec::from_iter(tangents.map(|(tangent, normal)| upright(tangent, normal)));
        self.tangents = self.split_by(&tangents);
    }
}

/// `tangent` with a length of 1 and at a right angle to the normal, or else some such vector.
pub(crate) fn upright(tangent: Option<[f32; 4]>, [x, y, z]: [f32; 3]) -> [f32; 4] {
    let flattened = |[a, b, c, handedness]: [f32; 4]| {
        let along = dot([a, b, c, 0.0], [x, y, z, 0.0]);
        let flat = [a - x * along, b - y * along, c - z * along, 0.0];
        let [a, b, c, _] = normalize(flat);
        (1e-12..f32::MAX)
            .contains(&dot(flat, flat))
            .then_some([a, b, c, 1f32.copysign(handedness)])
    };
    let axis = if x.abs() < 0.9 {
        [1.0, 0.0, 0.0, 1.0]
    } else {
        [0.0, 1.0, 0.0, 1.0]
    };
    tangent
        .and_then(flattened)
        .or_else(|| flattened(axis))
        .unwrap_or(axis)
}

struct Corners<'m> {
    mesh: &'m Mesh,
    tangents: Vec<Option<[f32; 4]>>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.triangles[face][corner] as usize
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)]
    }

    /// The bitangent points up in the image, and our v down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.mesh.uvs[0][self.vertex(face, corner)];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = space.map(|space| space.tangent_encoded());
    }
}

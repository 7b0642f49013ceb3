//! Reading and rearranging the vertices of a mesh.

use super::Mesh;
use crate::backend::cpu::Point;
#[cfg(feature = "images")]
use crate::diagnostic::{Code, Diagnostic};
use crate::op::vector::{cross, dot};
use crate::value::Value;

impl Mesh {
    /// The attributes of a vertex, in object space. A UV set that the mesh lacks is the first, and
    /// a colour is white.
    ///
    /// # Panics
    ///
    /// If there is no such vertex.
    pub fn vertex(&self, index: usize) -> Point {
        let plain = Point::at_uv(self.uvs[0].get(index).copied().unwrap_or_default());
        let uv = |set: usize| self.uvs[set].get(index).copied().unwrap_or(plain.uv);
        let normal = self.normals.get(index).copied().unwrap_or(plain.normal);
        Point {
            position: self.positions[index],
            normal,
            tangent: super::tangents::upright(self.tangents.get(index).copied(), normal),
            uv1: uv(1),
            uv2: uv(2),
            uv3: uv(3),
            color: self.colors.get(index).copied().unwrap_or(plain.color),
            color1: self
                .second_colors
                .get(index)
                .copied()
                .unwrap_or(plain.color1),
            ..plain
        }
    }

    /// The values for a parameter of vertex scope. glTF's `_WETNESS` also serves `wetness`, and
    /// either serves MaterialX's `/geomprop/wetness`.
    pub fn attribute(&self, name: &str) -> Option<&[Value]> {
        let name = crate::material::Parameter::attribute_name(name);
        let is_like = |own: &str| {
            own.strip_prefix('_')
                .is_some_and(|x| x.eq_ignore_ascii_case(name))
        };
        let alike = || {
            self.attributes
                .iter()
                .find(|(own, _)| is_like(own))
                .map(|(_, values)| values)
        };
        self.attributes.get(name).or_else(alike).map(Vec::as_slice)
    }

    /// Whether its transform turns it inside out, so that the front of a triangle runs clockwise.
    pub fn is_mirrored(&self) -> bool {
        let [x, y, z, _] = self.transform;
        dot(x, cross(y, z)) < 0.0
    }

    /// Refuses a mesh whose lists do not fit each other. A reader makes no such mesh.
    #[cfg(feature = "images")]
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        let count = self.positions.len();
        let is_vertex = |&index: &u32| (index as usize) < count;
        if self.triangles.as_flattened().iter().all(is_vertex)
            && self.attributes.values().all(|x| x.len() == count)
        {
            return Ok(());
        }
        let message = format!(
            "the triangles or attributes of `{}` do not fit its {count} vertices",
            self.name
        );
        Err(Diagnostic::error(Code::InvalidValue, message))
    }

    /// Makes the vertices copies of those at `sources`. The triangles are left to the caller.
    pub(crate) fn gather(&mut self, sources: &[u32]) {
        fn gather<T: Copy>(list: &mut Vec<T>, sources: &[u32]) {
            if !list.is_empty() {
                *list = sources.iter().map(|&at| list[at as usize]).collect();
            }
        }
        gather(&mut self.positions, sources);
        gather(&mut self.normals, sources);
        gather(&mut self.tangents, sources);
        gather(&mut self.colors, sources);
        gather(&mut self.second_colors, sources);
        self.uvs.iter_mut().for_each(|set| gather(set, sources));
        self.attributes
            .values_mut()
            .for_each(|values| gather(values, sources));
    }

    /// Gives each corner its own value, in the order of the triangles, and returns those of the
    /// vertices. A vertex is split where its corners differ, and dropped if it has none.
    pub(crate) fn split_by<const N: usize>(&mut self, corners: &[[f32; N]]) -> Vec<[f32; N]> {
        let key = |vertex: u32, value: &[f32; N]| (vertex, value.map(f32::to_bits));
        let keys = self.triangles.as_flattened().iter().zip(corners);
        let mut keys = Vec::from_iter(keys.map(|(&vertex, value)| key(vertex, value)));
        keys.sort_unstable();
        keys.dedup();
        for (vertex, value) in self.triangles.as_flattened_mut().iter_mut().zip(corners) {
            *vertex = keys.partition_point(|&other| other < key(*vertex, value)) as u32;
        }
        self.gather(&Vec::from_iter(keys.iter().map(|&(vertex, _)| vertex)));
        keys.iter()
            .map(|(_, bits)| bits.map(f32::from_bits))
            .collect()
    }
}

//! Which attributes of Bevy's meshes a material reads.

use bevy::mesh::{MeshVertexAttribute, MeshVertexAttributeId, VertexFormat};
use bevy::prelude::*;
use matdag::{Instance, Parameter, Variant, VertexSemantic};

/// The binding of the named attributes' defaults, above all that a material has.
pub(crate) const DEFAULTS_BINDING: u32 = 999;

/// The attribute of a mesh that a parameter of vertex scope reads. `TexCoord2`, `TexCoord3` and
/// `Color1`, which Bevy has no attributes for, go by those names. The format must be of floats.
pub const fn attribute(name: &'static str, format: VertexFormat) -> MeshVertexAttribute {
    MeshVertexAttribute::new(name, hash(name), format)
}

/// FNV-1a, which a constant can use.
const fn hash(name: &str) -> u64 {
    let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, after @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), after);
    }
    hash
}

fn id(name: &str) -> MeshVertexAttributeId {
    MeshVertexAttribute::new("", hash(name), VertexFormat::Float32).id
}

/// An attribute that a material reads if the mesh has it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub id: MeshVertexAttributeId,
    pub location: u32,
    /// Its place in `MaterialMeshVertex`.
    pub place: String,
    pub ty: &'static str,
}

impl Input {
    /// The position, the joints and their weights come before.
    const FIRST_LOCATION: u32 = 3;

    pub fn all(variant: &Variant) -> Vec<Input> {
        use VertexSemantic::*;
        let semantics = variant.ir().vertex_semantics();
        let known = [
            (Normal, Mesh::ATTRIBUTE_NORMAL.id, "normal", "vec3f"),
            (Tangent, Mesh::ATTRIBUTE_TANGENT.id, "tangent", "vec4f"),
            (TexCoord0, Mesh::ATTRIBUTE_UV_0.id, "uv0", "vec2f"),
            (TexCoord1, Mesh::ATTRIBUTE_UV_1.id, "uv1", "vec2f"),
            (TexCoord2, id(TexCoord2.name()), "uv2", "vec2f"),
            (TexCoord3, id(TexCoord3.name()), "uv3", "vec2f"),
            (Color0, Mesh::ATTRIBUTE_COLOR.id, "color", "vec4f"),
            (Color1, id(Color1.name()), "color1", "vec4f"),
        ];
        // A mesh without tangents gets them from its UVs.
        let is_read =
            |own| semantics.contains(own) || own == TexCoord0 && semantics.contains(Tangent);
        let known = known.into_iter().filter(|own| is_read(own.0));
        let known = known.map(|(_, id, place, ty)| (id, place.into(), ty));
        let named = named(variant).enumerate().map(|(at, name)| {
            let id = id(Parameter::attribute_name(name));
            (id, format!("named[{at}]"), "vec4f")
        });
        let located = known.chain(named).zip(Input::FIRST_LOCATION..);
        Vec::from_iter(located.map(|((id, place, ty), location)| Input {
            id,
            location,
            place,
            ty,
        }))
    }

    /// The shader def that says that the mesh has it, such as `HOST_HAS_UV0`.
    pub fn flag(&self) -> String {
        let word = self.place.replace(['[', ']'], "");
        format!("HOST_HAS_{}", word.to_uppercase())
    }
}

fn named(variant: &Variant) -> impl Iterator<Item = &str> {
    let attributes = variant.shader().layout().attributes.iter();
    attributes.map(|own| &*variant.ir().parameters()[own.parameter.index()].name)
}

/// A `vec4f` for each named attribute, which stands in where a mesh lacks it.
pub(crate) fn defaults(instance: &Instance) -> Vec<u8> {
    let values = named(instance.variant()).filter_map(|name| instance.value(name));
    let lanes = values.flat_map(|value| value.components().chain([0.0; 4]).take(4));
    lanes.flat_map(f32::to_le_bytes).collect()
}

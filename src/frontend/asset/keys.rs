//! The objects of the format that have fixed keys. The reader and the JSON Schema both derive
//! from these declarations: a key's comment is its description, and its value is its schema.

use super::problems::Problems;
#[cfg(feature = "schema")]
use super::schema::*;
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::json::Json;
#[cfg(feature = "schema")]
use crate::material::{
    AddressMode, BlendMode, Cull, DepthTest, Filter, ShadingModel, TextureEncoding,
    TextureSemantic, TextureShape,
};

macro_rules! records {
    ($(
        $(#[$meta:meta])*
        $record:ident { $($(#[doc = $doc:literal])+ $field:ident $(as $key:literal)?: $shape:expr,)* }
    )*) => {$(
        $(#[$meta])*
        pub(super) struct $record<'d> {
            $(pub $field: Option<Json<'d>>,)*
        }

        impl<'d> $record<'d> {
            /// Sorts the members of `object`, reporting unknown and repeated keys.
            pub fn read(object: Json<'d>, problems: &mut Problems) -> $record<'d> {
                let keys = [$(records!(@key $field $($key)?)),*];
                let [$($field),*] = sort_members(object, keys, problems);
                $record { $($field),* }
            }

            #[cfg(feature = "schema")]
            pub fn schema() -> Schema {
                record([$((records!(@key $field $($key)?), concat!($($doc),+), $shape)),*])
            }
        }
    )*};
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
}

records! {
    /// A whole file.
    AssetKeys {
        /// Where an editor finds this schema.
        _schema as "$schema": text(),
        /// The version of the format.
        _version as "version": exactly(super::VERSION),
        /// The material's name; by default the file's.
        name: text(),
        /// How the surface is lit; by default as its outputs imply.
        shading_model: one_of(ShadingModel::ALL),
        /// How alpha is used; by default not at all.
        blend_mode: one_of(BlendMode::ALL),
        /// The alpha below which a masked surface is cut away; by default 0.5. It may name a parameter.
        alpha_cutoff: defined("argument"),
        /// The greatest length of `position_offset`, by which a host grows the bounds for culling.
        max_position_offset: number(),
        /// Whether back faces are drawn.
        double_sided: boolean(),
        /// The faces that are not drawn; by default back faces, unless the material is double-sided.
        cull: one_of(Cull::ALL),
        /// Whether depth is written; by default unless the material blends.
        depth_write: boolean(),
        /// Where a pixel must lie to be drawn; by default nearer than what is there.
        depth_test: one_of(DepthTest::ALL),
        /// Moves the surface towards the camera, in the smallest steps of the depth buffer.
        depth_bias: number(),
        /// Moves it further, by this many times its change of depth across a pixel.
        depth_slope_bias: number(),
        /// Among the materials that blend, and among those that do not, the lower is drawn first.
        sort_order: number(),
        /// What the optimiser may assume about floats; by default as the caller says.
        math: one_of(crate::dag::Math::ALL),
        /// The most variants that the static switches may cause.
        permutation_budget: count(),
        /// Files of functions, each under the prefix that calls give it.
        _imports as "imports": map_of(text()),
        /// Functions, by name.
        functions: map_of(defined("function")),
        /// Functions that the host's WGSL defines, by name.
        externs: map_of(defined("extern")),
        /// Parameters, by name.
        parameters: map_of(defined("parameter")),
        /// Nodes, by name and in any order.
        nodes: map_of(defined("node")),
        /// The outputs of the surface.
        outputs: defined("outputs"),
        /// Further values for the host, by name.
        custom_outputs: map_of(defined("argument")),
    }

    /// A function's definition.
    FunctionKeys {
        /// What a call passes, by name.
        inputs: map_of(defined("input")),
        /// Nodes, by name and in any order. They see the inputs, and nothing of the caller.
        nodes: map_of(defined("node")),
        /// The value of a call.
        result: defined("argument"),
        /// In place of `result`: several values, which users of a call pick by name.
        results: map_of(defined("argument")),
    }

    /// A function that the host's WGSL defines.
    ExternKeys {
        /// What a call passes, in the order of the host's arguments.
        inputs: map_of(defined("input")),
        /// The type of the result.
        _type as "type": one_of(super::host::TYPES),
        /// Nodes for the fallback, by name and in any order.
        nodes: map_of(defined("node")),
        /// The value of a call where there is no host.
        _fallback as "fallback": defined("argument"),
    }

    /// One input of a function.
    InputKeys {
        /// The input's type.
        _type as "type": one_of(&Vec::from_iter(super::item::Shape::of_inputs())),
        /// The value when a call leaves the input out. It sees the function's inputs and nodes.
        default: defined("argument"),
    }

    /// A number, vector or boolean parameter.
    ValueKeys {
        /// The kind of parameter.
        _type as "type": one_of(&["float", "float2", "float3", "float4", "color3", "color4", "int", "bool"]),
        /// The name to show in an editor.
        _label as "label": text(),
        /// The heading under which an editor lists it.
        _group as "group": text(),
        /// Who owns the value; by default the material. `vertex` makes it a vertex attribute.
        _scope as "scope": one_of(crate::material::Scope::ALL),
        /// The value until an instance sets one; by default zero. A colour may be sRGB `#rrggbb`.
        default: any_of([defined("literal"), text()]),
        /// The lower end of an editor's slider.
        min: number(),
        /// The upper end of an editor's slider.
        max: number(),
    }

    /// A matrix parameter.
    MatrixKeys {
        /// The kind of parameter: columns, then rows.
        _type as "type": one_of(&super::item::Shape::MATRICES.map(|(name, _)| name)),
        /// The name to show in an editor.
        _label as "label": text(),
        /// The heading under which an editor lists it.
        _group as "group": text(),
        /// Who owns the value; by default the material. `vertex` makes it a vertex attribute.
        _scope as "scope": one_of(crate::material::Scope::ALL),
        /// The columns until an instance sets them; by default those of the identity.
        default: list_of(list_of(number())),
    }

    /// An enum parameter.
    EnumKeys {
        /// The kind of parameter.
        _type as "type": exactly("enum"),
        /// The name to show in an editor.
        _label as "label": text(),
        /// The heading under which an editor lists it.
        _group as "group": text(),
        /// Who owns the value; by default the material. `vertex` makes it a vertex attribute.
        _scope as "scope": one_of(crate::material::Scope::ALL),
        /// The names to choose from.
        _values as "values": list_of(text()),
        /// One of the names, or its index; by default the first.
        default: any_of([text(), number()]),
    }

    /// A texture parameter.
    TextureKeys {
        /// The kind of parameter.
        _type as "type": one_of(TextureShape::ALL),
        /// The name to show in an editor.
        _label as "label": text(),
        /// The heading under which an editor lists it.
        _group as "group": text(),
        /// The image, relative to this file. A KTX2 or DDS file can hold any type of texture.
        file: text(),
        /// In its place, the layers of an array, the slices of a volume, or the faces of a cube: +x, -x, +y, -y, +z, -z.
        files: list_of(text()),
        /// What the texture holds.
        semantic: one_of(TextureSemantic::ALL),
        /// How texels are decoded; by default as the semantic implies.
        encoding: one_of(TextureEncoding::ALL),
        /// What a sample gives while no image is bound; by default as the semantic implies.
        fallback: list_of(number()),
        /// The name of the image's colour space, for the host.
        color_space: text(),
        /// The image's file itself, in Base64. `file` is then only its name.
        embedded: text(),
    }

    /// A sampler parameter.
    SamplerKeys {
        /// The kind of parameter.
        _type as "type": exactly("sampler"),
        /// The name to show in an editor.
        _label as "label": text(),
        /// The heading under which an editor lists it.
        _group as "group": text(),
        /// What a u outside 0 to 1 reads; by default the image repeats.
        address_u: one_of(AddressMode::ALL),
        /// The same for v.
        address_v: one_of(AddressMode::ALL),
        /// The same through the slices of a volume.
        address_w: one_of(AddressMode::ALL),
        /// The filter for a magnified image; by default linear.
        mag_filter: one_of(Filter::ALL),
        /// The filter for a minified image; by default linear.
        min_filter: one_of(Filter::ALL),
        /// The filter between mip levels; by default linear.
        mipmap_filter: one_of(Filter::ALL),
        /// The most samples along a slanted footprint, up to 16; by default 1.
        anisotropy: count(),
    }

    /// A static switch.
    SwitchKeys {
        /// The kind of parameter.
        _type as "type": exactly("static_switch"),
        /// The name to show in an editor.
        _label as "label": text(),
        /// The heading under which an editor lists it.
        _group as "group": text(),
        /// The setting of the default variant; by default off.
        default: boolean(),
        /// Why the switch is worth a variant.
        reason: text(),
        /// Makes the switch a level of detail: the size of a pixel from which an engine turns it on.
        footprint: number(),
    }
}

fn sort_members<'d, const N: usize>(
    object: Json<'d>,
    keys: [&str; N],
    problems: &mut Problems,
) -> [Option<Json<'d>>; N] {
    let mut sorted = [None; N];
    for member in members(Some(object), problems) {
        let key = member.key();
        match keys.iter().position(|&known| known == key) {
            Some(at) if sorted[at].replace(member).is_some() => problems.add(repeated(member)),
            Some(_) => {}
            None => {
                let known = keys.join(", ");
                let error = member.key_error(Code::UnknownKey, format!("unknown key `{key}`"));
                problems.add(
                    (error.suggesting(key, keys)).with_help(format!("the keys here are {known}")),
                );
            }
        }
    }
    sorted
}

/// The members of what is absent or must be an object.
pub(super) fn members<'d>(
    object: Option<Json<'d>>,
    problems: &mut Problems,
) -> impl Iterator<Item = Json<'d>> + use<'d> {
    let object = problems.optional(object, |json| json.object()?.within_node_limit());
    object.into_iter().flat_map(Json::children)
}

/// The error for a member whose key its object has had already.
pub(super) fn repeated(member: Json<'_>) -> Diagnostic {
    let message = format!("the key `{}` is given twice", member.key());
    member.key_error(Code::Duplicate, message)
}

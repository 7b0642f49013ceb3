//! The fixed stages around a material: from vertices to its input, and the entry points.

use super::resources::binding;
use super::text::{Text, type_name};
use crate::ir::{Instruction, Program};
use crate::material::{BlendMode, ShadingModel, VertexSemantic};
use crate::op::Op;

const VIEW_AND_OBJECT: &str = "
// Both matrices are relative to the camera, which keeps precision far from the origin.
struct MaterialView {
    view_projection: mat4x4f,
    camera_position: vec3f,
    time: f32,
    frame: f32,
}

struct MaterialObject {
    model: mat4x4f,
}

struct MaterialVertex {
";

/// The share of the stages that some ops need.
struct Piece {
    ops: &'static [Op],
    /// The field of `MaterialVaryings`.
    varying: &'static str,
    /// The lines of `material_varyings`.
    vertex: &'static str,
    /// The lines of `material_input`.
    fragment: &'static str,
}

const TRANSFORMS: &[Op] = &[
    Op::ObjectToWorld,
    Op::WorldToObject,
    Op::NormalToWorld,
    Op::NormalToObject,
];

const fn fragment_only(ops: &'static [Op], fragment: &'static str) -> Piece {
    Piece {
        ops,
        varying: "",
        vertex: "",
        fragment,
    }
}

/// A standard material gets this many of the [`PIECES`] in any case, for the host's lighting.
const FOR_LIGHTING: usize = 5;

const PIECES: [Piece; 14] = [
    Piece {
        ops: &[Op::Position, Op::ViewDirection],
        varying: "    @location(0) from_camera: vec3f,\n",
        vertex: "    out.from_camera = from_camera.xyz;\n",
        fragment: "",
    },
    fragment_only(&[Op::Position], "    in.position = varyings.from_camera + view.camera_position;\n"),
    fragment_only(&[Op::ViewDirection], "    in.view_direction = normalize(varyings.from_camera);\n"),
    Piece {
        ops: &[Op::Normal, Op::Tangent],
        varying: "    @location(1) normal: vec3f,\n",
        vertex: "    let m = mat3x3f(object.model[0].xyz, object.model[1].xyz, object.model[2].xyz);
    // The cofactors are the inverse transpose, times the determinant.
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    let mirror = sign(dot(m[0], cofactors[0]));
    out.normal = normalize(cofactors * vertex.normal) * mirror;\n",
        fragment: "    let side = select(-1.0, 1.0, front_facing);
    in.normal = normalize(varyings.normal) * side;\n",
    },
    Piece {
        ops: &[Op::Tangent],
        varying: "    @location(2) tangent: vec4f,\n",
        vertex: "    out.tangent = vec4f(normalize(m * vertex.tangent.xyz), vertex.tangent.w * mirror);\n",
        fragment: "    let tangent = varyings.tangent.xyz - in.normal * dot(in.normal, varyings.tangent.xyz);
    in.tangent = vec4f(normalize(tangent), varyings.tangent.w) * side;\n",
    },
    Piece {
        ops: &[Op::TexCoord0],
        varying: "    @location(3) uv0: vec2f,\n",
        vertex: "    out.uv0 = vertex.uv0;\n",
        fragment: "    in.uv0 = varyings.uv0;\n",
    },
    Piece {
        ops: &[Op::TexCoord1],
        varying: "    @location(4) uv1: vec2f,\n",
        vertex: "    out.uv1 = vertex.uv1;\n",
        fragment: "    in.uv1 = varyings.uv1;\n",
    },
    Piece {
        ops: &[Op::VertexColor],
        varying: "    @location(5) color: vec4f,\n",
        vertex: "    out.color = vertex.color;\n",
        fragment: "    in.color = varyings.color;\n",
    },
    Piece {
        ops: &[Op::ObjectPosition],
        varying: "    @location(6) object_position: vec3f,\n",
        vertex: "    out.object_position = vertex.position;\n",
        fragment: "    in.object_position = varyings.object_position;\n",
    },
    Piece {
        ops: &[Op::ObjectNormal],
        varying: "    @location(7) object_normal: vec3f,\n",
        vertex: "    out.object_normal = vertex.normal;\n",
        fragment: "    in.object_normal = normalize(varyings.object_normal) * select(-1.0, 1.0, front_facing);\n",
    },
    Piece {
        ops: &[Op::ObjectTangent],
        varying: "    @location(8) object_tangent: vec4f,\n",
        vertex: "    out.object_tangent = vertex.tangent;\n",
        fragment: "    let object_tangent = vec4f(normalize(varyings.object_tangent.xyz), varyings.object_tangent.w);
    in.object_tangent = object_tangent * select(-1.0, 1.0, front_facing);\n",
    },
    fragment_only(&[Op::Time], "    in.time = view.time;\n"),
    fragment_only(&[Op::Frame], "    in.frame = view.frame;\n"),
    fragment_only(
        TRANSFORMS,
        "    let origin = object.model[3].xyz + view.camera_position;
    in.object_to_world = mat4x3f(object.model[0].xyz, object.model[1].xyz, object.model[2].xyz, origin);\n",
    ),
];

fn attribute_name(semantic: VertexSemantic) -> &'static str {
    match semantic {
        VertexSemantic::Position => "position",
        VertexSemantic::Color0 => "color",
        VertexSemantic::TexCoord0 => "uv0",
        VertexSemantic::Normal => "normal",
        VertexSemantic::Tangent => "tangent",
        VertexSemantic::TexCoord1 => "uv1",
        VertexSemantic::TexCoord2 => "uv2",
        VertexSemantic::TexCoord3 => "uv3",
        VertexSemantic::Color1 => "color1",
    }
}

/// Defines `material_varyings`, `material_input` and their types.
pub(super) fn library(text: &mut Text, program: &Program, pixel: &[Instruction], mode: BlendMode) {
    let mut needed = [false; PIECES.len()];
    needed[..FOR_LIGHTING].fill(program.shading_model == Some(ShadingModel::Standard));
    let ops = pixel.iter().filter_map(Instruction::op);
    for op in ops.filter(|op| op.is_input() || TRANSFORMS.contains(op)) {
        for (needed, piece) in needed.iter_mut().zip(&PIECES) {
            *needed |= piece.ops.contains(&op);
        }
    }
    let pieces = || {
        PIECES
            .iter()
            .zip(needed)
            .filter_map(|(piece, needed)| needed.then_some(piece))
    };

    text.push(VIEW_AND_OBJECT);
    for semantic in program.vertex_semantics.iter() {
        text.push("    @location(")
            .number(semantic.location())
            .push(") ");
        text.push(attribute_name(semantic))
            .push(": ")
            .push(type_name(semantic.ty()))
            .push(",\n");
    }
    text.push("}\n\nstruct MaterialVaryings {\n    @builtin(position) clip_position: vec4f,\n");
    text.source.extend(pieces().map(|piece| piece.varying));
    text.push(
        "}

fn material_varyings(vertex: MaterialVertex, view: MaterialView, object: MaterialObject) -> MaterialVaryings {
    var out: MaterialVaryings;
    let from_camera = object.model * vec4f(vertex.position, 1.0);
    out.clip_position = view.view_projection * from_camera;
",
    );
    text.source.extend(pieces().map(|piece| piece.vertex));
    text.push(
        "    return out;
}

fn material_input(varyings: MaterialVaryings, front_facing: bool, view: MaterialView, object: MaterialObject) -> MaterialInput {
    var in: MaterialInput;
",
    );
    text.source.extend(pieces().map(|piece| piece.fragment));
    text.push(super::coverage::at_pixel(mode));
    text.push("    return in;\n}\n");
}

/// Defines the entry points. The fragment is a preview, and no part of the material.
pub(super) fn entry_points(text: &mut Text, program: &Program, blend_mode: BlendMode, group: u32) {
    text.push("\n");
    binding(text, group, 0).push("<uniform> material_view: MaterialView;\n");
    binding(text, group, 1).push(
        "<uniform> material_object: MaterialObject;

@vertex
fn material_vertex(vertex: MaterialVertex) -> MaterialVaryings {
    return material_varyings(vertex, material_view, material_object);
}

@fragment
fn material_fragment(varyings: MaterialVaryings, @builtin(front_facing) front_facing: bool) -> @location(0) vec4f {
    let in = material_input(varyings, front_facing, material_view, material_object);
",
    );
    let Some(model) = program.shading_model else {
        text.push("    return evaluate_lambda(in)[0];\n}\n");
        return;
    };
    text.push("    let surface = evaluate_material(in);\n");
    if blend_mode.has_cutoff() || blend_mode == BlendMode::Dithered {
        text.push(
            "    if surface.base_color.a < material_alpha_cutoff() {\n        discard;\n    }\n",
        );
    }
    text.push(match model {
        ShadingModel::Standard => "    return vec4f(surface.base_color.rgb + surface.emissive, ",
        ShadingModel::Unlit => "    return vec4f(surface.base_color.rgb, ",
    });
    text.push(if blend_mode.writes_alpha() {
        "surface.base_color.a);\n}\n"
    } else {
        "1.0);\n}\n"
    });
}

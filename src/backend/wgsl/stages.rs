//! The fixed stages around a material: from vertices to its input.

use super::Layout;
use super::text::{Text, type_name};
use super::vertex::Interpolated;
use crate::ir::Program;
use crate::ir::split::{Split, Step};
use crate::material::{Port, ShadingModel, VertexSemantic};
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
    /// The location and the field in `MaterialVaryings`.
    varying: Option<(u32, &'static str)>,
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
        varying: None,
        vertex: "",
        fragment,
    }
}

/// A standard material gets this many of the [`PIECES`] in any case, for the host's lighting.
const FOR_LIGHTING: usize = 5;
/// The piece that passes the position on.
const FROM_CAMERA: usize = 0;

const PIECES: [Piece; 26] = [
    Piece {
        ops: &[Op::Position, Op::ViewDirection, Op::ViewDepth, Op::ScreenUv],
        varying: Some((0, "from_camera: vec3f")),
        vertex: "    out.from_camera = from_camera.xyz;\n",
        fragment: "",
    },
    fragment_only(&[Op::Position], "    in.position = varyings.from_camera + view.camera_position;\n"),
    fragment_only(&[Op::ViewDirection], "    in.view_direction = normalize(varyings.from_camera);\n"),
    Piece {
        ops: &[Op::Normal, Op::Tangent],
        varying: Some((1, "normal: vec3f")),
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
        varying: Some((2, "tangent: vec4f")),
        vertex: "    out.tangent = vec4f(normalize(m * vertex.tangent.xyz), vertex.tangent.w * mirror);\n",
        fragment: "    let tangent = varyings.tangent.xyz - in.normal * dot(in.normal, varyings.tangent.xyz);
    in.tangent = vec4f(normalize(tangent), varyings.tangent.w) * side;\n",
    },
    Piece {
        ops: &[Op::TexCoord0],
        varying: Some((3, "uv0: vec2f")),
        vertex: "    out.uv0 = vertex.uv0;\n",
        fragment: "    in.uv0 = varyings.uv0;\n",
    },
    Piece {
        ops: &[Op::TexCoord1],
        varying: Some((4, "uv1: vec2f")),
        vertex: "    out.uv1 = vertex.uv1;\n",
        fragment: "    in.uv1 = varyings.uv1;\n",
    },
    Piece {
        ops: &[Op::VertexColor],
        varying: Some((5, "color: vec4f")),
        vertex: "    out.color = vertex.color;\n",
        fragment: "    in.color = varyings.color;\n",
    },
    Piece {
        ops: &[Op::ObjectPosition],
        varying: Some((6, "object_position: vec3f")),
        vertex: "    out.object_position = vertex.position;\n",
        fragment: "    in.object_position = varyings.object_position;\n",
    },
    Piece {
        ops: &[Op::ObjectNormal],
        varying: Some((7, "object_normal: vec3f")),
        vertex: "    out.object_normal = vertex.normal;\n",
        fragment: "    in.object_normal = normalize(varyings.object_normal) * select(-1.0, 1.0, front_facing);\n",
    },
    Piece {
        ops: &[Op::ObjectTangent],
        varying: Some((8, "object_tangent: vec4f")),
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
    Piece {
        ops: &[Op::TexCoord2],
        varying: Some((9, "uv2: vec2f")),
        vertex: "    out.uv2 = vertex.uv2;\n",
        fragment: "    in.uv2 = varyings.uv2;\n",
    },
    Piece {
        ops: &[Op::TexCoord3],
        varying: Some((10, "uv3: vec2f")),
        vertex: "    out.uv3 = vertex.uv3;\n",
        fragment: "    in.uv3 = varyings.uv3;\n",
    },
    Piece {
        ops: &[Op::VertexColor1],
        varying: Some((11, "color1: vec4f")),
        vertex: "    out.color1 = vertex.color1;\n",
        fragment: "    in.color1 = varyings.color1;\n",
    },
    Piece {
        ops: &[Op::InstanceIndex],
        varying: Some((12, "@interpolate(flat) instance_index: u32")),
        vertex: "    out.instance_index = vertex.instance_index;\n",
        fragment: "    in.instance_index = f32(varyings.instance_index);\n",
    },
    fragment_only(&[Op::CameraPosition], "    in.camera_position = view.camera_position;\n"),
    fragment_only(
        &[Op::CameraRight, Op::CameraUp, Op::CameraForward, Op::ViewDepth],
        "    // The rows lie along the camera's axes. Only a perspective has the last.
    let rows = transpose(view.view_projection);
    let ahead = normalize(select(rows[3].xyz, cross(rows[1].xyz, rows[0].xyz), all(rows[3].xyz == vec3f())));
    in.camera_forward = ahead;
    in.camera_right = normalize(rows[0].xyz - ahead * dot(rows[0].xyz, ahead));
    in.camera_up = normalize(rows[1].xyz - ahead * dot(rows[1].xyz, ahead));\n",
    ),
    fragment_only(&[Op::ViewDepth], "    in.view_depth = dot(varyings.from_camera, ahead);\n"),
    fragment_only(
        &[Op::ScreenUv],
        "    let clip = view.view_projection * vec4f(varyings.from_camera, 1.0);
    in.screen_uv = clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5;\n",
    ),
    fragment_only(&[Op::PixelCoordinates], "    in.pixel_coordinates = varyings.clip_position.xy;\n"),
    fragment_only(&[Op::FrontFacing], "    in.front_facing = front_facing;\n"),
    fragment_only(&[Op::ObjectOrigin], "    in.object_origin = object.model[3].xyz + view.camera_position;\n"),
    fragment_only(
        &[Op::ObjectScale],
        "    in.object_scale = vec3f(length(object.model[0].xyz), length(object.model[1].xyz), length(object.model[2].xyz));\n",
    ),
];

pub(super) fn attribute_name(semantic: VertexSemantic) -> &'static str {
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

/// The pieces that a shader needs.
pub(super) struct Stages {
    needed: [bool; PIECES.len()],
}

impl Stages {
    pub fn new(program: &Program, split: &Split) -> Stages {
        let mut needed = [false; PIECES.len()];
        needed[..FOR_LIGHTING].fill(program.shading_model == Some(ShadingModel::Standard));
        needed[FROM_CAMERA] |= split.is_structured && split.port(Port::DepthOffset).is_some();
        let ops = split.steps.iter().filter_map(Step::op);
        for op in ops.filter(|op| op.is_input() || op.is_transform()) {
            for (needed, piece) in needed.iter_mut().zip(&PIECES) {
                *needed |= piece.ops.contains(&op);
            }
        }
        Stages { needed }
    }

    fn pieces(&self) -> impl Iterator<Item = &'static Piece> {
        let pieces = PIECES.iter().zip(self.needed);
        pieces.filter_map(|(piece, needed)| needed.then_some(piece))
    }

    /// The number of varyings that the pieces take.
    pub fn varyings(&self) -> usize {
        self.pieces()
            .filter(|piece| piece.varying.is_some())
            .count()
    }

    /// Defines `material_varyings`, `material_input` and their types.
    pub fn define(
        &self,
        text: &mut Text,
        program: &Program,
        split: &Split,
        layout: &Layout,
        interpolated: &Interpolated,
    ) {
        let attributes = layout.attributes.iter().enumerate();
        let attributes = attributes.map(|(at, x)| {
            (
                format!("attribute{at}"),
                x.location,
                type_name(program.parameters[x.parameter.index()].ty()),
            )
        });
        let attributes: Vec<_> = attributes.collect();

        text.push(VIEW_AND_OBJECT);
        for semantic in program.vertex_semantics.iter() {
            located(text, semantic.location()).push(attribute_name(semantic));
            text.push(": ").push(type_name(semantic.ty())).push(",\n");
        }
        for (name, location, ty) in &attributes {
            located(text, *location).push(&format!("{name}: {ty},\n"));
        }
        let has_rows = text.dialect.has_tables;
        if has_rows || self.pieces().any(|piece| piece.ops == [Op::InstanceIndex]) {
            text.push("    @builtin(instance_index) instance_index: u32,\n");
        }
        text.push("}\n\nstruct MaterialVaryings {\n    @builtin(position) clip_position: vec4f,\n");
        for (location, field) in self.pieces().filter_map(|piece| piece.varying) {
            located(text, location).push(field).push(",\n");
        }
        let is_free = |location: &u32| {
            self.pieces()
                .all(|piece| piece.varying.is_none_or(|own| own.0 != *location))
        };
        let further = attributes
            .iter()
            .map(|(name, _, ty)| format!("{name}: {ty},\n"));
        let further = further
            .chain((0..interpolated.vectors).map(|at| format!("interpolated{at}: vec4f,\n")));
        let further = further.chain(has_rows.then(|| "@interpolate(flat) rows: vec2u,\n".into()));
        for (field, location) in further.zip((0..).filter(is_free)) {
            located(text, location).push(&field);
        }

        let has_offset = split.is_structured && split.port(Port::PositionOffset).is_some();
        let has_own_stage = has_offset || interpolated.vectors > 0;
        text.push(if has_own_stage {
            "}\n\nfn material_varyings_at_rest"
        } else {
            "}\n\nfn material_varyings"
        });
        text.push(
            "(vertex: MaterialVertex, view: MaterialView, object: MaterialObject) -> MaterialVaryings {
    var out: MaterialVaryings;
    let from_camera = object.model * vec4f(vertex.position, 1.0);
    out.clip_position = view.view_projection * from_camera;
",
        );
        text.source.extend(self.pieces().map(|piece| piece.vertex));
        for (name, ..) in &attributes {
            text.push(&format!("    out.{name} = vertex.{name};\n"));
        }
        text.push(if has_rows {
            "    out.rows = vec2u(vertex.instance_index);\n"
        } else {
            ""
        });
        text.push("    return out;\n}\n");
        if has_own_stage {
            self.define_own_stage(text, has_offset, interpolated);
        }

        text.push(
            "
fn material_input(varyings: MaterialVaryings, front_facing: bool, view: MaterialView, object: MaterialObject) -> MaterialInput {
    var in: MaterialInput;
",
        );
        text.source
            .extend(self.pieces().map(|piece| piece.fragment));
        for (name, ..) in &attributes {
            text.push(&format!("    in.{name} = varyings.{name};\n"));
        }
        for at in 0..interpolated.vectors {
            text.push(&format!(
                "    in.interpolated[{at}] = varyings.interpolated{at};\n"
            ));
        }
        if has_rows {
            text.push(
                "    in.instance_row = varyings.rows.x;\n    in.object_row = varyings.rows.y;\n",
            );
            super::functions::note_rows(text, split);
        }
        text.push(super::coverage::at_pixel(split.blend_mode));
        text.push("    return in;\n}\n");
        if split.is_structured && split.port(Port::DepthOffset).is_some() {
            text.push(DEPTH);
        }
    }

    /// A vertex at rest is a `MaterialInput` like that of a pixel on it.
    fn define_own_stage(&self, text: &mut Text, has_offset: bool, interpolated: &Interpolated) {
        text.push(
            "
fn material_varyings(vertex: MaterialVertex, view: MaterialView, object: MaterialObject) -> MaterialVaryings {
    return material_varyings_at_frame(vertex, view, object, 0u);
}

fn material_varyings_at_frame(vertex: MaterialVertex, view: MaterialView, object: MaterialObject, frames_ago: u32) -> MaterialVaryings {
    return material_moved(material_varyings_at_rest(vertex, view, object), view, object, frames_ago);
}

fn material_moved(at_rest: MaterialVaryings, view: MaterialView, object: MaterialObject, frames_ago: u32) -> MaterialVaryings {
    var out = at_rest;
    let values = evaluate_vertex(material_input(out, true, view, object), frames_ago);
",
        );
        if has_offset {
            text.push("    out.clip_position += view.view_projection * vec4f(values.position_offset, 0.0);\n");
        }
        if has_offset && self.needed[FROM_CAMERA] {
            text.push("    out.from_camera += values.position_offset;\n");
        }
        for at in 0..interpolated.vectors {
            text.push(&format!(
                "    out.interpolated{at} = values.interpolated[{at}];\n"
            ));
        }
        text.push("    return out;\n}\n");
    }
}

const DEPTH: &str = "
fn material_depth(varyings: MaterialVaryings, depth_offset: f32, view: MaterialView) -> f32 {
    let moved = varyings.from_camera + normalize(varyings.from_camera) * depth_offset;
    let clip = view.view_projection * vec4f(moved, 1.0);
    return clip.z / clip.w;
}
";

fn located(text: &mut Text, location: u32) -> &mut Text {
    text.push("    @location(").number(location).push(") ")
}

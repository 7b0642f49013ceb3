//! Normal maps and bump maps.

use super::compose::{Compose, weighted_sum};
use crate::dag::Expr;
use crate::frontend::materialx::{Geometry, Input, Node, definitions};
use crate::op::Op;
use crate::value::Type::{self, Float};
use crate::value::{Rate, Value};

/// The texel of a normal map that changes nothing.
pub(super) const FLAT: [f32; 4] = [0.5, 0.5, 1.0, 1.0];
const FLAT_RGB: Value = Value::Float3([0.5, 0.5, 1.0]);

definitions! {
    "normalmap" (node, texel "in": float3(FLAT_RGB), scale, normal, tangent, bitangent, space) {
        // `space` is gone since 1.39.
        if space.choice(&[("tangent", false), ("object", true)]) {
            return texel.normal_decode(1.0).into();
        }
        let per_axis = scale.kind().is_some_and(|kind| kind.width() > 1);
        let scale = scale.optional(if per_axis { Type::Float2 } else { Float });
        Frame::read(normal, tangent, bitangent).apply_map(texel, scale)
    }
    "heighttonormal" (
        node, height "in": float(0.0), scale: optional(Float), texcoord: uv(),
    ) {
        height_normal(height, scale, texcoord).normalize() * 0.5 + 0.5
    }
    "bump" (node, height: float(0.0), scale: optional(Float), normal, tangent, bitangent) {
        let direction = height_normal(height, scale, node.expr(Geometry::Uv0));
        Frame::read(normal, tangent, bitangent).to_world_normal(direction)
    }
}

/// The axes that a direction in tangent space refers to.
pub(super) enum Frame<'b> {
    /// The mesh's own normal and tangent, which are orthonormal.
    Mesh { normal: Expr<'b>, tangent: Expr<'b> },
    /// Tangent, bitangent and normal, of any length and at any angle.
    Authored([Expr<'b>; 3]),
}

impl<'b> Frame<'b> {
    pub fn of_mesh(node: &Node<'b>) -> Frame<'b> {
        Frame::Mesh {
            normal: node.builder().input(Op::Normal),
            tangent: node.builder().input(Op::Tangent),
        }
    }

    pub fn read(normal: Input<'_, 'b>, tangent: Input<'_, 'b>, bitangent: Input<'_, 'b>) -> Self {
        let node = normal.node;
        let authored = [tangent, bitangent, normal].map(|axis| axis.optional_direction());
        if authored == [None; 3] {
            return Frame::of_mesh(node);
        }
        let own = [
            Geometry::WorldTangent,
            Geometry::WorldBitangent,
            Geometry::WorldNormal,
        ];
        let own = own.map(|axis| node.expr(axis));
        let [tangent, bitangent, normal] = [0, 1, 2].map(|at| authored[at].unwrap_or(own[at]));
        if std::iter::zip([tangent, bitangent, normal], own).all(|(axis, own)| axis.is_alike(own)) {
            Frame::of_mesh(node)
        } else if authored[1].is_none() && node.is_before(39) {
            // With the mesh's handedness, this is the mesh's frame if the two axes are its own.
            let handedness = node.builder().input(Op::Tangent).lane(3);
            Frame::Authored([
                tangent,
                normal.cross(tangent).normalize() * handedness,
                normal,
            ])
        } else {
            Frame::Authored([tangent, bitangent, normal])
        }
    }

    pub fn normal(&self) -> Expr<'b> {
        match *self {
            Frame::Mesh { normal, .. } | Frame::Authored([_, _, normal]) => normal,
        }
    }

    pub fn to_world(&self, v: Expr<'b>) -> Expr<'b> {
        match *self {
            Frame::Mesh { normal, tangent } => {
                v.builder().apply(Op::TangentToWorld, &[v, normal, tangent])
            }
            Frame::Authored(axes) => weighted_sum(axes, v),
        }
    }

    /// In the mesh's frame the result is the call of `tangent_to_world`, which cancels when it
    /// goes straight to a surface.
    pub fn to_world_normal(&self, v: Expr<'b>) -> Expr<'b> {
        match self {
            Frame::Mesh { .. } => self.to_world(v.normalize()),
            Frame::Authored(_) => self.to_world(v).normalize(),
        }
    }

    /// The normal that a texel of a normal map encodes. Black, which is what an image node gives
    /// without its file, stands for a flat one.
    pub fn apply_map(&self, texel: Expr<'b>, scale: Option<Expr<'b>>) -> Expr<'b> {
        let texel = texel.dot(texel).equal(0.0).select(FLAT_RGB, texel);
        let scale = scale.unwrap_or_else(|| texel.builder().constant(1.0));
        match (self, scale.ty()) {
            (Frame::Mesh { .. }, Float) => self.to_world(texel.normal_decode(scale)),
            _ => self.to_world_normal((texel * 2.0 - 1.0) * scale.widen(Type::Float2).extend(1.0)),
        }
    }
}

/// A normal of the height field over `uv`, in tangent space and of any length.
fn height_normal<'b>(height: Expr<'b>, scale: Option<Expr<'b>>, uv: Expr<'b>) -> Expr<'b> {
    /// Makes the slope match that of the Sobel filter in earlier versions of MaterialX.
    const SOBEL_GAIN: f32 = 1.0 / 16.0;
    let up = height.builder().constant([0.0, 0.0, 1.0]);
    if height.rate() != Rate::Varying {
        return up;
    }
    let gain = height
        .builder()
        .constant(SOBEL_GAIN)
        .then(Op::Multiply, scale);
    let [across, down] =
        [Op::Ddx, Op::Ddy].map(|op| uv.through(op).extend(height.through(op) * gain));
    let normal = across.cross(down);
    // Mirrored coordinates turn it over, and coordinates that stand still leave nothing of it.
    let upwards = normal.lane(2).less(0.0).select(-normal, normal);
    normal.dot(normal).less(1e-30).select(up, upwards)
}

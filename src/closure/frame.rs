//! The directions that a lobe sees. Lobes with one normal share all of this through CSE.

use super::algebra::{Algebra, EPSILON, when};
use crate::dag::Expr;
use crate::op::Op;

/// A lobe's normal, with the view and the light. All vectors point away from the surface.
#[derive(Clone, Copy)]
pub(super) struct Frame<'b> {
    /// On the side of the viewer.
    pub normal: Expr<'b>,
    /// The unit normal as it was authored.
    outward: Expr<'b>,
    pub view: Expr<'b>,
    pub light: Expr<'b>,
    /// Cosines to the normal; that of the view is above 0.
    pub cos_view: Expr<'b>,
    pub cos_light: Expr<'b>,
    /// Negative for a light behind the surface.
    pub signed_cos_light: Expr<'b>,
}

impl<'b> Frame<'b> {
    pub fn new(normal: Expr<'b>) -> Frame<'b> {
        let builder = normal.builder();
        let (view, light) = (
            -builder.input(Op::ViewDirection),
            builder.input(Op::LightDirection),
        );
        let outward = normal.unit();
        let facing = outward.dot(view);
        let normal = outward * facing.if_less(0.0, -1.0, 1.0);
        let signed_cos_light = normal.dot(light);
        Frame {
            normal,
            outward,
            view,
            light,
            cos_view: facing.abs().clamp(EPSILON, 1.0),
            cos_light: signed_cos_light.saturate(),
            signed_cos_light,
        }
    }

    /// The view mirrored about the normal.
    pub fn mirrored(&self) -> Expr<'b> {
        self.normal * (self.cos_view * 2.0) - self.view
    }

    /// The frame in which light goes back to where it came from, if `is_on`.
    pub fn retroreflective(self, is_on: Expr<'b>) -> Frame<'b> {
        let [view] = when(is_on, || [self.mirrored()], || [self.view]);
        Frame { view, ..self }
    }

    /// The half vector, not normalised: its length is twice its cosine to the view.
    pub fn half(&self) -> Expr<'b> {
        self.light + self.view
    }

    pub fn half_length_squared(&self) -> Expr<'b> {
        let half = self.half();
        half.dot(half)
    }

    /// The part of [`Frame::half`] along the normal.
    pub fn half_height(&self) -> Expr<'b> {
        self.signed_cos_light + self.cos_view
    }

    /// The cosine between the light and the view.
    pub fn cos_between(&self) -> Expr<'b> {
        self.light.dot(self.view)
    }

    /// `direction` as a unit vector in the surface, turned by `rotation`, and one across it.
    pub fn tangents(&self, direction: Expr<'b>, rotation: Expr<'b>) -> [Expr<'b>; 2] {
        let builder = direction.builder();
        let is_of_mesh = self.outward.op() == Some(Op::Normal)
            && direction == builder.input(Op::Tangent).swizzle("xyz");
        let along = if is_of_mesh {
            direction
        } else {
            let flat = direction - self.outward * direction.dot(self.outward);
            flat / flat.length().max(1e-15)
        };
        let across = self.outward.cross(along);
        if rotation.is_all(0.0) {
            return [along, across];
        }
        let (cos, sin) = (rotation.cos(), rotation.sin());
        [along * cos + across * sin, across * cos - along * sin]
    }

    /// Where the view's ray goes after it has passed through a ball of this index of refraction.
    pub fn refracted(&self, ior: Expr<'b>) -> Expr<'b> {
        let squared = ior.square();
        let inner = (self.cos_view.square() + (squared - 1.0)).max(0.0).sqrt();
        let bend = self.normal * (inner - self.cos_view);
        let turn = inner * (inner - self.cos_view) * (2.0 / squared.max(EPSILON));
        (self.view + bend) * (turn - 1.0) - bend
    }
}

//! Collecting a surface's outputs, and the steps that several shading models share.

use smallvec::SmallVec;

use crate::dag::{Expr, IntoExpr};
use crate::frontend::materialx::{Input, Node, Surface};
use crate::material::{BlendMode, Output};
use crate::op::Op;
use crate::value::{Type, Value};

pub(super) struct Outputs<'n, 'b> {
    pub node: &'n Node<'b>,
    written: SmallVec<[(Output, Expr<'b>); 16]>,
}

impl<'n, 'b> Outputs<'n, 'b> {
    pub fn new(node: &'n Node<'b>) -> Outputs<'n, 'b> {
        let written = SmallVec::new();
        Outputs { node, written }
    }

    pub fn write(&mut self, output: Output, value: impl IntoExpr<'b>) {
        self.written.push((output, self.node.expr(value)));
    }

    pub fn written(&self, output: Output) -> Option<Expr<'b>> {
        let written = self.written.iter().find(|&&(own, _)| own == output);
        written.map(|&(_, value)| value)
    }

    /// What has been written, or else the default.
    pub fn get(&self, output: Output) -> Expr<'b> {
        (self.written(output)).unwrap_or_else(|| self.node.expr(output.default_value()))
    }

    /// Hands on an input whose default is the output's.
    #[inline]
    pub fn copy(&mut self, output: Output, input: Input<'_, 'b>) {
        if input.is_authored() {
            self.written
                .extend(input.optional(output.ty()).map(|value| (output, value)));
        }
    }

    pub fn base_color(&mut self, color: Expr<'b>, alpha: Option<Expr<'b>>) {
        self.write(
            Output::BaseColor,
            alpha.map_or(color, |alpha| color.extend(alpha)),
        );
    }

    /// Hands on a normal that is given in world space.
    pub fn normal(&mut self, output: Output, input: Input<'_, 'b>) {
        self.written
            .extend(tangent_space(input).map(|normal| (output, normal)));
    }

    /// Writes the direction of the anisotropy: `rotation` radians on from the input `tangent`.
    pub fn anisotropy_rotation(&mut self, rotation: Option<Expr<'b>>, tangent: Input<'_, 'b>) {
        let start = tangent_space(tangent).map(|tangent| tangent.lane(1).atan2(tangent.lane(0)));
        if let Some(angle) = start.into_iter().chain(rotation).reduce(|a, b| a + b) {
            self.write(Output::AnisotropyRotation, angle);
        }
    }

    /// Writes the roughness, with the `anisotropy` of MaterialX's `roughness_anisotropy` node.
    pub fn roughness(&mut self, roughness: Expr<'b>, anisotropy: Input<'_, 'b>) {
        let Some(anisotropy) = anisotropy.optional(Type::Float) else {
            return self.write(Output::Roughness, roughness);
        };
        let aspect = (1.0 - anisotropy.clamp(0.0, 0.98)).sqrt();
        let alpha = (roughness * roughness).min(1.0);
        self.lobe_widths(alpha * aspect, (alpha / aspect).min(1.0));
    }

    /// Writes the roughness of a lobe with two widths. Our anisotropy only widens, so our
    /// roughness is that of the narrow way.
    pub fn lobe_widths(&mut self, narrow: Expr<'b>, wide: Expr<'b>) {
        let strength = (wide - narrow) / (1.0 - narrow).max(1e-6);
        self.write(Output::Roughness, narrow.sqrt());
        self.write(Output::AnisotropyStrength, strength.saturate().sqrt());
    }

    /// The surface. Every authored literal becomes a parameter, used or not, except the `fixed`
    /// ones, which have shaped the material for good.
    pub fn finish(self, blend_mode: BlendMode, fixed: &[Input<'_, 'b>]) -> Surface<'b> {
        self.node.expose_literals(fixed);
        Surface::new(self.node.builder().surface(self.written), blend_mode)
    }
}

/// A connected direction, taken from world space to tangent space.
fn tangent_space<'b>(input: Input<'_, 'b>) -> Option<Expr<'b>> {
    let direction = input.connected_direction()?;
    let builder = direction.builder();
    let [normal, tangent] = [Op::Normal, Op::Tangent].map(|op| builder.input(op));
    Some(builder.apply(Op::WorldToTangent, &[direction, normal, tangent]))
}

/// `value` times a weight whose default is 1.
pub(super) fn weighted<'b>(value: Expr<'b>, weight: Input<'_, 'b>) -> Expr<'b> {
    weight
        .optional(Type::Float)
        .map_or(value, |weight| value * weight)
}

/// Blended, unless the opacity is full while every parameter has its default, or its range shows
/// that it always is.
pub(super) fn blend_mode(opacity: Input<'_, '_>) -> BlendMode {
    let is_full = |value: Value| value.components().all(|x| x >= 1.0);
    let stays_full = || opacity.any(1.0).range().low >= 1.0;
    if !opacity.is_authored() || opacity.peek().map_or_else(stays_full, is_full) {
        BlendMode::Opaque
    } else {
        BlendMode::Blend
    }
}

/// The value of a float input that no instance can change.
pub(super) fn threshold(input: Input<'_, '_>, default: f32) -> f32 {
    let value = input.peek().map(|value| value.lanes()[0]);
    if value.is_none() {
        input.lost(default);
    }
    value.unwrap_or(default)
}

//! What Standard Surface and OpenPBR have in common: layers that each change the base colour.
//!
//! From the bottom up they are diffuse reflection or subsurface, transmission, metal and the coat.
//! Each hides or tints those below it.

use super::outputs::{Outputs, blend_mode};
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::materialx::{Input, Surface};
use crate::material::Output;
use crate::value::Type;

/// A surface under construction. The methods are called in the order that they stand in.
pub(super) struct Layered<'n, 'b> {
    pub outputs: Outputs<'n, 'b>,
    pub color: Expr<'b>,
    pub thin_walled: Input<'n, 'b>,
    /// What a coloured coat lets through.
    tint: Option<Expr<'b>>,
}

impl<'n, 'b> Layered<'n, 'b> {
    pub fn new(diffuse: Expr<'b>, thin_walled: Input<'n, 'b>) -> Layered<'n, 'b> {
        Layered {
            outputs: Outputs::new(thin_walled.node),
            color: diffuse,
            thin_walled,
            tint: None,
        }
    }

    /// Subsurface scattering as diffuse reflection. A thin wall also lets the share `passing`
    /// of it through.
    pub fn subsurface(&mut self, weight: Expr<'b>, color: Expr<'b>, passing: f32) {
        self.color = self.color.lerp(color, weight);
        if let Some(is_thin) = self.thin_walled.optional(Type::Float) {
            self.outputs
                .write(Output::DiffuseTransmission, weight * is_thin * passing);
            self.outputs.write(Output::DiffuseTransmissionColor, color);
        }
    }

    /// With a depth the colour is that of a volume; without, it tints the surface.
    pub fn transmission(&mut self, weight: Expr<'b>, color: Input<'_, 'b>, depth: Input<'_, 'b>) {
        let outputs = &mut self.outputs;
        let mut tint = color.float3(1.0);
        if let Some(depth) = depth.optional(Type::Float) {
            let has_depth = outputs.node.expr(0.0).less(depth);
            let endless = Output::AttenuationDistance.default_value();
            outputs.write(
                Output::AttenuationDistance,
                has_depth.select(depth, endless),
            );
            outputs.write(Output::AttenuationColor, has_depth.select(tint, 1.0));
            tint = has_depth.select(1.0, tint);
        }
        self.color = self.color.lerp(tint, weight * weight);
        outputs.write(Output::Transmission, weight);
        outputs.write(Output::Thickness, 1.0 - self.thin_walled.float(0.0));
    }

    /// Metal covers all that has been laid so far.
    pub fn metal(&mut self, weight: Expr<'b>, color: Expr<'b>) {
        if color != self.color {
            self.color = self.color.lerp(color, weight);
        }
        self.outputs.write(Output::Metallic, weight);
    }

    /// Our coat is clear, so its colour tints what lies below.
    pub fn coat(&mut self, weight: Expr<'b>, color: Input<'_, 'b>, roughness: Expr<'b>) {
        let white = || self.outputs.node.expr(1.0);
        self.tint = (color.optional(Type::Float3)).map(|color| white().lerp(color, weight));
        self.color = self.under_coat(self.color);
        self.outputs.write(Output::Clearcoat, weight);
        self.outputs.write(Output::ClearcoatRoughness, roughness);
    }

    /// What is seen of a colour that lies below the coat.
    pub fn under_coat(&self, color: Expr<'b>) -> Expr<'b> {
        self.tint.map_or(color, |tint| color * tint)
    }

    /// The surface, whose `alpha` comes from the input `opacity`.
    pub fn finish(mut self, alpha: Option<Expr<'b>>, opacity: Input<'_, 'b>) -> Surface<'b> {
        self.outputs.base_color(self.color, alpha);
        Surface {
            double_sided: self.thin_walled.differs(false),
            ..self.outputs.finish(blend_mode(opacity), &[])
        }
    }
}

/// Warns of the inputs that differ from their defaults, if their layer's `weight` is not zero.
pub(super) fn lost_under<const N: usize>(weight: Input<'_, '_>, inputs: [(Input<'_, '_>, f32); N]) {
    if weight.differs(0.0) {
        inputs
            .into_iter()
            .for_each(|(input, default)| input.lost(default));
    }
}

/// Warns that light does not spread below the surface, unless the wall is too thin for it to.
pub(super) fn lost_scattering(weight: Input<'_, '_>, thin_walled: Input<'_, '_>) {
    if weight.differs(0.0) && !thin_walled.differs(false) {
        let message = format!(
            "`{}` is shown as diffuse reflection of its colour",
            weight.name()
        );
        weight.warn(Code::Dropped, message);
    }
}

//! What Standard Surface and OpenPBR have in common: layers that each change the base colour.
//!
//! The formulas are those of MaterialX's translation from Standard Surface to glTF. That leaves
//! subsurface out, which is mixed in as in its translation to UsdPreviewSurface.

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
}

impl<'b> Layered<'_, 'b> {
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

    /// Our coat is clear, so its colour tints what lies below and weakens the coat.
    pub fn coat(&mut self, weight: Expr<'b>, color: Input<'_, 'b>, roughness: Expr<'b>) {
        let mut strength = weight;
        if let Some(color) = color.optional(Type::Float3) {
            // Some exporters write black for a coat that has no colour.
            let tint = color.dot([1.0; 3]).equal(0.0).select(1.0, color);
            self.color = self.color * self.outputs.node.expr(1.0).lerp(tint, weight);
            strength = weight * tint.dot([1.0 / 3.0; 3]);
        }
        self.outputs.write(Output::Clearcoat, strength);
        self.outputs.write(Output::ClearcoatRoughness, roughness);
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

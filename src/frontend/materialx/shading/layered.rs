//! What Standard Surface and OpenPBR have in common: layers that each change the base colour.
//!
//! From the bottom up they are diffuse reflection or subsurface, transmission, metal and the coat.
//! Each hides or tints those below it. These are the distiller's fits, written out for one stack of
//! lobes, so that they take few calls and a plain material keeps its inputs.

use super::outputs::{Outputs, blend_mode};
use crate::closure::distil::albedo;
use crate::closure::{Algebra, reflectance};
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::materialx::{Input, Surface};
use crate::material::Output;
use crate::value::{Type, Value};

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
        outputs.write(Output::Thickness, 1.0 - self.thin_walled.float(0.0));
        self.mix_in(Output::Transmission, weight, tint);
    }

    /// Metal covers all that has been laid so far.
    pub fn metal(&mut self, weight: Expr<'b>, color: Expr<'b>) {
        self.mix_in(Output::Metallic, weight, color);
    }

    /// Both sides of the mix take the base colour, so `share` is one of light, and not of area.
    /// Where a pixel would have to work that out, the weight stands in.
    fn mix_in(&mut self, share: Output, weight: Expr<'b>, color: Expr<'b>) {
        let below = self.color;
        if color == below {
            return self.outputs.write(share, weight);
        }
        self.color = below.lerp(color, weight);
        match [below, color, weight].into_iter().any(Expr::varies) {
            true => self.outputs.write(share, weight),
            false => (self.outputs).write(share, albedo::share_of_light(below, color, weight)),
        }
    }

    /// The dielectric's reflection. `facing` scales it at normal incidence alone, and `tint` at
    /// every angle, but what the tint absorbs does not reach the body.
    pub fn specular(&mut self, mut strength: Expr<'b>, mut facing: Expr<'b>, tint: Input<'_, 'b>) {
        if let Some(tint) = tint.optional(Type::Float3) {
            let tinted = strength.times(tint.mean());
            facing = facing.times(tint / tint.mean().max(1e-6));
            let absorbed = (strength - tinted) * albedo::CLEAR;
            let metallic = self.outputs.get(Output::Metallic);
            self.color = self.color * (1.0 - absorbed.times(1.0 - metallic));
            strength = tinted;
        }
        self.outputs.write(Output::Specular, strength);
        self.outputs.write(Output::SpecularColor, facing);
    }

    /// A film on the specular layer and the metal, where its colours have the strength `on_metal`.
    pub fn film(&mut self, weight: Expr<'b>, nanometres: Expr<'b>, ior: Expr<'b>, on_metal: f32) {
        let outputs = &mut self.outputs;
        let mut strength = albedo::film_contrast(ior, outputs.get(Output::Ior))
            .times(outputs.get(Output::Specular));
        if let Some(metallic) = outputs.written(Output::Metallic) {
            strength = strength.lerp(on_metal, metallic);
        }
        outputs.write(Output::Iridescence, weight * strength);
        outputs.write(Output::IridescenceIor, ior);
        outputs.write(Output::IridescenceThickness, nanometres);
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

    /// What is seen of emission, of which a coat of this index reflects some back.
    pub fn emitted(&self, color: Expr<'b>, coat_ior: Input<'_, 'b>, default: f32) -> Expr<'b> {
        let color = self.under_coat(color);
        let Some(weight) = self.outputs.written(Output::Clearcoat) else {
            return color;
        };
        let facing = reflectance(coat_ior.float(default));
        color * (1.0 - albedo::of_facets(facing, weight.literal(1.0)) * weight)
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

/// Warns of inputs that the closures lose too, if their layer's `weight` is not zero.
pub(super) fn lost_under<const N: usize>(weight: Input<'_, '_>, inputs: [Input<'_, '_>; N]) {
    if weight.differs(0.0) {
        inputs.into_iter().for_each(|input| input.lost(0.0));
    }
}

/// Warns of the inputs that are [`not_shown`], if their layer's `weight` is not zero.
pub(super) fn not_shown_under<const N: usize>(
    weight: Input<'_, '_>,
    inputs: [(Input<'_, '_>, f32); N],
) {
    if weight.differs(0.0) {
        inputs
            .into_iter()
            .for_each(|(input, default)| not_shown(input, default));
    }
}

/// Warns of an input that differs from its default, and that no output of the surface stands for.
pub(super) fn not_shown(input: Input<'_, '_>, default: impl Into<Value>) {
    if input.node.surface_matters() && input.differs(default) {
        let message = format!("the fixed surface cannot show `{}`", input.name());
        input.warn(Code::Dropped, message);
    }
}

/// Warns that light does not spread below the surface, unless the wall is too thin for it to.
pub(super) fn lost_scattering(weight: Input<'_, '_>, thin_walled: Input<'_, '_>) {
    if weight.node.surface_matters() && weight.differs(0.0) && !thin_walled.differs(false) {
        let message = format!(
            "the fixed surface shows `{}` as diffuse reflection of its colour",
            weight.name()
        );
        weight.warn(Code::Dropped, message);
    }
}

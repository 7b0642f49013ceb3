//! The fixed surface as closures. It is glTF's model, so MaterialX's `gltf_pbr` is made here too.

use super::Closures;
use super::algebra::Algebra;
use super::fresnel::reflectance;
use crate::dag::{Builder, Expr};
use crate::material::Output;
use crate::op::Op;
use crate::op::closure::{
    AbsorptionVdf, Dielectric, Facets, OrenNayar, Schlick, Sheen, Translucent, UniformEdf,
};
use crate::value::Type;

/// The outputs of a surface, with its directions in world space.
pub(crate) struct Fixed<'a, 'b> {
    /// `None` stands for the default.
    pub output: &'a dyn Fn(Output) -> Option<Expr<'b>>,
    pub normal: Expr<'b>,
    pub coat_normal: Expr<'b>,
    pub tangent: Expr<'b>,
    /// Turns the tangent about the normal.
    pub rotation: Expr<'b>,
}

/// The argument of a call of a surface, if it has that output.
pub(crate) fn output_of(surface: Expr<'_>, output: Output) -> Option<Expr<'_>> {
    surface.argument(surface.op()?.outputs().position(|own| own == output)?)
}

/// The closures of a call of [`Op::Surface`] or [`Op::UnlitSurface`].
pub(crate) fn of_surface(surface: Expr<'_>) -> Closures<'_> {
    let builder = surface.builder();
    let output = |output| output_of(surface, output);
    if let Some(color) = output(Output::SurfaceColor) {
        return Closures {
            bsdf: builder.empty(Type::Bsdf),
            edf: UniformEdf {
                color: color.swizzle("rgb"),
            }
            .call(),
            opacity: color.lane(3),
        };
    }
    let frame = [Op::Normal, Op::Tangent].map(|op| builder.input(op));
    let to_world = |x| builder.apply(Op::TangentToWorld, &[x, frame[0], frame[1]]);
    let tangent = match output(Output::AnisotropyRotation).filter(|angle| !angle.is_all(0.0)) {
        Some(angle) => to_world(angle.cos().extend(angle.sin()).extend(0.0)),
        None => frame[1].swizzle("xyz"),
    };
    let fixed = Fixed {
        output: &output,
        normal: output(Output::Normal).map_or(frame[0], to_world),
        coat_normal: output(Output::ClearcoatNormal).map_or(frame[0], to_world),
        tangent,
        rotation: builder.constant(0.0),
    };
    fixed.closures(fixed.get(Output::BaseColor).lane(3))
}

impl<'b> Fixed<'_, 'b> {
    fn builder(&self) -> &'b Builder {
        self.normal.builder()
    }

    fn get(&self, output: Output) -> Expr<'b> {
        (self.output)(output).unwrap_or_else(|| self.builder().constant(output.default_value()))
    }

    /// A weight, unless it is always 0.
    fn live(&self, output: Output) -> Option<Expr<'b>> {
        (self.output)(output).filter(|weight| !weight.is_all(0.0))
    }

    pub fn closures(&self, opacity: Expr<'b>) -> Closures<'b> {
        let builder = self.builder();
        let mut bsdf = self.base();
        if let Some(color) = self.live(Output::SheenColor) {
            let weight = color.lane(0).max(color.lane(1)).max(color.lane(2));
            let sheen = Sheen {
                weight,
                color: color / weight.max(1e-8),
                roughness: self.get(Output::SheenRoughness).square(),
                normal: self.normal,
                ..Sheen::new(builder)
            };
            bsdf = sheen.call().over(bsdf);
        }
        if let Some(weight) = self.live(Output::Clearcoat) {
            let mut coat = Dielectric {
                weight,
                ..Dielectric::new(builder)
            };
            coat.facets.roughness = self.get(Output::ClearcoatRoughness).square();
            coat.facets.normal = self.coat_normal;
            bsdf = coat.call().over(bsdf);
        }
        let emitter = |color| UniformEdf { color }.call();
        let edf = (self.live(Output::Emissive)).map_or_else(|| builder.empty(Type::Edf), emitter);
        Closures { bsdf, edf, opacity }
    }

    /// The mix of dielectric and metal.
    fn base(&self) -> Expr<'b> {
        let builder = self.builder();
        let color = match self.get(Output::BaseColor) {
            color if color.ty() == Type::Float4 => color.swizzle("rgb"),
            color => color,
        };
        let alpha = self.get(Output::Roughness).square();
        let widths = match self.live(Output::AnisotropyStrength) {
            Some(strength) => alpha.lerp(1.0, strength.square()).extend(alpha),
            None => alpha,
        };
        let plain = Facets {
            roughness: widths.max(1e-5).widen(Type::Float2),
            normal: self.normal,
            tangent: self.tangent,
            rotation: self.rotation,
            ..Facets::new(builder)
        };
        let facets = self
            .live(Output::Iridescence)
            .map_or(plain, |thinfilm_weight| Facets {
                thinfilm_weight,
                thinfilm_thickness: self.get(Output::IridescenceThickness),
                thinfilm_ior: self.get(Output::IridescenceIor),
                ..plain
            });
        let mirror = Schlick {
            facets,
            ..Schlick::new(builder)
        };
        let metal = || {
            Schlick {
                color0: color,
                ..mirror
            }
            .call()
        };
        let dielectric = || {
            let (strength, tint) = (self.get(Output::Specular), self.get(Output::SpecularColor));
            let color0 = tint
                .times(reflectance(self.get(Output::Ior)))
                .min(1.0)
                .times(strength);
            Schlick {
                color0,
                color90: strength,
                ..mirror
            }
            .call()
            .over(self.body(color, plain))
        };
        match self.live(Output::Metallic) {
            Some(metallic) if metallic.is_all(1.0) => metal(),
            Some(metallic) => dielectric().lerp(metal(), metallic),
            None => dielectric(),
        }
    }

    /// What lies below the dielectric's reflection.
    fn body(&self, color: Expr<'b>, facets: Facets<Expr<'b>>) -> Expr<'b> {
        let (builder, normal) = (self.builder(), self.normal);
        let mut body = OrenNayar {
            color,
            normal,
            ..OrenNayar::new(builder)
        }
        .call();
        if let Some(share) = self.live(Output::DiffuseTransmission) {
            let color = self.get(Output::DiffuseTransmissionColor);
            body = body.lerp(
                Translucent {
                    color,
                    normal,
                    ..Translucent::new(builder)
                }
                .call(),
                share,
            );
        }
        let Some(share) = self.live(Output::Transmission) else {
            return body;
        };
        let mut glass = super::refraction(color, self.get(Output::Ior), facets);
        if let Some(thickness) = self.live(Output::Thickness) {
            let depths = thickness / self.get(Output::AttenuationDistance).max(1e-8);
            let absorption = self.get(Output::AttenuationColor).max(1e-30).log() * -depths;
            glass = glass.over(AbsorptionVdf { absorption }.call());
        }
        body.lerp(glass, share)
    }
}

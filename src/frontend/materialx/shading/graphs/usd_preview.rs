//! UsdPreviewSurface, as MaterialX defines it.

use super::mixed;
use crate::closure::{Closures, reflectance, refraction};
use crate::dag::Expr;
use crate::frontend::materialx::shading::usd_preview::Inputs;
use crate::op::Op;
use crate::op::closure::{Facets, Metal, OrenNayar, Schlick, UniformEdf};
use crate::value::Type;

impl<'b> Inputs<'_, 'b> {
    pub fn closures(&self) -> Closures<'b> {
        let builder = self.node.builder();
        let white = Schlick::new(builder);
        let (one, up) = (white.weight, white.facets.normal);
        let to_world = |x| builder.apply(Op::TangentToWorld, &[x, up, builder.input(Op::Tangent)]);
        let normal = self.normal.optional(Type::Float3).map_or(up, to_world);
        let rough = |roughness: Expr<'b>| Facets {
            roughness: (roughness * roughness).widen(Type::Float2),
            normal,
            ..white.facets
        };
        let (color, ior) = (self.diffuse_color.float3(0.18), self.ior.float(1.5));
        let facets = rough(self.roughness.float(0.5));

        let [solid, opacity] = self.coverage();
        let body = |weight| {
            let diffuse = OrenNayar {
                weight,
                color,
                normal,
                ..OrenNayar::new(builder)
            }
            .call();
            if solid.is_all(1.0) {
                return diffuse;
            }
            refraction(white.color0, ior, rough(builder.constant(0.0))).lerp(diffuse, solid)
        };
        let mut bsdf = if self.specular_workflow.fixed(0) == 0 {
            let dielectric = || {
                let color90 = mixed(self.metallic, || white.color90, || color);
                let color0 = color90 * mixed(self.metallic, || reflectance(ior), || one);
                Schlick {
                    color0,
                    color90,
                    facets,
                    ..white
                }
                .call()
                .over(body(1.0 - self.metallic.float(0.0)))
            };
            let metal = || {
                Metal {
                    weight: one,
                    reflectivity: color,
                    edge_color: color,
                    facets,
                }
                .call()
            };
            mixed(self.metallic, dielectric, metal)
        } else {
            Schlick {
                color0: self.specular_color.float3(0.0),
                facets,
                ..white
            }
            .call()
            .over(body(one))
        };
        if let Some(weight) = self.clearcoat.weight() {
            let facets = rough(self.clearcoat_roughness.float(0.01));
            bsdf = Schlick {
                weight,
                color0: reflectance(ior),
                facets,
                ..white
            }
            .call()
            .over(bsdf);
        }
        let emitter = self
            .emissive_color
            .optional(Type::Float3)
            .map(|color| UniformEdf { color }.call());
        Closures {
            bsdf,
            edf: emitter.unwrap_or_else(|| builder.empty(Type::Edf)),
            opacity,
        }
    }

    /// What `opacity` means: the share of the body that is not glass, and the surface's presence.
    fn coverage(&self) -> [Expr<'b>; 2] {
        let one = self.node.expr(1.0);
        let Some(opacity) = self.opacity.optional(Type::Float) else {
            return [one; 2];
        };
        let threshold = self.opacity_threshold.unexposed(0.0);
        let is_glass = self
            .opacity_mode
            .peek()
            .is_none_or(|mode| mode.lanes()[0] < 1.0);
        let faded = || {
            if is_glass {
                [opacity, one]
            } else {
                [one, opacity]
            }
        };
        let is_cut = self.node.expr(0.0).less(threshold);
        crate::closure::when(is_cut, || [one, opacity.step(threshold)], faded)
    }
}

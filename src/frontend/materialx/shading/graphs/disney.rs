//! The Disney principled model, as MaterialX defines it.

use super::{mixed, widths};
use crate::closure::{Closures, refraction};
use crate::frontend::materialx::shading::disney::{FULL_REFLECTANCE, Inputs};
use crate::op::closure::{Burley, Facets, Schlick, Sheen, Subsurface};
use crate::value::Type;

impl<'b> Inputs<'_, 'b> {
    pub fn closures(&self) -> Closures<'b> {
        let builder = self.node.builder();
        let (color, roughness) = (self.color.float3(0.16), self.roughness.float(0.5));
        let white = Schlick::new(builder);
        let (one, normal) = (white.weight, white.facets.normal);
        let rough = |roughness| Facets {
            roughness,
            ..white.facets
        };
        let facets = rough(widths(roughness, self.anisotropic));

        let opaque = || {
            let diffuse = || {
                Burley {
                    weight: 1.0 - self.metallic.float(0.0),
                    color,
                    roughness,
                    normal,
                }
                .call()
            };
            let scattering = || {
                Subsurface {
                    weight: one,
                    color,
                    radius: self.subsurface_distance.float3(1.0),
                    normal,
                }
                .call()
            };
            let body = mixed(self.subsurface, diffuse, scattering);
            self.sheen.weight().map_or(body, |weight| {
                let color = white.color0.lerp(color, self.sheen_tint.float(0.5));
                Sheen {
                    weight,
                    color,
                    ..Sheen::new(builder)
                }
                .call()
                .over(body)
            })
        };
        let glass = || {
            refraction(
                color,
                self.ior.float(1.5),
                rough(builder.constant([0.0; 2])),
            )
        };
        let dielectric = || {
            let weight = self.specular.float(0.5) * FULL_REFLECTANCE;
            let color0 = white.color0.lerp(color, self.specular_tint.float(0.0));
            Schlick {
                weight,
                color0,
                facets,
                ..white
            }
            .call()
            .over(mixed(self.transmission, opaque, glass))
        };
        let mut bsdf = mixed(self.metallic, dielectric, || {
            Schlick {
                color0: color,
                facets,
                ..white
            }
            .call()
        });
        if let Some(weight) = self.clearcoat.weight() {
            let roughness = 1.0 - self.clearcoat_gloss.float(1.0);
            let facets = rough((roughness * roughness).widen(Type::Float2));
            bsdf = Schlick {
                weight: weight * 0.04,
                facets,
                ..white
            }
            .call()
            .over(bsdf);
        }
        Closures {
            bsdf,
            edf: builder.empty(Type::Edf),
            opacity: one,
        }
    }
}

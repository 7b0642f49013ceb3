//! Autodesk's Standard Surface.

use std::f32::consts::TAU;

use super::{Coat, emission, mixed, widths};
use crate::closure::{Closures, refraction};
use crate::dag::Expr;
use crate::frontend::materialx::Input;
use crate::frontend::materialx::shading::outputs::weighted;
use crate::frontend::materialx::shading::standard_surface::Inputs;
use crate::op::closure::{Dielectric, Facets, Metal, OrenNayar, Sheen, Subsurface, Translucent};

impl<'b> Inputs<'_, 'b> {
    /// The defaults of `base` and `base_color` depend on the revision, so both are given.
    pub fn closures(&self, base: Expr<'b>, color: Expr<'b>, opacity: Expr<'b>) -> Closures<'b> {
        let builder = self.node.builder();
        let coat = Coat::new(self.coat, (self.coat_ior, 1.5), self.coat_color);
        let roughness = self.specular_roughness.float(0.2);
        let bare = Facets {
            roughness: self.widths(roughness, coat),
            ..self.facets(self.normal, self.specular_rotation)
        };
        let facets = self
            .thin_film_thickness
            .weight()
            .map_or(bare, |thinfilm_thickness| Facets {
                thinfilm_thickness,
                thinfilm_ior: self.thin_film_ior.float(1.5),
                ..bare
            });
        let (tint, ior) = (
            self.specular_color.float3(1.0),
            self.specular_ior.float(1.5),
        );
        let glass = || {
            let extra = self.transmission_extra_roughness.weight();
            let rougher = extra.map(|extra| self.widths((roughness + extra).saturate(), coat));
            let roughness = rougher.unwrap_or(bare.roughness);
            refraction(
                self.transmission_color.float3(1.0),
                ior,
                Facets { roughness, ..bare },
            )
        };
        let dielectric = || {
            let body = mixed(
                self.transmission,
                || self.opaque(base, color, bare.normal, coat),
                glass,
            );
            let (weight, reflects, transmits) = (
                self.specular.float(1.0),
                builder.constant(true),
                builder.constant(false),
            );
            Dielectric {
                weight,
                tint,
                ior,
                reflects,
                transmits,
                rough_film: builder.constant(true),
                facets,
            }
            .call()
            .over(body)
        };
        let metal = || {
            let (reflectivity, edge_color) = (color * base, weighted(tint, self.specular));
            Metal {
                weight: builder.constant(1.0),
                reflectivity,
                edge_color,
                facets,
            }
            .call()
        };
        let mut bsdf = mixed(self.metalness, dielectric, metal);
        if let Some(coat @ Coat { weight, ior, .. }) = coat {
            let facets = Facets {
                roughness: widths(self.coat_roughness.float(0.1), self.coat_anisotropy),
                ..self.facets(self.coat_normal, self.coat_rotation)
            };
            let top = Dielectric {
                weight,
                ior,
                facets,
                ..Dielectric::new(builder)
            };
            bsdf = top.call().over(coat.tint(bsdf));
        }
        let edf = emission(self.emission, self.emission_color, coat);
        Closures { bsdf, edf, opacity }
    }

    fn facets(&self, normal: Input<'_, 'b>, turns: Input<'_, 'b>) -> Facets<Expr<'b>> {
        let plain = Facets::new(self.node.builder());
        Facets {
            normal: normal.connected_direction().unwrap_or(plain.normal),
            tangent: self.tangent.connected_direction().unwrap_or(plain.tangent),
            rotation: turns.weight().map_or(plain.rotation, |turns| turns * -TAU),
            ..plain
        }
    }

    /// The widths of a lobe that a rough coat makes rougher.
    fn widths(&self, mut roughness: Expr<'b>, coat: Option<Coat<'b>>) -> Expr<'b> {
        if let Some((coat, amount)) = coat.zip(self.coat_affect_roughness.weight()) {
            roughness = roughness.lerp(1.0, amount * coat.weight * self.coat_roughness.float(0.1));
        }
        widths(roughness, self.specular_anisotropy)
    }

    /// Sheen over diffuse reflection and subsurface scattering.
    fn opaque(
        &self,
        weight: Expr<'b>,
        color: Expr<'b>,
        normal: Expr<'b>,
        coat: Option<Coat<'b>>,
    ) -> Expr<'b> {
        let builder = self.node.builder();
        let deepened = |color: Expr<'b>| match coat.zip(self.coat_affect_color.weight()) {
            Some((coat, amount)) => color.max(0.0).pow(1.0 + coat.weight.saturate() * amount),
            None => color.max(0.0),
        };
        let diffuse = || {
            let (color, roughness) = (deepened(color), self.diffuse_roughness.float(0.0));
            OrenNayar {
                weight,
                color,
                roughness,
                normal,
                energy_compensation: builder.constant(false),
            }
            .call()
        };
        let scattering = || {
            let (weight, color) = (
                builder.constant(1.0),
                deepened(self.subsurface_color.float3(1.0)),
            );
            let radius = weighted(self.subsurface_radius.float3(1.0), self.subsurface_scale);
            let thick = || {
                Subsurface {
                    weight,
                    color,
                    radius,
                    normal,
                }
                .call()
            };
            mixed(self.thin_walled, thick, || {
                Translucent {
                    weight,
                    color,
                    normal,
                }
                .call()
            })
        };
        let body = mixed(self.subsurface, diffuse, scattering);
        self.sheen.weight().map_or(body, |weight| {
            let (color, roughness) = (
                self.sheen_color.float3(1.0),
                self.sheen_roughness.float(0.3),
            );
            Sheen {
                weight,
                color,
                roughness,
                normal,
                zeltner: builder.constant(false),
            }
            .call()
            .over(body)
        })
    }
}

//! OpenPBR Surface.

use super::{Coat, emission, mixed};
use crate::closure::{Closures, reflectance, refraction};
use crate::dag::Expr;
use crate::frontend::materialx::Input;
use crate::frontend::materialx::nodes::open_pbr_widths;
use crate::frontend::materialx::shading::open_pbr::{Inputs, darkening, roughened, under_coat};
use crate::frontend::materialx::shading::outputs::weighted;
use crate::op::closure::{
    AbsorptionVdf, Dielectric, Facets, OrenNayar, Schlick, Sheen, Subsurface, Translucent,
};
use crate::value::Type::{Float, Float2, Float3};

impl<'b> Inputs<'_, 'b> {
    pub fn closures(&self) -> Closures<'b> {
        let builder = self.node.builder();
        let coat = Coat::new(self.coat_weight, (self.coat_ior, 1.6), self.coat_color);
        let (color, tint) = (self.base_color.float3(0.8), self.specular_color.float3(1.0));
        let mut roughness = self.specular_roughness.float(0.3);
        if let Some(coat) = coat {
            roughness = roughness.lerp(
                roughened(roughness, self.coat_roughness.float(0.0)),
                coat.weight,
            );
        }
        let bare = facets(
            roughness,
            self.specular_roughness_anisotropy,
            self.geometry_normal,
            self.geometry_tangent,
        );
        let filmed = self
            .thin_film_weight
            .weight()
            .map_or(bare, |thinfilm_weight| Facets {
                thinfilm_weight,
                thinfilm_thickness: self.thin_film_thickness.float(0.5) * 1000.0,
                thinfilm_ior: self.thin_film_ior.float(1.4),
                ..bare
            });
        let dielectric = || {
            let ior = self.ior(coat);
            let body = mixed(
                self.transmission_weight,
                || self.opaque(color, bare.normal),
                || self.glass(ior, bare),
            );
            Dielectric {
                tint,
                ior,
                facets: filmed,
                ..Dielectric::new(builder)
            }
            .call()
            .over(body)
        };
        let metal = || {
            let (weight, color0) = (
                self.specular_weight.float(1.0),
                weighted(color, self.base_weight),
            );
            Schlick {
                weight,
                color0,
                color82: tint,
                facets: filmed,
                ..Schlick::new(builder)
            }
            .call()
        };
        let mut bsdf = mixed(self.base_metalness, dielectric, metal);
        if let Some(coat @ Coat { weight, ior, .. }) = coat {
            let albedo = || {
                mixed(
                    self.subsurface_weight,
                    || color,
                    || self.subsurface_color.float3(0.8),
                )
            };
            let albedo = mixed(self.base_metalness, albedo, || {
                weighted(color, self.specular_weight)
            });
            let dimming = builder.constant(1.0).lerp(
                darkening(albedo, ior),
                weighted(weight, self.coat_darkening),
            );
            let roughness = self.coat_roughness.float(0.0);
            let facets = facets(
                roughness,
                self.coat_roughness_anisotropy,
                self.geometry_coat_normal,
                self.geometry_coat_tangent,
            );
            let top = Dielectric {
                weight,
                ior,
                facets,
                ..Dielectric::new(builder)
            };
            bsdf = top.call().over(coat.tint(bsdf * dimming));
        }
        if let Some(weight) = self.fuzz_weight.weight() {
            let (color, roughness) = (self.fuzz_color.float3(1.0), self.fuzz_roughness.float(0.5));
            let fuzz = Sheen {
                weight,
                color,
                roughness,
                normal: bare.normal,
                zeltner: builder.constant(true),
            };
            bsdf = fuzz.call().over(bsdf);
        }
        Closures {
            bsdf,
            edf: emission(self.emission_luminance, self.emission_color, coat),
            opacity: self.geometry_opacity.float(1.0),
        }
    }

    /// The index relative to the coat, moved so that its reflectance is scaled by the weight.
    fn ior(&self, coat: Option<Coat<'b>>) -> Expr<'b> {
        let mut ior = self.specular_ior.float(1.5);
        if let Some(coat) = coat {
            ior = under_coat(ior, coat.ior, coat.weight);
        }
        self.specular_weight.optional(Float).map_or(ior, |weight| {
            let amplitude =
                (reflectance(ior) * weight).clamp(0.0, 0.99999).sqrt() * (ior - 1.0).sign();
            (1.0 + amplitude) / (1.0 - amplitude)
        })
    }

    /// With a depth the colour is that of a volume; without, it tints the surface.
    fn glass(&self, ior: Expr<'b>, facets: Facets<Expr<'b>>) -> Expr<'b> {
        let color = self.transmission_color.float3(1.0);
        let Some(depth) = self.transmission_depth.weight() else {
            return refraction(color, ior, facets);
        };
        let mut absorbed = -color.max(1e-30).log();
        if let Some(scattered) = self.transmission_scatter.optional(Float3) {
            absorbed = absorbed - scattered;
        }
        let least = absorbed
            .lane(0)
            .min(absorbed.lane(1))
            .min(absorbed.lane(2).min(0.0));
        let has_depth = self.node.expr(0.0).less(depth);
        let absorption = (absorbed - least) * has_depth.select(1.0 / depth.max(1e-8), 0.0);
        refraction(has_depth.select(1.0, color), ior, facets)
            .over(AbsorptionVdf { absorption }.call())
    }

    /// Diffuse reflection and subsurface scattering.
    fn opaque(&self, color: Expr<'b>, normal: Expr<'b>) -> Expr<'b> {
        let (one, roughness) = (self.node.expr(1.0), self.base_diffuse_roughness.float(0.0));
        let diffuse = |weight, color, is_compensated: bool| {
            let energy_compensation = self.node.expr(is_compensated);
            OrenNayar {
                weight,
                color,
                roughness,
                normal,
                energy_compensation,
            }
            .call()
        };
        let scattering = || {
            let color = self.subsurface_color.float3(0.8).max(0.0);
            let thick = || {
                let radius = weighted(
                    self.subsurface_radius_scale.float3([1.0, 0.5, 0.25]),
                    self.subsurface_radius,
                );
                Subsurface {
                    weight: one,
                    color,
                    radius,
                    normal,
                }
                .call()
            };
            let thin = || {
                let forward = self.subsurface_scatter_anisotropy.float(0.0);
                let through = Translucent {
                    weight: one,
                    color,
                    normal,
                }
                .call()
                    * (color * (1.0 + forward));
                through.lerp(diffuse(one, color, false) * (color * (1.0 - forward)), 0.5)
            };
            mixed(self.thin_walled, thick, thin)
        };
        mixed(
            self.subsurface_weight,
            || diffuse(self.base_weight.float(1.0), color.max(0.0), true),
            scattering,
        )
    }
}

fn facets<'b>(
    roughness: Expr<'b>,
    anisotropy: Input<'_, 'b>,
    normal: Input<'_, 'b>,
    tangent: Input<'_, 'b>,
) -> Facets<Expr<'b>> {
    let plain = Facets::new(roughness.builder());
    Facets {
        roughness: match anisotropy.weight() {
            Some(anisotropy) => open_pbr_widths(roughness, anisotropy),
            None => (roughness * roughness).widen(Float2),
        },
        normal: normal.connected_direction().unwrap_or(plain.normal),
        tangent: tangent.connected_direction().unwrap_or(plain.tangent),
        ..plain
    }
}

//! Every closure, declared once: name, result, and inputs with their defaults.
//!
//! A closure has no value that a back end could compute; `crate::closure` gives its meaning. Each
//! entry also declares a record of its inputs, which both reads a call and makes one:
//!
//! ```text
//! if let Some(Call::Sheen(Sheen { color, .. })) = expr.closure() { ... }
//! Sheen { color, ..Sheen::new(builder) }.call()
//! ```
//!
//! Names, inputs and defaults are MaterialX's where it has them. Directions are in world space. A
//! lobe's first input is its weight.

mod declare;

use smallvec::SmallVec;

pub(crate) use self::declare::Omitted;
use self::declare::{Input, closures, inputs, joined};
use super::Op;
use super::declare::Declaration;
use super::signature::Accepts;
use crate::dag::{Builder, Expr};
use crate::named_enum::named_enum;
use crate::value::{Type, Value};

/// The most inputs that a closure has.
pub(crate) const MOST_INPUTS: usize = 16;

inputs! {
    /// The inputs that all lobes of GGX microfacets have.
    Facets {
        /// The widths α along the tangent and the bitangent.
        roughness: Float2 = [0.05, 0.05],
        /// The share of the surface that the film covers.
        thinfilm_weight: Float = 1.0,
        /// In nanometres; 0 is no film.
        thinfilm_thickness: Float = 0.0,
        thinfilm_ior: Float = 1.5,
        normal: Float3 = normal,
        tangent: Float3 = tangent,
        /// Turns the tangent, in radians, towards `cross(normal, tangent)`.
        rotation: Float = 0.0,
        retroreflective: Bool = false,
    }
}

closures! {
    /// No surface: nothing is reflected, and a layer below gets all light.
    EmptyBsdf "empty_bsdf" -> Bsdf;
    /// A surface that absorbs all light.
    BlackBsdf "black_bsdf" -> Bsdf;
    /// Oren and Nayar's diffuse reflection, which is Lambert's at roughness 0.
    OrenNayar "oren_nayar_diffuse_bsdf" -> Bsdf {
        weight: Float = 1.0,
        color: Float3 = 0.18,
        roughness: Float = 0.0,
        normal: Float3 = normal,
        energy_compensation: Bool = false,
    };
    /// Burley's diffuse reflection.
    Burley "burley_diffuse_bsdf" -> Bsdf {
        weight: Float = 1.0,
        color: Float3 = 0.18,
        roughness: Float = 0.0,
        normal: Float3 = normal,
    };
    /// Diffuse transmission through a thin wall.
    Translucent "translucent_bsdf" -> Bsdf {
        weight: Float = 1.0,
        color: Float3 = 1.0,
        normal: Float3 = normal,
    };
    /// Diffusion below the surface, which wraps light around curved parts.
    Subsurface "subsurface_bsdf" -> Bsdf {
        weight: Float = 1.0,
        color: Float3 = 0.18,
        /// The mean free path of each colour.
        radius: Float3 = 1.0,
        normal: Float3 = normal,
    };
    /// The back-scatter of cloth.
    Sheen "sheen_bsdf" -> Bsdf {
        weight: Float = 1.0,
        color: Float3 = 1.0,
        roughness: Float = 0.3,
        normal: Float3 = normal,
        /// Zeltner's model, in place of Conty and Kulla's.
        zeltner: Bool = false,
    };
    /// Microfacets of glass, water or varnish.
    Dielectric "dielectric_bsdf" -> Bsdf {
        weight: Float = 1.0,
        tint: Float3 = 1.0,
        ior: Float = 1.5,
        reflects: Bool = true,
        transmits: Bool = false,
        /// Whether rough facets keep a film's reflectance at normal incidence under the environment.
        rough_film: Bool = true,
        ..facets: Facets
    };
    /// Microfacets of a metal with a complex index of refraction.
    Conductor "conductor_bsdf" -> Bsdf {
        weight: Float = 1.0,
        ior: Float3 = [0.183, 0.421, 1.373],
        extinction: Float3 = [3.424, 2.346, 1.77],
        ..facets: Facets
    };
    /// Microfacets of a metal that is given by two colours.
    Metal "artistic_conductor_bsdf" -> Bsdf {
        weight: Float = 1.0,
        /// At normal incidence.
        reflectivity: Float3 = [0.944, 0.776, 0.373],
        edge_color: Float3 = [0.998, 0.981, 0.751],
        ..facets: Facets
    };
    /// Microfacets whose reflectance is given at 0, 82 and 90 degrees.
    Schlick "generalized_schlick_bsdf" -> Bsdf {
        weight: Float = 1.0,
        color0: Float3 = 1.0,
        /// A factor on what the curve between the other two gives there.
        color82: Float3 = 1.0,
        color90: Float3 = 1.0,
        exponent: Float = 5.0,
        reflects: Bool = true,
        transmits: Bool = false,
        ..facets: Facets
    };
    /// Chiang's hair, with one lobe each for reflection, transmission and inner reflection.
    Hair "chiang_hair_bsdf" -> Bsdf {
        weight: Float = 1.0,
        tint_r: Float3 = 1.0,
        tint_tt: Float3 = 1.0,
        tint_trt: Float3 = 1.0,
        ior: Float = 1.55,
        /// The longitudinal variance and the azimuthal scale.
        roughness_r: Float2 = [0.1, 0.1],
        roughness_tt: Float2 = [0.05, 0.05],
        roughness_trt: Float2 = [0.2, 0.2],
        /// From -90 degrees at 0 to 90 degrees at 1.
        cuticle_angle: Float = 0.5,
        absorption_coefficient: Float3 = 0.0,
        normal: Float3 = normal,
        curve_direction: Float3 = tangent,
    };
    /// A lobe of the author's own.
    Custom "custom_bsdf" -> Bsdf {
        weight: Float = 1.0,
        /// The radiance under a lamp of irradiance 1, cosine included. It alone may depend on the
        /// direction of the light.
        response: Float3 = 0.0,
        /// The share of the environment's light that is reflected diffusely.
        albedo: Float3 = 0.0,
        /// The share of light that reaches a layer below.
        throughput: Float3 = 0.0,
        normal: Float3 = normal,
    };

    /// No emission.
    EmptyEdf "empty_edf" -> Edf;
    /// The same radiance in every direction.
    UniformEdf "uniform_edf" -> Edf {
        color: Float3 = 1.0,
    };
    /// An emitter, tinted by the angle of view.
    SchlickEdf "generalized_schlick_edf" -> Edf {
        base: Edf = empty,
        color0: Float3 = 1.0,
        color90: Float3 = 1.0,
        exponent: Float = 5.0,
    };

    /// A clear interior.
    EmptyVdf "empty_vdf" -> Vdf;
    /// An interior that absorbs light.
    AbsorptionVdf "absorption_vdf" -> Vdf {
        /// For each unit of length.
        absorption: Float3 = 0.0,
    };

    /// `top`, and `base` in the light that `top` lets through.
    Layer "layer" -> Bsdf {
        top: Bsdf = empty,
        base: Bsdf = empty,
    };
    /// `top` as the boundary of the interior `base`.
    LayerVolume "layer_volume" -> Bsdf {
        top: Bsdf = empty,
        base: Vdf = empty,
    };
    /// `a` where `t` is 0, and `b` where it is 1.
    Mix "closure_mix" -> Closure {
        a: Closure = empty,
        b: Closure = empty,
        t: Float = 0.0,
    };
    /// The sum.
    Add "closure_add" -> Closure {
        a: Closure = empty,
        b: Closure = empty,
    };
    /// `a` scaled by `b`. For a BSDF, `b` is held between 0 and 1, and a layer below gets no more light.
    Multiply "closure_multiply" -> Closure {
        a: Closure = empty,
        b: Float3 = 1.0,
    };
}

impl Closure {
    /// The closure of type `ty` that does nothing.
    pub(crate) fn empty(ty: Type) -> Closure {
        match ty {
            Type::Edf => Closure::EmptyEdf,
            Type::Vdf => Closure::EmptyVdf,
            _ => Closure::EmptyBsdf,
        }
    }

    /// Whether this is a BSDF of its own, whose first input is its weight.
    pub(crate) fn is_lobe(self) -> bool {
        (Closure::OrenNayar..=Closure::Custom).contains(&self)
    }

    /// The position of an argument that depends on the light, and must not.
    pub(crate) fn misplaced_light(self, arguments: &[Option<Expr<'_>>]) -> Option<usize> {
        let inputs = self.declaration().arguments.iter().zip(arguments);
        let is_lit =
            |x: Expr<'_>| !x.ty().is_closure() && x.depends().intersects(crate::Depends::LIGHT);
        let mut misplaced =
            inputs.map(|(&(name, _), x)| name != "response" && x.is_some_and(is_lit));
        misplaced.position(|is_misplaced| is_misplaced)
    }

    /// Whether it leaves no light for a layer below, whatever its inputs are.
    pub(crate) fn is_opaque(self) -> bool {
        (Closure::BlackBsdf..=Closure::Subsurface).contains(&self)
            || matches!(self, Closure::Conductor | Closure::Metal | Closure::Hair)
    }
}

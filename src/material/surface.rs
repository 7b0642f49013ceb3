//! The one surface that every shading model maps onto.

use crate::named_enum::named_enum;
use crate::value::{Type, Value};

/// The reflectance at normal incidence for the default index of refraction. An importer whose
/// model gives the reflectance itself divides by this to get [`Output::SpecularColor`].
pub(crate) const DEFAULT_REFLECTANCE: f32 = 0.04;

named_enum! {
    /// An optional group of outputs, named and scaled as in glTF's `KHR_materials_*` extensions.
    pub enum Layer {
        /// The strength and tint of the dielectric reflection.
        Specular = "specular",
        /// The index of refraction.
        Ior = "ior",
        /// A clear coat.
        Clearcoat = "clearcoat",
        /// The back-scatter of cloth.
        Sheen = "sheen",
        /// Specular transmission.
        Transmission = "transmission",
        /// Absorption inside a closed mesh.
        Volume = "volume",
        /// Thin-film interference.
        Iridescence = "iridescence",
        /// Stretched highlights.
        Anisotropy = "anisotropy",
        /// Refraction that depends on wavelength.
        Dispersion = "dispersion",
        /// Light scattered through a thin surface.
        DiffuseTransmission = "diffuse_transmission",
    }
}

impl Layer {
    /// The output that switches the whole layer off when it is zero.
    pub(crate) fn weight(self) -> Option<Output> {
        match self {
            Layer::Specular | Layer::Ior => None,
            _ => Output::in_mask(LAYER_OUTPUTS[self as usize]).next(),
        }
    }
}

/// The [`Output::bit`]s of each layer.
const LAYER_OUTPUTS: [u64; Layer::ALL.len()] = {
    let (mut masks, mut outputs) = ([0; _], Output::ALL);
    while let [output, rest @ ..] = outputs {
        if let Some(layer) = output.layer() {
            masks[layer as usize] |= output.bit();
        }
        outputs = rest;
    }
    masks
};

/// A set of layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layers(u16);

impl Layers {
    /// Whether `layer` is in the set.
    pub const fn contains(self, layer: Layer) -> bool {
        self.0 >> layer as u16 & 1 == 1
    }

    /// The layers in the set, in order.
    pub fn iter(self) -> impl Iterator<Item = Layer> {
        Layer::ALL
            .iter()
            .copied()
            .filter(move |&layer| self.contains(layer))
    }

    pub(crate) const fn bits(self) -> u16 {
        self.0
    }

    /// The outputs of a standard surface with these layers, as a mask of [`Output::bit`].
    pub(crate) fn output_mask(self) -> u64 {
        let basic = Output::SurfaceColor.bit() - 1;
        self.iter()
            .fold(basic, |mask, layer| mask | LAYER_OUTPUTS[layer as usize])
    }
}

impl FromIterator<Layer> for Layers {
    fn from_iter<I: IntoIterator<Item = Layer>>(layers: I) -> Layers {
        Layers(
            layers
                .into_iter()
                .fold(0, |bits, layer| bits | 1 << layer as u16),
        )
    }
}

macro_rules! outputs {
    ($($(#[$doc:meta])* $variant:ident $name:literal $(in $layer:ident)? = $default:expr $(, $clamped:ident)?;)*) => {
        named_enum! {
            /// A value that a surface hands to the lighting.
            pub enum Output {
                $($(#[$doc])* $variant = $name,)*
            }
        }

        impl Output {
            /// The value of an output that is not written.
            #[inline]
            pub fn default_value(self) -> Value {
                match self {
                    $(Output::$variant => Value::from($default),)*
                }
            }

            /// The layer that the output belongs to.
            pub const fn layer(self) -> Option<Layer> {
                match self {
                    $(Output::$variant => outputs!(@layer $($layer)?),)*
                }
            }

            /// Whether the surface holds the output between 0 and 1.
            pub(crate) const fn is_clamped(self) -> bool {
                match self {
                    $(Output::$variant => outputs!(@clamped $($clamped)?),)*
                }
            }
        }
    };
    (@layer) => { None };
    (@layer $layer:ident) => { Some(Layer::$layer) };
    (@clamped) => { false };
    (@clamped clamped) => { true };
}

// The basic outputs come before `SurfaceColor`, and a layer's weight before its other outputs.
outputs! {
    /// Linear colour and alpha.
    BaseColor "base_color" = [1.0; 4];
    /// 0 for a dielectric, 1 for a metal.
    Metallic "metallic" = 0.0, clamped;
    /// Perceptual roughness.
    Roughness "roughness" = 0.5, clamped;
    /// The normal in tangent space.
    Normal "normal" = [0.0, 0.0, 1.0];
    /// The share of ambient light that arrives.
    AmbientOcclusion "ambient_occlusion" = 1.0, clamped;
    /// Linear emitted light, unbounded.
    Emissive "emissive" = [0.0; 3];
    /// The colour and alpha of an unlit material, and its only output.
    SurfaceColor "surface_color" = [1.0; 4];
    /// The strength of the dielectric reflection.
    Specular "specular" in Specular = 1.0, clamped;
    /// The tint of the dielectric reflection at normal incidence.
    SpecularColor "specular_color" in Specular = [1.0; 3];
    /// The index of refraction.
    Ior "ior" in Ior = 1.5;
    /// The strength of the coat.
    Clearcoat "clearcoat" in Clearcoat = 0.0, clamped;
    /// The coat's perceptual roughness.
    ClearcoatRoughness "clearcoat_roughness" in Clearcoat = 0.0, clamped;
    /// The coat's normal in tangent space.
    ClearcoatNormal "clearcoat_normal" in Clearcoat = [0.0, 0.0, 1.0];
    /// The colour of the sheen.
    SheenColor "sheen_color" in Sheen = [0.0; 3];
    /// The roughness of the sheen.
    SheenRoughness "sheen_roughness" in Sheen = 0.0, clamped;
    /// The share of light that passes through.
    Transmission "transmission" in Transmission = 0.0, clamped;
    /// The thickness of the volume in object space; 0 is thin-walled.
    Thickness "thickness" in Volume = 0.0;
    /// The distance in which white light turns into the attenuation colour. The default stands
    /// for infinity, which WGSL cannot spell.
    AttenuationDistance "attenuation_distance" in Volume = 1e30;
    /// What is left of white light after the attenuation distance.
    AttenuationColor "attenuation_color" in Volume = [1.0; 3];
    /// The strength of the thin film.
    Iridescence "iridescence" in Iridescence = 0.0, clamped;
    /// The film's index of refraction.
    IridescenceIor "iridescence_ior" in Iridescence = 1.3;
    /// The film's thickness in nanometres.
    IridescenceThickness "iridescence_thickness" in Iridescence = 400.0;
    /// How far highlights are stretched.
    AnisotropyStrength "anisotropy_strength" in Anisotropy = 0.0, clamped;
    /// The direction of the stretch, in radians from the tangent towards the bitangent.
    AnisotropyRotation "anisotropy_rotation" in Anisotropy = 0.0;
    /// 20 divided by the Abbe number.
    Dispersion "dispersion" in Dispersion = 0.0;
    /// The share of diffuse light that passes through.
    DiffuseTransmission "diffuse_transmission" in DiffuseTransmission = 0.0, clamped;
    /// The tint of that light.
    DiffuseTransmissionColor "diffuse_transmission_color" in DiffuseTransmission = [1.0; 3];
}

impl Output {
    /// The output's type.
    pub fn ty(self) -> Type {
        self.default_value().ty()
    }

    pub(crate) const fn bit(self) -> u64 {
        1 << self as u64
    }

    pub(crate) fn in_mask(mut mask: u64) -> impl Iterator<Item = Output> {
        std::iter::from_fn(move || {
            let output = Output::ALL.get(mask.trailing_zeros() as usize)?;
            mask &= mask - 1;
            Some(*output)
        })
    }
}

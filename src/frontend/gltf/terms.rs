//! The outputs that glTF gives as a factor times some lanes of a texture.

use crate::material::{Output, Texture, TextureEncoding, TextureSemantic};

#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub output: Output,
    pub factor: &'static str,
    /// The factor in every lane, if it is not the output's own default.
    pub default: Option<f32>,
    /// The key of the texture info, the lanes that are used, and what they hold.
    pub texture: Option<(&'static str, &'static str, Content)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Known(TextureSemantic),
    /// An sRGB colour for which there is no semantic.
    Color,
    /// A direction in red and green, and a strength in blue.
    Direction,
}

pub(crate) const DATA: Content = Content::Known(TextureSemantic::Data);

impl Content {
    pub fn texture(self) -> Texture {
        match self {
            Content::Known(semantic) => Texture::new(Some(semantic)),
            Content::Color => Texture {
                encoding: TextureEncoding::Srgb,
                ..Texture::new(None)
            },
            Content::Direction => Texture {
                fallback: [1.0, 0.5, 1.0, 1.0],
                ..DATA.texture()
            },
        }
    }
}

macro_rules! terms {
    ($($output:ident = $factor:literal $(or $default:literal)? $(, $texture:literal.$lanes:ident as $content:expr)?;)*) => {
        &[$(Term {
            output: Output::$output,
            factor: $factor,
            default: terms!(@some $($default)?),
            texture: terms!(@some $(($texture, stringify!($lanes), $content))?),
        }),*]
    };
    (@some) => { None };
    (@some $value:expr) => { Some($value) };
}

const ALBEDO: Content = Content::Known(TextureSemantic::BaseColor);
const PACKED: Content = Content::Known(TextureSemantic::MetallicRoughness);

pub(crate) const EMISSION: &[Term] = terms! {
    Emissive = "emissiveFactor", "emissiveTexture".rgb as Content::Known(TextureSemantic::Emissive);
};

pub(crate) const BASE_COLOR: &[Term] = terms! {
    BaseColor = "baseColorFactor", "baseColorTexture".rgba as ALBEDO;
};

pub(crate) const METALLIC_ROUGHNESS: &[Term] = terms! {
    Metallic = "metallicFactor" or 1.0, "metallicRoughnessTexture".b as PACKED;
    Roughness = "roughnessFactor" or 1.0, "metallicRoughnessTexture".g as PACKED;
};

/// These give the reflectance and the glossiness, which still have to be converted.
pub(crate) const SPECULAR_GLOSSINESS: &[Term] = terms! {
    BaseColor = "diffuseFactor", "diffuseTexture".rgba as ALBEDO;
    SpecularColor = "specularFactor" or 1.0, "specularGlossinessTexture".rgb as Content::Color;
    Roughness = "glossinessFactor" or 1.0, "specularGlossinessTexture".a as Content::Color;
};

pub(crate) const LAYERS: &[(&str, &[Term])] = &[
    (
        "KHR_materials_specular",
        terms! {
            Specular = "specularFactor", "specularTexture".a as DATA;
            SpecularColor = "specularColorFactor", "specularColorTexture".rgb as Content::Color;
        },
    ),
    (
        "KHR_materials_ior",
        terms! {
            Ior = "ior";
        },
    ),
    (
        "KHR_materials_clearcoat",
        terms! {
            Clearcoat = "clearcoatFactor", "clearcoatTexture".r as DATA;
            ClearcoatRoughness = "clearcoatRoughnessFactor", "clearcoatRoughnessTexture".g as DATA;
        },
    ),
    (
        "KHR_materials_sheen",
        terms! {
            SheenColor = "sheenColorFactor", "sheenColorTexture".rgb as Content::Color;
            SheenRoughness = "sheenRoughnessFactor", "sheenRoughnessTexture".a as DATA;
        },
    ),
    (
        "KHR_materials_transmission",
        terms! {
            Transmission = "transmissionFactor", "transmissionTexture".r as DATA;
        },
    ),
    (
        "KHR_materials_volume",
        terms! {
            Thickness = "thicknessFactor", "thicknessTexture".g as DATA;
            AttenuationDistance = "attenuationDistance";
            AttenuationColor = "attenuationColor";
        },
    ),
    (
        "KHR_materials_iridescence",
        terms! {
            Iridescence = "iridescenceFactor", "iridescenceTexture".r as DATA;
            IridescenceIor = "iridescenceIor";
            IridescenceThickness = "iridescenceThicknessMaximum";
        },
    ),
    (
        "KHR_materials_anisotropy",
        terms! {
            AnisotropyStrength = "anisotropyStrength", "anisotropyTexture".b as Content::Direction;
            AnisotropyRotation = "anisotropyRotation";
        },
    ),
    (
        "KHR_materials_dispersion",
        terms! {
            Dispersion = "dispersion";
        },
    ),
    (
        "KHR_materials_diffuse_transmission",
        terms! {
            DiffuseTransmission = "diffuseTransmissionFactor", "diffuseTransmissionTexture".a as DATA;
            DiffuseTransmissionColor = "diffuseTransmissionColorFactor", "diffuseTransmissionColorTexture".rgb as Content::Color;
        },
    ),
];

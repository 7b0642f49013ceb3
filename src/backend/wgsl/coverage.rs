//! The masks whose cutoff is not the material's own. Both change only what
//! `material_alpha_cutoff` gives, so the one `discard` of a host serves them too.

use crate::material::BlendMode;

/// The name of the `override` that a host sets to false in a pass with one sample, or no colour.
#[cfg(feature = "gpu")]
pub(crate) const MULTISAMPLED: &str = "material_multisampled";

/// What the mode adds to the module.
pub(super) fn declarations(mode: BlendMode) -> &'static str {
    match mode {
        BlendMode::Dithered => {
            "
var<private> material_dither: f32 = 0.5;

// Bayer's matrix of 8 by 8: the bits of x ^ y and y, interleaved and reversed.
fn material_bayer(pixel: vec2u) -> f32 {
    let bits = vec2u(pixel.x ^ pixel.y, pixel.y);
    let spread = (bits & vec2u(1u)) * 16u + (bits & vec2u(2u)) * 2u + (bits & vec2u(4u)) / 4u;
    return (f32(2u * spread.x + spread.y) + 0.5) / 64.0;
}
"
        }
        BlendMode::AlphaToCoverage => "\noverride material_multisampled = true;\n",
        _ => "",
    }
}

/// What the mode adds to `material_input`.
pub(super) fn at_pixel(mode: BlendMode) -> &'static str {
    match mode {
        BlendMode::Dithered => {
            "    material_dither = material_bayer(vec2u(varyings.clip_position.xy));\n"
        }
        _ => "",
    }
}

/// The lines of `material_alpha_cutoff` before it returns the material's own.
pub(super) fn before_cutoff(mode: BlendMode) -> &'static str {
    match mode {
        BlendMode::AlphaToCoverage => {
            "    if material_multisampled {\n        return 0.0;\n    }\n"
        }
        _ => "",
    }
}

/// The cutoff of a material that has none of its own.
pub(super) fn implied_cutoff(mode: BlendMode) -> &'static str {
    match mode {
        BlendMode::Dithered => "material_dither",
        _ => "0.0",
    }
}

//! Colour spaces, and the nodes that convert from them.

use super::compose::Compose;
use super::compositing::OPAQUE_BLACK;
use super::matrix::dot_each;
use crate::dag::Expr;
use crate::frontend::materialx::definitions;
use crate::op::Op;

/// A colour space that can be converted to the working space, `lin_rec709`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::frontend::materialx) struct ColorSpace {
    /// MaterialX's own name first, then older names and those of OpenColorIO configurations.
    names: &'static [&'static str],
    curve: Curve,
    /// The rows that give linear Rec. 709 red, green and blue; `None` if the primaries are those.
    primaries: Option<&'static [[f32; 3]; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Curve {
    Linear,
    Srgb,
    Gamma(f32),
}

const AP1: [[f32; 3]; 3] = [
    [1.705_051, -0.621_792_1, -0.083_258_87],
    [-0.130_256_42, 1.140_804_7, -0.010_548_319],
    [-0.024_003_357, -0.128_968_98, 1.152_972_3],
];
const ADOBE_RGB: [[f32; 3]; 3] = [
    [1.398_355_7, -0.398_355_75, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, -0.042_928_99, 1.042_929],
];
const DISPLAY_P3: [[f32; 3]; 3] = [
    [1.224_930_3, -0.224_929_68, 0.0],
    [-0.042_058_68, 1.042_059, 0.0],
    [-0.019_641_28, -0.078_647_94, 1.098_289_3],
];

macro_rules! color_spaces {
    ($($curve:expr, $primaries:expr => $($name:literal)|+;)*) => {
        const COLOR_SPACES: &[ColorSpace] = {
            use Curve::{Gamma, Linear, Srgb};
            &[$(ColorSpace { names: &[$($name),+], curve: $curve, primaries: $primaries }),*]
        };
    };
}

color_spaces! {
    Linear, None => "lin_rec709" | "none" | "lin_rec709_scene" | "lin_srgb" | "linear" | "raw"
        | "data" | "Non-Color" | "Utility - Raw" | "Utility - Linear - sRGB"
        | "Linear Rec.709 (sRGB)" | "scene-linear Rec.709-sRGB";
    Srgb, None => "srgb_texture" | "srgb_tx" | "srgb" | "srgb_rec709_scene" | "sRGB - Texture"
        | "Utility - sRGB - Texture";
    Gamma(1.8), None => "g18_rec709" | "gamma18" | "g18_rec709_scene" | "g18_rec709_tx";
    Gamma(2.2), None => "g22_rec709" | "gamma22" | "g22_rec709_scene" | "g22_rec709_tx";
    Gamma(2.4), None => "rec709_display" | "gamma24" | "g24_rec709" | "g24_rec709_tx";
    Linear, Some(&AP1) => "acescg" | "lin_ap1" | "lin_ap1_scene" | "ACES - ACEScg";
    Gamma(1.8), Some(&AP1) => "g18_ap1";
    Gamma(2.2), Some(&AP1) => "g22_ap1" | "g22_ap1_scene" | "g22_ap1_tx";
    Srgb, Some(&AP1) => "srgb_ap1" | "srgb_ap1_scene";
    Linear, Some(&ADOBE_RGB) => "lin_adobergb" | "lin_adobergb_scene";
    Gamma(563.0 / 256.0), Some(&ADOBE_RGB) => "adobergb" | "g22_adobergb_scene";
    Linear, Some(&DISPLAY_P3) => "lin_displayp3" | "lin_p3d65_scene" | "lin_p3d65";
    Srgb, Some(&DISPLAY_P3) => "srgb_displayp3" | "srgb_p3d65_scene";
}

impl ColorSpace {
    /// Case does not matter.
    pub fn from_name(name: &str) -> Option<ColorSpace> {
        let is_named = |space: &&ColorSpace| {
            let mut names = space.names.iter();
            names.any(|own| own.eq_ignore_ascii_case(name))
        };
        COLOR_SPACES.iter().find(is_named).copied()
    }

    pub(super) fn name(self) -> &'static str {
        self.names[0]
    }

    /// Whether colours stay as they are.
    pub fn is_working(self) -> bool {
        self.curve == Curve::Linear && self.primaries.is_none()
    }

    /// Whether an sRGB texture format does the whole conversion.
    pub(super) fn is_srgb(self) -> bool {
        self.curve == Curve::Srgb && self.primaries.is_none()
    }

    /// Converts a colour of three or four lanes; alpha is kept.
    pub fn to_working(self, color: Expr<'_>) -> Expr<'_> {
        color.map_rgb(|rgb| {
            let linear = match self.curve {
                Curve::Linear => rgb,
                Curve::Srgb => rgb.through(Op::SrgbToLinear),
                Curve::Gamma(gamma) => rgb.max(0.0).pow(gamma),
            };
            let rows = |rows: &[[f32; 3]; 3]| rows.map(|row| color.builder().constant(row));
            self.primaries
                .map_or(linear, |primaries| dot_each(linear, &rows(primaries)))
        })
    }
}

definitions! {
    "srgb_texture_to_lin_rec709" | "g18_rec709_to_lin_rec709" | "g22_rec709_to_lin_rec709"
    | "rec709_display_to_lin_rec709" | "acescg_to_lin_rec709" | "g22_ap1_to_lin_rec709"
    | "adobergb_to_lin_rec709" | "lin_adobergb_to_lin_rec709" | "srgb_displayp3_to_lin_rec709"
    | "lin_displayp3_to_lin_rec709" (node, color "in") {
        let color = color.same(node.expr(OPAQUE_BLACK).truncate(node.kind().width().max(3)));
        let space = ColorSpace::from_name(node.category().trim_end_matches("_to_lin_rec709"));
        space.map_or(color, |space| space.to_working(color))
    }
}

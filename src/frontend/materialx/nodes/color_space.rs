//! Colour spaces, and the nodes that convert from them.

use std::array::from_fn;

use super::compose::Compose;
use super::compositing::OPAQUE_BLACK;
use super::matrix::dot_each;
use crate::dag::Expr;
use crate::frontend::materialx::definitions;
use crate::op::Op;

/// An encoding of colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::frontend::materialx) struct ColorSpace {
    /// MaterialX's own name first, then older names and those of OpenColorIO configurations.
    names: &'static [&'static str],
    curve: Curve,
    /// The rows that give linear Rec. 709 red, green and blue, with white adapted as by Bradford;
    /// `None` if the primaries are those.
    primaries: Option<&'static Rows>,
}

type Rows = [[f32; 3]; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Curve {
    /// The numbers are data, or are in whatever space is worked in.
    Raw,
    Linear,
    Srgb,
    Gamma(f32),
    AcesCc,
    AcesCct,
}

const AP0: Rows = [
    [2.521_686, -1.134_131, -0.387_555_2],
    [-0.276_479_9, 1.372_719, -0.096_239_2],
    [-0.015_378_1, -0.152_975_3, 1.168_353_4],
];
const REC2020: Rows = [
    [1.660_491, -0.587_641_1, -0.072_849_9],
    [-0.124_550_5, 1.132_899_9, -0.008_349_4],
    [-0.018_150_8, -0.100_578_9, 1.118_729_7],
];
const XYZ: Rows = [
    [3.240_97, -1.537_383_2, -0.498_610_8],
    [-0.969_243_6, 1.875_967_5, 0.041_555_1],
    [0.055_630_1, -0.203_977, 1.056_971_5],
];
const AP1: Rows = [
    [1.705_051, -0.621_792_1, -0.083_258_87],
    [-0.130_256_42, 1.140_804_7, -0.010_548_319],
    [-0.024_003_357, -0.128_968_98, 1.152_972_3],
];
const ADOBE_RGB: Rows = [
    [1.398_355_7, -0.398_355_75, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, -0.042_928_99, 1.042_929],
];
const DISPLAY_P3: Rows = [
    [1.224_930_3, -0.224_929_68, 0.0],
    [-0.042_058_68, 1.042_059, 0.0],
    [-0.019_641_28, -0.078_647_94, 1.098_289_3],
];

macro_rules! color_spaces {
    ($($curve:expr, $primaries:expr => $($name:literal)|+;)*) => {
        const COLOR_SPACES: &[ColorSpace] = {
            use Curve::*;
            &[$(ColorSpace { names: &[$($name),+], curve: $curve, primaries: $primaries }),*]
        };
    };
}

color_spaces! {
    Linear, None => "lin_rec709" | "lin_rec709_scene" | "lin_srgb" | "linear" | "lin_rec709_srgb"
        | "Linear Rec.709 (sRGB)" | "Linear Rec.709" | "Utility - Linear - sRGB"
        | "Utility - Linear - Rec.709" | "scene-linear Rec.709-sRGB";
    Srgb, None => "srgb_texture" | "srgb_tx" | "srgb" | "srgb_rec709_scene" | "sRGB - Texture"
        | "Utility - sRGB - Texture" | "Input - Generic - sRGB - Texture"
        | "sRGB Encoded Rec.709 (sRGB)" | "srgb_encoded_rec709_srgb" | "sRGB - Display"
        | "srgb_display" | "srgb_rec709_display" | "color_picking" | "texture_paint";
    Raw, None => "none" | "" | "raw" | "data" | "Non-Color" | "Utility - Raw" | "Generic Data"
        | "scene_linear" | "identity" | "unknown";
    Gamma(1.8), None => "g18_rec709" | "gamma18" | "g18_rec709_scene" | "g18_rec709_tx"
        | "g18_encoded_rec709" | "Gamma 1.8 Rec.709 - Texture" | "Gamma 1.8 Encoded Rec.709"
        | "Utility - Gamma 1.8 - Rec.709 - Texture";
    Gamma(2.2), None => "g22_rec709" | "gamma22" | "g22_rec709_scene" | "g22_rec709_tx"
        | "g22_encoded_rec709" | "g22_rec709_display" | "Gamma 2.2 Rec.709 - Texture"
        | "Gamma 2.2 Encoded Rec.709" | "Gamma 2.2 Rec.709 - Display"
        | "Utility - Gamma 2.2 - Rec.709 - Texture";
    Gamma(2.4), None => "rec709_display" | "gamma24" | "g24_rec709" | "g24_rec709_tx"
        | "g24_rec709_scene" | "g24_rec709_display" | "g24_encoded_rec709"
        | "rec1886_rec709_display" | "Rec.1886" | "Rec.1886 Rec.709 - Display"
        | "Gamma 2.4 Rec.709 - Texture" | "Gamma 2.4 Encoded Rec.709"
        | "Utility - Rec.709 - Display";
    Linear, Some(&AP1) => "acescg" | "lin_ap1" | "lin_ap1_scene" | "ACES - ACEScg"
        | "Linear ACEScg";
    Gamma(1.8), Some(&AP1) => "g18_ap1";
    Gamma(2.2), Some(&AP1) => "g22_ap1" | "g22_ap1_scene" | "g22_ap1_tx" | "g22_encoded_ap1"
        | "Gamma 2.2 AP1 - Texture" | "Gamma 2.2 Encoded AP1";
    Srgb, Some(&AP1) => "srgb_ap1" | "srgb_ap1_scene" | "srgb_encoded_ap1" | "srgb_encoded_ap1_tx"
        | "sRGB Encoded AP1" | "sRGB Encoded AP1 - Texture";
    AcesCc, Some(&AP1) => "acescc_ap1" | "acescc_ap1_scene" | "ACEScc" | "ACES - ACEScc";
    AcesCct, Some(&AP1) => "acescct_ap1" | "acescct_ap1_scene" | "ACEScct" | "ACES - ACEScct"
        | "color_timing" | "compositing_log" | "matte_paint";
    Linear, Some(&AP0) => "lin_ap0" | "lin_ap0_scene" | "aces" | "aces2065_1" | "ACES2065-1"
        | "ACES - ACES2065-1" | "Linear ACES" | "aces_interchange";
    Linear, Some(&ADOBE_RGB) => "lin_adobergb" | "lin_adobergb_scene" | "Linear AdobeRGB"
        | "Utility - Linear - Adobe RGB";
    Gamma(563.0 / 256.0), Some(&ADOBE_RGB) => "adobergb" | "g22_adobergb_scene"
        | "g22_encoded_adobergb" | "Gamma 2.2 Encoded AdobeRGB";
    Linear, Some(&DISPLAY_P3) => "lin_displayp3" | "lin_p3d65_scene" | "lin_p3d65"
        | "Linear P3-D65" | "Linear Display P3" | "Linear DCI-P3 D65" | "Utility - Linear - P3-D65"
        | "scene-linear DCI-P3 D65";
    Srgb, Some(&DISPLAY_P3) => "srgb_displayp3" | "srgb_p3d65" | "srgb_p3d65_scene"
        | "srgb_p3d65_display" | "srgbe_p3d65_display" | "srgb_encoded_p3d65"
        | "srgb_encoded_p3d65_tx" | "displayp3_display" | "displayp3_hdr_display" | "Display P3"
        | "Display P3 - Display" | "Display P3 HDR - Display" | "sRGB Encoded P3-D65"
        | "sRGB Encoded P3-D65 - Texture";
    Gamma(2.6), Some(&DISPLAY_P3) => "g26_p3d65_display" | "p3d65_display" | "P3-D65 - Display"
        | "Gamma 2.6 P3-D65 - Display";
    Linear, Some(&REC2020) => "lin_rec2020" | "lin_rec2020_scene" | "Linear Rec.2020"
        | "Utility - Linear - Rec.2020" | "scene-linear Rec.2020";
    Linear, Some(&XYZ) => "lin_ciexyzd65_scene" | "lin_ciexyzd65_display" | "cie_xyz_d65"
        | "cie_xyz_d65_scene" | "cie_xyz_d65_display" | "cie_xyz_d65_interchange" | "CIE-XYZ-D65"
        | "CIE XYZ-D65 - Scene-referred" | "CIE XYZ-D65 - Display-referred" | "Linear CIE-XYZ D65";
}

impl ColorSpace {
    /// Linear Rec. 709, which shaders take.
    pub const REC709: ColorSpace = COLOR_SPACES[0];
    pub const SRGB: ColorSpace = COLOR_SPACES[1];
    pub const RAW: ColorSpace = COLOR_SPACES[2];

    /// Case does not matter.
    pub fn from_name(name: &str) -> Option<ColorSpace> {
        let name = name.strip_prefix("ocio:").unwrap_or(name);
        let is_named = |space: &&ColorSpace| {
            let mut names = space.names.iter();
            names.any(|own| own.eq_ignore_ascii_case(name))
        };
        COLOR_SPACES.iter().find(is_named).copied()
    }

    pub(super) fn name(self) -> &'static str {
        self.names[0]
    }

    pub fn is_linear(self) -> bool {
        self.curve == Curve::Linear
    }

    pub fn has_rec709_primaries(self) -> bool {
        self.primaries.is_none()
    }

    /// Whether colours change on their way to the linear space `working`.
    pub fn differs_from(self, working: ColorSpace) -> bool {
        self.curve != Curve::Raw
            && (self.curve, self.primaries) != (working.curve, working.primaries)
    }

    /// Whether an sRGB texture format gives `lin_rec709`.
    pub(super) fn is_srgb(self) -> bool {
        self.curve == Curve::Srgb && self.primaries.is_none()
    }

    /// Converts a colour of three or four lanes; alpha is kept.
    pub fn convert(self, to: ColorSpace, color: Expr<'_>) -> Expr<'_> {
        color.map_rgb(|rgb| {
            let rows = match (self.primaries, to.primaries) {
                (from, to) if from == to => None,
                (from, None) => from.copied(),
                (None, Some(to)) => Some(inverse(to)),
                (Some(from), Some(to)) => Some(product(&inverse(to), from)),
            };
            let linear = self.curve.decode(rgb);
            let rows = rows.map(|rows| rows.map(|row| color.builder().constant(row)));
            to.curve
                .encode(rows.map_or(linear, |rows| dot_each(linear, &rows)))
        })
    }
}

// The constants of the two logarithmic curves are those of S-2014-003 and S-2016-001.
const LOG_SLOPE: f32 = 17.52;
const LOG_OFFSET: f32 = 9.72;
const CC_TOE: f32 = 1.0 / 65536.0;
const CCT_TOE_SLOPE: f32 = 10.540_237;
const CCT_TOE_OFFSET: f32 = 0.072_905_53;
const CCT_TOE_END: f32 = 1.0 / 128.0;

impl Curve {
    fn decode(self, x: Expr<'_>) -> Expr<'_> {
        let power = || (x * LOG_SLOPE - LOG_OFFSET).exp2();
        match self {
            Curve::Raw | Curve::Linear => x,
            Curve::Srgb => x.through(Op::SrgbToLinear),
            Curve::Gamma(gamma) => x.max(0.0).pow(gamma),
            Curve::AcesCc => power().min((power() - CC_TOE) * 2.0),
            Curve::AcesCct => {
                let toe = (x - CCT_TOE_OFFSET) / CCT_TOE_SLOPE;
                toe.lerp(power(), toe.step(CCT_TOE_END))
            }
        }
    }

    fn encode<'b>(self, x: Expr<'b>) -> Expr<'b> {
        let log = |x: Expr<'b>| (x.log2() + LOG_OFFSET) / LOG_SLOPE;
        match self {
            Curve::Raw | Curve::Linear => x,
            Curve::Srgb => x.through(Op::LinearToSrgb),
            Curve::Gamma(gamma) => x.max(0.0).pow(gamma.recip()),
            Curve::AcesCc => log(x.max(x.max(0.0) * 0.5 + CC_TOE)),
            Curve::AcesCct => log(x.max(CCT_TOE_END)).min(x * CCT_TOE_SLOPE + CCT_TOE_OFFSET),
        }
    }
}

fn product(a: &Rows, b: &Rows) -> Rows {
    a.map(|row| from_fn(|column| (0..3).map(|at| row[at] * b[at][column]).sum()))
}

fn inverse(m: &Rows) -> Rows {
    let at = |row: usize, column: usize| f64::from(m[row % 3][column % 3]);
    let cofactor = |r, c| at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1);
    let determinant: f64 = (0..3).map(|c| at(0, c) * cofactor(0, c)).sum();
    from_fn(|row| from_fn(|column| (cofactor(column, row) / determinant) as f32))
}

definitions! {
    "srgb_texture_to_lin_rec709" | "g18_rec709_to_lin_rec709" | "g22_rec709_to_lin_rec709"
    | "rec709_display_to_lin_rec709" | "acescg_to_lin_rec709" | "g22_ap1_to_lin_rec709"
    | "adobergb_to_lin_rec709" | "lin_adobergb_to_lin_rec709" | "srgb_displayp3_to_lin_rec709"
    | "lin_displayp3_to_lin_rec709" (node, color "in") {
        let color = color.same(node.expr(OPAQUE_BLACK).truncate(node.kind().width().max(3)));
        let space = ColorSpace::from_name(node.category().trim_end_matches("_to_lin_rec709"));
        space.map_or(color, |space| space.convert(ColorSpace::REC709, color))
    }
}

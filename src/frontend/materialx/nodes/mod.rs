//! The pattern nodes of the standard libraries, colour spaces and units.

mod math;

use super::Definition;
use crate::dag::Expr;
use crate::op::Op;

/// The definition of a pattern node.
pub(super) fn find(category: &str) -> Option<&'static Definition> {
    math::find(category)
}

/// Every category that [`find`] knows.
pub(super) fn categories() -> impl Iterator<Item = &'static str> {
    [math::CATEGORIES].into_iter().flatten().copied()
}

/// A colour space that can be converted to the working space, `lin_rec709`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ColorSpace {
    Working,
    Srgb,
}

impl ColorSpace {
    pub fn from_name(name: &str) -> Option<ColorSpace> {
        match name {
            "lin_rec709" | "none" => Some(ColorSpace::Working),
            "srgb_texture" => Some(ColorSpace::Srgb),
            _ => None,
        }
    }

    /// Whether colours stay as they are.
    pub fn is_working(self) -> bool {
        self == ColorSpace::Working
    }

    /// Converts a colour of three or four lanes; alpha is kept.
    pub fn to_working(self, color: Expr<'_>) -> Expr<'_> {
        let rgb = color
            .builder()
            .apply(Op::SrgbToLinear, &[color.swizzle("rgb")]);
        if color.ty().width() == 4 {
            rgb.extend(color.lane(3))
        } else {
            rgb
        }
    }
}

/// The factor from a standard unit to metres or degrees.
pub(super) fn unit_scale(unit: &str) -> Option<f32> {
    matches!(unit, "meter" | "degree").then_some(1.0)
}

//! The nodes that go with `UsdPreviewSurface`.

use super::ColorSpace;
use super::compose::Compose;
use super::compositing::OPAQUE_BLACK;
use super::geometry::property;
use super::image::{Fallback, Sampling, lookup, top_left};
use super::transform::rotate2d;
use crate::frontend::materialx::{Input, Kind, definitions};
use crate::op::Op;
use crate::value::Type::{Float, Float2, Float4};

definitions! {
    "UsdUVTexture" (
        node, file, st, wrap_s "wrapS", wrap_t "wrapT", fallback, scale: optional(Float4),
        bias, source_color_space "sourceColorSpace",
    ) {
        let fallback = Fallback { input: fallback, standard: OPAQUE_BLACK, kind: Kind::Color4 };
        let color_space = source_space(source_color_space, file, bias);
        let sampling = Sampling { color_space, ..Sampling::default().addressed(wrap_s, wrap_t) };
        let texel = lookup(file, top_left(st), sampling, fallback);
        let rgba = texel.then(Op::Multiply, scale).then(Op::Add, bias.optional(Float4));
        let [r, g, b, a] = [0, 1, 2, 3].map(|lane| rgba.lane(lane));
        [("rgb", rgba.truncate(3)), ("r", r), ("g", g), ("b", b), ("a", a), ("rgba", rgba)]
    }
    "UsdTransform2d" (
        node, st "in": float2(0.0), rotation: optional(Float), scale: optional(Float2),
        translation: optional(Float2),
    ) {
        let clockwise = rotation.map(|degrees| -degrees);
        rotate2d(st.then(Op::Multiply, scale), clockwise).then(Op::Add, translation)
    }
    "UsdPrimvarReader" (node, varname, fallback) { property(node, varname, fallback) }
}

/// USD's `auto` decodes images of 8-bit colour. Importing opens no image, so it goes by the name;
/// a negative `bias` marks a normal map.
fn source_space(
    source: Input<'_, '_>,
    file: Input<'_, '_>,
    bias: Input<'_, '_>,
) -> Option<ColorSpace> {
    if !source.is_authored() {
        return None;
    }
    let stated = source.choice(&[
        ("auto", None),
        ("raw", Some(ColorSpace::RAW)),
        ("sRGB", Some(ColorSpace::SRGB)),
    ]);
    stated.or_else(|| {
        let is_signed = bias.peek().is_some_and(|bias| bias.lanes()[0] < 0.0);
        let is_data = is_signed || file.file()?.has_extension(&["exr", "hdr"]);
        Some(if is_data {
            ColorSpace::RAW
        } else {
            ColorSpace::SRGB
        })
    })
}

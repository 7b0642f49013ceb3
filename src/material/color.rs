//! Colours as artists write them.

use crate::value::{Type, Value};

/// sRGB `#rrggbb`, or for a float4 also `#rrggbbaa`, as a linear colour of the type `ty`.
pub(super) fn hex_color(text: &str, ty: Type) -> Option<Value> {
    let digits = text.strip_prefix('#')?;
    let number = u32::from_str_radix(digits, 16).ok();
    let number = number.filter(|_| !digits.starts_with('+'))?;
    let [r, g, b, a] = match (digits.len(), ty) {
        (6, Type::Float3 | Type::Float4) => number << 8 | 0xff,
        (8, Type::Float4) => number,
        _ => return None,
    }
    .to_be_bytes()
    .map(|byte| f64::from(byte) / 255.0);
    let [r, g, b] = [r, g, b].map(|x| match x {
        ..=0.04045 => x / 12.92,
        _ => ((x + 0.055) / 1.055).powf(2.4),
    });
    Some(Value::from_lanes(ty, [r, g, b, a].map(|x| x as f32)))
}

//! Bevy's types as the values of parameters.

use bevy::prelude::*;
use matdag::Value;

/// What a parameter can be set to. Numbers, arrays, Bevy's vectors, colours and images, and the
/// name of an enum's value all convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParameterValue {
    /// A number, a vector, a boolean or a static switch.
    Value(Value),
    /// For a `float4`, or without its alpha for a `float3`.
    Color(LinearRgba),
    /// An enum's value, by name.
    Choice(String),
    /// For a texture. It is read with the material's sampler, and not the image's.
    Image(Handle<Image>),
}

macro_rules! convert {
    ($($($from:ty),+ => $make:expr;)*) => {$($(
        impl From<$from> for ParameterValue {
            fn from(value: $from) -> ParameterValue {
                let make: fn($from) -> ParameterValue = $make;
                make(value)
            }
        }
    )+)*};
}

convert! {
    bool, i32, f32, [f32; 2], [f32; 3], [f32; 4] => |x| ParameterValue::Value(x.into());
    Vec2, Vec3, Vec4 => |vector| vector.to_array().into();
    Color, Srgba => |color| ParameterValue::Color(color.into());
    LinearRgba => ParameterValue::Color;
    Value => ParameterValue::Value;
    &str => |name| ParameterValue::Choice(name.into());
    Handle<Image> => ParameterValue::Image;
}

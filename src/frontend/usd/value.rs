//! The values of attributes, and their types in MaterialX.

use openusd::sdf::Value;
use openusd::usd::Attribute;

use super::Result;
use super::guard::damaged;

/// An attribute's value, and whether it is only the first of its time samples.
pub(super) fn value_of(attribute: &Attribute) -> Result<Option<(Value, bool)>> {
    let is_set = |value: &Value| !matches!(value, Value::None | Value::ValueBlock);
    if let Some(value) = attribute.get::<Value>().map_err(damaged)? {
        return Ok(is_set(&value).then_some((value, false)));
    }
    let times = attribute.time_sample_times().map_err(damaged)?;
    let Some(&first) = times.first() else {
        return Ok(None);
    };
    let value = attribute.get_at::<Value>(openusd::usd::TimeCode::new(first));
    let value = value.map_err(damaged)?.filter(is_set);
    Ok(value.map(|value| (value, times.len() > 1)))
}

/// A token or string.
pub(super) fn text_of(attribute: &Attribute) -> Result<Option<String>> {
    Ok(value_of(attribute)?.and_then(|(value, _)| value.cast().ok()))
}

pub(super) fn metadata(attribute: &Attribute, key: &str) -> Result<Option<String>> {
    let value = attribute.get_metadata::<Value>(key).map_err(damaged)?;
    Ok(value.and_then(|value| value.cast().ok()))
}

/// The MaterialX type of an attribute. A `token` may also stand for a shader or closure.
pub(super) fn type_of(attribute: &Attribute) -> Result<Option<&'static str>> {
    let name = attribute.type_name().map_err(damaged)?;
    let name = name.as_ref().map_or("", |name| name.as_str());
    let stem = name.strip_suffix(['h', 'f', 'd']).unwrap_or(name);
    let width = stem.chars().next_back().and_then(|last| last.to_digit(10));
    Ok(Some(match (name, width) {
        ("bool", _) => "boolean",
        ("int" | "uint" | "int64" | "uint64" | "uchar", _) => "integer",
        ("float" | "double" | "half", _) => "float",
        ("string" | "token", _) => "string",
        ("asset", _) => "filename",
        ("matrix3d", _) => "matrix33",
        ("matrix4d" | "frame4d", _) => "matrix44",
        (_, Some(3)) if name.starts_with("color") => "color3",
        (_, Some(4)) if name.starts_with("color") => "color4",
        (_, Some(2)) if name != "matrix2d" => "vector2",
        (_, Some(3)) => "vector3",
        (_, Some(4)) => "vector4",
        _ => return Ok(None),
    }))
}

/// A value as MaterialX spells it; `None` if it has no such type.
pub(super) fn spelled(value: Value) -> Option<String> {
    fn list(numbers: impl IntoIterator<Item = impl Into<f64>>) -> String {
        let words = numbers.into_iter().map(|x| (x.into() as f32).to_string());
        Vec::from_iter(words).join(", ")
    }
    Some(match value {
        Value::Bool(x) => x.to_string(),
        Value::String(_) | Value::Token(_) => value.cast().ok()?,
        Value::Float(_) | Value::Double(_) | Value::Half(_) => list([value.cast::<f64>().ok()?]),
        Value::Vec2f(v) => list([v.x, v.y]),
        Value::Vec2d(v) => list([v.x, v.y]),
        Value::Vec2h(v) => list([v.x, v.y]),
        Value::Vec2i(v) => list([v.x, v.y]),
        Value::Vec3f(_) | Value::Vec3d(_) | Value::Vec3h(_) | Value::Vec3i(_) => {
            list(value.cast::<[f64; 3]>().ok()?)
        }
        Value::Vec4f(_) | Value::Vec4d(_) | Value::Vec4h(_) | Value::Vec4i(_) => {
            list(value.cast::<[f64; 4]>().ok()?)
        }
        Value::Matrix3d(matrix) => list(matrix.0),
        Value::Matrix4d(matrix) => list(matrix.0),
        _ => value.cast::<i64>().ok()?.to_string(),
    })
}

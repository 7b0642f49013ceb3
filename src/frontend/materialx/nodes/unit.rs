//! The standard library's units of distance and angle.

/// The factor from a standard unit to metres or degrees.
pub(in crate::frontend::materialx) fn unit_scale(unit: &str) -> Option<f32> {
    Some(match unit {
        "nanometer" => 1e-9,
        "micron" => 1e-6,
        "millimeter" => 1e-3,
        "centimeter" => 1e-2,
        "inch" => 0.0254,
        "foot" => 0.3048,
        "yard" => 0.9144,
        "meter" | "degree" => 1.0,
        "kilometer" => 1e3,
        "mile" => 1609.344,
        "radian" => 1f32.to_degrees(),
        _ => return None,
    })
}

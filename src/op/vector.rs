//! The meanings of the ops on whole vectors. Unused lanes of arguments are zero, so one
//! definition serves every width.

use crate::value::Lanes;

#[inline(always)]
pub(crate) fn scalar(x: f32) -> Lanes {
    [x, 0.0, 0.0, 0.0]
}

#[inline(always)]
pub(crate) fn dot(a: Lanes, b: Lanes) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

#[inline(always)]
pub(crate) fn cross(a: Lanes, b: Lanes) -> Lanes {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
        0.0,
    ]
}

#[inline(always)]
pub(crate) fn normalize(x: Lanes) -> Lanes {
    let length = dot(x, x).sqrt();
    [x[0] / length, x[1] / length, x[2] / length, x[3] / length]
}

#[inline(always)]
pub(super) fn normal_decode([r, g, b, _]: Lanes, scale: f32) -> Lanes {
    normalize([
        (r * 2.0 - 1.0) * scale,
        (g * 2.0 - 1.0) * scale,
        b * 2.0 - 1.0,
        0.0,
    ])
}

#[inline(always)]
pub(crate) fn tangent_to_world([x, y, z, _]: Lanes, normal: Lanes, tangent: Lanes) -> Lanes {
    let (bitangent, y) = (cross(normal, tangent), tangent[3] * y);
    [
        tangent[0] * x + bitangent[0] * y + normal[0] * z,
        tangent[1] * x + bitangent[1] * y + normal[1] * z,
        tangent[2] * x + bitangent[2] * y + normal[2] * z,
        0.0,
    ]
}

#[inline(always)]
pub(super) fn world_to_tangent(x: Lanes, normal: Lanes, tangent: Lanes) -> Lanes {
    [
        dot(x, tangent),
        dot(x, cross(normal, tangent)) * tangent[3],
        dot(x, normal),
        0.0,
    ]
}

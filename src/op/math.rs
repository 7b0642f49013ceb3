//! Scalar functions that give the same bits on every machine. None branches or calls, so a loop
//! over any of them vectorises.

pub(crate) use super::elementary::{acos, asin, atan2, cos, exp, exp2, log, log2, pow, sin, tan};

/// Small powers are the products, root and reciprocal that they stand for, so that writing them
/// out changes no bit.
#[inline(always)]
pub(crate) fn power(a: f32, b: f32) -> f32 {
    let (square, root, reciprocal) = (a * a, a.sqrt(), 1.0 / a);
    let fourth = square * square;
    let result = if b == 2.0 { square } else { pow(a, b) };
    let result = if b == 3.0 { square * a } else { result };
    let result = if b == 4.0 { fourth } else { result };
    let result = if b == 5.0 { fourth * a } else { result };
    let result = if b == 0.5 { root } else { result };
    if b == -1.0 { reciprocal } else { result }
}

#[inline(always)]
pub(crate) fn truth(condition: bool) -> f32 {
    if condition { 1.0 } else { 0.0 }
}

/// Ignores a NaN and puts -0 below 0, so the order of the arguments never shows.
#[inline(always)]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    let smaller = if a < b || b.is_nan() { a } else { b };
    if a == b {
        f32::from_bits(a.to_bits() | b.to_bits())
    } else {
        smaller
    }
}

/// The mirror image of [`min`].
#[inline(always)]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    let larger = if a > b || b.is_nan() { a } else { b };
    if a == b {
        f32::from_bits(a.to_bits() & b.to_bits())
    } else {
        larger
    }
}

#[inline(always)]
pub(crate) fn saturate(x: f32) -> f32 {
    min(max(x, 0.0), 1.0)
}

/// Between equal ends it does not wobble by a rounding, so leaving it out changes no bit.
#[inline(always)]
pub(crate) fn lerp(a: f32, b: f32, t: f32) -> f32 {
    let blend = a * (1.0 - t) + b * t;
    if (a == b) & t.is_finite() {
        max(a, b)
    } else {
        blend
    }
}

#[inline(always)]
pub(crate) fn smoothstep(low: f32, high: f32, x: f32) -> f32 {
    let t = saturate((x - low) / (high - low));
    if low == high {
        truth(low <= x)
    } else {
        t * t * (3.0 - 2.0 * t)
    }
}

/// The integer that the whole number `x` is, clamped as WGSL's `i32(x)` is. Rust's `as` does not
/// vectorise.
#[inline(always)]
pub(crate) fn whole_to_int(x: f32) -> i32 {
    let x = if x > -2_147_483_648.0 {
        x
    } else {
        -2_147_483_648.0
    };
    let x = if x < 2_147_483_520.0 {
        x
    } else {
        2_147_483_520.0
    };
    (f64::from(x) + super::elementary::INTEGER_BIAS).to_bits() as i32
}

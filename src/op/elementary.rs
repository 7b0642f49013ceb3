//! Elementary functions without branches or calls, so that a loop over one vectorises.
//!
//! Each reduces its argument and sums a Taylor series in `f64`, then rounds once. The result is
//! within one unit in the last place, and exact where a float can be: `pow(2, 3)` is 8. No fused
//! multiply-add is used, because not every machine has one, and the bits must not differ.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

/// Adding this leaves a number's nearest integer in the low bits of the sum.
pub(super) const INTEGER_BIAS: f64 = (3u64 << 51) as f64;

/// `1 / (2k + 1)`: the series of `atanh(x) / x` in `x²`, and of `atan(x) / x` in `-x²`.
const fn odd_reciprocals<const N: usize>() -> [f64; N] {
    let (mut terms, mut k) = ([0.0; N], 0);
    while k < N {
        terms[k] = 1.0 / (2 * k + 1) as f64;
        k += 1;
    }
    terms
}

/// `1 / n!` for `n` = `first`, `first + stride` and so on.
const fn inverse_factorials<const N: usize>(first: usize, stride: usize) -> [f64; N] {
    let (mut terms, mut k, mut n, mut factorial) = ([0.0; N], 0, 0, 1.0);
    while k < N {
        while n < first + k * stride {
            n += 1;
            factorial *= n as f64;
        }
        terms[k] = 1.0 / factorial;
        k += 1;
    }
    terms
}

#[inline(always)]
fn polynomial<const N: usize>(x: f64, terms: [f64; N]) -> f64 {
    let mut sum = terms[N - 1];
    for k in 2..N + 1 {
        sum = sum * x + terms[N - k];
    }
    sum
}

#[inline(always)]
fn wide_exp2(x: f64) -> f64 {
    // Far outside the range of `f32`, and far inside that of `f64`.
    let x = x.clamp(-200.0, 200.0);
    let biased = x + INTEGER_BIAS;
    let rest = x - (biased - INTEGER_BIAS);
    let scale = f64::from_bits(biased.to_bits().wrapping_add(1023) << 52);
    polynomial(rest * LN_2, const { inverse_factorials::<9>(0, 1) }) * scale
}

#[inline(always)]
fn wide_log2(x: f32) -> f64 {
    // Splits x into 2^exponent * mantissa, with the mantissa between √½ and √2.
    let bits = f64::from(x).to_bits();
    let exponent = (bits.wrapping_sub((SQRT_2 / 2.0).to_bits()) as i64) >> 52;
    let mantissa = f64::from_bits(bits.wrapping_sub((exponent << 52) as u64));
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let fraction = s * (2.0 * LOG2_E) * polynomial(s * s, const { odd_reciprocals::<7>() });
    let at_edge = if x == 0.0 { f32::NEG_INFINITY } else { x };
    let special = if x < 0.0 { f32::NAN } else { at_edge };
    if (x > 0.0) & (x < f32::INFINITY) {
        f64::from(exponent as i32) + fraction
    } else {
        f64::from(special)
    }
}

#[inline(always)]
pub(crate) fn exp2(x: f32) -> f32 {
    wide_exp2(x.into()) as f32
}

#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    wide_exp2(f64::from(x) * LOG2_E) as f32
}

#[inline(always)]
pub(crate) fn log2(x: f32) -> f32 {
    wide_log2(x) as f32
}

#[inline(always)]
pub(crate) fn log(x: f32) -> f32 {
    (wide_log2(x) * LN_2) as f32
}

/// With the special cases of C's `powf`.
#[inline(always)]
pub(crate) fn pow(a: f32, b: f32) -> f32 {
    let general = wide_exp2(f64::from(b) * wide_log2(a.abs())) as f32;
    let is_one = (b == 0.0) | (a == 1.0) | ((a == -1.0) & b.is_infinite());
    let size = if is_one { 1.0 } else { general };
    let whole = b.floor() == b;
    let odd = whole & ((b * 0.5).floor() != b * 0.5);
    let signed = if odd { size.copysign(a) } else { size };
    if (a < 0.0) & a.is_finite() & !whole {
        f32::NAN
    } else {
        signed
    }
}

/// An angle in radians as turns, from -½ to ½.
#[inline(always)]
fn turns(angle: f32) -> f64 {
    // 1 / 2π in pieces. The first two are so short that their products with a float are exact,
    // which keeps the result accurate up to about 1e15.
    const PIECES: [f64; 3] = [
        0.15915494272485375,
        3.6704158115630214e-10,
        5.69002518269599e-19,
    ];
    #[inline(always)]
    fn wrap(x: f64) -> f64 {
        x - x.round_ties_even()
    }
    let x = f64::from(angle);
    wrap(wrap(x * PIECES[0]) + wrap(x * PIECES[1]) + x * PIECES[2])
}

/// The sine of at most a quarter turn.
#[inline(always)]
fn quarter_sin(turns: f64) -> f64 {
    let x = turns * TAU;
    x * polynomial(-x * x, const { inverse_factorials::<7>(1, 2) })
}

#[inline(always)]
fn wide_sin(x: f32) -> f64 {
    let turns = turns(x);
    let mirrored = 0.5f64.copysign(turns) - turns;
    let sine = quarter_sin(if turns.abs() > 0.25 { mirrored } else { turns });
    if x == 0.0 { x.into() } else { sine }
}

#[inline(always)]
fn wide_cos(x: f32) -> f64 {
    quarter_sin(0.25 - turns(x).abs())
}

#[inline(always)]
pub(crate) fn sin(x: f32) -> f32 {
    wide_sin(x) as f32
}

#[inline(always)]
pub(crate) fn cos(x: f32) -> f32 {
    wide_cos(x) as f32
}

#[inline(always)]
pub(crate) fn tan(x: f32) -> f32 {
    (wide_sin(x) / wide_cos(x)) as f32
}

#[inline(always)]
fn wide_atan2(y: f64, x: f64) -> f32 {
    let steep = y.abs() > x.abs();
    let (rise, run) = if steep {
        (x.abs(), y.abs())
    } else {
        (y.abs(), x.abs())
    };
    // Past an eighth of π, measure from the diagonal, so that the series converges quickly.
    let diagonal = (rise > run * (SQRT_2 - 1.0)) | (rise == f64::INFINITY);
    let (over, under) = if diagonal {
        (rise - run, rise + run)
    } else {
        (rise, run)
    };
    // Two zeros or two infinities have no ratio.
    let slope = if rise == run { 0.0 } else { over / under };
    let angle = slope * polynomial(-slope * slope, const { odd_reciprocals::<11>() });
    let angle = if diagonal { FRAC_PI_4 + angle } else { angle };
    let angle = if steep { FRAC_PI_2 - angle } else { angle };
    let angle = if x.is_sign_negative() {
        PI - angle
    } else {
        angle
    };
    angle.copysign(y) as f32
}

#[inline(always)]
pub(crate) fn atan2(y: f32, x: f32) -> f32 {
    wide_atan2(y.into(), x.into())
}

#[inline(always)]
pub(crate) fn asin(x: f32) -> f32 {
    let x = f64::from(x);
    wide_atan2(x, (1.0 - x * x).sqrt())
}

#[inline(always)]
pub(crate) fn acos(x: f32) -> f32 {
    let x = f64::from(x);
    wide_atan2((1.0 - x * x).sqrt(), x)
}

#[cfg(test)]
mod tests {
    use super::*;

    const AWKWARD: [f32; 13] = [
        0.0,
        1e-45,
        1e-38,
        1e-9,
        0.5,
        1.0,
        2.0,
        2.5,
        3.0,
        88.7,
        149.0,
        1e9,
        f32::INFINITY,
    ];

    fn arguments(count: usize) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(7);
        let spread = (0..count).map(|_| random.f32() * 2f32.powi(random.i32(-12..16)));
        let sizes = AWKWARD.into_iter().chain([f32::NAN]).chain(spread);
        sizes.flat_map(|x| [x, -x]).collect()
    }

    fn is_close(got: f32, want: f64) -> bool {
        let want = want as f32;
        let slack = u32::from(want.is_finite() && want != 0.0);
        got.is_nan() && want.is_nan() || got.to_bits().abs_diff(want.to_bits()) <= slack
    }

    #[test]
    fn unary_functions_are_within_one_ulp_of_the_standard_library() {
        macro_rules! check {
            ($($ours:ident = $theirs:ident),*) => {$(
                for x in arguments(5000).into_iter().chain([1e12, 1e15]) {
                    let want = f64::from(x).$theirs();
                    assert!(is_close($ours(x), want), "{}({x}) is {want}, not {}", stringify!($ours), $ours(x));
                }
            )*};
        }
        check!(
            exp = exp,
            exp2 = exp2,
            log = ln,
            log2 = log2,
            sin = sin,
            cos = cos,
            tan = tan,
            asin = asin,
            acos = acos
        );
    }

    #[test]
    fn binary_functions_are_within_one_ulp_of_the_standard_library() {
        let arguments = arguments(100);
        for &a in &arguments {
            for &b in &arguments {
                let (x, y) = (f64::from(a), f64::from(b));
                assert!(is_close(pow(a, b), x.powf(y)), "pow({a}, {b})");
                assert!(is_close(atan2(a, b), x.atan2(y)), "atan2({a}, {b})");
            }
        }
    }

    #[test]
    fn results_that_a_float_can_hold_are_exact() {
        assert_eq!(
            [pow(2.0, 3.0), pow(-3.0, 3.0), pow(9.0, 0.5), pow(0.3, 1.0)],
            [8.0, -27.0, 3.0, 0.3]
        );
        assert_eq!(
            [exp(0.0), exp2(-3.0), log(1.0), log2(1024.0), cos(0.0)],
            [1.0, 0.125, 0.0, 10.0, 1.0]
        );
    }

    #[test]
    fn the_sine_of_any_finite_angle_is_in_range() {
        for x in [1e20, 1e30, f32::MAX] {
            assert!(sin(x).abs() <= 1.0 && cos(x).abs() <= 1.0);
        }
    }
}

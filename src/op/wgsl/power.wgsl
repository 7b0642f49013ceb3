// WGSL's pow is undefined for a negative base, and for 0 to the 0.
fn @power_$T(a: $T, b: $T) -> $T {
    let size = pow(select(a, abs(a), fract(b) == $T()), b);
    let negative = (a < $T()) & (fract(b * 0.5) == $T(0.5));
    return select(select(size, -size, negative), $T(1.0), b == $T());
}

fn @hermite_$T(low: $T, high: $T, x: $T) -> $T {
    let t = saturate((x - low) / (high - low));
    return select(t * t * (3.0 - 2.0 * t), step(low, x), low == high);
}

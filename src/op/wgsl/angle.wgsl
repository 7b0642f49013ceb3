fn @angle_$T(y: $T, x: $T) -> $T {
    return select(atan2(y, x), y, (y == $T()) & (x == $T()));
}

// WGSL's atan2 may give anything where y is 0.
fn @angle_$T(y: $T, x: $T) -> $T {
    let angle = atan2(y, x);
    let half_turn = select($T(3.14159265), $T(-3.14159265), angle < $T());
    return select(angle, select(y, half_turn, x < $T()), y == $T());
}

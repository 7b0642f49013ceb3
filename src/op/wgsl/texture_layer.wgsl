// Sampling clamps a layer to those that there are, but an `i32` has to hold it first.
fn @texture_layer(layer: f32) -> i32 {
    return i32(clamp(round(layer), 0.0, 65535.0));
}

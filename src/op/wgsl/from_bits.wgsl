// Infinity and NaN cannot be constants, and a call is never one.
fn @from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

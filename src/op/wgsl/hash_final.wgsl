// The last round of Jenkins' lookup3 hash, for four keys at once.
fn @hash_final(a0: vec4u, b0: vec4u, c0: vec4u) -> vec4u {
    let c1 = (c0 ^ b0) - @rotate_bits(b0, 14u);
    let a1 = (a0 ^ c1) - @rotate_bits(c1, 11u);
    let b1 = (b0 ^ a1) - @rotate_bits(a1, 25u);
    let c2 = (c1 ^ b1) - @rotate_bits(b1, 16u);
    let a2 = (a1 ^ c2) - @rotate_bits(c2, 4u);
    let b2 = (b1 ^ a2) - @rotate_bits(a2, 14u);
    return (c2 ^ b2) - @rotate_bits(b2, 24u);
}

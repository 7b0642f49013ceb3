// Blends the terms ±a ± b of a square's four corners, with signs from their hashes.
fn @perlin_face(h: vec4u, a: vec4f, b: vec4f, fade: vec2f) -> f32 {
    let terms = bitcast<vec4f>(bitcast<vec4u>(a) ^ (h << vec4u(31u)))
        + bitcast<vec4f>(bitcast<vec4u>(b) ^ ((h >> vec4u(1u)) << vec4u(31u)));
    let rows = mix(terms.xz, terms.yw, fade.x);
    return mix(rows.x, rows.y, fade.y);
}

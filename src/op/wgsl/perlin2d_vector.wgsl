fn @perlin2d_vector(p: vec2f) -> vec3f {
    let cell = floor(p);
    let f = p - cell;
    let fade = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let x = f.x - vec4f(0.0, 1.0, 0.0, 1.0);
    let y = f.y - vec4f(0.0, 0.0, 1.0, 1.0);
    let k = vec2u(vec2i(cell)) + 0xdeadbf04u;
    let kx = k.x + vec4u(0u, 1u, 0u, 1u);
    let ky = k.y + vec4u(0u, 0u, 1u, 1u);
    let h = @hash_final(kx, ky, vec4u(0xdeadbf04u));
    return 0.6616 * vec3f(
        @perlin2d_face(h, x, y, fade),
        @perlin2d_face(h >> vec4u(8u), x, y, fade),
        @perlin2d_face(h >> vec4u(16u), x, y, fade),
    );
}

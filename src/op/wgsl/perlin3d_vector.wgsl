fn @perlin3d_vector(p: vec3f) -> vec3f {
    let cell = floor(p);
    let f = p - cell;
    let fade = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let x = f.x - vec4f(0.0, 1.0, 0.0, 1.0);
    let y = f.y - vec4f(0.0, 0.0, 1.0, 1.0);
    let k = vec3u(vec3i(cell)) + 0xdeadbf08u;
    let kx = k.x + vec4u(0u, 1u, 0u, 1u);
    let ky = k.y + vec4u(0u, 0u, 1u, 1u);
    let h0 = @hash_final(kx, ky, k.zzzz);
    let h1 = @hash_final(kx, ky, vec4u(k.z + 1u));
    let near = vec3f(
        @perlin3d_face(h0, x, y, f.z, fade.xy),
        @perlin3d_face(h0 >> vec4u(8u), x, y, f.z, fade.xy),
        @perlin3d_face(h0 >> vec4u(16u), x, y, f.z, fade.xy),
    );
    let far = vec3f(
        @perlin3d_face(h1, x, y, f.z - 1.0, fade.xy),
        @perlin3d_face(h1 >> vec4u(8u), x, y, f.z - 1.0, fade.xy),
        @perlin3d_face(h1 >> vec4u(16u), x, y, f.z - 1.0, fade.xy),
    );
    return 0.982 * mix(near, far, fade.z);
}

fn @cell2d_vector(p: vec2f) -> vec3f {
    let k = vec2u(vec2i(floor(p))) + 0xdeadbf08u;
    return vec3f(@hash_final(k.xxxx, k.yyyy, vec4u(0u, 1u, 2u, 3u) + 0xdeadbf08u).xyz) / 4294967296.0;
}

fn @cell2d(p: vec2f) -> f32 {
    let k = vec2u(vec2i(floor(p))) + 0xdeadbf04u;
    return f32(@hash_final(k.xxxx, k.yyyy, vec4u(0xdeadbf04u)).x) / 4294967296.0;
}

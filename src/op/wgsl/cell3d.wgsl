fn @cell3d(p: vec3f) -> f32 {
    let k = vec3u(vec3i(floor(p))) + 0xdeadbf08u;
    return f32(@hash_final(k.xxxx, k.yyyy, k.zzzz).x) / 4294967296.0;
}

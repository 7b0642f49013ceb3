// WGSL leaves open what a load outside the texture gives.
fn @texel_index(at: vec3f, size: vec3u) -> vec3i {
    return vec3i(clamp(at, vec3f(), vec3f(size) - 1.0));
}

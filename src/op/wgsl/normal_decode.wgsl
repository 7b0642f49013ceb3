fn @normal_decode(texel: vec3f, scale: f32) -> vec3f {
    return normalize((texel * 2.0 - 1.0) * vec3f(scale, scale, 1.0));
}
